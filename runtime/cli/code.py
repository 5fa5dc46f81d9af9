"""`riido code`: search a repository."""

import argparse
import gc
import json
import os
import sys

from runtime.cli.commands import add_trust_flags, load_model
from runtime.cli.exits import printable
from runtime.cli.highlight import add_color_flag, highlighted, wants_color
from runtime.repo.searching import MAX_RESULTS, Match, Repository
from runtime.repo.snippets import snippet
from runtime.repo.survey import start_survey

EXAMPLE = 'riido code "where are retries handled"\nriido code "parse a date" ~/src/shop --limit 3 --json'


def add_repository_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", default=".", help="the folder (default: this one)"
    )
    parser.add_argument("--model", default="code", help="a bundled name or a .riido file (default: code)")
    add_trust_flags(parser)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="a question, description or name")
    add_repository_arguments(parser)
    parser.add_argument(
        "-n", "--limit", type=int, default=10, help=f"up to {MAX_RESULTS} results (default: 10)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with each passage whole")
    add_color_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    gc.disable()  # The process is short, and its many tuples form no cycles.
    survey = start_survey(arguments.folder)
    repository = Repository(arguments.folder, load_model(arguments.model, arguments), early_survey=survey)
    matches = repository.search(arguments.query, arguments.limit)
    if arguments.json:
        print(json.dumps([match._asdict() for match in matches], indent=2))
    elif matches:
        print("\n\n".join(_render(match, arguments) for match in matches))
    else:
        print("no code matches", file=sys.stderr)
    gc.freeze()  # spares the collection at exit
    return 0


def _render(match: Match, arguments: argparse.Namespace) -> str:
    # Joined to the folder as it was typed, the path opens from where the user stands.
    path = os.path.join(arguments.folder, match.path).removeprefix("./")
    lines = [
        f"{line.number:>6}  {highlighted(line.text, line.spans if wants_color(arguments) else [])}"
        for line in snippet(match, arguments.query)
    ]
    return "\n".join([printable(f"{path}:{match.start_line}-{match.end_line}"), *lines])
