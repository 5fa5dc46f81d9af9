"""Finds Markdown's headings, as CommonMark defines them."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

from runtime.repo.declarations import Declaration
from runtime.repo.recovery import blanked
from runtime.repo.sections import Heading, sections_under

# The library's own option for front matter would also hide any text between two rules further down.
_FRONT_MATTER = re.compile(rb"(---|\+\+\+) *\n(?=\S)(?s:.*?)^(?:\1|\.\.\.) *$", re.MULTILINE)
_ANCHOR = re.compile(r"\{ ?(?:#|/\*)[^{}]*\}$")  # as site generators allow after a title
_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES)


def sections(source: bytes) -> tuple[list[Declaration], int]:
    """Any text is valid Markdown, so no line has an error."""
    return list(sections_under(source, list(_headings(source)))), 0


def _headings(source: bytes) -> Iterator[Heading]:
    front = _FRONT_MATTER.match(source)
    body = blanked(front[0]) + source[front.end() :] if front else source
    # A byte that is not UTF-8 becomes one question mark, which keeps the others in their places.
    text = body.decode(errors="surrogateescape").encode(errors="replace").decode()
    events: Iterator[tuple[Any, Any]] = _PARSER.events_with_range(text)
    for event, place in events:
        if isinstance(event, dict) and isinstance(tag := event.get("Start"), dict) and "Heading" in tag:
            level = tag["Heading"]["level"]
            if title := _title(events, {"End": {"Heading": level}}):
                yield Heading(source.rfind(b"\n", 0, place["start"]) + 1, place["end"], int(level[1]), title)


def _title(events: Iterator[tuple[Any, Any]], end: object) -> str:
    """The words that a reader sees, without markup or the addresses of links."""
    parts = []
    for event, _ in events:
        if event == end:
            break
        parts.append(event.get("Text") or event.get("Code") or "" if isinstance(event, dict) else " ")
    return " ".join(_ANCHOR.sub("", "".join(parts)).split())
