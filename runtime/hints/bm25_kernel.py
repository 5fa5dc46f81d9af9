# mypy: no-warn-return-any
# build: wide
"""BM25 in 64-bit floats, term by term, with the statistics of the moment: k1 = 1.2, b = 0.75."""

from __future__ import annotations

import cython
from cython.cimports.cpython.list import PyList_GetItem
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.hints.structs import PyObject_GC_UnTrack, Token
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.shortlist_kernel import Shortlist
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.hit import Hit
from runtime.kernels.buffers import Pointer, aligned, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A term in one document of this many gets a column of ready scores, which adds up far faster than its list.
COMMON_ONE_IN, LEAST_COMMON = 16, 32
_new_tuple, _HIT = tuple.__new__, Hit


class Column:
    def __init__(self, count: int) -> None:
        self.scores = aligned("d", count)


class Bm25:
    """What all searches share until the next update. It changes only while the GIL is held."""

    def __init__(self, postings: Postings) -> None:
        self.postings, self.norms, self.version = postings, zeros("d"), -1
        self.columns = {}  # type: dict[int, Column]
        self.column_of = zeros("Q")  # by term, the address of its column if it has one

    def set_places(self, places: Pointer[int]) -> None:
        self.places, self.norms = places, reserved(self.norms, self.postings.count)
        self.column_of = reserved(self.column_of, self.postings.term_records.size)

    def refresh(self) -> int:
        postings = self.postings
        if self.version == postings.version:
            return 0
        for term in self.columns:
            self.column_of[term] = 0
        self.columns = {}
        average = postings.total_length * 1.0 / postings.live if postings.total_length else 1
        for slot in range(postings.count):
            length = postings.texts.starts[slot + 1] - postings.texts.starts[slot]
            # An endless norm scores a removed document zero.
            self.norms[slot] = 1.2 * (0.25 + 0.75 * length / average) if self.places[slot] >= 0 else INFINITY
        self.version = postings.version
        return 0

    def prepare(self, term: int) -> int:
        """Give a common term its column."""
        least = self.postings.count // COMMON_ONE_IN + LEAST_COMMON
        if term >= 0 and not self.column_of[term] and self.postings.terms[term].documents >= least:
            column = Column(self.postings.count)
            self.add_term(term, 1, cython.address(column.scores[0]))
            column = self.columns.setdefault(term, column)  # another thread may be using its own
            self.column_of[term] = cython.cast(cython.size_t, cython.address(column.scores[0]))
        return 0

    def column(self, term: int) -> Pointer[float]:
        """A prepared term's score in every slot; NULL for a rare term."""
        return cython.cast(cython.p_double, cython.cast(cython.size_t, self.column_of[term]))

    def add_term(self, term: int, weight: float, scores: Pointer[float]) -> None:
        idf, start = self.postings.idf(term), self.postings.terms[term].start
        slots, counts = (
            cython.address(self.postings.slots[start]),
            cython.address(self.postings.counts[start]),
        )
        norms = cython.address(self.norms[0])
        for i in range(self.postings.terms[term].size):
            scores[slots[i]] += weight * (idf * counts[i] * 2.2 / (counts[i] + norms[slots[i]]))


class Accumulator:
    """One search's scratch. With the GIL: `prepare`. Without: `clear`, `add` each term, then `select`."""

    def __init__(self, index: Bm25) -> None:
        self.index, self.shortlist, self.scores = index, Shortlist(), zeros("d", 1)
        self.terms, self.weights = zeros("i"), zeros("d")

    def prepare(self, tokens: Token, count: int) -> int:
        if self.index.postings.count > len(self.scores) or count > len(self.terms):
            self.scores = reserved(self.scores, self.index.postings.count)
            self.terms, self.weights = reserved(self.terms, count), reserved(self.weights, count)
        for i in range(count):
            self.index.prepare(tokens[i].term)
        return 0

    def clear(self) -> None:
        self.size = 0
        memset(cython.address(self.scores[0]), 0, self.index.postings.count * cython.sizeof(cython.double))

    def add(self, term: int, weight: float) -> None:
        """Scores are summed in the order of these calls. `terms[:size]` and `weights` record them."""
        if term < 0:
            return
        self.terms[self.size], self.weights[self.size] = term, weight
        self.size += 1
        scores, column = cython.address(self.scores[0]), self.index.column(term)
        if column:
            for slot in range(self.index.postings.count):
                scores[slot] += weight * column[slot]
        else:
            self.index.add_term(term, weight, scores)

    def select(self, top: TopK, limit: int, allowed: Pointer[int]) -> int:
        """Fill `top` with the best scores above zero. They order as the upper half of their bits does."""
        self.shortlist.begin(self.index.postings.count)
        scores, keys, bits = cython.address(self.scores[0]), self.shortlist.keys, 0
        for slot in range(self.index.postings.count):
            memcpy(cython.address(bits), scores + slot, 8)
            keys[slot] = bits >> 32
        self.shortlist.select(limit, allowed)
        top.reset(limit, 0)
        for i in range(self.shortlist.size):
            slot = self.shortlist.slots[i]
            top.offer(scores[slot], self.index.places[slot], slot)
        return 0


def hits(found: dict[int, float], ids: list[Any]) -> list[Hit]:
    for slot in found:  # first, so that their waits for memory overlap
        prefetch(PyList_GetItem(ids, slot))
    results = []
    for slot, score in found.items():
        results.append(hit := _new_tuple(_HIT, (ids[slot], score)))
        PyObject_GC_UnTrack(cython.cast(cython.p_void, hit))  # a string and a number make no cycle
    return results
