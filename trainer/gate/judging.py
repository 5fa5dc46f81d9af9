"""A policy for calling the helper, and its controls, measured on observed queries."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from runtime.gate.model import FEATURES, Gate
from trainer.data.metrics import rank_metrics
from trainer.gate.observing import Floats, Observations
from trainer.job.task import Scores

GAP_RULE = "gap rule"
CURVE_POINTS = 51

Calls = NDArray[np.bool_]


def judge(gates: Sequence[Gate], observed: Observations, credit: float) -> Scores:
    """:param gates: for each row, the gate that decides it."""
    rows = list(zip(gates, observed.features.tolist(), strict=True))
    calls = np.array([gate.calls(features) for gate, features in rows])
    predictions = np.array([gate.predict(features) for gate, features in rows])
    gains = observed.gains(credit)
    # The model's own share of calls is a point, where the curves give what the table does.
    shares = np.union1d(np.linspace(0, 1, CURVE_POINTS), [calls.mean()])
    # Each fold's tree has its own threshold, so what it calls comes before what another only rates higher.
    keenness = {
        "model": predictions + calls * (np.ptp(predictions) + 1),
        GAP_RULE: -rankdata(-_closeness(observed), "ordinal"),
        "oracle": gains,
    }
    curve = {"share of queries that call": shares.tolist()}
    curve |= {name: _gain_by_calls(each, gains, shares) for name, each in keenness.items()}
    scores = outcome(calls, observed, credit)
    return Scores(scores.rows, scores.groups, scores.totals, {"Gain a query as the threshold falls": curve})


def outcome(calls: Calls, observed: Observations, credit: float) -> Scores:
    """A policy's pages are the oracle's, plus the savings that it missed, plus the harm that it did."""
    alone, helped = rank_metrics(observed.ranks)["pages"].T
    metrics = rank_metrics(np.where(calls, observed.ranks[:, 1], observed.ranks[:, 0]))
    rows = {"gain": calls * observed.gains(credit), "calls": calls.astype(float), **metrics}
    totals = {
        "total pages": metrics["pages"],
        "oracle pages": np.minimum(alone, helped),
        "savings missed": np.maximum(alone - helped, 0)[~calls],
        "harm done": np.maximum(helped - alone, 0)[calls],
    }
    return Scores(rows, observed.groups, {name: int(pages.sum()) for name, pages in totals.items()})


def fixed_controls(observed: Observations, credit: float) -> dict[str, Scores]:
    """The oracle reads the answers. It is a row of calls and not a tree, so it cannot be exported."""
    never = np.zeros(len(observed.ranks), bool)
    policies = {"never": never, "always": ~never, "oracle": observed.gains(credit) > 0}
    return {name: outcome(calls, observed, credit) for name, calls in policies.items()}


def gap_rule(scores: Scores, observed: Observations, credit: float) -> Scores:
    """Calls where BM25's top two are closest, as often as the policy with these `scores` did."""
    return as_often(scores, _closeness(observed), observed, credit)


def as_often(scores: Scores, keenness: Floats, observed: Observations, credit: float) -> Scores:
    calls = np.zeros(len(keenness), bool)
    calls[np.argsort(-keenness, kind="stable")[: int(np.sum(scores.rows["calls"]))]] = True
    return outcome(calls, observed, credit)


def _closeness(observed: Observations) -> Floats:
    return -observed.features[:, FEATURES.index("top_gap")].astype(float)


def _gain_by_calls(keenness: Floats, gains: Floats, at: Floats) -> list[float]:
    """Queries of equal keenness are called together, so the curve runs straight across them."""
    _, levels, sizes = np.unique(-keenness, return_inverse=True, return_counts=True)
    shares, totals = (
        np.append(0, np.cumsum(part)) / len(gains) for part in (sizes, np.bincount(levels, gains))
    )
    return list(np.interp(at, shares, totals).tolist())
