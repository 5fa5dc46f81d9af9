"""How a menu's model is judged and checked, however it is fitted."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from scipy.stats import binom

from runtime.encoder.model import Encoder
from runtime.lexicon.model import Lexicon
from runtime.loading import load
from trainer.data.dataset import Dataset
from trainer.job.checks import BUNDLED
from trainer.job.plan import digest_of
from trainer.job.task import Check, Scores, Task
from trainer.menu import judging
from trainer.menu.cutoffs import without_suggestions
from trainer.menu.examples import Example, Menu, answerable, learnable, plain
from trainer.menu.foreign import Languages
from trainer.menu.no_match import make_up, other_subjects
from trainer.menu.plan import MenuPlan
from trainer.menu.requests import as_request
from trainer.menu.typos import misspell, variants

LETTERS_ALONE = "letters alone"
MADE_UP_QUERIES = 1000
JUDGED_EXAMPLES, JUDGED_LABELS, JUDGED_VARIANTS = 1000, 200, 12
# A bound fails only on a figure that a model exactly at it would give less often than this.
BAD_LUCK = 0.01
# A model that finds fewer of the searches that it was given has not learned them.
MIN_LEARNED = 0.5
# However unsure validation is, a model may lose no more than this share of its searches, or this number.
MAX_LOST_SHARE, MAX_LOST_SEARCHES = 0.02, 2
MAX_GENERATED_LOSS = 0.03
# In standard deviations: one-sided, at 95% and at 99%.
Z_95, Z_99 = 1.645, 2.33
AGREEMENT = "agreement of searches and labels"
ADVICE = {
    judging.COVERAGE: "add more wordings of each label",
    **dict.fromkeys((judging.NO_MATCH, judging.MADE_UP), "add searches that should find nothing"),
}


class Fold(NamedTuple):
    taught: list[Example]
    held_out: list[Example]


class MenuTask(Task):
    """:param start: what the user has without this job, if any model fits the budget.
    :param general: the model that knows which everyday words are near the labels.
    """

    kind = "encoder"
    metric = judging.AT_CUTOFF
    contrary_metrics = (judging.NO_MATCH, judging.MADE_UP)
    glossary = judging.GLOSSARY | {
        LETTERS_ALONE: "No model, which is what you have at this size.",
        AGREEMENT: "How far above shuffled labels the log is, in standard deviations.",
    }
    row_name = "searches"
    # Validation cannot show what a model gains on the searches that it was taught.
    start_competes = False
    plan: MenuPlan
    start: Encoder | None

    def __init__(
        self, plan: MenuPlan, dataset: Dataset, start: Encoder | None, general: Encoder | None
    ) -> None:
        self.plan, self.start, self._dataset, self._general = plan, start, dataset, general
        self.baseline = None if start else LETTERS_ALONE
        self.data_digest = digest_of([dataset.digest, general and general.digest])
        self._menu = menu = Menu.of(dataset.documents)
        self._examples = menu.examples(dataset.train + dataset.dev)
        self._folds = [Fold(menu.examples(dataset.train), menu.examples(dataset.dev))]
        self._texts = [*menu.texts, *(example.text for example in answerable(self._examples))]
        self._languages = Languages.of(self._texts, cast(Lexicon, load("lexicon")))
        # The first are for judging spelling, so their misspellings are never trained on.
        self._shuffled_labels = random.Random(plan.split_seed).sample(
            range(len(menu.labels)), len(menu.labels)
        )
        self._judged_labels = min(round(plan.validation_share * len(menu.labels) + 0.5), JUDGED_LABELS)
        self._judged: dict[str | None, Scores] = {}

    def judge(self, model: Encoder | None, split: str) -> Scores:
        if split != "dev":
            return judging.judge(model, self._menu, self._menu.examples(self._dataset.split(split)))
        if (digest := model.digest if model else None) not in self._judged:
            self._judged[digest] = self.judge_folds([model] * len(self._folds))
        return self._judged[digest]

    def judge_folds(self, models: Sequence[Encoder | None]) -> Scores:
        held_out = [fold.held_out for fold in self._folds]
        return judging.judge_folds(list(zip(models, held_out, strict=True)), self._menu, self._extras)

    def controls(self, split: str) -> dict[str, Scores]:
        bundled = {BUNDLED: self.judge(cast(Encoder, load("labels")), split)}
        return bundled if self.start else bundled | {LETTERS_ALONE: self.judge(None, split)}

    def test_digests(self) -> dict[str, str]:
        return {self._dataset.name: self._dataset.test_digest}

    def allowed_loss(self, scores: Scores, baseline: Scores) -> float:
        gaps = np.not_equal(scores.rows[self.metric], baseline.rows[self.metric])
        by_chance = Z_95 * math.sqrt(np.count_nonzero(gaps))
        return min(by_chance, max(MAX_LOST_SEARCHES, MAX_LOST_SHARE * len(gaps))) / len(gaps)

    def checks(self, model: Encoder, scores: Scores) -> list[Check]:
        figures, before = scores.figures(), self.judge(self.start, "dev").figures()
        checks = [*self._agreement(scores)]
        if self.plan.budget:
            checks.append(Check("learned bytes", model.nbytes, self.plan.budget, at_least=False))
        if judging.TRAINING in figures:
            checks.append(Check(judging.TRAINING, figures[judging.TRAINING], MIN_LEARNED))
        if judging.GENERATED in figures:
            bound = round(before[judging.GENERATED] - MAX_GENERATED_LOSS, 6)
            note = f"it may be {MAX_GENERATED_LOSS} lower than without training"
            checks.append(Check(judging.GENERATED, figures[judging.GENERATED], bound, True, note, bound > 0))
        if self.plan.min_coverage:
            floor = Check(judging.COVERAGE, figures[judging.COVERAGE], self.plan.min_coverage)
            checks.append(_widened(floor, len(scores.groups)))
        given = [example for fold in self._folds for example in fold.held_out if not example.answers]
        # No cutoff hides a label that matches a query's letters or words.
        letters_alone = self._menu.index(without_suggestions(model))
        for name, queries in ((judging.NO_MATCH, given), (judging.MADE_UP, self._extras[judging.MADE_UP])):
            if queries:
                by_letters = judging.firsts(letters_alone, queries).answered.mean()
                ceiling = min(max(self.plan.max_no_match + by_letters, before[name]), 1)
                checks.append(_widened(Check(name, figures[name], ceiling, at_least=False), len(queries)))
        return checks

    def remarks(self, shipped: Encoder) -> list[str]:
        searches = learnable(self._examples)
        found, before = (judging.firsts(self._menu.index(model), searches) for model in (shipped, self.start))
        remark = (
            f"With the shipped file, {found.right.sum():,} of your {len(searches):,} searches lead with "
            f"their label; without it, {before.right.sum():,} do."
        )
        if taken := np.count_nonzero(~found.right & (found.matches == "exact")):
            remark += f" A search that is another label's name leads with that one; you have {taken:,} such."
        return [remark]

    @cached_property
    def _subjects(self) -> list[str]:
        return other_subjects(self._languages.everyday_words(), self._texts, self._menu, self._general)

    @cached_property
    def _extras(self) -> dict[str, list[Example]]:
        menu, seed, taught = self._menu, self.plan.split_seed, learnable(self._folds[0].taught)
        judged = self._shuffled_labels[: self._judged_labels]
        return {
            judging.TRAINING: taught[:: len(taught) // JUDGED_EXAMPLES + 1],
            judging.GENERATED: self._generated(
                (self._shuffled_labels * JUDGED_VARIANTS)[:JUDGED_LABELS], seed
            ),
            judging.SPELLING: variants(menu.labels, judged, JUDGED_VARIANTS, seed),
            # Worded like all examples: a few validation ones alone would make the figure a matter of luck.
            judging.MADE_UP: make_up(menu, answerable(self._examples), self._subjects, MADE_UP_QUERIES, seed),
        }

    def _generated(self, numbers: Sequence[int], seed: int) -> list[Example]:
        """Searches that the log lacks: these labels half typed, misspelt, and within a request."""
        rng, logged = random.Random(seed), {plain(example.text) for example in self._examples}
        found = []
        for number in numbers:
            label = self._menu.labels[number]
            begun = label[: rng.randint(len(label) // 2, len(label))]
            found += [
                Example(text, (number,)) for text in (begun, misspell(label, rng), as_request(label, rng))
            ]
        return [example for example in found if plain(example.text) and plain(example.text) not in logged]

    def _agreement(self, scores: Scores) -> list[Check]:
        """A model can learn shuffled labels by heart, and would then show them to everyone."""
        if self._general_agreement is None:
            return []
        # Labels that mean nothing to the bundled model are still sound, if what is learned carries over.
        answers = [example.answers for fold in self._folds for example in answerable(fold.held_out)]
        learned = judging.above_chance(np.sum(scores.rows[judging.MEANING]), answers)
        advice = "it fails if searches do not stand beside the labels that were picked for them"
        return [Check(AGREEMENT, round(max(self._general_agreement, learned), 2), Z_99, note=advice)]

    @cached_property
    def _general_agreement(self) -> float | None:
        searches = learnable(self._examples)
        index = self._menu.index(cast(Encoder, load("labels")))
        return judging.agreement(index, searches[:: len(searches) // JUDGED_EXAMPLES + 1])


def _widened(check: Check, count: int) -> Check:
    """To what a model exactly at its bound would miss only by bad luck, on `count` queries."""
    luck = BAD_LUCK if check.at_least else 1 - BAD_LUCK
    bound = round(float(binom.ppf(luck, count, check.bound)) / count, 6)
    note = f"widened from {check.bound:.3g} to allow for chance in {count:,} searches"
    widened = replace(check, bound=bound, note=note, can_fail=bound > 0 if check.at_least else bound < 1)
    return widened if widened.passed else replace(widened, note=f"{note}; {ADVICE[check.name]}")
