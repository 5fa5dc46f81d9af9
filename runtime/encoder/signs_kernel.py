# mypy: no-warn-return-any
# build: wide
"""The first pass of a search by meaning: the slots whose signs agree with a query's in the most columns.

Signs are stored by column. A block of slots has a line of LINE words for each column, with one bit a slot,
and then an empty line. A search reads only the lines of the query's strong columns, and adds them up as a
circuit would: *plane* k holds bit k of every slot's count. That needs no instruction for counting bits, so
it runs at the full width of any processor's vectors.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.structs import BLOCK_SLOTS, LINE, PLANES, Line
from cython.cimports.runtime.kernels.bits import VECTOR_BYTES, as_bits, count_ones, lowest_one
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.shortlist_kernel import kth_largest

from runtime.kernels.buffers import Pointer

TYPE_CHECKING = False
if TYPE_CHECKING:
    Ints = Pointer[int]

ONE = 1


def sign_words(slots: int, width: int) -> int:
    """The room that the signs of this many slots take."""
    return (slots + BLOCK_SLOTS - 1) // BLOCK_SLOTS * (width + 1) * LINE


def put_signs(signs: Ints, slot: int, codes: Ints, width: int) -> None:
    """Set a new slot's bit in each column where its code is negative."""
    words = signs + sign_words(slot - slot % BLOCK_SLOTS, width) + slot % BLOCK_SLOTS // 64
    for column in range(width):
        is_negative = codes[column] < 0
        words[column * LINE] |= is_negative << slot % 64


