"""A catalog's texts as the passages of a search with a model."""

from __future__ import annotations

from itertools import islice

from runtime.hints.ranker import Ranker
from runtime.hints.ranking_kernel import RankerEngine
from runtime.hints.search import KeywordSearch, best_first
from runtime.search.exact import is_plain_question
from runtime.search.literals import word_for_word
from runtime.search.names import declared_name
from runtime.search.passages import Passages
from runtime.search.stages import search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, MutableSequence
    from threading import Thread

    from formats.saved_index import Sections
    from runtime.encoder.model import Encoder
    from runtime.hints.search import Scored
    from runtime.lexicon.model import Lexicon
    from runtime.search.query import ParsedQuery

FIRST_PAGE = 10


class ModelSearch(KeywordSearch):
    """Keeps the texts too, in which exact matches are found."""

    engine: RankerEngine

    def __init__(self, model: Ranker | Encoder, lexicon: Lexicon | None = None) -> None:
        self.engine, self._lexicon = RankerEngine(Ranker.serving(model), lexicon), lexicon
        self.texts: list[str] = []

    def order(self, query: str, limit: int | None, mask: bytearray | None = None) -> Scored:
        return self._search(query, super().order(query, limit, mask), limit, mask)

    def order_many(self, queries: list[str], limit: int, mask: bytearray | None) -> list[Scored]:
        answers = super().order_many(queries, limit, mask)
        return [self._search(*asked, limit, mask) for asked in zip(queries, answers, strict=True)]

    def explain(self, query: str, slot: int) -> tuple[float, dict[str, float]]:
        score, parts = self.engine.scores(query, [slot])[0], self.engine.explain(query, slot)
        lifted = self.order(query, FIRST_PAGE).get(slot, score)
        return lifted, parts if lifted == score else parts | {"exact": lifted - score}

    def start_append(self, texts: list[str], places: MutableSequence[int]) -> Thread | None:
        self.texts += texts
        return super().start_append(texts, places)

    def discard(self, slot: int) -> None:
        self.texts[slot] = ""
        super().discard(slot)

    def restore(self, saved: Sections, texts: list[str], places: MutableSequence[int]) -> None:
        self.texts += texts
        super().restore(saved, texts, places)

    def _search(self, text: str, scored: Scored, limit: int | None, mask: bytearray | None) -> Scored:
        """:param scored: the kernel gathers, measures and scores in one pass, for a batch of queries."""
        if is_plain_question(text, self.engine, mask, self._lexicon):
            return scored
        found = search(text, self._lexicon, lambda query: _Texts(query, self, mask, scored))
        return {slot: score for slot, score, _ in islice(found, limit)}


class _Texts(Passages):
    def __init__(
        self, query: ParsedQuery, index: ModelSearch, mask: bytearray | None, scored: Scored
    ) -> None:
        super().__init__(query, index.engine, mask)
        self._index, self._scored = index, scored

    def scored(self) -> Iterable[tuple[int, float]]:
        return self._scored.items()

    def text(self, slot: int) -> str:
        return self._index.texts[slot]

    def name_of(self, slot: int) -> str:
        return declared_name(self.text(slot))

    def sweep(self, phrase: str) -> list[int]:
        if any(map(str.isalnum, phrase)):  # A text is one passage, so its words have found it.
            return []
        is_held, mask = word_for_word(phrase).search, self.mask
        texts = enumerate(self._index.texts)
        return self.best_first(slot for slot, text in texts if (mask is None or mask[slot]) and is_held(text))

    def best_first(self, slots: Iterable[int]) -> list[int]:
        placed = sorted(slots, key=self._index.places.__getitem__)
        return [placed[number] for number in best_first(self.engine.scores(self.query.text, placed))]
