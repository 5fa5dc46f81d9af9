"""The checks that a model must pass to be signed: the job's own, and its plan's."""

from collections.abc import Iterator, Mapping

from formats.errors import InputError, brief
from trainer.job.task import Check, Scores, Task

MODEL = "model"
START = "starting model"
BUNDLED = "bundled model"
BASELINE = "baseline model"
PREVIOUS = "previous model"
REFITTED = "model after refitting"
SMALLER = "if you need a smaller model than that one, say so with the plan's checks.max_bytes"

Figures = Mapping[str, float]


def baseline_of(task: Task, systems: Mapping[str, Scores]) -> str | None:
    """The name of the system that the user has without this job."""
    name = next((name for name in (START, BASELINE, task.baseline) if name in systems), None)
    is_bundled = name and BUNDLED in systems and systems[name].figures() == systems[BUNDLED].figures()
    return BUNDLED if is_bundled else name


def absolute(task: Task, figures: Figures) -> Iterator[Check]:
    wanted = task.plan.checks
    for metric, floor in wanted.floors.items():
        yield Check(f"{metric} floor", _figure(figures, metric, "floors"), floor)
    for metric, ceiling in wanted.ceilings.items():
        yield Check(f"{metric} ceiling", _figure(figures, metric, "ceilings"), ceiling, at_least=False)


def relative(task: Task, systems: Mapping[str, Scores], *, is_start: bool) -> Iterator[Check]:
    """:param is_start: the model is the starting one, so comparing the two would show nothing."""
    wanted, figures = task.plan.checks, {name: scores.figures() for name, scores in systems.items()}

    def against(other: str, metric: str, margin: float, field: str, note: str = "") -> Check:
        rises = task.rises(metric)
        bound = round(_figure(figures[other], metric, field) + (margin if rises else -margin), 6)
        # A previous model has seen its validation rows if ours will, so like is compared with like.
        ours = figures[REFITTED if other == PREVIOUS and REFITTED in figures else MODEL]
        can_fail = not rises or bound > task.least_metric
        return Check(f"{metric} against {other}", _figure(ours, metric, field), bound, rises, note, can_fail)

    if control := _control(task, figures):
        for metric, margin in ({task.metric: 0.0} | wanted.margins).items():
            yield against(control, metric, margin, "margins")
    if (baseline := baseline_of(task, systems)) and not is_start:
        loss = task.allowed_loss(systems[MODEL], systems[baseline])
        note = f"it may be {loss:.3f} lower by chance" if loss else SMALLER if BASELINE in systems else ""
        yield against(baseline, task.metric, -loss, "margins", note)
    if PREVIOUS in systems:
        for metric, tolerance in ({task.metric: 0.0} | wanted.tolerances).items():
            yield against(PREVIOUS, metric, -tolerance, "tolerances")


def size(task: Task, file_bytes: int) -> Check:
    limit = min(task.max_file_bytes, task.plan.checks.max_bytes or task.max_file_bytes)
    return Check("file bytes", file_bytes, limit, at_least=False)


def _control(task: Task, others: Mapping[str, Figures]) -> str | None:
    named = task.plan.checks.control
    wanted = named or task.control
    found = next((name for name in others if wanted and name.casefold() == wanted.casefold()), None)
    if not found and (named or task.plan.checks.margins):
        raise InputError(f"plan.checks.control is {brief(wanted)}; expected one of {', '.join(others)}")
    return found


def _figure(figures: Figures, metric: str, field: str) -> float:
    if metric not in figures:
        raise InputError(f"plan.checks.{field} names {brief(metric)}; expected any of {', '.join(figures)}")
    return figures[metric]
