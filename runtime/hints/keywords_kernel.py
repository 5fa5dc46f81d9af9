"""The engine without a model: the protocol's BM25 over one kind of token."""

from __future__ import annotations

from collections.abc import Callable, MutableSequence

import cython
from cython.cimports.runtime.hints.bm25_kernel import Accumulator, Bm25, mask_pointer, scored
from cython.cimports.runtime.hints.corpus_kernel import Corpus
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

# Below this, a search is quicker than handing the GIL to another thread and getting it back.
SMALL_CATALOG = 12_000


class KeywordEngine:
    def __init__(self, tokenise: Callable[[str], bytes]) -> None:
        self.tokenise, self.texts = tokenise, Corpus(Vocabulary())
        self.postings = Postings(self.texts, None)
        self.bm25, self.identity = Bm25(self.postings), zeros("i")
        self.idle = []  # type: list[Accumulator]

    def append(self, texts: list[str], places: MutableSequence[int], names: list[str] | None) -> None:
        self.texts.append(map(self.tokenise, texts))
        self.postings.catch_up(self._terms(), self.texts.vocabulary.size)
        self.bm25.set_places(places)

    def discard(self, slot: int) -> None:
        self.postings.discard(slot)

    def sections(self) -> dict[str, object]:
        return (
            self.texts.vocabulary.sections("words") | self.texts.sections("texts") | self.postings.sections()
        )

    def restore(self, saved: Sections, count: int, places: MutableSequence[int]) -> None:
        self.texts.vocabulary.restore(saved, "words")
        self.texts.restore(saved, "texts", count)
        self.postings.restore(saved, self._terms(), self.texts.vocabulary.size)
        self.bm25.set_places(places)

    def top(self, query: str, limit: int, mask: bytearray | None) -> dict[int, float]:
        allowed, accumulator = mask_pointer(mask), self._ask(self._tokens(query))
        accumulator.top.reserve(limit)
        if self.postings.count < SMALL_CATALOG:
            _find(accumulator, limit, allowed)
        else:
            with cython.nogil:
                _find(accumulator, limit, allowed)
        found = scored(accumulator.top)
        self.idle.append(accumulator)
        return found

    def scores(self, query: str) -> memoryview[float]:
        return self._scores(self._tokens(query))

    def explain(self, query: str, slot: int) -> dict[str, float]:
        """What each of the query's words adds to a slot's score."""
        return {token.decode(): self._scores([token])[slot] for token in self._tokens(query)}

    def _tokens(self, query: str) -> list[bytes]:
        # UTF-8 sorts in code point order, which is the protocol's order of summing.
        return sorted(set(self.tokenise(query).split()))

    def _ask(self, tokens: list[bytes]) -> Accumulator:
        accumulator = self.idle.pop() if self.idle else Accumulator(self.bm25)
        accumulator.begin(len(tokens))
        for token in tokens:
            accumulator.ask(self.texts.vocabulary.find(token, len(token)), 1)
        return accumulator

    def _scores(self, tokens: list[bytes]) -> memoryview[float]:
        accumulator = self._ask(tokens)
        with cython.nogil:
            accumulator.score()
        scores = memoryview(accumulator.scores)[: self.postings.count].tobytes()
        self.idle.append(accumulator)
        return memoryview(scores).cast("d")

    def _terms(self) -> Pointer[int]:
        """Here each word is its own term."""
        known, self.identity = self.identity.shape[0], reserved(self.identity, self.texts.vocabulary.size)
        for word in range(known, self.identity.shape[0]):
            self.identity[word] = word
        return self.identity


def _find(accumulator: Accumulator, limit: int, allowed: Pointer[int]) -> None:
    accumulator.score()
    accumulator.select(limit, allowed)
    accumulator.top.sort()
