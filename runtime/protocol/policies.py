"""The policies: how a catalog is ordered for a query, given the flags."""

from __future__ import annotations

from formats.errors import InputError
from runtime.hints.engines import best_first, engine_over, new_engine
from runtime.hints.merging import interleave
from runtime.kernels.buffers import counting
from runtime.text.tokens import split_tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from runtime.protocol.request import Request


class Ranking:
    """A whole catalog in order. `order` holds indexes into the request's documents, as do the scores."""

    def __init__(self, query: str, bm25_scores: list[float]) -> None:
        self.query = query
        self.bm25_scores = bm25_scores
        self.model_scores: list[float] | None = None
        self.policy = "bm25_complete"
        self.order = best_first(bm25_scores)


class HbinModel:
    """The weights of a Go model file, and its digest."""

    def __init__(self, weights: list[float], digest: str) -> None:
        self.weights = weights
        self.digest = digest


class Orderer:
    """Orders one request's catalog for any query. A gated helper is indexed when it is first needed.

    :param model: a ranker, an encoder, an `HbinModel` or None.
    :param gate: a gate for the helper, or None to call it on every query.
    """

    def __init__(
        self, request: Request, model: Any, gate: Any, *, identifier_hints: bool, interleaved: bool
    ) -> None:
        if request.hinted is not None and (model or identifier_hints):
            raise InputError(
                "the request has hints, which cannot be combined with --model or --identifier-hints"
            )
        self.request = request
        self.model = model
        self._identifier_hints = identifier_hints
        self._interleaved = interleaved
        self._baseline, self._gate = new_engine(None), gate
        self._helper: Any = None
        places = counting(len(request.texts))
        if model and not gate and not isinstance(model, HbinModel):
            self._helper = new_engine(model)
            self._helper.append(request.texts, places, lambda: self._baseline.append(request.texts, places))
        else:
            self._baseline.append(request.texts, places)
        if gate:
            from runtime.gate.features import GateFeatures

            self._gate_features = GateFeatures()
            self._gate_features.append(request.texts, places)

    def rank(self, query: str) -> Ranking:
        scores = self._baseline.score_array(query)
        ranking = Ranking(query, scores.tolist())
        if self._gate and not self._gate.calls(self._gate_features.of(query, scores)):
            ranking.policy = "bm25_gate_skipped"
        elif self.request.hinted is not None and query == self.request.query:
            ranking.policy, ranking.order = (
                "hint_bm25_interleave",
                interleave(self.request.hinted, ranking.order),
            )
        elif self._identifier_hints:
            self._add_identifier_order(ranking)
        elif isinstance(self.model, HbinModel):
            self._add_hbin_order(ranking)
        elif self.model:
            self._add_model_order(ranking)
        return ranking

    def _add_identifier_order(self, ranking: Ranking) -> None:
        if not split_tokens(ranking.query):
            ranking.policy = "bm25_identifier_input_out_of_scope"
            return
        ranking.policy = "identifier_bm25_baseline_first"
        ranking.order = interleave(ranking.order, best_first(self._helper_scores(ranking.query)))

    def _add_hbin_order(self, ranking: Ranking) -> None:
        from runtime.hints.hbin_kernel import hbin_scores

        scores = hbin_scores(self.model.weights, ranking.query, self.request.texts)
        if scores is None:
            ranking.policy = "bm25_model_input_out_of_scope"
        else:
            ranking.policy, ranking.order = (
                "model_bm25_interleave",
                interleave(best_first(scores), ranking.order),
            )

    def _add_model_order(self, ranking: Ranking) -> None:
        ranking.model_scores = self._helper_scores(ranking.query)
        order = best_first(ranking.model_scores)
        if self._interleaved:
            ranking.policy, ranking.order = "model_bm25_interleave", interleave(order, ranking.order)
        else:
            ranking.policy, ranking.order = "model_complete", order

    def _helper_scores(self, query: str) -> list[float]:
        if self._helper is None:
            self._helper = engine_over(self.request.texts, self.model, split_identifiers=True)
        return self._helper.scores(query)
