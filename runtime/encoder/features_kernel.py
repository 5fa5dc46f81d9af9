"""What the encoder reads from a word's bytes: its hash, its character n-grams and its spelling sketch.

Every step is a sum or product that fits 63 bits, so standard ONNX operators can repeat it.
"""

import cython
from cython.cimports.libc.string import memcpy

MAX_WORD_BYTES = 32
WORD_MULTIPLIER = 0x2C9277B3
MIX_MULTIPLIERS = (0x7FEB352D, 0x446CA68B)

_max_bytes = cython.declare(cython.Py_ssize_t, MAX_WORD_BYTES)
_word_multiplier = cython.declare(cython.uint, WORD_MULTIPLIER)
_first_mixer = cython.declare(cython.uint, MIX_MULTIPLIERS[0])
_second_mixer = cython.declare(cython.uint, MIX_MULTIPLIERS[1])


def word_hash(word: bytes) -> int:
    """The word's key in a vocabulary."""
    return hash_word(word, len(word))


def gram_buckets(word: bytes, buckets: int) -> list[int]:
    """The rows of a character table with this many rows that an unknown word adds up."""
    found = cython.declare(cython.int[64])
    count: cython.int = find_grams(word, len(word), buckets, found)
    return [found[index] for index in range(count)]


def word_sketch(word: bytes, width: int) -> bytearray:
    """The word's spelling sketch, as signed bytes, before it is brought to length 1."""
    sketch: bytearray = bytearray(width)
    counts: cython.p_char = sketch
    add_sketch(word, len(word), width, cython.cast(cython.p_schar, counts))
    return sketch


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def hash_word(word: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.uint:
    total: cython.uint = 0
    power: cython.uint = 1
    index: cython.Py_ssize_t
    for index in range(min(length, _max_bytes)):
        power *= _word_multiplier
        total += power * word[index]
    return total


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def find_grams(
    word: cython.p_const_uchar, length: cython.Py_ssize_t, buckets: cython.int, found: cython.p_int
) -> cython.int:
    """Write the buckets of the 3- and 4-grams of " word ", and return how many there are."""
    padded = cython.declare(cython.uchar[34])
    size: cython.Py_ssize_t = _pad(word, length, padded)
    count: cython.int = 0
    start: cython.Py_ssize_t
    for start in range(size - 2 if buckets else 0):
        gram: cython.uint = padded[start] | padded[start + 1] << 8 | padded[start + 2] << 16
        found[count] = _bucket(gram, buckets)
        count += 1
        if start + 3 < size:
            found[count] = _bucket(gram | cython.cast(cython.uint, padded[start + 3]) << 24, buckets)
            count += 1
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_sketch(
    word: cython.p_const_uchar, length: cython.Py_ssize_t, width: cython.int, sketch: cython.p_schar
) -> cython.void:
    """Add 1 or -1 for each ordered pair of bytes that are one or two apart in " word ".

    Both distances share buckets, so a dropped, doubled or swapped letter keeps most pairs.
    """
    padded = cython.declare(cython.uchar[34])
    size: cython.Py_ssize_t = _pad(word, length, padded)
    first: cython.Py_ssize_t
    second: cython.Py_ssize_t
    for first in range(size if width else 0):
        for second in range(first + 1, min(first + 3, size)):
            bucket: cython.int = _bucket(padded[first] | padded[second] << 8, 2 * width)
            sketch[bucket >> 1] += 1 - 2 * (bucket & 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _pad(word: cython.p_const_uchar, length: cython.Py_ssize_t, padded: cython.p_uchar) -> cython.Py_ssize_t:
    length = min(length, _max_bytes)
    memcpy(padded + 1, word, length)
    padded[0] = padded[length + 1] = ord(" ")
    return length + 2


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _bucket(code: cython.uint, buckets: cython.int) -> cython.int:
    mixed: cython.uint = code * _first_mixer
    mixed = (mixed ^ mixed >> 15) * _second_mixer
    return cython.cast(cython.int, cython.cast(cython.ulonglong, mixed) * buckets >> 32)
