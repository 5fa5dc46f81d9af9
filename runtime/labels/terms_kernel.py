# mypy: no-warn-return-any
# build: wide
"""Terms with their postings, and a filter that finds the terms that look like a piece of a query.

A grid has a bit for each term, position and class of letter. A pass along a few of its rows tests 256 terms
an instruction, so prefixes, typos and infixes need no trie and a new term costs a few bits.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.structs import (
    CHUNK,
    CLASSES,
    GRID_DEPTH,
    MAX_TERM,
    Candidate,
    Code,
    Piece,
    Posting,
    Run,
    Term,
)

from formats.errors import FormatError
from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

ONE = 1


class TermDictionary:
    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.terms, self.postings = Records(cython.sizeof(Term)), Records(cython.sizeof(Posting))
        self.grid, self.row_lanes = zeros("Q", 1), 0
        self.holes = zeros("i", 32)  # for each room, 1 + the start of a hole, which links to the next

    def post(self, codes: Pointer[int], length: int, field: int, posting: Posting) -> int:
        number = self.vocabulary.intern(cython.cast("unsigned char*", codes), 4 * length)
        if number == self.terms.size:
            self._add_term(codes, length)
        run = cython.address(self.term(number).postings[field])
        if run.size & (run.size - 1) == 0:
            self._widen(run)
        self.postings_of(run[0])[run.size] = posting
        run.size += 1
        return 0

    def sections(self, name: str) -> dict[str, object]:
        """The postings without their spare room, and how many each term has in each field."""
        sizes, postings = zeros("i", 2 * self.terms.size), Records(self.postings.item_bytes)
        for i in range(2 * self.terms.size):
            run = self.term(i // 2).postings[i % 2]
            sizes[i] = run.size
            memcpy(postings.push(run.size), self.postings_of(run), run.size * postings.item_bytes)
        return self.vocabulary.sections(name) | {
            f"{name}.sizes": sizes.base,
            f"{name}.postings": postings.section(),
        }

    def restore(self, saved: Sections, name: str, names: int) -> int:
        self.vocabulary.restore(saved, name)
        sizes, total = saved.take(f"{name}.sizes", "i", 2 * self.vocabulary.size), 0
        for i in range(len(sizes)):
            total += max(0, sizes[i])
        packed = Records(self.postings.item_bytes)
        packed.restore(saved, f"{name}.postings", total)
        postings = cython.cast("Posting*", packed.data)
        for i in range(total):
            if not 0 <= postings[i].name < names:
                raise FormatError(f"section '{name}.postings' points outside the labels")
        for number in range(self.vocabulary.size):
            codes, size = (
                cython.cast("unsigned int*", self.vocabulary.letters_of(number)),
                self.vocabulary.length_of(number),
            )
            if size % 4 or not 0 < size <= 4 * MAX_TERM or not codes[size // 4 - 1] & Code.ENDS_WORD:
                raise FormatError(f"section '{name}.letters' holds something other than terms")
            self._add_term(codes, size // 4)
            for field in range(2):
                run, room = Run(self.postings.size, max(0, sizes[2 * number + field])), 0
                while room < run.size:
                    room = max(1, 2 * room)
                memcpy(self.postings.push(room), postings, run.size * self.postings.item_bytes)
                self.term(number).postings[field], postings = run, postings + run.size
        return 0

    def term(self, number: int) -> Term:
        return cython.cast("Term*", self.terms.data) + number

    def codes(self, term: Term) -> Pointer[int]:
        return cython.cast("unsigned int*", cython.address(self.vocabulary.letters[0])) + term.first_code

    def postings_of(self, run: Run) -> Pointer[Posting]:
        return cython.cast("Posting*", self.postings.data) + run.start

    def row(self, code: int, position: int) -> Pointer[int]:
        return cython.address(self.grid[(code % CLASSES * GRID_DEPTH + position) * self.row_lanes])

    def _widen(self, run: Run) -> int:
        """A run's room is a power of two. A full one moves, and leaves a hole for the next of its size."""
        order = lowest_one(2 * run.size) if run.size else 0
        start = self.holes[order] - 1
        if start >= 0:
            self.holes[order] = self.postings_of(Run(start, 0))[0].name
        else:
            start = self.postings.size
            self.postings.push(ONE << order)
        if run.size:
            memcpy(
                self.postings_of(Run(start, 0)), self.postings_of(run[0]), run.size * self.postings.item_bytes
            )
            self.postings_of(run[0])[0].name, self.holes[order - 1] = self.holes[order - 1], run.start + 1
        run.start = start
        return 0

    def _add_term(self, codes: Pointer[int], length: int) -> int:
        number = self.terms.size
        if number == 64 * self.row_lanes:
            old, old_lanes = self.grid, self.row_lanes
            lanes = old_lanes * 3 // 2 + 8
            self.grid, self.row_lanes = zeros("Q", CLASSES * GRID_DEPTH * lanes), lanes
            for row in range(CLASSES * GRID_DEPTH):
                memcpy(
                    cython.address(self.grid[row * lanes]),
                    cython.address(old[row * old_lanes]),
                    8 * old_lanes,
                )
        self.terms.push(1)
        term = self.term(number)
        term.first_code, term.length, term.head = self.vocabulary.starts[number] // 4, length, 1
        while not codes[term.head - 1] & Code.ENDS_WORD:
            term.head += 1
        term.gap_after_head = codes[term.head - 1] & Code.BEFORE_GAP != 0
        for i in range(min(length, GRID_DEPTH)):
            self.row(codes[i], i)[number >> 6] |= ONE << (number & 63)
        return 0


