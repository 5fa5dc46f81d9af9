"""Calibrates the score that a suggestion needs, on queries that should have none."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from trainer.encoder.bags import Ints
from trainer.encoder.student import Floats

EVERYDAY_WORDS = Path(__file__).with_name("everyday_words.txt").read_text().split()
SMALLEST_MENU = 10
MENU_SIZES = 4
MAX_DRAWS = 4
# Keeps the cutoff above a score that the index rounds.
ROUNDING = 0.005

# For each size of menu, the queries' best scores: a row for each menu drawn, and a column for each query.
BestScores = Mapping[int, Floats]


class Cutoff(NamedTuple):
    """The gap between 1 and the best of n unrelated items shrinks as a power of n."""

    cutoff: float
    cutoff_growth: float

    def at(self, items: int) -> float:
        return float(1 - (1 - self.cutoff) / items**self.cutoff_growth)


def best_scores(best_among: Callable[[Ints], Floats], items: int) -> BestScores:
    """:param best_among: each query's best score among some of the items."""
    order = np.random.default_rng(0).permutation(items)
    sizes = {*np.geomspace(min(SMALLEST_MENU, items), items, MENU_SIZES).astype(int).tolist(), items}
    return {
        size: np.array(
            [best_among(order[draw * size :][:size]) for draw in range(min(items // size, MAX_DRAWS))]
        )
        for size in sorted(sizes)
        if size == items or 2 * size <= items
    }


def calibrate(best: BestScores, answered: float) -> Cutoff:
    """It lets this share of the queries have a suggestion in the whole menu, and no more in smaller ones."""
    items = max(best)
    gaps = {
        size: max(1 - float(np.quantile(scores, 1 - answered, method="higher")) - ROUNDING, ROUNDING)
        for size, scores in best.items()
    }
    slopes = [math.log(gap / gaps[items], items / size) for size, gap in gaps.items() if size < items]
    growth = float(np.clip(min(slopes, default=0), 0, 1))
    return Cutoff(max(1 - gaps[items] * items**growth, -1.0), growth)
