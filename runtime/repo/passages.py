"""Cuts a file into the passages that a search returns: declarations, sections and windows of lines."""

import re
from collections.abc import Iterator
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from runtime.repo import parsing
from runtime.repo.declarations import FUNCTION_KINDS, VALUE_KINDS, Declaration
from runtime.repo.languages import language_of
from runtime.repo.sections import sections_in

# Part of a cache's key: raise it when a change cuts or describes the same file differently.
VERSION = 6
WINDOW_LINES = 40
STRIDE_LINES = 30
# A declaration up to this long stays whole. The encoder reads only the first few hundred words of a text.
MAX_WHOLE_LINES = 80
# Shorter constants and fields stay with their neighbours.
MIN_VALUE_LINES = 5
# A longer key is cut around those inside it, as `services` is around each service.
MAX_WHOLE_KEY_LINES = 16

_WHOLE_LINES = {"block": WINDOW_LINES, "key": MAX_WHOLE_KEY_LINES} | dict.fromkeys(
    FUNCTION_KINDS, MAX_WHOLE_LINES
)
_NAMED_THROUGHOUT = (*FUNCTION_KINDS, "block", "section")
_WINDOW = re.compile(rb"((?:.*+\n?){%d})(?:.*+\n?){%d}" % (STRIDE_LINES, WINDOW_LINES - STRIDE_LINES))
# What only closes or divides a block is no reason for a passage.
WORD = re.compile(
    rb"\b(?!(?:end(?:if)?|fi|else|public|protected|private)[:(),]*(?:\n|\Z))\w\w|[\x80-\xff]{2}"
)


class Passage(NamedTuple):
    """A range of bytes, and the number of the declaration that it shows, or -1."""

    start: int
    end: int
    declaration: int


class Split(NamedTuple):
    """:ivar failure: why the file's grammar could not read all of it, or an empty string."""

    passages: list[Passage]
    declarations: list[Declaration]
    failure: str


def split(path: str, source: bytes) -> Split:
    """A file's passages and declarations, both in order."""
    return split_all([(path, source)])[0]


def split_unparsed(source: bytes) -> Split:
    return Split(list(_passages(source, [])), [], "")


def split_all(files: list[parsing.File]) -> list[Split]:
    languages = [language_of(path, source) if source else None for path, source in files]
    readable = [
        bool(language and (language.grammar or language.reader) and len(source) <= language.max_bytes)
        for (_, source), language in zip(files, languages, strict=True)
    ]
    parsed, splits = iter(parsing.parse(list(compress(files, readable)))), []
    for (_, source), language, is_parsed in zip(files, languages, readable, strict=True):
        declarations, failure = next(parsed) if is_parsed else ([], "")
        if language and language.sections:
            declarations = sorted(
                [*sections_in(source, language.sections), *declarations], key=attrgetter("start")
            )
        splits.append(Split(list(_passages(source, declarations)), declarations, failure))
    return splits


def _passages(source: bytes, declarations: list[Declaration]) -> Iterator[Passage]:
    """A short function, block or key stays whole. Anything else is cut around the declarations inside it."""
    position = 0
    around: list[int] = []

    def cut(stop: int) -> Iterator[Passage]:
        nonlocal position
        start, position = position, max(position, stop)
        owner = declarations[around[-1]] if around else None
        # A type's name stands for its head, not for what lies between its methods.
        if not owner or (owner.kind not in _NAMED_THROUGHOUT and start > owner.start):
            yield from _windows(source, start, stop, -1)
        elif source.count(b"\n", start, stop) >= MAX_WHOLE_LINES:
            yield from _windows(source, start, stop, around[-1])
        elif (word := WORD.search(source, start, stop)) or (
            start <= owner.start < stop and owner.kind != "section"
        ):
            if word and start > owner.start:
                start = max(start, source.rfind(b"\n", start, word.start()) + 1)
            yield Passage(start, start + len(source[start:stop].rstrip()), around[-1])

    def close(before: int) -> Iterator[Passage]:
        while around and declarations[around[-1]].end <= before:
            yield from cut(declarations[around[-1]].end)
            around.pop()

    for number, declared in enumerate(declarations):
        is_repeat = around and declarations[around[-1]].start == declared.start
        if declared.start < position or is_repeat or not _stands_alone(declared):
            continue
        yield from close(declared.start)
        yield from cut(min(declared.start, declared.doc_start))
        around.append(number)
        if source.count(b"\n", position, declared.end) < _WHOLE_LINES.get(declared.kind, 0):
            yield from close(declared.end)
    yield from close(len(source))
    yield from cut(len(source))


def _stands_alone(declared: Declaration) -> bool:
    if declared.kind in VALUE_KINDS:
        return declared.end_line - declared.line + 1 >= MIN_VALUE_LINES
    if declared.kind == "section":
        return declared.start < declared.end
    return declared.kind not in ("module", "extension") or declared.doc_start < declared.doc_end


def _windows(source: bytes, start: int, stop: int, declaration: int) -> Iterator[Passage]:
    """Each window starts on the next line that has a word."""
    while word := WORD.search(source, start, stop):
        start = max(start, source.rfind(b"\n", start, word.start()) + 1)
        window = _WINDOW.match(source, start, stop)
        assert window  # The pattern matches the empty string.
        yield Passage(start, start + len(window[0].rstrip()), declaration)
        start = stop if window.end() == stop else window.end(1)
