"""The ranker model: a weight for each feature of a query and a document."""

from __future__ import annotations

import struct

from formats.fields import Fields
from formats.ranker import RankerSchema
from formats.tensor import Tensor
from runtime.model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runtime.encoder.model import Encoder

# In the order in which `features_kernel` writes them. It says what each one measures.
# A ranker without an encoder has no meaning features, and `--no-length` fits none of length.
WORD_FEATURES = (
    "bm25",
    "coverage",
    "word_pairs",
    "name_precision",
    "names_identifier",
    "leads_with_name",
    "trigrams",
    "query_spelt_in_opening",
    "name_spelt_in_query",
)
LENGTH_FEATURES = ("length", "shortness")
MEANING_FEATURES = (
    "cosine",
    "query_meant_in_opening",
    "query_meant_in_name",
    "name_meant_in_query",
)
FEATURES = WORD_FEATURES + LENGTH_FEATURES + MEANING_FEATURES


class Ranker(Model):
    """Each set of coefficients is by feature name. A feature that is not listed has no say.

    :ivar repository_coefficients: those of the sets that order a repository's passages which the file has.
    :ivar graph_coefficients: weigh the features of an ONNX graph that reads text. They may be empty.
    """

    kind = "ranker"

    def __init__(self, body: Fields, encoder: Encoder | None = None) -> None:
        """:param encoder: for a body that holds none."""
        self.schema = RankerSchema(body)
        self.coefficients = self.schema.coefficients()
        self.repository_coefficients, self.graph_coefficients = self.schema.repository, self.schema.graph
        self.floor = self.schema.floor
        self.encoder = encoder
        if self.schema.encoder:
            from runtime.encoder import model

            self.encoder = model.Encoder(self.schema.encoder)
        usable = FEATURES if self.encoder else WORD_FEATURES + LENGTH_FEATURES
        if unknown := [name for name in self.coefficients if name not in usable]:
            raise body.refusal("features", f"a list with {unknown[0][:40]!r}", f"any of {', '.join(usable)}")

    @classmethod
    def serving(cls, model: Ranker | Encoder) -> Ranker:
        """A ranker as it is, or one that orders by an encoder's cosine alone."""
        if isinstance(model, Ranker):
            return model
        weights = Tensor("fp32", [1], struct.pack("<f", 1)).to_map()
        body = {"features": ["cosine"], "weights": weights, "scale": 1.0, "floor": model.cutoff(1)}
        ranker = cls(Fields(body, "ranker"), model)
        ranker.feature_version = model.feature_version
        return ranker

    def to_map(self) -> dict[str, object]:
        return self.schema.to_map() | ({"encoder": self.encoder.to_map()} if self.encoder else {})

    def describe(self) -> dict[str, object]:
        return {
            "precision": self.schema.weights.dtype,
            "coefficients": self.coefficients,
            "repository coefficients": {name: len(one) for name, one in self.repository_coefficients.items()},
            "floor": self.floor,
            "encoder": self.encoder and self.encoder.describe(),
        }
