"""A gate's tree as a graph: features in, the expected gain and the decision out.

The walk is written with plain operators, since the versions of ONNX's tree operators differ among runtimes.
"""

import numpy as np

from formats.gate import LEAF
from runtime.gate.model import Gate
from runtime.onnx.graph import Graph


def build(gate: Gate) -> Graph:
    tree, graph = gate.schema, Graph()
    graph.notes = {"features": ",".join(tree.features)}
    features = graph.input("features", np.float32, ["batch", len(tree.features)])
    # A leaf leads back to itself, so that every row can take the same number of steps.
    is_leaf, nodes = np.array(tree.feature) == LEAF, np.arange(len(tree.feature))
    left, right = (graph.constant(np.where(is_leaf, nodes, child)) for child in (tree.left, tree.right))
    columns = graph.constant(np.where(is_leaf, 0, tree.feature).astype(np.int64))
    cuts, gains = graph.constant(np.array(tree.cut)), np.array(tree.value)

    node = graph.op("Expand", 0, graph.concat([features.size(0), [1]]))
    for _ in range(tree.depth):
        node = (features.pick(columns[node]) <= cuts[node]).where(left[node], right[node])
    leaf = node.reshape([-1])
    graph.output(
        "call", graph.constant(gains.astype(np.float64) >= gate.threshold)[leaf], np.bool_, ["batch"]
    )
    graph.output("gain", graph.constant(gains)[leaf], np.float32, ["batch"])
    return graph
