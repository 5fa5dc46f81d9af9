# mypy: no-warn-return-any
"""A table of bits with a column for each of many things, so that a pass along a row tests 64 at a time."""

import cython
from cython.cimports.libc.string import memcpy

from runtime.kernels.buffers import Pointer, aligned


class BitGrid:
    """Row `r` is the 64-bit lanes from `bits + r * lanes` on. Their number is a multiple of `step`."""

    def __init__(self, rows: int, step: int) -> None:
        self.rows, self.step, self.lanes, self.bits = rows, step, 0, cython.NULL

    def column(self, number: int) -> Pointer[int]:
        """The lane of the first row that holds a column, which may be the one after the last."""
        if number >= 64 * self.lanes:
            lanes = (self.lanes * 3 // 2 // self.step + 1) * self.step
            words = aligned("Q", self.rows * lanes)
            for row in range(self.rows if self.lanes else 0):
                memcpy(cython.address(words[row * lanes]), self.bits + row * self.lanes, 8 * self.lanes)
            self.words, self.bits, self.lanes = words, cython.address(words[0]), lanes
        return self.bits + number // 64
