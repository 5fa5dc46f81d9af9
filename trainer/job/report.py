"""A job's report: aggregates and digests, never rows of the data."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from formats.files import write_atomically
from runtime.model import Model
from trainer.job.task import Check, Task

if TYPE_CHECKING:
    from trainer.job.run import Trial

Figures = Mapping[str, Mapping[str, float]]


def build(
    task: Task,
    model: Model,
    chosen: Trial,
    trials: list[Trial],
    results: Mapping[str, Figures],
    checks: list[Check],
) -> dict[str, Any]:
    return {
        "kind": task.kind,
        "sha256": model.digest,
        "bytes": model.size,
        "provenance": model.provenance,
        "plan": dataclasses.asdict(task.plan),
        "metric": task.metric,
        "chosen": chosen.candidate.name,
        "results": results,
        "gates": [{**dataclasses.asdict(check), "passed": bool(check.passed)} for check in checks],
        "candidates": [
            {
                "name": trial.candidate.name,
                "seed": trial.candidate.seed,
                "bytes": trial.model.size,
                "figures": trial.scores.figures(),
                "curve": [float(loss) for loss in trial.fitted.curve],
            }
            for trial in trials
        ],
    }


def write(report: Mapping[str, Any], model_path: Path) -> None:
    write_atomically(model_path.with_suffix(".report.json"), json.dumps(report, indent=2).encode() + b"\n")


def summary(report: Mapping[str, Any]) -> str:
    lines = [f"Chosen: {report['chosen']}"]
    for split, figures in report["results"].items():
        lines += ["", table(split, figures)]
    lines.append("")
    for gate in report["gates"]:
        limit = f"{'at least' if gate['at_least'] else 'at most'} {gate['bound']:,.8g}"
        lines.append(f"{'pass' if gate['passed'] else 'FAIL'}  {gate['name']}: {gate['value']:,.8g}, {limit}")
    return "\n".join(lines)


def table(title: str, figures: Figures) -> str:
    """Systems down the side and metrics along the top."""
    metrics = list(dict.fromkeys(metric for row in figures.values() for metric in row))
    rows = [[title, *metrics]]
    rows += [
        [name, *(f"{row[m]:.3f}" if m in row else "-" for m in metrics)] for name, row in figures.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )
