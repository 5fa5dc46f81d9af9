# mypy: no-warn-return-any
"""Splitting text into a language's units: the cheapest path over its bytes, by the Viterbi algorithm.

In an unspaced script, a unit may lie anywhere. In a spaced one it is a whole word or phrase, or else a stem,
which may be followed by an ending and by the next stem of a compound.
"""

from __future__ import annotations

import cython
from cython.cimports.cpython.mem import PyMem_Calloc, PyMem_Free
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.lexicon.structs import Step

from formats.lexicon import COST_STEPS, MAX_UNIT_BYTES
from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from formats.lexicon import LexiconTable

    Letters = Pointer[int] | bytes

MIN_STEM_LETTERS, MAX_ENDING_LETTERS = 4, 4
UNKNOWN = -1

LONGEST, MIN_STEM, MAX_ENDING, STEPS = MAX_UNIT_BYTES, MIN_STEM_LETTERS, MAX_ENDING_LETTERS, COST_STEPS
# What the table does not hold: an ending, each letter of it or of an unknown word, a compound's joint,
# an English word, any other word, and one or two characters of an unspaced script.
ENDING_COST, LETTER_COST, JOINT_COST = 1 * STEPS, 3 * STEPS // 2, 3 * STEPS
ENGLISH_COST, WORD_COST = 13 * STEPS, 12 * STEPS
CHARACTER_COST, PAIR_COST = 16 * STEPS, 20 * STEPS
STRAY_COST = 4 * STEPS  # more for a particle that follows no word
MIXER = 0x9E3779B1


