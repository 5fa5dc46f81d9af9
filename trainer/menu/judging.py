"""A raw encoder measured on a menu: by cosine alone, with no help from an index."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from runtime.encoder.model import Encoder
from trainer.encoder.student import Floats
from trainer.job.task import Scores
from trainer.menu.examples import Example, Menu, query_vectors

MEANING = "meaning top-1"
AT_CUTOFF = "top-1 at cutoff"
COVERAGE = "coverage"
SPELLING = "synthetic spelling top-1"
NO_MATCH = "no-match answered"
MADE_UP = "synthetic no-match answered"
TRAINING = "training top-1"
OVERALL = "overall"
# Validation figures count for half of their weight with this many queries.
FEW_QUERIES = 10
CHUNK = 256

Extras = Mapping[str, Sequence[Example]]


def best_labels(
    encoder: Encoder, labels: Floats, examples: Sequence[Example]
) -> tuple[NDArray[np.bool_], Floats]:
    """For each query, whether its nearest label is an answer, and the cosine of the two."""
    right, best = np.zeros(len(examples), bool), np.zeros(len(examples), np.float32)
    for first in range(0, len(examples), CHUNK):
        chunk = examples[first : first + CHUNK]
        for row, (example, cosines) in enumerate(
            zip(chunk, query_vectors(encoder, chunk) @ labels.T, strict=True), first
        ):
            nearest = max(example.among, key=cosines.__getitem__) if example.among else cosines.argmax()
            right[row], best[row] = nearest in example.answers, cosines[nearest]
    return right, best


def judge(encoder: Encoder, menu: Menu, examples: Sequence[Example], extras: Extras | None = None) -> Scores:
    """:param extras: more queries, by the name of their metric: TRAINING, SPELLING or MADE_UP."""
    labels, cutoff = encoder.encode(menu.texts), encoder.cutoff(len(menu.labels))
    answerable = [example for example in examples if example.answers]
    right, best = best_labels(encoder, labels, answerable)
    covered = best >= [encoder.cutoff(len(example.among or labels)) for example in answerable]
    rows = {MEANING: right, AT_CUTOFF: right & covered, COVERAGE: covered}
    cutoffs = np.linspace(0, 1, 51)[:, None]
    curve = {"cutoff": cutoffs.ravel(), AT_CUTOFF: (right & (best >= cutoffs)).mean(axis=1)}
    totals = {}
    given = {NO_MATCH: [example for example in examples if not example.answers]}
    for name, queries in {**given, **(extras or {})}.items():
        right, best = best_labels(encoder, labels, queries)
        if queries and queries[0].answers:
            totals[name] = float(right.mean())
        elif queries:
            totals[name] = float((best >= cutoff).mean())
            curve[name] = (best >= cutoffs).mean(axis=1)
    if extras:
        totals[OVERALL] = _overall(
            {name: values.mean() for name, values in rows.items()} | totals, len(answerable)
        )
    curves = {"cutoff": {name: values.tolist() for name, values in curve.items()}}
    return Scores(rows, [example.text for example in answerable], totals, curves)


def _overall(figures: Mapping[str, float], queries: int) -> float:
    """An index forgives typos by itself, so spelling counts least.

    Training examples count, or a model that ignores them could win on a handful of validation queries.
    """
    trust = queries / (queries + FEW_QUERIES)
    weights = {MEANING: 0.35 * trust, AT_CUTOFF: 0.35 * trust, TRAINING: 0.2, SPELLING: 0.1}
    names = [name for name in weights if name in figures]
    return float(np.average([figures[name] for name in names], weights=[weights[name] for name in names]))
