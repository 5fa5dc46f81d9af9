"""Metrics of rankings."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import rankdata

from runtime.gate.features import PAGE_SIZE


def first_rank(order: Sequence[Hashable], relevant: Sequence[Hashable]) -> float:
    """The place, from 1, of the first relevant id; infinity if there is none."""
    wanted = set(relevant)
    return next((place for place, found in enumerate(order, 1) if found in wanted), np.inf)


def rank_metrics(ranks: ArrayLike, last: int | None = None) -> dict[str, NDArray[np.float64]]:
    """Each query's share of the usual metrics, from the rank of its first right answer.

    :param last: a missing answer costs as many pages as this rank; by default, as the worst that was found.
    """
    places = np.asarray(ranks, float)
    last = last or places[np.isfinite(places)].max(initial=1)
    return {
        "mrr": 1 / places,
        "recall@1": (places <= 1).astype(float),
        "recall@10": (places <= 10).astype(float),
        "pages": np.ceil(np.minimum(places, last) / PAGE_SIZE),
    }


def auc(scores: ArrayLike, labels: ArrayLike) -> float:
    """The chance that a relevant pair outscores an irrelevant one, with ties counting half."""
    relevant = np.asarray(labels, bool)
    positives, negatives = relevant.sum(), (~relevant).sum()
    return float(
        (rankdata(scores)[relevant].sum() - positives * (positives + 1) / 2) / (positives * negatives)
    )
