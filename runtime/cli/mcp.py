"""`riido mcp`: repository search for a coding agent."""

import argparse

from runtime.cli.code import add_repository_arguments
from runtime.cli.commands import load_model
from runtime.repo.searching import Repository
from runtime.repo.server import build_server

EXAMPLE = "riido mcp ~/src/shop"


def configure(parser: argparse.ArgumentParser) -> None:
    add_repository_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    build_server(Repository(arguments.folder, load_model(arguments.model, arguments))).run()
    return 0
