# build: wide
"""The cheapest run of typing slips that turns a term into what was typed. Likely slips cost less."""

import cython
from cython.cimports.runtime.labels.layout import (
    CHARACTER,
    CLASSES,
    ENDS_WORD,
    MAX_TERM,
    Alignment,
    Piece,
    count_bits,
)

KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
VOWELS = "aeiouy"
SOUND_ALIKE = ("ck", "cs", "sz", "mn", "fv", "bp", "dt", "gj", "kq", "cq", "st", "ct", "sx", "kx")

WRONG_LETTER = cython.declare(cython.int, 13)
WRONG_KEY = cython.declare(cython.int, 9)  # a neighbouring key, or a letter that sounds alike
WRONG_VOWEL = cython.declare(cython.int, 8)
EXTRA_LETTER = cython.declare(cython.int, 10)
EXTRA_KEY = cython.declare(cython.int, 8)  # a vowel, or a key next to the one before or after
STUTTER = cython.declare(cython.int, 7)  # the letter before the last, again
MISSING_LETTER = cython.declare(cython.int, 7)
MISSING_VOWEL = cython.declare(cython.int, 6)
SWAP = cython.declare(cython.int, 6)
DOUBLING = cython.declare(cython.int, 4)  # a letter doubled, or a double letter typed once
FIRST_LETTER = cython.declare(cython.int, 3)  # added to any slip there
STOPPING_SHORT = cython.declare(cython.int, 5)  # added when the word is also unfinished
NEVER = cython.declare(cython.int, 1000)  # any slip in a digit

EDIT_BITS = cython.declare(cython.int, 4)  # a path's total is its cost, then its number of edits
REPLACING = cython.declare(cython.uchar[128][128])


def _fill_replacing() -> None:
    places = {
        key: (row, column + row / 2) for row, keys in enumerate(KEY_ROWS) for column, key in enumerate(keys)
    }
    for typed, (row, column) in places.items():
        for meant, (other_row, other_column) in places.items():
            cost = WRONG_LETTER
            if abs(row - other_row) <= 1 and abs(column - other_column) <= 1:
                cost = WRONG_KEY
            if typed + meant in SOUND_ALIKE or meant + typed in SOUND_ALIKE:
                cost = WRONG_KEY
            REPLACING[ord(typed)][ord(meant)] = WRONG_VOWEL if typed in VOWELS and meant in VOWELS else cost


_fill_replacing()


def is_digit(code: cython.uint) -> cython.bint:
    return ord("0") <= code & CHARACTER <= ord("9")


def band_for(limit: cython.int) -> cython.int:
    """How many letters two texts may get out of step."""
    return 3 if limit < 35 else 5


def mark_places(piece: cython.pointer[Piece], places: cython.p_ulonglong) -> cython.void:
    """For each class of letter, a mask of where the piece has it."""
    i: cython.int
    for i in range(CLASSES):
        places[i] = 0
    for i in range(piece.length):
        places[piece.codes[i] % CLASSES] |= cython.cast(cython.ulonglong, 1) << i


def count_common(places: cython.p_ulonglong, term: cython.p_uint, length: cython.int) -> cython.int:
    """The length of the longest subsequence of both the term and the marked piece, found bit-parallel."""
    unused: cython.ulonglong = ~cython.cast(cython.ulonglong, 0)
    j: cython.int
    for j in range(length):
        shared: cython.ulonglong = unused & places[term[j] % CLASSES]
        unused = (unused + shared) | (unused - shared)
    return count_bits(~unused)


