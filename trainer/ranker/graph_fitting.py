"""A ranker's second set of coefficients, for `export-onnx --text`. The graph itself gives the features."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from runtime.export.text_ranker import FEATURES, build_features, inputs
from runtime.hints.index import HintIndex
from runtime.hints.ranker import Ranker
from runtime.onnx.session import one_thread_session
from trainer.data.dataset import Dataset
from trainer.job.progress import progress
from trainer.ranker.listwise import Listing, fit

CANDIDATES = 30
MAX_QUERIES = 1000  # of each data set: plenty for so few coefficients
PENALTY = 0.3


def fit_graph(datasets: Sequence[Dataset], weights: Sequence[float], ranker: Ranker) -> dict[str, float]:
    """Coefficients that put each training query's answers first among `ranker`'s best candidates."""
    lists = []
    for dataset, weight in zip(datasets, weights, strict=True):
        found = list(_lists(dataset, ranker))
        lists += [one._replace(weight=weight / len(found)) for one in found]
    # With few examples, it stays near the features that the two sets share.
    return fit(lists, FEATURES, ranker.coefficients, PENALTY)[0] if lists else {}


def _lists(dataset: Dataset, ranker: Ranker) -> Iterator[Listing]:
    texts = {key: document.whole for key, document in dataset.documents.items()}
    index = HintIndex(texts, ranker)
    session = one_thread_session(build_features(ranker.encoder).to_bytes({}))
    answered = [query for query in dataset.train if query.relevant]
    for query in progress(
        random.Random(0).sample(answered, min(len(answered), MAX_QUERIES)), "ONNX features"
    ):
        keys = query.menu or [hit.id for hit in index.search(query.text, limit=CANDIDATES)]
        relevant = np.array([key in query.relevant for key in keys])
        if relevant.any():
            [rows] = session.run(None, inputs(ranker, query.text, [texts[key] for key in keys]))
            yield Listing(rows.astype(np.float64), relevant)
