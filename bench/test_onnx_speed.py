"""The size and speed of the bundled encoders as ONNX graphs: pytest -s bench/test_onnx_speed.py"""

import os

import numpy as np
import pytest

import runtime
from bench.common import print_table, race
from runtime.text import normalise

TEXTS = {"query": ["invite a coworker"], "1,000 labels": [f"notification settings {n}" for n in range(1000)]}


@pytest.mark.parametrize("name", ["labels-32k", "labels", "code"])
def test_encoder(name, tmp_path):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    model, path = runtime.load(name), tmp_path / "model.onnx"
    encoder = getattr(model, "encoder", model)
    runtime.export_onnx(model, path, encoder=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    rows = []
    for label, texts in TEXTS.items():
        matrix = np.array([normalise(text) for text in texts]).view(np.uint8).reshape(len(texts), -1)
        inputs = {"text": matrix, "query": np.zeros(len(texts), bool)}
        runners = {
            "graph": lambda inputs=inputs: session.run(None, inputs)[0],
            "runtime": lambda texts=texts: encoder.encode(texts),
        }
        seconds = race(runners, rounds=51)
        error = np.abs(runners["graph"]() - runners["runtime"]()).max()
        rows.append((label, seconds["graph"] * 1e3, seconds["runtime"] * 1e3, f"{error:.0e}"))
    print_table([f"{name}, {path.stat().st_size:,} bytes", "graph ms", "runtime ms", "largest error"], rows)
