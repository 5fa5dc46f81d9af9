# build: wide
"""The trained counts: a trie in flat arrays, read forwards with one cursor for each order."""

import cython
from cython.cimports.libc.string import memchr
from cython.cimports.runtime.ngram.structs import NONE, ORDER, Context, Contexts, prefetch

from formats import ngram
from formats.errors import FormatError
from runtime.kernels.buffers import untouched, zeros

LAST_SIBLING = cython.declare(cython.int, ngram.LAST_SIBLING)
HAS_SUCCESSORS = cython.declare(cython.int, ngram.HAS_SUCCESSORS)


@cython.final
@cython.cclass
class Table:
    """Entry `i`'s successors lie from `_first(i)` to `_first(i + 1)`. Entry 0 is the empty context.

    A tally packs a total, and the numbers of ones and twos, into 16 bits each, so that they add at once.
    Those of contexts with over 16 successors are kept, by their first successor's sixteenth.
    """

    def __init__(self, trie: ngram.Trie) -> None:
        size = len(trie.marks)
        self.symbols = trie.symbols
        self.marks = trie.marks
        self.block_starts = zeros("i", size // 256 + 1)
        self.offsets = untouched("H", size + 1)
        self.wide_tallies = untouched("Q", size // 16 + 1)
        for mark in range(256):
            count = ngram.COUNT_VALUES[mark & ngram.CODE_MASK]
            self.tallies[mark] = count | (count == 1) << 16 | (count == 2) << 32
        with cython.nogil:
            whole: cython.bint = self._index()
        if not whole:
            raise FormatError(
                "the n-gram trie is damaged; expected one sorted run of successors for each context"
            )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _index(self) -> cython.bint:
        size: cython.int = cython.cast(cython.int, self.marks.shape[0])
        marks: cython.p_const_uchar = cython.address(self.marks[0])
        symbols: cython.p_const_uchar = cython.address(self.symbols[0])
        unsorted: cython.int = 0
        entry: cython.int
        for entry in range(2, size):
            unsorted |= ((marks[entry - 1] & LAST_SIBLING) == 0) & (symbols[entry - 1] >= symbols[entry])
        if unsorted or not marks[size - 1] & LAST_SIBLING:
            return False

        end: cython.int = 1
        for entry in range(size + 1):
            if entry % 256 == 0:
                self.block_starts[entry >> 8] = end
            self.offsets[entry] = end - self.block_starts[entry >> 8]
            if entry < size and marks[entry] & HAS_SUCCESSORS:
                first: cython.int = end
                if not entry < first < size:
                    return False
                while not marks[end] & LAST_SIBLING:
                    end += 1
                end += 1
                if end - first > 16:
                    self.wide_tallies[first >> 4] = self._tally(first, end - first)
        return end == size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _first(self, entry: cython.int) -> cython.int:
        return self.block_starts[entry >> 8] + self.offsets[entry]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _tally(self, first: cython.int, degree: cython.int) -> cython.ulonglong:
        tally: cython.ulonglong = 0
        entry: cython.int
        for entry in range(first, first + degree):
            tally += self.tallies[self.marks[entry]]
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
        symbols: cython.p_const_uchar = cython.address(self.symbols[0])
        self.start(following)
        length: cython.int
        for length in range(contexts.depth):
            context: cython.pointer[Context] = cython.address(contexts.at[length])
            found: cython.p_const_uchar = cython.cast(
                cython.p_const_uchar, memchr(symbols + context.first, byte, context.degree)
            )
            context.count = 0
            if found == cython.NULL:
                continue
            entry: cython.int = cython.cast(cython.int, found - symbols)
            context.count = self.tallies[self.marks[entry]] & 0xFFFF
            if self.marks[entry] & HAS_SUCCESSORS and following.depth == length + 1 < ORDER:
                first: cython.int = self._first(entry)
                following.at[length + 1].first = first
                following.at[length + 1].degree = self._first(entry + 1) - first
                following.depth += 1
                prefetch(symbols + first)
                prefetch(cython.address(self.marks[first]))
                prefetch(cython.address(self.offsets[first]))
