# mypy: no-warn-return-any
"""Which side of a pair of opposites a text takes. Meaning cannot tell, as opposites have like meanings."""

from __future__ import annotations

from math import hypot

from cython.cimports.libc.math import sqrtf
from cython.cimports.runtime.encoder.words_kernel import Rows, WordTable, dot
from cython.cimports.runtime.text.hashing_kernel import hash_word, word_end

from formats.encoder import POLARITY_STEP, POLARITY_WIDTH, PolaritySchema
from runtime.kernels.buffers import Pointer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Letters = Any  # a pointer, or bytes in its place

WIDTH, STEP = POLARITY_WIDTH, POLARITY_STEP
# Added to a text's squared length, so that words which hardly take a side leave its vector short.
NEUTRAL_SQUARE = 0.25
# A longer text is a sentence, whose words say little of what it asks for. Its vector fades.
COMMAND_WORDS = 4
# A prefix that negates this much turns its root round, and adds this share of its own row.
PREFIX_NEGATION, PREFIX_SHARE = 0.8, 0.25
MAX_WORDS, MIN_PREFIX, MAX_PREFIX = 16, 2, 3


class Polarity:
    """A vector for each word or phrasal verb of an encoder. It never changes, so threads share it."""

    def __init__(self, schema: PolaritySchema, table: WordTable) -> None:
        self.table, self.rows = table, Rows(schema.rows, schema.scales)
        self.negation = schema.negation.view()
        self.negation_length = max(hypot(*schema.negation.view()), 1)

    def read(self, text: Letters, size: int, out: Pointer[int]) -> None:
        """Add up a normalised text's words. One that negates, as `stop` does, turns round the next."""
        sums, sign, start, words = [0.0] * 32, 1.0, 0, 0
        while start < size and words < MAX_WORDS:
            end = self._phrase_end(text, start, size)
            row = self._find(text + start, end - start)
            if (row < 0 or not self.rows.scales[row]) and (
                prefix := self._prefix_length(text + start, end - start)
            ):
                self._add(self._find(text + start, prefix), PREFIX_SHARE * sign, sums)
                self._add(self._find(text + start + prefix, end - start - prefix), -sign, sums)
            sign = 1 - 2 * min(max(self._add(row, sign, sums), 0), 1)
            start, words = end + 1, words + 1
        beyond = 1 + max(words - COMMAND_WORDS, 0)
        square = NEUTRAL_SQUARE * beyond * beyond * beyond
        for column in range(WIDTH):
            square += sums[column] * sums[column]
        for column in range(WIDTH):
            out[column] = int(sums[column] * (127 / sqrtf(square)))

    def agreement_of(self, query: bytes, name: bytes) -> float:
        ours, theirs = [0] * 32, [0] * 32
        self.read(query, len(query), ours)
        self.read(name, len(name), theirs)
        return agreement(ours, theirs)

    def negation_of(self, word: int) -> float:
        """By its hash: towards 1 for `off` and `hide`, and towards -1 for `on` and `show`."""
        sums = [0.0] * 32
        return self._add(self.table.find(word), 0, sums) / self.negation_length

    def undone_by(self, text: Letters, size: int) -> int:
        """The hash of a text's first word less its negating prefix, or 0 if it has none."""
        length = word_end(text, 0, size)
        prefix = self._prefix_length(text, length)
        return hash_word(text + prefix, length - prefix) if prefix else 0

    def _phrase_end(self, text: Letters, start: int, size: int) -> int:
        """Of the phrasal verb at `start`, or else of the word there."""
        end = word_end(text, start, size)
        second_end = word_end(text, end + 1, size)
        return second_end if end < size and self._find(text + start, second_end - start) >= 0 else end

    def _find(self, text: Pointer[int], length: int) -> int:
        return self.table.find(hash_word(text, length))

    def _prefix_length(self, word: Pointer[int], length: int) -> int:
        """Of a negating prefix that leaves a known word, as in `unbookmark`, or 0."""
        sums = [0.0] * 32
        for prefix in range(MIN_PREFIX, min(MAX_PREFIX + 1, length - 2)):
            negation = self._add(self._find(word, prefix), 0, sums)
            if negation >= PREFIX_NEGATION and self._find(word + prefix, length - prefix) >= 0:
                return prefix
        return 0

    def _add(self, row: int, sign: float, sums: Pointer[float]) -> float:
        """Add a row to `sums`, and say how much it negates: fully, from 1 on."""
        if row < 0:
            return 0
        codes = [0] * 40  # with room for unpacking
        self.rows.unpack(row, codes)
        step, negation = self.rows.scales[row] * STEP, 0.0
        for column in range(WIDTH):
            sums[column] += sign * step * codes[column]
            negation += step * codes[column] * self.negation[column]
        return negation


def agreement(query: Pointer[int], name: Pointer[int]) -> float:
    """From -1, where a query asks for the reverse of a name, to 1, where they take the same side."""
    return dot(query, name, WIDTH) / (127.0 * 127.0)
