"""What a source file declares."""

from typing import NamedTuple

FUNCTION_KINDS = ("function", "prototype")
VALUE_KINDS = ("constant", "variable")


class Declaration(NamedTuple):
    """A name and where it is declared. Lines count from 1, and the other numbers are byte offsets.

    :ivar name: empty for a function that has none, such as a callback.
    :ivar kind: function, prototype, type, module, extension, constant, variable or section.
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
