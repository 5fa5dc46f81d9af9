"""What a reader of a job's outcome must learn first, in sentences."""

from collections.abc import Iterator, Sequence

from trainer.job.checks import START
from trainer.job.task import Check, Task
from trainer.job.trials import Trial


def warnings(task: Task, chosen: Trial, trials: Sequence[Trial], checks: Sequence[Check]) -> Iterator[str]:
    if chosen.candidate.name == START:
        yield f"Training gained nothing, so this is the starting model unchanged: {_why_not(task, trials)}."
    for check in checks:
        if not check.passed:
            yield f"Not signed: the model {_failure(check)}."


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
