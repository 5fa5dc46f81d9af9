"""A job's report: aggregates and digests, never rows of the data."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from runtime.model import Model
from trainer.job import verdict
from trainer.job.checks import BASELINE, BUNDLED, MODEL, START, baseline_of
from trainer.job.task import Check, Scores, Task
from trainer.job.trials import Trial
from trainer.job.uncertainty import CONFIDENCE, differences, interval, seed_spread

REFITTED_NOTE = "These are not the shipped file's figures: it was fitted again, on these rows too."

Figures = Mapping[str, Mapping[str, float]]


def build(
    task: Task,
    model: Model,
    chosen: Trial,
    trials: list[Trial],
    results: Mapping[str, Mapping[str, Scores]],
    checks: list[Check],
    *,
    is_refitted: bool,
) -> dict[str, Any]:
    """:param results: for each split, the scores of the model and of the systems beside it."""
    held_out = chosen.scores.rows  # a figure of the training rows is a total
    report = {
        "kind": task.kind,
        "passed": all(check.passed for check in checks),
        "remarks": task.remarks(model),
        "sha256": model.digest,
        "bytes": model.size,
        "provenance": model.provenance,
        "plan": task.plan.model_dump(),
        "metric": task.metric,
        "headline_metric": task.metric if task.metric in held_out else next(iter(held_out), task.metric),
        "baseline": baseline_of(task, results["validation"]) or task.control,
        "refitted": is_refitted,
        "higher_is_better": task.higher_is_better,
        "chosen": chosen.candidate.name,
        "checks": [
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
    answer, sentences = verdict.reach(task, report, chosen, trials, checks)
    return {"ship": answer, "verdict": sentences} | report


def figures_of(systems: Mapping[str, Scores]) -> dict[str, dict[str, float]]:
    return {name: scores.figures() for name, scores in systems.items()}


def differences_of(systems: Mapping[str, Scores]) -> dict[str, Any]:
    return differences(systems[MODEL], {name: scores for name, scores in systems.items() if name != MODEL})


def shown(report: Mapping[str, Any], systems: Mapping[str, Any]) -> dict[str, Any]:
    """For people: without the bundled model under a second name."""
    twins = (START, BASELINE) if report["baseline"] == BUNDLED else ()
    return {name: value for name, value in systems.items() if name not in twins}


def summary(report: Mapping[str, Any]) -> str:
    lines = [*report["verdict"], *report["remarks"], f"Chosen: {report['chosen']}"]
    for split, figures in report["results"].items():
        is_reused = split == "test" and report["receipt"]["reused"]
        lines += ["", table(f"{split} (reused)" if is_reused else split, shown(report, figures))]
        lines += comparisons(shown(report, report["differences"][split]), report["headline_metric"])
        if split == "validation" and report["refitted"]:
            lines.append(f"  {REFITTED_NOTE}")
    lines.append("")
    lines += [f"{result_of(check):4}  {check['name']}: {check['outcome']}" for check in report["checks"]]
    return "\n".join(lines)


def result_of(check: Mapping[str, Any]) -> str:
    return "FAIL" if not check["passed"] else "pass" if check["can_fail"] else "n/a"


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


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,}" if isinstance(value, int) else f"{value:.3f}"


def _plain(values: Any) -> list[float]:
    return list(np.asarray(values, float).round(6).tolist())
