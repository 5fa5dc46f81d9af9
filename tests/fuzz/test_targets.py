"""A short, seeded run of each fuzz target."""

import random
import zlib
from collections import Counter

import pytest

import runtime
from runtime.ngram import stream
from tests import frozen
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
    assert outcomes["used"] and (outcomes["refused"] or not target.refuses_some)


def test_a_short_stream_that_claims_a_vast_text_is_refused_unread():
    model = frozen.load("text.riido")
    good = model.compress(bytes(1000))
    forged = good[:9] + b"\xff" * 5 + good[14 : -stream.TRAILER.size]
    with pytest.raises(runtime.FormatError, match="limit is 100,000,000"):
        model.decompress(forged + stream.TRAILER.pack(zlib.crc32(forged)))
    with pytest.raises(runtime.FormatError, match="1,000 bytes; the limit is 999"):
        model.decompress(good, max_bytes=999)
