# mypy: no-warn-return-any
"""What kernels follow without bounds checks: stored indexes, once checked, and masks."""

from collections.abc import Sequence

import cython

from formats.errors import FormatError
from runtime.kernels.buffers import Pointer


def check_indexes(indexes: Sequence[int], size: int, name: str) -> int:
    """Refuse any index outside 0 to `size` - 1."""
    lowest = highest = 0
    for i in range(len(indexes)):
        lowest, highest = min(lowest, indexes[i]), max(highest, indexes[i])
    if len(indexes) and not 0 <= lowest <= highest < size:
        raise FormatError(f"section {name!r} holds index {lowest or highest}; expected 0 to {size - 1}")
    return 0


def mask_pointer(mask: bytearray | None) -> Pointer[int]:
    """A mask's bytes, valid while it lives, or NULL for none."""
    if mask is None:
        return cython.NULL
    return cython.cast(cython.p_const_uchar, mask)
