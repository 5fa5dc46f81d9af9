# build: wide
"""One word's vector, read from the packed tables, and a growable list of such vectors.

A vector is int8 codes, a meaning part and then a sketch part, with a step that scales each part.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.features_kernel import add_sketch, find_grams, hash_word

from formats.encoder import UNIT_WEIGHT, EncoderSchema
from formats.errors import FormatError
from formats.tensor import TERNARY_BYTES, Tensor, ternary_row_bytes, ternary_weights
from runtime.kernels.buffers import grown, zeros

if not cython.compiled:  # The structure is declared in the .pxd.
    Word = cython.struct()

# Rows are unpacked eight bytes at a time, so a row of codes is followed by this much spare room.
SPARE = cython.declare(cython.int, 8)
WEIGHT_STEP = cython.declare(cython.float, 1 / UNIT_WEIGHT)

_trits = cython.declare(cython.schar[2048])  # eight for each byte: its five weights, then zeros


def _fill_trits() -> None:
    for byte in range(TERNARY_BYTES):
        for place, weight in enumerate(ternary_weights(byte)):
            _trits[8 * byte + place] = weight


_fill_trits()


@cython.final
@cython.cclass
class Rows:
    """A table of int8 or ternary rows, left as it lies in the file."""

    def __init__(self, rows: Tensor, scales: Tensor) -> None:
        self.count, self.width = rows.shape
        self.ternary = rows.dtype == "ternary"
        self.row_bytes = ternary_row_bytes(self.width) if self.ternary else self.width
        self.packed = rows.data
        self.scales = scales.data

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def unpack(self, row: cython.Py_ssize_t, codes: cython.p_schar) -> cython.void:
        size: cython.Py_ssize_t = self.row_bytes
        if size == 0:
            return
        packed: cython.p_const_uchar = cython.address(self.packed[row * size])
        if not self.ternary:
            memcpy(codes, packed, size)
            return
        index: cython.Py_ssize_t
        for index in range(size):
            memcpy(codes + 5 * index, cython.address(_trits[8 * packed[index]]), 8)


@cython.final
@cython.cclass
class WordTable:
    """An encoder's tables, ready for kernels. It never changes, so threads share it."""

    def __init__(self, schema: EncoderSchema, meaning_gain: float = 1.0) -> None:
        self.width = schema.width
        self.meaning_width = schema.meaning_width
        self.sketch_width = schema.sketch_width
        self.words = Rows(schema.words, schema.word_scales)
        self.grams = Rows(schema.grams, schema.gram_scales)
        self.hashes = schema.hashes.view()
        self.document_weights = schema.document_weights.data
        self.query_weights = schema.query_weights.data
        self.positions = schema.positions.data
        self.repeats = schema.repeats.data
        self.word_step = schema.word_step * meaning_gain
        self.gram_norm = schema.gram_norm * meaning_gain
        self.unknown_document_weight = schema.unknown_document_weight
        self.unknown_query_weight = schema.unknown_query_weight
        row: cython.Py_ssize_t
        for row in range(1, self.words.count):
            if self.hashes[row - 1] >= self.hashes[row]:
                raise FormatError(f"the encoder's word hashes do not rise at row {row}; expected sorted ones")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, code: cython.uint) -> cython.int:
        """The row of the word with this hash, or -1."""
        row: cython.int = 0
        span: cython.int = self.words.count
        while span > 1:
            half: cython.int = span >> 1
            row += half * (self.hashes[row + half] <= code)
            span -= half
        return row if span and self.hashes[row] == code else -1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def describe(
        self,
        text: cython.p_const_uchar,
        length: cython.Py_ssize_t,
        word: cython.pointer[Word],
        codes: cython.p_schar,
    ) -> cython.void:
        word.hash = hash_word(text, length)
        row: cython.int = self.find(word.hash)
        word.known = row >= 0
        if word.known:
            self.words.unpack(row, codes)
        else:
            self._sum_grams(text, length, codes)
        sketch: cython.p_schar = codes + self.meaning_width
        memset(sketch, 0, self.sketch_width)
        add_sketch(text, length, self.sketch_width, sketch)

        meaning_norm: cython.float = sqrtf(dot(codes, codes, self.meaning_width))
        sketch_norm: cython.float = sqrtf(dot(sketch, sketch, self.sketch_width))
        word.sketch_step = 1 / sketch_norm if sketch_norm else 0
        if word.known:
            word.meaning_step = self.words.scales[row] * self.word_step
            word.document_weight = (
                self.document_weights[row] * WEIGHT_STEP if len(self.document_weights) else 1
            )
            word.query_weight = self.query_weights[row] * WEIGHT_STEP if len(self.query_weights) else 1
        else:
            word.meaning_step = self.gram_norm / meaning_norm if meaning_norm else 0
            word.document_weight = self.unknown_document_weight
            word.query_weight = self.unknown_query_weight
        meaning_norm *= word.meaning_step
        word.norm = sqrtf(meaning_norm * meaning_norm + (sketch_norm > 0))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sum_grams(
        self, text: cython.p_const_uchar, length: cython.Py_ssize_t, codes: cython.p_schar
    ) -> cython.void:
        buckets = cython.declare(cython.int[64])
        sums = cython.declare(cython.int[1024])
        width: cython.Py_ssize_t = self.meaning_width
        memset(sums, 0, width * cython.sizeof(cython.int))
        gram: cython.int
        column: cython.Py_ssize_t
        for gram in range(find_grams(text, length, self.grams.count, buckets)):
            self.grams.unpack(buckets[gram], codes)
            scale: cython.short = self.grams.scales[buckets[gram]]
            for column in range(width):
                sums[column] += cython.cast(cython.short, scale * codes[column])
        peak: cython.int = 1
        for column in range(width):
            peak = max(peak, sums[column], -sums[column])
        factor: cython.float = cython.cast(cython.float, 127) / peak
        for column in range(width):
            codes[column] = cython.cast(cython.schar, sums[column] * factor)


