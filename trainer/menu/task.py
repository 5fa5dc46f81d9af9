"""An encoder's share of the training job, on a fixed menu of labels."""

import random
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from scipy.stats import binom

from runtime.encoder.model import Encoder
from runtime.lexicon.model import Lexicon
from runtime.loading import load
from trainer.data.dataset import Dataset
from trainer.encoder.fitting import Pairs
from trainer.encoder.packing import as_encoder, pack
from trainer.encoder.student import Student
from trainer.job.checks import BUNDLED
from trainer.job.plan import digest_of
from trainer.job.task import Body, Candidate, Check, Fitted, Scores, Task
from trainer.menu import judging
from trainer.menu.cutoffs import LENGTHS, NoMatch, cutoff_fields, without_suggestions
from trainer.menu.examples import MISSING, Example, Menu
from trainer.menu.fitting import fit_menu, menu_pairs
from trainer.menu.foreign import Languages, with_foreign_words
from trainer.menu.no_match import make_up, other_subjects
from trainer.menu.plan import MenuPlan
from trainer.menu.start import starting_student
from trainer.menu.typos import variants

MADE_UP_QUERIES = 1000
# With fewer no-match examples than this, they are trained on, and made-up ones set the cutoff too.
ENOUGH_NO_MATCH = 50
JUDGED_EXAMPLES, JUDGED_LABELS, JUDGED_VARIANTS = 1000, 200, 12
TRAINED_VARIANTS = 10_000
# In training, a no-match example counts as this many made-up ones.
GIVEN_REPEATS = 50
# The cutoff aims under the no-match floor, to leave room for new queries.
GIVEN_AIM, MADE_UP_AIM = 0.7, 0.5
# A floor fails only on a figure that a model exactly at the floor would give less often than this.
BAD_LUCK = 0.01
# A model that finds fewer of the searches that it was given has not learned them.
MIN_LEARNED = 0.5
OVERRULE_MARGIN = 0.1
ADVICE = {
    judging.MEANING: "look for searches under the wrong label",
    judging.COVERAGE: "add more wordings of each label",
    **dict.fromkeys((judging.NO_MATCH, judging.MADE_UP), "add searches that should find nothing"),
}


