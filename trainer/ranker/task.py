"""A ranker's share of the training job."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product

import numpy as np

from formats.errors import InputError
from formats.fields import Fields
from runtime.encoder.model import Encoder
from runtime.hints.ranker import FEATURES, LENGTH_FEATURES, MEANING_FEATURES, Ranker
from trainer.data.dataset import Dataset
from trainer.job.checks import START
from trainer.job.plan import digest_of
from trainer.job.task import Body, Candidate, Scores, Task
from trainer.ranker import judging
from trainer.ranker.examples import collect
from trainer.ranker.fitting import Problem, fit, ranker_body
from trainer.ranker.graph_fitting import fit_graph
from trainer.ranker.plan import RankerPlan

NO_FLOOR = -1.0
FINDER_WEIGHTS = {"cosine": 8.0, "trigrams": 3.0} | dict.fromkeys(LENGTH_FEATURES, 0.0)


class RankerTask(Task):
    """:param start: gives the first coefficients. It is a candidate too, unless the plan rules it out."""

    kind = "ranker"
    refits = False
    metric = "mrr"
    graph_weights: Sequence[float] = ()  # of the data sets, if the ONNX graph has others than the plan
    control = judging.BM25
    compression_level = -5  # packed weights hardly shrink, and this level unpacks several times faster
    plan: RankerPlan

    def __init__(
        self, plan: RankerPlan, datasets: Sequence[Dataset], encoder: Encoder | None, start: Ranker | None
    ) -> None:
        plan.require("weights", len(plan.weights) in (0, len(datasets)), "one for each DATA")
        self.plan = plan
        self._datasets = judging.affordable(datasets)
        self._encoder = encoder.to_map() if encoder else None
        self._repository = start.repository_coefficients if start else {}
        self._shares = plan.weights or [1] * len(datasets)
        self.data_digest = digest_of([dataset.digest for dataset in datasets])
        # Beside an encoder, trigrams add nothing for their cost.
        left_out = (("trigrams",) if encoder else MEANING_FEATURES) + (
            () if plan.length_features else LENGTH_FEATURES
        )
        self._used = np.array([name not in left_out for name in FEATURES])
        self._prior = self._used * [start.coefficients.get(name, 0.0) if start else 0.0 for name in FEATURES]
        if start and start.encoder is encoder and not start.coefficients.keys() & set(left_out):
            precisions = {mode.partition("_")[0] for mode in plan.modes}
            self.start = start if start.schema.weights.dtype in precisions else None
        if plan.objective == "pairs" and not any(
            query.irrelevant for data in datasets for query in data.train
        ):
            raise InputError("the objective is pairs, but no training pair is marked as not relevant")

    def candidates(self, executor: Executor) -> list[Candidate]:
        # Rivals are found with fixed weights, so that they do not depend on the model being improved.
        weights = np.array([FINDER_WEIGHTS.get(name, 1.0) for name in FEATURES])
        finder = Ranker(
            Fields(ranker_body(weights, 1.0, "fp32", NO_FLOOR, self._used, self._encoder), "ranker")
        )
        examples = self.checkpoints.step(
            ("examples", self._encoder),
            partial(collect, self._datasets, self._shares, finder, self.plan.depth),
        )
        problem = Problem(examples, self.plan, self._used, self._prior, self._encoder)
        candidates = []
        for mode, penalty in product(self.plan.modes, self.plan.pulls):
            name = f"{mode}, pull {penalty:g}"
            if mode != "ternary_ste":  # fitted by L-BFGS, which needs no rate and no seed
                candidates.append(Candidate(name, partial(fit, problem, mode, penalty, 0.0, 0)))
                continue
            for rate, seed in product(self.plan.rates, self.plan.seeds):
                candidates.append(
                    Candidate(
                        f"{name}, rate {rate:g}", partial(fit, problem, mode, penalty, rate, seed), seed
                    )
                )
        return candidates

    def finish(self, chosen: Candidate, model: Ranker, executor: Executor) -> Body:
        if chosen.name == START:
            return model.to_map()
        graph = fit_graph(self._datasets, self.graph_weights or self._shares, model)
        return model.to_map() | self._repository | ({"graph": graph} if graph else {})

    def judge(self, model: Ranker, split: str) -> Scores:
        return judging.judge(judging.model_system(model), self._datasets, split)

    def controls(self, split: str) -> dict[str, Scores]:
        return judging.controls(self._datasets, split)

    def test_digests(self) -> dict[str, str]:
        return {dataset.name: dataset.test_digest for dataset in self._datasets}
