# build: wide
"""The slots that may hold the largest keys, found with vector instructions, so that a heap has few."""

import cython
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.kernels.growth_kernel import Records

from runtime.kernels.buffers import Pointer

LANES = 256


class Shortlist:
    """Scratch. `begin`, write each slot's key to `keys`, `select`, then read `slots[:size]`."""

    def __init__(self) -> None:
        self.records = Records(cython.sizeof(cython.int))

    def begin(self, count: int) -> int:
        """`keys` has room for `count`, rounded up to a multiple of LANES."""
        room = (count + LANES - 1) // LANES * LANES
        self.keys = cython.cast(cython.p_int, self.records.room(2 * room))
        self.slots, self.count = self.keys + room, count
        return 0

    def select(self, wanted: int, allowed: Pointer[int]) -> None:
        """In slot order: the `wanted` largest keys above zero, all that tie with them, and a few more."""
        keys, count, size = self.keys, self.count, 0
        for slot in range(count if allowed else 0):
            keys[slot] *= allowed[slot] != 0
        for slot in range(count, self.slots - keys):
            keys[slot] = 0
        bound = self._bound(wanted)
        for first in range(0, count, 32):
            bits = 0
            for i in range(32):
                passes = (keys + first)[i] >= bound
                bits |= passes << i
            while bits:
                self.slots[size] = first + lowest_one(bits)
                size, bits = size + 1, bits & (bits - 1)
        self.size = size

    def _bound(self, wanted: int) -> int:
        """If `wanted` lanes each hold a key that reaches a bound, so do as many slots."""
        room, maxima = self.slots - self.keys, self.slots
        lanes = min((2 * wanted // LANES + 1) * LANES, room)
        for lane in range(lanes):
            maxima[lane] = 0
        for row in range((room + lanes - 1) // lanes if lanes else 0):
            keys = self.keys + row * lanes
            for lane in range(min(lanes, room - row * lanes)):
                maxima[lane] = max(maxima[lane], keys[lane])
        return kth_largest(maxima, min(lanes, self.count), wanted, wanted // 8)


def kth_largest(keys: Pointer[int], count: int, k: int, slack: int) -> int:
    """A bound, at least 1, that the `k` largest keys reach, and no more than `slack` others but for ties."""
    low = high = 1
    for i in range(count if count > k else 0):
        high = max(high, keys[i])
    while low < high:
        middle, above = high - (high - low) // 2, 0
        for i in range(count):
            above += keys[i] >= middle
        if above < k:
            high = middle - 1
        elif above <= k + slack and slack:
            return middle
        else:
            low = middle
    return low
