"""Divides a manual by its headings, and a notebook by its cells."""

import json
import re
from collections.abc import Iterator

from runtime.repo.declarations import Declaration

# Front matter and fenced code are matched only to pass over them.
_HEADING = re.compile(
    rb"""\A---\n (?s:.*?) ^---$
    | ^[ ]{0,3} (?P<fence> `{3,}+(?!.*`) | ~{3,}+(?=\w) | (?<=\n\n)~~~$ )
      (?s:.*?) (?:^[ ]*+(?P=fence)|\Z)
    | ^(?P<hashes>\#{1,6}) [ \t]++ (?P<title>.*)
    | (?:\A|(?<=\n\n)|(?<=---\n)) (?:[-=~^*\#]{3,}+\n[ ]*+)? (?P<underlined>[^\s|>*-].*+) \n
      (?P<rule>[-=~^*\#])(?P=rule){2,}+ [ ]*+$
    """,
    re.MULTILINE | re.VERBOSE,
)
_CELL = re.compile(rb"^# %%(?: \[md\](?:(?=\n#+ (.{1,200}))|))?", re.MULTILINE)
_CELL_SOURCE = re.compile(rb'\n {1,8}"source": ')
_MAX_TITLE_BYTES = 200
_MAX_PADDED_LINES = 500_000

_Head = tuple[re.Match[bytes], str, str]  # with its title and container


def sections_in(source: bytes, divider: str) -> Iterator[Declaration]:
    """Each section reaches to the next one, and its container is the headings above it.

    A heading without text is an empty section, and leads the next one as a doc comment would.
    """
    heads = list(_headings(source) if divider == "headings" else _cells(source))
    line, counted_to, lead = 1, 0, None
    for number, (head, title, container) in enumerate(heads, 1):
        start, stop = head.start(), heads[number][0].start() if number < len(heads) else len(source)
        has_text = source[head.end() : stop].strip()
        end = start + len(source[start:stop].rstrip()) if has_text else start
        line += source.count(b"\n", counted_to, start)
        counted_to, lead = start, start if lead is None else lead
        end_line = line + source.count(b"\n", start, end)
        yield Declaration(title, "section", container, line, end_line, start, end, lead, start)
        lead = None if has_text else lead


def _headings(source: bytes) -> Iterator[_Head]:
    rules: dict[bytes, int] = {}  # An underline's level is its order of appearance.
    above: dict[int, str] = {}
    for match in _HEADING.finditer(source):
        if text := (match["title"] or match["underlined"] or b"")[:_MAX_TITLE_BYTES].rstrip(b"# \t"):
            level = len(match["hashes"] or b"") or rules.setdefault(match["rule"], len(rules) + 1)
            above = {outer: title for outer, title in above.items() if outer < level}
            container, above[level] = ".".join(above.values()), text.decode(errors="replace")
            yield match, above[level], container


def _cells(source: bytes) -> Iterator[_Head]:
    for number, match in enumerate(_CELL.finditer(source), 1):
        yield match, match[1].decode(errors="replace") if match[1] else f"cell {number}", ""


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
