import random

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import runtime
from formats.container import pack
from formats.ngram import NEURAL_SHAPES
from formats.tensor import Tensor
from runtime.loading import from_bytes

WORDS = [
    "the ",
    "there ",
    "settings ",
    "Open ",
    "설정 ",
    "Réponse",
    "設定。",
    "🙂",
    "\n",
    "12, ",
    "\0",
    "a" * 20,
]
DRAW = random.Random(0)
# The random bytes give some contexts nearly every successor.
TEXT = "".join(DRAW.choices(WORDS, k=3000)).encode() + DRAW.randbytes(3000)
CONTEXTS = st.builds(
    lambda start, size, end: TEXT[start : start + size] + end,
    st.integers(0, len(TEXT)),
    st.integers(0, 30),
    st.just(b"") | st.binary(max_size=2),
)


@pytest.fixture(scope="module")
def exported(train_ngram, session_of):
    """A trained table with random factors, so that a wrongly chosen row shows."""
    body = train_ngram(TEXT).to_map()
    codes = np.random.default_rng(0).integers(-24, 24, body["fixed"]["shape"])
    model = from_bytes(pack("ngram", 1, body | {"fixed": Tensor.from_array("int8", codes).to_map()}))
    return model, session_of(model)


@given(st.lists(CONTEXTS, min_size=1, max_size=4))
@example([b""])
@example([TEXT, TEXT[:5000], b""])
def test_probabilities_equal_the_runtimes(exported, contexts):
    model, session = exported
    width = max(map(len, contexts))
    matrix = np.array([list(context.ljust(width, b"?")) for context in contexts], np.uint8)
    [found] = session.run(
        None, {"context": matrix, "length": np.array([len(context) for context in contexts])}
    )
    expected = np.array([model.next_probabilities(context) for context in contexts])
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-7)
    best = np.take_along_axis(expected, found.argmax(axis=1)[:, None], axis=1)
    assert best[:, 0] == pytest.approx(expected.max(axis=1))


def test_a_neural_base_is_refused_rather_than_left_out(exported, tmp_path):
    neural = {
        name: {
            "codes": Tensor.from_array("int8", np.zeros(shape)).to_map(),
            "scales": Tensor.from_array("fp32", np.zeros(shape[0])).to_map(),
        }
        for name, shape in NEURAL_SHAPES.items()
    }
    model = from_bytes(pack("ngram", 1, exported[0].to_map() | {"neural": neural}))
    with pytest.raises(runtime.InputError, match="neural base"):
        runtime.export_onnx(model, tmp_path / "model.onnx")
