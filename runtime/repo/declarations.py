"""What a source file declares."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

FUNCTION_KINDS = ("function", "prototype")
VALUE_KINDS = ("constant", "variable", "key")


class Declaration(NamedTuple):
    """A name and where it is declared. Lines count from 1, and the other numbers are byte offsets.

    :ivar name: empty for a function that has none, such as a callback.
    :ivar kind: function, prototype, type, module, extension, constant, variable or section;
        or in configuration, a key, or a block such as a Terraform resource.
    :ivar container: the types and modules around it, joined by dots.
    :ivar line: the line of the name.
    :ivar doc_start: the start of its doc comment, which may be before it, inside it or empty.
    """

    name: str
    kind: str
    container: str
    line: int
    end_line: int
    start: int
    end: int
    doc_start: int
    doc_end: int

    def doc(self, source: bytes) -> bytes:
        """The doc comment as written, markers included."""
        return source[self.doc_start : self.doc_end]

    def code(self, source: bytes) -> bytes:
        """The declaration without its doc comment."""
        if not self.start <= self.doc_start < self.doc_end <= self.end:
            return source[self.start : self.end]
        return (source[self.start : self.doc_start].rstrip() + source[self.doc_end : self.end]).lstrip()


class LineIndex:
    """The lines of a source, counted from 1."""

    def __init__(self, source: bytes) -> None:
        self._starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def number(self, position: int) -> int:
        return bisect_right(self._starts, position)

    def start(self, position: int) -> int:
        """Where the line that holds a position starts."""
        return self._starts[self.number(position) - 1]

    def declaration(self, path: list[str], kind: str, start: int, end: int, doc_start: int) -> Declaration:
        """One that is named on its first line, by the last of `path`."""
        line, end_line = self.number(start), self.number(max(start, end - 1))
        return Declaration(path[-1], kind, ".".join(path[:-1]), line, end_line, start, end, doc_start, start)
