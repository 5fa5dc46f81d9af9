"""Calibrates the cosine that a suggestion needs, on queries that should have none."""

import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from trainer.job.task import Body

EVERYDAY_WORDS = Path(__file__).with_name("everyday_words.txt").read_text().split()
SMALLEST_MENU = 5
MENU_SIZES = 8
MAX_DRAWS = 20
# The index rounds its vectors to bytes, so its cosines differ a little from the raw ones.
ROUNDING = 0.005


def calibrate(cosines: NDArray[np.float32], answered: float) -> Body:
    """The cutoff fields under which this share of the rows has a suggestion among the columns.

    The gap between 1 and the best of n unrelated labels shrinks as a power of n. The curve is exact for the
    whole menu, and steep only so far that it holds for every smaller one.
    """
    labels = cosines.shape[1]
    whole = _gap(cosines.max(axis=1), answered)
    shuffled = np.random.default_rng(0).permuted(cosines, axis=1)
    slopes = []
    for size in np.geomspace(min(SMALLEST_MENU, labels), labels, MENU_SIZES).astype(int):
        if (draws := min(labels // size, MAX_DRAWS)) > 1:
            menus = shuffled[:, : draws * size].reshape(-1, size)
            slopes.append(math.log(_gap(menus.max(axis=1), answered) / whole, labels / size))
    growth = float(np.clip(min(slopes, default=0), 0, 1))
    return {"cutoff": max(1 - whole * labels**growth, -1.0), "cutoff_growth": growth}


def _gap(best: NDArray[np.float32], answered: float) -> float:
    return max(1 - float(np.quantile(best, 1 - answered, method="higher")) - ROUNDING, ROUNDING)
