# mypy: no-warn-return-any
# build: wide
"""Words as under a thousand bits, so that comparing two takes nanoseconds.

Spelling is a hashed set of trigrams. Meaning is the first 384 columns of the word's vector, as ternary
weights. Each step brings its part to length one.
"""

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memset
from cython.cimports.runtime.encoder.words_kernel import WordVectors, dot
from cython.cimports.runtime.hints.structs import LANES, SPELT_BYTES, Fingerprint, Fingerprints, Likeness
from cython.cimports.runtime.kernels.bits import VECTOR_BYTES, as_bits, count_ones

from runtime.kernels.buffers import Pointer

# A column below this share of the root mean square counts as zero.
WEAK_COLUMN = 0.6
GOLDEN = 0x9E3779B1


def set_spelling(fingerprint: Fingerprint, word: Pointer[int], length: int) -> None:
    """Start a fingerprint, with no meaning yet. The word's start counts as a letter, and its end does not."""
    memset(fingerprint, 0, cython.sizeof(Fingerprint))
    window = 0
    for i in range(min(length, SPELT_BYTES)):
        window = (window << 8 | word[i]) & 0xFFFFFF
        bit, counts = (window * GOLDEN) >> 25, i > 0 or length == 1
        fingerprint.trigrams[bit >> 6] |= counts << (bit & 63)
    trigrams = count_ones(fingerprint.trigrams[0]) + count_ones(fingerprint.trigrams[1])
    fingerprint.spelling_step = 1 / sqrtf(max(trigrams, 1))


def set_meaning(fingerprint: Fingerprint, vectors: WordVectors, word: int) -> None:
    codes, width = vectors.codes(word), min(vectors.table.meaning_width, 384)
    weak = cython.cast(cython.int, WEAK_COLUMN * sqrtf(dot(codes, codes, width) / (width + 1e-9)))
    strong_columns = 0
    for block in range((width + 63) // 64):
        strong, negative, part = [0] * 64, [0] * 64, codes + 64 * block
        for column in range(min(width - 64 * block, 64)):
            strong[column], negative[column] = max(part[column], -part[column]) > weak, part[column] < 0
        fingerprint.strong[block], fingerprint.negative[block] = as_bits(strong), as_bits(negative)
        strong_columns += count_ones(fingerprint.strong[block])
    fingerprint.meaning_step = 1 / sqrtf(max(strong_columns, 1))


def store(fingerprint: Fingerprint, others: Fingerprints, place: int) -> None:
    for block in range(2):
        others.trigrams[block][place] = fingerprint.trigrams[block]
    for block in range(6):
        others.strong[block][place] = fingerprint.strong[block]
        others.negative[block][place] = fingerprint.negative[block]
    others.spelling_step[place] = fingerprint.spelling_step
    others.meaning_step[place] = fingerprint.meaning_step


def compare(
    fingerprints: Fingerprint,
    words: Pointer[int],
    count: int,
    others: Fingerprints,
    groups: int,
    rows: Likeness,
) -> None:
    """For each word and each group of `others`, the likeness from 0 to 1 in spelling and in meaning.

    A few shared trigrams mean little, so that cosine is squared. Even synonyms seldom have a cosine above
    one half, so that one's root is taken. Counting comes first, by itself, so that the slow roots overlap.
    """
    for i in range(count):
        for group in range(groups):
            _count(fingerprints + words[i], others, group * LANES, rows + i * groups + group)
    for i in range(count):
        spelling_step, meaning_step = (
            fingerprints[words[i]].spelling_step,
            fingerprints[words[i]].meaning_step,
        )
        for group in range(groups):
            row = rows + i * groups + group
            for lane in range(LANES):
                cosine = row.spelling[lane] * spelling_step * others.spelling_step[group * LANES + lane]
                row.spelling[lane] = cosine * cosine
                square = row.meaning[lane] * meaning_step * others.meaning_step[group * LANES + lane]
                row.meaning[lane] = sqrtf(square)


def _count(word: Fingerprint, others: Fingerprints, first: int, row: Likeness) -> None:
    """The trigrams that are shared, and by how many the columns that agree outnumber the others."""
    shared, agreeing = [0] * 8, [0] * 8
    for lane in range(LANES):  # on 64-bit numbers alone, so that it takes the widest vectors
        place = first + lane
        shared[lane] = _tally(
            word.trigrams[0] & others.trigrams[0][place], word.trigrams[1] & others.trigrams[1][place], 0
        )
        agreeing[lane] = _agreement(word, others, place, 0) + _agreement(word, others, place, 3)
    for lane in range(LANES):
        agreement = _total(agreeing[lane]) - 384
        agreement &= ~(agreement >> 31)  # zero if negative, without a branch
        row.spelling[lane], row.meaning[lane] = _total(shared[lane]), agreement


def _agreement(word: Fingerprint, others: Fingerprints, place: int, block: int) -> int:
    """A tally of three blocks: all of their columns, plus those that agree, less those that disagree."""
    a = word.strong[block] & others.strong[block][place]
    b = word.strong[block + 1] & others.strong[block + 1][place]
    c = word.strong[block + 2] & others.strong[block + 2][place]
    differing = _tally(
        a & (word.negative[block] ^ others.negative[block][place]),
        b & (word.negative[block + 1] ^ others.negative[block + 1][place]),
        c & (word.negative[block + 2] ^ others.negative[block + 2][place]),
    )
    every = 0xFFFFFFFFFFFFFFFF
    return _tally(every, every, every) + _tally(a, b, c) - 2 * differing


def _tally(a: int, b: int, c: int) -> int:
    """The ones of three words, for `_total`. Where vectors cannot count bits, each byte holds its own count.

    Masks and shifts then still run in vectors (Lauradoux's method).
    """
    if VECTOR_BYTES == 64:
        return count_ones(a) + count_ones(b) + count_ones(c)
    pairs, fours, eights = 0x5555555555555555, 0x3333333333333333, 0x0F0F0F0F0F0F0F0F
    a, b = a - (a >> 1 & pairs) + (c & pairs), b - (b >> 1 & pairs) + (c >> 1 & pairs)
    a = (a & fours) + (a >> 2 & fours) + (b & fours) + (b >> 2 & fours)
    return (a & eights) + (a >> 4 & eights)


def _total(tally: int) -> int:
    """Tallies may be added first, while each byte stays below 128."""
    if VECTOR_BYTES == 64:
        return tally
    four = tally + (tally >> 32)
    two = (four & 0x00FF00FF) + (four >> 8 & 0x00FF00FF)
    return (two & 0xFFFF) + (two >> 16)
