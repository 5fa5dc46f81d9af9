"""An encoder measured on a menu as it will be used: in a `LabelIndex`."""

import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from runtime.encoder.model import Encoder
from runtime.labels.hit import Hit
from runtime.labels.index import LabelIndex
from trainer.job.task import Scores
from trainer.menu.examples import Example, Menu, plain, query_vectors

MEANING = "meaning top-1"
AT_CUTOFF = "top-1 at cutoff"
COVERAGE = "coverage"
NO_MATCH = "no-match answered"
MADE_UP = "synthetic no-match answered"
TRAINING = "training top-1"
SPELLING = "synthetic spelling top-1"
CUTOFF = "cutoff"
OVERALL = "overall"
GLOSSARY = {
    MEANING: "Validation searches whose first result is right, with cutoff=0.",
    AT_CUTOFF: "The same with the default cutoff: what new searches will get.",
    COVERAGE: "Validation searches that get any result.",
    NO_MATCH: "Your searches that should find nothing, but get a result.",
    MADE_UP: "The same for made-up searches.",
    TRAINING: "The searches that it learned from whose first result is right.",
    SPELLING: "Misspelt labels whose nearest label is right by cosine alone, as in an ONNX export.",
    CUTOFF: "The score that a suggestion needs, for a search of the usual length.",
    OVERALL: f"What candidates are chosen by: 0.3 each of {MEANING}, {AT_CUTOFF} and {TRAINING}, and 0.1 "
    "of spelling. Of n validation searches, the first two count n / (n + 10) as much.",
}
FEW_QUERIES = 10


class Firsts(NamedTuple):
    """Each query's first result. Without one, the score is -1 and the match is empty."""

    right: NDArray[np.bool_]
    scores: NDArray[np.float64]
    matches: NDArray[np.str_]

    @property
    def answered(self) -> NDArray[np.bool_]:
        return self.scores >= 0


def firsts(index: LabelIndex, examples: Sequence[Example], cutoff: float | None = None) -> Firsts:
    found = [index.search(example.text, 2, allow=example.among, cutoff=cutoff) for example in examples]
    right = [_leads(hits, example.answers) for hits, example in zip(found, examples, strict=True)]
    scores = [hits[0].score if hits else -1 for hits in found]
    matches = [hits[0].match if hits else "" for hits in found]
    return Firsts(np.array(right, bool), np.array(scores), np.array(matches))


def _leads(hits: Sequence[Hit], answers: Sequence[int]) -> bool:
    """A tie of meanings, as of 16:9 and 9:16, is no win: the app may list its labels in another order."""
    tied = [hit for hit in hits[1:] if hit.score == hits[0].score and hit.match == "meaning"]
    return bool(hits) and all(int(hit.id) in answers for hit in (hits[0], *tied))


def right_by_cosine(encoder: Encoder, menu: Menu, examples: Sequence[Example]) -> NDArray[np.bool_]:
    """Whether each query's nearest label is an answer, with no help from an index."""
    labels, right = encoder.encode(menu.texts), []
    for example, query in zip(examples, query_vectors(encoder, examples), strict=True):
        among = np.sort(np.fromiter(map(int, example.among), int)) if example.among else None
        nearest = (labels @ query).argmax() if among is None else among[(labels[among] @ query).argmax()]
        right.append(nearest in example.answers)
    return np.array(right, bool)


def judge(
    encoder: Encoder, menu: Menu, examples: Sequence[Example], extras: Mapping[str, Sequence[Example]] = {}
) -> Scores:
    """:param extras: more queries, by the name of their metric: TRAINING, SPELLING or MADE_UP."""
    index, answerable = menu.index(encoder), [example for example in examples if example.answers]
    shown, uncut = firsts(index, answerable), firsts(index, answerable, 0)
    rows = {MEANING: uncut.right, AT_CUTOFF: shown.right, COVERAGE: shown.answered}
    cutoffs = np.linspace(0, 1, 51)[:, None]
    curve = {CUTOFF: cutoffs.ravel(), AT_CUTOFF: (uncut.right & (uncut.scores >= cutoffs)).mean(axis=1)}
    totals = {}
    for name, queries in {
        NO_MATCH: [example for example in examples if not example.answers],
        **extras,
    }.items():
        if queries and name == SPELLING:
            totals[name] = float(right_by_cosine(encoder, menu, queries).mean())
        elif queries and name == TRAINING:
            totals[name] = float(firsts(index, queries).right.mean())
        elif queries:
            totals[name] = float(firsts(index, queries).answered.mean())
            curve[name] = (firsts(index, queries, 0).scores >= cutoffs).mean(axis=1)
    if extras:
        words = statistics.median_low(len(plain(example.text).split()) for example in answerable)
        totals[CUTOFF] = encoder.cutoff(len(menu.labels), words)
        totals[OVERALL] = _overall({name: row.mean() for name, row in rows.items()} | totals, len(answerable))
    curves = {CUTOFF: {name: values.tolist() for name, values in curve.items()}}
    return Scores(rows, [plain(example.text) for example in answerable], totals, curves)


def _overall(figures: Mapping[str, float], queries: int) -> float:
    """An index forgives typos by itself, so spelling counts least.

    Training examples count, or a model that ignores them could win on a handful of validation queries.
    """
    trust = queries / (queries + FEW_QUERIES)
    weights = {MEANING: 0.3 * trust, AT_CUTOFF: 0.3 * trust, TRAINING: 0.3, SPELLING: 0.1}
    names = [name for name in weights if name in figures]
    return float(np.average([figures[name] for name in names], weights=[weights[name] for name in names]))
