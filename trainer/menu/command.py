"""The part of `riido-train encoder` that recognises a menu and sets up its job."""

import argparse
from itertools import chain
from pathlib import Path

from formats.errors import InputError
from runtime.cli.commands import table_options
from runtime.loading import resolve
from runtime.tables import AS_SAVED, TableOptions, read_rows
from trainer.data.beir import BeirFolder
from trainer.data.reading import read_dataset
from trainer.job.command import starting_model
from trainer.menu.adapting_task import AdaptingTask
from trainer.menu.compact_task import CompactTask
from trainer.menu.plan import MenuPlan
from trainer.menu.start import ROOMY_BUDGET
from trainer.menu.task import MenuTask

MAX_LINE = 500


def is_menu(path: Path, options: TableOptions = AS_SAVED) -> bool:
    """Whether the data has labels, in a table's `label` column or a folder's titles, each one short line."""
    if path.is_dir():
        documents = list(BeirFolder(path).documents.values())
        lines = [line for document in documents for line in document]
        labelled = all(document.title for document in documents)
    else:
        rows = read_rows(path, {"query": ()}, {"label": (), "document": ()}, options)
        lines = [row.text("label") for row in rows]
        labelled = any(lines) and not any("document" in row.cells for row in rows)
    return labelled and all(len(line) <= MAX_LINE and "\n" not in line for line in lines)


def menu_task(arguments: argparse.Namespace) -> MenuTask:
    if len(arguments.data) > 1:
        raise InputError(f"found {len(arguments.data)} sets of examples; a menu takes one, so join them")
    if arguments.teacher:
        raise InputError("a menu's model takes no --teacher; name a model to learn words from with --from")
    plan = MenuPlan.read(arguments.plan, budget=arguments.budget)
    options = table_options(arguments)
    dataset = read_dataset(arguments.data[0], plan, fixed_menu=True, labels=arguments.labels, options=options)
    general = starting_model(arguments, "labels", "encoder")
    named = [general] if general else []
    bundled = (resolve(name, ["encoder"]) for name in ("labels", "labels-32k"))
    start = next((each for each in chain(named, bundled) if plan.has_room_for(each.nbytes, each.size)), None)
    # A small model has no room for more words, so its words are chosen anew.
    if start and start is general and start.nbytes >= ROOMY_BUDGET:
        return AdaptingTask(plan, dataset, start)
    return CompactTask(plan, dataset, start, general)
