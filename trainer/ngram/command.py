"""`riido-train ngram`: count text or a query log, and fit the mixing."""

import argparse
from pathlib import Path

from formats.errors import InputError
from runtime.cli.commands import table_options
from trainer.job.command import add_job_flags, train
from trainer.ngram.log_reading import ROLES, refuse_log_as_text
from trainer.ngram.plan import NgramPlan
from trainer.ngram.task import NgramTask

EXAMPLE = """riido-train ngram manual.txt wiki.txt.zst -o text.riido
riido-train ngram --log searches.csv -o queries.riido"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, "text files, read as one text (.zst too), or query logs", ROLES)
    parser.add_argument(
        "--budget", type=int, metavar="BYTES", help="the file's greatest size (default: 16000000)"
    )
    parser.add_argument(
        "--log",
        action=argparse.BooleanOptionalAction,
        help="DATA is a query log, or else text even where it looks like a table",
    )
    parser.add_argument(
        "--no-users",
        dest="users",
        action="store_const",
        const=False,
        help="accept a log that does not say who searched, where one person's repeats pass --min-count",
    )
    parser.add_argument(
        "--min-count",
        type=int,
        metavar="N",
        help="drop queries seen fewer times, or from fewer users (default: 5; 1 is for public data)",
    )
    parser.add_argument(
        "--concentration", type=float, metavar="C", help="use C at every order, and fit nothing"
    )
    parser.add_argument(
        "--neural", action="store_const", const=True, help="put a small transformer under the counts (slow)"
    )
    parser.add_argument("--test", action="append", type=Path, metavar="FILE", help="a test set for --final")


def run(arguments: argparse.Namespace) -> int:
    flags = ("budget", "log", "min_count", "users", "concentration", "neural")
    plan = NgramPlan.read(arguments.plan, **{name: getattr(arguments, name) for name in flags})
    options = table_options(arguments)
    if not plan.log and (arguments.min_count is not None or arguments.users is False or any(options)):
        raise InputError("--min-count, --no-users, --column and --encoding are for a log; add --log")
    if plan.log is None:
        for path in arguments.data:
            refuse_log_as_text(path)
    if arguments.final and not arguments.test:
        raise InputError("--final reports on a test set; name it with --test FILE")
    return train(
        arguments, lambda: NgramTask(arguments.data, plan, test=arguments.test or (), options=options)
    )
