"""`riido-train ngram`: count text or a query log, and fit the mixing."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from formats.errors import InputError
from trainer.job.command import add_job_flags, train
from trainer.ngram.log_reading import refuse_log_as_text
from trainer.ngram.plan import NgramPlan
from trainer.ngram.task import NgramTask

EXAMPLE = """riido-train ngram manual.txt wiki.txt.zst -o text.riido
riido-train ngram --log searches.csv -o queries.riido"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, "text files, read as one text (.zst too), or query logs")
    parser.add_argument(
        "--budget", type=int, metavar="BYTES", help="the file's greatest size (default: 16000000)"
    )
    parser.add_argument(
        "--log",
        action="store_const",
        const=True,
        help="DATA is a query log: one query a line, or a table with query, and perhaps count and user",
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
    parser.add_argument(
        "--test", action="append", type=Path, metavar="FILE", help="reserved text for --final"
    )


def run(arguments: argparse.Namespace) -> int:
    settings = {
        name: getattr(arguments, name) for name in ("budget", "log", "min_count", "concentration", "neural")
    }
    plan = NgramPlan.read(arguments.plan, **settings)
    if arguments.min_count is not None and not plan.log:
        raise InputError(
            "--min-count drops rare queries from a log; add --log, or leave it out for plain text"
        )
    if not plan.log:
        for path in arguments.data:
            refuse_log_as_text(path)
    if arguments.final and not arguments.test:
        raise InputError("--final reports on reserved text; name it with --test FILE")
    with TemporaryDirectory(prefix="riido-ngram-") as scratch:
        return train(arguments, lambda: NgramTask(arguments.data, plan, Path(scratch), arguments.test or ()))
