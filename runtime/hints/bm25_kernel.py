# build: wide
"""BM25 in 64-bit floats, term by term, with the statistics of the moment: k1 = 1.2, b = 0.75."""

import cython
from cython.cimports.libc.float import DBL_MIN
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memset
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.hints.structs import BLOCK
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.hit import Hit
from runtime.kernels.buffers import Pointer, zeros

# A term in one document of this many gets a column of ready scores, which adds up far faster than its list.
COMMON_ONE_IN = 8
_new_tuple = tuple.__new__


class Column:
    def __init__(self, count: int) -> None:
        self.scores = zeros("d", count)


class Bm25:
    """What all searches share until the next update. It changes only while the GIL is held."""

    def __init__(self, postings: Postings) -> None:
        self.postings, self.norms, self.version = postings, zeros("d"), -1

    def set_places(self, places: Pointer[int]) -> None:
        self.places, self.norms = places, reserved(self.norms, self.postings.count)

    def refresh(self) -> int:
        postings = self.postings
        if self.version == postings.version:
            return 0
        self.columns = {}  # type: dict[int, Column]
        average = postings.total_length * 1.0 / postings.live if postings.total_length else 1
        for slot in range(postings.count):
            length = postings.texts.starts[slot + 1] - postings.texts.starts[slot]
            # An endless norm scores a removed document zero.
            self.norms[slot] = 1.2 * (0.25 + 0.75 * length / average) if self.places[slot] >= 0 else INFINITY
        self.version = postings.version
        return 0

    def column(self, term: int) -> int:
        """The address of a common term's score in every slot; zero for a rare term."""
        if self.postings.terms[term].documents < self.postings.count // COMMON_ONE_IN + BLOCK:
            return 0
        column = self.columns.get(term)
        if column is None:
            column = Column(self.postings.count)
            self.add_term(term, 1, cython.address(column.scores[0]))
            column = self.columns.setdefault(term, column)  # another thread may be using its own
        return cython.cast(cython.size_t, cython.address(column.scores[0]))

    def add_term(self, term: int, weight: float, scores: Pointer[float]) -> None:
        idf, start = self.postings.idf(term), self.postings.terms[term].start
        for i in range(start, start + self.postings.terms[term].size):
            slot, count = self.postings.slots[i], self.postings.counts[i]
            scores[slot] += weight * (idf * count * 2.2 / (count + self.norms[slot]))


class Accumulator:
    """One search's scratch. With the GIL: `begin`, then `ask` each term. Without: `score`, then `select`."""

    def __init__(self, bm25: Bm25) -> None:
        self.bm25, self.top, self.scores = bm25, TopK(), zeros("d")
        self.terms, self.weights, self.columns = zeros("i"), zeros("d"), zeros("Q")

    def begin(self, terms: int) -> int:
        self.bm25.refresh()
        self.size, self.scores = 0, reserved(self.scores, self.bm25.postings.count + BLOCK)
        if terms > self.terms.shape[0]:
            self.terms, self.weights, self.columns = zeros("i", terms), zeros("d", terms), zeros("Q", terms)
        return 0

    def ask(self, term: int, weight: float) -> int:
        if term >= 0:
            self.terms[self.size], self.weights[self.size] = term, weight
            self.columns[self.size] = self.bm25.column(term)
            self.size += 1
        return 0

    def score(self) -> None:
        """Every slot's score, summed in the order in which the terms were asked."""
        count, scores = self.bm25.postings.count, cython.address(self.scores[0])
        memset(scores, 0, count * cython.sizeof(cython.double))
        for i in range(self.size):
            weight, column = self.weights[i], cython.cast(cython.p_double, self.columns[i])
            if column:
                for slot in range(count):
                    scores[slot] += weight * column[slot]
            else:
                self.bm25.add_term(self.terms[i], weight, scores)

    def select(self, limit: int, allowed: Pointer[int]) -> None:
        """Fill `top` with the best scores above zero."""
        self.top.reset(limit, DBL_MIN)
        for block in range((self.bm25.postings.count + BLOCK - 1) // BLOCK):
            scores, floor, contenders = cython.address(self.scores[block * BLOCK]), self.top.floor, 0
            for i in range(BLOCK):
                enters = scores[i] >= floor
                contenders |= enters << i
            while contenders:
                slot = block * BLOCK + lowest_one(contenders)
                contenders &= contenders - 1
                if not allowed or allowed[slot]:
                    self.top.offer(self.scores[slot], self.bm25.places[slot], slot)


def scored(top: TopK) -> dict[int, float]:
    """The slots of a sorted `top`, with their scores."""
    return {top.slot(i): top.scores[i] for i in range(top.size)}


def hits(found: dict[int, float], ids: list[str]) -> list[Hit]:
    return [_new_tuple(Hit, (ids[slot], score)) for slot, score in found.items()]


def mask_pointer(mask: bytearray | None) -> Pointer[int]:
    if mask is None:
        return cython.NULL
    return cython.cast(cython.p_const_uchar, mask)
