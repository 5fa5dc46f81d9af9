"""Questions about a source tree, the places that answer them, and the worth of a list of results."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from formats.errors import InputError
from runtime.repo.entries import full_name
from runtime.repo.repository import Repository

PAGE = 10
LINE_BUDGET = 800

Lines = tuple[str, int, int]  # a path, and the first and last line


class Target(NamedTuple):
    """A file or, with lines, the part of it that a result must overlap.

    :ivar edited: the lines in it that a change touched, if that is known.
    """

    path: str
    start_line: float = 1
    end_line: float = math.inf
    edited: tuple[int, ...] = ()
    is_function: bool = False

    def is_met_by(self, path: str, start_line: int, end_line: int) -> bool:
        return path == self.path and start_line <= self.end_line and self.start_line <= end_line


class Question(NamedTuple):
    """:ivar revision: the commit whose tree it is asked of, if not today's.

    :ivar edits: by path, the lines of that tree that the answering change touched, or its functions' names.
    """

    text: str
    targets: tuple[Target, ...]
    category: str = "commit"
    revision: str | None = None
    edits: Mapping[str, Sequence[int | str]] = {}

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "Question":
        targets = [Target(place) if isinstance(place, str) else Target(**place) for place in row["relevant"]]
        return cls(
            row["query"],
            tuple(targets),
            row.get("category", "commit"),
            row.get("revision"),
            row.get("edits", {}),
        )

    def located(self, repository: Repository) -> "Question":
        """With its edits as targets: each outermost function that was edited, and each file's other lines."""
        if not self.edits:
            return self
        targets = (_edited(repository, path, edits) for path, edits in self.edits.items())
        return self._replace(targets=tuple(target for some in targets for target in some))


def _edited(repository: Repository, path: str, edits: Sequence[int | str]) -> Iterator[Target]:
    try:
        symbols = repository.outline(path)
    except InputError:  # It is not searched, so no result can be in it.
        symbols = []
    loose, end = {line for line in edits if isinstance(line, int)}, 0
    for one in sorted(symbols, key=lambda one: (one.start_line, -one.end_line)):
        if one.kind == "function" and one.start_line > end:
            end = one.end_line
            lines = sorted(line for line in loose if one.start_line <= line <= end)
            loose.difference_update(lines)
            if lines or full_name(one.container, one.name) in edits:
                yield Target(path, one.start_line, one.end_line, tuple(lines), True)
    if loose:
        yield Target(path, min(loose), max(loose), tuple(sorted(loose)))


def ranks_of(targets: Iterable[Target], results: Sequence[Lines]) -> set[int]:
    """The rank, from 1, of the first result on the page that meets each target."""
    return {
        next((rank for rank, place in enumerate(results[:PAGE], 1) if target.is_met_by(*place)), 0)
        for target in targets
    } - {0}


def ndcg(targets: Sequence[Target], results: Sequence[Lines]) -> float:
    return _gain(ranks_of(targets, results)) / _gain(range(1, min(len(targets), PAGE) + 1))


def localisation(targets: Sequence[Target], results: Sequence[Lines]) -> dict[str, bool]:
    """Whether the first results cover every edited file, function and line."""
    files, edited = list(dict.fromkeys(path for path, _, _ in results)), {target.path for target in targets}
    functions, shown, budget = [target for target in targets if target.is_function], [], LINE_BUDGET
    for path, first, last in results:
        if (budget := budget - (last - first + 1)) >= 0:
            shown.append((path, first, last))
    lines = [Target(target.path, line, line) for target in targets for line in target.edited] or functions
    return {
        **{f"file@{count}": edited.issubset(files[:count]) for count in (1, 5)},
        **{f"function@{count}": _covers(results[:count], functions) for count in (5, 10)},
        "lines": _covers(shown, lines),
    }


def _covers(results: Sequence[Lines], targets: Iterable[Target]) -> bool:
    return all(any(target.is_met_by(*result) for result in results) for target in targets)


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(1 + rank) for rank in ranks)
