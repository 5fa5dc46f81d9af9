"""The job that teaches a model a menu's searches, and keeps all that it knows."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

import numpy as np

from formats.container import MAX_FILE_BYTES
from runtime.encoder.model import Encoder
from trainer.data.dataset import Dataset
from trainer.encoder.packing import as_encoder
from trainer.job.plan import digest_of
from trainer.job.task import Body, Candidate, Fitted
from trainer.menu import judging
from trainer.menu.adapting import adapt
from trainer.menu.cutoffs import GIVEN_AIM, MADE_UP_AIM, MIN_QUERIES, headroom, with_gaps_scaled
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
        # Each fit learns some searches, and its cutoffs are tried on no-match searches that it has not seen.
        parts = [Fold(self._lessons(self._examples), self._extras[judging.MADE_UP])]
        for taught, held_out in self._folds:
            parts.append(Fold(self._lessons(taught), [each for each in held_out if not each.answers]))
        fit = partial(_fit, self.start.to_map(), self._menu, parts, self.plan)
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


def _fit(body: Body, menu: Menu, parts: list[Fold], plan: MenuPlan, penalty: float) -> Fitted:
    """:param parts: all searches with made-up no-match ones, and then each fold with its own."""
    start = as_encoder(body)
    fits = [adapt(start, menu, part.taught, penalty, plan.budget or MAX_LEARNED_BYTES) for part in parts]
    tried = [(as_encoder(fit.body), part.held_out) for fit, part in zip(fits, parts, strict=True)]
    factor = min(
        _gap_factor(start, menu, tried[:1], MADE_UP_AIM * plan.max_no_match),
        _gap_factor(start, menu, tried[1:], GIVEN_AIM * plan.max_no_match),
    )
    whole, *folds = (with_gaps_scaled(fit.body, factor) for fit in fits)
    return Fitted(whole, fits[0].curve, folds)


def _gap_factor(start: Encoder, menu: Menu, tried: list[tuple[Encoder, list[Example]]], aim: float) -> float:
    """Raises cutoffs until no more of these no-match searches get a suggestion than did, or than `aim`."""
    searches = [search for _, some in tried for search in some]
    if len(searches) < MIN_QUERIES:
        return 1.0
    share = max(aim, float(np.mean(headroom(start, menu, searches) <= 1)))
    factors = np.concatenate([headroom(model, menu, some) for model, some in tried])
    return min(float(np.quantile(factors, share, method="lower")), 1.0)
