"""The answer to a job's one question, whether to ship its model, in sentences."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from trainer.job.checks import BUNDLED, MODEL, START
from trainer.job.task import Check, Task
from trainer.job.trials import Trial
from trainer.job.uncertainty import interval

# A bootstrap over fewer independent groups than this gives intervals that are too narrow.
ENOUGH_GROUPS = 20


class Verdict(NamedTuple):
    """:ivar answer: "yes", "unsure" or "no"."""

    answer: str
    sentences: list[str]


def reach(
    task: Task, report: Mapping[str, Any], chosen: Trial, trials: Sequence[Trial], checks: Sequence[Check]
) -> Verdict:
    """On the test set if it was scored, and otherwise on validation."""
    split, metric, baseline = list(report["results"])[-1], report["headline_metric"], report["baseline"]
    figures, gaps = report["results"][split], report["differences"][split]

    def lead(other: str) -> int:
        """1 or -1 for a gain or loss beyond chance, and otherwise 0."""
        gap = gaps[other].get(metric)
        if not gap or gap["low"] is None or report["samples"][split]["groups"] < ENOUGH_GROUPS:
            return 0
        return int((gap["low"] > 0) - (gap["high"] < 0)) * (1 if task.rises(metric) else -1)

    def beside(other: str) -> str:
        gap = f": {interval(gaps[other][metric])}" if metric in gaps[other] else ""
        return f"{figures[other][metric]:.3f} for {_spoken(other)}{gap}."

    rows = f"{report['samples'][split]['rows']:,} {split} {task.row_name} that it was not trained on"
    measured = [f"On {rows}, {metric} is {figures[MODEL][metric]:.3f}"]
    measured[0] += f", against {beside(baseline)}" if baseline else "."
    trails_bundled = baseline != BUNDLED and BUNDLED in figures and lead(BUNDLED) < 0
    if baseline != BUNDLED and metric in figures.get(BUNDLED, ()):
        measured.append(f"Against {beside(BUNDLED)}")

    if failures := [f"Not signed: the model {_failure(check)}." for check in checks if not check.passed]:
        return Verdict("no", failures + measured)
    if chosen.candidate.name == START:
        unchanged = (
            f"Training gained nothing, so this is the starting model unchanged: {_why_not(task, trials)}."
        )
        return Verdict("no", [unchanged, *measured])
    if not baseline:
        return Verdict("unsure", ["There is no model to compare it with.", *measured])
    if lead(baseline) < 0:
        return Verdict("no", [f"Do not ship it: it is worse than {_spoken(baseline)}.", *measured])
    if trails_bundled:
        return Verdict(
            "unsure", ["Use it only where the bundled model will not do: that is better.", *measured]
        )
    if lead(baseline) > 0:
        return Verdict("yes", [f"Ship it: it beats {_spoken(baseline)} by more than chance.", *measured])
    return Verdict("unsure", [_doubt(task, report["samples"][split]["groups"], baseline), *measured])


def _doubt(task: Task, groups: int, baseline: str) -> str:
    if groups < ENOUGH_GROUPS:
        return f"There are too few {task.row_name} to tell whether it beats {_spoken(baseline)} on new ones."
    return f"On new {task.row_name} it is within chance of {_spoken(baseline)}."


def _spoken(system: str) -> str:
    return f"the {system}" if system.endswith("model") else f'the control "{system}"'


def _why_not(task: Task, trials: Sequence[Trial]) -> str:
    start, *trained = trials
    best = max(trained, key=lambda trial: trial.merit(task))
    name = f"the best trained candidate ({best.candidate.name})"
    ours, theirs = (trial.scores.figures()[task.metric] for trial in (best, start))
    if best.merit(task) <= start.merit(task):
        return f"{name} scored {task.metric} {ours:.3f} on validation, against its {theirs:.3f}"
    failed = next((check for check in best.checks if not check.passed), None)
    return f"{name} {_failure(failed) if failed else 'is ruled out by the primary or max_bytes of the plan'}"


def _failure(check: Check) -> str:
    note = f" ({check.note})" if check.note else ""
    return f'failed the check "{check.name}": {check.outcome}{note}'
