# mypy: no-warn-return-any
"""Reads a text byte by byte, predicting each before it is counted. A reader belongs to one thread."""

from typing import Any

import cython
from cython.cimports.libc.math import log2
from cython.cimports.runtime.ngram.cache_kernel import OnlineCache
from cython.cimports.runtime.ngram.mixer_kernel import Mixer
from cython.cimports.runtime.ngram.phrase_kernel import PhraseCache
from cython.cimports.runtime.ngram.structs import NONE, ORDER, Contexts, Position
from cython.cimports.runtime.ngram.table_kernel import Table

from formats import ngram
from runtime.kernels.buffers import zeros

CACHE_NODES = 1 << 22
# Long texts go to kernels in pieces, between which Ctrl-C is heard.
PIECE_BYTES = 1 << 18
BYTE_CLASSES = ngram.BYTE_CLASSES
UNIFORM_SHARE = ngram.UNIFORM_SHARE
UNIFORM = 1.0 / 256
UNLIKELY = 0.25


class Reader:
    """A text is read as if it followed a newline. Knowing its `length` spares memory, and nothing else."""

    def __init__(self, table: Table, factors: object, adapt: bool, length: int = CACHE_NODES) -> None:
        self.table, self.mixer = table, Mixer(factors, adapt)
        self.adapt, self.weighed, self.misses = adapt, False, 0
        if adapt:
            self.cache = OnlineCache(min(3 * ORDER * (length + 2), CACHE_NODES))
            self.phrases = PhraseCache()
        self.probabilities = zeros("d", 256)
        self.memory = zeros("B", 2 * cython.sizeof(Position) + 2 * cython.sizeof(Contexts))
        self.here = cython.cast(cython.pointer[Position], cython.address(self.memory[0]))
        self.before = self.here + 1
        self.cached = cython.cast(cython.pointer[Contexts], self.here + 2)
        self.matched = self.cached + 1
        self.table.start(cython.address(self.here.contexts))
        self._advance_table(ord("\n"))

    def score(self, text: bytes, bits: Any = None, bases: Any = None) -> float:
        """Read on, and return the bits that `text` costs. `bits`, if given, receives each byte's cost.

        :param bases: each byte's probability under the lowest order, where it is not 1/256.
        """
        total = 0.0
        with cython.nogil:
            for index in range(len(text)):
                cost = -log2(self.read(text[index], UNIFORM if bases is None else bases[index]))
                total += cost
                if bits is not None:
                    bits[index] = cost
        return total

    def rescore(self, text: Any, bits: Any, bases: Any = None) -> int:
        """Score each byte against all the others' counts, as far as the cache holds. Returns how far."""
        end = 0
        with cython.nogil:
            self.cache.clear()
            self.cached.depth = 0
            while end < len(text) and not self.cache.is_full():
                self.cache.find(text[end])
                self.cache.advance(self.cached)
                end += 1
            self.cache.rewind()
            for index in range(end):
                bits[index] = -log2(self._read_again(text[index], UNIFORM if bases is None else bases[index]))
        return end

    def peek(self, text: bytes) -> float:
        """The probability of `text` from here, by the table alone, without moving on."""
        start, probability = self.here[0], 1.0
        for byte in text:
            probability *= self.read(byte, UNIFORM)
        self.here[0] = start
        return probability

    def predict(self, base: float) -> float:
        """Set `probabilities` to the next byte's, where each has `base` under the lowest order.

        Returns the share that is left to the base.
        """
        self._describe()
        self.mixer.weigh(self.here, self.cached, self.matched, self.misses)
        self.weighed = True
        probabilities = cython.address(self.probabilities[0])
        share = self.mixer.spread(self.table, self.cache.nodes if self.adapt else cython.NULL, probabilities)
        for byte in range(256):
            probabilities[byte] = _smoothed(probabilities[byte] + share * base)
        return share * (1 - UNIFORM_SHARE)

    def resume(self, position: Position, byte: int) -> None:
        """Go back to a position in the table, and pass a byte."""
        self.here[0] = position[0]
        self._advance_table(byte)
        self.weighed = False

    def read(self, byte: int, base: float) -> float:
        """The byte's probability. The mixer keeps its stages until the next prediction."""
        if self.adapt:
            self.cache.expect(byte)
        if not self.weighed:
            self._describe()
        # The sources move on first, so that their memory arrives while the mixer works on the old contexts.
        self._advance_table(byte)
        if self.adapt:
            self.phrases.advance(self.matched, byte)
            self.cache.find(byte)
            self.cache.advance(self.cached)
            if self.cache.is_full():
                self.cache.clear()
        if not self.weighed:
            self.mixer.weigh(self.before, self.cached, self.matched, self.misses)
        self.weighed = False
        probability = _smoothed(self.mixer.probability(byte, base))
        self.misses = (self.misses << 1 | (probability < UNLIKELY)) & 0xFFFF
        return probability

    def _read_again(self, byte: int, base: float) -> float:
        self.cache.find(byte)
        self.cache.change(-1)
        self._describe()
        # `find` has made this very byte the latest, so recency would give it away.
        for length in range(self.cached.depth):
            self.cached.at[length].latest = NONE
        self._advance_table(byte)
        self.cache.advance(self.cached)
        self.mixer.weigh(self.before, self.cached, self.matched, self.misses)
        return _smoothed(self.mixer.probability(byte, base))

    def _describe(self) -> None:
        self.table.describe(cython.address(self.here.contexts))
        if self.adapt:
            self.cache.describe(self.cached)
            self.phrases.describe(self.matched)

    def _advance_table(self, byte: int) -> None:
        self.here, self.before = self.before, self.here
        self.table.advance(cython.address(self.before.contexts), byte, cython.address(self.here.contexts))
        self.here.classes = self.before.classes << 4 | BYTE_CLASSES[byte]


def _smoothed(probability: float) -> float:
    return probability * (1 - UNIFORM_SHARE) + UNIFORM_SHARE * UNIFORM
