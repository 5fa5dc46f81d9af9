"""The engine without a model: the protocol's BM25 over one kind of token."""

from __future__ import annotations

from collections.abc import Callable

import cython
from cython.cimports.runtime.hints.bm25_kernel import Bm25, Tally, hits, mask_pointer
from cython.cimports.runtime.hints.corpus_kernel import Corpus
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from runtime.kernels.buffers import grown, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from formats.saved_index import Sections
    from runtime.hints.hit import Hit

# Below this, a search is quicker than handing the GIL to another thread and getting it back.
SMALL_CATALOG = cython.declare(cython.Py_ssize_t, 12_000)


@cython.final
@cython.cclass
class KeywordEngine:
    tokenise: Callable[[str], bytes]
    texts: Corpus
    postings: Postings
    bm25: Bm25
    identity: cython.int[::1]  # here each word is its own term
    idle: list[Tally]

    def __init__(self, tokenise: Callable[[str], bytes]) -> None:
        self.tokenise = tokenise
        self.texts = Corpus(Vocabulary())
        self.postings = Postings(self.texts, None)
        self.bm25 = Bm25(self.postings)
        self.identity = zeros("i", 0)
        self.idle = []

    def append(self, texts: list[str], places: Any) -> None:
        self.texts.append(map(self.tokenise, texts))
        self.postings.catch_up(self._terms(), self.texts.vocabulary.size)
        self.bm25.set_places(places)

    def discard(self, slot: int) -> None:
        self.postings.discard(slot)

    def sections(self) -> dict[str, object]:
        vocabulary: Vocabulary = self.texts.vocabulary
        return {
            **vocabulary.sections("words"),
            **self.texts.sections("texts"),
            **self.postings.sections(vocabulary.size),
        }

    def restore(self, saved: Sections, texts: list[str], places: Any) -> None:
        self.texts.vocabulary.restore(saved, "words")
        self.texts.restore(saved, "texts", len(texts))
        self.postings.restore(saved, self._terms(), self.texts.vocabulary.size)
        self.bm25.set_places(places)

    def search(self, query: object, limit: cython.Py_ssize_t, mask: object, ids: list[str]) -> list[Hit]:
        allowed: cython.p_const_uchar = mask_pointer(mask)
        tally: Tally = self._tally(self._tokens(query))
        tally.top.reserve(limit)
        if self.postings.count < SMALL_CATALOG:
            _find(tally, limit, allowed)
        else:
            with cython.nogil:
                _find(tally, limit, allowed)
        found = hits(tally.top, ids)
        self.idle.append(tally)
        return found

    def scores(self, query: str) -> list[float]:
        """The score of every slot."""
        return self.score_array(query).tolist()

    def score_array(self, query: str) -> Any:
        return self._scores(self._tokens(query))

    def explain(self, query: str, slot: int) -> dict[str, float]:
        """What each of the query's words adds to a slot's score."""
        return {token.decode(): self._scores([token])[slot] for token in self._tokens(query)}

    @cython.cfunc
    def _tokens(self, query: object) -> list[bytes]:
        # UTF-8 sorts in code point order, which is the protocol's order of summing.
        return sorted(set(self.tokenise(query).split()))  # type: ignore[arg-type]

    @cython.cfunc
    def _tally(self, tokens: list[bytes]) -> Tally:
        tally: Tally = self.idle.pop() if self.idle else Tally(self.bm25)
        tally.begin(len(tokens))
        token: bytes
        for token in tokens:
            tally.ask(self.texts.vocabulary.find(token, len(token)), 1)
        return tally

    @cython.cfunc
    def _scores(self, tokens: list[bytes]) -> Any:
        tally: Tally = self._tally(tokens)
        with cython.nogil:
            tally.score()
        scores = memoryview(tally.scores)[: self.postings.count].tobytes()
        self.idle.append(tally)
        return memoryview(scores).cast("d")

    @cython.cfunc
    def _terms(self) -> object:
        known: cython.int = self.identity.shape[0]
        if self.texts.vocabulary.size > known:
            self.identity = grown(self.identity, self.texts.vocabulary.size)
        word: cython.int
        for word in range(known, self.identity.shape[0]):
            self.identity[word] = word
        return self.identity


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find(tally: Tally, limit: cython.Py_ssize_t, allowed: cython.p_const_uchar) -> cython.void:
    tally.score()
    tally.select(limit, allowed)
    tally.top.sort()
