# build: wide
# mypy: disable-error-code="attr-defined"
"""Words as under a thousand bits, so that comparing two takes nanoseconds.

Spelling is a hashed set of trigrams. Meaning is the first 384 columns of the word's vector, as ternary
weights. Each step brings its part to length one.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memset
from cython.cimports.runtime.encoder.words_kernel import WordVectors, dot
from cython.cimports.runtime.kernels.bits import count_ones

if not cython.compiled:  # The structure is declared in the .pxd.
    Portrait = cython.struct()

SPELT_BYTES = cython.declare(cython.Py_ssize_t, 24)
# A column below this share of the root mean square counts as zero.
WEAK_COLUMN = cython.declare(cython.float, 0.6)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def draw_spelling(
    portrait: cython.pointer[Portrait], word: cython.p_const_uchar, length: cython.Py_ssize_t
) -> cython.void:
    """Start a portrait, with no meaning yet. The word's start counts as a letter, and its end does not."""
    memset(portrait, 0, cython.sizeof(Portrait))
    window: cython.uint = 0
    i: cython.Py_ssize_t
    for i in range(min(length, SPELT_BYTES)):
        window = (window << 8 | word[i]) & 0xFFFFFF
        bit: cython.uint = (window * cython.cast(cython.uint, 0x9E3779B1)) >> 25
        portrait.trigrams[bit >> 6] |= cython.cast(cython.ulonglong, i > 0 or length == 1) << (bit & 63)
    portrait.spelling_step = 1 / sqrtf(
        max(count_ones(portrait.trigrams[0]) + count_ones(portrait.trigrams[1]), 1)
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def draw_meaning(portrait: cython.pointer[Portrait], vectors: WordVectors, word: cython.int) -> cython.void:
    codes: cython.p_schar = vectors.codes(word)
    width: cython.int = min(vectors.table.meaning_width, 384)
    weak: cython.int = cython.cast(cython.int, WEAK_COLUMN * sqrtf(dot(codes, codes, width) / (width + 1e-9)))
    strong_columns: cython.int = 0
    block: cython.int
    column: cython.longlong
    for block in range((width + 63) // 64):
        strong: cython.ulonglong = 0
        negative: cython.ulonglong = 0
        for column in range(min(width - 64 * block, 64)):
            code: cython.int = codes[64 * block + column]
            strong |= cython.cast(cython.ulonglong, max(code, -code) > weak) << column
            negative |= cython.cast(cython.ulonglong, code < 0) << column
        portrait.strong[block], portrait.negative[block] = strong, negative
        strong_columns += count_ones(strong)
    portrait.meaning_step = 1 / sqrtf(max(strong_columns, 1))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def compare(
    word: cython.pointer[cython.const[Portrait]],
    others: cython.pointer[cython.const[Portrait]],
    count: cython.int,
    spelling: cython.p_float,
    meaning: cython.p_float,
) -> cython.void:
    """The likeness of one word to each of `others`, from 0 to 1.

    A few shared trigrams mean little, so that cosine is squared. Even synonyms seldom have a cosine above
    one half, so that one's root is taken.
    """
    i: cython.int
    block: cython.int
    for i in range(count):
        other: cython.pointer[cython.const[Portrait]] = others + i
        shared: cython.int = 0
        for block in range(2):
            shared += count_ones(word.trigrams[block] & other.trigrams[block])
        agreement: cython.int = 0
        for block in range(6):
            both: cython.ulonglong = word.strong[block] & other.strong[block]
            agreement += count_ones(both) - 2 * count_ones(
                both & (word.negative[block] ^ other.negative[block])
            )
        spelling[i] = shared * word.spelling_step * other.spelling_step
        spelling[i] *= spelling[i]
        meaning[i] = sqrtf(
            (agreement & ~(agreement >> 31)) * word.meaning_step * other.meaning_step
        )  # no branch
