"""`riido search`: the labels of a list that best match a query."""

import argparse
import json
import sys
from typing import Any

from runtime import models
from runtime.cli.commands import add_table_flags, add_trust_flags, load_model, table_options
from runtime.cli.exits import printable
from runtime.cli.highlight import add_color_flag, highlighted, wants_color
from runtime.labels.index import MAX_TYPOS, LabelIndex
from runtime.labels.reading import LABEL, OTHER_COLUMNS, read_items

EXAMPLE = 'riido search menu.txt profle\nriido search settings.csv "dark mode" --limit 3 --json'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        help="one label a line; or a table with label and optionally id, aliases and context",
    )
    parser.add_argument("query", metavar="QUERY", nargs="+")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="results to show (default: 10)")
    parser.add_argument(
        "--cutoff", type=float, metavar="SCORE", help="the score that a suggestion needs, 0 to 1"
    )
    parser.add_argument(
        "--typos",
        type=int,
        default=MAX_TYPOS,
        metavar="N",
        help=f"typos to forgive in a word, 0 to {MAX_TYPOS}",
    )
    parser.add_argument("--model", default="labels", help="a bundled name, a file, or none (default: labels)")
    parser.add_argument(
        "--prior", metavar="MODEL", help="an n-gram model of a query log, to order equal matches"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON list")
    add_color_flag(parser)
    add_table_flags(parser, [*LABEL, *OTHER_COLUMNS])
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    model = None if arguments.model == "none" else _load(arguments.model, arguments, "encoder")
    prior = _load(arguments.prior, arguments, "ngram") if arguments.prior else None
    index = LabelIndex(read_items(arguments.file, table_options(arguments)), model, prior=prior)
    query = " ".join(arguments.query)
    hits = index.search(query, arguments.limit, cutoff=arguments.cutoff, typos=arguments.typos)
    if arguments.json:
        print(json.dumps([hit._asdict() for hit in hits]))
        return 0
    for hit in hits:
        label = highlighted(hit.label, hit.spans if wants_color(arguments) else ())
        suffix = "" if hit.id == hit.label else f"  [{printable(hit.id)}]"
        print(f"{hit.score:.3f}  {hit.match:<7}  {label}{suffix}")
    if not hits:
        print("No label matches.", file=sys.stderr)
    return 0


def _load(source: str, arguments: argparse.Namespace, kind: str) -> Any:
    """One digest cannot pin two files: with a prior, `--sha256` is the model's unless that is bundled."""
    pinned = (
        arguments.prior if arguments.prior and arguments.model in ("none", *models.NAMES) else arguments.model
    )
    trust = vars(arguments) | {"sha256": arguments.sha256 if source == pinned else None}
    return load_model(source, argparse.Namespace(**trust), kind)
