"""`riido complete`: the likeliest whole queries that start with what has been typed."""

import argparse
import json
import math

from runtime.cli.commands import add_trust_flags, load_model
from runtime.cli.exits import printable

EXAMPLE = 'riido complete "how to re" --model queries.riido'


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("prefix", metavar="PREFIX", help="the start of a query")
    parser.add_argument("--model", required=True, help="a model from `riido-train ngram --log`")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many to show (default: 10)")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    completions = load_model(arguments.model, arguments, "ngram").complete(arguments.prefix, arguments.limit)
    if arguments.json:
        print(json.dumps([completion._asdict() for completion in completions], indent=2))
        return 0
    for text, log_probability in completions:
        print(f"{math.exp(log_probability):6.1%}  {printable(text)}")
    return 0
