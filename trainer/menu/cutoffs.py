"""A label model's cutoffs, one for each length of query, calibrated on what `LabelIndex` scores."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from formats.tensor import Tensor
from runtime.encoder.model import Encoder
from runtime.labels.index import LabelIndex
from trainer.encoder.bags import Ints
from trainer.encoder.cutoff import ROUNDING, SMALLEST_MENU, Cutoff, best_scores, calibrate
from trainer.encoder.packing import as_encoder
from trainer.encoder.student import Floats
from trainer.job.task import Body
from trainer.menu.examples import Example, Menu

# Queries of one to six words have cutoffs of their own, and longer ones share the last.
LENGTHS = 7
CUTOFF_BYTES = 8 * (LENGTHS - 1)
# A cutoff aims under the no-match ceiling, to leave room for new queries.
GIVEN_AIM, MADE_UP_AIM = 0.7, 0.5
# With fewer queries of a length than this, those of every length set its cutoff.
MIN_QUERIES = 50


class NoMatch(NamedTuple):
    """Queries that should find nothing, and for each length the share of them that may get a suggestion."""

    queries: Sequence[Example]
    answered: Sequence[float]


def cutoff_fields(encoder: Encoder, menu: Menu, sets: Sequence[NoMatch]) -> Body:
    """The least cutoffs that hold for every set."""
    index, size = menu.index(without_suggestions(encoder)), len(menu.labels)
    cutoffs: list[list[Cutoff]] = [[] for _ in range(LENGTHS)]
    for queries, answered in sets:
        lengths = np.array([len(encoder.analyser.normalise(query.text).split()) for query in queries])
        best = best_scores(partial(_best_suggestions, index, queries), size)
        for words, found in enumerate(cutoffs if queries else (), 1):
            alike = lengths.clip(1, LENGTHS) == words
            alike |= alike.sum() < MIN_QUERIES
            found.append(
                calibrate({items: scores[:, alike] for items, scores in best.items()}, answered[words - 1])
            )
    *short, long = (max(found, key=lambda cutoff: cutoff.at(size)) for found in cutoffs)
    return long._asdict() | {"short_cutoffs": Tensor.from_array("fp32", short).to_map()}


def headroom(encoder: Encoder, menu: Menu, queries: Sequence[Example]) -> Floats:
    """For each query, the factor of `with_gaps_scaled` from which it gets a suggestion.

    It is infinite for one that no cutoff changes.
    """
    size = len(menu.labels)
    scores = _best_suggestions(menu.index(without_suggestions(encoder)), queries, np.arange(size))
    lengths = [len(encoder.analyser.normalise(query.text).split()) for query in queries]
    gaps = 1 - np.array([encoder.cutoff(max(size, SMALLEST_MENU), words) for words in lengths], np.float32)
    return np.where(scores > 0, (1 - scores) / gaps.clip(ROUNDING), np.inf)


def with_gaps_scaled(body: Body, factor: float) -> Body:
    """With the gap between each cutoff and 1 multiplied by this."""
    scaled = {"cutoff": max(1 - (1 - body["cutoff"]) * factor, -1.0)}
    if short := body.get("short_cutoffs"):
        cutoffs = Tensor(**short).to_array().copy()
        cutoffs[:, 0] = (1 - (1 - cutoffs[:, 0]) * factor).clip(-1)
        scaled["short_cutoffs"] = Tensor.from_array("fp32", cutoffs).to_map()
    return body if factor == 1 else body | scaled


def without_suggestions(encoder: Encoder) -> Encoder:
    """With cutoffs that nothing passes, so that a search shows only what matches letters or words."""
    body = encoder.to_map() | {"cutoff": 1.0, "cutoff_growth": 0.0}
    body.pop("short_cutoffs", None)
    return as_encoder(body)


def _best_suggestions(index: LabelIndex, queries: Sequence[Example], among: Ints) -> Floats:
    """0 where a label is shown whatever the cutoff."""
    allowed, scores = frozenset(map(str, among)), np.zeros(len(queries), np.float32)
    for row, query in enumerate(queries):
        hits = index.search(query.text, 1, allow=allowed, cutoff=0)
        if hits and not index.search(query.text, 1, allow=allowed):
            scores[row] = hits[0].score
    return scores
