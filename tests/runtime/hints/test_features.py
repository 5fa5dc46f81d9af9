"""The ranker's kernels against the plain reference."""

import random

import pytest

from formats import container
from formats.tensor import Tensor
from runtime import HintIndex
from runtime.hints.ranker import FEATURES
from runtime.loading import from_bytes
from tests.runtime.encoder.test_encoder import random_body
from tests.runtime.hints.reference import Reference

WORDS = ["read", "reads", "reader", "write", "config", "confg", "file", "files", "a", "to", "été", "x" * 30]


@pytest.mark.parametrize("seed", range(4))
def test_every_feature_equals_the_reference(seed):
    draw = random.Random(seed)
    body = {
        "features": list(FEATURES),
        "weights": Tensor.from_array("fp32", [1] * len(FEATURES)).to_map(),
        "scale": 1.0,
        "floor": 0.0,
        "encoder": random_body("ternary", 72, 24 * (seed % 2), 50),
    }
    ranker = from_bytes(container.pack("ranker", 1, body))
    names = ["_".join(draw.choices(WORDS, k=draw.randint(1, 3))) for _ in range(4)]
    texts = [f"def {name}(): " + " ".join(draw.choices(WORDS, k=draw.choice([0, 5, 50]))) for name in names]
    texts += ["write to a file", ""]
    index, reference = HintIndex(dict(zip("abcdef", texts, strict=True)), ranker), Reference(texts, ranker)
    for query in [" ".join(draw.choices([*WORDS, "absent"], k=5)), f"{names[0]} reads a file", names[1]]:
        for slot, key in enumerate(index):
            parts, expected = index.explain(query, key).parts, reference.features(query, slot)
            assert parts["cosine"] == pytest.approx(expected.pop("cosine"), abs=0.02)  # vectors are int8
            assert {name: parts[name] for name in expected} == pytest.approx(expected, abs=1e-4)
