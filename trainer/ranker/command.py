"""`riido-train ranker`."""

import argparse
from pathlib import Path
from typing import get_args

from formats.errors import InputError
from runtime.cli.commands import optional_model, table_options
from runtime.hints.ranker import Ranker
from trainer.data.reading import DATA_HELP, read_dataset
from trainer.job.command import add_job_flags, add_start_flag, starting_model, train
from trainer.job.task import Task
from trainer.ranker.history_task import HISTORY, HistoryTask, MinedHistory
from trainer.ranker.plan import HistoryPlan, Mode, RankerPlan
from trainer.ranker.task import RankerTask

EXAMPLE = """riido-train ranker pairs.csv -o team.riido
riido-train ranker mined/ -o lexical.riido --from none --mode int8"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, DATA_HELP)
    add_start_flag(parser)
    parser.add_argument(
        "--encoder", metavar="MODEL", help="the encoder to use, or none (default: the start's)"
    )
    parser.add_argument("--labels", type=Path, metavar="FILE", help="more documents, which have no example")
    parser.add_argument("--mode", action="append", choices=get_args(Mode), help="try only this precision")
    parser.add_argument(
        "--no-length", dest="length", action="store_false", default=None, help="leave out length features"
    )


def run(arguments: argparse.Namespace) -> int:
    return train(arguments, lambda: _task(arguments))


def _task(arguments: argparse.Namespace) -> Task:
    start = lender = starting_model(arguments, "code", "ranker", "encoder")
    if any((path / HISTORY).is_file() for path in arguments.data):
        return _history_task(arguments, start)
    plan = RankerPlan.read(arguments.plan, modes=arguments.mode, length_features=arguments.length)
    if arguments.encoder:
        lender = optional_model(arguments.encoder, arguments, "ranker", "encoder")
    datasets = [
        read_dataset(path, plan, labels=arguments.labels, options=table_options(arguments))
        for path in arguments.data
    ]
    encoder = lender.encoder if isinstance(lender, Ranker) else lender
    return RankerTask(plan, datasets, encoder, start if isinstance(start, Ranker) else None)


def _history_task(arguments: argparse.Namespace, start: object) -> Task:
    if not all((path / HISTORY).is_file() for path in arguments.data):
        raise InputError(
            "a mined history fits the order of a repository, and pairs the score of a passage; "
            "train on the pairs first, and pass that model with --from"
        )
    if (
        not isinstance(start, Ranker)
        or arguments.encoder
        or arguments.labels
        or arguments.mode
        or arguments.length is False
    ):
        raise InputError(
            "a mined history changes only how a ranker orders a repository; start --from a ranker, "
            "and leave out --encoder, --labels, --mode and --no-length"
        )
    return HistoryTask(HistoryPlan.read(arguments.plan), list(map(MinedHistory.read, arguments.data)), start)
