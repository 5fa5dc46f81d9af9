"""Plain typed buffers for kernels, without NumPy. Type codes are `array`'s."""

from __future__ import annotations

import mmap
from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol, Self, TypeVar

    Item = TypeVar("Item")

    class Pointer(Protocol[Item]):
        """What the type checker sees of a C pointer."""

        def __getitem__(self, index: int) -> Item: ...
        def __setitem__(self, index: int, item: Item) -> None: ...
        def __add__(self, items: Any, /) -> Self: ...
else:
    Pointer = list

MAPPED_BYTES = 1 << 18  # a larger buffer would leave a hole in the heap each time that it grew
HUGE_BYTES = 1 << 22
CACHE_LINE = 64


def zeros(code: str, size: int = 0) -> Any:
    return array(code, [0]) * size


def aligned(code: str, size: int) -> Any:
    """Zeros that start on a cache line: a vector that straddles two is read twice as slowly."""
    items = zeros(code, size + CACHE_LINE)
    first = -items.buffer_info()[0] % CACHE_LINE // items.itemsize
    return memoryview(items)[first : first + size]


def counting(size: int) -> Any:
    return array("i", range(size))


def grown(buffer: Any, size: int) -> Any:
    """A zero-padded copy with room for `size` items. It grows by half at least, so appends stay linear."""
    old = memoryview(buffer)
    new = (untouched if old.nbytes > MAPPED_BYTES else aligned)(old.format, max(size, len(old) * 3 // 2))
    memoryview(new)[: len(old)] = old
    return new


def untouched(code: str, size: int, *, is_sparse: bool = False) -> Any:
    """Zeros that take neither time nor memory until their pages are used. Large pages speed random reads.

    :param is_sparse: few of them may ever be used, so a large page would be mostly waste.
    """
    from contextlib import suppress

    pages = mmap.mmap(-1, size * array(code).itemsize, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # the system has none
        pages.madvise(mmap.MADV_HUGEPAGE if len(pages) > HUGE_BYTES and not is_sparse else mmap.MADV_NORMAL)
    return memoryview(pages).cast(code)  # type: ignore[call-overload]
