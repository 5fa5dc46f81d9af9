"""What a model reads from a word's bytes: its hash, its character n-grams and its spelling sketch.

Every step is a sum or product that fits 63 bits, so standard ONNX operators can repeat it.
"""

from __future__ import annotations

import cython

from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    Letters = Pointer[int] | bytes

MAX_WORD_BYTES = 32
WORD_MULTIPLIER = 0x2C9277B3
MIX_MULTIPLIERS = (0x7FEB352D, 0x446CA68B)

# The same as C values, which Python cannot import.
LONGEST, MULTIPLIER = MAX_WORD_BYTES, WORD_MULTIPLIER
FIRST_MIXER, SECOND_MIXER = MIX_MULTIPLIERS


def word_hash(word: bytes) -> int:
    """The word's key in a vocabulary."""
    return hash_word(word, len(word))


def gram_buckets(word: bytes, buckets: int) -> list[int]:
    """The rows of a character table with this many rows that an unknown word adds up."""
    found = zeros("i", 2 * LONGEST)
    return [found[index] for index in range(find_grams(word, len(word), buckets, cython.address(found[0])))]


def word_sketch(word: bytes, width: int) -> bytearray:
    """The word's spelling sketch, as signed bytes, before it is brought to length 1."""
    sketch = bytearray(width)
    counts = sketch
    add_sketch(word, len(word), width, cython.cast(cython.p_schar, counts))
    return sketch


def word_end(text: Letters, start: int, size: int) -> int:
    """In a normalised text, of the word at `start`."""
    while start < size and text[start] != ord(" "):
        start += 1
    return start


def hash_word(word: Letters, length: int) -> int:
    total, power = 0, 1
    for index in range(min(length, LONGEST)):
        power *= MULTIPLIER
        total += power * word[index]
    return total


def letter_step(place: int) -> int:
    """A hash is a sum over letters. The one at this place adds its code this many times."""
    power = 1
    for _ in range(place + 1):
        power *= MULTIPLIER
    return power if place < LONGEST else 0


def find_grams(word: Letters, length: int, buckets: int, found: Pointer[int]) -> int:
    """Write the buckets of the 3- and 4-grams of " word ", and return how many there are."""
    length = min(length, LONGEST)
    window, count = _padded(word, length, 0) << 16 | ord(" ") << 8, 0
    for place in range(1, length + 1 if buckets else 0):
        window |= _padded(word, length, place) << 24
        if place > 1:
            found[count] = _bucket(window, buckets)
            count += 1
        window >>= 8
        found[count] = _bucket(window, buckets)
        count += 1
    return count


def add_sketch(word: Letters, length: int, width: int, sketch: Pointer[int]) -> None:
    """Add 1 or -1 for each ordered pair of bytes that are one or two apart in " word ".

    Both distances share buckets, so a dropped, doubled or swapped letter keeps most pairs.
    """
    length = min(length, LONGEST)
    for first in range(-1, length if width else -1):
        for second in range(first + 1, min(first + 3, length + 1)):
            bucket = _bucket(_padded(word, length, first) | _padded(word, length, second) << 8, 2 * width)
            sketch[bucket >> 1] += 1 - 2 * (bucket & 1)


def _padded(word: Letters, length: int, place: int) -> int:
    return word[place] if 0 <= place < length else ord(" ")


def _bucket(code: int, buckets: int) -> int:
    mixed = code * FIRST_MIXER
    mixed = (mixed ^ mixed >> 15) * SECOND_MIXER
    return mixed * buckets >> 32
