"""Checks of stored indexes, which kernels then follow without bounds checks."""

from collections.abc import Sequence

from formats.errors import FormatError


def check_indexes(indexes: Sequence[int], size: int, name: str) -> int:
    """Refuse any index outside 0 to `size` - 1."""
    lowest = highest = 0
    for i in range(len(indexes)):
        lowest, highest = min(lowest, indexes[i]), max(highest, indexes[i])
    if len(indexes) and not 0 <= lowest <= highest < size:
        raise FormatError(f"section {name!r} holds index {lowest or highest}; expected 0 to {size - 1}")
    return 0
