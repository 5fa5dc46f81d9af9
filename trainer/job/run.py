"""The job's steps, in order."""

import hashlib
import json
import os
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import runtime
from formats import container
from formats.errors import InputError
from formats.minisign import SecretKey
from runtime.loading import from_bytes, resolve
from runtime.model import Model
from trainer.job import checks, report
from trainer.job.checkpoints import Checkpoints, ResumingExecutor
from trainer.job.executors import LocalExecutor
from trainer.job.page import render
from trainer.job.plan import digest_of
from trainer.job.publishing import publishing
from trainer.job.receipts import FinalLook
from trainer.job.task import Scores, Task
from trainer.job.trials import choose, export, try_candidates
from trainer.signing import signature_path


@dataclass(frozen=True)
class Outcome:
    """:ivar reused_steps: how many costly steps an interrupted run of this job had finished."""

    path: Path
    passed: bool
    report: dict[str, Any]
    reused_steps: int = 0


def run_job(
    task: Task,
    output: Path,
    key: SecretKey | None,
    *,
    final: bool = False,
    reused: bool = False,
    previous: Model | None = None,
    baseline: Model | None = None,
    executor: Executor | None = None,
) -> Outcome:
    """Train one model. Only a bundled model, which is pinned by its digest, goes without a `key`.

    :param final: if the model passes its checks, also score the test set. A second look needs `reused`.
    :param previous: the plan's previous model, where it takes more than the default trust to load.
    :param baseline: what the user has without this job, where the task has no starting model.
    """
    check_output(output)
    previous = resolve(previous or task.plan.checks.previous, [task.kind], checks.PREVIOUS)
    look = FinalLook(task.test_digests(), reused=reused) if final else None
    provenance = {
        "trainer": f"riido-hints {runtime.__version__}",
        "plan_sha256": task.plan.digest,
        "data_sha256": task.data_digest,
        "start_sha256": task.start and task.start.digest,
    }
    others = {checks.START: task.start, checks.BASELINE: baseline, checks.PREVIOUS: previous}
    task.checkpoints = Checkpoints(digest_of([task.kind, provenance]))
    with nullcontext(executor) if executor else LocalExecutor() as workers:
        resuming = ResumingExecutor(workers, task.checkpoints)
        trials = try_candidates(task, resuming)
        chosen = choose(task, trials)
        judged = {checks.START: trials[0].scores} if trials[0].candidate.name == checks.START else {}
        validation = _beside_controls(task, judged | {checks.MODEL: chosen.scores}, "dev", others)
        is_start = chosen.candidate.name == checks.START
        body = chosen.fitted.body if is_start else task.finish(chosen.candidate, chosen.model, resuming)
    is_refitted = bool(chosen.fitted.folds) or (task.refits and body != chosen.model.to_map())
    if previous and is_refitted:
        validation[checks.REFITTED] = task.judge(from_bytes(export(task, body)), "dev")

    figures = report.figures_of(validation)
    file = export(task, body, provenance=provenance, evaluation={"validation": figures})
    shipped = from_bytes(file)
    conditions = [
        *checks.relative(task, validation, is_start=is_start),
        *chosen.checks,
        checks.size(task, len(file)),
    ]
    passed = all(check.passed for check in conditions)
    results, receipt = {"validation": validation}, None
    if look and passed:
        results["test"] = _beside_controls(task, {checks.MODEL: task.judge(shipped, "test")}, "test", others)
        receipt = look.receipt(shipped.digest, provenance)

    path = output if passed else output.with_name(f"{output.stem}.rejected{output.suffix}")
    signer = key if passed else None
    summary = report.build(task, shipped, chosen, trials, results, conditions, is_refitted=is_refitted)
    summary |= {"signed_by": signer and signer.public.name, "receipt": receipt}
    with publishing(path, _outputs(task, path, file, signer, summary)):
        if look and receipt:
            look.record(receipt)
    task.checkpoints.clear()
    return Outcome(path, passed, summary, task.checkpoints.reused)


def check_output(output: Path) -> None:
    if output.is_dir() or not output.parent.is_dir() or not os.access(output.parent, os.W_OK):
        raise InputError(f"cannot write {output}: expected a file name in a folder that you may write to")
    if output.is_file() and output.suffix != ".riido":
        with open(output, "rb") as file:
            if not container.MAGIC.startswith(file.read(len(container.MAGIC))):
                raise InputError(f"{output} exists and is not a model; name another file, such as team.riido")


def beside(model_path: Path, ending: str) -> Path:
    """`team.riido` has `team.report.html`. Any other ending stays, or `team.v1` would share `team.v2`'s."""
    return model_path.with_name(f"{model_path.name.removesuffix('.riido')}.{ending}")


def _beside_controls(
    task: Task, judged: dict[str, Scores], split: str, others: dict[str, Model | None]
) -> dict[str, Scores]:
    """:param judged: the model's scores, and those of any of the `others` that are known already."""
    scores = judged[checks.MODEL]
    systems = {checks.MODEL: scores, **task.controls(split), **task.matched_controls(scores, split)}
    return systems | {
        name: judged.get(name) or task.judge(model, split) for name, model in others.items() if model
    }


def _outputs(
    task: Task, path: Path, file: bytes, key: SecretKey | None, summary: dict[str, Any]
) -> dict[str, bytes | None]:
    files = {
        path.name: file,
        signature_path(path).name: key.sign(file) if key else None,
        beside(path, "report.json").name: _json(summary),
        beside(path, "report.html").name: render(summary, path.name, task).encode(errors="replace"),
        beside(path, "receipt.json").name: _json(summary["receipt"]) if summary["receipt"] else None,
    }
    digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items() if content}
    manifest = {"kind": summary["kind"], **summary["provenance"], "outputs": digests}
    return files | {beside(path, "manifest.json").name: _json(manifest)}


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"
