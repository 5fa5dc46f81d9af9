"""Reads a text byte by byte, predicting each before it is counted. A reader belongs to one thread."""

import cython
from cython.cimports.libc.math import log2
from cython.cimports.runtime.ngram.cache_kernel import OnlineCache
from cython.cimports.runtime.ngram.mixer_kernel import Mixer
from cython.cimports.runtime.ngram.phrase_kernel import PhraseCache
from cython.cimports.runtime.ngram.structs import NONE, ORDER, Node, Position
from cython.cimports.runtime.ngram.table_kernel import Table

from formats import ngram

CACHE_NODES = 1 << 22
# Long texts go to kernels in pieces, between which Ctrl-C is heard.
PIECE_BYTES = 1 << 18
BYTE_CLASSES = cython.declare(cython.uchar[256], list(ngram.BYTE_CLASSES))
RESERVE = cython.declare(cython.double, ngram.RESERVE)
UNIFORM = cython.declare(cython.double, 1.0 / 256)
UNLIKELY = cython.declare(cython.double, 0.25)


@cython.final
@cython.cclass
class Reader:
    """A text is read as if it followed a newline. Knowing its `length` spares memory, and nothing else."""

    def __init__(self, table: Table, factors: object, adapt: bool, length: int = CACHE_NODES) -> None:
        self.table = table
        self.mixer = Mixer(factors, adapt)
        self.adapt = adapt
        self.misses = 0
        if adapt:
            self.cache = OnlineCache(min(3 * ORDER * (length + 2), CACHE_NODES))
            self.phrases = PhraseCache()
        self.here = cython.address(self.positions[0])
        self.before = cython.address(self.positions[1])
        self.table.start(cython.address(self.here.contexts))
        self._advance_table(ord("\n"))

    def score(
        self,
        text: cython.const[cython.uchar][::1],
        bits: cython.float[::1] = None,
        bases: cython.const[cython.float][::1] = None,
    ) -> float:
        """Read on, and return the bits that `text` costs. `bits`, if given, receives each byte's cost.

        :param bases: each byte's probability under the lowest order, where it is not 1/256.
        """
        has_bits: cython.bint = bits is not None
        has_bases: cython.bint = bases is not None
        total: cython.double = 0
        index: cython.Py_ssize_t
        with cython.nogil:
            for index in range(text.shape[0]):
                cost: cython.double = -log2(self.read(text[index], bases[index] if has_bases else UNIFORM))
                total += cost
                if has_bits:
                    bits[index] = cost
        return total

    def peek(self, text: bytes) -> float:
        """The probability of `text` from here, by the table alone, without moving on."""
        start: Position = self.here[0]
        probability: cython.double = 1
        byte: cython.uchar
        for byte in text:
            probability *= self.read(byte, UNIFORM)
        self.here[0] = start
        return probability

    def next_probabilities(self, probabilities: cython.double[::1]) -> float:
        """Write the next byte's distribution, less the share that it returns, which is the base's."""
        return self.predict(cython.address(probabilities[0]), 0)

    def rescore(
        self,
        text: cython.const[cython.uchar][::1],
        bits: cython.float[::1],
        bases: cython.const[cython.float][::1] = None,
    ) -> int:
        """Score each byte against all the others' counts, as far as the cache holds. Returns how far."""
        found = cython.declare(cython.int[ORDER])
        index: cython.Py_ssize_t
        end: cython.Py_ssize_t = 0
        has_bases: cython.bint = bases is not None
        with cython.nogil:
            self.cache.clear()
            self.cached.depth = 0
            while end < text.shape[0] and not self.cache.is_full():
                self.cache.find(text[end], found)
                self._count(found)
                end += 1
            self.cache.rewind()
            for index in range(end):
                bits[index] = -log2(self._read_again(text[index], bases[index] if has_bases else UNIFORM))
        return end

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def resume(self, position: cython.pointer[Position], byte: cython.uchar) -> cython.void:
        """Go back to a position in the table, and pass a byte."""
        self.here[0] = position[0]
        self._advance_table(byte)
        self.weighed = False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def read(self, byte: cython.uchar, base: cython.double) -> cython.double:
        """The byte's probability. The mixer keeps its stages until the next prediction."""
        found = cython.declare(cython.int[ORDER])
        if self.adapt:
            self.cache.expect(byte)
        if not self.weighed:
            self._describe()
        # The sources move on first, so that their memory arrives while the mixer works on the old contexts.
        self._advance_table(byte)
        if self.adapt:
            self.phrases.advance(cython.address(self.matched), byte)
            self.cache.find(byte, found)
            self._count(found)
            if self.cache.is_full():
                self.cache.clear()
        if not self.weighed:
            self._weigh(self.before)
        self.weighed = False
        probability: cython.double = _with_reserve(self.mixer.probability(byte, base))
        self.misses = (self.misses << 1 | (probability < UNLIKELY)) & 0xFFFF
        return probability

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def predict(self, probabilities: cython.p_double, base: cython.double) -> cython.double:
        """Write the next byte's distribution, where each has `base` under the lowest order.

        Returns the share that is left to the base.
        """
        self._describe()
        self._weigh(self.here)
        self.weighed = True
        nodes: cython.pointer[Node] = self.cache.nodes if self.adapt else cython.NULL
        share: cython.double = self.mixer.spread(self.table, nodes, probabilities)
        byte: cython.int
        for byte in range(256):
            probabilities[byte] = _with_reserve(probabilities[byte] + share * base)
        return share * (1 - RESERVE)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _read_again(self, byte: cython.uchar, base: cython.double) -> cython.double:
        found = cython.declare(cython.int[ORDER])
        self.cache.find(byte, found)
        self.cache.change(found, -1)
        self._describe()
        # `find` has made this very byte the latest, so recency would give it away.
        length: cython.int
        for length in range(self.cached.depth):
            self.cached.at[length].latest = NONE
        self._advance_table(byte)
        self._count(found)
        self._weigh(self.before)
        return _with_reserve(self.mixer.probability(byte, base))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _describe(self) -> cython.void:
        self.table.describe(cython.address(self.here.contexts))
        if self.adapt:
            self.cache.describe(cython.address(self.cached))
            self.phrases.describe(cython.address(self.matched))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weigh(self, position: cython.pointer[Position]) -> cython.void:
        self.mixer.weigh(position, cython.address(self.cached), cython.address(self.matched), self.misses)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _advance_table(self, byte: cython.uchar) -> cython.void:
        self.here, self.before = self.before, self.here
        self.table.advance(cython.address(self.before.contexts), byte, cython.address(self.here.contexts))
        self.here.classes = self.before.classes << 4 | BYTE_CLASSES[byte]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _count(self, found: cython.p_const_int) -> cython.void:
        """Note the counts that a byte had in the cache, and only then add it."""
        length: cython.int
        for length in range(self.cached.depth):
            self.cached.at[length].count = self.cache.nodes[found[length]].count
        self.cache.change(found, 1)
        self.cache.advance(found)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _with_reserve(probability: cython.double) -> cython.double:
    return probability * (1 - RESERVE) + RESERVE * UNIFORM
