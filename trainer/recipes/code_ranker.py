"""The bundled `code` model: coefficients fitted around its encoder.

python -m trainer.recipes.code_ranker DATA/hints --encoder code-encoder.riido -o code.riido
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from runtime.loading import load, resolve
from trainer.data.beir import BeirFolder
from trainer.data.dataset import Dataset
from trainer.data.reading import read_dataset
from trainer.data.splits import divide
from trainer.job import report
from trainer.job.run import run_job
from trainer.ranker.plan import RankerPlan
from trainer.ranker.task import RankerTask

# Real queries count for more than doc comments, which are easy and come in three sets.
PLAN = RankerPlan(modes=("fp32",), pulls=(0.01,), objective="listwise", weights=(3, 1, 0.5, 0.4, 0.4, 0.4))
GO_SETS = ("go-containerd", "go-docker", "go-etcd")


def datasets(hints: Path, plan: RankerPlan = PLAN) -> Iterator[Dataset]:
    """Web queries, question titles and doc comments. No test split is read."""
    cosqa = read_dataset(hints / "cosqa", plan)
    yield replace(cosqa, train=cosqa.train + BeirFolder(hints / "cosqa").queries("pairs-dev-clean"))
    for name in ("conala", "staqc"):
        yield read_dataset(hints / name, plan)
    for name in GO_SETS:
        named, nameless = BeirFolder(hints / name), BeirFolder(hints / name, "queries-noname.jsonl")
        train, dev = divide(named.queries("dev") + nameless.queries("dev"), plan, fixed_menu=False)
        yield Dataset(name, named.documents, train, dev)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hints", type=Path, help="the folder of evaluation sets; see docs/benchmarks.md")
    parser.add_argument("--encoder", type=Path, help="the file that the code_encoder recipe made")
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    encoder = arguments.encoder and resolve(load(arguments.encoder, unverified=True), ["encoder"])
    outcome = run_job(
        RankerTask(PLAN, list(datasets(arguments.hints)), encoder, None), arguments.output, None
    )
    print(report.summary(outcome.report))
    print(f"\nCopy {outcome.path} to runtime/models/, and pin it there: {outcome.report['sha256']}")


if __name__ == "__main__":
    main()
