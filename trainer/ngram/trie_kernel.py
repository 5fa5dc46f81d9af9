# mypy: no-warn-return-any
# build: wide
"""Builds the trie in one pass over sorted records, dropping the least frequent contexts as it fills."""

from bisect import bisect_left
from itertools import pairwise

import cython
from cython.cimports.libc.math import log2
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

from formats.ngram import COUNT_VALUES, HAS_SUCCESSORS, LAST_SIBLING, Trie
from runtime.kernels.buffers import untouched, zeros

MAX_PRIORITY = 255
TOP_COUNT = max(COUNT_VALUES)
MIDPOINTS = [(low + high) / 2 for low, high in pairwise(COUNT_VALUES)]
NEAREST_CODES = [bisect_left(MIDPOINTS, count) for count in range(256)]
# A context's priority rises when its occurrences double, and when it is a byte shorter.
PER_DOUBLING = 8
PER_BYTE = 4
SMALL_PRIORITIES = [int(PER_DOUBLING * log2(max(count, 1))) for count in range(256)]


class TrieBuilder:
    """Keeps the successors of each context whose priority reaches `threshold`, which rises at `capacity`.

    No context's priority is above its prefixes' and suffixes', so what is kept is always a whole trie.
    Entries lie in the order in which their contexts closed; `lengths` says to which level each belongs.
    """

    def __init__(self, capacity: int, with_held_out: bool) -> None:
        room = capacity + 256 * LEVELS
        self.memory = untouched("B", LEVELS * cython.sizeof(OpenGram) + room * cython.sizeof(Entry))
        self.grams = cython.cast(cython.pointer[OpenGram], cython.address(self.memory[0]))
        self.entries = cython.cast(cython.pointer[Entry], self.grams + LEVELS)
        self.lengths = untouched("B", room)
        self.capacity, self.size, self.threshold = capacity, 0, 1
        self.current, self.depth = zeros("B", ORDER), 0
        self.skipped_flags = 0 if with_held_out else HELD_OUT

    def add(self, buffer: bytearray) -> None:
        """Take the next records, in sorted order."""
        with cython.nogil:
            for index in range(len(buffer) // cython.sizeof(Record)):
                record = cython.cast(cython.pointer[Record], cython.address(buffer[0])) + index
                if not record.shape & self.skipped_flags:
                    self._add(record)

    def finish(self) -> None:
        self._close_down_to(0)
        self._emit(0, MAX_PRIORITY)

    def sizes(self) -> list[int]:
        """For each threshold, the number of entries that it keeps."""
        sizes = zeros("q", MAX_PRIORITY + 1)
        for index in range(self.size):
            sizes[self.entries[index].parent_priority] += 1
        return [1 + sum(sizes[threshold:]) for threshold in range(MAX_PRIORITY + 1)]

    def trie(self, threshold: int) -> Trie:
        """The contexts whose priority reaches `threshold`, level by level."""
        places = zeros("q", LEVELS)
        for index in range(self.size):
            places[self.lengths[index]] += self.entries[index].parent_priority >= threshold
        size = 1
        for index in range(LEVELS):
            places[index], size = size, size + places[index]
        symbols, marks = bytearray(size), bytearray(size)
        marks[0] = LAST_SIBLING | HAS_SUCCESSORS * (size > 1)
        for index in range(self.size):
            entry = self.entries[index]
            if entry.parent_priority >= threshold:
                place = places[self.lengths[index]]
                symbols[place] = entry.symbol
                marks[place] = entry.mark | HAS_SUCCESSORS * (entry.priority >= threshold)
                places[self.lengths[index]] += 1
        return Trie(bytes(memoryview(symbols)), bytes(memoryview(marks)))

    def _add(self, record: Record) -> None:
        length = record.shape >> LENGTH_SHIFT
        shared = 0
        while shared < min(length, self.depth) and record.gram[shared] == self.current[shared]:
            shared += 1
        self._close_down_to(shared)
        self.current, self.depth = record.gram, length
        gram = self.grams + length
        gram.occurrences += record.repeats
        if record.shape & OPENS:
            gram.openings += record.repeats
        else:
            gram.preceding[record.previous >> 6] |= cython.cast(cython.ulonglong, 1) << (record.previous & 63)

    def _close_down_to(self, depth: int) -> None:
        length = self.depth
        while length > depth:
            gram = self.grams + length
            priority = _priority(gram.occurrences, length) if gram.successors else 0
            if priority >= self.threshold:
                self._emit(length, priority)
            # Most n-grams are rare and alone under their prefixes, which can then be skipped.
            while (
                length - 1 > depth
                and self.grams[length - 1].occurrences == 0
                and _priority(gram.occurrences, length - 1) < self.threshold
            ):
                length, priority = length - 1, 0
            parent = self.grams + length - 1
            parent.symbols[parent.successors] = self.current[length - 1]
            parent.priorities[parent.successors] = priority
            count = gram.occurrences if length == ORDER else _continuation_count(gram)
            parent.counts[parent.successors] = count
            parent.successors += 1
            parent.occurrences += gram.occurrences
            parent.openings += gram.openings
            for word in range(4):
                parent.preceding[word] |= gram.preceding[word]
                gram.preceding[word] = 0
            gram.occurrences = gram.openings = gram.successors = 0
            length -= 1

    def _emit(self, length: int, priority: int) -> None:
        """Store a context's successors. Counts too large for a code are all scaled by the same ratio."""
        gram = self.grams + length
        largest = TOP_COUNT
        for index in range(gram.successors):
            largest = max(largest, gram.counts[index])
        for index in range(gram.successors):
            count = gram.counts[index]
            if largest > TOP_COUNT:
                count = (count * TOP_COUNT + largest // 2) // largest
            entry = self.entries + self.size
            entry.symbol = gram.symbols[index]
            entry.mark = NEAREST_CODES[count] | LAST_SIBLING * (index == gram.successors - 1)
            entry.priority, entry.parent_priority = gram.priorities[index], priority
            self.lengths[self.size] = length
            self.size += 1
        while self.size > self.capacity and self.threshold < MAX_PRIORITY:
            self._raise_threshold()

    def _raise_threshold(self) -> None:
        self.threshold += 1
        entries, lengths, kept = self.entries, cython.address(self.lengths[0]), 0
        for index in range(self.size):
            stays = entries[index].parent_priority >= self.threshold
            entries[kept], lengths[kept] = entries[index], lengths[index]
            kept += stays
        self.size = kept


def _priority(occurrences: int, length: int) -> int:
    priority = (
        SMALL_PRIORITIES[occurrences]
        if occurrences < 256
        else cython.cast(cython.int, PER_DOUBLING * log2(occurrences))
    )
    return min(priority + PER_BYTE * (ORDER - length), MAX_PRIORITY - 1)


def _continuation_count(gram: OpenGram) -> int:
    """A shorter n-gram's count: the distinct bytes before it, plus one at 3, 12, 48... occurrences each."""
    if gram.occurrences == 1:
        return 1
    count = gram.openings
    for word in range(4):
        count += count_ones(gram.preceding[word])
    bound = 3 * count
    while bound <= gram.occurrences:
        count, bound = count + 1, 4 * bound
    return count
