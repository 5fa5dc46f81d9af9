"""What calling a helper does to BM25's order, for the index and the trainer alike."""

import math
from collections.abc import Callable, Iterable, Sequence

from formats.errors import InputError, brief
from formats.gate import IDENTIFIER_HINTS, INTERLEAVED_MODEL, Helper
from runtime.hints.engines import best_first
from runtime.hints.merging import interleave

# Given a query and some texts, a score for each text. Higher is better.
Scorer = Callable[[str, list[str]], Iterable[float]]


def merged(helper: Helper, baseline: list[int], own: list[int]) -> list[int]:
    """The final order, from BM25's and the helper's own."""
    if helper.kind == IDENTIFIER_HINTS:
        return interleave(baseline, own)
    return interleave(own, baseline) if helper.kind == INTERLEAVED_MODEL else own


def rescored(scorer: Scorer, depth: int, query: str, baseline: list[int], texts: Sequence[str]) -> list[int]:
    """BM25's order with its first `depth` documents in the order of a callable's scores."""
    head = baseline[:depth]
    answer = scorer(query, [texts[slot] for slot in head]) if head else []
    try:
        scores = [float(score) for score in answer]
    except (TypeError, ValueError):
        scores = [math.nan]
    if len(scores) != len(head) or any(map(math.isnan, scores)):
        raise InputError(f"the helper returned {brief(answer)}; expected {len(head)} numbers, one a text")
    return [head[place] for place in best_first(scores)] + baseline[depth:]
