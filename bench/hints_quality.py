"""The bundled `code` model beside BM25, and what a lexical ranker reaches in each precision."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

import runtime
from bench.common import print_table, quality_arguments
from formats.fields import Fields
from runtime.hints.ranker import Ranker
from trainer.data.beir import BeirFolder
from trainer.data.dataset import Dataset
from trainer.data.metrics import first_rank, rank_metrics
from trainer.data.splits import linked_groups
from trainer.ranker.judging import judge, model_system
from trainer.ranker.plan import RankerPlan
from trainer.ranker.task import RankerTask
from trainer.recipes.code_ranker import GO_SETS

FOLDS = 5
NAMELESS = "queries-noname.jsonl"
# Each row of a table: its folders, and their file of queries.
SETS = {
    **{name: ([name], "queries.jsonl") for name in ("cosqa", "conala", "staqc")},
    "go-*": (GO_SETS, "queries.jsonl"),
    "go-*, names removed": (GO_SETS, NAMELESS),
}


def read(folder: Path, split: str, queries: str = "queries.jsonl") -> Dataset:
    beir = BeirFolder(folder, queries)
    return Dataset(folder.name, beir.documents, [], beir.queries(split))


def figures(model, datasets: list[Dataset], *, searching: bool = False) -> dict[str, float]:
    """Of `rank`. With `searching`, also how much lower the MRR of `search` is, both cut at ten."""
    ranks, losses = [], []
    for dataset in datasets:
        index = runtime.HintIndex({key: document.whole for key, document in dataset.documents.items()}, model)
        for query in filter(lambda query: query.relevant, dataset.dev):
            ranks.append(first_rank(index.rank(query.text), query.relevant))
            if searching:
                found = first_rank([hit.id for hit in index.search(query.text)], query.relevant)
                losses.append((ranks[-1] <= 10) / ranks[-1] - 1 / found)
    metrics = rank_metrics(ranks) | ({"lost": losses} if searching else {})
    return {name: float(np.mean(values)) for name, values in metrics.items()}


def bundled_model(hints: Path, split: str, model) -> None:
    rows = []
    for name, (folders, queries) in SETS.items():
        datasets = [read(hints / folder, split, queries) for folder in folders]
        bm25, ours = figures(None, datasets), figures(model, datasets, searching=True)
        pairs = [f"{bm25[metric]:.3f} / {ours[metric]:.3f}" for metric in ("mrr", "recall@1", "recall@10")]
        rows.append([name, *pairs, f"{bm25['pages']:.1f} / {ours['pages']:.1f}", ours["lost"]])
    print_table(
        [f"{split}: BM25 / code", "MRR", "Recall@1", "Recall@10", "Pages", "MRR lost by search"], rows
    )


def fitted(plan: RankerPlan, dataset: Dataset, encoder=None) -> Iterator[tuple[str, Ranker]]:
    for candidate in RankerTask(plan, [dataset], encoder, None).candidates(ThreadPoolExecutor(1)):
        yield candidate.name, Ranker(Fields(candidate.fit().body, "ranker"))


def lexical_ranker(cosqa: Path, split: str) -> None:
    """Fitted on CoSQA's dev queries and judged pairs."""
    dataset = replace(read(cosqa, split), train=read(cosqa, "dev").dev + read(cosqa, "pairs-dev-clean").dev)
    rows = [
        (name, figures(model, [dataset])["mrr"]) for name, model in fitted(RankerPlan(pulls=(1.0,)), dataset)
    ]
    print_table(["lexical ranker on cosqa", f"{split} MRR"], rows)


def labelled_pairs(cosqa: Path, encoder) -> None:
    """Mean AUC over folds that keep linked pairs together."""
    pairs = read(cosqa, "pairs-dev-clean")
    folds = np.unique(linked_groups(pairs.dev), return_inverse=True)[1] % FOLDS
    plan = RankerPlan(modes=("fp32",), objective="pairs", pulls=(1.0,), depth=2)
    aucs: dict[str, list[float]] = {"BM25": [], "lexical ranker": [], "with the encoder": []}
    for held_out in range(FOLDS):
        train = [query for query, fold in zip(pairs.dev, folds, strict=True) if fold != held_out]
        dev = [query for query, fold in zip(pairs.dev, folds, strict=True) if fold == held_out]
        dataset = replace(pairs, train=train, dev=dev)
        models = [None, *(next(fitted(plan, dataset, part))[1] for part in (None, encoder))]
        for found, model in zip(aucs.values(), models, strict=True):
            found.append(judge(model_system(model), [dataset], "dev").figures()["auc"])
    print_table(
        ["cosqa's labelled pairs", "cross-validated AUC"],
        [(name, float(np.mean(found))) for name, found in aucs.items()],
    )


def main() -> None:
    parser = quality_arguments(__doc__)
    parser.add_argument("--model", default="code", help="another ranker to measure, loaded unverified")
    arguments = parser.parse_args()
    model = runtime.load(arguments.model, unverified=True)
    bundled_model(arguments.data / "hints", arguments.split, model)
    lexical_ranker(arguments.data / "hints" / "cosqa", arguments.split)
    labelled_pairs(arguments.data / "hints" / "cosqa", model.encoder)


if __name__ == "__main__":
    main()
