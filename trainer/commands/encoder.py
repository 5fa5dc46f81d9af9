"""`riido-train encoder`."""

import argparse
from pathlib import Path

from formats.errors import InputError
from runtime.cli.commands import table_options
from runtime.encoder.model import Encoder
from runtime.hints.ranker import Ranker
from trainer.data.reading import DATA_HELP, read_dataset
from trainer.encoder.plan import EncoderPlan
from trainer.encoder.task import EncoderTask
from trainer.encoder.teacher import DEFAULT_TEACHER
from trainer.job.command import add_job_flags, add_start_flag, starting_model, train
from trainer.job.task import Task
from trainer.menu.command import is_menu, menu_task

EXAMPLE = f"""riido-train encoder searches.csv -o menu.riido
riido-train encoder searches.csv --budget 32768 -o tiny.riido
riido-train encoder mined/ -o team-encoder.riido
riido-train encoder pairs.csv -o fresh.riido --from none --budget 2000000 --teacher {DEFAULT_TEACHER}"""


def configure(parser: argparse.ArgumentParser) -> None:
    add_job_flags(parser, DATA_HELP)
    add_start_flag(parser)
    parser.add_argument(
        "--budget", type=int, metavar="BYTES", help="the most learned bytes, vocabulary included"
    )
    parser.add_argument(
        "--teacher", metavar="MODEL", help="an ONNX sentence encoder: a Hugging Face name or a folder"
    )
    parser.add_argument("--labels", type=Path, metavar="FILE", help="more labels, which have no example")
    parser.add_argument(
        "--menu",
        action=argparse.BooleanOptionalAction,
        help="fit a fixed menu of labels, or an open catalog (default: a menu if the data has short labels)",
    )


def run(arguments: argparse.Namespace) -> int:
    return train(arguments, lambda: _task(arguments))


def _task(arguments: argparse.Namespace) -> Task:
    options, as_menu = table_options(arguments), arguments.menu
    if as_menu is None:
        as_menu = not arguments.teacher and all(is_menu(path, options) for path in arguments.data)
    if as_menu:
        return menu_task(arguments)
    plan = EncoderPlan.read(arguments.plan, budget=arguments.budget, teacher=arguments.teacher)
    datasets = [read_dataset(path, plan, labels=arguments.labels, options=options) for path in arguments.data]
    return EncoderTask(plan, datasets, _start(arguments, plan))


def _start(arguments: argparse.Namespace, plan: EncoderPlan) -> Encoder | None:
    """The model that was named, or else the code model's encoder if it is within the budget."""
    model = starting_model(arguments, "code", "encoder", "ranker")
    encoder = model.encoder if isinstance(model, Ranker) else model
    if arguments.start:
        if model and not encoder:
            raise InputError(f"the ranker {arguments.start} has no encoder to start from; pass --from none")
        return encoder
    return encoder if encoder and encoder.nbytes <= (plan.budget or encoder.nbytes) else None
