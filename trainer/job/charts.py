"""The geometry of the report's plots. report.html draws it, as SVG that needs no script."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Point = tuple[float, float]

MAX_POINTS = 200
TICKS = 4


class Axis:
    """Covers some values, from one round number to another."""

    def __init__(self, title: str, values: Sequence[float]) -> None:
        low, high = min(values), max(values)
        if math.isclose(low, high, rel_tol=0.02, abs_tol=1e-9):
            margin = abs(low) / 10 or 1
            low, high = low - margin, high + margin
        power = 10 ** math.floor(math.log10((high - low) / TICKS))
        step = next(
            power * factor for factor in (1, 2, 2.5, 5, 10) if (high - low) / (power * factor) <= TICKS
        )
        self.title = title
        self.ticks = [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]

    @property
    def labelled(self) -> list[float]:
        """The ticks whose numbers fit side by side on a phone."""
        is_crowded = sum(len(f"{tick:,.8g}") for tick in self.ticks) > 22
        return self.ticks[:: 2 if is_crowded else 1]

    def percent(self, value: float) -> float:
        """How far along the axis a value lies."""
        return float(round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 2))


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    series: Mapping[str, Sequence[Point]]
    joined: bool
    mark: float | None
    note: str


def plot(
    title: str,
    x_title: str,
    y_title: str,
    series: Mapping[str, Sequence[Point]],
    *,
    joined: bool = True,
    mark: float | None = None,
    note: str = "",
) -> Plot | None:
    """Lines, or dots unless `joined`, with the chosen x at `mark`. None if there is nothing to draw."""
    drawn = {name: points for name, all_points in series.items() if (points := _thinned(all_points))}
    if not drawn:
        return None
    xs, ys = zip(*(point for points in drawn.values() for point in points), strict=True)
    x_axis = Axis(x_title, xs if mark is None else (*xs, mark))
    return Plot(title, x_axis, Axis(y_title, ys), drawn, joined, mark, note)


def _thinned(points: Sequence[Point]) -> list[Point]:
    finite = [(x, y) for x, y in points if math.isfinite(x + y)]
    return finite[: -1 : len(finite) // MAX_POINTS + 1] + finite[-1:]
