"""A gate's share of the training job."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from formats.errors import InputError
from formats.gate import INTERLEAVED_MODEL
from runtime.gate.model import FEATURES, NAME_FEATURES, Gate, identify
from trainer.data.dataset import Dataset
from trainer.gate import judging
from trainer.gate.fitting import GateProblem, fit
from trainer.gate.observing import Observations, Observer
from trainer.gate.plan import GatePlan
from trainer.job.plan import digest_of
from trainer.job.task import Candidate, Check, Scores, Task

FEATURE_SETS = {"names": NAME_FEATURES, "all": FEATURES}
FOLDS_OF_ONE_REPOSITORY = 5
GLOSSARY = {
    "never": "BM25 alone, which is what you have without a helper.",
    "always": "Calls the helper for every query.",
    "oracle": "Reads the answers, and calls exactly where that gains.",
    judging.GAP_RULE: "Calls as often as the model, where BM25's top two are closest.",
    "linear model": "Calls as often as the model, where a ridge regression expects most.",
    "gain": "Pages of reading that calls save for each query, with a credit for entering the top ten.",
    "calls": "The share of queries that call the helper.",
    "total pages": "Oracle pages, plus savings missed, plus harm done.",
}


class GateTask(Task):
    """Validation holds each repository out in turn, so it covers every training and dev query.

    :param helper: a loaded model, a callable, or None for identifier hints.
    """

    kind = "gate"
    metric = "gain"
    contrary_metrics = ("calls", "pages", "total pages", "savings missed", "harm done")
    control, baseline = judging.GAP_RULE, "never"
    least_metric = -math.inf
    row_name = "queries"
    curve_unit, curve_mark = "mean gain, in pages", "calls"
    glossary = GLOSSARY
    plan: GatePlan

    def __init__(self, plan: GatePlan, datasets: Sequence[Dataset], helper: Any = None) -> None:
        self.plan = plan
        self._datasets, self._source = datasets, helper
        self._helper = identify(helper, interleaved=plan.interleave, depth=plan.helper_depth)
        if plan.interleave and self._helper.kind != INTERLEAVED_MODEL:
            raise InputError("--interleave is for a helper that is a model; name one with --helper")
        digests = [dataset.digest for dataset in datasets]
        if len(set(digests)) < len(digests):
            raise InputError("a repository is given twice, so it could not be held out; name each one once")
        self.data_digest = digest_of(digests)
        self._observations: dict[str, Observations] = {}

    def candidates(self, executor: Executor) -> list[Candidate]:
        plan, observed = self.plan, self._observed("dev")
        gains = observed.gains(plan.top_ten_credit)
        problem = GateProblem(observed.features, gains, self._folds, plan.call_budget, self._helper)
        return [
            Candidate(
                f"{features} features, depth {depth}, leaf size {leaf_size}",
                partial(fit, problem, FEATURE_SETS[features], depth, leaf_size),
            )
            for features, depth, leaf_size in product(plan.feature_sets, plan.depths, plan.leaf_sizes)
        ]

    def judge(self, model: Gate, split: str) -> Scores:
        model.require_helper(self._source, "name that helper", self.plan.interleave)
        observed = self._observed(split)
        return judging.judge([model] * len(observed.ranks), observed, self.plan.top_ten_credit)

    def judge_folds(self, models: Sequence[Gate]) -> Scores:
        return judging.judge(
            [models[fold] for fold in self._folds], self._observed("dev"), self.plan.top_ten_credit
        )

    def controls(self, split: str) -> dict[str, Scores]:
        return judging.fixed_controls(self._observed(split), self.plan.top_ten_credit)

    def matched_controls(self, scores: Scores, split: str) -> dict[str, Scores]:
        credit, training, observed = self.plan.top_ten_credit, self._observed("dev"), self._observed(split)
        linear, gains = make_pipeline(StandardScaler(), Ridge()), training.gains(credit)
        if split == "dev":
            keenness = cross_val_predict(
                linear, training.features, gains, groups=self._folds, cv=LeaveOneGroupOut()
            )
        else:
            keenness = linear.fit(training.features, gains).predict(observed.features)
        return {
            judging.GAP_RULE: judging.gap_rule(scores, observed, credit),
            "linear model": judging.as_often(scores, keenness, observed, credit),
        }

    def checks(self, model: Gate, scores: Scores) -> list[Check]:
        return [Check("share of calls", scores.figures()["calls"], round(self.plan.call_budget, 6), False)]

    def remarks(self, shipped: Gate) -> list[str]:
        if any(map(shipped.calls, self._observed("dev").features)):
            return []
        return ["It never calls the helper: nothing told the queries that gain from the others."]

    def test_digests(self) -> dict[str, str]:
        return {dataset.name: dataset.test_digest for dataset in self._datasets}

    def _observed(self, split: str) -> Observations:
        if split not in self._observations:
            observer = Observer(self._helper, self._source, self.checkpoints)
            splits = ["train", "dev"] if split == "dev" else [split]
            self._observations[split] = observer.observe(self._datasets, splits)
        return self._observations[split]

    @cached_property
    def _folds(self) -> NDArray[np.int64]:
        """Each row's repository or, if there is only one, a draw that keeps linked queries together."""
        observed = self._observed("dev")
        if len(self._datasets) > 1:
            return observed.repositories
        groups = sorted(set(observed.groups), key=lambda group: digest_of([self.plan.split_seed, group]))
        if len(groups) < 2:
            raise InputError("a gate needs at least two queries that share no answer; add more")
        folds = {group: number % FOLDS_OF_ONE_REPOSITORY for number, group in enumerate(groups)}
        return np.array([folds[group] for group in observed.groups])
