# mypy: no-warn-return-any
# build: wide
"""Weighted edit distance: the cheapest edits that turn a term into what was typed. Likely typos cost less."""

from __future__ import annotations

from array import array

import cython
from cython.cimports.runtime.kernels.bits import count_ones
from cython.cimports.runtime.labels.structs import (
    CLASSES,
    MAX_TERM,
    Alignment,
    Code,
    Piece,
    is_digit,
    is_vowel,
)

from runtime.kernels.buffers import Pointer, zeros

KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
VOWELS = "aeiouy"
SOUND_ALIKE = ("ck", "cs", "sz", "mn", "fv", "bp", "dt", "gj", "kq", "cq", "st", "ct", "sx", "kx")

WRONG_LETTER = 13
WRONG_KEY = 9  # a neighbouring key, or a letter that sounds alike
WRONG_VOWEL = 8
EXTRA_LETTER = 10
EXTRA_KEY = 8  # a vowel, or a key next to the one before or after
STUTTER = 7  # the letter before the last, again
MISSING_LETTER = 7
MISSING_VOWEL = 6
SWAP = 6
DOUBLING = 4  # a letter doubled, or a double letter typed once
FIRST_LETTER = 3  # added to any edit there
STOPPING_SHORT = 5  # added when the word is also unfinished
NEVER = 1000  # any edit of a digit

EDIT_BITS = 4  # a path's total is its cost, then its number of edits
ONE = 1


def _replacing_costs() -> array[int]:
    """At `128 * typed + meant`, where 0 stands for any letter beyond ASCII."""
    usual = array("h", [NEVER if is_digit(code) else WRONG_LETTER for code in range(128)])
    costs = array("h")
    for code in range(128):
        costs += array("h", [NEVER]) * 128 if _is_numeric(code) else usual
    places = {
        key: (row, 2 * column + row) for row, keys in enumerate(KEY_ROWS) for column, key in enumerate(keys)
    }
    for typed, (row, column) in places.items():
        for meant, (other_row, other_column) in places.items():
            is_near = abs(row - other_row) <= 1 and abs(column - other_column) <= 2
            cost = (
                WRONG_KEY
                if is_near or typed + meant in SOUND_ALIKE or meant + typed in SOUND_ALIKE
                else WRONG_LETTER
            )
            costs[128 * ord(typed) + ord(meant)] = (
                WRONG_VOWEL if typed in VOWELS and meant in VOWELS else cost
            )
    return costs


REPLACING = _replacing_costs()


