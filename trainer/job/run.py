"""The job's steps, in order."""

from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import runtime
from formats import container
from formats.errors import InputError
from formats.files import write_atomically
from formats.minisign import SecretKey
from runtime.loading import from_bytes, model_class
from trainer.job import report
from trainer.job.progress import progress
from trainer.job.task import Body, Candidate, Check, Fitted, Scores, Task
from trainer.signing import signature_path

START = "starting model"


@dataclass(frozen=True)
class Trial:
    """A candidate, exported and judged on validation."""

    candidate: Candidate
    fitted: Fitted
    model: Any
    scores: Scores
    checks: list[Check]


@dataclass(frozen=True)
class Outcome:
    path: Path
    passed: bool
    report: dict[str, Any]


def run_job(
    task: Task, output: Path, key: SecretKey | None, *, final: bool = False, executor: Executor | None = None
) -> Outcome:
    """Train one model. Only a bundled model, which is pinned by its digest, goes without a `key`."""
    check_output(output)
    executor = executor or ThreadPoolExecutor(1)
    provenance = {
        "trainer": f"riido-hints {runtime.__version__}",
        "plan_sha256": task.plan.digest,
        "data_sha256": task.data_digest,
        "start_sha256": task.start and task.start.digest,
    }
    trials = _try_candidates(task, executor)
    sign = 1 if task.higher_is_better else -1
    chosen = max(
        trials, key=lambda trial: (_all_pass(trial.checks), sign * trial.scores.figures()[task.metric])
    )
    controls = task.controls("dev")
    if task.start:
        controls[START] = trials[0].scores

    body = task.finish(chosen.candidate, chosen.model, executor)
    figures = {name: scores.figures() for name, scores in {"model": chosen.scores, **controls}.items()}
    file = _export(task, body, provenance, {"validation": figures})
    shipped = from_bytes(file)
    checks = [
        *(
            Check(
                f"{task.metric} against {bar}",
                figures["model"][task.metric],
                figures[bar][task.metric],
                sign > 0,
            )
            for bar in (task.control, START)
            if bar in figures
        ),
        *chosen.checks,
        Check("file bytes", len(file), task.max_file_bytes, at_least=False),
    ]
    passed = _all_pass(checks)
    results = {"validation": figures}
    if final and passed:
        reserve = {"model": task.judge(shipped, "test"), **task.controls("test")}
        results["test"] = {name: scores.figures() for name, scores in reserve.items()}

    path = output if passed else output.with_name(f"{output.stem}.rejected{output.suffix}")
    write_atomically(path, file)
    if passed and key:
        write_atomically(signature_path(path), key.sign(file))
    summary = report.build(task, shipped, chosen, trials, results, checks)
    report.write(summary, path)
    return Outcome(path, passed, summary)


def check_output(output: Path) -> None:
    if output.is_dir() or not output.parent.is_dir():
        raise InputError(f"cannot write {output}: expected a file name in a folder that exists")


def _try_candidates(task: Task, executor: Executor) -> list[Trial]:
    candidates = task.candidates(executor)
    futures = [executor.submit(candidate.fit) for candidate in candidates]
    trials = []
    if task.start:  # first, so that it wins ties
        unchanged = Fitted(task.start.to_map())
        trials.append(_try(task, Candidate(START, lambda: unchanged), unchanged))
    for candidate, future in progress(list(zip(candidates, futures, strict=True)), "Fitting"):
        trials.append(_try(task, candidate, future.result()))
    return trials


def _try(task: Task, candidate: Candidate, fitted: Fitted) -> Trial:
    model = from_bytes(_export(task, fitted.body, {}, {}))
    scores = task.judge(model, "dev")
    return Trial(candidate, fitted, model, scores, task.checks(model, scores))


def _export(task: Task, body: Body, provenance: dict[str, Any], evaluation: dict[str, Any]) -> bytes:
    version = model_class(task.kind).feature_version
    return container.pack(
        task.kind, version, body, provenance=provenance, evaluation=evaluation, level=task.compression_level
    )


def _all_pass(checks: list[Check]) -> bool:
    return all(check.passed for check in checks)
