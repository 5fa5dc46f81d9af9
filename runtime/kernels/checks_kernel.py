"""Checks of stored indexes, which kernels then follow without bounds checks."""

import cython

from formats.errors import FormatError


def check_indexes(indexes: cython.const[cython.int][::1], size: cython.Py_ssize_t, name: str) -> None:
    """Refuse any index outside 0 to `size` - 1."""
    largest: cython.uint = 0  # a negative index is a huge unsigned one
    i: cython.Py_ssize_t
    for i in range(indexes.shape[0]):
        largest = max(largest, cython.cast(cython.uint, indexes[i]))
    if indexes.shape[0] and largest >= size:
        raise FormatError(f"section {name!r} holds index {largest}; expected less than {size}")
