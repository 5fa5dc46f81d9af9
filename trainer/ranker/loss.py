"""What a ranker's coefficients minimise."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from trainer.ranker.examples import Examples, Floats
from trainer.ranker.plan import RankerPlan

# The listwise loss is (1 - p^q) / q, which is cross-entropy at q = 0. Like reciprocal rank it is bounded, so
# queries whose label is hopeless or wrong do not steer the fit.
FORGIVENESS = 0.4


class Loss:
    """A listwise loss, cross-entropy on judged pairs, and a pull toward `prior`.

    Parameters are the coefficients, then the log slope and the bias that turn a score into a pair's logit.
    The pull is worth `pull` examples, so it decides where examples are few and fades where they are many.
    """

    def __init__(
        self,
        examples: Examples,
        plan: RankerPlan,
        prior: Floats,
        pull: float,
        forgiveness: float = FORGIVENESS,
    ) -> None:
        self._examples, self._forgiveness = examples, forgiveness
        self._list_weight = float(plan.objective != "pairs")
        self._pair_weight = plan.pair_weight * (plan.objective != "listwise")
        self._pull = pull / (len(examples.list_starts) + len(examples.pair_rows) + 1)
        self._list_of = np.repeat(
            np.arange(len(examples.list_starts)), np.diff(examples.list_starts, append=len(examples.rows))
        )
        self.start = np.append(prior, [-1.0, 0.0])

    def __call__(self, parameters: Floats) -> tuple[float, Floats]:
        """The loss and its gradient."""
        drift = parameters - self.start
        drift[-1] = 0  # the bias is free
        loss, gradient = self._pull * float(drift @ drift) / 2, self._pull * drift
        for weight, part in ((self._list_weight, self._listwise), (self._pair_weight, self._pairwise)):
            if weight:
                part_loss, part_gradient = part(parameters)
                loss, gradient = loss + weight * part_loss, gradient + weight * part_gradient
        return loss, gradient

    def minimise(
        self, bounds: Sequence[tuple[float | None, float | None]] | None = None, **options: float
    ) -> tuple[Floats, list[float]]:
        """The best parameters, and the loss after each step. `options` are those of SciPy's L-BFGS-B."""
        curve: list[float] = []
        result = minimize(
            self,
            self.start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            options=options,
            callback=lambda intermediate_result: curve.append(intermediate_result.fun),
        )
        return result.x, curve

    def _listwise(self, parameters: Floats) -> tuple[float, Floats]:
        """Falls as a softmax over each list gives more of its mass to the right answers."""
        examples = self._examples
        scores = examples.rows @ parameters[:-2]
        log_all, shares = self._softmax(scores)
        log_right, wanted_shares = self._softmax(np.where(examples.relevant, scores, -np.inf))
        credit = np.exp(self._forgiveness * (log_right - log_all))
        slopes = (shares - wanted_shares) * (examples.list_weights * credit)[self._list_of]
        return float(examples.list_weights @ (1 - credit)) / self._forgiveness, np.append(
            slopes @ examples.rows, [0, 0]
        )

    def _softmax(self, scores: Floats) -> tuple[Floats, Floats]:
        peaks = np.maximum.reduceat(scores, self._examples.list_starts)
        powers = np.exp(scores - peaks[self._list_of])
        sums = np.add.reduceat(powers, self._examples.list_starts)
        return peaks + np.log(sums), powers / sums[self._list_of]

    def _pairwise(self, parameters: Floats) -> tuple[float, Floats]:
        examples = self._examples
        slope = np.exp(np.clip(parameters[-2], -20, 20))
        scores = examples.pair_rows @ parameters[:-2]
        logits = slope * scores + parameters[-1]
        losses = np.logaddexp(0, np.where(examples.pair_relevant, -logits, logits))
        errors = (expit(logits) - examples.pair_relevant) * examples.pair_weights
        gradient = np.append(slope * errors @ examples.pair_rows, [slope * errors @ scores, errors.sum()])
        return float(examples.pair_weights @ losses), gradient
