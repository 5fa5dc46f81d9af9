# mypy: no-warn-return-any
"""Numbers from zero up, seven bits to a byte, the lowest first. A set top bit says that more follow."""

from __future__ import annotations

import cython
from cython.cimports.runtime.kernels.growth_kernel import Records

from runtime.kernels.buffers import Pointer

MAX_BYTES = 5


def write_varints(packed: Records, numbers: Pointer[int], count: int, as_gaps: bool) -> int:
    """:param as_gaps: the numbers rise, so write each less the one before."""
    out, size, previous = cython.cast(cython.p_uchar, packed.room(MAX_BYTES * count)), 0, 0
    for i in range(count):
        number, previous = numbers[i] - previous, numbers[i] * as_gaps
        while number >= 0x80:
            out[size], number = number & 0x7F | 0x80, number >> 7
            size += 1
        out[size] = number
        size += 1
    packed.size += size
    return 0


def read_varints(
    packed: Records, place: int, numbers: Pointer[int], count: int, as_gaps: bool, most: int
) -> int:
    """Read from byte `place`, and return the place after. Even from damaged bytes, none is above `most`."""
    data, end, previous = packed.data, packed.size, 0
    for i in range(count):
        number, shift = previous, 0
        while place < end:
            byte, place = data[place], place + 1
            number, shift = number + ((byte & 0x7F) << shift), (shift + 7) & 31
            if byte < 0x80:
                break
        numbers[i] = min(number, most)
        previous = numbers[i] * as_gaps
    return place