class Units:
    """A table, ready to search. A unit's id is its row, and its targets start at `first_targets[id]`."""

    def __init__(self, table: LexiconTable) -> None:
        self.units, self.english = _vocabulary(table.units), _vocabulary(table.english)
        self.costs, self.unspaced = table.costs.data, table.unspaced
        self.targets, self.weights = table.targets.view(), table.weights.data
        self.first_targets = zeros("i", self.units.size + 1)
        self.prefixes = zeros("B", 1 << 18)  # a bit for the hash of each start of a unit
        self.spare: Records | None = None  # scratch, which a thread takes while it uses it
        self._index(table.counts.data)

    def split(self, words: bytes) -> tuple[int, list[tuple[int, int, int]]]:
        """The cost of the best reading, and its pieces: start, stop past any ending, and unit or UNKNOWN."""
        steps, size = self._search(words), len(words)
        try:
            pieces, place = [], 0
            while place < size:
                step = steps + steps[place].next
                pieces.append((place, step.stop, step.unit))
                place = steps[place].next
            return steps[size].cost - 1, pieces
        finally:
            PyMem_Free(steps)

    def gloss(self, words: bytes, min_weight: int) -> bytes:
        """The English words of the best reading that weigh this much, each followed by a space."""
        steps, size, place, out = self._search(words), len(words), 0, self.spare or Records(1)
        self.spare, out.size = None, 0
        try:
            while place < size:
                place = steps[place].next
                unit = steps[place].unit
                if unit < 0:
                    continue
                for row in range(self.first_targets[unit], self.first_targets[unit + 1]):
                    if self.weights[row] >= min_weight and self.targets[row] < self.english.size:
                        length = self.english.length_of(self.targets[row])
                        memcpy(out.room(length + 1), self.english.letters_of(self.targets[row]), length)
                        out.data[out.size + length] = ord(" ")
                        out.size += length + 1
            return out.data[: out.size]
        finally:
            self.spare = out
            PyMem_Free(steps)

    def _search(self, words: bytes) -> Any:
        """A step for each place, for the caller to free. Those of the best path are linked by `next`."""
        text, size = words, len(words)
        steps = cython.cast("Step*", PyMem_Calloc(size + 1, cython.sizeof(Step)))
        if not steps:
            raise MemoryError
        steps[0].cost = 1
        for start in range(size):
            if steps[start].cost:
                self._from(text, size, start, steps)
        while size:
            steps[steps[size].start].next, size = size, steps[size].start
        return steps

    def _from(self, text: Letters, size: int, start: int, steps: Any) -> None:
        """Offer every piece that starts here."""
        is_spaced = not self.unspaced or text[start] < 128
        is_english = False
        if not is_spaced:
            stop = _next_letter(text, start)
            _offer(text, start, stop, -1, CHARACTER_COST, steps)
            if not _ends_word(text[stop]):  # likelier one unknown word than two rare characters
                _offer(text, start, _next_letter(text, stop), -1, PAIR_COST, steps)
        elif self.unspaced or start == 0 or text[start - 1] == ord(" "):
            stop, cost = _next_letter(text, start), WORD_COST + LETTER_COST
            while not _ends_word(text[stop]):
                stop, cost = _next_letter(text, stop), cost + LETTER_COST
            is_english = self.english.find(cython.address(text[start]), stop - start) >= 0
            _offer(text, start, stop, -1, ENGLISH_COST if is_english else cost, steps)
        self._units_from(text, size, start, is_spaced, is_english, steps)

    def _units_from(
        self, text: Letters, size: int, start: int, is_spaced: bool, only_whole: bool, steps: Any
    ) -> None:
        is_first = start == 0 or text[start - 1] == ord(" ")
        is_inside = is_spaced and not is_first
        code = letters = 0
        for stop in range(start + 1, min(start + LONGEST, size) + 1):
            code = (code + text[stop - 1]) * MIXER
            if not self.prefixes[code >> 14] >> (code >> 11 & 7) & 1:
                return
            if text[stop] & 0xC0 == 0x80:
                continue
            letters += 1
            unit = self.units.find(cython.address(text[start]), stop - start)
            if unit < 0:
                continue
            cost = self.costs[unit] + JOINT_COST * is_inside
            if is_first and not is_spaced and self.first_targets[unit] == self.first_targets[unit + 1]:
                cost += STRAY_COST
            if not is_spaced or (_ends_word(text[stop]) and not is_inside):
                _offer(text, start, stop, unit, cost, steps)
            elif letters >= MIN_STEM and not only_whole:
                _offer(text, start, stop, unit, cost, steps)
                end = stop
                for ending in range(1, min(MAX_ENDING, letters - 1) + 1):
                    if _ends_word(text[end]):
                        break
                    end = _next_letter(text, end)
                    if ending <= 2 or _ends_word(text[end]):
                        _offer(text, start, end, unit, cost + ENDING_COST + ending * LETTER_COST, steps)

    def _index(self, count_bytes: bytes) -> int:
        counts = count_bytes
        for unit in range(self.units.size):
            self.first_targets[unit + 1] = self.first_targets[unit] + counts[unit]
            letters, code = self.units.letters_of(unit), 0
            for i in range(self.units.length_of(unit)):
                code = (code + letters[i]) * MIXER
                self.prefixes[code >> 14] |= 1 << (code >> 11 & 7)
        return 0


def _vocabulary(lines: bytes) -> Vocabulary:
    vocabulary, letters, start, count = Vocabulary(), lines, 0, lines.count(b"\n")
    vocabulary.letters, vocabulary.starts = zeros("B", len(lines) + 1), zeros("i", count + 2)
    vocabulary.table = zeros("Q", max(2 << int(count).bit_length(), 64))  # so that it never grows
    for end in range(len(lines)):
        if letters[end] == ord("\n"):
            vocabulary.intern(cython.address(letters[start]), end - start)
            start = end + 1
    return vocabulary


def _offer(text: Letters, start: int, stop: int, unit: int, cost: int, steps: Any) -> None:
    step = cython.address(steps[stop + 1 if text[stop] == ord(" ") else stop])
    if not step.cost or steps[start].cost + cost < step.cost:
        step.cost, step.start, step.stop, step.unit = steps[start].cost + cost, start, stop, unit


def _ends_word(byte: int) -> bool:
    return byte == ord(" ") or byte == 0  # bytes end with a zero


def _next_letter(text: Letters, place: int) -> int:
    place += 1
    while text[place] & 0xC0 == 0x80:
        place += 1
    return place
