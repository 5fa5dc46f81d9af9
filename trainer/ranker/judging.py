"""A ranker, or one of its controls, measured on queries."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array

from runtime.hints.engines import engine_over
from runtime.model import Model
from runtime.text.tokens import plain_tokens
from trainer.data.dataset import Dataset
from trainer.data.metrics import auc, rank_metrics
from trainer.data.splits import linked_groups
from trainer.job.progress import progress
from trainer.job.task import Scores

BM25 = "BM25"
OVERLAP = "token overlap"
MAX_JUDGED_SCORES, MIN_JUDGED_QUERIES = 3_000_000, 500

# Given a catalog's texts, a function from a query to every text's score.
System = Callable[[list[str]], Callable[[str], Sequence[float] | NDArray[np.float64]]]


def model_system(model: Model | None) -> System:
    return lambda texts: engine_over(texts, model).scores


def token_overlap(texts: list[str]) -> Callable[[str], NDArray[np.float64]]:
    """The share of the query's distinct tokens that each text holds."""
    columns: dict[bytes, int] = {}
    cells = [
        (row, columns.setdefault(token, len(columns)))
        for row, text in enumerate(texts)
        for token in set(plain_tokens(text).split())
    ]
    holds = csc_array(
        (np.ones(len(cells)), np.array(cells, int).reshape(-1, 2).T), (len(texts), len(columns))
    )

    def scores(query: str) -> NDArray[np.float64]:
        tokens = set(plain_tokens(query).split())
        return holds[:, [columns[token] for token in tokens if token in columns]].sum(axis=1) / max(
            len(tokens), 1
        )

    return scores


def affordable(datasets: Sequence[Dataset]) -> list[Dataset]:
    """With evenly spaced validation queries, where judging all of them on the whole catalog would be slow."""
    thinned = []
    for dataset in datasets:
        most = max(MAX_JUDGED_SCORES // len(dataset.documents), MIN_JUDGED_QUERIES)
        answered = [query for query in dataset.dev if query.relevant]
        if len(answered) > most:
            kept = {answered[number * len(answered) // most] for number in range(most)}
            dataset = replace(
                dataset, dev=[query for query in dataset.dev if query in kept or not query.relevant]
            )
        thinned.append(dataset)
    return thinned


def controls(datasets: Sequence[Dataset], split: str) -> dict[str, Scores]:
    return {BM25: judge(model_system(None), datasets, split), OVERLAP: judge(token_overlap, datasets, split)}


def judge(system: System, datasets: Sequence[Dataset], split: str) -> Scores:
    """Ranking metrics over whole catalogs, and the AUC of judged pairs where some are irrelevant."""
    ranks, groups, pair_scores, verdicts = [], [], [], []
    for number, dataset in enumerate(datasets):
        slots = {document: slot for slot, document in enumerate(dataset.documents)}
        score = system([document.whole for document in dataset.documents.values()])
        queries = dataset.split(split)
        has_pairs = any(query.irrelevant for query in queries)
        for query, group in progress(
            zip(queries, linked_groups(queries), strict=True), "Judging", len(queries)
        ):
            scores = np.asarray(score(query.text))
            right = [slots[document] for document in query.relevant]
            if right:
                rivals = (
                    [slots[document] for document in {*query.menu, *query.relevant}] if query.menu else None
                )
                ranks.append(_first_rank(scores, right, rivals))
                groups.append(f"{number}.{group}")
            if has_pairs:
                pair_scores += [scores[slots[document]] for document in query.relevant + query.irrelevant]
                verdicts += [True] * len(query.relevant) + [False] * len(query.irrelevant)
    return Scores(rank_metrics(ranks), groups, {"auc": auc(pair_scores, verdicts)} if any(verdicts) else {})


def _first_rank(scores: NDArray[np.float64], right: list[int], rivals: list[int] | None) -> int:
    """As in the runtime's order, an equal score in an earlier slot comes first."""
    best = max(sorted(right), key=scores.__getitem__)
    ahead = scores > scores[best]
    ahead[:best] |= scores[:best] == scores[best]
    return 1 + int((ahead if rivals is None else ahead[rivals]).sum())
