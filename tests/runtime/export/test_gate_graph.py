import random

import numpy as np
import pytest

from formats.container import pack
from formats.gate import LEAF, MAX_DEPTH, NODE_ARRAYS
from formats.tensor import Tensor
from runtime.gate.model import FEATURES
from runtime.loading import from_bytes

# Features and cuts share these values, so that rows often lie exactly on a cut.
VALUES = [-1.0, 0.0, 0.1, 0.7, 1e9]


def random_gate(draw):
    names, nodes, depths = draw.sample(FEATURES, 5), [], [0]
    for depth in depths:
        if depth == MAX_DEPTH or draw.random() < 0.2:
            nodes.append((LEAF, 0.0, 0, 0, draw.choice(VALUES)))
        else:
            nodes.append((draw.randrange(5), draw.choice(VALUES), len(depths), len(depths) + 1, 0.0))
            depths += [depth + 1] * 2
    columns = zip(NODE_ARRAYS.items(), zip(*nodes, strict=True), strict=True)
    body = {name: Tensor.from_array(dtype, column).to_map() for (name, dtype), column in columns}
    helper = {"kind": "identifier-hints", "name": "", "depth": 0}
    return from_bytes(pack("gate", 1, body | {"helper": helper, "features": names, "threshold": 0.7}))


@pytest.mark.parametrize("seed", range(12))
def test_decisions_and_gains_equal_the_runtimes(session_of, seed):
    gate = random_gate(random.Random(seed))
    session = session_of(gate)
    names = session.get_modelmeta().custom_metadata_map["riido.features"].split(",")
    rows = np.random.default_rng(seed).choice(np.float32(VALUES), (200, len(FEATURES)))
    calls, gains = session.run(
        ["call", "gain"], {"features": rows[:, [FEATURES.index(name) for name in names]]}
    )
    assert calls.tolist() == [gate.calls(row) for row in rows.tolist()]
    assert gains.tolist() == [gate.predict(row) for row in rows.tolist()]
