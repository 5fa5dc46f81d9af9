# mypy: no-warn-return-any
# build: wide
"""One word's vector, read from the packed tables, and a growable list of such vectors."""

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.structs import PREFIX_BITS, SIEVE_BITS, SPARE, Word
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.text.hashing_kernel import add_sketch, find_grams, hash_word

from formats.encoder import UNIT_WEIGHT, EncoderSchema
from formats.errors import FormatError
from formats.tensor import TERNARY_BYTES, Tensor, ternary_row_bytes, ternary_weights
from runtime.kernels.buffers import Pointer, zeros

WEIGHT_STEP = 1 / UNIT_WEIGHT
ONE = 1
# Eight for each byte: its five weights, then zeros.
TRITS = [trit for byte in range(256) for trit in (*ternary_weights(byte % TERNARY_BYTES), 0, 0, 0)]


class Rows:
    """A table of int8 or ternary rows, left as it lies in the file."""

    def __init__(self, rows: Tensor, scales: Tensor) -> None:
        self.count, self.width = rows.shape
        self.ternary = rows.dtype == "ternary"
        self.row_bytes = ternary_row_bytes(self.width) if self.ternary else self.width
        self.packed, self.scales = rows.data, scales.data

    def expect(self, row: int) -> None:
        """Fetch a row that `unpack` will read."""
        for line in range(0, self.row_bytes + 63 if self.row_bytes else 0, 64):
            prefetch(cython.address(self.packed[0]) + row * self.row_bytes + line)
        prefetch(cython.address(self.scales[row]))

    def unpack(self, row: int, codes: Pointer[int]) -> None:
        size = self.row_bytes
        if size == 0:
            return
        packed = cython.address(self.packed[row * size])
        if not self.ternary:
            memcpy(codes, packed, size)
            return
        for index in range(size):
            memcpy(codes + 5 * index, cython.address(TRITS[8 * packed[index]]), 8)


class WordTable:
    """An encoder's tables, ready for kernels. It never changes, so threads share it."""

    def __init__(self, schema: EncoderSchema, meaning_gain: float = 1.0) -> None:
        self.width, self.meaning_width, self.sketch_width = (
            schema.width,
            schema.meaning_width,
            schema.sketch_width,
        )
        self.words, self.grams = (
            Rows(schema.words, schema.word_scales),
            Rows(schema.grams, schema.gram_scales),
        )
        self.hashes = schema.hashes.view()
        self.document_weights, self.query_weights = schema.document_weights.data, schema.query_weights.data
        self.positions, self.repeats = schema.positions.data, schema.repeats.data
        self.word_step, self.gram_norm = schema.word_step * meaning_gain, schema.gram_norm * meaning_gain
        self.unknown_document_weight = schema.unknown_document_weight
        self.unknown_query_weight = schema.unknown_query_weight
        self.first_rows = zeros("i", (1 << PREFIX_BITS) + 1)  # by the first bits of a hash
        self.sieve = zeros("Q", 1 << SIEVE_BITS)  # a Bloom filter, which rules out most unknown words
        for row in range(self.words.count):
            if row and self.hashes[row - 1] >= self.hashes[row]:
                raise FormatError(f"the encoder's word hashes do not rise at row {row}; expected sorted ones")
            self.first_rows[(self.hashes[row] >> (32 - PREFIX_BITS)) + 1] += 1
            self.sieve[self.hashes[row] >> (32 - SIEVE_BITS)] |= _sieve_bits(self.hashes[row])
        for prefix in range(1 << PREFIX_BITS):
            self.first_rows[prefix + 1] += self.first_rows[prefix]

    def find(self, code: int) -> int:
        """The row of the word with this hash, or -1."""
        if _sieve_bits(code) & ~self.sieve[code >> (32 - SIEVE_BITS)]:
            return -1
        row = self.first_rows[code >> (32 - PREFIX_BITS)]
        span = self.first_rows[(code >> (32 - PREFIX_BITS)) + 1] - row
        while span > 1:
            half = span >> 1
            row += half * (self.hashes[row + half] <= code)
            span -= half
        return row if span and self.hashes[row] == code else -1

    def expect_find(self, code: int) -> None:
        """Fetch what `find` will read."""
        prefetch(cython.address(self.sieve[code >> (32 - SIEVE_BITS)]))
        if self.words.count:
            prefetch(cython.address(self.hashes[0]) + self.first_rows[code >> (32 - PREFIX_BITS)])

    def expect(self, text: Pointer[int], length: int) -> None:
        """Fetch what `describe` will read of a known word."""
        row = self.find(hash_word(text, length))
        if row >= 0:
            self.words.expect(row)

    def describe(self, text: Pointer[int], length: int, word: Word, codes: Pointer[int]) -> None:
        word.hash = hash_word(text, length)
        row = self.find(word.hash)
        word.known = row >= 0
        if word.known:
            self.words.unpack(row, codes)
        else:
            self._sum_grams(text, length, codes)
        sketch = codes + self.meaning_width
        memset(sketch, 0, self.sketch_width)
        add_sketch(text, length, self.sketch_width, sketch)

        meaning_norm = sqrtf(dot(codes, codes, self.meaning_width))
        sketch_norm = sqrtf(dot(sketch, sketch, self.sketch_width))
        word.sketch_step = 1 / sketch_norm if sketch_norm else 0
        if word.known:
            word.meaning_step = self.words.scales[row] * self.word_step
            word.document_weight = (
                self.document_weights[row] * WEIGHT_STEP if len(self.document_weights) else 1
            )
            word.query_weight = self.query_weights[row] * WEIGHT_STEP if len(self.query_weights) else 1
        else:
            word.meaning_step = self.gram_norm / meaning_norm if meaning_norm else 0
            word.document_weight, word.query_weight = self.unknown_document_weight, self.unknown_query_weight
        meaning_norm *= word.meaning_step
        word.norm = sqrtf(meaning_norm * meaning_norm + (sketch_norm > 0))

    def _sum_grams(self, text: Pointer[int], length: int, codes: Pointer[int]) -> None:
        buckets, sums, width = [0] * 64, [0] * 1024, self.meaning_width
        count = find_grams(text, length, self.grams.count, buckets)
        for gram in range(count):
            self.grams.expect(buckets[gram])
        for gram in range(count):
            self.grams.unpack(buckets[gram], codes)
            scale = self.grams.scales[buckets[gram]]
            for column in range(width):
                sums[column] += cython.cast(cython.short, scale * codes[column])
        peak = 1
        for column in range(width):
            peak = max(peak, sums[column], -sums[column])
        factor = 127.0 / peak
        for column in range(width):
            codes[column] = cython.cast(cython.schar, sums[column] * factor)


