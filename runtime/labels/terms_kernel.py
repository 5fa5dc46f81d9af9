# mypy: no-warn-return-any
# build: wide
"""Terms with their postings, and a filter that finds the terms that look like a piece of a query.

A grid has a bit for each term, position and class of letter, set if the term has such a letter there or next
to it. A pass along a few of its rows tests 256 terms an instruction, so prefixes, typos and infixes need no
trie and a new term costs a few bits. A coarser grid tells what each lane of 64 terms may have: its
trigrams, and its first two and four letters.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.bits import VECTOR_BYTES, count_ones, lowest_one, prefetch
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.grid_kernel import BitGrid
from cython.cimports.runtime.labels.structs import (
    BLOCK,
    CLASSES,
    GRID_DEPTH,
    MAX_TERM,
    Candidate,
    Code,
    Likeness,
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

PLACES = GRID_DEPTH + 2  # rows for each class, from position -1 on
GRAM_BITS, MIXER = 11, 0x9E3779B1
MAX_GRAMS = 10  # of a piece; more would rule out little more
ONE, ALL = 1, 0xFFFFFFFFFFFFFFFF


class TermDictionary:
    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.terms, self.postings = Records(cython.sizeof(Term)), Records(cython.sizeof(Posting))
        self.grid, self.grams = BitGrid((CLASSES + 1) * PLACES, BLOCK), BitGrid(1 << GRAM_BITS, 1)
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

    def near(self, letter_class: int, position: int) -> Pointer[int]:
        """A row of the grid. The class CLASSES marks the terms that have `position` letters at least."""
        return self.grid.bits + (letter_class * PLACES + position + 1) * self.grid.lanes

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
        self.grid.column(number)
        grams, rows = self.grams.column(number // 64), [0] * 64
        self.terms.push(1)
        term = self.term(number)
        term.first_code, term.length, term.head = self.vocabulary.starts[number] // 4, length, 1
        while not codes[term.head - 1] & Code.ENDS_WORD:
            term.head += 1
        term.gap_after_head = codes[term.head - 1] & Code.BEFORE_GAP != 0
        lane, bit, lanes = number // 64, ONE << number % 64, self.grid.lanes
        for i in range(min(length, GRID_DEPTH)):
            word = self.near(codes[i] % CLASSES, i) + lane
            word[-lanes] |= bit
            word[0] |= bit
            word[lanes] |= bit
            self.near(CLASSES, i + 1)[lane] |= bit
        for i in range(_list_grams(codes, length, True, rows)):
            grams[rows[i] * self.grams.lanes] |= ONE << lane % 64
        return 0


class TermFilter:
    """Each search gives the first of its `candidates.size` finds. They are in order, and a few are false."""

    if TYPE_CHECKING:  # C arrays, for scratch
        grams: Pointer[int]
        rows: Pointer[Pointer[int]]
        within: Pointer[int]

    def __init__(self) -> None:
        self.candidates, self.lanes = Records(cython.sizeof(Candidate)), Records(4)

    def narrow(self, terms: TermDictionary, piece: Piece, is_start: bool) -> int:
        """Keep for `exactly` the lanes whose terms may have the piece, or start with it, and count them."""
        used, self.lanes.size = (terms.terms.size + 63) // 64, 0
        grams = _list_grams(piece.codes, min(piece.length, MAX_GRAMS), is_start, self.grams)
        lanes, count = cython.cast("int*", self.lanes.room(used)), 0
        for word in range((used + 63) // 64):
            left = ALL >> max(0, 64 * word + 64 - used)
            for i in range(grams):
                left &= terms.grams.bits[self.grams[i] * terms.grams.lanes + word]
            while left:
                lanes[count] = 64 * word + lowest_one(left)
                count, left = count + 1, left & (left - 1)
        self.lanes.size = count
        return count

    def exactly(self, terms: TermDictionary, piece: Piece, skipped: int) -> Pointer[Candidate]:
        """The terms that have the classes of the piece's letters after their first `skipped`."""
        self.candidates.size = 0
        for number in range(self.lanes.size):
            lane, left = cython.cast("int*", self.lanes.data)[number], ALL
            for i in range(min(piece.length, GRID_DEPTH - skipped)):
                word = terms.near(piece.codes[i] % CLASSES, skipped + i) + lane
                left &= word[-terms.grid.lanes] & word[terms.grid.lanes]
                if i and not left:
                    break
            if left:
                self._list(lane, left, left)
        return self._fetched(terms)

    def loosely(self, terms: TermDictionary, codes: Pointer[int], like: Likeness) -> Pointer[Candidate]:
        """The terms that have most of these letters near their places."""
        letters = min(like.letters, GRID_DEPTH - like.reach)
        for i in range(letters):
            self.rows[2 * i] = terms.near(codes[i] % CLASSES, i - like.reach + 1)
            self.rows[2 * i + 1] = terms.near(codes[i] % CLASSES, i + like.reach - 1)
        long_enough = terms.near(CLASSES, min(max(like.shortest, 1), GRID_DEPTH))
        too_long = terms.near(CLASSES, like.longest + 1 if like.longest < GRID_DEPTH else 0)  # 0 is empty
        any_close = ALL * like.may_go_on
        found, self.candidates.size = [0] * 8, 0
        close, wanted = self.within + BLOCK, self.within + like.misses * BLOCK
        for block in range((terms.terms.size + 64 * BLOCK - 1) // (64 * BLOCK)):
            first, any_wanted = block * BLOCK, 0
            _count_misses(self.rows, letters, first, self.within)
            for lane in range(BLOCK):
                fits = long_enough[first + lane] & (~too_long[first + lane] | close[lane] & any_close)
                found[lane] = wanted[lane] & fits
                any_wanted |= (ONE if found[lane] else 0) << lane
            while any_wanted:
                lane, any_wanted = lowest_one(any_wanted), any_wanted & (any_wanted - 1)
                self._list(first + lane, found[lane], close[lane])
        return self._fetched(terms)

    def _fetched(self, terms: TermDictionary) -> Pointer[Candidate]:
        """In a loop of their own, the waits for the candidates' letters overlap."""
        candidates = cython.cast("Candidate*", self.candidates.data)
        for i in range(self.candidates.size):
            prefetch(terms.codes(terms.term(candidates[i].term)))
        return candidates

    def _list(self, lane: int, wanted: int, close: int) -> int:
        out = cython.cast("Candidate*", self.candidates.room(64))
        self.candidates.size += count_ones(wanted)
        while wanted:
            bit = lowest_one(wanted)
            out[0] = Candidate(64 * lane + bit, close >> bit & 1)
            out, wanted = out + 1, wanted & (wanted - 1)
        return 0


def _count_misses(rows: Pointer[Pointer[int]], letters: int, first: int, within: Pointer[int]) -> None:
    """Write four blocks: the terms that miss no letter, and up to 1, 2 and 3. A letter is two rows."""
    span = BLOCK if VECTOR_BYTES == 64 else BLOCK // 2  # the lanes of one register
    for turn in range(BLOCK // span):
        none, one, two, three = [ALL] * 8, [ALL] * 8, [ALL] * 8, [ALL] * 8
        for i in range(letters):
            left, right = rows[2 * i] + first + turn * span, rows[2 * i + 1] + first + turn * span
            for lane in range(span):
                has = left[lane] | right[lane]
                three[lane] = three[lane] & has | two[lane]
                two[lane] = two[lane] & has | one[lane]
                one[lane] = one[lane] & has | none[lane]
                none[lane] &= has
        out = within + turn * span
        memcpy(out, none, 8 * span)
        memcpy(out + BLOCK, one, 8 * span)
        memcpy(out + 2 * BLOCK, two, 8 * span)
        memcpy(out + 3 * BLOCK, three, 8 * span)


def _list_grams(codes: Pointer[int], length: int, is_start: bool, rows: Pointer[int]) -> int:
    """Write the rows of the coarse grid for these letters, and count them."""
    window = count = 0
    for i in range(length):
        window = window * CLASSES + codes[i] % CLASSES
        if i >= 2:
            rows[count], count = _gram_row(window % (CLASSES * CLASSES * CLASSES)), count + 1
        if is_start and i in (1, 3):
            rows[count], count = _gram_row(~window), count + 1
    return count


def _gram_row(gram: int) -> int:
    return gram * MIXER >> 32 - GRAM_BITS
