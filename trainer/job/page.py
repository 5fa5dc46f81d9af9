"""A report as one HTML page that loads nothing else."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import jinja2

from trainer.job import report
from trainer.job.charts import Axis, Plot, plot

MAX_LEARNING_CURVES = 6


def render(summary: Mapping[str, Any], name: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("trainer.job", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html").render(
        summary,
        name=name,
        plots=list(filter(None, _plots(summary))),
        plan_text={field: json.dumps(value, ensure_ascii=False) for field, value in summary["plan"].items()},
        candidate_grid=report.grid({str(n): each["figures"] for n, each in enumerate(summary["candidates"])}),
        grid=report.grid,
        interval=report.interval,
        axis=Axis,
    )


def _plots(summary: Mapping[str, Any]) -> Iterator[Plot | None]:
    for title, columns in summary["curves"].items():
        (x_title, xs), *others = columns.items()
        series = {name: list(zip(xs, ys, strict=True)) for name, ys in others}
        yield plot(title, x_title, others[0][0] if len(others) == 1 else "", series)

    metric = summary["metric"]
    sign = -1 if summary["higher_is_better"] else 1
    ranked = sorted(
        summary["candidates"], key=lambda each: (not each["chosen"], sign * each["figures"][metric])
    )
    learners = [each for each in ranked if len(each["curve"]) > 1][:MAX_LEARNING_CURVES]
    curves = {_label(each, summary): list(enumerate(each["curve"], 1)) for each in learners}
    yield plot("Learning curves of the best candidates", "pass", "training loss", curves)

    chosen, *rest = ((each["bytes"], each["figures"][metric]) for each in ranked)
    dots = {"chosen": [chosen], "other candidates": rest}
    yield plot(
        "Size against quality", "bytes, without provenance", f"validation {metric}", dots, joined=False
    )


def _label(candidate: Mapping[str, Any], summary: Mapping[str, Any]) -> str:
    has_twins = candidate["name"] in summary["seed_spread"]
    return candidate["name"] + (f", seed {candidate['seed']}" if has_twins else "")
