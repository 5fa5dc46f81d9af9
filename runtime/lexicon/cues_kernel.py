"""Whether a text may need a language's table. English asks nothing else of a lexicon, so this is quick."""

from __future__ import annotations

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.runtime.text.hashing_kernel import LONGEST, find_grams, hash_word, word_end

from formats.lexicon import CUE_BITS, CUE_MASK, NEUTRAL_CUE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.tensor import Tensor

# A longer word that has no cue of its own takes that of its start or its end, whose hash is inverted.
START_BYTES, END_BYTES = 7, 6
UNKNOWN_ODDS = -0.5

BITS, NEUTRAL, MASK, START, END = CUE_BITS, NEUTRAL_CUE, CUE_MASK, START_BYTES, END_BYTES


class Cues:
    def __init__(self, cues: Tensor) -> None:
        self.cues = cues.view()

    def odds(self, words: bytes) -> float:
        """The log odds that these words, in Latin letters, are foreign rather than English or its typos."""
        letters, size = words, len(words)
        odds, start = 0.0, 0
        while start < size:
            end = word_end(letters, start, size)
            cue = self._find(hash_word(cython.address(letters[start]), end - start))
            if cue < 0 and end - start > START:
                cue = self._find(~hash_word(cython.address(letters[start]), START))
                cue = max(cue, self._find(~hash_word(cython.address(letters[end - END]), END)))
            odds += cue - NEUTRAL if cue >= 0 else UNKNOWN_ODDS
            start = end + 1
        return odds

    def _find(self, code: int) -> int:
        row, span = 0, self.cues.shape[0]
        if not span:
            return -1
        while span > 1:
            half = span >> 1
            row += half * (self.cues[row + half] >> BITS <= code >> BITS)
            span -= half
        return self.cues[row] & MASK if self.cues[row] >> BITS == code >> BITS else -1


def scripts_of(words: bytes) -> int:
    """A bit for each byte that starts a character beyond ASCII."""
    letters, found, one = words, 0, 1
    for i in range(len(words)):
        found |= (letters[i] >= 0xC0) * one << (letters[i] & 63)
    return found


def has_accents(text: str) -> bool:
    """Whether it has a Latin letter beyond ASCII, or an accent to join to one."""
    for character in text:
        if (0xC0 <= ord(character) < 0x250 and character not in "×÷") or 0x300 <= ord(character) < 0x370:
            return True
    return False


def without_ascii(words: bytes) -> bytes:
    """The words beyond ASCII, with a space wherever anything else stood between them."""
    kept = bytearray(len(words))
    letters, out, size = words, kept, 0
    for i in range(len(words)):
        if letters[i] >= 128 or (size and out[size - 1] != ord(" ")):
            out[size] = letters[i] if letters[i] >= 128 else ord(" ")
            size += 1
    return bytes(kept[:size]).rstrip()


def profile_cost(words: bytes, profile: bytes) -> int:
    """The summed costs of the buckets of the words' character n-grams."""
    letters, costs, size = words, profile, len(words)
    found = cython.cast(cython.p_int, PyMem_Malloc(2 * LONGEST * cython.sizeof(cython.int)))
    if not found:
        raise MemoryError
    total = start = 0
    for end in range(size + 1):
        if end == size or letters[end] == ord(" "):
            for gram in range(find_grams(cython.address(letters[start]), end - start, len(profile), found)):
                total += costs[found[gram]]
            start = end + 1
    PyMem_Free(found)
    return total
