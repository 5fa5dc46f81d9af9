"""A ranker, or one of its controls, measured on queries."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from runtime.encoder.model import Encoder
from runtime.hints.model_search import ModelSearch
from runtime.hints.ranker import Ranker
from runtime.hints.search import KeywordSearch
from runtime.loading import resolve
from runtime.text.tokens import plain_tokens
from trainer.data.dataset import Dataset, JudgedQuery
from trainer.data.metrics import auc, rank_metrics
from trainer.data.splits import linked_groups
from trainer.job.checks import BUNDLED
from trainer.job.progress import progress
from trainer.job.task import Scores
from trainer.ranker.examples import evenly

BM25 = "BM25"
OVERLAP = "token overlap"
MAX_JUDGED_SCORES, MIN_JUDGED_QUERIES = 3_000_000, 500

# A user asks for the first number of results, and for the second if the answer is not among them.
LIMITS = (10, 100)


class Searcher(Protocol):
    def order(self, query: str, limit: int, mask: bytearray | None) -> Mapping[int, float]: ...

    def score(self, query: str, slot: int) -> float: ...


System = Callable[[list[str]], Searcher]  # built from a catalog's texts


class _CatalogSearch:
    def __init__(self, search: KeywordSearch) -> None:
        self._search = search

    def order(self, query: str, limit: int, mask: bytearray | None) -> Mapping[int, float]:
        return self._search.order(query, limit, mask)

    def score(self, query: str, slot: int) -> float:
        return sum(self._search.engine.explain(query, slot).values())


def model_system(model: Ranker | Encoder | None) -> System:
    return lambda texts: _CatalogSearch((ModelSearch(model) if model else KeywordSearch()).over(texts))


class TokenOverlap:
    """Scores the share of the query's distinct tokens that a text holds."""

    def __init__(self, texts: list[str]) -> None:
        self._count, postings = len(texts), defaultdict(list)
        for slot, text in enumerate(texts):
            for token in set(plain_tokens(text).split()):
                postings[token].append(slot)
        self._postings = {token: np.array(slots) for token, slots in postings.items()}

    def order(self, query: str, limit: int, mask: bytearray | None) -> dict[int, float]:
        scores = self._scores(query) * (1 if mask is None else np.frombuffer(mask, bool, self._count))
        found = np.flatnonzero(scores)
        return {slot: scores[slot] for slot in found[np.argsort(-scores[found], kind="stable")[:limit]]}

    def score(self, query: str, slot: int) -> float:
        return float(self._scores(query)[slot])

    def _scores(self, query: str) -> NDArray[np.float64]:
        tokens, scores = set(plain_tokens(query).split()), np.zeros(self._count)
        for token in tokens & self._postings.keys():
            scores[self._postings[token]] += 1
        return scores / max(len(tokens), 1)


def affordable(datasets: Sequence[Dataset]) -> list[Dataset]:
    """With evenly spaced validation queries, where judging all of them on the whole catalog would be slow."""
    thinned = []
    for dataset in datasets:
        most = max(MAX_JUDGED_SCORES // len(dataset.documents), MIN_JUDGED_QUERIES)
        answered = [query for query in dataset.dev if query.relevant]
        others = [query for query in dataset.dev if not query.relevant]
        kept = {*evenly(answered, most), *evenly(others, most)}
        thinned.append(replace(dataset, dev=[query for query in dataset.dev if query in kept]))
    return thinned


def controls(datasets: Sequence[Dataset], split: str) -> dict[str, Scores]:
    bundled = model_system(resolve("code", ["ranker", "encoder"]))
    systems: dict[str, System] = {BUNDLED: bundled, BM25: model_system(None), OVERLAP: TokenOverlap}
    return {name: judge(system, datasets, split) for name, system in systems.items()}


def judge(system: System, datasets: Sequence[Dataset], split: str) -> Scores:
    """Ranking metrics of what a search returns, and the AUC of judged pairs where some are irrelevant."""
    ranks, groups, pair_scores, verdicts = [], [], [], []
    for number, dataset in enumerate(datasets):
        slots = {document: slot for slot, document in enumerate(dataset.documents)}
        searcher = system([document.whole for document in dataset.documents.values()])
        queries = dataset.split(split)
        has_pairs = any(query.irrelevant for query in queries)
        for query, group in progress(
            zip(queries, linked_groups(queries), strict=True), "Judging", len(queries)
        ):
            if query.relevant or query.unanswerable:
                ranks.append(_first_rank(searcher, query, slots))
                groups.append(f"{number}.{group}")
            if has_pairs:
                pair_scores += [
                    searcher.score(query.text, slots[one]) for one in query.relevant + query.irrelevant
                ]
                verdicts += [True] * len(query.relevant) + [False] * len(query.irrelevant)
    rows = rank_metrics(ranks, LIMITS[-1] + 1)
    return Scores(rows, groups, {"auc": auc(pair_scores, verdicts)} if any(verdicts) else {})


def _first_rank(searcher: Searcher, query: JudgedQuery, slots: dict[str, int]) -> float:
    mask, right, seen = None, {slots[document] for document in query.relevant}, 0
    own = slots.get(query.own_id) if query.own_id else None
    if query.menu:
        mask = bytearray(len(slots) + 1)
        for document in (*query.menu, *query.relevant):
            mask[slots[document]] = 1
    for limit in LIMITS:
        found = searcher.order(query.text, min(limit + (own is not None), len(slots)), mask)
        for rank, slot in enumerate((slot for slot in found if slot != own), 1):
            if slot in right:
                return max(rank, seen + 1)
        seen = limit
    return np.inf
