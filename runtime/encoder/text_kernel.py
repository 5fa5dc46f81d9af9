# build: wide
"""The pooling rule: a text's vector is the weighted sum of its distinct words' vectors."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrt, sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.signs_kernel import SignScan
from cython.cimports.runtime.encoder.structs import MAX_WIDTH, MAX_WORDS, Word
from cython.cimports.runtime.encoder.words_kernel import WordTable, WordVectors, dot
from cython.cimports.runtime.kernels.growth_kernel import Records

from runtime.kernels.buffers import Pointer

TYPE_CHECKING = False

MAX_TEXT_WORDS: int = MAX_WORDS


class TextVector:
    """One text's vector, reused from text to text. It is scratch, so each thread needs its own.

    `codes * step` has length 1, or `step` is 0 when the text says nothing. `members[:distinct]` are the
    text's distinct words, and after `read` they are numbers in `words`.
    """

    if TYPE_CHECKING:  # C arrays
        codes: Pointer[int]
        wide_codes: Pointer[int]
        ids: Pointer[int]
        members: Pointer[int]
        counts: Pointer[int]
        keys: Pointer[int]
        emphasis: Pointer[float]
        meaning_steps: Pointer[float]
        sketch_steps: Pointer[float]

    def __init__(self, table: WordTable) -> None:
        self.width, self.words = table.width, WordVectors(table)
        self.words.reserve(MAX_WORDS)
        self.sum_records = Records(cython.sizeof(cython.float))
        self.sums = cython.cast(cython.p_float, self.sum_records.push(MAX_WIDTH))
        self.scan = SignScan()  # for `ItemVectors.nearest`

    def read(self, text: bytes, is_query: bool = False) -> None:
        """Become the vector of this normalised text."""
        self.words.size = 0
        for word in text.split()[:MAX_WORDS]:
            self.ids[self.words.size] = self.words.size
            self.words.append(word, len(word))
        self.pool(self.words, self.ids, self.words.size, is_query)

    def pool(self, words: WordVectors, ids: Pointer[int], count: int, is_query: bool) -> None:
        """`ids` are the text's words in order, repeats included."""
        self.pool_weighted(words, ids, count, is_query, cython.NULL)

    def pool_weighted(
        self, words: WordVectors, ids: Pointer[int], count: int, is_query: bool, weights: Pointer[float]
    ) -> None:
        """The same with a weight for each of `ids`. A repeated word has its largest."""
        self.add_up(words, ids, count, is_query, weights)
        self._quantise()

    def add_up(
        self, words: WordVectors, ids: Pointer[int], count: int, is_query: bool, weights: Pointer[float]
    ) -> None:
        """Fill `sums` alone."""
        self._gather(words, ids, min(count, MAX_WORDS), weights)
        memset(self.sums, 0, self.width * cython.sizeof(cython.float))
        split, meaning, sketch = words.table.meaning_width, self.meaning_steps, self.sketch_steps
        for place in range(self.distinct):
            word = words.word(self.members[place])
            weight = words.table.repeats[min(self.counts[place], len(words.table.repeats)) - 1]
            position = words.table.positions[min(place, len(words.table.positions) - 1)]
            weight *= word.query_weight if is_query else word.document_weight * position
            weight *= self.emphasis[place] if weights else 1
            meaning[place], sketch[place] = weight * word.meaning_step, weight * word.sketch_step
        self._add_members(words, meaning, 0, split)
        self._add_members(words, sketch, split, self.width - split)

    def write_unit(self, row: Pointer[float]) -> None:
        """`sums` at length 1, or zeros. Eight partial sums let the compiler vectorise without reordering."""
        squares, total = [0.0] * 8, 0.0
        for first in range(0, self.width, 8):
            for lane in range(8):
                value = (self.sums + first)[lane]
                squares[lane] += value * value
        for lane in range(8):
            total += squares[lane]
        factor = 1 / sqrt(total) if total else 0
        for column in range(self.width):
            row[column] = self.sums[column] * factor

    def blend(self, other: TextVector, weight: float) -> None:
        """Add `weight` times the unit vector of another text to this one's."""
        memset(self.sums, 0, self.width * cython.sizeof(cython.float))
        _add(self.sums, self.codes, self.width, self.step)
        _add(self.sums, other.codes, self.width, weight * other.step)
        self._quantise()

    def _gather(self, words: WordVectors, ids: Pointer[int], count: int, weights: Pointer[float]) -> None:
        """Fill `members` and `counts`, in order of first appearance, and `emphasis` if there are weights."""
        places, distinct = [0] * 1024, 0  # an open hash table of places in `members`, plus one
        records, stride = words.records.data, words.records.item_bytes
        for index in range(count):  # by itself, so that the waits for memory overlap
            self.keys[index] = cython.cast(cython.pointer[Word], records + ids[index] * stride).hash
            self.counts[index] = self.emphasis[index] = 0
        for index in range(count):
            code = self.keys[index]
            probe = code >> 22
            while (places[probe] != 0) & (self.keys[(places[probe] - 1) & (MAX_WORDS - 1)] != code):
                probe = (probe + 1) & 1023
            # No branch on whether the word is new: the next place is written anyway, and kept only if so.
            self.members[distinct], self.keys[distinct], is_new = ids[index], code, places[probe] == 0
            distinct += is_new
            place = places[probe] = places[probe] + is_new * distinct
            self.counts[place - 1] += 1
            if weights:
                self.emphasis[place - 1] = max(self.emphasis[place - 1], weights[index])
        self.distinct = distinct

    def _add_members(self, words: WordVectors, steps: Pointer[float], first: int, width: int) -> None:
        """Add `width` of each member's columns, from `first` on. Four at a time spare trips to `sums`."""
        sums, fours = self.sums + first, self.distinct & -4
        for place in range(0, fours if width else 0, 4):
            members = self.members + place
            a, b = words.codes(members[0]) + first, words.codes(members[1]) + first
            c, d = words.codes(members[2]) + first, words.codes(members[3]) + first
            step_a, step_b, step_c, step_d = (
                steps[place],
                steps[place + 1],
                steps[place + 2],
                steps[place + 3],
            )
            for column in range(width):
                half = sums[column] + step_a * a[column] + step_b * b[column]
                sums[column] = half + step_c * c[column] + step_d * d[column]
        for place in range(fours, self.distinct if width else 0):
            _add(sums, words.codes(self.members[place]) + first, width, steps[place])

    def _quantise(self) -> None:
        width, peak = self.width, _peak(self.sums, self.width)
        factor = 127 / peak if peak else 0
        offset = 128.5  # makes truncation round to the nearest
        for column in range(width):
            self.codes[column] = cython.cast(cython.int, self.sums[column] * factor + offset) - 128
            self.wide_codes[column] = self.codes[column]  # products with 16-bit values vectorise better
        self.step = 1 / sqrtf(dot(self.codes, self.codes, width)) if peak else 0


def _add(sums: Pointer[float], codes: Pointer[int], width: int, step: float) -> None:
    for column in range(width):
        sums[column] += step * codes[column]


def _peak(values: Pointer[float], width: int) -> float:
    """The largest magnitude. Floats order like their bits, and only an integer maximum is vectorised."""
    largest, bits, peak = 0, 0, 0.0
    for column in range(width):
        memcpy(cython.address(bits), cython.address(values[column]), 4)
        largest = max(largest, bits & 0x7FFFFFFF)
    memcpy(cython.address(peak), cython.address(largest), 4)
    return peak
