"""`encode` beside model2vec, with the same threads."""

import pytest

import runtime
from bench.common import each, print_race, race, versioned, with_threads
from bench.hint_peers import static_model
from trainer.data.beir import BeirFolder


def race_encoders(calls, threads):
    encoders = {"riido": runtime.load("code").encoder.encode} | {
        f"{versioned('model2vec')}, {dtype}": static_model(dtype).encode for dtype in ("float32", "int8")
    }
    return race({name: each(encode, calls) for name, encode in encoders.items()}, 21, cores=threads)


def test_one_query(data):
    calls = [[query.text] for query in BeirFolder(data / "hints/cosqa").queries("dev")]
    print_race("encode one query (µs)", race_encoders(calls, 1), 1e6 / len(calls))


@pytest.mark.parametrize("threads", [1, 2])
def test_a_catalog(data, threads):
    texts = [document.whole for document in BeirFolder(data / "hints/cosqa").documents.values()]
    seconds = with_threads(threads, race_encoders, [texts], threads)
    print_race(f"encode {len(texts):,} functions on {threads} threads (ms)", seconds, 1e3)
