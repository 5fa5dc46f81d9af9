"""Questions about a source tree, the places that answer them, and the worth of a list of results."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

PAGE = 10

Place = tuple[str, int, int]  # a path, and the first and last line


class Target(NamedTuple):
    """A file or, with lines, the part of it that a result must overlap."""

    path: str
    start_line: float = 1
    end_line: float = math.inf

    def is_met_by(self, path: str, start_line: int, end_line: int) -> bool:
        return path == self.path and start_line <= self.end_line and self.start_line <= end_line


class Question(NamedTuple):
    text: str
    targets: tuple[Target, ...]
    category: str = "commit"

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "Question":
        targets = [Target(place) if isinstance(place, str) else Target(**place) for place in row["relevant"]]
        return cls(row["query"], tuple(targets), row.get("category", "commit"))


def ranks_of(targets: Iterable[Target], results: Sequence[Place]) -> set[int]:
    """The rank, from 1, of the first result on the page that meets each target."""
    return {
        next((rank for rank, place in enumerate(results[:PAGE], 1) if target.is_met_by(*place)), 0)
        for target in targets
    } - {0}


def ndcg(targets: Sequence[Target], results: Sequence[Place]) -> float:
    return _gain(ranks_of(targets, results)) / _gain(range(1, min(len(targets), PAGE) + 1))


def _gain(ranks: Iterable[int]) -> float:
    return sum(1 / math.log2(1 + rank) for rank in ranks)
