"""Fitting a plan's candidates, judging each as an exported file, and choosing one."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from formats import container
from formats.errors import InputError, brief
from runtime.loading import from_bytes, model_class
from trainer.job import checks
from trainer.job.progress import progress
from trainer.job.task import Body, Candidate, Check, Fitted, Scores, Task


@dataclass(frozen=True)
class Trial:
    """A candidate, exported and judged on validation."""

    candidate: Candidate
    fitted: Fitted
    model: Any
    scores: Scores
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    def merit(self, task: Task) -> list[float]:
        """The main metric and then its tie breakers, each signed so that more is better."""
        figures = self.scores.figures()
        metrics = [task.metric, *(metric for metric in task.tie_breakers if metric in figures)]
        return [figures[metric] * (1 if task.rises(metric) else -1) for metric in metrics]


def try_candidates(task: Task, executor: Executor) -> list[Trial]:
    """A starting model that competes comes first, so that it wins ties."""
    candidates = task.candidates(executor)
    if not any(_is_primary(task, candidate) for candidate in candidates):
        names = "; ".join(dict.fromkeys(f"{each.name} (seed {each.seed})" for each in candidates))
        wanted = f"{brief(task.plan.primary)} with primary_seed {task.plan.primary_seed}"
        raise InputError(f"plan.primary is {wanted}; expected one of the candidates: {names}")
    futures = [executor.submit(candidate.fit) for candidate in candidates]
    trials = []
    if task.start and task.start_competes:
        unchanged = Fitted(task.start.to_map())
        trials.append(_try(task, Candidate(checks.START, lambda: unchanged), unchanged))
    for candidate, future in progress(list(zip(candidates, futures, strict=True)), "Fitting"):
        trials.append(_try(task, candidate, future.result()))
    return trials


def choose(task: Task, trials: list[Trial]) -> Trial:
    """The best of the primary candidates. One that passes its own checks beats any that does not."""
    return max(
        (trial for trial in trials if _is_primary(task, trial.candidate)),
        key=lambda trial: (
            trial.passed,
            trial.model.size <= (task.plan.checks.max_bytes or trial.model.size),
            trial.merit(task),
        ),
    )


def export(task: Task, body: Body, **notes: Mapping[str, object]) -> bytes:
    version = model_class(task.kind).feature_version
    return container.pack(task.kind, version, body, level=task.compression_level, **notes)


def _is_primary(task: Task, candidate: Candidate) -> bool:
    """A candidate's name is a list of settings, and `primary` may give any of them."""
    wanted = _settings(task.plan.primary or "")
    return wanted <= _settings(candidate.name) and task.plan.primary_seed in (None, candidate.seed)


def _settings(name: str) -> set[str]:
    return {setting.strip().casefold() for setting in name.split(",")} - {""}


def _try(task: Task, candidate: Candidate, fitted: Fitted) -> Trial:
    model, *folds = (from_bytes(export(task, body)) for body in (fitted.body, *fitted.folds))
    key = ["validation", *(each.digest for each in (model, *folds))]
    scores = task.checkpoints.step(
        key, lambda: task.judge_folds(folds) if folds else task.judge(model, "dev")
    )
    own_checks = [*task.checks(model, scores), *checks.absolute(task, scores.figures())]
    return Trial(candidate, fitted, model, scores, own_checks)
