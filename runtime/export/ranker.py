"""A ranker's coefficients as a graph: features in, scores out."""

import numpy as np

from runtime.hints.ranker import Ranker
from runtime.onnx.graph import Graph


def build(ranker: Ranker) -> Graph:
    graph = Graph()
    graph.notes = {"features": ",".join(ranker.coefficients), "floor": repr(ranker.floor)}
    features = graph.input("features", np.float32, ["batch", len(ranker.coefficients)])
    scores = (features.to(np.float64) * np.array(list(ranker.coefficients.values()), np.float64)).sum()
    graph.output("scores", scores.to(np.float32), np.float32, ["batch"])
    return graph
