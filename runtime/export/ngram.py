"""An n-gram model's table as a graph: the bytes so far in, the next byte's probabilities out."""

from typing import NamedTuple

import numpy as np

from formats import ngram
from formats.errors import InputError
from formats.ngram import BYTE_CLASSES, GROUP_ROWS, LEVELS, ORDER, UNIFORM_SHARE, WORD_CLASSES
from runtime.ngram.model import NgramModel, factor_values
from runtime.onnx.graph import Graph, Value, last_at_most

BYTES = 256
_BLOCK = 256


class _Trie:
    """The trie's arrays as constants. Where successors start is kept in 16 bits, relative to a block."""

    def __init__(self, graph: Graph, trie: ngram.Trie) -> None:
        marks = np.frombuffer(trie.marks, np.uint8)
        run_starts = np.append(1, np.flatnonzero(marks[1:] & ngram.LAST_SIBLING) + 2)
        firsts = run_starts[np.append(0, np.cumsum((marks & ngram.HAS_SUCCESSORS) > 0))]
        block_starts = firsts[::_BLOCK]
        offsets = firsts - np.repeat(block_starts, _BLOCK)[: len(firsts)]
        self.last_entry = len(marks) - 1
        self.symbols = graph.constant(np.frombuffer(trie.symbols, np.uint8))
        self._marks = graph.constant(marks)
        self._block_starts = graph.constant(block_starts)
        self._offsets = graph.constant(offsets.astype(np.uint16))
        self._counts = graph.constant(ngram.MARK_COUNTS)

    def successors(self, entry: Value) -> tuple[Value, Value]:
        """An entry's first successor, and how many it has."""
        first = self._first(entry)
        return first, self._first(entry + 1) - first

    def count(self, entry: Value) -> Value:
        return self._counts[self._marks[entry].to(np.int32)]

    def _first(self, entry: Value) -> Value:
        return self._block_starts[entry // _BLOCK] + self._offsets[entry].to(np.int64)


class _Contexts(NamedTuple):
    """For each text and context length, the run of successors. A context that is not known has none."""

    first: Value
    degree: Value


def build(model: NgramModel) -> Graph:
    if model.body.neural:
        raise InputError(
            "this model has a neural base, and its table alone would give other probabilities; "
            "to export, train one without --neural"
        )
    graph = Graph()
    recent = _recent_bytes(
        graph.input("context", np.uint8, ["batch", "bytes"]), graph.input("length", np.int64, ["batch"])
    )
    trie = _Trie(graph, model.body.trie)
    contexts = _follow(trie, recent)

    entries = (contexts.first.unsqueeze([2]) + np.arange(BYTES)).at_most(trie.last_entry)
    counts = (contexts.degree.unsqueeze([2]) > np.arange(BYTES)).where(trie.count(entries), 0)
    factors = _factors(model, contexts.degree, counts.sum(), recent)
    concentration, odds = factors.columns(0, 1), factors.columns(1, 4)
    discounts = graph.concat([concentration * 0.0, odds / (odds + 1.0) * np.array([1, 2, 3], np.float32)])
    discount = discounts.pick(counts.at_most(3))

    scale = 1.0 / (counts.sum().to(np.float32).unsqueeze([2]) + concentration)
    evidence = (counts.to(np.float32) - discount) * scale
    # An unknown context has no counts, so it passes all of its share to the shorter ones.
    passed = (concentration + discount.sum().unsqueeze([2])) * scale
    shares = [graph.op("Expand", 1.0 - UNIFORM_SHARE, graph.concat([recent.size(0), [1, 1]]))]
    for length in reversed(range(ORDER)):
        shares.insert(0, shares[0] * passed.take_columns([length]))

    flat = [-1, ORDER * BYTES]
    symbols, weighted = trie.symbols[entries].to(np.int64), evidence * graph.concat(shares[1:], axis=1)
    counted = graph.scatter_sum([recent.size(0), [BYTES]], symbols.reshape(flat), weighted.reshape(flat), 1)
    evenly = (shares[0].reshape([-1, 1]) + UNIFORM_SHARE) / float(BYTES)
    graph.output("probabilities", counted + evenly, np.float32, ["batch", BYTES])
    return graph


def _recent_bytes(context: Value, length: Value) -> Value:
    """The bytes that the longest context spans. A text follows a newline, and -1 stands before that."""
    places = length.unsqueeze([1]) + np.arange(1 - ORDER, 0)
    found = context.to(np.int64).pad_columns(0, 1).pick(places.at_least(0))
    return (places >= 0).where(found, places.equals(-1).where(ord("\n"), -1))


def _follow(trie: _Trie, recent: Value) -> _Contexts:
    """Pass the bytes one by one, as the runtime does: each extends every known context by one."""
    graph = recent.graph
    root = _Contexts(*trie.successors(recent.columns(0, 1) * 0))
    contexts = root
    for step in range(ORDER - 1):
        byte = recent.columns(step, step + 1)
        last = (contexts.first + contexts.degree - 1).at_least(0)
        entry = last_at_most(trie.symbols, byte, contexts.first, last, BYTES).at_most(trie.last_entry)
        first, degree = trie.successors(entry)
        extends = (contexts.degree > 0) & trie.symbols[entry].to(np.int64).equals(byte) & (degree > 0)
        is_known = extends.all_so_far()
        contexts = _Contexts(
            graph.concat([root.first, is_known.where(first, 0)]),
            graph.concat([root.degree, is_known.where(degree, 0)]),
        )
    return contexts


def _factors(model: NgramModel, degree: Value, total: Value, recent: Value) -> Value:
    """Each context's concentration and discount odds: the product of the three rows that it chooses."""
    graph = degree.graph
    table = np.array(factor_values(model.body.fixed), np.float32).reshape(-1, ngram.FACTORS_PER_ROW)
    rows, levels = graph.constant(table), graph.constant(LEVELS)

    def level(number: Value) -> Value:
        return levels[number.at_most(len(LEVELS) - 1)]

    def row(group: int, first: Value, second: Value, third: Value) -> Value:
        return rows[(first * 8 + second) * 8 + third + group * GROUP_ROWS]

    length, breadth = graph.constant(np.arange(ORDER)), level(degree)
    longer_contexts = ((degree > 0).to(np.int64).sum().unsqueeze([1]) - 1 - length).at_least(0)
    longer_breadth = (longer_contexts > 0).where(breadth.columns(1, ORDER).pad_columns(0, 1), breadth)
    classes = graph.constant(BYTE_CLASSES)[recent.take_columns(np.arange(ORDER - 1)[::-1])]
    in_word = (classes.columns(0, 7) < WORD_CLASSES).all_so_far()
    word_length = in_word.to(np.int64).sum().unsqueeze([1])
    oldest_class = classes.take_columns([0, *range(ORDER - 1)])
    return (
        row(0, length, breadth, level(total - degree))
        * row(1, longer_contexts, breadth, longer_breadth)
        * row(2, length, word_length, oldest_class)
    )
