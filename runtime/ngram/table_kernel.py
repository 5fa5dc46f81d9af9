# build: wide
"""The trained counts: a trie in flat arrays, read forwards with one cursor for each order."""

import cython
from cython.cimports.runtime.ngram.structs import NONE, ORDER, Context, Contexts, Gram, prefetch

from formats import ngram
from formats.errors import FormatError
from runtime.kernels.buffers import untouched, zeros

LAST_SIBLING = cython.declare(cython.int, ngram.LAST_SIBLING)
HAS_SUCCESSORS = cython.declare(cython.int, ngram.HAS_SUCCESSORS)


def table_memory(trie: ngram.Trie) -> object:
    """Room for a table, with the trie in its second half. Free the trie before a `Table` fills the first."""
    size: cython.Py_ssize_t = len(trie.marks)
    memory = untouched("B", size * cython.sizeof(Gram) + cython.sizeof(Gram))
    pairs: cython.uchar[::1] = memory[len(memory) - 2 * size :]
    symbols: cython.p_const_uchar = trie.symbols
    marks: cython.p_const_uchar = trie.marks
    entry: cython.Py_ssize_t
    for entry in range(size):
        pairs[2 * entry], pairs[2 * entry + 1] = symbols[entry], marks[entry]
    return memory


@cython.final
@cython.cclass
class Table:
    """Entry `i`'s successors lie from `_first(i)` to `_first(i + 1)`. Entry 0 is the empty context.

    A tally packs a total, and the numbers of ones and twos, into 16 bits each, so that they add at once.
    Those of contexts with over 16 successors are kept, by their first successor's sixteenth.
    """

    def __init__(self, memory: cython.uchar[::1]) -> None:
        self.memory = memory
        self.grams = cython.cast(cython.pointer[Gram], cython.address(memory[0]))
        self.size = len(memory) // cython.sizeof(Gram) - 1
        self.block_starts = zeros("i", self.size // 256 + 1)
        self.wide_tallies = untouched("Q", self.size // 16 + 1)
        for mark in range(256):
            count = ngram.COUNT_VALUES[mark & ngram.CODE_MASK]
            self.tallies[mark] = count | (count == 1) << 16 | (count == 2) << 32
        if not (self._unpack(cython.address(memory[len(memory) - 2 * self.size])) and self._index()):
            raise FormatError(
                "the n-gram trie is damaged; expected a sorted run of successors for each context"
            )

    def trie(self) -> ngram.Trie:
        memory = memoryview(self.memory)[: self.size * cython.sizeof(Gram)].tobytes()
        return ngram.Trie(memory[:: cython.sizeof(Gram)], memory[1 :: cython.sizeof(Gram)])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _unpack(self, pairs: cython.p_const_uchar) -> cython.bint:
        """Spread the entries over the whole memory, and say whether every run of them is sorted."""
        grams: cython.pointer[Gram] = self.grams
        unsorted: cython.int = 0
        least: cython.int = 0
        entry: cython.Py_ssize_t
        for entry in range(self.size):
            gram: Gram = Gram(pairs[2 * entry], pairs[2 * entry + 1], 0)
            unsorted |= gram.symbol < least
            least = (gram.symbol + 1) * (gram.mark & LAST_SIBLING == 0)
            grams[entry] = gram
        grams[self.size] = Gram(0, 0, 0)
        return not unsorted

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _index(self) -> cython.bint:
        """Give each context the next run of entries, and say whether that uses them all, none too early."""
        grams: cython.pointer[Gram] = self.grams
        starts = cython.declare(cython.int[257])
        end: cython.int = 1
        early: cython.int = 0
        block: cython.int
        entry: cython.int
        run: cython.int
        for block in range(self.size // 256 + 1):
            stop: cython.int = min(256 * block + 256, self.size + 1)
            contexts: cython.int = 0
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
                if starts[run + 1] - starts[run] > 16:
                    self.wide_tallies[starts[run] >> 4] = self._tally(
                        starts[run], starts[run + 1] - starts[run]
                    )
        return end == self.size and not early

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _first(self, entry: cython.int) -> cython.int:
        return self.block_starts[entry >> 8] + self.grams[entry].offset

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _tally(self, first: cython.int, degree: cython.int) -> cython.ulonglong:
        tally: cython.ulonglong = 0
        entry: cython.int
        for entry in range(first, first + degree):
            tally += self.tallies[self.grams[entry].mark]
        return tally

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def start(self, contexts: cython.pointer[Contexts]) -> cython.void:
        contexts.depth = 1
        contexts.at[0].first = 1
        contexts.at[0].degree = self._first(1) - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def describe(self, contexts: cython.pointer[Contexts]) -> cython.void:
        """Fill in the tallies. `advance` leaves that for later, so that the memory has time to arrive."""
        length: cython.int
        for length in range(contexts.depth):
            context: cython.pointer[Context] = cython.address(contexts.at[length])
            tally: cython.ulonglong = (
                self.wide_tallies[context.first >> 4]
                if context.degree > 16
                else self._tally(context.first, context.degree)
            )
            context.total = tally & 0xFFFF
            context.ones = tally >> 16 & 0xFFFF
            context.twos = tally >> 32
            context.latest = NONE

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def advance(
        self, contexts: cython.pointer[Contexts], byte: cython.uchar, following: cython.pointer[Contexts]
    ) -> cython.void:
        """Note the byte's count in each context, and find the contexts that follow it."""
        self.start(following)
        length: cython.int
        for length in range(contexts.depth):
            context: cython.pointer[Context] = cython.address(contexts.at[length])
            entry: cython.int = context.first
            remaining: cython.int = context.degree
            while remaining > 1:
                half: cython.int = remaining >> 1
                entry += half * (self.grams[entry + half].symbol <= byte)
                remaining -= half
            gram: Gram = self.grams[entry]
            context.count = 0
            if gram.symbol != byte or not remaining:
                continue
            context.count = self.tallies[gram.mark] & 0xFFFF
            if gram.mark & HAS_SUCCESSORS and following.depth == length + 1 < ORDER:
                first: cython.int = self._first(entry)
                end: cython.int = self._first(entry + 1)
                following.at[length + 1].first, following.at[length + 1].degree = first, end - first
                following.depth += 1
                prefetch(self.grams + first)
                prefetch(self.grams + end)
