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

# In the order in which `features_kernel` writes them. docs/hints.md says what each one measures.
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

# In the order in which `files_kernel` writes them. docs/repository.md says what each one measures.
FILE_KINDS = ("source", "header", "test", "example", "docs", "changelog", "data", "generated")
FILE_FEATURES = (
    "bm25",
    "hits",
    "holds_identifier",
    "declares_identifier",
    "declares_word",
    "path_in_query",
    "best_cosine",
    "name_early",
    "name_whole",
    "size",
    "mentioned",
    *FILE_KINDS,
    *(f"{part}.{name}" for part in ("passage", "path", "symbols") for name in FEATURES),
)


class Ranker(Model):
    """Each set of coefficients is by feature name. A feature that is not listed has no say.

    :ivar file_coefficients: order the files of a repository. They may be empty.
    :ivar graph_coefficients: weigh the features of an ONNX graph that reads text. They may be empty.
    """

    kind = "ranker"

    def __init__(self, body: Fields, encoder: Encoder | None = None) -> None:
        """:param encoder: for a body that holds none."""
        self.schema = RankerSchema(body)
        self.coefficients = self.schema.coefficients()
        self.file_coefficients, self.graph_coefficients = self.schema.files, self.schema.graph
        self.floor = self.schema.floor
        self.encoder = encoder
        if self.schema.encoder:
            from runtime.encoder import model

            self.encoder = model.Encoder(self.schema.encoder)
        usable = FEATURES if self.encoder else WORD_FEATURES + LENGTH_FEATURES
        for field, names, known in [
            ("features", self.coefficients, usable),
            ("files", self.file_coefficients, FILE_FEATURES),
        ]:
            if unknown := [name for name in names if name not in known]:
                raise body.refusal(field, f"a list with {unknown[0][:40]!r}", f"any of {', '.join(known)}")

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
            "file coefficients": len(self.file_coefficients),
            "floor": self.floor,
            "encoder": self.encoder and self.encoder.describe(),
        }
