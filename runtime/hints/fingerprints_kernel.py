# build: wide
"""Words as under a thousand bits, so that comparing two takes nanoseconds.

Spelling is a hashed set of trigrams. Meaning is the first 384 columns of the word's vector, as ternary
weights. Each step brings its part to length one.
"""

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.words_kernel import WordVectors, dot
from cython.cimports.runtime.hints.structs import LANES, SPELT_BYTES, Fingerprint, Fingerprints
from cython.cimports.runtime.kernels.bits import count_ones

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
        strong = negative = 0
        for column in range(min(width - 64 * block, 64)):
            code = codes[64 * block + column]
            is_strong, is_negative = max(code, -code) > weak, code < 0
            strong |= is_strong << column
            negative |= is_negative << column
        fingerprint.strong[block], fingerprint.negative[block] = strong, negative
        strong_columns += count_ones(strong)
    fingerprint.meaning_step = 1 / sqrtf(max(strong_columns, 1))


def store(fingerprint: Fingerprint, others: Fingerprints, place: int) -> None:
    for block in range(2):
        others.trigrams[block][place] = fingerprint.trigrams[block]
    for block in range(6):
        others.strong[block][place] = fingerprint.strong[block]
        others.negative[block][place] = fingerprint.negative[block]
    others.spelling_step[place] = fingerprint.spelling_step
    others.meaning_step[place] = fingerprint.meaning_step


def compare(word: Fingerprint, others: Fingerprints, first: int, likeness: Pointer[float]) -> None:
    """The likeness, from 0 to 1, of one word to LANES of `others`: to each in spelling, then in meaning.

    A few shared trigrams mean little, so that cosine is squared. Even synonyms seldom have a cosine above
    one half, so that one's root is taken.
    """
    shared, agreeing, differing, spelling, meaning = [0] * 8, [0] * 8, [0] * 8, [0.0] * 8, [0.0] * 8
    for lane in range(LANES):
        for block in range(2):
            shared[lane] += count_ones(word.trigrams[block] & others.trigrams[block][first + lane])
        for block in range(6):
            both = word.strong[block] & others.strong[block][first + lane]
            agreeing[lane] += count_ones(both)
            differing[lane] += count_ones(
                both & (word.negative[block] ^ others.negative[block][first + lane])
            )
    for lane in range(LANES):
        trigrams, agreement = shared[lane], agreeing[lane] - 2 * differing[lane]
        cosine = trigrams * word.spelling_step * others.spelling_step[first + lane]
        spelling[lane] = cosine * cosine
        agreement &= ~(agreement >> 31)  # zero if negative, without a branch
        meaning[lane] = sqrtf(agreement * word.meaning_step * others.meaning_step[first + lane])
    memcpy(likeness, spelling, cython.sizeof(spelling))
    memcpy(likeness + LANES, meaning, cython.sizeof(meaning))
