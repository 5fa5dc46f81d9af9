"""Where documents stand in an order, found from the scores without sorting the catalog."""

from __future__ import annotations

import cython
from cython.cimports.libc.float import DBL_MIN
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.kernels.buffers import zeros


@cython.final
@cython.cclass
class Standings:
    """The slots that are present and allowed, by falling score and then by place."""

    scores: cython.const[cython.double][::1]
    places: cython.const[cython.int][::1]
    mask: bytearray | None
    allowed: cython.p_const_uchar

    def __init__(self, scores: object, places: object, mask: bytearray | None) -> None:
        self.scores, self.places, self.mask = scores, places, mask
        if mask is not None:
            self.allowed = mask

    @cython.ccall
    @cython.nogil
    @cython.exceptval(check=False)
    def shows(self, slot: cython.Py_ssize_t) -> cython.bint:
        return self.places[slot] >= 0 and (not self.allowed or self.allowed[slot])

    def leaders(self, limit: cython.Py_ssize_t) -> list[int]:
        """The first slots, of those that score above zero."""
        top: TopK = TopK()
        top.reserve(limit)
        slot: cython.Py_ssize_t
        with cython.nogil:
            top.reset(limit, DBL_MIN)
            for slot in range(self.scores.shape[0]):
                if self.scores[slot] >= top.floor and self.shows(slot):
                    top.offer(self.scores[slot], self.places[slot], slot)
            top.sort()
        return [top.slot(slot) for slot in range(top.size)]

    def ranks(self, slots: set[int]) -> dict[int, int]:
        """The rank, from 1, of each of these slots, best first."""
        top: TopK = TopK()
        top.reserve(len(slots))
        top.reset(len(slots), 0)
        slot: cython.Py_ssize_t
        for slot in slots:
            top.offer(self.scores[slot], self.places[slot], slot)
        top.sort()
        # `between[i]` counts the documents behind the asked slot i - 1, down to and with the asked slot i.
        between: cython.int[::1] = zeros("i", top.size + 1)
        with cython.nogil:
            for slot in range(self.scores.shape[0] if top.size else 0):
                if self.scores[slot] >= top.scores[top.size - 1] and self.shows(slot):
                    between[self._ahead_of(slot, top)] += 1
        ranks = {}
        rank: cython.int = 0
        i: cython.Py_ssize_t
        for i in range(top.size):
            rank += between[i]
            ranks[top.slot(i)] = rank
        return ranks

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _ahead_of(self, slot: cython.Py_ssize_t, top: TopK) -> cython.Py_ssize_t:
        """How many of the sorted `top` come before `slot`."""
        score: cython.double = self.scores[slot]
        low: cython.Py_ssize_t = 0
        high: cython.Py_ssize_t = top.size
        while low < high:
            middle: cython.Py_ssize_t = (low + high) >> 1
            if top.scores[middle] > score or (
                top.scores[middle] == score and self.places[top.slot(middle)] < self.places[slot]
            ):
                low = middle + 1
            else:
                high = middle
        return low
