"""What the helper did for each query, beside what a gate could have known beforehand."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats.errors import InputError
from formats.gate import Helper
from runtime.gate.model import FEATURES
from runtime.protocol.pipeline import Pipeline, checked_scores
from trainer.data.dataset import Dataset, JudgedQuery
from trainer.data.metrics import first_rank, rank_metrics
from trainer.data.splits import linked_groups
from trainer.job.checkpoints import Checkpoints
from trainer.job.progress import progress

Floats = NDArray[np.float64]
SEARCHED = 200


@dataclass(frozen=True)
class Observations:
    """One row a query. `ranks` has the first right answer's without the helper, then with it."""

    features: NDArray[np.float32]
    ranks: NDArray[np.int64]
    repositories: NDArray[np.int64]
    groups: list[str]

    def gains(self, top_ten_credit: float) -> Floats:
        """Pages saved by a call, plus the credit for entering the top ten or minus it for leaving.

        Without the credit, even a perfect gate would give up Recall@10 to save pages.
        """
        alone, helped = map(rank_metrics, self.ranks.T)
        return alone["pages"] - helped["pages"] + top_ten_credit * (helped["recall@10"] - alone["recall@10"])


@dataclass(frozen=True)
class Observer:
    """:ivar source: the helper itself: a loaded model, a callable, or None for identifier hints."""

    helper: Helper
    source: Any
    checkpoints: Checkpoints

    def observe(self, datasets: Sequence[Dataset], splits: Sequence[str]) -> Observations:
        features, ranks, repositories, groups = [], [], [], []
        for number, dataset in enumerate(datasets):
            queries = [query for split in splits for query in dataset.split(split) if query.relevant]
            if not queries:
                raise InputError(f"{dataset.name} has no {splits[-1]} query with a relevant answer")
            rows = self._step((number, queries), partial(self._rows, dataset, queries))
            features += [row_features for row_features, _ in rows]
            ranks += [row_ranks for _, row_ranks in rows]
            repositories += [number] * len(queries)
            groups += [f"{number}.{group}" for group in linked_groups(queries)]
        columns = np.array(features, np.float32).reshape(-1, len(FEATURES))
        return Observations(columns, np.array(ranks), np.array(repositories), groups)

    def _rows(
        self, dataset: Dataset, queries: list[JudgedQuery]
    ) -> list[tuple[list[float], tuple[float, float]]]:
        texts = [document.whole for document in dataset.documents.values()]
        slots = {document: slot for slot, document in enumerate(dataset.documents)}
        source = self._remembering if callable(self.source) else self.source
        pipeline = Pipeline.over(texts, source, self.helper)
        rows = []
        for query in progress(queries, "Calling the helper"):
            right, mask = [slots[document] for document in query.relevant], None
            if query.menu:
                mask = bytearray(len(texts))
                for document in query.menu + query.relevant:
                    mask[slots[document]] = 1
            # A whole order is slow, and needless if a search shows both ranks. A callable is asked once.
            for limit in (None,) if callable(self.source) else (SEARCHED, None):
                alone = list(pipeline.order(query.text, limit, mask, proposed=[]))
                helped = list(pipeline.order(query.text, limit, mask))
                ranks = first_rank(alone, right), first_rank(helped, right)
                if max(ranks) <= len(alone):
                    break
            rows.append((list(pipeline.gate_features(query.text, mask)), ranks))
        return rows

    def _remembering(self, query: str, texts: list[str]) -> list[float]:
        return list(self._step((query, texts), lambda: checked_scores(self.source(query, texts), len(texts))))

    def _step(self, key: object, compute: Any) -> Any:
        """A callable may cost money, so each answer is a step, for as long as its code is the same."""
        if not callable(self.source):
            return self.checkpoints.step((self.helper, key), compute)
        try:
            code = inspect.getsource(self.source)
        except (OSError, TypeError):
            return compute()
        return self.checkpoints.step((code, key), compute)
