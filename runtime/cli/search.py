"""`riido search`: the labels of a list that best match a query."""

import argparse
import json
import sys
from typing import Any

from formats.errors import InputError, brief
from runtime import models
from runtime.cli.commands import (
    add_lexicon_flag,
    add_table_flags,
    add_trust_flags,
    is_none,
    lexicon_of,
    optional_model,
    table_options,
)
from runtime.cli.exits import printable
from runtime.cli.highlight import add_color_flag, highlighted, wants_color
from runtime.labels.index import LabelIndex
from runtime.labels.reading import ROLES, read_items
from runtime.labels.searcher_kernel import TYPO_LIMIT
from runtime.tables.rows import heading_key

EXAMPLE = 'riido search menu.txt profle\nriido search settings.csv "dark mode" --limit 3 --json'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="one label a line; or a table with label and optionally id, aliases, context and weight",
    )
    parser.add_argument(
        "query", metavar="QUERY", nargs="*", help="without one, the weightiest labels are listed"
    )
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="results to show (default: 10)")
    parser.add_argument("--offset", type=int, default=0, metavar="N", help="results to skip first")
    parser.add_argument(
        "--synonyms",
        action="append",
        type=lambda group: group.split(","),
        metavar="WORD,WORD",
        help="words or phrases that find each other; repeat it for more groups",
    )
    parser.add_argument(
        "--cutoff", type=float, metavar="SCORE", help="the score that a suggestion needs, 0 to 1"
    )
    parser.add_argument(
        "--typos",
        type=int,
        default=TYPO_LIMIT,
        metavar="N",
        help=f"typos to forgive in a word, 0 to {TYPO_LIMIT}",
    )
    parser.add_argument(
        "--where",
        action="append",
        type=_pair,
        default=[],
        metavar="FIELD=VALUE",
        help="keep items with this value; repeat it for more values or fields",
    )
    parser.add_argument(
        "--boost",
        action="append",
        type=_boost,
        default=[],
        metavar="ID=FACTOR",
        help="multiply one item's weight",
    )
    parser.add_argument("--model", default="labels", help="a bundled name, a file, or none (default: labels)")
    parser.add_argument(
        "--prior", metavar="MODEL", help="an n-gram model of a query log, to order equal matches"
    )
    add_lexicon_flag(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    add_color_flag(parser)
    add_table_flags(parser, ROLES)
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    pinned = _pinned_source(arguments)
    model = optional_model(arguments.model, arguments, "encoder", pinned=arguments.model == pinned)
    prior = optional_model(arguments.prior or "none", arguments, "ngram", pinned=arguments.prior == pinned)
    lexicon = lexicon_of(arguments, pinned=arguments.lexicon == pinned)
    where: dict[str, list[str]] = {}
    for name, value in arguments.where:
        where.setdefault(heading_key(name), []).append(value)
    items = read_items(arguments.file, table_options(arguments), where)
    for name, _ in arguments.where:
        if not any(heading_key(name) in item["fields"] for item in items):
            raise InputError(f"no item in {arguments.file} has the field {brief(name)}")
    index = LabelIndex(items, model, prior=prior, lexicon=lexicon, synonyms=arguments.synonyms)
    view: dict[str, Any] = {"offset": arguments.offset, "where": where, "boost": dict(arguments.boost)}
    if unknown := [key for key in view["boost"] if key not in index]:
        raise InputError(f"no item in {arguments.file} has the id {brief(unknown[0])}")
    if arguments.query:
        query = " ".join(arguments.query)
        hits = index.search(query, arguments.limit, cutoff=arguments.cutoff, typos=arguments.typos, **view)
    else:
        hits = index.top(arguments.limit, **view)
    if arguments.json:
        print(json.dumps([hit._asdict() for hit in hits]))
        return 0
    for hit in hits:
        label = highlighted(hit.label, hit.spans if wants_color(arguments) else ())
        suffix = "" if hit.id == hit.label else f"  [{printable(hit.id)}]"
        suffix += f"  (as {printable(hit.alias)})" if hit.alias else ""
        print(f"{hit.score:.3f}  {hit.match:<7}  {label}{suffix}")
    if not hits:
        print("No label matches.", file=sys.stderr)
    return 0


def _pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not (sign and name.strip()):
        raise argparse.ArgumentTypeError(f"expected FIELD=VALUE; found {brief(text)}")
    return name.strip(), value.strip()


def _boost(text: str) -> tuple[str, float]:
    item_id, _, factor = text.rpartition("=")
    try:
        return item_id, float(factor)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected ID=FACTOR; found {brief(text)}") from None


def _pinned_source(arguments: argparse.Namespace) -> str:
    """`--sha256` is that of the first file that is not bundled."""
    sources = filter(None, (arguments.model, arguments.prior, arguments.lexicon))
    return str(
        next((each for each in sources if not is_none(each) and each not in models.NAMES), arguments.model)
    )
