"""The policies: how a catalog is ordered for a query, given the flags."""

from __future__ import annotations

from formats.errors import InputError
from formats.gate import IDENTIFIER_HINTS, INTERLEAVED_MODEL, Helper
from runtime.hints.search import best_first
from runtime.protocol.pipeline import Pipeline
from runtime.text.tokens import split_tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from runtime.encoder.model import Encoder
    from runtime.gate.model import Gate
    from runtime.hints.ranker import Ranker
    from runtime.lexicon.model import Lexicon
    from runtime.protocol.request import Request

    Scores = Sequence[float] | Mapping[int, float]

ALONE, IN_TURNS = "model_complete", "model_bm25_interleave"


class CatalogOrder:
    """A whole catalog in order. `order` holds indexes into the request's documents, as do the scores."""

    def __init__(
        self, query: str, policy: str, order: list[int], bm25_scores: Scores, model_scores: Scores | None
    ) -> None:
        self.query, self.policy, self.order = query, policy, order
        self.bm25_scores, self.model_scores = bm25_scores, model_scores


class HbinModel:
    """The weights of a Go model file, and its digest."""

    def __init__(self, weights: list[float], digest: str) -> None:
        self.weights, self.digest = weights, digest


class Orderer:
    """Orders one request's catalog for any query, and names the policy that it followed."""

    def __init__(
        self,
        request: Request,
        model: Ranker | Encoder | HbinModel | None,
        gate: Gate | None,
        *,
        identifier_hints: bool,
        interleaved: bool,
        lexicon: Lexicon | None = None,
    ) -> None:
        if request.hinted is not None and (model or identifier_hints):
            raise InputError(
                "the request has hints, which cannot be combined with --model or --identifier-hints"
            )
        self.request, self.model, self._is_gated = request, model, gate is not None
        self._identifier_hints = identifier_hints
        source = None if isinstance(model, HbinModel) else model
        kind = IDENTIFIER_HINTS if identifier_hints else INTERLEAVED_MODEL if source and interleaved else None
        self._pipeline = Pipeline.over(request.texts, source, kind and Helper(kind), gate, lexicon=lexicon)

    def rank(self, query: str) -> CatalogOrder:
        policy, proposed, model_scores = self._policy(query)
        scored = self._pipeline.order(query, None, proposed=proposed)
        bm25_scores = self._pipeline.baseline.engine.scores(query)
        return CatalogOrder(
            query, policy, list(scored), bm25_scores, scored if policy == ALONE else model_scores
        )

    def _policy(self, query: str) -> tuple[str, list[int] | None, Scores | None]:
        """Its name, any order that it proposes to the pipeline, and a model's scores for that order."""
        if self._is_gated and not self._pipeline.calls_helper(query):
            return "bm25_gate_skipped", None, None
        if self.request.hinted is not None and query == self.request.query:
            return "hint_bm25_interleave", self.request.hinted, None
        if self._identifier_hints:
            if not split_tokens(query):
                return "bm25_identifier_input_out_of_scope", [], None
            return "identifier_bm25_baseline_first", None, None
        if isinstance(self.model, HbinModel):
            from runtime.hints.hbin_kernel import hbin_scores

            if (weighed := hbin_scores(self.model.weights, query, self.request.texts)) is None:
                return "bm25_model_input_out_of_scope", None, None
            return IN_TURNS, best_first(weighed), None
        if self.model is None or self._pipeline.is_by_model:
            return ALONE if self.model else "bm25_complete", None, None
        scored = self._pipeline.helper.order(query, None)
        return IN_TURNS, list(scored), scored
