"""Divides a manual by its headings, and a notebook by its cells."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from runtime.repo.declarations import Declaration

# In reStructuredText. A title may have a line above it too.
_UNDERLINED = re.compile(
    rb"""(?:\A|(?<=\n\n)) (?:[-=~^*\#]{3,}+\n[ ]*+)? (?P<title>[^\s|>*-].*+) \n
    (?P<rule>[-=~^*\#])(?P=rule){2,}+ [ ]*+$""",
    re.MULTILINE | re.VERBOSE,
)
_CELL = re.compile(rb"^# %%(?: \[md\](?:(?=\n#+ (.{1,200}))|))?", re.MULTILINE)
_CELL_SOURCE = re.compile(rb'\n {1,8}"source": ')
_MAX_TITLE_CHARACTERS = 200
_MAX_PADDED_LINES = 500_000


class Heading(NamedTuple):
    """Its range of bytes, and its title. It contains the headings of higher levels after it."""

    start: int
    end: int
    level: int
    title: str


def sections_in(source: bytes, divider: str) -> Iterator[Declaration]:
    """The sections between underlined `headings`, or a notebook's `cells`."""
    return sections_under(source, list(_underlined(source) if divider == "headings" else _cells(source)))


def sections_under(source: bytes, headings: list[Heading]) -> Iterator[Declaration]:
    """Each section reaches to the next one, and its container is the headings above it.

    A heading without text is an empty section, and leads the next one as a doc comment would.
    """
    line, counted_to, lead = 1, 0, None
    above: dict[int, str] = {}
    for number, (start, heading_end, level, title) in enumerate(headings, 1):
        above = {outer: name for outer, name in above.items() if outer < level}
        container, above[level] = ".".join(above.values()), title[:_MAX_TITLE_CHARACTERS]
        stop = headings[number].start if number < len(headings) else len(source)
        has_text = source[heading_end:stop].strip()
        end = start + len(source[start:stop].rstrip()) if has_text else start
        line += source.count(b"\n", counted_to, start)
        counted_to, lead = start, start if lead is None else lead
        end_line = line + source.count(b"\n", start, end)
        yield Declaration(above[level], "section", container, line, end_line, start, end, lead, start)
        lead = None if has_text else lead


def _underlined(source: bytes) -> Iterator[Heading]:
    levels: dict[bytes, int] = {}  # An underline's level is its order of appearance.
    for match in _UNDERLINED.finditer(source):
        level = levels.setdefault(match["rule"], len(levels) + 1)
        yield Heading(*match.span(), level, match["title"].rstrip().decode(errors="replace"))


def _cells(source: bytes) -> Iterator[Heading]:
    for number, match in enumerate(_CELL.finditer(source), 1):
        yield Heading(*match.span(), 1, match[1].decode(errors="replace") if match[1] else f"cell {number}")


def notebook_text(content: bytes) -> bytes:
    """A notebook's cells without their outputs, each under a `# %%` line; empty if it is damaged.

    Blank lines keep the text on the lines that it has in the file, as Jupyter writes it.
    """
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(content)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return b""
    gaps = [part.count(b"\n") + 1 for part in _CELL_SOURCE.split(content)[:-1]]
    if len(gaps) != len(cells) or sum(gaps) > _MAX_PADDED_LINES:
        gaps = [0] * len(cells)
    lines: list[str] = []
    place = 0
    for (kind, text), gap in zip(cells, gaps, strict=True):
        place += gap
        lines += [""] * (place - len(lines))
        lines += ["# %%" if kind == "code" else "# %% [md]", *text.split("\n")]
    return "\n".join(lines).encode(errors="replace")
