# mypy: no-warn-return-any
"""What both engines' scratch does with a batch: read the queries, release the GIL once, and find each."""

from __future__ import annotations

import cython
from cython.cimports.runtime.hints.bm25_kernel import Accumulator, Bm25
from cython.cimports.runtime.hints.structs import Found, Request, Token
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.kernels.buffers import Pointer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class BatchSearcher:
    """For one thread at a time. A subclass gives `read` and `reserve` (with the GIL), `begin` and `find`.

    :ivar least_work: queries times documents, below which handing the GIL over costs more than it gives.
    """

    def __init__(self, bm25: Bm25, least_work: int) -> None:
        self.bm25, self.results, self.least_work = Accumulator(bm25), TopK(), least_work
        self.tokens, self.requests = Records(cython.sizeof(Token)), Records(cython.sizeof(Request))
        self.found = Records(cython.sizeof(Found))
        self.texts = []  # type: list[bytes]

    def top(self, queries: list[Any], limit: int, allowed: Pointer[int]) -> list[dict[int, float]]:
        """For each query, the best slots with their scores."""
        self._read_all(queries)
        self.reserve(limit)
        if len(queries) * self.bm25.index.postings.count < self.least_work:
            self._find_all(limit, allowed)
        else:
            with cython.nogil:
                self._find_all(limit, allowed)
        found, answers, start = cython.cast(cython.pointer[Found], self.found.data), [], 0
        for number in range(self.requests.size):
            stop = cython.cast(cython.pointer[Request], self.requests.data)[number].found_end
            answers.append({found[i].slot: found[i].score for i in range(start, stop)})
            start = stop
        return answers

    def load(self, query: Any) -> int:
        """Be ready to score any slot for one query."""
        self._read_all([query])
        return self.begin(cython.cast(cython.pointer[Request], self.requests.data))

    def forget(self) -> int:
        self.tokens.size = self.requests.size = self.found.size = 0
        self.texts = []
        return 0

    def _read_all(self, queries: list[Any]) -> int:
        self.forget()
        self.bm25.index.refresh()
        for query in queries:
            request = cython.cast(cython.pointer[Request], self.requests.push(1))
            request.first = self.tokens.size
            self.read(query, request)
            self.bm25.prepare(self.tokens_of(request), request.words)
        return 0

    def _find_all(self, limit: int, allowed: Pointer[int]) -> int:
        for number in range(self.requests.size):
            request = cython.cast(cython.pointer[Request], self.requests.data) + number
            self.begin(request)
            self.find(limit, allowed)
            found = cython.cast(cython.pointer[Found], self.found.push(self.results.size))
            for i in range(self.results.size):
                found[i].slot, found[i].score = self.results.slot(i), self.results.scores[i]
            request.found_end = self.found.size
        return 0

    def tokens_of(self, request: Request) -> Token:
        return cython.cast(cython.pointer[Token], self.tokens.data) + request.first

    def split(self, text: bytes, weight: float) -> Token:
        """Append a token for each word of a normalised text, and give the first."""
        self.texts.append(text)
        letters, start, count = text, 0, 0
        tokens = cython.cast(cython.pointer[Token], self.tokens.room(len(text) // 2 + 1))
        for end in range(len(text) + 1):
            if letters[end] <= ord(" "):  # bytes end with a zero
                tokens[count] = Token(cython.address(letters[start]), end - start, -1, weight, False)
                count, start = count + (end > start), end + 1
        self.tokens.size += count
        return tokens

    def read(self, query: Any, request: Request) -> int:
        """Append the query's tokens, with their terms, and describe them in `request`."""
        raise NotImplementedError

    def reserve(self, limit: int) -> int:
        return self.results.reserve(limit)

    def begin(self, request: Request) -> int:
        """Give every slot its BM25 score."""
        raise NotImplementedError

    def find(self, limit: int, allowed: Pointer[int]) -> int:
        """Fill and sort `results`."""
        raise NotImplementedError
