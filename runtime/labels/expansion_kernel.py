# mypy: no-warn-return-any
# build: wide
"""Query expansion: the terms that each piece of a query may stand for, from the best reading to the worst."""

from __future__ import annotations

import cython
from cython.cimports.runtime.kernels.bits import count_ones, lowest_one
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.labels.edits_kernel import EditDistance, band_for
from cython.cimports.runtime.labels.inverted_kernel import InvertedIndex
from cython.cimports.runtime.labels.query_kernel import LabelQuery
from cython.cimports.runtime.labels.structs import (
    CLASSES,
    GRID_DEPTH,
    LEVELS,
    MAX_TERM,
    MAX_TYPOS,
    Code,
    Expansion,
    Likeness,
    MatchFlag,
    Piece,
    Presence,
    Term,
    is_digit,
)
from cython.cimports.runtime.labels.terms_kernel import TermDictionary, TermFilter

from runtime.kernels.buffers import Pointer, zeros
from runtime.labels import spellings

# By the number of letters typed: what a word's typos may cost, the same while it is unfinished, and the
# cost past which they are doubtful. The scale is that of `edits_kernel`, where a common typo is 4 to 9.
LONG_WORD = 10
LIMITS = [0, 0, 0, 10, 16, 19, 22, 25, 28, 30, 33]
OPEN_LIMITS = [0, 0, 0, 0, 9, 13, 14, 16, 16, 16, 18]
DOUBTS = [0, 0, 0, 7, 13, 17, 19, 21, 23, 25, 27]
LAST_LIMITS = [0, 0, 0, 0, 0, 19, 22, 26, 32, 37, 43]  # for a lost word
ONE_EDIT = 13
SLIP = 9
LIKELY_EDIT = 7  # all that is forgiven in a word that a label has as typed: "iraq" is not Iran

BLEMISH = 1  # the cost of an accent or a space that differs
SHORTENING = 2  # of leaving a word unfinished and going on to the next
PLURAL, OTHER_NUMBER = 1, 4  # of a plural that the word begins, and of any other singular or plural
STRAY_LETTER = 8
INFIX_COST = 16
TOLL = 100  # more than any limit
LOST_HEAD = 8  # a lost word's later letters may have slid out of the filter's reach
MIN_INFIX = 3
MIN_ID = 6  # digits of a number that its last ones find
MIN_JOINED = 4  # "s a" does not begin "Save"
MIN_SINGULAR = spellings.MIN_SINGULAR
# Each ending of `spellings.PLURALS`, in ENDING bytes: its length, then its letters.
ENDING = 16
_ENDS = [end.encode() for pair in spellings.PLURALS for end in pair]
ENDINGS = b"".join(bytes([len(end)]) + end.ljust(ENDING - 1) for end in _ENDS)
ENDINGS_BY_LAST = [  # for each class of letter, a mask of the endings that a word may have if it ends so
    sum([1 << number for number, end in enumerate(_ENDS) if not end or end[len(end) - 1] % CLASSES == last])
    for last in range(CLASSES)
]
ONE = 1


