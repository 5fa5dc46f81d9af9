"""What `evaluate` finds, search by search. Unlike a report it quotes the data, so it is only printed."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from scipy.stats import binom

from runtime.cli.exits import printable
from trainer.job import report
from trainer.job.task import Scores
from trainer.job.uncertainty import interval

# A loss is beyond chance if two equally good models would show it less often than this.
CHANCE = 0.05
MAX_CELL = 60


class JudgedSearch(NamedTuple):
    """What a model made of one search.

    :ivar merit: 1 if it is right, and less the worse it is.
    :ivar found: its first result or the right one's rank, in words; None if it found nothing.
    """

    query: str
    searches: int
    merit: float
    found: str | None
    wanted: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        return {"query": self.query, "count": self.searches, "found": self.found, "wanted": self.wanted}


class Comparison(NamedTuple):
    """:ivar worse: each search that got worse, now and before."""

    sentence: str
    is_loss: bool
    worse: Sequence[tuple[JudgedSearch, JudgedSearch]] = ()


def by_searches(other: str, now: Sequence[JudgedSearch], before: Sequence[JudgedSearch]) -> Comparison:
    """The sign test, in which a search counts as often as people made it."""
    pairs = list(zip(now, before, strict=True))
    worse = [(new, old) for new, old in pairs if new.merit < old.merit]
    worse.sort(key=lambda pair: (-pair[0].searches, pair[0].merit - pair[1].merit))
    lost = sum(new.searches for new, _ in worse)
    won = sum(new.searches for new, old in pairs if new.merit > old.merit)
    # A ranker may lose a place on many searches, and gain more than that on a few.
    change = sum(new.searches * (new.merit - old.merit) for new, old in pairs)
    is_loss = change < 0 and bool(binom.sf(lost - 1, lost + won, 0.5) < CHANCE)
    total = sum(answer.searches for answer in now)
    sentence = f"Against {other}, of {total:,} searches {won:,} got better and {lost:,} worse"
    return Comparison(f"{sentence}: {_ruling(is_loss)}.", is_loss, worse)


def by_interval(other: str, gap: Mapping[str, Any], higher_is_better: bool) -> Comparison:
    is_loss = gap["low"] is not None and (gap["high"] < 0 if higher_is_better else gap["low"] > 0)
    return Comparison(f"Against {other}, the difference is {interval(gap)}: {_ruling(is_loss)}.", is_loss)


class Findings(NamedTuple):
    metric: str
    systems: dict[str, Scores]
    failures: dict[str, list[JudgedSearch]]
    comparison: Comparison | None

    def as_json(self, has_lists: bool) -> dict[str, Any]:
        figures = report.figures_of(self.systems)
        if not has_lists:
            return figures
        lists = {title: [answer.as_json() for answer in found] for title, found in self.failures.items()}
        if self.comparison:
            lists["Got worse"] = [new.as_json() | {"before": old.found} for new, old in self.comparison.worse]
        return {"figures": figures, "searches": lists, "loss": self.comparison and self.comparison.is_loss}

    def as_text(self, title: str, limit: int) -> list[str]:
        lines = [report.table(title, report.figures_of(self.systems))]
        lines += [*report.comparisons(report.differences_of(self.systems), self.metric), ""]
        if self.comparison:
            rows = [[*_cells(new), f"was {old.found or 'nothing'}"] for new, old in self.comparison.worse]
            return [*lines, *_listing("Got worse", rows, limit), printable(self.comparison.sentence)]
        for heading, found in self.failures.items():
            rows = [[*_cells(each), f"wanted {', '.join(each.wanted)}" * bool(each.wanted)] for each in found]
            lines += _listing(heading, rows, limit)
        return lines


def _ruling(is_loss: bool) -> str:
    return "a loss beyond chance" if is_loss else "no loss beyond chance"


def _cells(answer: JudgedSearch) -> list[str]:
    return [f"{answer.searches:,}", answer.query, f"gives {answer.found or 'nothing'}"]


def _listing(title: str, rows: Sequence[Sequence[str]], limit: int) -> list[str]:
    if not (rows and limit):
        return []
    cells = [[printable(" ".join(cell.split())[:MAX_CELL]) for cell in row] for row in rows[:limit]]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ["  ".join(["", row[0].rjust(widths[0]), *map(str.ljust, row[1:], widths[1:])]) for row in cells]
    more = [f"  and {len(rows) - limit:,} more, which --show {len(rows)} lists"] * (len(rows) > limit)
    return [f"{title} ({len(rows):,}):", *map(str.rstrip, lines), *more, ""]
