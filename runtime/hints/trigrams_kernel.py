# mypy: disable-error-code="attr-defined, has-type"
"""A text as weighted byte trigrams, which see through compounds, abbreviations and slips."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf

if not cython.compiled:  # These are declared in the .pxd.
    BUCKET_BITS, ROOM = 12, 2048

WORD_BYTES = cython.declare(cython.Py_ssize_t, 24)


@cython.final
@cython.cclass
class TrigramBag:
    """Scratch, hashed into buckets. `touched` lists the buckets to clear, with repeats."""

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self) -> cython.void:
        self.drain_against(self)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add(self, word: cython.p_const_uchar, length: cython.Py_ssize_t, weight: cython.float) -> cython.void:
        """Add a word's trigrams, counting its start and its end as letters."""
        length = min(length, WORD_BYTES, ROOM - self.size)
        window: cython.uint = word[0]
        squares: cython.float = 0
        i: cython.Py_ssize_t
        for i in range(length):
            window = (window << 8 | (word[i + 1] if i + 1 < length else 0)) & 0xFFFFFF
            bucket: cython.uint = (window * cython.cast(cython.uint, 0x9E3779B1)) >> (32 - BUCKET_BITS)
            squares += 2 * self.weights[bucket] + weight
            self.weights[bucket] += weight
            self.touched[self.size + i] = bucket
        self.size += length
        self.squares += squares * weight

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def drain_against(self, other: TrigramBag) -> cython.float:
        """The cosine with another bag. This one is left empty."""
        product: cython.float = 0
        i: cython.int
        for i in range(self.size):
            product += self.weights[self.touched[i]] * other.weights[self.touched[i]]
            self.weights[self.touched[i]] = 0
        norms: cython.float = sqrtf(self.squares * other.squares)
        self.size, self.squares = 0, 0
        return product / norms if norms else 0
