"""An encoder's share of the training job, on a fixed menu of labels."""

import random
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np
from scipy.stats import binom

from runtime.encoder.model import Encoder
from trainer.data.dataset import Dataset
from trainer.encoder.cutoff import calibrate
from trainer.encoder.fitting import Pairs
from trainer.encoder.packing import as_encoder, pack
from trainer.encoder.student import Student
from trainer.job.plan import digest_of
from trainer.job.task import Body, Candidate, Check, Fitted, Scores, Task
from trainer.menu import judging
from trainer.menu.examples import Example, Menu, query_vectors
from trainer.menu.fitting import fit_menu, menu_pairs
from trainer.menu.no_match import make_up
from trainer.menu.plan import MenuPlan
from trainer.menu.start import starting_student
from trainer.menu.typos import variants

MADE_UP_QUERIES = 1000
# With fewer no-match examples than this, the cutoff must hold for made-up ones too.
ENOUGH_NO_MATCH = 50
JUDGED_EXAMPLES, JUDGED_LABELS, JUDGED_VARIANTS = 1000, 200, 12
TRAINED_VARIANTS = 10_000
# The cutoff aims under the no-match floor, to leave room for new queries.
GIVEN_AIM, MADE_UP_AIM = 0.7, 0.5
# A floor fails only on a figure that a model exactly at the floor would give less often than this.
BAD_LUCK = 0.01


class MenuTask(Task):
    """:param general: the model whose knowledge of words is inherited. It may be larger than the budget."""

    kind = "encoder"
    metric = judging.OVERALL
    contrary_metrics = (judging.NO_MATCH, judging.MADE_UP)
    plan: MenuPlan
    start: Encoder | None

    def __init__(
        self, plan: MenuPlan, dataset: Dataset, start: Encoder | None, general: Encoder | None
    ) -> None:
        self.plan, self.start = plan, start
        self.data_digest = digest_of([dataset.digest, general and general.digest])
        self._dataset, self._general = dataset, general
        self._menu = menu = Menu.of(dataset.documents)
        self._train, self._dev = menu.examples(dataset.train), menu.examples(dataset.dev)
        labels = random.Random(plan.split_seed).sample(range(len(menu.labels)), len(menu.labels))
        judged = min(round(plan.validation_share * len(labels) + 0.5), JUDGED_LABELS)
        misspelt = variants(menu.labels, labels[:judged], JUDGED_VARIANTS, plan.split_seed)
        self._spelt_labels = labels[judged:]
        given = sum(not example.answers for example in self._train)
        count = MADE_UP_QUERIES if given < ENOUGH_NO_MATCH else 0
        self._made_up = make_up(menu, _answerable(self._dev), general, count, plan.split_seed)
        trained = _answerable(self._train)
        self._extras = {
            judging.TRAINING: trained[:: len(trained) // JUDGED_EXAMPLES + 1],
            judging.SPELLING: misspelt,
            judging.MADE_UP: self._made_up,
        }
        self._balances = {f"balance {balance:g}": balance for balance in plan.balances}
        self._start_meaning = self.judge(start, "dev").figures()[judging.MEANING] if start else 0.0

    def candidates(self, executor: Executor) -> list[Candidate]:
        fit_at = self._fitter(self._train, self._spelt_labels)
        return [
            Candidate(name, partial(fit_at, balance), self.plan.seed)
            for name, balance in self._balances.items()
        ]

    def judge(self, model: Encoder, split: str) -> Scores:
        if split == "dev":
            return judging.judge(model, self._menu, self._dev, self._extras)
        return judging.judge(model, self._menu, self._menu.examples(self._dataset.split(split)))

    def controls(self, split: str) -> dict[str, Scores]:
        return {}

    def reserve_digests(self) -> dict[str, str]:
        return {self._dataset.name: self._dataset.reserve_digest}

    def checks(self, model: Encoder, scores: Scores) -> list[Check]:
        plan, figures = self.plan, scores.figures()
        answerable = len(_answerable(self._dev))
        floors = {judging.MEANING: self._start_meaning, judging.COVERAGE: plan.min_coverage}
        counts = {judging.NO_MATCH: len(self._dev) - answerable, judging.MADE_UP: len(self._made_up)}
        checks = [Check("learned bytes", model.nbytes, plan.budget, at_least=False)]
        for name, floor in floors.items():
            checks.append(Check(name, figures[name], _widened(floor, answerable, BAD_LUCK)))
        for name in filter(counts.get, counts):
            ceiling = _widened(plan.max_no_match, counts[name], 1 - BAD_LUCK)
            checks.append(Check(name, figures[name], ceiling, at_least=False))
        return checks

    def finish(self, chosen: Candidate, model: Encoder, executor: Executor) -> Body:
        """What ships learns the validation examples too, as people expect their own examples to work."""
        if chosen.name not in self._balances:
            return model.to_map()
        fit_at = self._fitter(self._train + self._dev, range(len(self._menu.labels)))
        return executor.submit(fit_at, self._balances[chosen.name]).result().body

    def _fitter(self, queries: Sequence[Example], spelt_labels: Sequence[int]) -> "partial[Fitted]":
        """No-match queries that the user gave are never trained on, so that they can calibrate the cutoff."""
        menu, plan, examples = self._menu, self.plan, _answerable(queries)
        made_up = make_up(menu, examples, self._general, 3 * MADE_UP_QUERIES, plan.seed)
        spelt_labels = spelt_labels[:TRAINED_VARIANTS]
        spelt = variants(
            menu.labels, spelt_labels, min(TRAINED_VARIANTS // max(len(spelt_labels), 1), 40), plan.seed
        )
        given = [query for query in queries if not query.answers][:MADE_UP_QUERIES]
        no_match = [(given, GIVEN_AIM * plan.max_no_match)]
        if self._made_up:
            no_match.append((made_up[:MADE_UP_QUERIES], MADE_UP_AIM * plan.max_no_match))
        pairs = menu_pairs(menu, examples, spelt, made_up[MADE_UP_QUERIES:], plan)
        return partial(
            _fit, starting_student(menu, examples, self._general, plan), pairs, menu, no_match, plan.seed
        )


def _fit(
    start: Student,
    pairs: Pairs,
    menu: Menu,
    no_match: list[tuple[list[Example], float]],
    seed: int,
    balance: float,
) -> Fitted:
    student, curve = fit_menu(start, pairs, balance, seed)
    encoder = as_encoder(body := pack(student))
    labels = encoder.encode(menu.texts)
    cutoffs = [
        calibrate(query_vectors(encoder, queries) @ labels.T, answered)
        for queries, answered in no_match
        if queries
    ]
    strictest = max(cutoffs, key=lambda line: line["cutoff"] + line["cutoff_growth"] * np.log(len(labels)))
    return Fitted(body | strictest | {"fits_menu": True}, curve)


def _answerable(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.answers]


def _widened(share: float, count: int, quantile: float) -> float:
    return round(float(binom.ppf(quantile, count, share)) / count, 6)
