# build: wide
"""Terms, the names that hold them, and a sieve that finds the terms that look like a piece of a query.

The sieve's grid has a bit for each term, position and class of letter. One pass over a few of its rows
tests 512 terms at a time, so prefixes, typos and infixes need no trie and a new term costs a few bits.
"""

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.layout import (
    BEFORE_GAP,
    ENDS_WORD,
    GRID_DEPTH,
    LANES,
    Candidate,
    Piece,
    Posting,
    Run,
    Term,
    trailing_zeros,
)
from cython.cimports.runtime.labels.pile_kernel import Pile

CLASSES = cython.declare(cython.int, 32)  # a letter's class is its low five bits, which tell a to z apart
# One spare row keeps the same row of neighbouring blocks out of the same cache set.
BLOCK_WORDS = cython.declare(cython.Py_ssize_t, (CLASSES * GRID_DEPTH + 1) * LANES)


def alphabet(codes: cython.p_uint, length: cython.int) -> cython.uint:
    classes: cython.uint = 0
    i: cython.int
    for i in range(length):
        classes |= cython.cast(cython.uint, 1) << (codes[i] & 31)
    return classes


@cython.final
@cython.cclass
class Lexicon:
    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.terms = Pile(cython.sizeof(Term))
        self.postings = Pile(cython.sizeof(Posting))
        self.grid = Pile(BLOCK_WORDS * 8)

    def post(
        self, codes: cython.p_uint, length: cython.int, field: cython.int, posting: Posting
    ) -> cython.int:
        term: cython.int = self.vocabulary.intern(cython.cast(cython.p_uchar, codes), 4 * length)
        if term == self.terms.size:
            self._add_term(codes, length)
        run: cython.pointer[Run] = cython.cast(cython.pointer[Term], self.terms.data)[term].postings
        return self._append(run + field, posting)

    def sieve(
        self,
        piece: cython.pointer[Piece],
        skipped: cython.int,
        reach: cython.int,
        misses: cython.int,
        candidates: Pile,
    ) -> cython.int:
        """List the terms that lack at most `misses` (0 to 3) of the piece's letters near their positions.

        A letter is sought within `reach` of its position, counted from after a term's first `skipped`.
        """
        # In row n of `lacking`, a term's bit is set once it lacks more than n letters.
        lacking = cython.declare(cython.ulonglong[32])  # four rows of LANES
        tested: cython.int = min(piece.length, GRID_DEPTH - skipped - reach)
        block: cython.Py_ssize_t
        lane: cython.int
        i: cython.int
        candidates.size = 0
        for block in range(self.grid.size):
            rows: cython.p_ulonglong = cython.cast(cython.p_ulonglong, self.grid.data) + block * BLOCK_WORDS
            for lane in range(4 * LANES):
                lacking[lane] = 0
            for i in range(tested):
                first: cython.int = max(0, i - reach)
                row: cython.int = (piece.codes[i] & 31) * GRID_DEPTH + skipped + first
                if not _count_lacking(rows + row * LANES, i + reach + 1 - first, lacking, misses):
                    break
            else:
                _list_survivors(lacking, misses, block * LANES * 64, candidates)
        return 0

    def _add_term(self, codes: cython.p_uint, length: cython.int) -> cython.int:
        number: cython.Py_ssize_t = self.terms.size
        if number % (64 * LANES) == 0:
            self.grid.push(1)
        term: cython.pointer[Term] = cython.cast(cython.pointer[Term], self.terms.push(1))
        term.first_code = self.vocabulary.starts[number] // 4
        term.alphabet, term.length, term.head = alphabet(codes, length), length, 1
        while not codes[term.head - 1] & ENDS_WORD:
            term.head += 1
        term.gap_after_head = codes[term.head - 1] & BEFORE_GAP != 0
        column: cython.p_ulonglong = cython.cast(cython.p_ulonglong, self.grid.data)
        column += (self.grid.size - 1) * BLOCK_WORDS + number // 64 % LANES
        i: cython.int
        for i in range(min(length, GRID_DEPTH)):
            column[((codes[i] & 31) * GRID_DEPTH + i) * LANES] |= cython.cast(cython.ulonglong, 1) << (
                number % 64
            )
        return 0

    def _append(self, run: cython.pointer[Run], posting: Posting) -> cython.int:
        """A run's room is a power of two. A full one moves to the end, so each stays contiguous."""
        if run.size & (run.size - 1) == 0:
            room: cython.int = max(1, 2 * run.size)
            moved: cython.p_void = self.postings.room(room)
            old: cython.p_char = self.postings.data + run.start * self.postings.item_bytes
            memcpy(moved, old, run.size * self.postings.item_bytes)
            run.start = self.postings.size
            self.postings.size += room
        cython.cast(cython.pointer[Posting], self.postings.data)[run.start + run.size] = posting
        run.size += 1
        return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count_lacking(
    rows: cython.p_ulonglong, row_count: cython.int, lacking: cython.p_ulonglong, misses: cython.int
) -> cython.bint:
    """Count one letter against the terms that have it in none of the rows. False when no term is left."""
    lacks = cython.declare(cython.ulonglong[LANES])
    lane: cython.int
    row: cython.int
    for lane in range(LANES):
        lacks[lane] = ~rows[lane]
    for row in range(1, row_count):
        for lane in range(LANES):
            lacks[lane] &= ~rows[row * LANES + lane]
    for row in range(misses, 0, -1):
        for lane in range(LANES):
            lacking[row * LANES + lane] |= lacking[(row - 1) * LANES + lane] & lacks[lane]
    left: cython.ulonglong = 0
    for lane in range(LANES):
        lacking[lane] |= lacks[lane]
    for lane in range(LANES):
        left |= ~lacking[misses * LANES + lane]
    return left != 0


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _list_survivors(
    lacking: cython.p_ulonglong, misses: cython.int, first_term: cython.int, candidates: Pile
) -> cython.int:
    out: cython.pointer[Candidate] = cython.cast(cython.pointer[Candidate], candidates.room(64 * LANES))
    count: cython.int = 0
    lane: cython.int
    for lane in range(LANES):
        left: cython.ulonglong = ~lacking[misses * LANES + lane]
        while left:
            bit: cython.int = trailing_zeros(left)
            missed: cython.int = (lacking[lane] >> bit & 1) + (lacking[LANES + lane] >> bit & 1)
            out[count] = Candidate(
                first_term + lane * 64 + bit, missed + (lacking[2 * LANES + lane] >> bit & 1)
            )
            count += 1
            left &= left - 1
    candidates.size += count
    return 0
