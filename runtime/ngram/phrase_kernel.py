"""What followed the last 16, 20, 28, 36 and 48 bytes when they were last read."""

import cython
from cython.cimports.libc.string import memcmp, memmove
from cython.cimports.runtime.ngram.structs import PHRASE_LENGTHS, Context, Contexts, prefetch

from runtime.kernels.buffers import untouched

LENGTHS = (16, 20, 28, 36, 48)
LONGEST = cython.declare(cython.int, max(LENGTHS))
HISTORY_BYTES = cython.declare(cython.int, 1 << 22)
SLOT_BITS = cython.declare(cython.int, 20)
MULTIPLIER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)


@cython.final
@cython.cclass
class PhraseCache:
    """A hash only suggests where a phrase ended; its bytes are always compared. History starts with zeros."""

    def __init__(self) -> None:
        self.history = untouched("B", HISTORY_BYTES)
        self.ends = untouched("i", 1 << SLOT_BITS)
        self.size = LONGEST
        for index, length in enumerate(LENGTHS):
            self.lengths[index] = length
            self.powers[index] = pow(int(MULTIPLIER), length, 1 << 64)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def describe(self, contexts: cython.pointer[Contexts]) -> cython.void:
        """One context for each distinct match. Its `first` numbers the longest length that found it."""
        history: cython.p_const_uchar = cython.address(self.history[0])
        contexts.depth = 0
        previous: cython.int = 0
        index: cython.int
        for index in range(PHRASE_LENGTHS):
            length: cython.int = self.lengths[index]
            end: cython.int = self.ends[self.slots[index]]
            if end < LONGEST or memcmp(history + end - length, history + self.size - length, length):
                break
            contexts.depth += end != previous
            previous = end
            context: cython.pointer[Context] = cython.address(contexts.at[contexts.depth - 1])
            context.total = context.degree = context.ones = 1
            context.twos = 0
            context.first = index
            context.latest = history[end]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def advance(self, contexts: cython.pointer[Contexts], byte: cython.uchar) -> cython.void:
        index: cython.int
        for index in range(contexts.depth):
            contexts.at[index].count = contexts.at[index].latest == byte
        for index in range(PHRASE_LENGTHS):
            self.ends[self.slots[index]] = self.size
            leaving: cython.ulonglong = self.history[self.size - self.lengths[index]] * self.powers[index]
            self.hashes[index] = (self.hashes[index] + byte - leaving) * MULTIPLIER
            self.slots[index] = self.hashes[index] >> (64 - SLOT_BITS)
            prefetch(cython.address(self.ends[self.slots[index]]))
        self.history[self.size] = byte
        self.size += 1
        if self.size == HISTORY_BYTES:
            half: cython.int = HISTORY_BYTES // 2
            memmove(cython.address(self.history[0]), cython.address(self.history[half]), half)
            self.size = half
            for index in range(1 << SLOT_BITS):
                self.ends[index] = max(self.ends[index] - half, 0)
