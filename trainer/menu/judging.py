"""An encoder measured on a menu as it will be used: in a `LabelIndex`."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom, norm

from runtime.encoder.model import Encoder
from runtime.labels.hit import Hit
from runtime.labels.index import LabelIndex
from trainer.job.task import Scores
from trainer.menu.examples import Example, Menu, answerable, plain, query_vectors

AT_CUTOFF = "top-1 at cutoff"
MEANING = "meaning top-1"
COVERAGE = "coverage"
NO_MATCH = "no-match answered"
MADE_UP = "synthetic no-match answered"
TRAINING = "training top-1"
GENERATED = "generated top-1"
SPELLING = "synthetic spelling top-1"
CUTOFF = "cutoff"
GLOSSARY = {
    AT_CUTOFF: "Searches that it was not taught whose first result is right, with the default settings.",
    MEANING: "The same with cutoff=0.",
    COVERAGE: "Those that get any result.",
    NO_MATCH: "Your searches that should find nothing, but get a result.",
    MADE_UP: "Made-up searches that should find nothing, but get a result.",
    TRAINING: "The searches that it was taught whose first result is right.",
    GENERATED: "Labels that come first when they are half typed, misspelt or within a request.",
    SPELLING: "Misspelt labels whose nearest label is right by cosine alone, as in an ONNX export.",
    CUTOFF: "The score that a suggestion needs, for a search of the usual length.",
}
AGREEMENT_DEPTH = 10
MIN_AGREEMENT_SEARCHES = 20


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
    right = [is_right(hits, example.answers) for hits, example in zip(found, examples, strict=True)]
    scores = [hits[0].score if hits else -1 for hits in found]
    matches = [hits[0].match if hits else "" for hits in found]
    return Firsts(np.array(right, bool), np.array(scores, float), np.array(matches, str))


def is_right(hits: Sequence[Hit], answers: Sequence[int]) -> bool:
    """A tie of meanings, as of 16:9 and 9:16, is no win: the app may list its labels in another order."""
    if not (hits and answers):
        return not (hits or answers)
    first = sorted(plain(hits[0].label).split())
    tied = [hit for hit in hits[1:] if hit.match == "meaning" and sorted(plain(hit.label).split()) == first]
    tied = [hit for hit in tied if hit.score == hits[0].score]
    return all(int(hit.id) in answers for hit in (hits[0], *tied))


def right_by_cosine(encoder: Encoder, menu: Menu, examples: Sequence[Example]) -> NDArray[np.bool_]:
    """Whether each query's nearest label is an answer, with no help from an index."""
    labels, right = encoder.encode(menu.texts), []
    for example, query in zip(examples, query_vectors(encoder, examples), strict=True):
        among = np.sort(np.fromiter(map(int, example.among), int)) if example.among else None
        nearest = (labels @ query).argmax() if among is None else among[(labels[among] @ query).argmax()]
        right.append(nearest in example.answers)
    return np.array(right, bool)


def judge(
    encoder: Encoder | None,
    menu: Menu,
    examples: Sequence[Example],
    extras: Mapping[str, Sequence[Example]] = {},
) -> Scores:
    """:param extras: more queries, by the name of their metric: TRAINING, GENERATED, SPELLING or MADE_UP."""
    return judge_folds([(encoder, examples)], menu, extras)


def judge_folds(
    folds: Sequence[tuple[Encoder | None, Sequence[Example]]],
    menu: Menu,
    extras: Mapping[str, Sequence[Example]],
) -> Scores:
    """Each model on its own examples, and the first on the `extras` too."""
    encoder, indexes = folds[0][0], {model: menu.index(model) for model in dict(folds)}

    def search(cutoff: float | None, *, has_answer: bool) -> Firsts:
        parts = [
            firsts(indexes[model], [each for each in examples if bool(each.answers) == has_answer], cutoff)
            for model, examples in folds
        ]
        return Firsts(*map(np.concatenate, zip(*parts, strict=True)))

    shown, uncut = search(None, has_answer=True), search(0, has_answer=True)
    rows = {AT_CUTOFF: shown.right, MEANING: uncut.right, COVERAGE: shown.answered}
    totals = {}
    if len(unwanted := search(None, has_answer=False).answered):
        totals[NO_MATCH] = float(unwanted.mean())
    for name, queries in extras.items():
        if queries and name != SPELLING:
            found = firsts(indexes[encoder], queries)
            totals[name] = float((found.answered if name == MADE_UP else found.right).mean())
        elif queries and encoder:
            totals[name] = float(right_by_cosine(encoder, menu, queries).mean())
    texts = [plain(example.text) for _, examples in folds for example in answerable(examples)]
    if not (extras and encoder):
        return Scores(rows, texts, totals)

    words = statistics.median_low(len(text.split()) for text in texts)
    totals[CUTOFF] = encoder.cutoff(len(menu.labels), words)
    cutoffs = np.linspace(0, 1, 51)[:, None]
    curve = {CUTOFF: cutoffs.ravel(), "right first": (uncut.right & (uncut.scores >= cutoffs)).mean(axis=1)}
    if made_up := extras.get(MADE_UP):
        curve[MADE_UP] = (firsts(indexes[encoder], made_up, 0).scores >= cutoffs).mean(axis=1)
    curves = {
        "What one cutoff for all searches would give": {name: each.tolist() for name, each in curve.items()}
    }
    return Scores(rows, texts, totals, curves)


def agreement(index: LabelIndex, examples: Sequence[Example]) -> float | None:
    """How much higher an index ranks the answers than it would shuffled ones, in standard deviations.

    Only searches that get a result say anything. None if those are too few, or if all have one answer.
    """
    examples = [example for example in examples if index.search(example.text, 1)]
    shares = _answer_shares([example.answers[:1] for example in examples])
    excess = variance = 0.0
    for example in examples:
        hits = index.search(example.text, AGREEMENT_DEPTH, cutoff=0)
        points = {int(hit.id): AGREEMENT_DEPTH - rank for rank, hit in enumerate(hits)}
        mean = sum(shares[label] * each for label, each in points.items())
        excess += points.get(example.answers[0], 0) - mean
        variance += sum(shares[label] * each**2 for label, each in points.items()) - mean**2
    return excess / math.sqrt(variance) if len(examples) >= MIN_AGREEMENT_SEARCHES and variance > 1 else None


def above_chance(right: int, answers: Sequence[Sequence[int]]) -> float:
    """How far this many right answers are above always guessing the commonest, in standard deviations."""
    chance = min(max(_answer_shares(answers).values()), 0.99)
    return float(norm.isf(max(binom.sf(right - 1, len(answers), chance), 1e-300)))


def _answer_shares(answers: Sequence[Sequence[int]]) -> defaultdict[int, float]:
    counts = Counter(label for labels in answers for label in labels)
    return defaultdict(float, {label: count / len(answers) for label, count in counts.items()})
