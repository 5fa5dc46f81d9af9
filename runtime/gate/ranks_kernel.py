"""Where documents stand in an order, found from the scores without sorting the catalog."""

from collections.abc import Sequence

import cython
from cython.cimports.libc.float import DBL_MIN
from cython.cimports.runtime.kernels.checks_kernel import mask_pointer
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.kernels.buffers import zeros


class Ranks:
    """The slots that are present and allowed, by falling score and then by place."""

    def __init__(self, scores: Sequence[float], places: Sequence[int], mask: bytearray | None) -> None:
        self.scores, self.places, self.mask, self.allowed = scores, places, mask, mask_pointer(mask)

    def shows(self, slot: int) -> bool:
        return self.places[slot] >= 0 and (not self.allowed or self.allowed[slot] != 0)

    def top(self, limit: int) -> list[int]:
        """The first slots, of those that score above zero."""
        top = TopK()
        top.reserve(limit)
        with cython.nogil:
            top.reset(limit, DBL_MIN)
            for slot in range(len(self.scores)):
                if self.scores[slot] >= top.floor and self.shows(slot):
                    top.offer(self.scores[slot], self.places[slot], slot)
            top.sort()
        return [top.slot(i) for i in range(top.size)]

    def ranks(self, slots: set[int]) -> dict[int, int]:
        """The rank, from 1, of each of these slots, best first."""
        top = TopK()
        top.reserve(len(slots))
        top.reset(len(slots), 0)
        for slot in slots:
            top.offer(self.scores[slot], self.places[slot], slot)
        top.sort()
        # `between[i]` counts the documents behind the asked slot i - 1, down to and with the asked slot i.
        between = zeros("i", top.size + 1)
        with cython.nogil:
            for slot in range(len(self.scores) if top.size else 0):
                if self.scores[slot] >= top.scores[top.size - 1] and self.shows(slot):
                    between[self._ahead_of(slot, top)] += 1
            for i in range(top.size):
                between[i + 1] += between[i]
        return {top.slot(i): between[i] for i in range(top.size)}

    def _ahead_of(self, slot: int, top: TopK) -> int:
        """How many of the sorted `top` come before `slot`."""
        score, low, high = self.scores[slot], 0, top.size
        while low < high:
            middle = (low + high) >> 1
            is_earlier = self.places[top.slot(middle)] < self.places[slot]
            if top.scores[middle] > score or (top.scores[middle] == score and is_earlier):
                low = middle + 1
            else:
                high = middle
        return low
