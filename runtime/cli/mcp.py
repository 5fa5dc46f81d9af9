"""`riido mcp`: repository search for a coding agent."""

import argparse
import functools

from runtime.cli.commands import lexicon_of, load_model
from runtime.cli.repositories import add_model_flags
from runtime.repo.repository import Repository
from runtime.repo.server import build_server

EXAMPLE = "riido mcp ~/src/shop ~/src/shop-api"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", metavar="DIR", nargs="*", default=["."], help="the folders to serve (default: this one)"
    )
    add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    model = load_model(arguments.model, arguments)
    open_folder = functools.partial(Repository, model=model, lexicon=lexicon_of(arguments))
    build_server(*map(open_folder, arguments.folders), open_folder=open_folder).run()
    return 0