class TermFilter:
    """Each search gives the first of its `candidates.size` finds."""

    def __init__(self) -> None:
        self.candidates, self.lanes = Records(cython.sizeof(Candidate)), zeros("Q", 4 * CHUNK)

    def exactly(self, terms: TermDictionary, piece: Piece, skipped: int) -> Pointer[Candidate]:
        """The terms that have the classes of the piece's letters after their first `skipped`."""
        left, used, seen = (
            cython.address(self.lanes[0]),
            (terms.terms.size + 63) // 64,
            min(piece.length, GRID_DEPTH - skipped),
        )
        self.candidates.size = 0
        for chunk in range((used + CHUNK - 1) // CHUNK):
            first, lanes = chunk * CHUNK, min(CHUNK, used - chunk * CHUNK)
            source, i, any_left = terms.row(piece.codes[0], skipped) + first, 0, 1
            while any_left and i < seen:  # two more rows at a time, the last perhaps twice
                j, k = min(i + 1, seen - 1), min(i + 2, seen - 1)
                row, following = (
                    terms.row(piece.codes[j], skipped + j) + first,
                    terms.row(piece.codes[k], skipped + k) + first,
                )
                any_left = 0
                for lane in range(lanes):
                    kept = source[lane] & row[lane] & following[lane]
                    left[lane], any_left = kept, any_left | kept
                source, i = left, i + 2 + (k == seen - 1)
            if any_left:
                self._list(left, left, lanes, first)
        return cython.cast("Candidate*", self.candidates.data)

    def loosely(
        self, terms: TermDictionary, codes: Pointer[int], length: int, reach: int, misses: int
    ) -> Pointer[Candidate]:
        """The terms that have all but `misses` (1 to 3) of the letters within `reach` (1 or 2)."""
        # A term's bit stays set in each while it has missed no more letters than that.
        none, used = cython.address(self.lanes[0]), (terms.terms.size + 63) // 64
        one, two, three = none + CHUNK, none + 2 * CHUNK, none + 3 * CHUNK
        self.candidates.size = 0
        for chunk in range((used + CHUNK - 1) // CHUNK):
            first, lanes = chunk * CHUNK, min(CHUNK, used - chunk * CHUNK)
            for missed in range(4):
                memset(none + missed * CHUNK, 0xFF, 8 * lanes)
            for i in range(min(length, GRID_DEPTH - reach)):
                far_left = terms.row(codes[i], max(0, i - reach)) + first
                left = terms.row(codes[i], max(0, i - 1)) + first
                here = terms.row(codes[i], i) + first
                right = terms.row(codes[i], i + 1) + first
                far_right = terms.row(codes[i], i + reach) + first
                for lane in range(lanes):
                    has = far_left[lane] | left[lane] | here[lane] | right[lane] | far_right[lane]
                    three[lane] = three[lane] & has | two[lane]
                    two[lane] = two[lane] & has | one[lane]
                    one[lane] = one[lane] & has | none[lane]
                    none[lane] &= has
            self._list(none + misses * CHUNK, one, lanes, first)
        return cython.cast("Candidate*", self.candidates.data)

    def _list(self, wanted: Pointer[int], close: Pointer[int], lanes: int, first: int) -> int:
        out, count = cython.cast("Candidate*", self.candidates.room(64 * lanes)), 0
        for lane in range(lanes):
            left = wanted[lane]
            while left:
                bit = lowest_one(left)
                out[count] = Candidate((first + lane) * 64 + bit, close[lane] >> bit & 1)
                count += 1
                left &= left - 1
        self.candidates.size += count
        return 0
