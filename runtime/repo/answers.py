"""Results as the commands and the server show them: in pages, within a budget, with what they leave out."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from runtime.repo.budgets import tokens_in
from runtime.repo.entries import Match, Symbol, full_name
from runtime.repo.references import Reference
from runtime.repo.snippets import Line, clipped, snippet
from runtime.search.names import mentions
from runtime.search.query import Name, ParsedQuery, names_in

REFERENCES_A_PAGE = 100
HEADING_TOKENS = 20  # of a result, besides its path and name
MAX_NAMED_FILES = 3
MAX_MARKS = 20  # of a name in one line


class Shown(NamedTuple):
    """:ivar lines: its snippet, or None if it is shown whole."""

    match: Match
    lines: list[Line] | None

    def heading(self, path: str, is_marked: bool) -> str:
        """:param is_marked: whether to say that a result is not exact."""
        match = self.match
        place, name = f"{path}:{match.start_line}-{match.end_line}", full_name(match.container, match.name)
        shown = match.text if self.lines is None else "\n".join(line.text for line in self.lines)
        name = name if match.container or name not in shown else ""  # It is there to read already.
        return " ".join(filter(None, [place, name, "(not exact)" * (is_marked and not match.exact)]))


def in_budget(
    matches: Iterable[Match], query: ParsedQuery, tokens: int, size: int | None = None
) -> Iterator[list[Shown]]:
    """Pages of whole passages. One that is too long for what is left of its page is shown by its snippet."""
    page: list[Shown] = []
    room = tokens
    whole: list[Match] = []
    for match in matches:
        if any(_covers(other, match) for other in whole):
            continue
        lines, heading = (
            snippet(match, query),
            HEADING_TOKENS + tokens_in(match.path + match.container + match.name),
        )
        full, short = (
            heading + tokens_in(match.text),
            heading + sum(tokens_in(line.text) + 2 for line in lines),
        )
        if page and (min(full, short) > room or len(page) == size):
            yield page
            page, room = [], tokens
        is_whole = full <= max(room, short)
        page.append(Shown(match, None if is_whole else lines))
        whole += [match] * is_whole
        room -= full if is_whole else short
    yield page


def _covers(outer: Match, inner: Match) -> bool:
    return outer.path == inner.path and outer.start_line <= inner.start_line and inner.text in outer.text


def verdict(query: ParsedQuery, matches: list[Match], is_filtered: bool) -> str:
    """What to say if nothing matches, or nothing holds the name or text that was asked for. Else empty."""
    where = " within these filters" * is_filtered
    if query.is_quoted and not matches:
        return f"No searched file holds {query.text}{where}, in whole words and this letter case."
    if not matches:
        return f"No code matches{where}."
    if not any(match.exact for match in matches) and names_in(query.bare):
        return f"No searched file holds {query.bare}{where}. These are the nearest."
    return ""


def unsearched(paths: list[str]) -> str:
    """A warning for an answer that would otherwise seem complete."""
    more = f" and {len(paths) - MAX_NAMED_FILES:,} more" * (len(paths) > MAX_NAMED_FILES)
    return (
        f"Too large or unreadable, so not searched: {', '.join(paths[:MAX_NAMED_FILES])}{more}."
        if paths
        else ""
    )


def total(references: list[Reference], names: list[Name], is_filtered: bool) -> str:
    asked, where = " or ".join(name.text for name in names), " within these filters" * is_filtered
    if not references:
        return f"No line holds {asked} as a whole word{where}."
    lines, files = len(references), len({one.path for one in references})
    return f"{lines:,} line{'s' * (lines > 1)} in {files:,} file{'s' * (files > 1)}{where}."


def by_file(references: list[Reference], page: int, size: int) -> dict[str, list[Reference]]:
    """One page. Each file stands where its best line does."""
    files: dict[str, list[Reference]] = {}
    for reference in references[(page - 1) * size : page * size]:
        files.setdefault(reference.path, []).append(reference)
    return files


def reference_lines(references: list[Reference], names: list[Name]) -> Iterator[tuple[str, Line]]:
    """For one file: each line's number, role and container, and its text, cut around the name if long."""
    above = ""
    for one in references:
        text, container = one.text.rstrip(), "the same" if one.container == above else one.container
        starts = ((start, name) for name in names for start in islice(mentions(text, name.text), MAX_MARKS))
        spans = sorted({(start, start + len(name.text)) for start, name in starts})
        label = f"{one.line} {one.role}{f' in {container}' * bool(one.container)}"
        yield label, clipped(Line(one.line, text, spans))
        above = one.container


def symbol_line(symbol: Symbol) -> str:
    return f"{symbol.start_line}-{symbol.end_line} {symbol.kind} {full_name(symbol.container, symbol.name)}"