class WordVectors:
    """Word vectors, numbered in the order of their adding, so that each is computed once.

    In a kernel: `reserve` room for a total, then `append` each word.
    """

    def __init__(self, table: WordTable) -> None:
        self.table, self.size = table, 0
        self.records = Records(cython.sizeof(Word) + table.width + SPARE)

    def reserve(self, size: int) -> int:
        self.records.room(size)
        return 0

    def append(self, text: Pointer[int], length: int) -> None:
        self.table.describe(text, length, self.word(self.size), self.codes(self.size))
        self.size += 1

    def catch_up(self, vocabulary: Vocabulary) -> int:
        """Append the words that a vocabulary has gained, so that their numbers agree."""
        self.reserve(vocabulary.size)
        for word in range(self.size, vocabulary.size):
            self.append(vocabulary.letters_of(word), vocabulary.length_of(word))
        return 0

    def expect(self, ids: Pointer[int], count: int) -> None:
        """Fetch these words with their codes."""
        for i in range(count):
            for line in range(0, self.records.item_bytes, 64):
                prefetch(cython.cast(cython.p_char, self.word(ids[i])) + line)

    def word(self, index: int) -> Word:
        return cython.cast(cython.pointer[Word], self.records.data + index * self.records.item_bytes)

    def codes(self, index: int) -> Pointer[int]:
        return cython.cast(cython.p_schar, self.word(index) + 1)

    def similarity(self, index: int, others: "WordVectors", other: int) -> float:
        """The cosine of a word here and a word of `others`, which must have the same table."""
        left, right, split = self.word(index), others.word(other), self.table.meaning_width
        meaning = dot(self.codes(index), others.codes(other), split)
        sketch = dot(self.codes(index) + split, others.codes(other) + split, self.table.sketch_width)
        total = (
            meaning * left.meaning_step * right.meaning_step + sketch * left.sketch_step * right.sketch_step
        )
        return total / (left.norm * right.norm) if total else 0


def _sieve_bits(code: int) -> int:
    return ONE << code % 64 | ONE << (code >> 6) % 64 | ONE << (code >> 12) % 64


def dot(left: Pointer[int], right: Pointer[int], width: int) -> int:
    total = 0
    for column in range(width):
        total += left[column] * right[column]
    return total
