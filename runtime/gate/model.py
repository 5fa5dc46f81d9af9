"""The gate model: a small tree that predicts what a helper would gain on a query."""

from __future__ import annotations

from formats.errors import InputError, brief
from formats.gate import CALLABLE, IDENTIFIER_HINTS, INTERLEAVED_MODEL, LEAF, MODEL, GateSchema, Helper
from runtime import models
from runtime.model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from formats.fields import Fields

# In the order in which `GateFeatures.of` gives them. docs/gate.md says what each one measures.
NAME_FEATURES = ("likely_saving", "likely_harm")
FEATURES = (
    *NAME_FEATURES,
    "named_rank",
    "mentioned_rank",
    "query_words",
    "compound_share",
    "top_score",
    "top_gap",
    "page_flatness",
    "top_coverage",
)


class Gate(Model):
    """:ivar helper: what it was trained for."""

    kind = "gate"
    feature_version = 1

    def __init__(self, body: Fields) -> None:
        self.schema = GateSchema(body)
        self.helper = self.schema.helper
        self.threshold = self.schema.threshold
        if unknown := [name for name in self.schema.features if name not in FEATURES]:
            raise body.refusal(
                "features", f"a list with {brief(unknown[0])}", f"any of {', '.join(FEATURES)}"
            )
        self._columns = [FEATURES.index(name) for name in self.schema.features]

    def predict(self, features: Sequence[float]) -> float:
        """The gain expected of a call, in pages, given 32-bit values for all of FEATURES."""
        tree, node = self.schema, 0
        while (feature := tree.feature[node]) != LEAF:
            node = tree.left[node] if features[self._columns[feature]] <= tree.cut[node] else tree.right[node]
        return float(tree.value[node])

    def calls(self, features: Sequence[float]) -> bool:
        return self.predict(features) >= self.threshold

    def require_helper(self, source: object, remedy: str, interleaved: bool | None = None) -> None:
        """Refuse any other helper than its own. By default, a model takes turns with BM25 if that one did."""
        if interleaved is None:
            interleaved = self.helper.kind == INTERLEAVED_MODEL
        offered = identify(source, interleaved=interleaved)
        successor = models.SUCCESSORS.get(self.helper.name)
        names = self.helper.name, successor and models.digest_of(successor)
        if offered.kind != self.helper.kind or offered.name not in names:
            raise InputError(
                f"the gate was trained for {_in_words(self.helper)}, not for {_in_words(offered)}; "
                f"{remedy}, or train a gate for this helper"
            )

    def to_map(self) -> dict[str, object]:
        return self.schema.to_map()

    def describe(self) -> dict[str, object]:
        return {
            "helper": _in_words(self.helper),
            "depth": self.schema.depth,
            "threshold": self.threshold,
            "tree": self._outline(0),
        }

    def _outline(self, node: int) -> object:
        tree = self.schema
        if tree.feature[node] == LEAF:
            return f"{'call' if tree.value[node] >= self.threshold else 'skip'} (gain {tree.value[node]:.3g})"
        name, cut = tree.features[tree.feature[node]], tree.cut[node]
        return {
            f"{name} <= {cut:.4g}": self._outline(tree.left[node]),
            f"{name} > {cut:.4g}": self._outline(tree.right[node]),
        }


def identify(helper: object, *, interleaved: bool = False, depth: int = 0) -> Helper:
    """How a gate records a helper: a loaded model, a callable, or None for identifier hints."""
    if helper is None:
        return Helper(IDENTIFIER_HINTS)
    if callable(helper):
        function = getattr(helper, "func", helper)  # of a functools.partial
        return Helper(CALLABLE, getattr(function, "__name__", type(function).__name__), depth)
    return Helper(INTERLEAVED_MODEL if interleaved else MODEL, helper.digest)  # type: ignore[attr-defined]


def _in_words(helper: Helper) -> str:
    return {
        IDENTIFIER_HINTS: "identifier hints",
        MODEL: f"the model with SHA-256 {helper.name:.64}",
        INTERLEAVED_MODEL: f"the model with SHA-256 {helper.name:.64}, interleaved",
        CALLABLE: f"the Python callable {brief(helper.name)}",
    }[helper.kind]
