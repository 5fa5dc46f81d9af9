"""The body of a gate: a regression tree, a threshold and its helper. See docs/model-files.md."""

from __future__ import annotations

from collections import namedtuple

from formats.errors import FormatError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple

    from formats.fields import Fields

    class Helper(NamedTuple):
        """`name` is a model's SHA-256 or a callable's name. A callable reorders BM25's first `depth`."""

        kind: str
        name: str = ""
        depth: int = 0
else:
    Helper = namedtuple("Helper", ["kind", "name", "depth"], defaults=["", 0])

MAX_DEPTH = 4
MAX_NODES = 2 ** (MAX_DEPTH + 1) - 1
MAX_FEATURES = 16
MAX_HELPER_DEPTH = 1_000_000
LEAF = -1
HELPER_KINDS = IDENTIFIER_HINTS, MODEL, INTERLEAVED_MODEL, CALLABLE = (
    "identifier-hints",
    "model",
    "interleaved-model",
    "callable",
)
NODE_ARRAYS = {"feature": "int8", "cut": "fp32", "left": "uint8", "right": "uint8", "value": "fp32"}


class GateSchema:
    """A validated gate body. The five arrays hold one entry a node, and node 0 is the root.

    A walk goes `left` where `features[feature]` is at most `cut`, and `right` otherwise, until `feature` is
    LEAF. The helper is called if the `value` there is at least `threshold`.
    """

    def __init__(self, fields: Fields) -> None:
        helper = fields.map("helper")
        self.helper = Helper(
            helper.text("kind", HELPER_KINDS),
            helper.text("name"),
            helper.integer("depth", 0, MAX_HELPER_DEPTH),
        )
        self.features = fields.texts("features")
        if not 0 < len(set(self.features)) == len(self.features) <= MAX_FEATURES:
            raise fields.refusal("features", f"{len(self.features)} names", "1 to 16 different ones")
        self.threshold = fields.number("threshold")
        self._arrays = {name: fields.tensor(name, dtype, [None]) for name, dtype in NODE_ARRAYS.items()}
        sizes = sorted({array.shape[0] for array in self._arrays.values()})
        if len(sizes) > 1 or not 1 <= sizes[0] <= MAX_NODES:
            raise FormatError(f"the gate's arrays hold {sizes} nodes; expected one count, 1 to {MAX_NODES}")
        self.feature, self.cut, self.left, self.right, self.value = (
            array.view() for array in self._arrays.values()
        )
        self.depth = self._checked_depth()

    def to_map(self) -> dict[str, object]:
        return {
            "helper": self.helper._asdict(),
            "features": self.features,
            "threshold": self.threshold,
            **{name: array.to_map() for name, array in self._arrays.items()},
        }

    def _checked_depth(self) -> int:
        """Children are numbered above their parent, so one pass finds any cycle, shared child or orphan."""
        depths = {0: 0}
        for node, feature in enumerate(self.feature):
            children = self.left[node], self.right[node]
            if node not in depths:
                raise FormatError(f"the gate's node {node} is never reached; expected a tree")
            if feature == LEAF and children == (0, 0):
                continue
            if not 0 <= feature < len(self.features):
                raise FormatError(
                    f"the gate's node {node} splits on feature {feature}; "
                    f"expected 0 to {len(self.features) - 1}"
                )
            for child in children:
                if not node < child < len(self.feature) or child in depths:
                    raise FormatError(
                        f"the gate's node {node} has the child {child}; expected a later node of its own"
                    )
                depths[child] = depths[node] + 1
        if (depth := max(depths.values())) > MAX_DEPTH:
            raise FormatError(f"the gate's tree has depth {depth}; the limit is {MAX_DEPTH}")
        return depth
