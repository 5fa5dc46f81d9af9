"""An array of C records that can grow without the GIL. Growing may move it."""

import cython
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memset


@cython.final
@cython.cclass
class Pile:
    def __init__(self, item_bytes: int) -> None:
        self.data, self.size, self.capacity, self.item_bytes = cython.NULL, 0, 0, item_bytes
        self.room(1)

    def __dealloc__(self) -> None:
        free(self.data)

    def room(self, count: cython.Py_ssize_t) -> cython.p_void:
        """Space for `count` items past the end. The caller adds those that it writes to `size`."""
        if self.size + count > self.capacity:
            capacity: cython.Py_ssize_t = max(self.size + count, 2 * self.capacity)
            moved: cython.p_void = realloc(self.data, capacity * self.item_bytes)
            if not moved:
                raise MemoryError
            self.data, self.capacity = cython.cast(cython.p_char, moved), capacity
        return self.data + self.size * self.item_bytes

    def push(self, count: cython.Py_ssize_t) -> cython.p_void:
        """Append zeroed items, and give the first."""
        first: cython.p_void = memset(self.room(count), 0, count * self.item_bytes)
        self.size += count
        return first
