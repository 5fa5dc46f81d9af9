"""The flags and the ending that every kind's training command shares."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from formats.errors import InputError
from runtime import models
from runtime.cli.commands import add_table_flags, add_trust_flags, is_none, load_model, optional_model
from runtime.hints.ranker import Ranker
from runtime.loading import load
from trainer.job import report
from trainer.job.executors import add_executor_flags, open_executor
from trainer.job.run import beside, check_output, run_job
from trainer.job.task import Task
from trainer.signing import find_secret_key

CHECK_FAILED = 3
PAIR_ROLES = ("query", "label", "document", "relevant", "count")
BUNDLED_OF_KIND = {"ranker": "code", "encoder": "code", "lexicon": "lexicon"}


def add_job_flags(parser: argparse.ArgumentParser, data_help: str, roles: Sequence[str] = PAIR_ROLES) -> None:
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help=data_help)
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help="the model to write")
    parser.add_argument("--plan", type=Path, metavar="PLAN.toml", help="settings; each has a good default")
    parser.add_argument("--key", help="the secret key (default: RIIDO_SECRET_KEY, or the one from keygen)")
    add_table_flags(parser, roles)
    add_final_flags(parser)
    add_executor_flags(parser)
    add_trust_flags(parser)


def add_final_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--final", action="store_true", help="score the test set, once")
    parser.add_argument("--reused", action="store_true", help="with --final, score it again and say so")


def add_start_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="start",
        metavar="MODEL",
        help="the model to start from, or none (default: a bundled one)",
    )


def starting_model(arguments: argparse.Namespace, default: str, *kinds: str) -> Any:
    return optional_model(arguments.start or default, arguments, *kinds)


def train(arguments: argparse.Namespace, make_task: Callable[[], Task]) -> int:
    """Run a job. Whatever can be refused at once is checked before the data is read."""
    key = find_secret_key(arguments.key)
    check_output(arguments.output)
    if arguments.reused and not arguments.final:
        raise InputError("--reused marks a second look at the test set; it needs --final")
    with open_executor(arguments.scheduler, arguments.jobs) as executor:
        task = make_task()
        outcome = run_job(
            task,
            arguments.output,
            key,
            final=arguments.final,
            reused=arguments.reused,
            previous=_previous(task, arguments),
            baseline=None if task.start or task.baseline else _baseline(task, arguments),
            executor=executor,
        )
    if outcome.reused_steps:
        print(f"Resumed an interrupted job, reusing {outcome.reused_steps:,} of its steps")
    print(report.summary(outcome.report), end="\n\n")
    print(f"Report: {beside(outcome.path, 'report.html')}")
    if not outcome.passed:
        print(f"The model failed a check, and is kept unsigned as {outcome.path}")
        return CHECK_FAILED
    print(f"Wrote {outcome.path}, signed with key {key.public.name}")
    return 0


def _baseline(task: Task, arguments: argparse.Namespace) -> Any:
    """For a job that cannot start from it: the model of `--from` or else the bundled one, if it fits."""
    if task.kind not in BUNDLED_OF_KIND:
        return None
    named = (
        [load_model(arguments.start, arguments)] if arguments.start and not is_none(arguments.start) else []
    )
    for model in (*named, load(BUNDLED_OF_KIND[task.kind])):
        like = model.encoder if task.kind == "encoder" and isinstance(model, Ranker) else model
        if like and task.plan.has_room_for(getattr(like, "nbytes", 0), model.size):
            return like
    return None


def _previous(task: Task, arguments: argparse.Namespace) -> Any:
    """The plan's previous model. Its path starts at the plan's folder, and --sha256 pins another file."""
    source = task.plan.checks.previous
    if source and source not in models.NAMES:
        source = str(arguments.plan.parent / source)
    return source and load_model(source, arguments, pinned=False)
