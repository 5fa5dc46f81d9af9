"""Fitting one shape of tree, and holding it to a budget of calls."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata
from sklearn.tree import DecisionTreeRegressor

from formats.gate import LEAF, NODE_ARRAYS, Helper
from formats.tensor import Tensor
from runtime.gate.model import FEATURES
from trainer.gate.observing import Floats
from trainer.job.task import Body, Fitted

NEVER = 1e30
# Shares of the budget to aim at on the training rows, since other repositories may then take more.
AIMS = (1, 0.97, 0.94, 0.9, 0.8, 0.6, 0.3, 0)

Rows = NDArray[np.bool_]
Singles = NDArray[np.float32]


@dataclass(frozen=True)
class GateProblem:
    features: Singles
    gains: Floats
    folds: NDArray[np.int64]
    call_budget: float
    helper: Helper


class Policy(NamedTuple):
    threshold: float
    cuts: Singles


def fit(problem: GateProblem, names: tuple[str, ...], depth: int, leaf_size: int) -> Fitted:
    """A tree for all the rows, and one without each fold.

    Trees differ in their leaves' values, so what the held-out folds choose is the share of calls to aim at.
    """
    columns = problem.features[:, [FEATURES.index(name) for name in names]]
    folds = [problem.folds == fold for fold in np.unique(problem.folds)]
    trees = [DecisionTree(columns[~rows], problem.gains[~rows], depth, leaf_size) for rows in folds]

    def merit(share: float) -> tuple[bool, float]:
        calls = np.zeros(len(columns), bool)
        for tree, rows in zip(trees, folds, strict=True):
            calls[rows] = tree.calls(columns[rows], tree.policy(share))
        return bool(calls.mean() <= problem.call_budget), float(problem.gains[calls].sum())

    share = max((aim * problem.call_budget for aim in AIMS), key=merit)
    shipped, *others = (
        {"helper": problem.helper._asdict(), "features": list(names), **tree.to_map(tree.policy(share))}
        for tree in (DecisionTree(columns, problem.gains, depth, leaf_size), *trees)
    )
    return Fitted(shipped, folds=others)


class DecisionTree:
    """Monotonic in each feature: gains are rare and large, and a free tree would chase single queries."""

    def __init__(self, columns: Singles, gains: Floats, depth: int, leaf_size: int) -> None:
        self._columns, self._gains = columns, gains
        ranks = rankdata(columns, axis=0)
        trends = np.linalg.lstsq(ranks - ranks.mean(axis=0), gains - gains.mean(), rcond=None)[0]
        regressor = DecisionTreeRegressor(
            max_depth=depth,
            min_samples_leaf=leaf_size,
            monotonic_cst=np.where(trends < 0, -1, 1),
            random_state=0,
        )
        self._nodes = regressor.fit(columns, gains).tree_
        self._is_leaf = self._nodes.children_left < 0
        self._values = self._nodes.value.ravel().astype(np.float32)
        # Features are 32-bit, so rounding a cut down keeps every one of them on its side.
        cuts = self._nodes.threshold.astype(np.float32)
        self._cuts = np.where(cuts > self._nodes.threshold, np.nextafter(cuts, np.float32(-np.inf)), cuts)
        self._splits = [self._split(node) for node in np.flatnonzero(~self._is_leaf).tolist()]

    def policy(self, share: float) -> Policy:
        """The policy that gains most on the training rows while at most `share` of them call.

        A threshold takes or leaves a whole leaf, which can waste half of the budget. So one cut may move too.
        """
        allowed = share * len(self._gains)
        predictions = self._predict(self._columns, self._cuts)
        levels = [NEVER, *np.unique(predictions[predictions > 0])[::-1].tolist()]
        within = sum(np.count_nonzero(predictions >= level) <= allowed for level in levels)
        threshold = levels[within - 1]
        options = [(self._gains[predictions >= threshold].sum(), Policy(threshold, self._cuts))]
        for level in levels[max(within - 1, 1) : within + 1]:
            options += self._filling(level, allowed)
        return max(options, key=lambda option: option[0])[1]

    def calls(self, columns: Singles, policy: Policy) -> Rows:
        return self._predict(columns, policy.cuts) >= policy.threshold

    def to_map(self, policy: Policy) -> Body:
        arrays = {
            "feature": np.where(self._is_leaf, LEAF, self._nodes.feature),
            "cut": np.where(self._is_leaf, 0, policy.cuts),
            "left": np.where(self._is_leaf, 0, self._nodes.children_left),
            "right": np.where(self._is_leaf, 0, self._nodes.children_right),
            "value": self._values,
        }
        tensors = {
            name: Tensor.from_array(dtype, arrays[name]).to_map() for name, dtype in NODE_ARRAYS.items()
        }
        return {"threshold": policy.threshold, **tensors}

    def _filling(self, threshold: float, allowed: float) -> Iterator[tuple[float, Policy]]:
        """For each split, the gain and the policy when its cut is where it makes the most calls allowed."""
        for node, feature, gains, if_left, if_right in self._splits:
            right = if_right >= threshold
            change = (if_left >= threshold).astype(int) - right  # as the cut passes each row
            calls = right.sum() + np.cumsum(change)
            fits = (calls <= allowed) & (np.diff(feature, append=np.inf) > 0)
            if change.any() and fits.any():
                last_left = np.argmax(np.where(fits, calls, -1))
                gain = gains[right].sum() + (gains * change)[: last_left + 1].sum()
                yield gain, Policy(threshold, self._moved(node, feature[last_left]))

    def _split(self, node: int) -> tuple[int, Singles, Floats, Singles, Singles]:
        """By the rising feature of a node: it, the gains, and the predictions with the cut at either end."""
        order = np.argsort(self._columns[:, self._nodes.feature[node]], kind="stable")
        columns = self._columns[order]
        if_left, if_right = (self._predict(columns, self._moved(node, end)) for end in (np.inf, -np.inf))
        return node, columns[:, self._nodes.feature[node]], self._gains[order], if_left, if_right

    def _moved(self, node: int, cut: float) -> Singles:
        return np.where(np.arange(len(self._cuts)) == node, np.float32(cut), self._cuts)

    def _predict(self, columns: Singles, cuts: Singles) -> Singles:
        self._nodes.threshold[:] = cuts
        return np.asarray(self._values[self._nodes.apply(columns)])
