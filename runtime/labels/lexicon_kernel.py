# build: wide
"""Terms, the names that hold them, and a sieve that finds the terms that look like a piece of a query.

The sieve's grid has a bit for each term, position and class of letter. A pass along a few of its rows
tests 256 terms an instruction, so prefixes, typos and infixes need no trie and a new term costs a few bits.
"""

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.layout import (
    BEFORE_GAP,
    CHUNK,
    CLASSES,
    ENDS_WORD,
    GRID_DEPTH,
    Candidate,
    Piece,
    Posting,
    Run,
    Term,
    trailing_zeros,
)
from cython.cimports.runtime.labels.pile_kernel import Pile


@cython.final
@cython.cclass
class Lexicon:
    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.terms = Pile(cython.sizeof(Term))
        self.postings = Pile(cython.sizeof(Posting))
        self.grid, self.row_lanes = Pile(8), 0

    def post(
        self, codes: cython.p_uint, length: cython.int, field: cython.int, posting: Posting
    ) -> cython.int:
        term: cython.int = self.vocabulary.intern(cython.cast(cython.p_uchar, codes), 4 * length)
        if term == self.terms.size:
            self._add_term(codes, length)
        run: cython.pointer[Run] = cython.cast(cython.pointer[Term], self.terms.data)[term].postings
        return self._append(run + field, posting)

    def sieve(self, piece: cython.pointer[Piece], skipped: cython.int, candidates: Pile) -> cython.int:
        """List the terms that have the classes of the piece's letters after their first `skipped`."""
        left = cython.declare(cython.ulonglong[CHUNK])
        used: cython.int = (self.terms.size + 63) // 64
        chunk: cython.int
        lane: cython.int
        i: cython.int
        candidates.size = 0
        for chunk in range((used + CHUNK - 1) // CHUNK):
            first: cython.int = chunk * CHUNK
            lanes: cython.int = min(CHUNK, used - first)
            row: cython.p_ulonglong = self._row(piece.codes[0], skipped) + first
            following: cython.p_ulonglong = self._row(
                piece.codes[piece.length > 1], skipped + (piece.length > 1)
            )
            for lane in range(lanes):
                left[lane] = row[lane] & following[first + lane]
            for i in range(2, min(piece.length, GRID_DEPTH - skipped)):
                row = self._row(piece.codes[i], skipped + i) + first
                any_left: cython.ulonglong = 0
                for lane in range(lanes):
                    left[lane] &= row[lane]
                    any_left |= left[lane]
                if not any_left:
                    break
            else:
                _list_terms(left, left, lanes, first, candidates)
        return 0

    def sieve_loosely(
        self, piece: cython.pointer[Piece], reach: cython.int, misses: cython.int, candidates: Pile
    ) -> cython.int:
        """List the terms that have all but `misses` (1 to 3) of the letters within `reach` (1 or 2)."""
        # A term's bit stays set in each while it has missed no more letters than that.
        none = cython.declare(cython.ulonglong[CHUNK])
        one = cython.declare(cython.ulonglong[CHUNK])
        two = cython.declare(cython.ulonglong[CHUNK])
        three = cython.declare(cython.ulonglong[CHUNK])
        used: cython.int = (self.terms.size + 63) // 64
        chunk: cython.int
        lane: cython.int
        i: cython.int
        candidates.size = 0
        for chunk in range((used + CHUNK - 1) // CHUNK):
            first: cython.int = chunk * CHUNK
            lanes: cython.int = min(CHUNK, used - first)
            for lane in range(lanes):
                none[lane] = one[lane] = two[lane] = three[lane] = ~cython.cast(cython.ulonglong, 0)
            for i in range(min(piece.length, GRID_DEPTH - reach)):
                far_left: cython.p_ulonglong = self._row(piece.codes[i], max(0, i - reach)) + first
                left: cython.p_ulonglong = self._row(piece.codes[i], max(0, i - 1)) + first
                here: cython.p_ulonglong = self._row(piece.codes[i], i) + first
                right: cython.p_ulonglong = self._row(piece.codes[i], i + 1) + first
                far_right: cython.p_ulonglong = self._row(piece.codes[i], i + reach) + first
                for lane in range(lanes):
                    has: cython.ulonglong = (
                        far_left[lane] | left[lane] | here[lane] | right[lane] | far_right[lane]
                    )
                    three[lane] = three[lane] & has | two[lane]
                    two[lane] = two[lane] & has | one[lane]
                    one[lane] = one[lane] & has | none[lane]
                    none[lane] &= has
            wanted: cython.p_ulonglong = one
            if misses == 2:
                wanted = two
            elif misses == 3:
                wanted = three
            _list_terms(wanted, one, lanes, first, candidates)
        return 0

    def _row(self, code: cython.uint, position: cython.int) -> cython.p_ulonglong:
        row: cython.Py_ssize_t = code % CLASSES * GRID_DEPTH + position
        return cython.cast(cython.p_ulonglong, self.grid.data) + row * self.row_lanes

    def _add_term(self, codes: cython.p_uint, length: cython.int) -> cython.int:
        number: cython.Py_ssize_t = self.terms.size
        if number == 64 * self.row_lanes:
            self._widen_grid()
        term: cython.pointer[Term] = cython.cast(cython.pointer[Term], self.terms.push(1))
        term.first_code, term.length, term.head = self.vocabulary.starts[number] // 4, length, 1
        while not codes[term.head - 1] & ENDS_WORD:
            term.head += 1
        term.gap_after_head = codes[term.head - 1] & BEFORE_GAP != 0
        i: cython.int
        for i in range(min(length, GRID_DEPTH)):
            self._row(codes[i], i)[number >> 6] |= cython.cast(cython.ulonglong, 1) << (number & 63)
        return 0

    def _widen_grid(self) -> cython.int:
        lanes: cython.Py_ssize_t = 2 * self.row_lanes + 8  # not a power of two, which caches dislike
        grid: Pile = Pile(8)
        grid.push(CLASSES * GRID_DEPTH * lanes)
        row: cython.Py_ssize_t
        for row in range(CLASSES * GRID_DEPTH):
            memcpy(grid.data + 8 * row * lanes, self.grid.data + 8 * row * self.row_lanes, 8 * self.row_lanes)
        self.grid, self.row_lanes = grid, lanes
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
@cython.nogil
@cython.exceptval(-1, check=False)
def _list_terms(
    wanted: cython.p_ulonglong,
    close: cython.p_ulonglong,
    lanes: cython.int,
    first: cython.int,
    candidates: Pile,
) -> cython.int:
    out: cython.pointer[Candidate] = cython.cast(cython.pointer[Candidate], candidates.room(64 * lanes))
    count: cython.int = 0
    lane: cython.int
    for lane in range(lanes):
        left: cython.ulonglong = wanted[lane]
        while left:
            bit: cython.int = trailing_zeros(left)
            out[count] = Candidate((first + lane) * 64 + bit, close[lane] >> bit & 1)
            count += 1
            left &= left - 1
    candidates.size += count
    return 0
