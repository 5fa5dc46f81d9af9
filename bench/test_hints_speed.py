"""`HintIndex` and `riido-hints` beside their peers, on CoSQA."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import runtime
from bench import hint_peers
from bench.common import (
    ALL_CORES,
    each,
    on_cores,
    print_race,
    print_table,
    race,
    resident_megabytes,
    versioned,
    whole_process,
)
from trainer.data.beir import BeirFolder

QUERIES = 300
LARGE = 500_000


@pytest.fixture(scope="module")
def cosqa(data):
    folder = BeirFolder(data / "hints" / "cosqa")
    documents = {key: document.whole for key, document in folder.documents.items()}
    return documents, [query.text for query in folder.queries("dev")[:QUERIES]]


def builders(documents, model):
    """Ours first, then the peers for that model."""
    texts = list(documents.values())
    ours = {"riido": lambda: runtime.HintIndex(documents, model).search}
    if model is None:
        return ours | {
            versioned("bm25s", "numba"): lambda: hint_peers.bm25s_numba(texts),
            versioned("tantivy"): lambda: hint_peers.tantivy_bm25(texts),
        }
    static = hint_peers.static_model()
    return ours | {versioned("bm25s", "model2vec"): lambda: hint_peers.bm25s_with_model2vec(texts, static)}


def race_queries(title, searches, queries, rounds, scale=1e6):
    seconds = race({name: each(search, queries) for name, search in searches.items()}, rounds)
    print_race(title, seconds, scale / len(queries))


@pytest.mark.parametrize("name", [None, "code"])
def test_query(cosqa, name):
    documents, queries = cosqa
    searches = {peer: build() for peer, build in builders(documents, name and runtime.load(name)).items()}
    race_queries(f"top 10, model {name} (µs)", searches, queries, 31)
    if name:
        transformer = {f"MiniLM, {versioned('onnxruntime')}": hint_peers.minilm(list(documents.values()))}
        race_queries(
            "top 10, beside a transformer (µs)", {"riido": searches["riido"]} | transformer, queries, 3
        )


@pytest.mark.parametrize("name", [None, "code"])
def test_build(cosqa, name):
    print_race(f"build, model {name} (ms)", race(builders(cosqa[0], name and runtime.load(name))), 1e3)


@pytest.mark.parametrize("name", [None, "code"])
def test_batch(cosqa, name):
    documents, queries = cosqa
    index, batch = runtime.HintIndex(documents, name), queries * 10

    def on(cores):
        with on_cores(cores):
            index.search_many(batch)

    seconds = race({"two cores": lambda: on(2), "one core": lambda: on(1)}, 15, cores=2)
    print_race(f"search_many, model {name} (µs a query)", seconds, 1e6 / len(batch))


def test_whole_process(cosqa, tmp_path):
    documents, queries = cosqa
    catalog = [{"id": key, "text": text} for key, text in documents.items()][:4096]
    request = tmp_path / "request.json"
    request.write_text(json.dumps({"snapshot_id": "s", "query": queries[0], "documents": catalog}))
    hints = [Path(sys.executable).with_name("riido-hints"), "--limit", "20"]
    lines = {
        "parsing alone": [sys.executable, "-c", "import json, sys; json.load(sys.stdin.buffer)"],
        "riido-hints": hints,
        "riido-hints --model code": [*hints, "--model", "code"],
    }

    def start(line):
        with request.open() as stdin:
            subprocess.run(line, stdin=stdin, stdout=subprocess.DEVNULL, cwd=tmp_path, check=True)

    runners = {name: lambda line=line: start(line) for name, line in lines.items()}
    print_race("whole process (ms)", race(runners, 31, cores=ALL_CORES), 1e3)
    peak = whole_process(f"{hints[0]} --limit 20 --model code < {request}", tmp_path)[2]
    print(f"Peak memory with --model code: {peak:.0f} MB")


def enlarged(documents, size):
    """Copies of the functions, each with a word of its own, so that the vocabulary grows too."""
    texts = list(documents.values())
    return {str(number): f"{texts[number % len(texts)]} v{number}" for number in range(size)}


def test_large_catalog(cosqa):
    documents, queries = cosqa
    model, catalog = runtime.load("code"), enlarged(documents, LARGE)
    before, start = resident_megabytes(), time.perf_counter()
    index = runtime.HintIndex(catalog, model)
    row = (f"{LARGE:,}", time.perf_counter() - start, round(resident_megabytes() - before))
    print_table(["documents", "build (s)", "memory (MB)"], [row])
    searches = {
        "riido": index.search,
        versioned("bm25s", "model2vec"): hint_peers.large_pair(list(catalog.values())),
    }
    race_queries(f"top 10 of {LARGE:,} (ms)", searches, queries[:30], 3, 1e3)
