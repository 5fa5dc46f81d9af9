"""The checks that a model must pass to be signed: the job's own, and its plan's."""

from collections.abc import Iterator, Mapping

from formats.errors import InputError, brief
from trainer.job.task import Check, Task

START = "starting model"
BUNDLED = "bundled model"
PREVIOUS = "previous model"
REFITTED = "model after refitting"

Figures = Mapping[str, float]


def absolute(task: Task, figures: Figures) -> Iterator[Check]:
    gates = task.plan.gates
    for metric, floor in gates.floors.items():
        yield Check(f"{metric} floor", _figure(figures, metric, "floors"), floor)
    for metric, ceiling in gates.ceilings.items():
        yield Check(f"{metric} ceiling", _figure(figures, metric, "ceilings"), ceiling, at_least=False)


def relative(task: Task, figures: Figures, others: Mapping[str, Figures]) -> Iterator[Check]:
    gates = task.plan.gates

    def against(bar: str, metric: str, margin: float, field: str) -> Check:
        rises = task.rises(metric)
        bound = round(_figure(others[bar], metric, field) + (margin if rises else -margin), 6)
        # A previous model has seen its validation rows if ours will, so like is compared with like.
        ours = others.get(REFITTED, figures) if bar == PREVIOUS else figures
        return Check(f"{metric} against {bar}", _figure(ours, metric, field), bound, rises)

    if control := _control(task, others):
        for metric, margin in ({task.metric: 0.0} | gates.margins).items():
            yield against(control, metric, margin, "margins")
    if START in others:
        yield against(START, task.metric, 0.0, "margins")
    if PREVIOUS in others:
        for metric, tolerance in ({task.metric: 0.0} | gates.tolerances).items():
            yield against(PREVIOUS, metric, -tolerance, "tolerances")


def size(task: Task, file_bytes: int) -> Check:
    limit = min(task.max_file_bytes, task.plan.gates.max_bytes or task.max_file_bytes)
    return Check("file bytes", file_bytes, limit, at_least=False)


def _control(task: Task, others: Mapping[str, Figures]) -> str | None:
    gates = task.plan.gates
    wanted = gates.control or task.control
    found = next((name for name in others if wanted and name.casefold() == wanted.casefold()), None)
    if not found and (gates.control or gates.margins):
        raise InputError(f"plan.gates.control is {brief(wanted)}; expected one of {', '.join(others)}")
    return found


def _figure(figures: Figures, metric: str, field: str) -> float:
    if metric not in figures:
        raise InputError(f"plan.gates.{field} names {brief(metric)}; expected any of {', '.join(figures)}")
    return figures[metric]
