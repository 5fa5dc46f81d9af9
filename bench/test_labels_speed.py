"""Label search beside its peers: `pytest bench/test_labels_speed.py --data FOLDER -s`."""

import json
import random
import time

import numpy as np
import pytest
import zstandard

import runtime
from bench.common import print_table, race
from bench.label_peers import RapidFuzz, SymSpellBm25, Tantivy
from bench.labels_quality import items_of
from trainer.data.beir import BeirFolder


def ours(items):
    return {
        "LabelIndex": runtime.LabelIndex(items),
        "LabelIndex, no model": runtime.LabelIndex(items, None),
    }


def latencies(engines, queries, rounds=3):
    """Each query's least CPU microseconds. The engines take turns, so that a busy machine slows all alike."""
    times = {name: np.full(len(queries), np.inf) for name in engines}
    for _ in range(rounds):
        for name, engine in engines.items():
            for number, query in enumerate(queries):
                start = time.thread_time()
                engine.search(query)
                times[name][number] = min(times[name][number], (time.thread_time() - start) * 1e6)
    return times


def report(title, times):
    figures = {name: (np.mean(row), np.median(row), np.percentile(row, 99)) for name, row in times.items()}
    rows = [
        [
            name,
            *(
                f"{figure:,.0f} ({figure / own:.1f}x)"
                for figure, own in zip(row, figures["LabelIndex"], strict=True)
            ),
        ]
        for name, row in figures.items()
    ]
    print_table([title, "mean, µs", "median", "99th percentile"], rows)


@pytest.fixture(scope="module")
def packages(data):
    with zstandard.open(data / "labels/packages/corpus.jsonl.zst", "rt", encoding="utf-8") as lines:
        return [
            {"id": row["_id"], "label": row["title"], "context": row["text"]}
            for row in map(json.loads, lines)
        ]


def test_misspelt_queries(data):
    folder = BeirFolder(data / "labels/real-typos")
    items = items_of(folder.documents)
    engines = ours(items) | {
        "SymSpell + bm25s": SymSpellBm25(items),
        "tantivy, lean": Tantivy(items, lean=True),
    }
    report("real-typos", latencies(engines, [query.text for query in folder.queries("test")], rounds=7))


@pytest.mark.parametrize("field", ["label", "context"])
def test_every_keystroke(packages, field):
    """People type a package's name, or the first 30 characters of its description."""
    typed = [item[field][:30] for item in random.Random(1).sample(packages, 30)]
    peers = {
        "tantivy": Tantivy(packages),
        "tantivy, lean": Tantivy(packages, lean=True),
        "RapidFuzz": RapidFuzz(packages),
    }
    keystrokes = [text[:end] for text in typed for end in range(1, len(text) + 1)]
    report(f"packages, {field}", latencies(ours(packages) | peers, keystrokes, rounds=2))


def test_building(packages):
    builders = {
        "LabelIndex": lambda: runtime.LabelIndex(packages),
        "LabelIndex, no model": lambda: runtime.LabelIndex(packages, None),
        "tantivy": lambda: Tantivy(packages),
        "tantivy, lean": lambda: Tantivy(packages, lean=True),
    }
    print_table(["packages", "CPU seconds to build"], race(builders, rounds=3).items())