class EditDistance:
    """From one piece of a query to many terms."""

    def __init__(self) -> None:
        self.places = zeros("Q", CLASSES)  # for each class of letter, a mask of where the piece has it
        self.rows, self.extras = zeros("i", 7 * (MAX_TERM + 2)), zeros("i", MAX_TERM)

    def start(self, piece: Piece) -> None:
        self.piece, self.has_extras = piece, False
        for i in range(CLASSES):
            self.places[i] = 0
        for i in range(piece.length):
            self.places[piece.codes[i] % CLASSES] |= ONE << i

    def count_common(self, term: Pointer[int], length: int) -> int:
        """The length of the longest common subsequence, found bit-parallel."""
        unused = ~(ONE - 1)
        for j in range(length):
            shared = unused & self.places[term[j] % CLASSES]
            unused = (unused + shared) | (unused - shared)
        return count_ones(~unused)

    def align(self, term: Pointer[int], length: int, limit: int, open_limit: int, toll: int) -> Alignment:
        """Match the term up to a word's end within `limit`, or up to any letter within `open_limit`.

        Each edit costs `toll` more, so a high toll finds the fewest edits.
        The result's length is 0 if neither is possible. Rows are the piece's letters and columns the term's.
        """
        if not self.has_extras:
            self._price_extras()
        codes, size, width = self.piece.codes, self.piece.length, MAX_TERM + 2
        meant = cython.address(self.rows[0])
        as_ascii, missing, replacing = meant + width, meant + 2 * width, meant + 3 * width
        before, above, row = meant + 4 * width, meant + 5 * width, meant + 6 * width
        beyond, band = (limit + 1) << EDIT_BITS, min(band_for(limit), limit // DOUBLING)
        columns = min(length, size + band)
        meant[0] = above[0] = 0
        for j in range(1, columns + 1):
            meant[j] = term[j - 1] & Code.CHARACTER
            as_ascii[j], missing[j] = _as_ascii(meant[j]), _edit(toll + _missing(meant[j], meant[j - 1]), j)
            above[j], replacing[j] = above[j - 1] + missing[j], _edit(toll, j)

        typed = least = 0
        for i in range(1, size + 1):
            previous, typed = typed, codes[i - 1] & Code.CHARACTER
            extra = _edit(toll + self.extras[i - 1], i)
            costs = cython.address(REPLACING[128 * _as_ascii(typed)])
            first, last = max(1, i - band), min(columns, i + band)
            total = row[first - 1] = above[first - 1] + extra if i <= band else beyond
            row[last + 1] = beyond
            least_above, least = least, total
            for j in range(first, last + 1):
                replaced = (replacing[j] + (costs[as_ascii[j]] << EDIT_BITS)) * (typed != meant[j])
                total = min(total + missing[j], min(above[j] + extra, above[j - 1] + replaced))
                is_swap = not (typed ^ meant[j - 1] | previous ^ meant[j])
                if is_swap and typed != previous and not (is_digit(typed) or is_digit(previous)):
                    total = min(total, before[j - 2] + _edit(toll + SWAP, j - 1))
                row[j] = total
                least = min(least, total)
            if first > last or min(least, least_above + (SWAP << EDIT_BITS)) >= beyond:
                return Alignment(0, 0, 0)
            before, above, row = above, row, before

        best = Alignment(NEVER, 0, 0)
        for j in range(max(1, size - band), columns + 1):
            cost, is_finished = above[j] >> EDIT_BITS, term[j - 1] & Code.ENDS_WORD
            if cost <= (limit if is_finished else open_limit):
                cost += 0 if is_finished else STOPPING_SHORT
                if cost <= best.cost:
                    best = Alignment(cost, above[j] & ((1 << EDIT_BITS) - 1), j)
        return best

    def _price_extras(self) -> None:
        """What it costs that each letter of the piece was typed by mistake."""
        codes, size, self.has_extras = self.piece.codes, self.piece.length, True
        previous = typed = 0
        for i in range(size):
            earlier, previous, typed = previous, typed, codes[i] & Code.CHARACTER
            following = codes[i + 1] & Code.CHARACTER if i + 1 < size else 0
            self.extras[i] = _extra(earlier, previous, typed, following)


def band_for(limit: int) -> int:
    """How many letters two texts may get out of step."""
    return 3 if limit < 35 else 5


def _edit(cost: int, position: int) -> int:
    return (cost + (FIRST_LETTER if position == 1 else 0)) << EDIT_BITS | 1


def _replacing(typed: int, meant: int) -> int:
    return REPLACING[128 * _as_ascii(typed) + _as_ascii(meant)]


def _as_ascii(letter: int) -> int:
    return letter if letter < 128 else 0


def _is_numeric(typed: int) -> bool:
    """A digit, or a sign between digits: 2.5 is not 25."""
    return ord(".") <= typed <= ord(":")


def _missing(letter: int, previous: int) -> int:
    if is_digit(letter):
        return NEVER
    return (
        DOUBLING
        if letter == previous
        else MISSING_LETTER - (MISSING_LETTER - MISSING_VOWEL) * is_vowel(letter)
    )


def _extra(earlier: int, previous: int, letter: int, following: int) -> int:
    if _is_numeric(letter):
        return NEVER
    is_near = min(_replacing(letter, previous), _replacing(letter, following)) <= WRONG_KEY
    cost = EXTRA_LETTER - (EXTRA_LETTER - EXTRA_KEY) * (is_near | is_vowel(letter))  # without a branch
    return DOUBLING if letter == previous else STUTTER if letter == earlier else cost
