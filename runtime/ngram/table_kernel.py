# mypy: no-warn-return-any
# build: wide
"""The trained counts: a trie in flat arrays, read forwards with one cursor for each order."""

import cython
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.ngram.structs import NONE, ORDER, Contexts, Gram

from formats.errors import FormatError
from formats.ngram import HAS_SUCCESSORS, LAST_SIBLING, MARK_COUNTS, Trie
from runtime.kernels.buffers import Pointer, untouched, zeros

GRAM_BYTES = cython.sizeof(Gram)
# For each mark: its count, and whether that is 1 or 2, in 16 bits each, so that all three add at once.
STATISTICS = [count | (count == 1) << 16 | (count == 2) << 32 for count in MARK_COUNTS]


def table_memory(trie: Trie) -> memoryview:
    """Room for a table, with the trie in its second half. Free the trie before a `Table` fills the first."""
    symbols, marks, size = trie.symbols, trie.marks, len(trie.marks)
    memory = untouched("B", (size + 1) * GRAM_BYTES)
    pairs = memory[len(memory) - 2 * size :]
    for entry in range(size):
        pairs[2 * entry], pairs[2 * entry + 1] = symbols[entry], marks[entry]
    return memory


class Table:
    """Entry `i`'s successors lie from `_first(i)` to `_first(i + 1)`. Entry 0 is the empty context.

    The statistics of contexts with over 16 successors are kept, by their first successor's sixteenth.
    """

    def __init__(self, memory: memoryview) -> None:
        self.memory = memory
        self.grams = cython.cast(cython.pointer[Gram], cython.address(self.memory[0]))
        self.size = len(memory) // GRAM_BYTES - 1
        self.block_starts = zeros("i", self.size // 256 + 1)
        self.wide_statistics = untouched("Q", self.size // 16 + 1)
        pairs = cython.address(self.memory[len(memory) - 2 * self.size])
        if not (self._unpack(pairs) and self._index()):
            raise FormatError("the n-gram trie is damaged; expected each context's successors, sorted")

    def trie(self) -> Trie:
        memory = memoryview(self.memory)[: self.size * GRAM_BYTES].tobytes()
        return Trie(memory[::GRAM_BYTES], memory[1::GRAM_BYTES])

    def _unpack(self, pairs: Pointer[int]) -> bool:
        """Spread the entries over the whole memory, and say whether every run of them is sorted."""
        grams, unsorted, least = self.grams, 0, 0
        for entry in range(self.size):
            gram = Gram(pairs[2 * entry], pairs[2 * entry + 1], 0)
            unsorted |= gram.symbol < least
            least = (gram.symbol + 1) * (gram.mark & LAST_SIBLING == 0)
            grams[entry] = gram
        grams[self.size] = Gram(0, 0, 0)
        return not unsorted

    def _index(self) -> bool:
        """Give each context the next run of entries, and say whether that uses them all, none too early."""
        starts = [0] * 257
        grams, end, early = self.grams, 1, 0
        for block in range(self.size // 256 + 1):
            stop = min(256 * block + 256, self.size + 1)
            contexts = 0
            for entry in range(256 * block, stop):
                contexts += grams[entry].mark & HAS_SUCCESSORS != 0
            self.block_starts[block] = starts[0] = end
            run = 0
            while run < contexts and end < self.size:
                starts[run + 1] = end + 1
                run += grams[end].mark & LAST_SIBLING != 0
                end += 1
            if run < contexts:
                return False
            run = 0
            for entry in range(256 * block, stop):
                grams[entry].offset = starts[run] - starts[0]
                early |= starts[run] <= entry < self.size
                run += grams[entry].mark & HAS_SUCCESSORS != 0
            for run in range(contexts):
                first, degree = starts[run], starts[run + 1] - starts[run]
                if degree > 16:
                    self.wide_statistics[first >> 4] = self._statistics(first, degree)
        return end == self.size and not early

    def _first(self, entry: int) -> int:
        return self.block_starts[entry >> 8] + self.grams[entry].offset

    def _statistics(self, first: int, degree: int) -> int:
        statistics = 0
        for entry in range(first, first + degree):
            statistics += STATISTICS[self.grams[entry].mark]
        return statistics

    def start(self, contexts: Contexts) -> None:
        contexts.depth = 1
        contexts.at[0].first, contexts.at[0].degree = 1, self._first(1) - 1

    def describe(self, contexts: Contexts) -> None:
        """Fill in the statistics. `advance` leaves that for later, so that the memory has time to arrive."""
        for length in range(contexts.depth):
            context = contexts.at + length
            first, degree = context.first, context.degree
            packed = self.wide_statistics[first >> 4] if degree > 16 else self._statistics(first, degree)
            context.total, context.ones, context.twos = packed & 0xFFFF, packed >> 16 & 0xFFFF, packed >> 32
            context.latest = NONE

    def advance(self, contexts: Contexts, byte: int, following: Contexts) -> None:
        """Note the byte's count in each context, and find the contexts that follow it."""
        self.start(following)
        for length in range(contexts.depth):
            context = contexts.at + length
            entry, remaining = context.first, context.degree
            while remaining > 1:
                half = remaining >> 1
                entry += half * (self.grams[entry + half].symbol <= byte)
                remaining -= half
            gram = self.grams[entry]
            context.count = 0
            if gram.symbol != byte or not remaining:
                continue
            context.count = STATISTICS[gram.mark] & 0xFFFF
            if gram.mark & HAS_SUCCESSORS and following.depth == length + 1 < ORDER:
                first, end = self._first(entry), self._first(entry + 1)
                following.at[length + 1].first, following.at[length + 1].degree = first, end - first
                following.depth += 1
                prefetch(self.grams + first)
                prefetch(self.grams + end)
