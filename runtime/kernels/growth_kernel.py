"""Growing a buffer from a kernel: of numbers, or of C records. Growing may move it."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memset

from runtime.kernels.buffers import aligned, grown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from formats.saved_index import Sections


def reserved(buffer: Any, size: int) -> Any:
    """The buffer itself if it has room for `size` numbers, or else a larger copy."""
    if size <= buffer.shape[0]:
        return buffer
    return grown(buffer, size)


class Records:
    """`size` records, from `data` on. It takes the GIL only while it grows."""

    def __init__(self, item_bytes: int) -> None:
        self.size, self.item_bytes = 0, item_bytes
        self._hold(aligned("B", item_bytes))

    def section(self) -> memoryview:
        return memoryview(self.buffer)[: self.size * self.item_bytes]

    def restore(self, saved: Sections, name: str, size: int) -> None:
        self.adopt(saved.take(name, "B", size * self.item_bytes))

    def adopt(self, section: memoryview) -> None:
        if section:
            self._hold(section)
        self.size = len(section) // self.item_bytes

    def room(self, count: int) -> Any:
        """Space for `count` records past the end. The caller adds those that it writes to `size`."""
        needed = (self.size + count) * self.item_bytes
        if needed > self.buffer.shape[0]:
            with cython.gil:
                self._hold(grown(self.buffer, needed))
        return self.data + self.size * self.item_bytes

    def push(self, count: int) -> Any:
        """Append zeroed records, and give the first."""
        first = memset(self.room(count), 0, count * self.item_bytes)
        self.size += count
        return first

    def _hold(self, buffer: Any) -> int:
        self.buffer = buffer
        self.data = cython.address(self.buffer[0])
        return 0
