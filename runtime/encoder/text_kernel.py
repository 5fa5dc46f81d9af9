# build: wide
"""The pooling rule: a text's vector is the weighted sum of its distinct words' vectors."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.structs import MAX_WORDS
from cython.cimports.runtime.encoder.words_kernel import WordTable, WordVectors, dot

from runtime.kernels.buffers import Pointer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_TEXT_WORDS: int = MAX_WORDS


class TextVector:
    """One text's vector, reused from text to text. It is scratch, so each thread needs its own.

    `codes * step` has length 1, or `step` is 0 when the text says nothing. `members[:distinct]` are the
    text's distinct words, and after `embed` they are numbers in `words`.
    """

    if TYPE_CHECKING:  # C arrays
        sums: Pointer[float]
        codes: Pointer[int]
        wide_codes: Pointer[int]
        ids: Pointer[int]
        members: Pointer[int]
        counts: Pointer[int]

    def __init__(self, table: WordTable) -> None:
        self.width, self.words = table.width, WordVectors(table)
        self.words.reserve(MAX_WORDS)

    def read(self, text: bytes, is_query: bool = False) -> None:
        """Become the vector of this normalised text."""
        self.embed(text, len(text), is_query)

    def read_all(self, texts: list[bytes], is_query: bool, out: Any) -> int:
        """Write each normalised text's sum, before rounding, into a row of `out`."""
        if out.shape[0] != len(texts) or out.shape[1] != self.width:
            raise IndexError("the rows do not fit the texts")
        for row, text in enumerate(texts):
            self.embed(text, len(text), is_query)
            memcpy(cython.address(out[row, 0]), self.sums, self.width * cython.sizeof(cython.float))
        return 0

    def clear(self) -> None:
        self.pool(self.words, cython.NULL, 0, False)

    def embed(self, text: Any, length: int, is_query: bool) -> None:
        self.words.size = start = 0
        while start < length and self.words.size < MAX_WORDS:
            end = start
            while end < length and text[end] != ord(" "):
                end += 1
            if end > start:
                self.ids[self.words.size] = self.words.size
                self.words.append(text + start, end - start)
            start = end + 1
        self.pool(self.words, self.ids, self.words.size, is_query)

    def pool(self, words: WordVectors, ids: Pointer[int], count: int, is_query: bool) -> None:
        """`ids` are the text's words in order, repeats included."""
        self._gather(words, ids, min(count, MAX_WORDS))
        memset(self.sums, 0, self.width * cython.sizeof(cython.float))
        split = words.table.meaning_width
        for place in range(self.distinct):
            word, codes = words.word(self.members[place]), words.codes(self.members[place])
            weight = words.table.repeats[min(self.counts[place], len(words.table.repeats)) - 1]
            position = words.table.positions[min(place, len(words.table.positions) - 1)]
            weight *= word.query_weight if is_query else word.document_weight * position
            _add(self.sums, codes, split, weight * word.meaning_step)
            _add(
                cython.address(self.sums[split]), codes + split, self.width - split, weight * word.sketch_step
            )
        self._quantise()

    def blend(self, other: TextVector, weight: float) -> None:
        """Add `weight` times the unit vector of another text to this one's."""
        memset(self.sums, 0, self.width * cython.sizeof(cython.float))
        _add(self.sums, self.codes, self.width, self.step)
        _add(self.sums, other.codes, self.width, weight * other.step)
        self._quantise()

    def _gather(self, words: WordVectors, ids: Pointer[int], count: int) -> None:
        """Fill `members` and `counts`, in order of first appearance."""
        places = [0] * 1024  # an open hash table of places in `members`, plus one
        self.distinct = 0
        for index in range(count):
            code = words.word(ids[index]).hash
            probe = code >> 22
            while places[probe] and words.word(self.members[places[probe] - 1]).hash != code:
                probe = (probe + 1) & 1023
            if not places[probe]:
                self.members[self.distinct], self.counts[self.distinct] = ids[index], 0
                self.distinct += 1
                places[probe] = self.distinct
            self.counts[places[probe] - 1] += 1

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
