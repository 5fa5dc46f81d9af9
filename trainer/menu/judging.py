"""A raw encoder measured on a menu: by cosine alone, with no help from an index."""

from collections.abc import Sequence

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
OVERALL = "overall"
# An index forgives typos by itself, so spelling only decides between models that understand about as well.
SPELLING_SHARE = 0.05
CHUNK = 256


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


def judge(
    encoder: Encoder,
    menu: Menu,
    examples: Sequence[Example],
    variants: Sequence[Example],
    made_up: Sequence[Example],
) -> Scores:
    labels, cutoff = encoder.encode(menu.texts), encoder.cutoff(len(menu.labels))
    answerable = [example for example in examples if example.answers]
    right, best = best_labels(encoder, labels, answerable)
    covered = best >= [encoder.cutoff(len(example.among or labels)) for example in answerable]
    totals = {OVERALL: float(right.mean())}
    if variants:
        totals[SPELLING] = float(best_labels(encoder, labels, variants)[0].mean())
        totals[OVERALL] += SPELLING_SHARE * (totals[SPELLING] - totals[OVERALL])
    cutoffs = np.linspace(0, 1, 51)[:, None]
    curve = {"cutoff": cutoffs.ravel(), AT_CUTOFF: (right & (best >= cutoffs)).mean(axis=1)}
    for name, strays in (
        (NO_MATCH, [example for example in examples if not example.answers]),
        (MADE_UP, made_up),
    ):
        if strays:
            nearest = best_labels(encoder, labels, strays)[1]
            totals[name] = float((nearest >= cutoff).mean())
            curve[name] = (nearest >= cutoffs).mean(axis=1)
    return Scores(
        {MEANING: right, AT_CUTOFF: right & covered, COVERAGE: covered},
        [example.text for example in answerable],
        totals,
        {"cutoff": {name: values.tolist() for name, values in curve.items()}},
    )
