"""Wraps a search in what the protocol adds: a gate, a callable helper, and taking turns with BM25."""

from __future__ import annotations

from functools import cached_property

from formats.errors import InputError, brief
from formats.gate import CALLABLE, IDENTIFIER_HINTS, MODEL, Helper
from runtime.hints.search import KeywordSearch, best_first
from runtime.kernels.buffers import counting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, MutableSequence, Sequence
    from typing import Any, Self, TypeVar

    from formats.saved_index import Sections
    from runtime.encoder.model import Encoder
    from runtime.gate.features import GateFeatures
    from runtime.gate.model import Gate
    from runtime.hints.ranker import Ranker
    from runtime.hints.search import Scored
    from runtime.lexicon.model import Lexicon

    # Given a query and some texts, a score for each text. Higher is better.
    Scorer = Callable[[str, list[str]], Iterable[float]]
    Part = TypeVar("Part", KeywordSearch, GateFeatures)

_NO_PLACES: MutableSequence[int] = []  # until the first `append` or `restore`


class Pipeline:
    """Plain BM25, a helper that may improve on it, and a gate that may spare the helper.

    It follows a catalog's slots as any engine does. A part that few queries need is indexed when one does.

    :param helper: a model or a callable. Identifier hints need none.
    :param role: the helper's kind, which says how its order meets BM25's. By default a model orders alone.
    """

    def __init__(
        self,
        helper: Ranker | Encoder | Scorer | None = None,
        role: Helper | None = None,
        gate: Gate | None = None,
        *,
        lexicon: Lexicon | None = None,
    ) -> None:
        self._model = None if callable(helper) else helper
        self._scorer = helper if callable(helper) else None
        self._role, self._gate, self._lexicon = role or (Helper(MODEL) if helper else None), gate, lexicon
        self._texts: list[str] = []
        self._places = _NO_PLACES
        self.baseline = KeywordSearch()

    @classmethod
    def over(cls, texts: list[str], *settings: Any, **options: Any) -> Self:
        """For a catalog that will not change: a text's slot is its index."""
        pipeline = cls(*settings, **options)
        if pipeline.is_by_model and pipeline._gate is None:
            _ = pipeline.helper  # so that a second thread computes its vectors while BM25 is indexed
        pipeline.append(texts, counting(len(texts)))
        return pipeline

    def order(
        self,
        query: str,
        limit: int | None,
        mask: bytearray | None = None,
        proposed: Sequence[int] | None = None,
    ) -> Scored:
        """As `KeywordSearch.order`. An order that is merged with BM25's carries BM25's scores.

        :param proposed: an order from elsewhere, to take turns with BM25's in place of the helper's.
        """
        if proposed is not None:
            merged = interleave(proposed, self.baseline.order(query, limit, mask))
        elif self._role is None or not self.calls_helper(query, mask):
            return self.baseline.order(query, limit, mask)
        elif self.is_by_model:
            return self.helper.order(query, limit, mask)
        else:
            merged = self._merged(self._role, query, limit, mask)
        scores = self.baseline.engine.scores(query)
        return {slot: scores[slot] for slot in merged[:limit]}

    def order_many(self, queries: list[str], limit: int, mask: bytearray | None) -> list[Scored]:
        return [self.order(query, limit, mask) for query in queries]

    def calls_helper(self, query: str, mask: bytearray | None = None) -> bool:
        if self._gate is None:
            return self._role is not None
        return self._gate.calls(self.gate_features(query, mask))

    def gate_features(self, query: str, mask: bytearray | None = None) -> Sequence[float]:
        return self._features.of(query, self.baseline.engine.scores(query), self._texts, mask)

    def explain(self, query: str, slot: int) -> tuple[float, dict[str, float]]:
        scorer = self.helper if self.is_by_model and self.calls_helper(query) else self.baseline
        return scorer.explain(query, slot)

    @property
    def is_by_model(self) -> bool:
        """Whether a helper's order carries the helper's scores."""
        return self._role is not None and self._role.kind == MODEL

    @cached_property
    def helper(self) -> KeywordSearch:
        if self._model is None:
            return self._caught_up(KeywordSearch(split_identifiers=True))
        from runtime.hints.model_search import ModelSearch

        return self._caught_up(ModelSearch(self._model, self._lexicon))

    @cached_property
    def _features(self) -> GateFeatures:
        from runtime.gate.features import GateFeatures

        return self._caught_up(GateFeatures())

    def append(self, texts: list[str], places: MutableSequence[int]) -> None:
        self._texts += texts
        self._places = places
        _append(self._parts(), texts, places)

    def discard(self, slot: int) -> None:
        self._texts[slot] = ""
        for part in self._parts():
            part.discard(slot)

    def sections(self) -> dict[str, Any]:
        return self.baseline.sections()

    def restore(self, saved: Sections, texts: list[str], places: MutableSequence[int]) -> None:
        self._texts, self._places = list(texts), places
        self.baseline.restore(saved, texts, places)

    def _merged(self, role: Helper, query: str, limit: int | None, mask: bytearray | None) -> list[int]:
        by_words = list(self.baseline.order(query, limit and max(limit, role.depth), mask))
        if role.kind == CALLABLE:
            head, tail = by_words[: role.depth], by_words[role.depth :]
            texts = [self._texts[slot] for slot in head]
            answer = self._scorer(query, texts) if head and self._scorer else []
            return [head[place] for place in best_first(checked_scores(answer, len(head)))] + tail
        helped = self.helper.order(query, limit, mask)
        return interleave(by_words, helped) if role.kind == IDENTIFIER_HINTS else interleave(helped, by_words)

    def _parts(self) -> list[KeywordSearch | GateFeatures]:
        """Those that have been indexed."""
        return [vars(self)[name] for name in ("helper", "baseline", "_features") if name in vars(self)]

    def _caught_up(self, part: Part) -> Part:
        if self._places is not _NO_PLACES:
            _append([part], self._texts, self._places)
        for slot in range(len(self._texts)):
            if self._places[slot] < 0:
                part.discard(slot)
        return part


def _append(
    parts: list[KeywordSearch | GateFeatures], texts: list[str], places: MutableSequence[int]
) -> None:
    for thread in filter(None, [part.start_append(texts, places) for part in parts]):
        thread.join()


def interleave(first: Iterable[int], second: Iterable[int]) -> list[int]:
    """The orders take turns, each giving its next entry that is not yet out. `first` starts."""
    merged: dict[int, None] = {}
    turns = [iter(first), iter(second)]
    while turns:
        order = turns.pop(0)
        for entry in order:
            if entry not in merged:
                merged[entry] = None
                turns.append(order)
                break
    return list(merged)


def checked_scores(answer: Iterable[float], count: int) -> list[float]:
    """A callable's answer, as `count` numbers."""
    try:
        scores = [float(score) for score in answer]
    except (TypeError, ValueError):
        scores = [float("nan")]
    if len(scores) != count or any(score != score for score in scores):
        raise InputError(f"the helper returned {brief(answer)}; expected {count} numbers, one a text")
    return scores
