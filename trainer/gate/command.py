"""`riido-train gate`."""

import argparse

from formats.gate import IDENTIFIER_HINTS
from runtime.cli.commands import load_model, table_options
from trainer.data.reading import read_dataset
from trainer.gate.plan import GatePlan
from trainer.gate.task import GateTask
from trainer.job.command import add_job_flags, train

EXAMPLE = """riido-train gate shop-pairs/ billing-pairs/ -o gate.riido
riido-train gate shop-pairs/ billing-pairs/ -o gate.riido --helper code --call-budget 20%"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, "for each repository, a BEIR folder or a table with the columns query and document")
    parser.add_argument(
        "--helper", metavar="MODEL", help="the gate's helper: a ranker or encoder (default: identifier hints)"
    )
    parser.add_argument(
        "--interleave", action="store_const", const=True, help="the model's order takes turns with BM25's"
    )
    parser.add_argument(
        "--call-budget",
        type=share,
        metavar="SHARE",
        help="of queries that may call, as 0.3 or 30%% (the default)",
    )


def share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def run(arguments: argparse.Namespace) -> int:
    return train(arguments, lambda: _task(arguments))


def _task(arguments: argparse.Namespace) -> GateTask:
    plan = GatePlan.read(arguments.plan, call_budget=arguments.call_budget, interleave=arguments.interleave)
    is_model = arguments.helper not in (None, IDENTIFIER_HINTS)
    helper = load_model(arguments.helper, arguments, "ranker", "encoder") if is_model else None
    datasets = [read_dataset(path, plan, options=table_options(arguments)) for path in arguments.data]
    return GateTask(plan, datasets, helper)
