# build: wide
"""Builds the trie in one pass over sorted records, dropping the least frequent contexts as it fills."""

from bisect import bisect_left
from itertools import pairwise

import cython
from cython.cimports.libc.math import log2
from cython.cimports.libc.string import memset
from cython.cimports.runtime.kernels.bits import count_ones
from cython.cimports.runtime.ngram.structs import ORDER
from cython.cimports.trainer.ngram.structs import (
    HELD_OUT,
    LENGTH_SHIFT,
    LEVELS,
    OPENS,
    Entry,
    OpenGram,
    Record,
)

from formats import ngram
from runtime.kernels.buffers import untouched, zeros

MAX_WORTH = cython.declare(cython.int, 255)
TOP_COUNT = cython.declare(cython.int, max(ngram.COUNT_VALUES))
LAST_SIBLING = cython.declare(cython.int, ngram.LAST_SIBLING)
HAS_SUCCESSORS = cython.declare(cython.int, ngram.HAS_SUCCESSORS)
MIDPOINTS = [(low + high) / 2 for low, high in pairwise(ngram.COUNT_VALUES)]
NEAREST_CODES = cython.declare(cython.uchar[256], [bisect_left(MIDPOINTS, count) for count in range(256)])
# A context's worth rises when its occurrences double, and when it is a byte shorter.
WORTH_OF_DOUBLING = cython.declare(cython.int, 8)
WORTH_OF_A_BYTE = cython.declare(cython.int, 4)
SMALL_WORTHS = cython.declare(
    cython.uchar[256], [int(WORTH_OF_DOUBLING * log2(max(count, 1))) for count in range(256)]
)


