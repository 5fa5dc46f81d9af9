"""`riido mcp`: repository search for a coding agent."""

import argparse

from runtime.cli.code import add_repository_arguments, open_repository
from runtime.repo.server import build_server

EXAMPLE = "riido mcp ~/src/shop"


def configure(parser: argparse.ArgumentParser) -> None:
    add_repository_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    build_server(open_repository(arguments)).run()
    return 0
