# mypy: no-warn-return-any
"""Which slots each file has, and where each passage lies in its file."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memset
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.repo.structs import SUMMARIES, Span

from runtime.kernels.buffers import zeros
from runtime.slots import REMOVED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from formats.saved_index import Sections

SPAN_NUMBERS = cython.sizeof(Span) // cython.sizeof(cython.int)


class Layout:
    """File `i` has the slots from `starts[i]`: its summary fields, then its passages.

    :ivar places: for each slot, as an engine wants them: its own number, or REMOVED.
    """

    def __init__(self) -> None:
        self.starts, self.file_of, self.kinds, self.count = zeros("i", 1), zeros("i"), zeros("B", 1), 0
        self.numbers, self.places = zeros("i", 1), zeros("i")

    def add(self, passages: Sequence[int], kinds: bytes) -> int:
        """Add files, given each one's number of passages and kind."""
        first, self.count = self.count, self.count + len(passages)
        self.starts, self.kinds = reserved(self.starts, self.count + 1), reserved(self.kinds, self.count)
        for file in range(first, self.count):
            self.starts[file + 1] = self.starts[file] + SUMMARIES + passages[file - first]
            self.kinds[file] = kinds[file - first]
        end = self.starts[self.count]
        self.file_of, self.places = reserved(self.file_of, end), reserved(self.places, end)
        for file in range(first, self.count):
            for slot in range(self.starts[file], self.starts[file + 1]):
                self.file_of[slot], self.places[slot] = file, slot
        return 0

    def describe(self, file: int, spans: Sequence[int]) -> int:
        """Give an added file's passages their spans, one after another."""
        self.numbers = reserved(self.numbers, self.starts[self.count] * SPAN_NUMBERS)
        start = (self.starts[file] + SUMMARIES) * SPAN_NUMBERS
        self.numbers[start : self.starts[file + 1] * SPAN_NUMBERS] = spans
        return 0

    def spans(self, file: int) -> Sequence[int]:
        """What `describe` was given."""
        return self.numbers[
            (self.starts[file] + SUMMARIES) * SPAN_NUMBERS : self.starts[file + 1] * SPAN_NUMBERS
        ]

    def sections(self) -> dict[str, object]:
        return {"spans": memoryview(self.numbers)[: self.slot_count() * SPAN_NUMBERS]}

    def restore(self, saved: Sections) -> None:
        """After every file has been added. No span is used as an index."""
        self.numbers = saved.take("spans", "i", self.slot_count() * SPAN_NUMBERS)

    def discard(self, file: int) -> None:
        self.kinds[file] = 0
        self.places[self.starts[file] : self.starts[file + 1]] = REMOVED

    def slot_count(self) -> int:
        return self.starts[self.count]

    def slots(self, file: int) -> range:
        return range(self.starts[file], self.starts[file + 1])

    def passages(self, file: int) -> range:
        return range(self.starts[file] + SUMMARIES, self.starts[file + 1])

    def file(self, slot: int) -> int:
        return self.file_of[slot]

    def head(self, slot: int) -> int:
        """The slot of the first passage of the same declaration."""
        return slot - self.span(slot).offset

    def owner(self, slot: int) -> int:
        return self.span(slot).owner

    def file_kinds(self) -> bytes:
        """Each file's kind, or 0 if it is removed."""
        return bytes(memoryview(self.kinds)[: self.count])

    def mask(self, allowed: bytes) -> bytearray:
        """A byte for each slot, set for the passages of the files whose byte is."""
        mask = bytearray(self.starts[self.count] + 1)
        for file in range(self.count):
            if allowed[file]:
                start = self.starts[file] + SUMMARIES
                memset(cython.cast(cython.p_char, mask) + start, 1, self.starts[file + 1] - start)
        return mask

    def span(self, slot: int) -> Span:
        return cython.cast(cython.pointer[Span], cython.address(self.numbers[0])) + slot
