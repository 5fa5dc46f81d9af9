"""`riido refs`: every line that holds a name."""

import argparse
import json

from formats.errors import InputError
from runtime.cli import repositories
from runtime.cli.exits import printable
from runtime.cli.highlight import add_color_flag
from runtime.repo import answers
from runtime.repo.references import checked_names

EXAMPLE = """riido refs enqueue_event
riido refs Ledger.post ~/src/shop --content code
riido refs 'apply_vat|RateTable' --json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="a name, Class.method, or several joined by |")
    repositories.add_folder_argument(parser)
    parser.add_argument("-n", "--limit", type=int, help="lines on a page (default: all, or 100 with --page)")
    parser.add_argument("--page", type=int, help="which page to show, from 1")
    parser.add_argument("-C", "--context", type=int, default=0, metavar="N", help="show N lines around each")
    repositories.add_filter_flags(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with each line whole")
    add_color_flag(parser)
    repositories.add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    for flag in ("limit", "page"):
        if (value := getattr(arguments, flag)) is not None and value < 1:
            raise InputError(f"{flag} is {value}; expected a whole number from 1")
    if not 0 <= arguments.context <= answers.MAX_CONTEXT_LINES:
        raise InputError(f"context is {arguments.context}; expected 0 to {answers.MAX_CONTEXT_LINES} lines")
    names, filters = checked_names(arguments.name), repositories.filters_of(arguments)
    repository = repositories.open_once(arguments.folder, arguments)
    found, page = repository.references(arguments.name, **filters), arguments.page or 1
    size = arguments.limit or (answers.REFERENCES_A_PAGE if arguments.page else len(found))
    total, seen = answers.total(found, names, any(filters.values())), repository.last_seen(**filters)
    if arguments.json:
        print(json.dumps([one._asdict() for one in found[(page - 1) * size : page * size]], indent=2))
    else:
        print(printable(total))
        for path, own in answers.by_file(found, page, size).items():
            print(f"\n{printable(repositories.shown_path(path, arguments))}")
            for label, line in answers.reference_lines(seen, own, names, arguments.context):
                print(f"  {printable(label)}: {repositories.shown_line(line, arguments)}")
    more = f"More with --page {page + 1}." * (len(found) > page * size)
    return repositories.finish(total * arguments.json, more, answers.unsearched(seen))
