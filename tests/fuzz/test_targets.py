"""A short, seeded run of each fuzz target."""

import random
from collections import Counter

import pytest

import runtime
from tests.fuzz.targets import TARGETS, overwritten


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_is_used_or_refused(name):
    target, draw, outcomes = TARGETS[name], random.Random(0), Counter()
    seeds = [seed for seed in target.seeds() if seed]
    for data in seeds + [overwritten(draw.choice(seeds), draw) for _ in range(150)]:
        try:
            target.run(data)
            outcomes["used"] += 1
        except runtime.RiidoError:
            outcomes["refused"] += 1
    assert outcomes["used"] and outcomes["refused"]
