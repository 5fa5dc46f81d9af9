"""The bundled `code` model: coefficients fitted around its encoder.

python -m trainer.recipes.code_ranker DATA --trees TREES --encoder code-encoder.riido -o code.riido --pin
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from formats.files import write_atomically
from runtime import models
from runtime.encoder.model import Encoder
from runtime.hints.ranker import Ranker
from runtime.loading import load, resolve
from trainer.data.beir import BeirFolder
from trainer.data.dataset import Dataset
from trainer.data.reading import read_dataset
from trainer.data.splits import divide
from trainer.job import report
from trainer.job.plan import digest_of
from trainer.job.run import run_job
from trainer.job.task import Body, Candidate
from trainer.ranker.plan import RankerPlan
from trainer.ranker.task import RankerTask
from trainer.recipes.code_repositories import fit_sets, listings_of, question_sets

# Real queries count for more than doc comments, which are easy and come in three sets.
PLAN = RankerPlan(modes=("fp32",), pulls=(0.01,), objective="listwise", weights=(3, 1, 0.5, 0.4, 0.4, 0.4))
GO_SETS = ("go-containerd", "go-docker", "go-etcd")


def datasets(hints: Path) -> Iterator[Dataset]:
    """Web queries, question titles and doc comments. No test split is read."""
    cosqa = read_dataset(hints / "cosqa", PLAN)
    yield replace(cosqa, train=cosqa.train + BeirFolder(hints / "cosqa").queries("pairs-dev-clean"))
    for name in ("conala", "staqc"):
        yield read_dataset(hints / name, PLAN)
    for name in GO_SETS:
        named, nameless = BeirFolder(hints / name), BeirFolder(hints / name, "queries-noname.jsonl")
        train, dev = divide(named.queries("dev") + nameless.queries("dev"), PLAN, fixed_menu=False)
        yield Dataset(name, named.documents, train, dev)


class CodeTask(RankerTask):
    """Also fits the coefficients of files, to every repository. The benchmark holds each out in turn."""

    # A graph has no parser, so it needs more of the doc comments to learn where a name ends.
    graph_weights = (3, 1, 0.5, 1, 1, 1)

    def __init__(self, data: Path, trees: Path, encoder: Encoder | None) -> None:
        super().__init__(PLAN, list(datasets(data / "hints")), encoder, None)
        self._sets = list(question_sets(data / "repos", trees))
        self.data_digest = digest_of([self.data_digest, [repr(one.questions) for one in self._sets]])

    def finish(self, chosen: Candidate, model: Ranker, executor: Executor) -> Body:
        files = fit_sets(listings_of(self._sets, model))
        return super().finish(chosen, model, executor) | {"files": files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds hints/ and repos/; see docs/benchmarks.md"
    )
    parser.add_argument("--trees", type=Path, help="the repositories, checked out (default: DATA/trees)")
    parser.add_argument(
        "--encoder", default="code", help="the code_encoder recipe's file (default: the bundled one)"
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--pin", action="store_true", help="make it the bundled model")
    arguments = parser.parse_args()
    lender = resolve(load(arguments.encoder, unverified=True), ["ranker", "encoder"])
    task = CodeTask(
        arguments.data, arguments.trees or arguments.data / "trees", Ranker.serving(lender).encoder
    )
    outcome = run_job(task, arguments.output, None)
    print(report.summary(outcome.report))
    if arguments.pin and outcome.passed:
        bundled = Path(models.path_of("code"))
        write_atomically(bundled, [outcome.path.read_bytes()])
        write_atomically(
            bundled.with_suffix(".sha256"), [f"{outcome.report['sha256']}  code.riido\n".encode()]
        )


if __name__ == "__main__":
    main()