def align(
    piece: cython.pointer[Piece],
    term: cython.p_uint,
    length: cython.int,
    limit: cython.int,
    open_limit: cython.int,
    toll: cython.int,
) -> Alignment:
    """Match the piece to the term up to a word's end within `limit`, or up to any letter within `open_limit`.

    Each edit costs `toll` more, so a high toll finds the fewest edits.
    The result's length is 0 if neither is possible. Rows are the piece's letters and columns the term's.
    """
    table = cython.declare(cython.int[198])  # three rows of MAX_TERM + 2
    meant = cython.declare(cython.uint[65])
    missing = cython.declare(cython.int[65])
    before: cython.p_int = table
    above: cython.p_int = before + MAX_TERM + 2
    row: cython.p_int = above + MAX_TERM + 2
    beyond: cython.int = (limit + 1) << EDIT_BITS
    band: cython.int = band_for(limit)
    columns: cython.int = min(length, piece.length + band)
    i: cython.int
    j: cython.int
    meant[0], above[0] = 0, 0
    for j in range(1, columns + 1):
        meant[j] = term[j - 1] & CHARACTER
        missing[j] = _edit(toll + _missing(meant[j], meant[j - 1]), j)
        above[j] = above[j - 1] + missing[j]

    previous: cython.uint = 0
    typed: cython.uint = 0
    least: cython.int = 0
    for i in range(1, piece.length + 1):
        earlier: cython.uint = previous
        previous = typed
        typed = piece.codes[i - 1] & CHARACTER
        following: cython.uint = piece.codes[i] & CHARACTER if i < piece.length else 0
        extra: cython.int = _edit(toll + _extra(earlier, previous, typed, following), i)
        first: cython.int = max(1, i - band)
        last: cython.int = min(columns, i + band)
        row[first - 1] = above[first - 1] + extra if i <= band else beyond
        row[last + 1] = beyond
        least_above: cython.int = least
        least = row[first - 1]
        for j in range(first, last + 1):
            total: cython.int = min(above[j] + extra, row[j - 1] + missing[j])
            if typed == meant[j]:
                total = min(total, above[j - 1])
            else:
                total = min(total, above[j - 1] + _edit(toll + _replacing(typed, meant[j]), j))
                if (
                    typed == meant[j - 1]
                    and previous == meant[j]
                    and not (is_digit(typed) or is_digit(previous))
                ):
                    total = min(total, before[j - 2] + _edit(toll + SWAP, j - 1))
            row[j] = total
            least = min(least, total)
        if first > last or min(least, least_above + (SWAP << EDIT_BITS)) >= beyond:
            return Alignment(0, 0, 0)
        before, above, row = above, row, before

    best: Alignment = Alignment(NEVER, 0, 0)
    for j in range(max(1, piece.length - band), columns + 1):
        cost: cython.int = above[j] >> EDIT_BITS
        finished: cython.bint = term[j - 1] & ENDS_WORD
        if cost <= (limit if finished else open_limit):
            cost += 0 if finished else STOPPING_SHORT
            if cost <= best.cost:
                best = Alignment(cost, above[j] & ((1 << EDIT_BITS) - 1), j)
    return best


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _edit(cost: cython.int, position: cython.int) -> cython.int:
    return (cost + (FIRST_LETTER if position == 1 else 0)) << EDIT_BITS | 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_vowel(letter: cython.uint) -> cython.bint:
    return letter < 128 and REPLACING[letter][ord("a")] == WRONG_VOWEL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _replacing(typed: cython.uint, meant: cython.uint) -> cython.int:
    if typed | meant < 128 and REPLACING[typed][meant]:
        return REPLACING[typed][meant]
    return NEVER if is_digit(typed) or is_digit(meant) else WRONG_LETTER


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _missing(letter: cython.uint, previous: cython.uint) -> cython.int:
    if is_digit(letter):
        return NEVER
    if letter == previous:
        return DOUBLING
    return MISSING_VOWEL if _is_vowel(letter) else MISSING_LETTER


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _extra(
    earlier: cython.uint, previous: cython.uint, letter: cython.uint, following: cython.uint
) -> cython.int:
    if is_digit(letter):
        return NEVER
    if letter == previous:
        return DOUBLING
    if letter == earlier:
        return STUTTER
    is_near: cython.bint = min(_replacing(letter, previous), _replacing(letter, following)) <= WRONG_KEY
    return EXTRA_KEY if is_near or _is_vowel(letter) else EXTRA_LETTER