class MenuTask(Task):
    """:param general: the model whose knowledge of words is inherited. It may be larger than the budget."""

    kind = "encoder"
    metric = judging.OVERALL
    contrary_metrics = (judging.NO_MATCH, judging.MADE_UP)
    glossary = judging.GLOSSARY
    plan: MenuPlan
    start: Encoder | None

    def __init__(
        self, plan: MenuPlan, dataset: Dataset, start: Encoder | None, general: Encoder | None
    ) -> None:
        self.plan, self.start = plan, start
        self.data_digest = digest_of([dataset.digest, general and general.digest])
        self._menu = menu = Menu.of(dataset.documents)
        texts = [*menu.texts, *(query.text for query in dataset.train + dataset.dev if query.relevant)]
        languages = Languages.of(texts, cast(Lexicon, load("lexicon")))
        self._dataset, self._general = dataset, general and with_foreign_words(general, languages, texts)
        self._subjects = other_subjects(languages.everyday_words(), texts, menu, self._general)
        self._train, self._dev = menu.examples(dataset.train), menu.examples(dataset.dev)
        labels = random.Random(plan.split_seed).sample(range(len(menu.labels)), len(menu.labels))
        judged = min(round(plan.validation_share * len(labels) + 0.5), JUDGED_LABELS)
        misspelt = variants(menu.labels, labels[:judged], JUDGED_VARIANTS, plan.split_seed)
        self._spelt_labels = labels[judged:]
        given = sum(not example.answers for example in self._train)
        count = MADE_UP_QUERIES if given < ENOUGH_NO_MATCH else 0
        # Worded like all examples: a few validation ones alone would make the figure a matter of luck.
        self._made_up = make_up(
            menu, _answerable(self._train + self._dev), self._subjects, count, plan.split_seed
        )
        trained = _learnable(self._train)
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
        return {BUNDLED: self.judge(cast(Encoder, load("labels")), split)}

    def reserve_digests(self) -> dict[str, str]:
        return {self._dataset.name: self._dataset.reserve_digest}

    def checks(self, model: Encoder, scores: Scores) -> list[Check]:
        plan, figures = self.plan, scores.figures()
        answerable, no_match = _answerable(self._dev), [query for query in self._dev if not query.answers]

        checks = [
            Check("learned bytes", model.nbytes, plan.budget, at_least=False),
            Check(judging.TRAINING, figures[judging.TRAINING], MIN_LEARNED),
        ]
        for name, floor in ((judging.MEANING, self._start_meaning), (judging.COVERAGE, plan.min_coverage)):
            checks.append(_widened(Check(name, figures[name], floor), len(answerable)))
        # No cutoff hides a label that matches a query's letters or words.
        letters_alone = self._menu.index(without_suggestions(model))
        for name, queries in ((judging.NO_MATCH, no_match), (judging.MADE_UP, self._made_up)):
            if queries:
                ceiling = Check(name, figures[name], plan.max_no_match, at_least=False)
                by_letters = judging.firsts(letters_alone, queries).answered.mean()
                checks.append(_widened(ceiling, len(queries), by_letters))
        return checks

    def remarks(self, shipped: Encoder) -> list[str]:
        searches = _learnable(self._train + self._dev)
        found = judging.firsts(self._menu.index(shipped), searches)
        remark = (
            f"In LabelIndex, {found.right.sum():,} of your {len(searches):,} searches lead with their label."
        )
        if taken := np.count_nonzero(~found.right & (found.matches == "exact")):
            remark += f" A search that is another label's name leads with that one; you have {taken:,} such."
        return [remark]

    def finish(self, chosen: Candidate, model: Encoder, executor: Executor) -> Body:
        """What ships learns the validation examples too, as people expect their own examples to work."""
        fit_at = self._fitter(self._train + self._dev, range(len(self._menu.labels)))
        return executor.submit(fit_at, self._balances[chosen.name]).result().body

    def _fitter(self, queries: Sequence[Example], spelt_labels: Sequence[int]) -> "partial[Fitted]":
        menu, plan, examples = self._menu, self.plan, _learnable(queries)
        made_up = make_up(menu, examples, self._subjects, 3 * MADE_UP_QUERIES, plan.seed)
        spelt_labels = spelt_labels[:TRAINED_VARIANTS]
        count = min(TRAINED_VARIANTS // max(len(spelt_labels), 1), 40)
        misspelt = variants(menu.labels, spelt_labels, count, plan.seed)
        given = [query for query in queries if not query.answers][:MADE_UP_QUERIES]
        no_match = [NoMatch(given, [GIVEN_AIM * plan.max_no_match] * LENGTHS)]
        learned = []
        if self._made_up:
            no_match.append(NoMatch(made_up[::3], [MADE_UP_AIM * plan.max_no_match] * LENGTHS))
            learned = given
            del made_up[::3]
        pairs = menu_pairs(menu, examples, misspelt, made_up + learned * GIVEN_REPEATS, plan)
        start = starting_student(menu, examples, learned, self._general, plan)
        return partial(_fit, start, pairs, menu, no_match, plan.seed)


def _fit(
    start: Student, pairs: Pairs, menu: Menu, no_match: list[NoMatch], seed: int, balance: float
) -> Fitted:
    student, curve = fit_menu(start, pairs, balance, seed)
    body = pack(student) | {"fits_menu": True, "overrule_margin": OVERRULE_MARGIN}
    return Fitted(body | cutoff_fields(as_encoder(body), menu, no_match), curve)


def _widened(check: Check, count: int, by_letters: float = 0) -> Check:
    """To what a model exactly at its bound would miss only by bad luck, on `count` queries."""
    luck = BAD_LUCK if check.at_least else 1 - BAD_LUCK
    bound = round(float(binom.ppf(luck, count, min(check.bound + by_letters, 1))) / count, 6)
    note = f"widened from {check.bound:.3g} to allow for chance in {count:,} searches"
    if by_letters:
        note += f", and for the {by_letters:.1%} that letters answer"
    check = replace(check, bound=bound, note=note)
    return check if check.passed else replace(check, note=f"{note}; {ADVICE[check.name]}")


def _answerable(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.answers]


def _learnable(examples: Sequence[Example]) -> list[Example]:
    return [example for example in _answerable(examples) if MISSING not in example.answers]
