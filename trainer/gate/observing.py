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
from runtime.gate.features import GateFeatures
from runtime.gate.helpers import merged, rescored
from runtime.gate.model import FEATURES
from runtime.hints.engines import engine_over
from runtime.kernels.buffers import counting
from trainer.data.dataset import Dataset, Query
from trainer.data.metrics import rank_metrics
from trainer.data.splits import linked_groups
from trainer.job.checkpoints import Checkpoints
from trainer.job.progress import progress

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Observations:
    """One row a query. `ranks` has the first right answer's without the helper, then with it."""

    features: NDArray[np.float32]
    ranks: NDArray[np.int64]
    repositories: NDArray[np.int64]
    groups: list[str]

    def gains(self, top_ten_credit: float) -> Floats:
        """Pages saved by a call, plus the credit for entering the top ten or minus it for leaving."""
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

    def _rows(self, dataset: Dataset, queries: list[Query]) -> list[tuple[list[float], tuple[int, int]]]:
        texts = [document.whole for document in dataset.documents.values()]
        slots = {document: slot for slot, document in enumerate(dataset.documents)}
        bm25 = engine_over(texts, None)
        engine = None if callable(self.source) else engine_over(texts, self.source, split_identifiers=True)
        gate_features = GateFeatures()
        gate_features.append(texts, counting(len(texts)))
        rows = []
        for query in progress(queries, "Calling the helper"):
            right = [slots[document] for document in query.relevant]
            mask = None
            if query.menu:
                mask = bytearray(len(texts))
                for document in query.menu + query.relevant:
                    mask[slots[document]] = 1
            scores = bm25.score_array(query.text)
            baseline = _order(scores, mask)
            if engine:
                own = _order(engine.scores(query.text), mask)
            else:
                head = baseline[: self.helper.depth].tolist()
                call = partial(rescored, self.source, len(head), query.text, head, texts)
                own = np.append(self._step((query.text, head, dataset.name), call), baseline[len(head) :])
            # No document behind the right one in both orders can precede it in their merger.
            alone, needed = _rank(baseline, right), max(_rank(baseline, right), _rank(own, right))
            helped = _rank(merged(self.helper, baseline[:needed].tolist(), own[:needed].tolist()), right)
            rows.append((gate_features.of(query.text, scores, mask).tolist(), (alone, helped)))
        return rows

    def _step(self, key: object, compute: Any) -> Any:
        """A callable may cost money, so each answer is a step, for as long as its code is the same."""
        if not callable(self.source):
            return self.checkpoints.step((self.helper, key), compute)
        try:
            code = inspect.getsource(self.source)
        except (OSError, TypeError):
            return compute()
        return self.checkpoints.step((code, key), compute)


def _order(scores: Any, mask: bytearray | None) -> NDArray[np.intp]:
    order = np.argsort(-np.asarray(scores), kind="stable")
    return order if mask is None else order[np.frombuffer(mask, bool)[order]]


def _rank(order: Any, right: list[int]) -> int:
    return 1 + int(np.equal.outer(right, order).any(axis=0).argmax())
