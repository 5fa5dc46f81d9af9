# mypy: no-warn-return-any, allow-subclassing-any
"""The engine without a model: the protocol's BM25 over one kind of token."""

from __future__ import annotations

from collections.abc import Iterable, MutableSequence

import cython
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memcmp
from cython.cimports.runtime.hints.bm25_kernel import Bm25
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.hints.searcher_kernel import BatchSearcher
from cython.cimports.runtime.hints.structs import Request, Token
from cython.cimports.runtime.kernels.checks_kernel import mask_pointer
from cython.cimports.runtime.kernels.corpus_kernel import Corpus
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.text.normaliser_kernel import Normaliser

from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

# Below this, a search is quicker than handing the GIL to another thread and getting it back.
SMALL_CATALOG = 12_000


class KeywordEngine:
    def __init__(self, tokenise: Normaliser) -> None:
        self.tokenise, self.texts = tokenise, Corpus(Vocabulary())
        self.postings = Postings(self.texts, None)
        self.bm25, self.identity = Bm25(self.postings), zeros("i")
        self.idle = []  # type: list[KeywordSearcher]

    def append(self, texts: list[str], places: MutableSequence[int], names: list[str] | None) -> None:
        self.append_tokens(map(self.tokenise, texts), places)

    def append_tokens(self, texts: Iterable[bytes], places: MutableSequence[int]) -> None:
        """Each text's tokens, joined by single spaces."""
        self.texts.append(texts)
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

    def top(self, queries: list[str], limit: int, mask: bytearray | None) -> list[dict[int, float]]:
        searcher = self._searcher()
        found = searcher.top(queries, limit, mask_pointer(mask))
        self.idle.append(searcher)
        return found

    def scores(self, query: str) -> memoryview[float]:
        searcher = self._searcher()
        searcher.load(query)
        scores = memoryview(searcher.bm25.scores)[: self.postings.count].tobytes()
        self.idle.append(searcher)
        return memoryview(scores).cast("d")

    def explain(self, query: str, slot: int) -> dict[str, float]:
        """What each of the query's words adds to a slot's score."""
        return {word: self.scores(word)[slot] for word in sorted(set(self.tokenise(query).decode().split()))}

    def find(self, token: bytes, length: int) -> int:
        """A token's term, with its list ready to read, or -1."""
        term = self.texts.vocabulary.find(token, length)
        if term >= 0:
            self.postings.unpack(term)
        return term

    def _searcher(self) -> KeywordSearcher:
        return self.idle.pop() if self.idle else KeywordSearcher(self.bm25, self.tokenise)

    def _terms(self) -> Pointer[int]:
        """Here each word is its own term."""
        known, self.identity = self.identity.shape[0], reserved(self.identity, self.texts.vocabulary.size)
        for word in range(known, self.identity.shape[0]):
            self.identity[word] = word
        return self.identity


class KeywordSearcher(BatchSearcher):
    def __init__(self, bm25: Bm25, tokenise: Normaliser) -> None:
        super().__init__(bm25, SMALL_CATALOG)
        self.tokenise = tokenise

    def read(self, query: str, request: Request) -> int:
        tokens, vocabulary = (
            self.split(self.tokenise.words(query), 1),
            self.bm25.index.postings.texts.vocabulary,
        )
        request.words = self.tokens.size - request.first
        for i in range(request.words):
            tokens[i].term = vocabulary.find(tokens[i].letters, tokens[i].length)
        return 0

    def begin(self, request: Request) -> int:
        tokens = self.tokens_of(request)
        qsort(tokens, request.words, cython.sizeof(Token), _compare)
        self.bm25.clear()
        for i in range(request.words):
            if i == 0 or tokens[i].term != tokens[i - 1].term:
                self.bm25.add(tokens[i].term, 1)
        return 0

    def find(self, limit: int, allowed: Pointer[int]) -> int:
        self.bm25.select(self.results, limit, allowed)
        self.results.sort()
        return 0


def _compare(first: Token, second: Token) -> int:
    """UTF-8 sorts in code point order, which is the protocol's order of summing."""
    left, right = cython.cast(cython.pointer[Token], first), cython.cast(cython.pointer[Token], second)
    return memcmp(left.letters, right.letters, min(left.length, right.length)) or left.length - right.length
