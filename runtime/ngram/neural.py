"""The optional neural base: a small transformer, run by onnxruntime, under the lowest order."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from formats.errors import missing_extra
from formats.ngram import HEADS, LAYERS, WIDTH, WINDOW, NeuralBase

try:
    from runtime.onnx.graph import Graph, Value
    from runtime.onnx.session import one_thread_session
except ModuleNotFoundError as error:
    raise missing_extra("onnx", error) from None

Floats = NDArray[np.float32]

# A window predicts this many bytes; those before them are context alone.
STRIDE = 48
WINDOWS_AT_ONCE = 16


class Network:
    def __init__(self, base: NeuralBase) -> None:
        self._session = one_thread_session(_graph(base).to_bytes({}))

    def probabilities_of(self, text: bytes) -> Floats:
        """Each byte's probability, given those before it."""
        windows, targets = _windows(text), np.frombuffer(text, np.uint8)
        probabilities = np.empty(len(text), np.float32)
        for first in range(0, len(windows), WINDOWS_AT_ONCE):
            places = slice(first * STRIDE, (first + WINDOWS_AT_ONCE) * STRIDE)
            distributions = self._run(windows[first : first + WINDOWS_AT_ONCE])
            probabilities[places] = distributions[np.arange(len(targets[places])), targets[places]]
        return probabilities

    def next_probabilities(self, context: bytes) -> NDArray[np.float64]:
        distribution = self._run(_windows(context)[-1:])[len(context) % STRIDE].astype(np.float64)
        return np.asarray(distribution / distribution.sum())

    def _run(self, windows: NDArray[np.uint8]) -> Floats:
        return np.asarray(self._session.run(None, {"windows": windows.astype(np.int64)})[0].reshape(-1, 256))


def _windows(text: bytes) -> NDArray[np.uint8]:
    """They lie at fixed places, so that a byte's window does not depend on the text's length."""
    padded = b"\n" * (WINDOW - STRIDE + 1) + text + bytes(STRIDE - 1)
    return sliding_window_view(np.frombuffer(padded, np.uint8), WINDOW)[::STRIDE]


def _graph(base: NeuralBase) -> Graph:
    graph = Graph()
    weights = {
        name: graph.constant(codes.to_array() * scales.to_array()[:, None])
        for name, (codes, scales) in base.matrices.items()
    }

    def normalised(states: Value) -> Value:
        return graph.op("LayerNormalization", states, np.ones(WIDTH, np.float32), np.zeros(WIDTH, np.float32))

    def by_head(states: Value, order: list[int]) -> Value:
        return graph.op("Transpose", states.reshape([0, 0, HEADS, -1]), perm=order)

    causal = np.triu(np.full((WINDOW, WINDOW), -1e30, np.float32), 1)
    states = weights["bytes"][graph.input("windows", np.int64, ["batch", WINDOW])] + weights["places"]
    for layer in range(LAYERS):
        inputs = normalised(states)
        queries = by_head(inputs @ weights[f"query{layer}"], [0, 2, 1, 3])
        keys = by_head(inputs @ weights[f"key{layer}"], [0, 2, 3, 1])
        values = by_head(inputs @ weights[f"value{layer}"], [0, 2, 1, 3])
        attention = graph.op("Softmax", queries @ keys * (WIDTH / HEADS) ** -0.5 + causal)
        attended = graph.op("Transpose", attention @ values, perm=[0, 2, 1, 3]).reshape([0, 0, WIDTH])
        states += attended @ weights[f"merge{layer}"]
        states += (
            graph.op("Relu", normalised(states) @ weights[f"expand{layer}"]) @ weights[f"contract{layer}"]
        )
    logits = normalised(states).take_columns(np.arange(WINDOW - STRIDE, WINDOW)) @ weights["output"]
    graph.output("probabilities", graph.op("Softmax", logits), np.float32, ["batch", STRIDE, 256])
    return graph