class Expander:
    """The expansions of each level are a list from `firsts[level]`, linked by `following` and ended by -1.

    The first LEVELS hold the exact ones, and as many more the fuzzy ones.
    """

    def __init__(self, index: InvertedIndex, query: LabelQuery) -> None:
        self.index, self.query, self.filter, self.distance = index, query, TermFilter(), EditDistance()
        self.expansions, self.typos = Records(cython.sizeof(Expansion)), MAX_TYPOS
        self.firsts, self.lasts = zeros("i", 2 * LEVELS), zeros("i", 2 * LEVELS)
        self.inflected = zeros("I", MAX_TERM)
        self.filled = zeros("Q", 2)  # a bit for each level

    def clear(self) -> None:
        self.expansions.size = 0
        self.filled[0] = self.filled[1] = 0

    def next_level(self, level: int) -> int:
        """The first from this one on that has an expansion, or one past them all."""
        for half in range(level // 64, 2):
            if left := self.filled[half] >> max(level - 64 * half, 0):
                return max(level, 64 * half) + lowest_one(left)
        return 2 * LEVELS

    def expansion(self, number: int) -> Expansion:
        return cython.cast("Expansion*", self.expansions.data) + number

    def find_exact(self, piece: Piece) -> int:
        if self.filter.narrow(self.index.words, piece, True):
            self._find_letters(self.index.words, piece, 0)
        if piece.length > 1 and self.filter.narrow(self.index.phrases, piece, True):
            self._find_letters(self.index.phrases, piece, 0)
        if MIN_SINGULAR <= piece.length < MAX_TERM - ENDING and count_ones(piece.words) == 1:
            endings = ENDINGS_BY_LAST[piece.codes[piece.length - 1] % CLASSES]
            while endings:
                self._find_inflection(piece, lowest_one(endings))
                endings &= endings - 1
        return 0

    def find_fuzzy(self, piece: Piece, is_known: bool) -> int:
        """Typos and infixes. A known piece was found whole, as typed."""
        is_whole = piece.words == self.query.all_words
        if piece.codes[0] & Code.UNSPACED:
            if is_whole and not is_known and piece.length > MIN_JOINED:
                self._find_typos(self.index.phrases, piece, Presence.UNKNOWN)
        elif count_ones(piece.words) > 1:
            if is_whole and not is_known:
                self._find_typos(self.index.words, piece, Presence.UNKNOWN)
        elif piece.length >= MIN_INFIX:
            self._find_typos(self.index.words, piece, Presence.KNOWN if is_known else Presence.UNKNOWN)
            if not is_known:
                self._find_typos(self.index.phrases, piece, Presence.UNKNOWN)
            if (is_whole or not is_known) and self.filter.narrow(self.index.words, piece, False):
                for skipped in range(1, GRID_DEPTH - MIN_INFIX + 1):
                    self._find_letters(self.index.words, piece, skipped)
        return 0

    def find_likely(self, piece: Piece) -> int:
        """A first, narrow search."""
        if piece.length >= MIN_INFIX and not piece.codes[0] & Code.UNSPACED:
            self._find_typos(self.index.words, piece, Presence.SLIPPED)
        return 0

    def find_lost(self, piece: Piece) -> int:
        """A last, wider search for a word that nothing has matched."""
        if LAST_LIMITS[min(piece.length, LONG_WORD)]:
            self._find_typos(self.index.words, piece, Presence.LOST)
        return 0

    def _find_inflection(self, piece: Piece, ending: int) -> int:
        """The word that has the other ending of a pair, if the piece has this one."""
        old, new = cython.address(ENDINGS[ENDING * ending]), cython.address(ENDINGS[ENDING * (ending ^ 1)])
        stem = piece.length - old[0]
        if stem < 0 or stem + min(old[0], new[0]) < MIN_SINGULAR:
            return 0
        for i in range(old[0]):
            if piece.codes[stem + i] & Code.CHARACTER != old[1 + i]:
                return 0
        if ending < 2 and piece.codes[stem - 1] & Code.CHARACTER == ord("s"):  # "less" is no plural
            return 0
        codes, length = cython.address(self.inflected[0]), stem + new[0]
        for i in range(length):
            codes[i] = piece.codes[i] & (Code.CHARACTER | Code.ACCENT) if i < stem else new[1 + i - stem]
        codes[length - 1] |= Code.ENDS_WORD | Code.BEFORE_GAP
        number = self.index.words.vocabulary.find(cython.cast("unsigned char*", codes), 4 * length)
        if number >= 0:
            is_begun = length > piece.length and not _differences(piece, codes) & Code.CHARACTER
            cost, term = PLURAL if is_begun else OTHER_NUMBER, self.index.words.term(number)
            expansion = self._add(self.index.words, term, piece, piece.length if is_begun else length, cost)
            expansion.cost, expansion.flags = cost, MatchFlag.INFLECTED
        return 0

    def _find_letters(self, terms: TermDictionary, piece: Piece, skipped: int) -> int:
        """Terms that have the piece's very letters after their first `skipped`. Narrow the filter first."""
        candidates = self.filter.exactly(terms, piece, skipped)
        is_phrase, last = terms is self.index.phrases, piece.length - 1
        is_number = is_digit(piece.codes[last])
        may_stop_short = not is_number or (piece.is_open and not skipped)
        is_joined = count_ones(piece.words) > 1 and not piece.codes[0] & Code.UNSPACED
        for i in range(self.filter.candidates.size):
            term = terms.term(candidates[i].term)
            if term.length <= skipped + last or (is_phrase and term.head > skipped + last):
                continue
            codes = terms.codes(term) + skipped
            differing, is_finished = _differences(piece, codes), codes[last] & Code.ENDS_WORD
            if differing & Code.CHARACTER or not (is_finished or may_stop_short):
                continue
            if skipped and is_number and term.length < MIN_ID:
                continue
            cost = (BLEMISH if differing & Code.ACCENT else 0) + (
                BLEMISH if differing & Code.BEFORE_GAP else 0
            )
            level, flags = 0, MatchFlag.INSIDE if skipped else 0
            if not is_finished:
                if is_joined and differing & Code.BEFORE_GAP and piece.length < MIN_JOINED:
                    continue
                # Of two unfinished words that could claim the same word of a name, the longer goes first.
                level = 4 - min(piece.length, 3)
                flags |= MatchFlag.UNFINISHED | (MatchFlag.NUMBER_BEGUN if is_number else 0)
                # One letter past a missing space may as well be a stray one: "editt" is not "Edit Template".
                if is_phrase and codes[last - 1] & ~piece.codes[last - 1] & Code.BEFORE_GAP:
                    cost, flags = cost + STRAY_LETTER, flags | MatchFlag.MISSPELT
                cost += SHORTENING if skipped or not piece.is_open else 0
            cost += INFIX_COST if skipped else 0
            level += cost + (LEVELS if skipped else 0)
            expansion = self._add(terms, term, piece, piece.length, level)
            expansion.skipped, expansion.cost, expansion.flags = skipped, cost, flags
        return 0

    def _find_typos(self, terms: TermDictionary, piece: Piece, presence: int) -> int:
        size, seen = min(piece.length, LONG_WORD), piece.length
        is_known, is_phrase = presence == Presence.KNOWN, terms is self.index.phrases
        limit, open_limit = LIMITS[size], OPEN_LIMITS[size] if piece.is_open and not is_known else 0
        misses = 1 if size < 6 or is_phrase else 2 if size < 9 else 3
        if is_known or count_ones(piece.words) > 1:
            most = LIKELY_EDIT if is_known else ONE_EDIT
            limit, open_limit, misses = min(limit, most), min(open_limit, most), 1
        is_real = is_known or not piece.words & ~self.query.real_words
        if presence == Presence.LOST:
            limit, open_limit, misses, seen = LAST_LIMITS[size], 0, min(misses + 1, 3), min(seen, LOST_HEAD)
        elif presence == Presence.SLIPPED:
            limit, open_limit, misses = min(limit, SLIP), 0, 1
        band = band_for(limit)
        strays = 2 if limit <= ONE_EDIT else limit // 6 + 1  # letters that only one side has
        reach = 1 if limit <= ONE_EDIT or size < (7 if is_phrase else 5) else 2
        slack = min(band, strays)
        shortest, longest = piece.length - slack, piece.length + slack
        like = Likeness(seen, reach, misses, shortest, longest, is_phrase or open_limit > 0)
        candidates = self.filter.loosely(terms, piece.codes, like)
        if self.filter.candidates.size:
            self.distance.start(piece)
        for i in range(self.filter.candidates.size):
            term = terms.term(candidates[i].term)
            may_stop_short = like.may_go_on and candidates[i].is_close
            if term.length < shortest or (term.length > longest and not may_stop_short):
                continue
            if is_phrase and term.head + 2 * term.gap_after_head > piece.length:
                continue
            # Letters in common are far quicker to count than an alignment is to find.
            codes = terms.codes(term)
            common = self.distance.count_common(codes, min(term.length, piece.length + band))
            is_like_start = may_stop_short and piece.length - common <= 1 + (size > 8)
            if piece.length + term.length - 2 * common > strays and not is_like_start:
                continue
            found = self.distance.align(codes, term.length, limit, open_limit, 0)
            least = MIN_INFIX if piece.words == self.query.all_words else 1
            if found.length < least or not found.edits or (is_phrase and found.length <= term.head):
                continue
            if _differs_by_prefix(piece, codes, found.length):
                continue
            cost = found.cost + (BLEMISH if is_phrase and term.gap_after_head else 0)
            is_finished = codes[found.length - 1] & Code.ENDS_WORD
            expansion = self._add(terms, term, piece, found.length, LEVELS + cost)
            expansion.cost, expansion.flags = (
                cost,
                MatchFlag.MISSPELT | (0 if is_finished else MatchFlag.UNFINISHED),
            )
            expansion.flags |= (MatchFlag.REAL_WORD if is_real else 0) | (
                MatchFlag.FAR_FETCHED if cost > DOUBTS[size] else 0
            )
            if found.edits > self.typos < MAX_TYPOS:  # Two cheap edits may hide a reading with one dear one.
                most = self.typos * TOLL + limit
                if not self.distance.align(
                    codes, found.length, most, 0 if is_finished else most, TOLL
                ).length:
                    expansion.flags |= MatchFlag.FORBIDDEN
        return 0

    def _add(self, terms: TermDictionary, term: Term, piece: Piece, length: int, level: int) -> Expansion:
        number, level = self.expansions.size, min(level, 2 * LEVELS - 1)
        expansion, codes = cython.cast("Expansion*", self.expansions.push(1)), terms.codes(term)
        for field in range(2):
            expansion.postings[field] = terms.postings_of(term.postings[field])
            expansion.posting_counts[field] = term.postings[field].size
        expansion.piece, expansion.length, expansion.words, expansion.following = piece, length, 1, -1
        for i in range(term.head - 1, length - 1):
            expansion.words += codes[i] & Code.ENDS_WORD != 0
        if not self.filled[level // 64] >> level % 64 & 1:
            self.filled[level // 64] |= ONE << level % 64
            self.firsts[level] = number
        else:
            self.expansion(self.lasts[level]).following = number
        self.lasts[level] = number
        return expansion


def _differs_by_prefix(piece: Piece, codes: Pointer[int], length: int) -> bool:
    """Two or more letters before a whole word make another word, often its reverse: "unhide", "remove"."""
    for i in range(1, min(piece.length, length) + 1):
        if (piece.codes[piece.length - i] ^ codes[length - i]) & Code.CHARACTER:
            return False
    return abs(piece.length - length) > 1 and (piece.codes[0] ^ codes[0]) & Code.CHARACTER != 0


def _differences(piece: Piece, codes: Pointer[int]) -> int:
    """The bits in which any letter differs. What follows the last one does not count."""
    last = piece.length - 1
    differing = (piece.codes[last] ^ codes[last]) & (Code.CHARACTER | Code.ACCENT)
    for i in range(last):
        differing |= piece.codes[i] ^ codes[i]
    return differing