@cython.final
@cython.cclass
class TrieBuilder:
    """Keeps the successors of each context worth `threshold` or more, which rises to keep within `capacity`.

    A context is worth no more than its prefixes and suffixes, so what is kept is always a whole trie.
    Entries lie in the order in which their contexts closed; `lengths` says to which level each belongs.
    """

    memory: cython.uchar[::1]
    entries: cython.pointer[Entry]
    lengths: cython.uchar[::1]
    capacity: cython.Py_ssize_t
    size: cython.Py_ssize_t
    threshold = cython.declare(cython.int, visibility="readonly")
    skipped_flags: cython.int
    current: Record
    depth: cython.int
    grams: OpenGram[LEVELS]

    def __init__(self, capacity: int, with_held_out: bool) -> None:
        room = capacity + 256 * LEVELS
        self.memory = untouched("B", room * cython.sizeof(Entry))
        self.entries = cython.cast(cython.pointer[Entry], cython.address(self.memory[0]))
        self.lengths = untouched("B", room)
        self.capacity = capacity
        self.threshold = 1
        self.skipped_flags = 0 if with_held_out else HELD_OUT

    def add(self, buffer: cython.const[cython.uchar][::1]) -> None:
        """Take the next records, in sorted order."""
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(buffer.shape[0] // cython.cast(cython.int, cython.sizeof(Record))):
                record: cython.pointer[Record] = (
                    cython.cast(cython.pointer[Record], cython.address(buffer[0])) + index
                )
                if not record.shape & self.skipped_flags:
                    self._add(record)

    def finish(self) -> None:
        self._close_down_to(0)
        self._emit(0, MAX_WORTH)

    def sizes(self) -> list[int]:
        """For each threshold, the number of entries that it keeps."""
        sizes: cython.longlong[::1] = zeros("q", MAX_WORTH + 1)
        index: cython.Py_ssize_t
        for index in range(self.size):
            sizes[self.entries[index].parent_worth] += 1
        return [1 + sum(sizes[threshold:]) for threshold in range(MAX_WORTH + 1)]

    def trie(self, threshold: cython.int) -> ngram.Trie:
        """The contexts worth `threshold` or more, level by level."""
        places = cython.declare(cython.Py_ssize_t[LEVELS])
        memset(places, 0, cython.sizeof(places))
        index: cython.Py_ssize_t
        for index in range(self.size):
            places[self.lengths[index]] += self.entries[index].parent_worth >= threshold
        size: cython.Py_ssize_t = 1
        for index in range(LEVELS):
            places[index], size = size, size + places[index]
        symbols, marks = bytearray(size), bytearray(size)
        symbol_at: cython.p_uchar = symbols
        mark_at: cython.p_uchar = marks
        mark_at[0] = LAST_SIBLING | HAS_SUCCESSORS * (size > 1)
        for index in range(self.size):
            entry: Entry = self.entries[index]
            if entry.parent_worth >= threshold:
                place: cython.Py_ssize_t = places[self.lengths[index]]
                symbol_at[place] = entry.symbol
                mark_at[place] = entry.mark | HAS_SUCCESSORS * (entry.worth >= threshold)
                places[self.lengths[index]] += 1
        return ngram.Trie(bytes(symbols), bytes(marks))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add(self, record: cython.pointer[Record]) -> cython.void:
        length: cython.int = record.shape >> LENGTH_SHIFT
        shared: cython.int = 0
        while shared < min(length, self.depth) and record.gram[shared] == self.current.gram[shared]:
            shared += 1
        self._close_down_to(shared)
        self.current, self.depth = record[0], length
        gram: cython.pointer[OpenGram] = cython.address(self.grams[length])
        gram.occurrences += record.repeats
        if record.shape & OPENS:
            gram.openings += record.repeats
        else:
            gram.preceding[record.previous >> 6] |= cython.cast(cython.ulonglong, 1) << (record.previous & 63)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _close_down_to(self, depth: cython.int) -> cython.void:
        length: cython.int = self.depth
        while length > depth:
            gram: cython.pointer[OpenGram] = cython.address(self.grams[length])
            worth: cython.int = _worth(gram.occurrences, length) if gram.successors else 0
            if worth >= self.threshold:
                self._emit(length, worth)
            # Most n-grams are rare and alone under their prefixes, which can then be skipped.
            while (
                length - 1 > depth
                and self.grams[length - 1].occurrences == 0
                and _worth(gram.occurrences, length - 1) < self.threshold
            ):
                length, worth = length - 1, 0
            parent: cython.pointer[OpenGram] = cython.address(self.grams[length - 1])
            parent.symbols[parent.successors] = self.current.gram[length - 1]
            parent.worths[parent.successors] = worth
            parent.counts[parent.successors] = gram.occurrences if length == ORDER else _spread(gram)
            parent.successors += 1
            parent.occurrences += gram.occurrences
            parent.openings += gram.openings
            word: cython.int
            for word in range(4):
                parent.preceding[word] |= gram.preceding[word]
                gram.preceding[word] = 0
            gram.occurrences = gram.openings = gram.successors = 0
            length -= 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _emit(self, length: cython.int, worth: cython.int) -> cython.void:
        """Store a context's successors. Counts too large for a code are all scaled by the same ratio."""
        gram: cython.pointer[OpenGram] = cython.address(self.grams[length])
        largest: cython.longlong = TOP_COUNT
        index: cython.int
        for index in range(gram.successors):
            largest = max(largest, gram.counts[index])
        for index in range(gram.successors):
            count: cython.longlong = gram.counts[index]
            if largest > TOP_COUNT:
                count = (count * TOP_COUNT + largest // 2) // largest
            entry: cython.pointer[Entry] = self.entries + self.size
            entry.symbol = gram.symbols[index]
            entry.mark = NEAREST_CODES[count] | LAST_SIBLING * (index == gram.successors - 1)
            entry.worth, entry.parent_worth = gram.worths[index], worth
            self.lengths[self.size] = length
            self.size += 1
        while self.size > self.capacity and self.threshold < MAX_WORTH:
            self._raise_threshold()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _raise_threshold(self) -> cython.void:
        self.threshold += 1
        kept: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        entries: cython.pointer[Entry] = self.entries
        lengths: cython.p_uchar = cython.address(self.lengths[0])
        for index in range(self.size):
            stays: cython.bint = entries[index].parent_worth >= self.threshold
            entries[kept] = entries[index]
            lengths[kept] = lengths[index]
            kept += stays
        self.size = kept


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _worth(occurrences: cython.longlong, length: cython.int) -> cython.int:
    worth: cython.int = (
        SMALL_WORTHS[occurrences]
        if occurrences < 256
        else cython.cast(cython.int, WORTH_OF_DOUBLING * log2(occurrences))
    )
    return min(worth + WORTH_OF_A_BYTE * (ORDER - length), MAX_WORTH - 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _spread(gram: cython.pointer[OpenGram]) -> cython.longlong:
    """A shorter n-gram's count: the distinct bytes before it, plus one at 3, 12, 48... occurrences each."""
    if gram.occurrences == 1:
        return 1
    count: cython.longlong = gram.openings
    word: cython.int
    for word in range(4):
        count += count_ones(gram.preceding[word])
    bound: cython.longlong = 3 * count
    while bound <= gram.occurrences:
        count, bound = count + 1, 4 * bound
    return count
