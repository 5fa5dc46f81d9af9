"""`riido outline`: what a file declares, or a map of a folder."""

import argparse
import os

from formats.errors import InputError, brief
from runtime.cli import repositories
from runtime.cli.exits import printable
from runtime.repo import answers, git, walking

EXAMPLE = """riido outline
riido outline src/billing --tokens 500
riido outline src/billing/ledger.py
riido outline --skipped"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", nargs="?", default=".", help="a file or folder (default: this one)"
    )
    parser.add_argument("--tokens", type=int, default=1000, metavar="N", help="a map's size (default: 1000)")
    parser.add_argument("--skipped", action="store_true", help="list the files that were not read or parsed")
    repositories.add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    path = os.path.realpath(os.path.expanduser(arguments.path))
    if not os.path.exists(path):
        raise InputError(f"there is no file or folder {brief(arguments.path)}")
    is_folder = os.path.isdir(path)
    repository = repositories.open_once(path if is_folder else _project_of(path), arguments)
    if arguments.skipped:
        own = walking.path_below(repository.root, path)
        lines = [f"{file}: {reason}" for file, reason in repository.skipped() if is_folder or file == own]
    elif is_folder:
        lines = repository.map(tokens=arguments.tokens).split("\n")
    else:
        lines = list(map(answers.symbol_line, repository.outline(path)))
    for line in lines:
        print(printable(line))
    nothing = "Nothing was skipped." if arguments.skipped else answers.NO_SYMBOLS
    return repositories.finish("" if lines else nothing)


def _project_of(file: str) -> str:
    """The folder around a file that is likeliest to have an index: this one, or the top of its checkout."""
    top, here = git.find_top(os.path.dirname(file)), os.path.realpath(os.curdir)
    is_around = top and walking.path_below(top, here) is not None and walking.path_below(here, file)
    return here if is_around else top or os.path.dirname(file)
