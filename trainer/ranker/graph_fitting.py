"""A ranker's second set of coefficients, for `export-onnx --text`. The graph itself gives the features."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from runtime.export.text_ranker import FEATURES, build_features, inputs
from runtime.hints.index import HintIndex
from runtime.hints.ranker import Ranker
from runtime.onnx_session import one_thread_session
from trainer.data.dataset import Dataset
from trainer.job.progress import progress
from trainer.ranker.examples import Examples, Judged
from trainer.ranker.loss import Loss
from trainer.ranker.plan import RankerPlan

CANDIDATES = 30
MAX_QUERIES = 1000  # of each data set: plenty for so few coefficients
PULL = 0.3


def fit_graph(
    datasets: Sequence[Dataset], weights: Sequence[float], ranker: Ranker, plan: RankerPlan
) -> dict[str, float]:
    """Coefficients that put each training query's answers first among `ranker`'s best candidates."""
    lists, list_weights = [], []
    for dataset, weight in zip(datasets, weights, strict=True):
        found = list(_lists(dataset, ranker))
        lists += found
        list_weights += [weight / max(len(found), 1)] * len(found)
    if not lists:
        return {}
    examples = Examples.of_lists(lists, np.array(list_weights) / sum(list_weights))
    # With few examples, it stays near the features that the two sets share.
    prior = np.array([ranker.coefficients.get(name, 0.0) for name in FEATURES])
    loss = Loss(examples, plan.model_copy(update={"objective": "listwise"}), prior, PULL)
    fitted = loss.minimise(maxiter=plan.steps)[0]
    return dict(zip(FEATURES, fitted[: len(FEATURES)].astype(np.float32).tolist(), strict=True))


def _lists(dataset: Dataset, ranker: Ranker) -> Iterator[Judged]:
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
            yield rows.astype(np.float64), relevant