class SignScan:
    """Scratch for one search at a time: `aim`, `count`, then `select`."""

    if TYPE_CHECKING:  # C arrays
        lines: Line
        carry_lines: Line

    def __init__(self) -> None:
        self.bit_records = Records(LINE * cython.sizeof(cython.ulonglong))
        self.list_records = Records(cython.sizeof(cython.int))

    def aim(self, codes: Ints, width: int, weak: int) -> None:
        """List the query's columns that are larger than `weak`, and empty lines up to a multiple of eight."""
        strong = 0
        for column in range(width):
            self.lines[strong].start, self.lines[strong].flip = column * LINE, ~(codes[column] >> 7)
            strong += max(codes[column], -codes[column]) > weak
        while strong % 8 or not strong:
            self.lines[strong].start, self.lines[strong].flip = width * LINE, 0
            strong += 1
        self.width, self.strong = width, strong
        for line in range((strong + 63) // 64 * 8):
            self.carry_lines[line].start = line * LINE

    def count(self, signs: Ints, size: int) -> int:
        """Fill each block's planes, three at a time. What overflows three is added up for the next."""
        self.size, self.blocks = size, (size + BLOCK_SLOTS - 1) // BLOCK_SLOTS
        room = self.bit_records.room(self.blocks * (PLANES + 2) + self.strong // 8 + 8)
        self.planes = cython.cast(cython.p_ulonglong, room)
        self.above = self.planes + self.blocks * PLANES * LINE
        self.tied = self.above + self.blocks * LINE
        carries = self.tied + self.blocks * LINE
        for block in range(self.blocks):
            planes, count = self.planes + block * PLANES * LINE, self.strong // 8
            _add_lines(signs + block * (self.width + 1) * LINE, self.lines, count, planes, carries)
            self.depth = 3
            while self.strong >> self.depth:
                memset(carries + count * LINE, 0, 7 * LINE * cython.sizeof(cython.ulonglong))
                count = (count + 7) // 8
                _add_lines(carries, self.carry_lines, count, planes + self.depth * LINE, carries)
                self.depth += 3
        return 0

    def select(self, allowed: Ints, places: Ints, limit: int, slots: Ints) -> int:
        """Write the slots that `ItemVectors.nearest` describes, and give their number."""
        listed = self._narrow(allowed, limit)
        found = cython.cast(cython.p_int, self.list_records.room(2 * listed + 1))
        keys, listed = found + listed, 0
        for word in range(self.blocks * LINE):
            bits = self.above[word] | self.tied[word]
            while bits:
                bit, bits = lowest_one(bits), bits & (bits - 1)
                found[listed] = slot = 64 * word + bit
                place = places[slot] if places else slot
                keys[listed] = INT_MAX if self.above[word] >> bit & 1 else INT_MAX - 1 - place
                listed += 1
        room, kept = limit + limit // 2, 0
        bound = kth_largest(keys, listed, room, 0)
        for index in range(listed):
            if keys[index] >= bound and kept < room:
                slots[kept] = found[index]
                kept += 1
        return kept

    def _narrow(self, allowed: Ints, limit: int) -> int:
        """Mark the slots `tied` with the last of the best `limit` and those `above` it, and count both."""
        above, tied, ahead, listed = self.above, self.tied, 0, 0
        for word in range(self.blocks * LINE):
            above[word] = 0
            tied[word] = _allowed_bits(allowed + 64 * word if allowed else allowed, self.size - 64 * word)
        for plane in range(self.depth - 1, -1, -1):
            ones = 0
            for block in range(self.blocks):
                bits = self.planes + (block * PLANES + plane) * LINE
                for word in range(LINE):
                    ones += count_ones(tied[block * LINE + word] & bits[word])
            all_fit = -1 if ahead + ones < limit else 0  # then they are in, and the others stay tied
            ahead += ones & all_fit
            for block in range(self.blocks if ones else 0):
                bits = self.planes + (block * PLANES + plane) * LINE
                for word in range(LINE):
                    above[block * LINE + word] |= tied[block * LINE + word] & bits[word] & all_fit
                    tied[block * LINE + word] &= bits[word] ^ all_fit
        for word in range(self.blocks * LINE):
            listed += count_ones(tied[word])
        return ahead + listed


def _add_lines(bits: Ints, lines: Line, groups: int, planes: Ints, carries: Ints) -> None:
    """Add groups of eight lines into three planes. Each group carries a line of eights (Harley and Seal)."""
    span = LINE if VECTOR_BYTES == 64 else LINE // 2  # the words whose sums fit in registers
    for turn in range(LINE // span):
        first, size = turn * span, span * cython.sizeof(cython.ulonglong)
        ones, twos, fours, eights, part = [0] * 8, [0] * 8, [0] * 8, [0] * 8, bits + first
        for group in range(groups):
            eight = lines + 8 * group
            for word in range(span):
                one, two_a = _add(ones[word], _read(part, eight, word), _read(part, eight + 1, word))
                one, two_b = _add(one, _read(part, eight + 2, word), _read(part, eight + 3, word))
                two, four_a = _add(twos[word], two_a, two_b)
                one, two_a = _add(one, _read(part, eight + 4, word), _read(part, eight + 5, word))
                ones[word], two_b = _add(one, _read(part, eight + 6, word), _read(part, eight + 7, word))
                twos[word], four_b = _add(two, two_a, two_b)
                fours[word], eights[word] = _add(fours[word], four_a, four_b)
            memcpy(carries + group * LINE + first, eights, size)
        memcpy(planes + first, ones, size)
        memcpy(planes + LINE + first, twos, size)
        memcpy(planes + 2 * LINE + first, fours, size)


def _read(bits: Ints, line: Line, word: int) -> int:
    return (bits + line.start)[word] ^ line.flip


def _add(first: int, second: int, third: int) -> tuple[int, int]:
    """The sum and the carry of each three bits."""
    odd = second ^ third
    return first ^ odd, (second & third) | (first & odd)


def _allowed_bits(allowed: Ints, count: int) -> int:
    """A bit for each of up to 64 bytes that is not zero, or for each at all if they are NULL."""
    if not allowed or count <= 0:
        return (ONE << max(count, 0)) - 1 if count < 64 else ~(ONE - 1)
    flags = [0] * 64
    for index in range(min(count, 64)):
        flags[index] = allowed[index] != 0
    return as_bits(flags)
