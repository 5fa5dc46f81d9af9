"""The bundled models as ONNX graphs: pytest -s bench/test_onnx_speed.py --data FOLDER"""

import pickle
import sys

import numpy as np
import pytest

import runtime
from bench.common import each, print_table, race, versioned, whole_process
from bench.hint_peers import minilm_tokens
from runtime.export.text_ranker import inputs
from runtime.onnx.session import one_thread_session
from trainer.data.beir import BeirFolder

TEXTS = {"query": ["invite a coworker"], "1,000 labels": [f"notification settings {n}" for n in range(1000)]}
QUERIES = 3
SCORE_ONCE = """
import pickle, onnxruntime
onnxruntime.InferenceSession('model.onnx').run(None, pickle.load(open('inputs', 'rb')))
"""


@pytest.mark.parametrize("name", ["labels-32k", "labels", "code"])
def test_encoder(name, tmp_path):
    model, path = runtime.load(name), tmp_path / "model.onnx"
    encoder = getattr(model, "encoder", model)
    runtime.export_onnx(model, path, encoder=True)
    session, rows = one_thread_session(path), []
    for label, texts in TEXTS.items():
        matrix = np.array(list(map(model.analyser.normalise, texts)))[:, None].view(np.uint8)
        feed = {"text": matrix, "query": np.zeros(len(texts), bool)}
        runners = {
            "graph": lambda feed=feed: session.run(None, feed)[0],
            "runtime": lambda texts=texts: encoder.encode(texts),
        }
        seconds = race(runners, rounds=21)
        error = np.abs(runners["graph"]() - runners["runtime"]()).max()
        rows.append((label, seconds["graph"] * 1e3, seconds["runtime"] * 1e3, f"{error:.0e}"))
    print_table([f"{name}, {path.stat().st_size:,} bytes", "graph ms", "runtime ms", "largest error"], rows)


def test_text_ranker(data, tmp_path):
    """Times are from strings to scores. The peak is a whole process's, on the catalog's longest documents."""
    ranker, rows = runtime.load("code"), []
    runtime.export_onnx(ranker, tmp_path / "model.onnx", text=True)
    session, embed = one_thread_session(tmp_path / "model.onnx"), minilm_tokens()
    for name in ("cosqa", "conala", "staqc", "go-etcd"):
        folder = BeirFolder(data / "hints" / name)
        texts = {key: document.whole for key, document in folder.documents.items()}
        index = runtime.HintIndex(texts, ranker)
        queries = [query.text for query in folder.queries("dev")[:QUERIES]]
        lists = [[query, *(texts[hit.id] for hit in index.search(query, limit=30))] for query in queries]
        graph = each(lambda texts: session.run(None, inputs(ranker, texts[0], texts[1:])), lists)
        # MiniLM reads each text alone: padding them into one batch is slower.
        peer = each(embed, [text for some in lists for text in some])
        ours, theirs = race({"graph": graph, "MiniLM": peer}, 1).values()

        longest = sorted(texts.values(), key=len)[-1000:]
        (tmp_path / "inputs").write_bytes(pickle.dumps(inputs(ranker, queries[0], longest)))
        status, _, peak = whole_process(f'{sys.executable} -c "{SCORE_ONCE}"', tmp_path)
        assert status == 0
        rows.append((name, ours / QUERIES * 1e3, theirs / QUERIES * 1e3, round(theirs / ours), round(peak)))
    headings = ["30 candidates, ms", "MiniLM, ms", "ratio", "1,000 candidates, peak MB"]
    print_table([versioned("onnxruntime"), *headings], rows)
