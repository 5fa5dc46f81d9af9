"""The job that teaches a model a menu's searches, and keeps all that it knows."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from formats.container import MAX_FILE_BYTES
from runtime.encoder.model import Encoder
from trainer.data.dataset import Dataset
from trainer.encoder.packing import as_encoder
from trainer.job.plan import digest_of
from trainer.job.task import Body, Candidate, Fitted
from trainer.menu import judging
from trainer.menu.adapting import adapt
from trainer.menu.examples import MISSING, Example, Menu, answerable, learnable, plain
from trainer.menu.no_match import make_up
from trainer.menu.plan import MenuPlan
from trainer.menu.task import MADE_UP_QUERIES, Fold, MenuTask

# With fewer validation searches than this, each fold of all searches is held out in turn.
ENOUGH_VALIDATION, FOLDS = 200, 5
# Leaves room for a file's provenance and figures.
MAX_LEARNED_BYTES = MAX_FILE_BYTES - 100_000


class AdaptingTask(MenuTask):
    compression_level = 1  # ternary rows barely compress
    start: Encoder

    def __init__(self, plan: MenuPlan, dataset: Dataset, start: Encoder) -> None:
        super().__init__(plan, dataset, start, start)
        if len(answerable(self._folds[0].held_out)) < ENOUGH_VALIDATION:
            self._folds = _folds(self._examples, plan.split_seed)

    def candidates(self, executor: Executor) -> list[Candidate]:
        sets = [self._lessons(each) for each in (self._examples, *(fold.taught for fold in self._folds))]
        fit = partial(_fit, self.start.to_map(), self._menu, sets, self.plan.budget or MAX_LEARNED_BYTES)
        return [Candidate(f"L2 penalty {each:g}", partial(fit, each)) for each in self.plan.l2_penalties]

    def _lessons(self, examples: Sequence[Example]) -> list[Example]:
        """With made-up searches that must go on finding nothing, or `how do i` would come to mean a label."""
        count = min(len(examples), 3 * MADE_UP_QUERIES)
        made_up = make_up(self._menu, learnable(examples), self._subjects, count, self.plan.seed)
        answered = judging.firsts(self._menu.index(self.start), made_up).answered
        judged = set(self._extras[judging.MADE_UP])
        unanswered = [each for each, found in zip(made_up, answered, strict=True) if not found]
        taught = [example for example in examples if MISSING not in example.answers]
        return taught + [each for each in unanswered if each not in judged]


def _folds(examples: Sequence[Example], seed: int) -> list[Fold]:
    """Searches that read alike stay together, and those without an answer are dealt last."""
    order = sorted(examples, key=lambda each: (not each.answers, digest_of([seed, plain(each.text)])))
    folds = {text: number % FOLDS for number, text in enumerate(dict.fromkeys(plain(e.text) for e in order))}
    return [
        Fold(
            [example for example in examples if folds[plain(example.text)] != fold],
            [example for example in examples if folds[plain(example.text)] == fold],
        )
        for fold in range(min(FOLDS, len(folds)))
    ]


def _fit(start: Body, menu: Menu, sets: list[list[Example]], budget: int, penalty: float) -> Fitted:
    encoder = as_encoder(start)
    whole, *folds = (adapt(encoder, menu, examples, penalty, budget) for examples in sets)
    return replace(whole, folds=[fold.body for fold in folds])
