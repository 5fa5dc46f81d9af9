"""A report as one HTML page that loads nothing else."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import jinja2

from trainer.job import report
from trainer.job.charts import Axis, Plot, Point, plot
from trainer.job.checks import BASELINE, BUNDLED, MODEL, PREVIOUS, REFITTED, START
from trainer.job.task import Task
from trainer.job.uncertainty import interval

MAX_LEARNING_CURVES = 6
GLOSSARY = {
    BUNDLED: "The one that comes with riido-hints, which you have without any training.",
    START: "What you have without this job: the model of --from, or else the bundled one of this size.",
    BASELINE: "What you have without this job, although training did not start from it.",
    PREVIOUS: "The one that the plan names.",
    REFITTED: "The shipped file, which has seen these rows.",
    "mrr": "Mean reciprocal rank: 1 if the right answer always comes first, 0.5 if second.",
    "recall@1": "The share of queries whose first result is right.",
    "recall@10": "The share with a right answer among the first ten.",
    "pages": "Pages of 20 results to read until the first right one. Fewer is better.",
    "auc": "The chance that a relevant pair outscores an irrelevant one.",
    "learned bytes": "The model's tables and vocabulary, which the budget limits.",
    "file bytes": "The file as shipped: compressed, with its provenance and figures.",
}


def render(summary: Mapping[str, Any], name: str, task: Task) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("trainer.job", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    candidates, main_first = enumerate(summary["candidates"]), {summary["metric"]: 0.0}
    return environment.get_template("report.html").render(
        summary,
        name=name,
        plots=list(filter(None, _plots(summary, task))),
        glossary={**GLOSSARY, **task.glossary},
        shown=partial(report.shown, summary),
        result_of=report.result_of,
        refitted_note=report.REFITTED_NOTE,
        row_name=task.row_name,
        plan_text={field: json.dumps(value, ensure_ascii=False) for field, value in summary["plan"].items()},
        candidate_grid=report.grid({str(n): main_first | each["figures"] for n, each in candidates}),
        grid=report.grid,
        interval=interval,
        axis=Axis,
    )


def _plots(summary: Mapping[str, Any], task: Task) -> Iterator[Plot | None]:
    mark = summary["results"]["validation"][MODEL].get(task.curve_mark)
    for title, columns in summary["curves"].items():
        (x_title, xs), *others = columns.items()
        series = {name: list(zip(xs, ys, strict=True)) for name, ys in others}
        yield plot(title, x_title, others[0][0] if len(others) == 1 else task.curve_unit, series, mark=mark)

    metric = summary["metric"]
    sign = -1 if summary["higher_is_better"] else 1
    ranked = sorted(
        summary["candidates"], key=lambda each: (not each["chosen"], sign * each["figures"][metric])
    )
    learners = [each for each in ranked if len(each["curve"]) > 1][:MAX_LEARNING_CURVES]
    curves = {_label(each, summary): _by_progress(each["curve"]) for each in learners}
    yield plot("Learning curves of the best candidates", "training done, %", "training loss", curves)

    chosen, *rest = ((each["bytes"] / 1000, each["figures"][metric]) for each in ranked)
    dots = {"chosen": [chosen], "other candidates": rest}
    note = (
        "Each candidate as a compressed file, without the provenance and figures that the shipped one adds."
    )
    yield plot("Size against quality", "candidate kB", f"validation {metric}", dots, joined=False, note=note)


def _by_progress(losses: Sequence[float]) -> list[Point]:
    return [(100 * step / len(losses), loss) for step, loss in enumerate(losses, 1)]


def _label(candidate: Mapping[str, Any], summary: Mapping[str, Any]) -> str:
    has_twins = candidate["name"] in summary["seed_spread"]
    return str(candidate["name"] + (f", seed {candidate['seed']}" if has_twins else ""))
