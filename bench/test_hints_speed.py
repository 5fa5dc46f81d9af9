"""`HintIndex` and `riido-hints` beside their peers, on CoSQA."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

import runtime
from bench import hint_peers
from bench.common import print_table, race, resident_megabytes, whole_process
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
            "bm25s": lambda: hint_peers.bm25s_numba(texts),
            "tantivy": lambda: hint_peers.tantivy_bm25(texts),
        }
    static = hint_peers.static_model()
    return ours | {"bm25s + model2vec": lambda: hint_peers.bm25s_with_model2vec(texts, static)}


def compare(benchmark, title, runners, per_second, rounds=7, clock=time.process_time):
    ours = next(iter(runners))
    benchmark.pedantic(runners[ours], rounds=rounds)
    seconds = race(runners, rounds, clock)
    rows = [
        (name, f"{taken * per_second:,.1f}", f"{taken / seconds[ours]:.2f}")
        for name, taken in seconds.items()
    ]
    print_table([title, "time", f"ratio to {ours}"], rows)


def asking(searches, queries):
    def ask_all(search):
        for query in queries:
            search(query)

    return {name: lambda search=search: ask_all(search) for name, search in searches.items()}


@pytest.mark.parametrize("name", [None, "code"])
def test_query(benchmark, cosqa, name):
    documents, queries = cosqa
    searches = {peer: build() for peer, build in builders(documents, name and runtime.load(name)).items()}
    if name:
        searches["MiniLM"] = hint_peers.minilm(list(documents.values()))
    compare(
        benchmark,
        f"top 10, model {name} (µs)",
        asking(searches, queries),
        1e6 / len(queries),
        5 if name else 31,
    )


@pytest.mark.parametrize("name", [None, "code"])
def test_build(benchmark, cosqa, name):
    compare(benchmark, f"build, model {name} (ms)", builders(cosqa[0], name and runtime.load(name)), 1e3, 5)


def test_whole_process(benchmark, cosqa, tmp_path):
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
    compare(benchmark, "whole process (ms)", runners, 1e3, 31, time.perf_counter)
    peak = whole_process(f"{hints[0]} --limit 20 --model code < {request}", tmp_path)[2]
    print(f"Peak memory with --model code: {peak:.0f} MB")


def enlarged(documents, size):
    """Copies of the functions, each with a word of its own, so that the vocabulary grows too."""
    texts = list(documents.values())
    return {str(number): f"{texts[number % len(texts)]} v{number}" for number in range(size)}


def test_large_catalog(benchmark, cosqa):
    documents, queries = cosqa
    model, rows, indexes = runtime.load("code"), [], []
    for size in (LARGE // 10, LARGE):
        catalog = enlarged(documents, size)
        before, start = resident_megabytes(), time.process_time()
        indexes.append(runtime.HintIndex(catalog, model))
        rows.append((f"{size:,}", time.process_time() - start, round(resident_megabytes() - before)))
    print_table(["documents", "build (s)", "memory (MB)"], rows)
    searches = {
        "riido": indexes[-1].search,
        "bm25s + model2vec": hint_peers.large_pair(list(catalog.values())),
    }
    compare(benchmark, f"top 10 of {LARGE:,} (ms)", asking(searches, queries[:30]), 1e3 / 30, 3)
