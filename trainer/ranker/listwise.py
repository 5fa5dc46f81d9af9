"""The one fitter of coefficients, for passages, files and labels: a softmax over each query's candidates."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

Floats = NDArray[np.float64]
Bounds = tuple[float | None, float | None]

# The listwise loss is (1 - p^q) / q, which nears cross-entropy as this forgiveness q nears 0. Like reciprocal
# rank it is bounded, so queries whose label is hopeless or wrong do not steer the fit.
FORGIVENESS = 0.4


class Listing(NamedTuple):
    """A row of features for each candidate of one query, and which candidates are right."""

    rows: Floats
    relevant: NDArray[np.bool_]
    weight: float = 1.0


class Stack:
    """Listings end to end. Their weights add up to 1."""

    def __init__(self, listings: Sequence[Listing], width: int) -> None:
        sizes = [len(one.rows) for one in listings]
        self.rows = np.concatenate([np.empty((0, width)), *(one.rows for one in listings)])
        self.relevant = np.concatenate([np.empty(0, bool), *(one.relevant for one in listings)])
        self.starts = np.cumsum([0, *sizes])[:-1]
        self.listing_of = np.repeat(np.arange(len(sizes)), sizes)
        self.weights = np.array([one.weight for one in listings]) / (sum(one.weight for one in listings) or 1)

    def softmax(self, scores: Floats) -> tuple[Floats, Floats]:
        """The log of each listing's sum, and each row's share of its listing."""
        peaks = np.maximum.reduceat(scores, self.starts)
        powers = np.exp(scores - peaks[self.listing_of])
        sums = np.add.reduceat(powers, self.starts)
        return peaks + np.log(sums), powers / sums[self.listing_of]


def fit(
    listings: Sequence[Listing],
    features: Sequence[str],
    prior: Mapping[str, float],
    penalty: float,
    *,
    forgiveness: float = FORGIVENESS,
    bounds: Mapping[str, Bounds] | None = None,
) -> tuple[dict[str, float], list[float]]:
    """Coefficients by feature that put a right candidate of each listing first, and the loss by step."""
    start = np.array([prior.get(name, 0.0) for name in features])
    loss = Loss(Stack(listings, len(features)), start, penalty, forgiveness=forgiveness)
    fitted, curve = loss.minimise([(bounds or {}).get(name, (None, None)) for name in features])
    rounded = zip(features, np.round(fitted, 4).tolist(), strict=False)
    return {name: value for name, value in rounded if value}, curve


class Loss:
    """A listwise loss, cross-entropy on `pairs` that were judged one by one, and an L2 penalty.

    Parameters are the coefficients, then the log slope and the bias that turn a score into a pair's logit.
    The penalty is on the distance from `prior` and is worth `penalty` examples, so it decides where examples
    are few and fades where they are many.
    """

    def __init__(
        self,
        lists: Stack,
        prior: Floats,
        penalty: float,
        *,
        forgiveness: float = FORGIVENESS,
        list_weight: float = 1.0,
        pairs: Stack | None = None,
        pair_weight: float = 0.0,
    ) -> None:
        self._lists, self._pairs, self._forgiveness = lists, pairs or Stack([], len(prior)), forgiveness
        self._list_weight, self._pair_weight = list_weight, pair_weight
        self._penalty = penalty / (len(lists.starts) + len(self._pairs.rows) + 1)
        self.start = np.append(prior, [-1.0, 0.0])

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        drift = parameters - self.start
        drift[-1] = 0  # the bias is free
        loss, gradient = self._penalty * float(drift @ drift) / 2, self._penalty * drift
        for weight, part in ((self._list_weight, self._listwise), (self._pair_weight, self._pairwise)):
            if weight:
                part_loss, part_gradient = part(parameters)
                loss, gradient = loss + weight * part_loss, gradient + weight * part_gradient
        return loss, gradient

    def minimise(self, bounds: Sequence[Bounds], steps: int = 1000) -> tuple[Floats, list[float]]:
        """The best parameters with each coefficient inside its bounds, and the loss after each step."""
        curve: list[float] = []
        result = minimize(
            self,
            self.start,
            jac=True,
            method="L-BFGS-B",
            bounds=[*bounds, (None, None), (None, None)],
            options={"maxiter": steps, "ftol": 1e-7},
            callback=lambda intermediate_result: curve.append(intermediate_result.fun),
        )
        return result.x, curve

    def _listwise(self, parameters: Floats) -> tuple[float, Floats]:
        """Falls as a softmax over each list gives more of its mass to the right answers."""
        lists = self._lists
        scores = lists.rows @ parameters[:-2]
        log_all, shares = lists.softmax(scores)
        log_right, wanted_shares = lists.softmax(np.where(lists.relevant, scores, -np.inf))
        credit = np.exp(self._forgiveness * (log_right - log_all))
        slopes = (shares - wanted_shares) * (lists.weights * credit)[lists.listing_of]
        return float(lists.weights @ (1 - credit)) / self._forgiveness, np.append(slopes @ lists.rows, [0, 0])

    def _pairwise(self, parameters: Floats) -> tuple[float, Floats]:
        pairs = self._pairs
        weights = (pairs.weights / np.bincount(pairs.listing_of))[pairs.listing_of]
        slope = np.exp(np.clip(parameters[-2], -20, 20))
        scores = pairs.rows @ parameters[:-2]
        logits = slope * scores + parameters[-1]
        losses = np.logaddexp(0, np.where(pairs.relevant, -logits, logits))
        errors = (expit(logits) - pairs.relevant) * weights
        gradient = np.append(slope * errors @ pairs.rows, [slope * errors @ scores, errors.sum()])
        return float(weights @ losses), gradient
