"""The body of a ranker: a few coefficients and, optionally, an encoder. See docs/model-files.md."""

from __future__ import annotations

from formats.tensor import ternary_weights

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.fields import Fields

MAX_COEFFICIENTS = 16
REPOSITORY_SETS = ("shortlist", "files", "functions", "results")
PRECISIONS = ("fp32", "int8", "ternary")


class RankerSchema:
    """A validated ranker body. Coefficient `i` is `weights[i] * scale`, for the feature `features[i]`.

    :ivar floor: with an encoder, the cosine that a search result needs unless it holds the query's words.
    :ivar repository: those of REPOSITORY_SETS that it has, each a set of coefficients by feature.
    :ivar graph: a further such set, which may be empty.
    :ivar encoder: the body of an encoder, still to be read, or None.
    """

    def __init__(self, fields: Fields) -> None:
        self.features = fields.texts("features")
        if not 0 < len(set(self.features)) == len(self.features) <= MAX_COEFFICIENTS:
            raise fields.refusal("features", f"{len(self.features)} names", "1 to 16 different ones")
        self.weights = fields.tensor("weights", PRECISIONS, [len(self.features)])
        self.scale = fields.number("scale", 0.0, 1e6)
        self.floor = fields.number("floor", -1.0, 1.0)
        self.repository = {name: fields.named_numbers(name) for name in REPOSITORY_SETS if name in fields}
        self.graph = fields.named_numbers("graph")
        self.encoder = fields.map("encoder") if "encoder" in fields else None

    def coefficients(self) -> dict[str, float]:
        weights = self.weights.view().tolist()
        if self.weights.dtype == "ternary":
            weights = [weight for byte in weights for weight in ternary_weights(byte)]
        return {name: weight * self.scale for name, weight in zip(self.features, weights, strict=False)}

    def to_map(self) -> dict[str, object]:
        """All but the encoder."""
        return {
            "features": self.features,
            "weights": self.weights.to_map(),
            "scale": self.scale,
            "floor": self.floor,
            **self.repository,
            **({"graph": self.graph} if self.graph else {}),
        }
