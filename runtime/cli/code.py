"""`riido code`: search a repository."""

import argparse
import gc
import json
import os
import sys
from collections.abc import Callable

from runtime.cli.commands import add_lexicon_flag, add_trust_flags, lexicon_of, load_model
from runtime.cli.exits import printable
from runtime.cli.highlight import add_color_flag, highlighted, wants_color
from runtime.repo.entries import Match
from runtime.repo.filters import CONTENTS
from runtime.repo.repository import MAX_RESULTS, Repository
from runtime.repo.snippets import snippet
from runtime.repo.survey import Survey, start_survey
from runtime.search.query import ParsedQuery

EXAMPLE = """riido code "where are retries handled"
riido code DiskCache.evict ~/src/shop --limit 3 --json
riido code -- --dry-run
riido code "parse a date" --path src --path '!**/legacy/**' --language go --content code"""


def add_repository_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", default=".", help="the folder (default: this one)"
    )
    parser.add_argument("--model", default="code", help="a bundled name or a .riido file (default: code)")
    add_lexicon_flag(parser)
    add_trust_flags(parser)


def open_repository(
    arguments: argparse.Namespace, early_survey: Callable[[], Survey] | None = None
) -> Repository:
    model = load_model(arguments.model, arguments)
    return Repository(arguments.folder, model, lexicon=lexicon_of(arguments), early_survey=early_survey)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", metavar="QUERY", help="a question, name, error message, path:line or stack trace"
    )
    add_repository_arguments(parser)
    parser.add_argument(
        "-n", "--limit", type=int, default=10, help=f"up to {MAX_RESULTS} results (default: 10)"
    )
    parser.add_argument(
        "--path", action="append", metavar="GLOB", help="only these paths, or with ! not these"
    )
    parser.add_argument("--language", action="append", metavar="NAME", help="only files in this language")
    parser.add_argument("--content", choices=CONTENTS, help="only files of this kind")
    parser.add_argument("--json", action="store_true", help="print JSON, with each passage whole")
    add_color_flag(parser)


def run(arguments: argparse.Namespace) -> int:
    gc.disable()  # The process is short, and its many tuples form no cycles.
    repository = open_repository(arguments, start_survey(arguments.folder))
    matches = repository.search(
        arguments.query,
        arguments.limit,
        paths=arguments.path,
        languages=arguments.language,
        content=arguments.content,
    )
    if arguments.json:
        print(json.dumps([match._asdict() for match in matches], indent=2))
    elif matches:
        query = ParsedQuery(arguments.query, repository.lexicon)
        print("\n\n".join(_render(match, query, arguments) for match in matches))
    elif arguments.limit:
        is_filtered = arguments.path or arguments.language or arguments.content
        print("no code matches" + " within these filters" * bool(is_filtered), file=sys.stderr)
    gc.freeze()  # spares the collection at exit
    return 0


def _render(match: Match, query: ParsedQuery, arguments: argparse.Namespace) -> str:
    # Joined to the folder as it was typed, the path opens from where the user stands.
    path = os.path.join(arguments.folder, match.path).removeprefix("./")
    lines = [
        f"{line.number:>6}  {highlighted(line.text, line.spans if wants_color(arguments) else [])}"
        for line in snippet(match, query)
    ]
    return "\n".join([printable(f"{path}:{match.start_line}-{match.end_line}"), *lines])
