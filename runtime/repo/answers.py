"""Results as the commands and the server show them: in pages, within a budget, with what they leave out."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from runtime.repo.budgets import tokens_in
from runtime.repo.entries import Match, Symbol, full_name
from runtime.repo.passages import MAX_WHOLE_LINES, WINDOW_LINES
from runtime.repo.references import Reference
from runtime.repo.snapshot import Snapshot
from runtime.repo.snippets import Line, clipped, snippet
from runtime.search.names import mentions
from runtime.search.query import Name, ParsedQuery, names_in

RESULTS_A_PAGE, REFERENCES_A_PAGE = 10, 100
NO_SYMBOLS = "No declarations or headings are known in this file."
MAX_CONTEXT_LINES = 50
HEADING_TOKENS = 15  # of a result, besides its place and name
MAX_NAMED_FILES = 3
MAX_MARKS = 20  # of a name in one line


class Shown(NamedTuple):
    """:ivar lines: its snippet, or None if it is shown whole."""

    match: Match
    lines: list[Line] | None

    def tokens(self) -> int:
        texts = (
            [self.match.text] if self.lines is None else [f"{one.number}: {one.text}" for one in self.lines]
        )
        return HEADING_TOKENS + sum(map(tokens_in, [self.heading(self.match.path, False), *texts]))

    def heading(self, path: str, is_marked: bool) -> str:
        """:param is_marked: whether to say that a result is not exact."""
        match = self.match
        place, name = f"{path}:{match.start_line}-{match.end_line}", full_name(match.container, match.name)
        shown = match.text if self.lines is None else "\n".join(line.text for line in self.lines)
        name = name if match.container or name not in shown else ""  # It is there to read already.
        return " ".join(filter(None, [place, name, "(not exact)" * (is_marked and not match.exact)]))


def page_size(tokens: int | None) -> int:
    """The most results that a budget could hold or, without one, the usual number."""
    return tokens // HEADING_TOKENS if tokens else RESULTS_A_PAGE


def in_budget(
    files: Snapshot, matches: Iterable[Match], query: ParsedQuery, tokens: int, size: int | None = None
) -> Iterator[list[Shown]]:
    """Pages of up to `size` results, each in the fullest form that fits what is left of its page."""
    page: list[Shown] = []
    room, whole = tokens, list[Match]()
    for match in matches:
        if any(_covers(other, match) for other in whole):
            continue
        fullest = files.with_whole_function(match) if match.exact else match
        lines = snippet(match, query)
        forms = [*(Shown(one, None) for one in (fullest, match, _core(match, lines))), Shown(match, lines)]
        least = min(form.tokens() for form in forms)
        if page and (least > room or len(page) == size):
            yield page
            page, room = [], tokens
        page.append(shown := next(form for form in forms if form.tokens() <= max(room, least)))
        whole += [shown.match] * (shown.lines is None)
        room -= shown.tokens()
    yield page


def _core(match: Match, lines: list[Line]) -> Match:
    """Of a match that spans several passages, the window whose snippet has most of the query's words."""
    if match.end_line - match.start_line <= MAX_WHOLE_LINES:
        return match

    def marks(start: int) -> int:
        return sum(len(line.spans) for line in lines if start <= line.number < start + WINDOW_LINES)

    start = max((max(line.number - WINDOW_LINES // 4, match.start_line) for line in lines), key=marks)
    kept = match.text.split("\n")[start - match.start_line :][:WINDOW_LINES]
    return match._replace(start_line=start, end_line=start + len(kept) - 1, text="\n".join(kept))


def _covers(outer: Match, inner: Match) -> bool:
    return outer.path == inner.path and outer.start_line <= inner.start_line and inner.text in outer.text


def shortfall(query: ParsedQuery, matches: list[Match], is_filtered: bool) -> str:
    """What to say if nothing matches, or nothing holds the name or text that was asked for. Else empty."""
    where = " within these filters" * is_filtered
    if query.is_quoted and not matches:
        return f"No searched file holds {query.text}{where}, in whole words and this letter case."
    if not matches:
        return f"No code matches{where}."
    if not any(match.exact for match in matches) and names_in(query.bare):
        return f"No searched file holds {query.bare}{where}. These are the nearest."
    return ""


def unsearched(files: Snapshot) -> str:
    """A warning for an answer that would otherwise seem complete."""
    paths = files.unsearched()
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
    held = f" with {asked}" * any(name.qualifiers for name in names)  # `tree.go` counts every `go`.
    return f"{lines:,} line{'s' * (lines > 1)}{held} in {files:,} file{'s' * (files > 1)}{where}."


def by_file(references: list[Reference], page: int, size: int) -> dict[str, list[Reference]]:
    """One page. Each file stands where its best line does."""
    files: dict[str, list[Reference]] = {}
    for reference in references[(page - 1) * size : page * size]:
        files.setdefault(reference.path, []).append(reference)
    return files


def reference_lines(
    files: Snapshot, references: list[Reference], names: list[Name], context: int
) -> Iterator[tuple[str, Line]]:
    """For one file: each line after its number, role and container, and with `context` lines around it."""
    own = {one.line: one for one in references}
    texts = files.lines(references[0].path) if context else []
    around = {
        near for line in own for near in range(max(line - context, 1), min(line + context, len(texts)) + 1)
    }
    above = ""
    for number in sorted(around.union(own)) if context else own:
        if one := own.get(number):
            where, above = f" in {_after(above, one.container)}" * bool(one.container), one.container
            yield (
                f"{number} {one.role}{where}",
                _marked(number, one.text.rstrip() if context else one.text.strip(), names),
            )
        elif text := texts[number - 1].rstrip():
            yield str(number), clipped(Line(number, text, []))


def _after(above: str, container: str) -> str:
    """Long names are most of an answer's tokens, so what the line above has said is left out."""
    owner = container.rpartition(".")[0]
    if container == above:
        return "the same"
    return container.removeprefix(owner) if owner and owner == above.rpartition(".")[0] else container


def _marked(number: int, text: str, names: list[Name]) -> Line:
    starts = ((start, name) for name in names for start in islice(mentions(text, name.text), MAX_MARKS))
    return clipped(Line(number, text, sorted({(start, start + len(name.text)) for start, name in starts})))


def symbol_line(symbol: Symbol) -> str:
    return f"{symbol.start_line}-{symbol.end_line} {symbol.kind} {full_name(symbol.container, symbol.name)}"
