"""Plain typed buffers for kernels, without NumPy. Type codes are `array`'s."""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def zeros(code: str, size: int) -> Any:
    return array(code, [0]) * size


def counting(size: int) -> Any:
    return array("i", range(size))


def grown(buffer: Any, size: int) -> Any:
    """A zero-padded copy with room for `size` items. It grows by half at least, so appends stay linear."""
    old = memoryview(buffer)
    new = zeros(old.format, max(size, len(old) * 3 // 2))
    memoryview(new)[: len(old)] = old
    return new
