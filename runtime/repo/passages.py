"""Cuts a file into the passages that a search returns: functions, and windows of lines elsewhere."""

import re
from array import array
from collections.abc import Iterator

from runtime.repo.languages import language_of

WINDOW_LINES = 40
STRIDE_LINES = 30
# A function up to this long stays whole. The encoder reads only the first few hundred words of a text.
MAX_FUNCTION_LINES = 80

_WINDOW = re.compile(rb"((?:.*+\n?){%d})(?:.*+\n?){%d}" % (STRIDE_LINES, WINDOW_LINES - STRIDE_LINES))
_WORD = re.compile(rb"[\w\x80-\xff]{2}")


def find_bounds(path: str, source: bytes, *, by_function: bool) -> bytes:
    """Where each passage starts and ends, as pairs of unsigned 32-bit byte offsets."""
    bounds = array("I")
    position = 0
    for start, end in _functions(path, source) if by_function else ():
        bounds.extend(_windows(source, position, start))
        if source.count(b"\n", start, end) < MAX_FUNCTION_LINES:
            bounds.extend((start, end))
        else:
            bounds.extend(_windows(source, start, end))
        position = end
    bounds.extend(_windows(source, position, len(source)))
    return bounds.tobytes()


def _functions(path: str, source: bytes) -> Iterator[tuple[int, int]]:
    if language := language_of(path):
        # Imported here: a search of an unchanged tree needs no parser.
        from runtime.repo.functions import split_functions

        for function in split_functions(source, language):
            yield min(function.start, function.doc_start), function.end


def _windows(source: bytes, start: int, stop: int) -> Iterator[int]:
    """Each window starts on the next line that has a word."""
    while word := _WORD.search(source, start, stop):
        start = max(start, source.rfind(b"\n", start, word.start()) + 1)
        window = _WINDOW.match(source, start, stop)
        assert window  # The pattern matches the empty string.
        yield from (start, start + len(window[0].rstrip()))
        start = stop if window.end() == stop else window.end(1)
