"""The job that fits a small model to one menu, from what a general one knows of its words."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

from runtime.encoder.model import Encoder
from runtime.loading import load
from trainer.data.dataset import Dataset
from trainer.encoder.fitting import Pairs
from trainer.encoder.packing import as_encoder, pack
from trainer.encoder.student import Student
from trainer.job.task import Body, Candidate, Fitted
from trainer.menu import judging
from trainer.menu.cutoffs import GIVEN_AIM, LENGTHS, MADE_UP_AIM, NoMatch, cutoff_fields
from trainer.menu.examples import Example, Menu, learnable
from trainer.menu.fitting import fit_menu, menu_pairs
from trainer.menu.foreign import with_foreign_words
from trainer.menu.no_match import make_up
from trainer.menu.plan import MenuPlan
from trainer.menu.start import starting_student
from trainer.menu.task import MADE_UP_QUERIES, MenuTask
from trainer.menu.typos import variants

# With fewer no-match examples than this, they are trained on, and made-up ones set the cutoff too.
ENOUGH_NO_MATCH = 50
TRAINED_VARIANTS = 10_000
# In training, a no-match example counts as this many made-up ones.
GIVEN_REPEATS = 50
OVERRULE_MARGIN = 0.1


class CompactTask(MenuTask):
    """:param general: the model whose knowledge of words is inherited. It may be larger than the budget."""

    # Letters alone answer a log of typos, so every balance scores alike on it. Their vectors still differ.
    tie_breakers = (judging.MEANING, judging.SPELLING)

    def __init__(
        self, plan: MenuPlan, dataset: Dataset, start: Encoder | None, general: Encoder | None
    ) -> None:
        super().__init__(plan, dataset, start, general)
        self._general = general and with_foreign_words(general, self._languages, self._texts)
        self._balances = {f"balance {balance:g}": balance for balance in plan.balances}

    def candidates(self, executor: Executor) -> list[Candidate]:
        fit_at = self._fitter(self._folds[0].taught, self._shuffled_labels[self._judged_labels :])
        return [
            Candidate(name, partial(fit_at, balance), self.plan.seed)
            for name, balance in self._balances.items()
        ]

    def remarks(self, shipped: Encoder) -> list[str]:
        ours, theirs = (model.describe()["words"] for model in (shipped, load("labels")))
        cost = (
            f"At {shipped.nbytes:,} bytes it knows {ours:,} words, against the bundled model's {theirs:,}. "
            "It misses most synonyms that it was not taught, cannot tell a command from its opposite, and "
            "finds a label that you add later by little but its letters. The default size has none of "
            "these costs."
        )
        return [*super().remarks(shipped), cost]

    def finish(self, chosen: Candidate, model: Encoder, executor: Executor) -> Body:
        """What ships learns the validation examples too, as people expect their own examples to work."""
        fit_at = self._fitter(self._examples, range(len(self._menu.labels)))
        return executor.submit(fit_at, self._balances[chosen.name]).result().body

    def _fitter(self, queries: Sequence[Example], spelt_labels: Sequence[int]) -> "partial[Fitted]":
        menu, plan, examples = self._menu, self.plan, learnable(queries)
        made_up = make_up(menu, examples, self._subjects, 3 * MADE_UP_QUERIES, plan.seed)
        spelt_labels = spelt_labels[:TRAINED_VARIANTS]
        count = min(TRAINED_VARIANTS // max(len(spelt_labels), 1), 40)
        misspelt = variants(menu.labels, spelt_labels, count, plan.seed)
        given = [query for query in queries if not query.answers][:MADE_UP_QUERIES]
        no_match = [NoMatch(given, [GIVEN_AIM * plan.max_no_match] * LENGTHS)]
        learned = []
        if len(given) < ENOUGH_NO_MATCH:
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
