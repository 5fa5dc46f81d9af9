"""Cuts a file into the passages that a search returns: functions, and windows of lines elsewhere."""

import re
from array import array
from collections.abc import Iterator
from typing import NamedTuple

from runtime.repo import parsing
from runtime.repo.declarations import FUNCTION_KINDS, Declaration

WINDOW_LINES = 40
STRIDE_LINES = 30
# A function up to this long stays whole. The encoder reads only the first few hundred words of a text.
MAX_FUNCTION_LINES = 80

_WINDOW = re.compile(rb"((?:.*+\n?){%d})(?:.*+\n?){%d}" % (STRIDE_LINES, WINDOW_LINES - STRIDE_LINES))
_WORD = re.compile(rb"[\w\x80-\xff]{2}")


class Passage(NamedTuple):
    """A range of bytes, and the number of the declaration that it shows, or -1."""

    start: int
    end: int
    declaration: int


class Split(NamedTuple):
    """:ivar failure: why the file was cut into plain windows although its language is known, if it was."""

    passages: list[Passage]
    declarations: list[Declaration]
    failure: str


def split(path: str, source: bytes, *, parse: bool = True) -> Split:
    """A file's passages and declarations, both in order."""
    try:
        declarations, failure = parsing.parse(path, source) if parse else [], ""
    except parsing.ParseError as error:
        declarations, failure = [], str(error)
    return Split(list(_passages(source, declarations)), declarations, failure)


def find_bounds(path: str, source: bytes, *, by_function: bool) -> bytes:
    """Where each passage starts and ends, as pairs of unsigned 32-bit byte offsets."""
    passages = split(path, source, parse=by_function).passages
    return array("I", [offset for passage in passages for offset in passage[:2]]).tobytes()


def _passages(source: bytes, declarations: list[Declaration]) -> Iterator[Passage]:
    position = 0
    for number, declared in enumerate(declarations):
        if declared.kind in FUNCTION_KINDS:
            start = min(declared.start, declared.doc_start)
            yield from _windows(source, position, start, -1)
            if source.count(b"\n", start, declared.end) < MAX_FUNCTION_LINES:
                yield Passage(start, declared.end, number)
            else:
                yield from _windows(source, start, declared.end, number)
            position = declared.end
    yield from _windows(source, position, len(source), -1)


def _windows(source: bytes, start: int, stop: int, declaration: int) -> Iterator[Passage]:
    """Each window starts on the next line that has a word."""
    while word := _WORD.search(source, start, stop):
        start = max(start, source.rfind(b"\n", start, word.start()) + 1)
        window = _WINDOW.match(source, start, stop)
        assert window  # The pattern matches the empty string.
        yield Passage(start, start + len(window[0].rstrip()), declaration)
        start = stop if window.end() == stop else window.end(1)