@cython.final
@cython.cclass
class WordVectors:
    """Word vectors, numbered in the order of their adding, so that each is computed once.

    In a kernel: `reserve` (with the GIL) room for a total, then `append` each word.
    """

    def __init__(self, table: WordTable) -> None:
        self.table = table
        self.size = 0
        self.stride = cython.sizeof(Word) + table.width + SPARE
        self.records = zeros("B", self.stride)

    def __len__(self) -> int:
        return self.size

    def extend(self, words: list[bytes]) -> None:
        self.reserve(self.size + len(words))
        word: bytes
        for word in words:
            self.append(word, len(word))

    def cosine(self, index: int, other: int) -> float:
        """How alike two of these words are."""
        if not (0 <= index < self.size and 0 <= other < self.size):
            raise IndexError("no such word")
        return self.similarity(index, self, other)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def reserve(self, size: cython.Py_ssize_t) -> cython.int:
        if size * self.stride > len(self.records):
            self.records = grown(self.records, size * self.stride)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def append(self, text: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.void:
        self.table.describe(text, length, self.word(self.size), self.codes(self.size))
        self.size += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def word(self, index: cython.int) -> cython.pointer[Word]:
        return cython.cast(cython.pointer[Word], cython.address(self.records[index * self.stride]))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def codes(self, index: cython.int) -> cython.p_schar:
        return cython.cast(cython.p_schar, self.word(index) + 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def similarity(self, index: cython.int, others: WordVectors, other: cython.int) -> cython.float:
        """The cosine of a word here and a word of `others`, which must have the same table."""
        left: cython.pointer[Word] = self.word(index)
        right: cython.pointer[Word] = others.word(other)
        split: cython.int = self.table.meaning_width
        meaning: cython.int = dot(self.codes(index), others.codes(other), split)
        sketch: cython.int = dot(
            self.codes(index) + split, others.codes(other) + split, self.table.sketch_width
        )
        total: cython.float = meaning * left.meaning_step * right.meaning_step
        total += sketch * left.sketch_step * right.sketch_step
        return total / (left.norm * right.norm) if total else 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def dot(left: cython.p_const_schar, right: cython.p_const_schar, width: cython.Py_ssize_t) -> cython.int:
    total: cython.int = 0
    column: cython.Py_ssize_t
    for column in range(width):
        total += left[column] * right[column]
    return total
