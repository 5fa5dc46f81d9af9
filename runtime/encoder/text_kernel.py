# build: wide
# mypy: disable-error-code="attr-defined"
"""The pooling rule: a text's vector is the weighted sum of its distinct words' vectors."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.words_kernel import Word, WordTable, WordVectors, dot

MAX_TEXT_WORDS = 512

_max_words = cython.declare(cython.int, MAX_TEXT_WORDS)


@cython.final
@cython.cclass
class TextVector:
    """One text's vector, reused from text to text. It is scratch, so each thread needs its own.

    `codes * step` has length 1, or `step` is 0 when the text says nothing. `members[:distinct]` are the
    text's distinct words, and after `embed` they are numbers in `words`.
    """

    def __init__(self, table: WordTable) -> None:
        self.width = table.width
        self.words = WordVectors(table)
        self.words.reserve(_max_words)

    def read(self, text: bytes, is_query: bool = False) -> None:
        """Become the vector of this normalised text."""
        self.embed(text, len(text), is_query)

    def read_words(
        self, words: WordVectors, ids: cython.const[cython.int][::1], is_query: bool = False
    ) -> None:
        """Become the vector of the text that has these of `words`, in this order."""
        if words.table is not self.words.table or any(not 0 <= word < words.size for word in ids):
            raise IndexError("no such word")
        self.pool(words, cython.address(ids[0]) if len(ids) else cython.NULL, len(ids), is_query)

    def read_all(self, texts: list[bytes], is_query: bool, out: cython.float[:, ::1]) -> None:
        """Write each normalised text's sum, before rounding, into a row of `out`."""
        if out.shape[0] != len(texts) or out.shape[1] != self.width:
            raise IndexError("the rows do not fit the texts")
        row: cython.Py_ssize_t
        text: bytes
        for row, text in enumerate(texts):
            self.embed(text, len(text), is_query)
            memcpy(cython.address(out[row, 0]), self.sums, self.width * cython.sizeof(cython.float))

    def mix(self, other: TextVector, weight: float) -> None:
        """Add `weight` times the unit vector of another text to this one's."""
        self.blend(other, weight)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self) -> cython.void:
        self.pool(self.words, cython.NULL, 0, False)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def embed(
        self, text: cython.p_const_uchar, length: cython.Py_ssize_t, is_query: cython.bint
    ) -> cython.void:
        ids = cython.declare(cython.int[512])
        self.words.size = 0
        start: cython.Py_ssize_t = 0
        while start < length and self.words.size < _max_words:
            end: cython.Py_ssize_t = start
            while end < length and text[end] != ord(" "):
                end += 1
            if end > start:
                ids[self.words.size] = self.words.size
                self.words.append(text + start, end - start)
            start = end + 1
        self.pool(self.words, ids, self.words.size, is_query)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def pool(
        self, words: WordVectors, ids: cython.p_const_int, count: cython.Py_ssize_t, is_query: cython.bint
    ) -> cython.void:
        """`ids` are the text's words in order, repeats included."""
        self._gather(words, ids, min(count, _max_words))
        memset(self.sums, 0, self.width * cython.sizeof(cython.float))
        split: cython.int = words.table.meaning_width
        place: cython.int
        for place in range(self.distinct):
            word: cython.pointer[Word] = words.word(self.members[place])
            codes: cython.p_schar = words.codes(self.members[place])
            weight: cython.float = words.table.repeats[min(self.counts[place], len(words.table.repeats)) - 1]
            if is_query:
                weight *= word.query_weight
            else:
                weight *= (
                    word.document_weight * words.table.positions[min(place, len(words.table.positions) - 1)]
                )
            _add(self.sums, codes, split, weight * word.meaning_step)
            _add(self.sums + split, codes + split, self.width - split, weight * word.sketch_step)
        self._quantise()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def blend(self, other: TextVector, weight: cython.float) -> cython.void:
        memset(self.sums, 0, self.width * cython.sizeof(cython.float))
        _add(self.sums, self.codes, self.width, self.step)
        _add(self.sums, other.codes, self.width, weight * other.step)
        self._quantise()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _gather(self, words: WordVectors, ids: cython.p_const_int, count: cython.Py_ssize_t) -> cython.void:
        """Fill `members` and `counts`, in order of first appearance."""
        places = cython.declare(cython.short[1024])  # an open hash table of places in `members`, plus one
        memset(places, 0, cython.sizeof(places))
        self.distinct = 0
        index: cython.Py_ssize_t
        for index in range(count):
            code: cython.uint = words.word(ids[index]).hash
            probe: cython.uint = code >> 22
            while places[probe] and words.word(self.members[places[probe] - 1]).hash != code:
                probe = (probe + 1) & 1023
            if not places[probe]:
                self.members[self.distinct] = ids[index]
                self.counts[self.distinct] = 0
                self.distinct += 1
                places[probe] = self.distinct
            self.counts[places[probe] - 1] += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _quantise(self) -> cython.void:
        width: cython.int = self.width
        sums: cython.p_float = self.sums
        codes: cython.p_schar = self.codes
        peak: cython.float = _peak(sums, width)
        factor: cython.float = 127 / peak if peak else 0
        offset: cython.float = 128.5  # makes truncation round to the nearest
        column: cython.Py_ssize_t
        for column in range(width):
            codes[column] = cython.cast(cython.int, sums[column] * factor + offset) - 128
        wide_codes: cython.p_short = self.wide_codes  # products with 16-bit values vectorise better
        for column in range(width):
            wide_codes[column] = codes[column]
        self.step = 1 / sqrtf(dot(codes, codes, width)) if peak else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add(
    sums: cython.p_float, codes: cython.p_const_schar, width: cython.int, step: cython.float
) -> cython.void:
    column: cython.Py_ssize_t
    for column in range(width):
        sums[column] += step * codes[column]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _peak(values: cython.p_float, width: cython.int) -> cython.float:
    """The largest magnitude. Floats order like their bits, and only an integer maximum is vectorised."""
    largest: cython.int = 0
    bits: cython.int = 0
    column: cython.Py_ssize_t
    for column in range(width):
        memcpy(cython.address(bits), values + column, 4)
        largest = max(largest, bits & 0x7FFFFFFF)
    peak: cython.float = 0
    memcpy(cython.address(peak), cython.address(largest), 4)
    return peak
