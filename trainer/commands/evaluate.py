"""`riido-train evaluate`: a model beside its controls, on data that it need not have seen."""

import argparse
import json
from pathlib import Path

from formats.errors import InputError
from runtime.cli.commands import add_trust_flags, load_model
from trainer.data.reading import DATA_HELP, read_unsplit
from trainer.job import report
from trainer.ranker import judging

EXAMPLE = "riido-train evaluate code mined/\nriido-train evaluate team.riido pairs.csv --json"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a bundled name or a .riido file")
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help=DATA_HELP)
    parser.add_argument("--split", default="dev", help="which qrels/SPLIT.tsv of a folder (default: dev)")
    parser.add_argument("--final", action="store_true", help="measure on the reserved test split")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_trust_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.split == "test" and not arguments.final:
        raise InputError("the test split is reserved for a finished model; pass --final to read it")
    model = load_model(arguments.model, arguments, "ranker", "encoder")
    split = "test" if arguments.final else arguments.split
    results = {}
    for path in arguments.data:
        datasets = [read_unsplit(path, split)]
        systems = {
            "model": judging.judge(judging.model_system(model), datasets, "dev"),
            **judging.controls(datasets, "dev"),
        }
        results[str(path)] = {name: scores.figures() for name, scores in systems.items()}
    tables = (report.table(path, figures) for path, figures in results.items())
    print(json.dumps(results, indent=2) if arguments.json else "\n\n".join(tables))
    return 0
