# build: wide
"""BM25 in 64-bit floats, term by term, with the statistics of the moment: k1 = 1.2, b = 0.75."""

import cython
from cython.cimports.libc.float import DBL_MIN
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memset
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.hit import Hit
from runtime.kernels.buffers import grown, zeros

BLOCK = cython.declare(cython.Py_ssize_t, 32)
# A term in one document of this many gets a column of ready scores, which adds up far faster than its list.
COMMON_ONE_IN = cython.declare(cython.Py_ssize_t, 8)
_new_tuple = cython.declare(object, tuple.__new__)


@cython.final
@cython.cclass
class Bm25:
    """What all searches share until the next update. It changes only while the GIL is held."""

    def __init__(self, postings: Postings) -> None:
        self.postings = postings
        self.norms = zeros("d", 0)
        self.version = -1

    def set_places(self, places: cython.int[::1]) -> None:
        self.places = places
        if self.postings.count > self.norms.shape[0]:
            self.norms = grown(self.norms, self.postings.count)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def refresh(self) -> cython.int:
        postings: Postings = self.postings
        if self.version == postings.version:
            return 0
        self.columns = {}  # type: dict[int, Column]
        average: cython.double = 1
        if postings.total_length:
            average = cython.cast(cython.double, postings.total_length) / postings.live
        slot: cython.Py_ssize_t
        for slot in range(postings.count):
            length: cython.double = postings.texts.starts[slot + 1] - postings.texts.starts[slot]
            # An endless norm scores a removed document zero.
            self.norms[slot] = (
                1.2 * (0.25 + (0.75 * length) / average) if self.places[slot] >= 0 else INFINITY
            )
        self.version = postings.version
        return 0

    @cython.cfunc
    @cython.exceptval(0, check=True)
    def column(self, term: cython.int) -> cython.size_t:
        """The address of a common term's score in every slot; zero for a rare term."""
        if self.postings.terms[term].documents < self.postings.count // COMMON_ONE_IN + BLOCK:
            return 0
        column: Column | None = self.columns.get(term)
        if column is None:
            column = Column(self.postings.count)
            self.add_term(term, 1, cython.address(column.scores[0]))
            column = self.columns.setdefault(term, column)  # another thread may be using its own
        return cython.cast(cython.size_t, cython.address(column.scores[0]))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_term(self, term: cython.int, weight: cython.double, scores: cython.p_double) -> cython.void:
        idf: cython.double = self.postings.idf(term)
        start: cython.Py_ssize_t = self.postings.terms[term].start
        i: cython.Py_ssize_t
        for i in range(start, start + self.postings.terms[term].size):
            slot: cython.int = self.postings.slots[i]
            count: cython.double = self.postings.counts[i]
            scores[slot] += weight * (((idf * count) * 2.2) / (count + self.norms[slot]))


@cython.final
@cython.cclass
class Column:
    scores: cython.double[::1]

    def __init__(self, count: int) -> None:
        self.scores = zeros("d", count)


@cython.final
@cython.cclass
class Tally:
    """One search's scratch. With the GIL: `begin`, then `ask` each term. Without: `score`, then `select`."""

    def __init__(self, bm25: Bm25) -> None:
        self.bm25 = bm25
        self.top = TopK()
        self.scores = zeros("d", 0)
        self.terms, self.weights, self.columns = zeros("i", 0), zeros("d", 0), zeros("Q", 0)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def begin(self, terms: cython.Py_ssize_t) -> cython.int:
        self.bm25.refresh()
        self.size = 0
        if self.bm25.postings.count + BLOCK > self.scores.shape[0]:
            self.scores = grown(self.scores, self.bm25.postings.count + BLOCK)
        if terms > self.terms.shape[0]:
            self.terms, self.weights, self.columns = zeros("i", terms), zeros("d", terms), zeros("Q", terms)
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def ask(self, term: cython.int, weight: cython.double) -> cython.int:
        if term >= 0:
            self.terms[self.size], self.weights[self.size] = term, weight
            self.columns[self.size] = self.bm25.column(term)
            self.size += 1
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def score(self) -> cython.void:
        """Every slot's score, summed in the order in which the terms were asked."""
        count: cython.Py_ssize_t = self.bm25.postings.count
        scores: cython.p_double = cython.address(self.scores[0])
        memset(scores, 0, count * cython.sizeof(cython.double))
        i: cython.Py_ssize_t
        slot: cython.Py_ssize_t
        for i in range(self.size):
            weight: cython.double = self.weights[i]
            column: cython.p_double = cython.cast(cython.p_double, self.columns[i])
            if column:
                for slot in range(count):
                    scores[slot] += weight * column[slot]
            else:
                self.bm25.add_term(self.terms[i], weight, scores)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def select(self, limit: cython.Py_ssize_t, allowed: cython.p_const_uchar) -> cython.void:
        """Fill `top` with the best scores above zero."""
        self.top.reset(limit, DBL_MIN)
        block: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for block in range((self.bm25.postings.count + BLOCK - 1) // BLOCK):
            scores: cython.p_double = cython.address(self.scores[block * BLOCK])
            floor: cython.double = self.top.floor
            contenders: cython.ulonglong = 0
            for i in range(32):  # BLOCK, as a constant for the vectoriser
                contenders |= cython.cast(cython.ulonglong, scores[i] >= floor) << i
            while contenders:
                i = lowest_one(contenders)
                contenders &= contenders - 1
                slot: cython.int = block * BLOCK + i
                if not allowed or allowed[slot]:
                    self.top.offer(scores[i], self.bm25.places[slot], slot)


@cython.cfunc
def hits(top: TopK, ids: list) -> list:  # type: ignore[type-arg]
    """A sorted `top` as results."""
    found = []
    i: cython.Py_ssize_t
    for i in range(top.size):
        found.append(_new_tuple(Hit, (ids[top.slot(i)], top.scores[i])))
    return found


@cython.cfunc
@cython.exceptval(check=True)
def mask_pointer(mask: object) -> cython.p_const_uchar:
    if mask is None:
        return cython.NULL
    allowed: cython.p_const_uchar = mask
    return allowed
