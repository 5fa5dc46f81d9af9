"""`riido inspect`: what a model holds and where it came from."""

import argparse
import json
from collections.abc import Iterator, Mapping

from runtime.cli.commands import add_trust_flags, load_model
from runtime.cli.exits import printable
from runtime.model import Model

EXAMPLE = "riido inspect code\nriido inspect team.riido --public-key team.pub --json"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a bundled name or a .riido file")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    model = load_model(arguments.model, arguments)
    show({**identity(model), "contents": model.describe(), "evaluation": model.evaluation}, arguments.json)
    return 0


def identity(model: Model) -> dict[str, object]:
    return {
        "model": model.source,
        "kind": model.kind,
        "bytes": model.size,
        "sha256": model.digest,
        "trust": model.trust,
        "provenance": model.provenance,
    }


def show(facts: Mapping[str, object], as_json: bool) -> None:
    print(json.dumps(facts, indent=2) if as_json else "\n".join(_outline(facts, "")))


def _outline(facts: Mapping[str, object], indent: str) -> Iterator[str]:
    for name, value in facts.items():
        if isinstance(value, Mapping):
            yield printable(f"{indent}{name}:")
            yield from _outline(value, indent + "  ")
        elif value is not None:
            yield printable(f"{indent}{name}: {f'{value:.4g}' if isinstance(value, float) else value}")
