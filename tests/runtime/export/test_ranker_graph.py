import numpy as np
import pytest

import runtime
from formats.container import pack
from formats.tensor import Tensor
from runtime.hints.ranker import FEATURES
from runtime.loading import from_bytes
from tests.runtime.encoder.test_encoder import TEXTS, random_body
from tests.runtime.export.test_encoder_graph import encode

DOCUMENTS = dict(zip("abcdefgh", [*TEXTS, "def read_config(file): ...", ""], strict=True))


def ranker_of(features, precision="fp32", **more):
    weights = Tensor.from_array(precision, np.resize([1, -1, 1], len(features))).to_map()
    return from_bytes(
        pack("ranker", 1, {"features": features, "weights": weights, "scale": 0.5, "floor": 0.0} | more)
    )


@pytest.mark.parametrize("precision", ["fp32", "int8", "ternary"])
def test_scores_equal_the_indexs(session_of, precision):
    ranker = ranker_of(list(reversed(FEATURES)), precision, encoder=random_body())
    session, index = session_of(ranker), runtime.HintIndex(DOCUMENTS, model=ranker)
    names = session.get_modelmeta().custom_metadata_map["riido.features"].split(",")
    for query in [*TEXTS, "read_config", ""]:
        explained = [index.explain(query, key) for key in DOCUMENTS]
        features = [[parts[name] / ranker.coefficients[name] for name in names] for _, parts in explained]
        [scores] = session.run(["scores"], {"features": np.array(features, np.float32)})
        np.testing.assert_allclose(scores, [score for score, _ in explained], atol=1e-5, rtol=0)
        assert list(DOCUMENTS)[scores.argmax()] == index.rank(query)[0]


def test_a_rankers_encoder_exports_by_itself(session_of):
    ranker = ranker_of(["cosine"], encoder=random_body())
    vectors = encode(session_of(ranker, encoder=True), TEXTS, [False] * len(TEXTS))
    np.testing.assert_allclose(vectors, ranker.encoder.encode(TEXTS), atol=1e-5, rtol=0)


def test_a_missing_encoder_is_refused(tmp_path):
    with pytest.raises(runtime.InputError, match="has no encoder"):
        runtime.export_onnx(ranker_of(["bm25"]), tmp_path / "model.onnx", encoder=True)
