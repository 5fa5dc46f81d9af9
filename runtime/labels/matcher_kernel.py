# build: wide
# mypy: disable-error-code="attr-defined"
"""The terms that each piece of a query may stand for, in lists from the best reading to the worst."""

import cython
from cython.cimports.runtime.labels.layout import (
    ACCENT,
    BEFORE_GAP,
    CHARACTER,
    CLASSES,
    DOUBTFUL,
    ENDS_WORD,
    FORBIDDEN,
    GRID_DEPTH,
    INFIX,
    INITIALS,
    KNOWN,
    LEVELS,
    LOST,
    TYPO,
    UNFINISHED,
    UNKNOWN,
    UNSPACED,
    Alignment,
    Candidate,
    Match,
    Piece,
    Posting,
    Term,
    count_bits,
)
from cython.cimports.runtime.labels.lexicon_kernel import Lexicon
from cython.cimports.runtime.labels.names_kernel import Names
from cython.cimports.runtime.labels.pile_kernel import Pile
from cython.cimports.runtime.labels.query_kernel import Query
from cython.cimports.runtime.labels.slips_kernel import align, band_for, count_common, is_digit, mark_places

# By the number of letters typed: what a word's slips may cost, the same while it is unfinished, and the
# cost past which they are doubtful. The scale is that of `slips_kernel`, where a common slip is 4 to 9.
LONG_WORD = cython.declare(cython.int, 10)
LIMITS = cython.declare(cython.int[11], [0, 0, 0, 10, 16, 19, 22, 25, 28, 30, 33])
OPEN_LIMITS = cython.declare(cython.int[11], [0, 0, 0, 0, 9, 13, 14, 16, 16, 16, 18])
DOUBTS = cython.declare(cython.int[11], [0, 0, 0, 7, 13, 17, 19, 21, 23, 25, 27])
LAST_LIMITS = cython.declare(cython.int[11], [0, 0, 0, 0, 0, 19, 22, 26, 32, 37, 43])  # for a lost word
ONE_SLIP = cython.declare(cython.int, 13)

BLEMISH = cython.declare(cython.int, 1)  # the cost of an accent or a space that differs
SHORTENING = cython.declare(cython.int, 2)  # of leaving a word unfinished and going on to the next
STRAY_LETTER = cython.declare(cython.int, 8)
INFIX_COST = cython.declare(cython.int, 16)
TOLL = cython.declare(cython.int, 100)  # more than any limit
MAX_TYPOS = cython.declare(cython.int, 3)  # which leaves the limits above to decide
LOST_HEAD = cython.declare(
    cython.int, 8
)  # a lost word's later letters may have slid out of the sieve's reach
MIN_INFIX = cython.declare(cython.int, 3)
MIN_JOINED = cython.declare(cython.int, 4)  # "s a" does not begin "Save"


