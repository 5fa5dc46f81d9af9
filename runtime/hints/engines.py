"""What retrieves and scores documents: BM25 over the protocol's tokens, or a model. Each loads on demand."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import MutableSequence
    from threading import Thread
    from typing import Any, Protocol

    from formats.saved_index import Sections
    from runtime.encoder.model import Encoder
    from runtime.hints.ranker import Ranker
    from runtime.lexicon.model import Lexicon

    class ScoringEngine(Protocol):
        def append(
            self, texts: list[str], places: MutableSequence[int], names: list[str] | None
        ) -> Thread | None:
            """Index texts at the next slots. If it returns a thread, the work is done when that ends."""

        def discard(self, slot: int) -> None: ...

        def sections(self) -> dict[str, Any]: ...

        def restore(self, saved: Sections, count: int, places: MutableSequence[int]) -> None: ...

        def top(self, queries: list[str], limit: int, mask: bytearray | None) -> list[dict[int, float]]:
            """For each query, the best slots that show evidence for it, with their scores, best first."""

        def scores(self, query: str) -> memoryview[float]:
            """The score of every slot."""

        def explain(self, query: str, slot: int) -> dict[str, float]:
            """The parts that add up to a slot's score."""


# Raise the number whenever an engine's saved sections change in shape or meaning.
LAYOUT = 4


def keyword_engine(*, split_identifiers: bool) -> ScoringEngine:
    from runtime.hints.keywords_kernel import KeywordEngine
    from runtime.text.tokens import plain_tokens, split_tokens

    return KeywordEngine(split_tokens if split_identifiers else plain_tokens)


def model_engine(model: Ranker | Encoder, lexicon: Lexicon | None) -> ScoringEngine:
    from runtime.hints.ranker import Ranker
    from runtime.hints.ranking_kernel import RankerEngine

    return RankerEngine(Ranker.serving(model), lexicon)
