"""What followed the last 16, 20, 28, 36 and 48 bytes when they were last read."""

import cython
from cython.cimports.libc.string import memcmp, memmove
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.ngram.structs import PHRASE_LENGTHS, Contexts

from runtime.kernels.buffers import untouched, zeros

LENGTHS = [16, 20, 28, 36, 48]
LONGEST = max(LENGTHS)
HISTORY_BYTES = 1 << 22
SLOT_BITS = 20
MULTIPLIER = 0x9E3779B97F4A7C15
POWERS = [pow(int(MULTIPLIER), length, 1 << 64) for length in LENGTHS]


class PhraseCache:
    """A hash only suggests where a phrase ended; its bytes are always compared. History starts with zeros."""

    def __init__(self) -> None:
        self.history, self.size = untouched("B", HISTORY_BYTES), LONGEST
        self.ends = untouched("i", 1 << SLOT_BITS)
        self.hashes, self.slots = zeros("Q", PHRASE_LENGTHS), zeros("i", PHRASE_LENGTHS)

    def describe(self, contexts: Contexts) -> None:
        """One context for each distinct match. Its `first` numbers the longest length that found it."""
        history = cython.address(self.history[0])
        contexts.depth = previous = 0
        for index in range(PHRASE_LENGTHS):
            length, end = LENGTHS[index], self.ends[self.slots[index]]
            if end < LONGEST or memcmp(history + end - length, history + self.size - length, length):
                break
            contexts.depth += end != previous
            previous = end
            context = contexts.at + contexts.depth - 1
            context.total = context.degree = context.ones = 1
            context.twos = 0
            context.first, context.latest = index, history[end]

    def advance(self, contexts: Contexts, byte: int) -> None:
        for index in range(contexts.depth):
            contexts.at[index].count = contexts.at[index].latest == byte
        for index in range(PHRASE_LENGTHS):
            self.ends[self.slots[index]] = self.size
            leaving = self.history[self.size - LENGTHS[index]] * POWERS[index]
            self.hashes[index] = (self.hashes[index] + byte - leaving) * MULTIPLIER
            self.slots[index] = self.hashes[index] >> (64 - SLOT_BITS)
            prefetch(cython.address(self.ends[self.slots[index]]))
        self.history[self.size] = byte
        self.size += 1
        if self.size == HISTORY_BYTES:
            self.size = half = HISTORY_BYTES // 2
            memmove(cython.address(self.history[0]), cython.address(self.history[half]), half)
            for index in range(1 << SLOT_BITS):
                self.ends[index] = max(self.ends[index] - half, 0)