@cython.final
@cython.cclass
class Matcher:
    """The matches of each level are a list from `firsts[level]`, linked by `following` and ended by -1.

    The first LEVELS hold the matches as typed, and as many more those with slips.
    """

    def __init__(self, names: Names, query: Query) -> None:
        self.names, self.query = names, query
        self.candidates = Pile(cython.sizeof(Candidate))
        self.matches = Pile(cython.sizeof(Match))

    def clear(self) -> cython.void:
        self.matches.size = 0
        level: cython.int
        for level in range(2 * LEVELS):
            self.firsts[level] = -1

    def find_as_typed(self, piece: cython.pointer[Piece]) -> cython.int:
        self._find_letters(self.names.words, piece, 0, 0)
        if piece.length > 1:
            self._find_letters(self.names.phrases, piece, 0, 0)
            if piece.words == self.query.all_words:
                self._find_letters(self.names.initials, piece, 0, INITIALS)
        return 0

    def find_with_slips(self, known: cython.uint, typos: cython.int) -> cython.int:
        """Typos and infixes, for every piece. The `known` words were found whole, as typed."""
        i: cython.int
        skipped: cython.int
        for i in range(self.query.piece_count):
            piece: cython.pointer[Piece] = self.query.pieces + i
            is_known: cython.bint = piece.words & ~known == 0
            is_whole: cython.bint = piece.words == self.query.all_words
            if piece.codes[0] & UNSPACED:
                if is_whole and not is_known and piece.length > MIN_JOINED:
                    self._find_typos(self.names.phrases, piece, UNKNOWN, typos)
            elif count_bits(piece.words) > 1:
                if is_whole and not is_known:
                    self._find_typos(self.names.words, piece, UNKNOWN, typos)
            elif piece.length >= MIN_INFIX:
                self._find_typos(self.names.words, piece, KNOWN if is_known else UNKNOWN, typos)
                if not is_known:
                    self._find_typos(self.names.phrases, piece, UNKNOWN, typos)
                if (is_whole or not is_known) and not is_digit(piece.codes[0]):
                    for skipped in range(1, GRID_DEPTH - MIN_INFIX + 1):
                        self._find_letters(self.names.words, piece, skipped, INFIX)
        return 0

    def find_lost(self, word: cython.uint, typos: cython.int) -> cython.int:
        """A last, wider search for a word that nothing has matched."""
        i: cython.int
        for i in range(self.query.piece_count):
            piece: cython.pointer[Piece] = self.query.pieces + i
            if piece.words == word and LAST_LIMITS[min(piece.length, LONG_WORD)]:
                self._find_typos(self.names.words, piece, LOST, typos)
        return 0

    def _find_letters(
        self, lexicon: Lexicon, piece: cython.pointer[Piece], skipped: cython.int, flaws: cython.int
    ) -> cython.int:
        """Terms that have the piece's very letters after their first `skipped`."""
        lexicon.sieve(piece, skipped, self.candidates)
        is_phrase: cython.bint = lexicon is self.names.phrases
        stop: cython.int = skipped + piece.length
        may_stop_short: cython.bint = piece.is_open or not is_digit(piece.codes[piece.length - 1])
        is_joined: cython.bint = count_bits(piece.words) > 1 and not piece.codes[0] & UNSPACED
        i: cython.Py_ssize_t
        for i in range(self.candidates.size):
            term: cython.pointer[Term] = _term(lexicon, self.candidates, i)
            if term.length < stop or (is_phrase and term.head >= stop):
                continue
            codes: cython.p_uint = _codes(lexicon, term) + skipped
            cost: cython.int = _blemishes(piece, codes)
            is_finished: cython.bint = codes[piece.length - 1] & ENDS_WORD
            if cost < 0 or not (is_finished or may_stop_short):
                continue
            if is_joined and cost and not is_finished and piece.length < MIN_JOINED:
                continue
            shortfall: cython.int = flaws | (0 if is_finished else UNFINISHED)
            # One letter past a missing space may as well be a stray one: "editt" is not "Edit Template".
            if is_phrase and cost and not is_finished and _runs_over_gap(piece, codes):
                cost, shortfall = cost + STRAY_LETTER, shortfall | TYPO
            if flaws == INFIX:
                cost += INFIX_COST + (0 if is_finished else SHORTENING)
            elif not (is_finished or piece.is_open):
                cost += SHORTENING
            # Of two unfinished words that could claim the same word of a name, the longer goes first.
            level: cython.int = cost + (0 if is_finished else 4 - min(piece.length, 3))
            level = LEVELS - 1 if flaws == INITIALS else level + (LEVELS if flaws == INFIX else 0)
            match: cython.pointer[Match] = self._add(lexicon, term, piece, piece.length, level)
            match.skipped, match.cost, match.flaws = skipped, cost, shortfall
        return 0

    def _find_typos(
        self, lexicon: Lexicon, piece: cython.pointer[Piece], standing: cython.int, typos: cython.int
    ) -> cython.int:
        size: cython.int = min(piece.length, LONG_WORD)
        is_known: cython.bint = standing == KNOWN
        is_phrase: cython.bint = lexicon is self.names.phrases
        limit: cython.int = LIMITS[size]
        open_limit: cython.int = OPEN_LIMITS[size] if piece.is_open and not is_known else 0
        misses: cython.int = 1 if size < 6 or is_phrase else 2 if size < 9 else 3
        if is_known or count_bits(piece.words) > 1:
            limit, open_limit, misses = min(limit, ONE_SLIP), min(open_limit, ONE_SLIP), 1
        sieved: Piece = piece[0]
        if standing == LOST:
            sieved.length = min(piece.length, LOST_HEAD)
            limit, open_limit, misses = LAST_LIMITS[size], 0, min(misses + 1, 3)
        band: cython.int = band_for(limit)
        lexicon.sieve_loosely(
            cython.address(sieved), 1 if limit <= ONE_SLIP or size < 5 else 2, misses, self.candidates
        )
        places = cython.declare(cython.ulonglong[CLASSES])
        mark_places(piece, places)
        strays: cython.int = 2 if limit <= ONE_SLIP else limit // 6 + 1  # letters that only one side has
        i: cython.Py_ssize_t
        for i in range(self.candidates.size):
            term: cython.pointer[Term] = _term(lexicon, self.candidates, i)
            if term.length < piece.length - band or (
                is_phrase and term.head + 2 * term.gap_after_head > piece.length
            ):
                continue
            # Letters in common are far quicker to count than an alignment is to find.
            codes: cython.p_uint = _codes(lexicon, term)
            may_stop_short: cython.bint = is_phrase or (open_limit and _is_close(self.candidates, i))
            if term.length > piece.length + band and not may_stop_short:
                continue
            common: cython.int = count_common(places, codes, min(term.length, piece.length + band))
            if piece.length + term.length - 2 * common > strays and not (
                may_stop_short and piece.length - common <= 1 + (size > 8)
            ):
                continue
            found: Alignment = align(piece, codes, term.length, limit, open_limit, 0)
            if (
                found.length < (MIN_INFIX if piece.words == self.query.all_words else 1)
                or not found.edits
                or (is_phrase and found.length <= term.head)
            ):
                continue
            cost: cython.int = found.cost + (BLEMISH if is_phrase and term.gap_after_head else 0)
            match: cython.pointer[Match] = self._add(lexicon, term, piece, found.length, LEVELS + cost)
            match.cost = cost
            match.flaws = TYPO | (0 if codes[found.length - 1] & ENDS_WORD else UNFINISHED)
            if is_known or cost > DOUBTS[size]:
                match.flaws |= DOUBTFUL
            if found.edits > typos < MAX_TYPOS:  # Two cheap slips may hide a reading with one dear one.
                most: cython.int = typos * TOLL + limit
                if not align(
                    piece, codes, found.length, most, most if match.flaws & UNFINISHED else 0, TOLL
                ).length:
                    match.flaws |= FORBIDDEN
        return 0

    def _add(
        self,
        lexicon: Lexicon,
        term: cython.pointer[Term],
        piece: cython.pointer[Piece],
        length: cython.int,
        level: cython.int,
    ) -> cython.pointer[Match]:
        number: cython.int = self.matches.size
        match: cython.pointer[Match] = cython.cast(cython.pointer[Match], self.matches.push(1))
        i: cython.int
        for i in range(2):
            match.postings[i] = (
                cython.cast(cython.pointer[Posting], lexicon.postings.data) + term.postings[i].start
            )
            match.posting_counts[i] = term.postings[i].size
        match.asked, match.offset, match.length = piece.words, piece.offset, length
        match.words, match.is_short, match.following = 1, piece.is_short, -1
        codes: cython.p_uint = _codes(lexicon, term)
        for i in range(term.head - 1, length - 1):
            match.words += codes[i] & ENDS_WORD != 0

        level = min(level, 2 * LEVELS - 1)
        if self.firsts[level] < 0:
            self.firsts[level] = number
        else:
            cython.cast(cython.pointer[Match], self.matches.data)[self.lasts[level]].following = number
        self.lasts[level] = number
        return match


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _term(lexicon: Lexicon, candidates: Pile, i: cython.Py_ssize_t) -> cython.pointer[Term]:
    number: cython.int = cython.cast(cython.pointer[Candidate], candidates.data)[i].term
    return cython.cast(cython.pointer[Term], lexicon.terms.data) + number


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_close(candidates: Pile, i: cython.Py_ssize_t) -> cython.bint:
    return cython.cast(cython.pointer[Candidate], candidates.data)[i].is_close


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _codes(lexicon: Lexicon, term: cython.pointer[Term]) -> cython.p_uint:
    return cython.cast(cython.p_uint, cython.address(lexicon.vocabulary.letters[0])) + term.first_code


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _runs_over_gap(piece: cython.pointer[Piece], codes: cython.p_uint) -> cython.bint:
    """Whether the term has a gap before the piece's last letter, and the piece has none."""
    return codes[piece.length - 2] & ~piece.codes[piece.length - 2] & BEFORE_GAP


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _blemishes(piece: cython.pointer[Piece], codes: cython.p_uint) -> cython.int:
    """The cost of the accents and spaces that differ, or -1 if a letter does."""
    differing: cython.uint = (piece.codes[piece.length - 1] ^ codes[piece.length - 1]) & (CHARACTER | ACCENT)
    i: cython.int
    for i in range(piece.length - 1):
        differing |= piece.codes[i] ^ codes[i]
    if differing & CHARACTER:
        return -1
    return (BLEMISH if differing & ACCENT else 0) + (BLEMISH if differing & BEFORE_GAP else 0)
