"""The bundled `code` model: coefficients fitted around its encoder.

python -m trainer.recipes.code_ranker DATA --encoder code-encoder.riido -o code.riido --pin
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from runtime import models
from runtime.encoder.model import Encoder
from runtime.hints.ranker import Ranker
from runtime.loading import load, resolve
from runtime.repo.repository import coefficients_of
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
from trainer.recipes.code_repositories import fit_observed, fitted_sets, observations
from trainer.recipes.files import write_pinned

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
    """Also fits the order of a repository, to every set. The benchmarks hold repositories out."""

    # A graph has no parser, so it needs more of the doc comments to learn where a name ends.
    graph_weights = (3, 1, 0.5, 1, 1, 1)

    def __init__(self, data: Path, trees: Path, clones: Path, encoder: Encoder | None) -> None:
        super().__init__(PLAN, list(datasets(data / "hints")), encoder, None)
        self._sets = fitted_sets(data, trees, clones)
        self.data_digest = digest_of([self.data_digest, [repr(one.questions) for one in self._sets]])

    def finish(self, chosen: Candidate, model: Ranker, executor: Executor) -> Body:
        fitted = fit_observed(observations(self._sets, model).values(), coefficients_of(model))
        return super().finish(chosen, model, executor) | dict(fitted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the folder that holds hints/, repos/ and issues/; see docs/benchmarks.md"
    )
    parser.add_argument("--trees", type=Path, help="the repositories, checked out (default: DATA/trees)")
    parser.add_argument("--clones", type=Path, help="the issues' repositories (default: DATA/clones)")
    parser.add_argument(
        "--encoder", default="code", help="the code_tuning recipe's file (default: the bundled one)"
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--pin", action="store_true", help="make it the bundled model")
    arguments = parser.parse_args()
    lender = resolve(load(arguments.encoder, unverified=True), ["ranker", "encoder"])
    trees, clones = arguments.trees or arguments.data / "trees", arguments.clones or arguments.data / "clones"
    task = CodeTask(arguments.data, trees, clones, Ranker.serving(lender).encoder)
    outcome = run_job(task, arguments.output, None)
    print(report.summary(outcome.report))
    if arguments.pin and outcome.passed:
        write_pinned(Path(models.path_of("code")), outcome.path.read_bytes())


if __name__ == "__main__":
    main()
