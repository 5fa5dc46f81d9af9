"""A text as weighted byte trigrams, which see through compounds, abbreviations and typos."""

from cython.cimports.libc.math import sqrtf
from cython.cimports.runtime.hints.structs import BUCKET_BITS, MAX_TRIGRAMS, SPELT_BYTES

from runtime.kernels.buffers import Pointer, zeros

GOLDEN = 0x9E3779B1


class TrigramBag:
    """Scratch, hashed into buckets. `touched` lists the buckets to clear, with repeats."""

    def __init__(self) -> None:
        self.weights, self.touched = zeros("f", 1 << BUCKET_BITS), zeros("H", MAX_TRIGRAMS)
        self.size, self.squares = 0, 0.0

    def clear(self) -> None:
        self.drain_against(self)

    def add(self, word: Pointer[int], length: int, weight: float) -> None:
        """Add a word's trigrams, counting its start and its end as letters."""
        length = min(length, SPELT_BYTES, MAX_TRIGRAMS - self.size)
        window, squares = word[0], 0.0
        for i in range(length):
            window = (window << 8 | (word[i + 1] if i + 1 < length else 0)) & 0xFFFFFF
            bucket = (window * GOLDEN) >> (32 - BUCKET_BITS)
            squares += 2 * self.weights[bucket] + weight
            self.weights[bucket] += weight
            self.touched[self.size + i] = bucket
        self.size += length
        self.squares += squares * weight

    def drain_against(self, other: "TrigramBag") -> float:
        """The cosine with another bag. This one is left empty."""
        product = 0.0
        for i in range(self.size):
            product += self.weights[self.touched[i]] * other.weights[self.touched[i]]
            self.weights[self.touched[i]] = 0
        norms = sqrtf(self.squares * other.squares)
        self.size, self.squares = 0, 0
        return product / norms if norms else 0
