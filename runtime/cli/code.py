"""`riido code`: search a repository."""

import argparse
import json
import os
import sys

from runtime.cli.commands import add_trust_flags, load_model
from runtime.cli.exits import printable
from runtime.repo.searching import MAX_RESULTS, Match, Repository
from runtime.repo.snippets import Line, snippet

EXAMPLE = 'riido code "where are retries handled"\nriido code "parse a date" ~/src/shop --limit 3 --json'

_PLACE, _NUMBER, _FOUND = "1;35", "2", "1;31"


def add_repository_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", default=".", help="the folder (default: this one)"
    )
    parser.add_argument("--model", default="code", help="a bundled name or a .riido file (default: code)")
    add_trust_flags(parser)


def open_repository(arguments: argparse.Namespace) -> Repository:
    return Repository(arguments.folder, load_model(arguments.model, arguments))


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="a question, description or name")
    add_repository_arguments(parser)
    parser.add_argument(
        "-n", "--limit", type=int, default=10, help=f"up to {MAX_RESULTS} results (default: 10)"
    )
    parser.add_argument("--json", action="store_true", help="print JSON, with each passage whole")


def run(arguments: argparse.Namespace) -> int:
    matches = open_repository(arguments).search(arguments.query, arguments.limit)
    if arguments.json:
        print(json.dumps([match._asdict() for match in matches], indent=2))
    elif matches:
        print("\n\n".join(_render(match, arguments.query, arguments.folder) for match in matches))
    else:
        print("no code matches", file=sys.stderr)
    return 0


def _render(match: Match, query: str, folder: str) -> str:
    # Joined to the folder as it was typed, the path opens from where the user stands.
    path = os.path.join(folder, match.path).removeprefix("./")
    place = _paint(f"{path}:{match.start_line}-{match.end_line}", _PLACE)
    return "\n".join([place, *map(_render_line, snippet(match, query))])


def _render_line(line: Line) -> str:
    parts, position = [_paint(f"{line.number:>6}  ", _NUMBER)], 0
    for start, end in line.spans:
        parts += [printable(line.text[position:start]), _paint(line.text[max(start, position) : end], _FOUND)]
        position = end
    return "".join([*parts, printable(line.text[position:])])


def _paint(text: str, style: str) -> str:
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[{style}m{printable(text)}\x1b[0m" if in_colour else printable(text)
