"""The engine of a `HintIndex` with a gate: BM25, and a helper that is indexed only once it is called."""

import threading
from typing import Any

from formats.gate import INTERLEAVED_MODEL, MODEL
from formats.saved_index import Sections
from runtime.catalog import REMOVED
from runtime.gate.features import GateFeatures
from runtime.gate.helpers import Scorer, merged, rescored
from runtime.gate.model import Gate, identify
from runtime.hints.engines import best_first, new_engine
from runtime.hints.hit import Hit
from runtime.model import Model


class GatedEngine:
    def __init__(self, gate: Gate, model: Model | None, scorer: Scorer | None) -> None:
        offered = identify(scorer or model, interleaved=gate.helper.kind == INTERLEAVED_MODEL)
        gate.require_helper(offered, "pass model=None for identifier hints, and helper= too for a callable")
        self._gate, self._model, self._scorer = gate, model, scorer
        self._baseline = new_engine(None)
        self._features = GateFeatures()
        self._slots: list[int] = []  # given to an engine as its ids, so that its hits name slots
        self._helper: Any = None
        self._indexing = threading.Lock()

    def append(self, texts: list[str], places: Any) -> None:
        for engine in filter(None, (self._baseline, self._helper)):
            engine.append(texts, places)
        self._follow(texts, places)

    def discard(self, slot: int) -> None:
        self._features.texts[slot] = ""
        for engine in filter(None, (self._baseline, self._helper)):
            engine.discard(slot)

    def sections(self) -> dict[str, Any]:
        return self._baseline.sections()

    def restore(self, saved: Sections, texts: list[str], places: Any) -> None:
        self._baseline.restore(saved, texts, places)
        self._follow(texts, places)

    def calls(self, query: str, mask: bytearray | None) -> bool:
        return self._gate.calls(self._features.of(query, self._baseline.score_array(query), mask))

    def search(self, query: str, limit: int, mask: bytearray | None, ids: list[str]) -> list[Hit]:
        if not (limit and self.calls(query, mask)):
            return self._baseline.search(query, limit, mask, ids)
        helper = self._gate.helper
        if helper.kind == MODEL:
            return self._indexed_helper().search(query, limit, mask, ids)
        baseline = self._found(self._baseline, query, max(limit, helper.depth), mask)
        if self._scorer:
            order = rescored(self._scorer, helper.depth, query, baseline, self._features.texts)
        else:
            order = merged(helper, baseline, self._found(self._indexed_helper(), query, limit, mask))
        scores = self._baseline.score_array(query)
        return [Hit(ids[slot], scores[slot]) for slot in order[:limit]]

    def order(self, query: str, slots: list[int], mask: bytearray | None) -> list[int]:
        """The visible `slots`, best first."""
        baseline = best_first(self._baseline.scores(query), slots)
        helper = self._gate.helper
        if not self.calls(query, mask):
            return baseline
        if self._scorer:
            return rescored(self._scorer, helper.depth, query, baseline, self._features.texts)
        return merged(helper, baseline, best_first(self._indexed_helper().scores(query), slots))

    def scoring_engine(self, query: str) -> Any:
        """The engine whose scores the results carry. A merged or reordered list keeps BM25's."""
        by_model = self._gate.helper.kind == MODEL and self.calls(query, None)
        return self._indexed_helper() if by_model else self._baseline

    def _follow(self, texts: list[str], places: Any) -> None:
        self._features.append(texts, places)
        self._slots += range(len(self._slots), len(self._features.texts))

    def _found(self, engine: Any, query: str, limit: int, mask: bytearray | None) -> list[int]:
        return [hit.id for hit in engine.search(query, min(limit, len(self._slots)), mask, self._slots)]

    def _indexed_helper(self) -> Any:
        with self._indexing:
            if self._helper is None:
                texts, places = self._features.texts, self._features.places
                helper = new_engine(self._model, split_identifiers=True)
                helper.append(texts, places)
                for slot in self._slots:
                    if places[slot] == REMOVED:
                        helper.discard(slot)
                self._helper = helper
            return self._helper
