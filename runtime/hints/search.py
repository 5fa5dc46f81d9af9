"""A catalog's texts in order for a query, by BM25. It follows the catalog's slots as they come and go."""

from __future__ import annotations

from runtime.kernels.buffers import counting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, MutableSequence, Sequence
    from threading import Thread
    from typing import Any, Self

    from formats.saved_index import Sections
    from runtime.hints.keywords_kernel import KeywordEngine
    from runtime.hints.ranking_kernel import RankerEngine

    # Slots with their scores, best first.
    Scored = dict[int, float]

# Raise the number whenever an engine's saved sections change in shape or meaning.
LAYOUT = 6


class KeywordSearch:
    """The protocol's BM25."""

    engine: KeywordEngine | RankerEngine
    places: MutableSequence[int]

    def __init__(self, *, split_identifiers: bool = False) -> None:
        from runtime.hints.keywords_kernel import KeywordEngine
        from runtime.text.tokens import plain_tokens, split_tokens

        self.engine = KeywordEngine(split_tokens if split_identifiers else plain_tokens)

    def over(self, texts: list[str]) -> Self:
        """For a catalog that will not change: a text's slot is its index."""
        self.append(texts, counting(len(texts)))
        return self

    def order(self, query: str, limit: int | None, mask: bytearray | None = None) -> Scored:
        """The best `limit` slots that show evidence for the query or, without a limit, every slot.

        :param mask: a byte for each slot, set where it may be seen.
        """
        if limit is not None:
            return self.engine.top([query], limit, mask)[0]
        scores, places = self.engine.scores(query).tolist(), self.places
        visible = [slot for slot in range(len(scores)) if places[slot] >= 0 and (mask is None or mask[slot])]
        visible.sort(key=places.__getitem__)
        return {slot: scores[slot] for slot in best_first(scores, visible)}

    def order_many(self, queries: list[str], limit: int, mask: bytearray | None) -> list[Scored]:
        """`order` for each query. The GIL is released once."""
        return self.engine.top(queries, limit, mask)

    def explain(self, query: str, slot: int) -> tuple[float, dict[str, float]]:
        """A slot's score in a search for a first page of results, and the parts that add up to it."""
        return self.engine.scores(query)[slot], self.engine.explain(query, slot)

    def start_append(self, texts: list[str], places: MutableSequence[int]) -> Thread | None:
        """If it returns a thread, the texts are indexed when that ends."""
        self.places = places
        return self.engine.append(texts, places, None)

    def append(self, texts: list[str], places: MutableSequence[int]) -> None:
        if thread := self.start_append(texts, places):
            thread.join()

    def discard(self, slot: int) -> None:
        self.engine.discard(slot)

    def sections(self) -> dict[str, Any]:
        return self.engine.sections()

    def restore(self, saved: Sections, texts: list[str], places: MutableSequence[int]) -> None:
        self.places = places
        self.engine.restore(saved, len(texts), places)


def best_first(scores: Sequence[float] | Scored, slots: Iterable[int] | None = None) -> list[int]:
    """Slots by falling score. Equal scores keep their order."""
    return sorted(range(len(scores)) if slots is None else slots, key=scores.__getitem__, reverse=True)
