"""Queries and documents as feature rows, computed by the runtime's own kernels."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from formats.errors import InputError
from runtime.hints.model_search import ModelSearch
from runtime.hints.ranker import FEATURES, Ranker
from trainer.data.dataset import Dataset, JudgedQuery
from trainer.job.progress import progress
from trainer.ranker.listwise import Listing, Stack

# Of a data set. That is plenty for so few coefficients, and each costs a search of the whole catalog.
MAX_QUERIES = 5000


class Examples(NamedTuple):
    """Each query's candidates, and the pairs that were judged one by one.

    A data set's lists share its weight, whatever their number, and so do its pairs.
    """

    lists: Stack
    pairs: Stack


def collect(datasets: Sequence[Dataset], weights: Sequence[float], finder: Ranker, depth: int) -> Examples:
    """Each training query's answers among the `depth` documents that `finder` would confuse them with."""
    lists, pairs = [], []
    for dataset, weight in zip(datasets, weights, strict=True):
        catalog = _Catalog(dataset, finder)
        answered = evenly([query for query in dataset.train if query.relevant], MAX_QUERIES)
        rivalries = ((query, catalog.rivals(query, depth)) for query in progress(answered, "Features"))
        # A missed answer would be the worst match of its list, and a fit could learn to seek that.
        found = [
            catalog.judged(query, rivals) for query, rivals in rivalries if set(query.relevant) & set(rivals)
        ]
        lists += [one._replace(weight=weight / len(found)) for one in found]
        if any(query.irrelevant for query in dataset.train):
            judged = [catalog.judged(query) for query in evenly(dataset.train, MAX_QUERIES)]
            count = sum(len(one.rows) for one in judged)
            pairs += [one._replace(weight=weight * len(one.rows) / count) for one in judged if len(one.rows)]
    if not lists:
        raise InputError(
            f"no training answer is among the {depth} documents most like its query; check the data, or "
            "train an encoder on it first and pass that with --encoder"
        )
    return Examples(Stack(lists, len(FEATURES)), Stack(pairs, len(FEATURES)))


def evenly(queries: list[JudgedQuery], most: int) -> list[JudgedQuery]:
    """All of the queries, or `most` that are evenly spaced."""
    count = min(len(queries), most)
    return [queries[number * len(queries) // count] for number in range(count)]


class _Catalog:
    def __init__(self, dataset: Dataset, ranker: Ranker) -> None:
        self._ids = list(dataset.documents)
        self._slots = {document: slot for slot, document in enumerate(self._ids)}
        self._search = ModelSearch(ranker).over([document.whole for document in dataset.documents.values()])

    def rivals(self, query: JudgedQuery, depth: int) -> Sequence[str]:
        if query.menu or len(self._ids) <= depth:
            return query.menu or self._ids
        return [self._ids[slot] for slot in self._search.order(query.text, depth)]

    def judged(self, query: JudgedQuery, rivals: Sequence[str] = ()) -> Listing:
        """The rows of the query's judged documents, then of its other rivals, and which are relevant."""
        documents = list(dict.fromkeys([*query.relevant, *query.irrelevant, *rivals]))
        features = self._search.engine.features(
            query.text, array("i", map(self._slots.__getitem__, documents))
        )
        relevant = np.arange(len(documents)) < len(query.relevant)
        return Listing(np.asarray(features, np.float64).reshape(-1, len(FEATURES)), relevant)
