"""The one path of a search for code: gate, retrieve and score, put exact matches first, merge, cut.

`HintIndex`, the protocol, repository search and the trainer all order documents through `Pipeline.order`.
"""

from __future__ import annotations

from functools import cached_property

from formats.errors import InputError, brief
from formats.gate import CALLABLE, IDENTIFIER_HINTS, MODEL, Helper
from runtime.hints.engines import keyword_engine, model_engine
from runtime.hints.exact import exact_slots
from runtime.kernels.buffers import counting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, MutableSequence, Sequence
    from typing import Any, Self, TypeVar

    from formats.saved_index import Sections
    from runtime.encoder.model import Encoder
    from runtime.gate.features import GateFeatures
    from runtime.gate.model import Gate
    from runtime.hints.engines import ScoringEngine
    from runtime.hints.ranker import Ranker
    from runtime.lexicon.model import Lexicon

    # Given a query and some texts, a score for each text. Higher is better.
    Scorer = Callable[[str, list[str]], Iterable[float]]
    # Slots with their scores, best first.
    Scored = dict[int, float]
    Part = TypeVar("Part", ScoringEngine, GateFeatures)

FIRST_PAGE = 10


class Pipeline:
    """Plain BM25, a helper that may improve on it, and a gate that may spare the helper.

    It follows a catalog's slots as any engine does. A part that few queries need is indexed when one does.

    :param helper: a model or a callable. Identifier hints need none.
    :param role: the helper's kind, which says how its order meets BM25's. By default a model orders alone.
    :param keep_texts: False saves memory where only a model is asked, and the caller finds exact matches.
    """

    def __init__(
        self,
        helper: Ranker | Encoder | Scorer | None = None,
        role: Helper | None = None,
        gate: Gate | None = None,
        *,
        lexicon: Lexicon | None = None,
        keep_texts: bool = True,
    ) -> None:
        self._model = None if callable(helper) else helper
        self._scorer = helper if callable(helper) else None
        self._role, self._gate, self._lexicon = role or (Helper(MODEL) if helper else None), gate, lexicon
        self._texts: list[str] = []
        self._places: MutableSequence[int] = []
        self._keeps_texts = keep_texts
        self._first = self.helper if self.is_by_model and gate is None else self.baseline

    @classmethod
    def over(cls, texts: list[str], *settings: Any, with_baseline: bool = False, **options: Any) -> Self:
        """For a catalog that will not change: a text's slot is its index.

        :param with_baseline: index for BM25 at once, while a second thread computes a model's vectors.
        """
        pipeline = cls(*settings, **options)
        if with_baseline:
            _ = pipeline.baseline
        pipeline.append(texts, counting(len(texts)))
        return pipeline

    def order(
        self,
        query: str,
        limit: int | None,
        mask: bytearray | None = None,
        proposed: Sequence[int] | None = None,
    ) -> Scored:
        """The best `limit` slots that show evidence for the query or, without a limit, every slot.

        :param mask: a byte for each slot, set where it may be seen.
        :param proposed: an order from elsewhere, to take turns with BM25's in place of the helper's.
        """
        role = self._role if self._role and proposed is None and self.calls_helper(query, mask) else None
        if role is not None and role.kind == MODEL:
            return self.helper_order(query, limit, mask)
        by_words = self._retrieve(
            self.baseline, query, max(limit, role.depth) if role and limit else limit, mask
        )
        if proposed is not None:
            merged = interleave(proposed, by_words)
        elif role is None:
            return by_words
        elif role.kind == CALLABLE:
            merged = self._rescored(query, list(by_words), role.depth)
        elif role.kind == IDENTIFIER_HINTS:
            merged = interleave(by_words, self.helper_order(query, limit, mask))
        else:
            merged = interleave(self.helper_order(query, limit, mask), by_words)
        scores = self.baseline.scores(query)
        return {slot: scores[slot] for slot in merged[:limit]}

    def order_many(self, queries: list[str], limit: int, mask: bytearray | None) -> list[Scored]:
        """`order` for each query. Where one engine answers them all, it releases the GIL once."""
        if self._gate or not (self._role is None or self.is_by_model):
            return [self.order(query, limit, mask) for query in queries]
        answers = self._first.top(queries, limit, mask)
        if self._model is None:
            return answers
        return [self._exact_first(*asked, limit, mask) for asked in zip(queries, answers, strict=True)]

    def helper_order(self, query: str, limit: int | None, mask: bytearray | None = None) -> Scored:
        return self._exact_first(query, self._retrieve(self.helper, query, limit, mask), limit, mask)

    def calls_helper(self, query: str, mask: bytearray | None = None) -> bool:
        if self._gate is None:
            return self._role is not None
        return self._gate.calls(self.gate_features(query, mask))

    def gate_features(self, query: str, mask: bytearray | None = None) -> Sequence[float]:
        return self._features.of(query, self.baseline.scores(query), self._texts, mask)

    def explain(self, query: str, slot: int) -> tuple[float, dict[str, float]]:
        """A slot's score in a search for FIRST_PAGE results, and the parts that add up to it."""
        if not (self.is_by_model and self.calls_helper(query)):
            return self.baseline.scores(query)[slot], self.baseline.explain(query, slot)
        engine: Any = self.helper
        score, parts = engine.scores(query, [slot])[0], engine.explain(query, slot)
        lifted = self.helper_order(query, FIRST_PAGE).get(slot, score)
        return lifted, parts if lifted == score else parts | {"exact": lifted - score}

    @property
    def is_by_model(self) -> bool:
        """Whether a helper's order carries the helper's scores. A merged order carries BM25's."""
        return self._role is not None and self._role.kind == MODEL

    @cached_property
    def baseline(self) -> ScoringEngine:
        return self._caught_up(keyword_engine(split_identifiers=False))

    @cached_property
    def helper(self) -> ScoringEngine:
        if self._model:
            return self._caught_up(model_engine(self._model, self._lexicon))
        return self._caught_up(keyword_engine(split_identifiers=True))

    @cached_property
    def _features(self) -> GateFeatures:
        from runtime.gate.features import GateFeatures

        return self._caught_up(GateFeatures())

    def append(self, texts: list[str], places: MutableSequence[int], names: list[str] | None = None) -> None:
        """:param names: what each text declares, where a parser has found it. Otherwise a pattern does."""
        self._follow(texts, places)
        _append(self._parts(), texts, places, names)

    def discard(self, slot: int) -> None:
        if self._keeps_texts:
            self._texts[slot] = ""
        for part in self._parts():
            part.discard(slot)

    def sections(self) -> dict[str, Any]:
        return self._first.sections()

    def restore(self, saved: Sections, texts: list[str], places: MutableSequence[int]) -> None:
        self._follow(texts, places)
        self._first.restore(saved, len(texts), places)

    def _retrieve(
        self, engine: ScoringEngine, query: str, limit: int | None, mask: bytearray | None
    ) -> Scored:
        if limit is not None:
            return engine.top([query], limit, mask)[0]
        scores, places = engine.scores(query).tolist(), self._places
        visible = [slot for slot in range(len(scores)) if places[slot] >= 0 and (mask is None or mask[slot])]
        visible.sort(key=places.__getitem__)
        return {slot: scores[slot] for slot in best_first(scores, visible)}

    def _exact_first(self, query: str, found: Scored, limit: int | None, mask: bytearray | None) -> Scored:
        """Exact matches keep the model's order among themselves. If need be, their scores rise."""
        if not (self._model and self._keeps_texts and limit != 0):
            return found
        engine: Any = self.helper
        exact = exact_slots(query, engine, self._texts, mask, next(iter(found), None))
        if not exact or set(exact) == set(list(found)[: len(exact)]):
            return found
        exact.sort(key=self._places.__getitem__)
        scores = dict(zip(exact, engine.scores(query, exact), strict=True))
        found = found if limit is None else engine.top([query], limit + len(exact), mask)[0]
        others = {slot: score for slot, score in found.items() if slot not in scores}
        gap = max(others.values(), default=float("-inf")) - min(scores.values())
        first = {slot: scores[slot] + (gap + 1 if gap >= 0 else 0) for slot in best_first(scores, exact)}
        return dict(list((first | others).items())[:limit])

    def _rescored(self, query: str, order: list[int], depth: int) -> list[int]:
        """An order with its first `depth` slots in the order of the callable's scores."""
        head = order[:depth]
        answer = self._scorer(query, [self._texts[slot] for slot in head]) if head and self._scorer else []
        return [head[place] for place in best_first(checked_scores(answer, len(head)))] + order[depth:]

    def _follow(self, texts: list[str], places: MutableSequence[int]) -> None:
        self._places = places
        if self._keeps_texts:
            self._texts += texts

    def _parts(self) -> list[ScoringEngine | GateFeatures]:
        """Those that have been indexed."""
        return [vars(self)[name] for name in ("helper", "baseline", "_features") if name in vars(self)]

    def _caught_up(self, part: Part) -> Part:
        if self._places != []:
            _append([part], self._texts, self._places, None)
        for slot in range(len(self._texts)):
            if self._places[slot] < 0:
                part.discard(slot)
        return part


def _append(parts: list[Any], texts: list[str], places: Sequence[int], names: list[str] | None) -> None:
    for thread in filter(None, [part.append(texts, places, names) for part in parts]):
        thread.join()


def best_first(scores: Sequence[float] | Scored, slots: Iterable[int] | None = None) -> list[int]:
    """Slots by falling score. Equal scores keep their order."""
    return sorted(range(len(scores)) if slots is None else slots, key=scores.__getitem__, reverse=True)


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
