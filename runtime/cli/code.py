"""`riido code`: search a repository."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

from runtime.cli import repositories
from runtime.cli.exits import printable
from runtime.cli.highlight import add_color_flag
from runtime.repo.budgets import MAX_RESULTS, checked_tokens

if TYPE_CHECKING:
    from runtime.repo.answers import Shown

EXAMPLE = """riido code "where are retries handled"
riido code DiskCache.evict ~/src/shop --tokens 2000
riido code '"count >= limit"' --json
riido code -- --dry-run
riido code "parse a date" --path src --path '!**/legacy/**' --language go --content code"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query", metavar="QUERY", help="a question, name, error message, path:line or stack trace"
    )
    repositories.add_folder_argument(parser)
    parser.add_argument("-n", "--limit", type=int, help=f"up to {MAX_RESULTS} results (default: 10)")
    parser.add_argument("--tokens", type=int, metavar="N", help="fill this budget with whole passages")
    repositories.add_filter_flags(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with each passage whole")
    add_color_flag(parser)
    repositories.add_model_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    tokens = None if arguments.tokens is None else checked_tokens(arguments.tokens)
    repository = repositories.open_once(arguments.folder, arguments)
    from runtime.repo import answers
    from runtime.repo.snippets import snippet
    from runtime.search.query import ParsedQuery

    limit = answers.page_size(tokens) if arguments.limit is None else arguments.limit
    filters = repositories.filters_of(arguments)
    matches = repository.search(arguments.query, limit, **filters)
    query = ParsedQuery(arguments.query, repository.lexicon)
    if tokens:
        shown = next(answers.in_budget(repository.last_seen(), matches, query, tokens))
    else:
        shown = [answers.Shown(match, None if arguments.json else snippet(match, query)) for match in matches]
    if arguments.json:
        print(json.dumps([one.match._asdict() for one in shown if one.lines is None], indent=2))
    elif shown:
        print("\n\n".join(_render(one, matches[0].exact, arguments) for one in shown))
    shortfall = answers.shortfall(query, matches, any(filters.values())) if limit else ""
    return repositories.finish(shortfall, shortfall and answers.unsearched(repository.last_seen(**filters)))


def _render(shown: Shown, is_marked: bool, arguments: argparse.Namespace) -> str:
    if shown.lines is None:
        lines = [repositories.shown_text(text) for text in shown.match.text.split("\n")]
    else:
        lines = [f"{line.number:>6}  {repositories.shown_line(line, arguments)}" for line in shown.lines]
    heading = shown.heading(repositories.shown_path(shown.match.path, arguments), is_marked)
    return "\n".join([printable(heading), *lines])
