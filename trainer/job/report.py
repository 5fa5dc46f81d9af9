"""A job's report: aggregates and digests, never rows of the data."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from runtime.model import Model
from trainer.job import verdict
from trainer.job.checks import BUNDLED
from trainer.job.task import Check, Scores, Task
from trainer.job.trials import Trial
from trainer.job.uncertainty import CONFIDENCE, differences, seed_spread

MODEL = "model"

Figures = Mapping[str, Mapping[str, float]]


def build(
    task: Task,
    model: Model,
    chosen: Trial,
    trials: list[Trial],
    results: Mapping[str, Mapping[str, Scores]],
    checks: list[Check],
) -> dict[str, Any]:
    """:param results: for each split, the scores of the model and of the systems beside it."""
    return {
        "kind": task.kind,
        "passed": all(check.passed for check in checks),
        "warnings": list(verdict.warnings(task, chosen, trials, checks)),
        "remarks": task.remarks(model),
        "sha256": model.digest,
        "bytes": model.size,
        "provenance": model.provenance,
        "plan": task.plan.model_dump(),
        "metric": task.metric,
        "higher_is_better": task.higher_is_better,
        "chosen": chosen.candidate.name,
        "gates": [
            dataclasses.asdict(check) | {"passed": bool(check.passed), "outcome": check.outcome}
            for check in checks
        ],
        "samples": {
            split: {"rows": len(systems[MODEL].groups), "groups": len(set(systems[MODEL].groups))}
            for split, systems in results.items()
        },
        "results": {split: figures_of(systems) for split, systems in results.items()},
        "confidence": CONFIDENCE,
        "differences": {split: differences_of(systems) for split, systems in results.items()},
        "seed_spread": seed_spread(
            (trial.candidate.name, trial.scores.figures()[task.metric]) for trial in trials
        ),
        "curves": {
            title: {column: _plain(values) for column, values in columns.items()}
            for title, columns in chosen.scores.curves.items()
        },
        "candidates": [
            {
                "name": trial.candidate.name,
                "seed": trial.candidate.seed,
                "chosen": trial is chosen,
                "bytes": trial.model.size,
                "figures": trial.scores.figures(),
                "curve": _plain(trial.fitted.curve),
            }
            for trial in trials
        ],
    }


def figures_of(systems: Mapping[str, Scores]) -> dict[str, dict[str, float]]:
    return {name: scores.figures() for name, scores in systems.items()}


def differences_of(systems: Mapping[str, Scores]) -> dict[str, Any]:
    return differences(systems[MODEL], {name: scores for name, scores in systems.items() if name != MODEL})


def against_bundled(report: Mapping[str, Any]) -> list[str]:
    """A model is worth shipping only if it beats the one that its users already have."""
    split, figures = list(report["results"].items())[-1]
    if BUNDLED not in figures:
        return []
    gaps = report["differences"][split][BUNDLED]
    shared = [name for name in (report["metric"], *figures[MODEL]) if name in figures[BUNDLED]]
    metric = next((name for name in shared if name in gaps), shared[0])
    ours, theirs = figures[MODEL][metric], figures[BUNDLED][metric]
    line = f"On {split}, {metric} is {ours:.3f}, against the bundled model's {theirs:.3f}"
    if metric not in gaps:
        return [f"{line}."]
    gap = gaps[metric]
    is_sure = gap["low"] is not None and (gap["low"] > 0 or gap["high"] < 0)
    return [f"{line}: {interval(gap)}{'' if is_sure or not gap['difference'] else ', which may be chance'}."]


def summary(report: Mapping[str, Any]) -> str:
    lines = [*report["warnings"], *report["remarks"], *against_bundled(report), f"Chosen: {report['chosen']}"]
    for split, figures in report["results"].items():
        is_reused = split == "test" and report["receipt"]["reused"]
        lines += ["", table(f"{split} (reused)" if is_reused else split, figures)]
        lines += comparisons(report["differences"][split], report["metric"])
    lines.append("")
    for check in report["gates"]:
        result = "pass" if check["passed"] else "FAIL"
        lines.append(f"{result}  {check['name']}: {check['outcome']}")
    return "\n".join(lines)


def table(title: str, figures: Figures) -> str:
    """Systems down the side and metrics along the top."""
    metrics, cells = grid(figures)
    rows = [[title, *metrics], *([name, *row] for name, row in cells.items())]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


def comparisons(gaps: Mapping[str, Any], metric: str) -> list[str]:
    return [
        f"  {metric} against {name}: {interval(gap[metric])}" for name, gap in gaps.items() if metric in gap
    ]


def grid(figures: Figures) -> tuple[list[str], dict[str, list[str]]]:
    """The metrics, and each system's figures as text. Counts have no decimals."""
    metrics = list(dict.fromkeys(metric for row in figures.values() for metric in row))
    return metrics, {name: [_number(row.get(metric)) for metric in metrics] for name, row in figures.items()}


def interval(gap: Mapping[str, Any]) -> str:
    bounds = "" if gap["low"] is None else f" [{gap['low']:+.3f}, {gap['high']:+.3f}]"
    return f"{gap['difference']:+.3f}{bounds}"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def _plain(values: Any) -> list[float]:
    return list(np.asarray(values, float).round(6).tolist())
