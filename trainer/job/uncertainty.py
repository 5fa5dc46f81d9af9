"""How sure a difference is: bootstrap intervals over groups of rows, and the spread over seeds."""

import statistics
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from trainer.job.task import Scores

RESAMPLES = 1000
CONFIDENCE = 0.95
# More groups than this are dealt into this many clusters, which are as independent as the groups were.
MAX_CLUSTERS = 1000


def differences(model: Scores, others: Mapping[str, Scores]) -> dict[str, dict[str, dict[str, float | None]]]:
    """For each other system and each metric of rows, the model's mean less that system's, and its interval.

    Whole groups are drawn, and both systems get the same draw. One group alone gives no interval.
    """
    numbers: dict[object, int] = {}
    clusters = np.array([numbers.setdefault(group, len(numbers)) for group in model.groups]) % MAX_CLUSTERS
    sizes = np.bincount(clusters)
    draws = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    drawn_rows = sizes[draws].sum(axis=1)

    def compare(metric: str, other: Scores) -> dict[str, float | None]:
        gaps = np.asarray(model.rows[metric], float) - np.asarray(other.rows[metric], float)
        means = np.bincount(clusters, gaps)[draws].sum(axis=1) / drawn_rows
        bounds = np.quantile(means, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).round(6).tolist()
        low, high = bounds if len(sizes) > 1 else (None, None)
        return {"difference": round(float(gaps.mean()), 6), "low": low, "high": high}

    def comparable(metric: str, other: Scores) -> bool:
        return metric in other.rows and all(
            np.shape(scores.rows[metric]) == clusters.shape and np.isfinite(scores.rows[metric]).all()
            for scores in (model, other)
        )

    return {
        name: {metric: compare(metric, other) for metric in model.rows if comparable(metric, other)}
        for name, other in others.items()
    }


def interval(gap: Mapping[str, Any]) -> str:
    bounds = "" if gap["low"] is None else f" [{gap['low']:+.3f}, {gap['high']:+.3f}]"
    return f"{gap['difference']:+.3f}{bounds}"


def seed_spread(figures: Iterable[tuple[str, float]]) -> dict[str, dict[str, float]]:
    """From each candidate's name and figure, a summary of each name that was fitted with several seeds."""
    by_name: dict[str, list[float]] = {}
    for name, figure in figures:
        by_name.setdefault(name, []).append(figure)
    return {
        name: {
            "seeds": len(values),
            "mean": round(statistics.fmean(values), 6),
            "deviation": round(statistics.stdev(values), 6),
            "min": min(values),
            "max": max(values),
        }
        for name, values in by_name.items()
        if len(values) > 1
    }
