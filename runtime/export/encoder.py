"""An encoder as a graph: normalised bytes in, unit vectors out. Its tables stay packed."""

from typing import NamedTuple

import numpy as np

from formats.encoder import UNIT_WEIGHT, EncoderSchema
from formats.tensor import TERNARY_BYTES, TRITS_PER_BYTE, Tensor, ternary_row_bytes, ternary_weights
from runtime.encoder.model import Encoder
from runtime.export.words import Words, bucket, grams, split_words
from runtime.onnx.graph import Graph, Value, last_at_most

_TINY = 1e-30


class GraphEmbedding(NamedTuple):
    """A text's vector is the sum of its words' `vectors`, each times its entry in `weights`."""

    vectors: Value  # a row for each distinct word
    weights: Value  # a row for each text, and a column for each distinct word

    @property
    def texts(self) -> Value:
        return unit(self.weights @ self.vectors)


def build(encoder: Encoder) -> Graph:
    graph = Graph()
    texts = graph.input("text", np.uint8, ["batch", "bytes"])
    is_query = graph.input("query", np.bool_, ["batch"]).to(np.uint8).unsqueeze([1])

    def encode(texts: Value, is_query: Value) -> Value:
        return embed(encoder.schema, split_words(texts), is_query.take_columns(0).to(np.bool_)).texts

    graph.output("vectors", graph.in_batches(encode, texts, is_query), np.float32, ["batch", encoder.width])
    return graph


def embed(schema: EncoderSchema, words: Words, is_query: Value) -> GraphEmbedding:
    graph = is_query.graph
    row, known = _look_up(schema, words.hash)
    parts = [_meaning(schema, words, row, known)] if schema.meaning_width else []
    parts += [sketch(schema.sketch_width, words)] if schema.sketch_width else []
    as_query = _word_weight(schema.query_weights, schema.unknown_query_weight, row, known)
    as_document = _word_weight(schema.document_weights, schema.unknown_document_weight, row, known)

    # A word weighs once in a text, by its place among that text's distinct words and by its repeats.
    pairs = words.text * words.hash.size(0) + words.word
    _, firsts, pair, repeats = graph.op_with_outputs("Unique", 4, pairs, sorted=0)
    text, word = words.text[firsts], words.word[firsts]
    place = graph.count_to(firsts.size(0)) - pair[words.starts][text]
    weight = is_query[text].where(as_query[word], as_document[word] * _curve(schema.positions, place))
    weight = words.is_real[word].where(weight * _curve(schema.repeats, repeats - 1), 0.0)
    return GraphEmbedding(graph.concat(parts), words.by_text(text, word, weight))


def _look_up(schema: EncoderSchema, hashes: Value) -> tuple[Value, Value]:
    """Each word's row, and whether that row is really its own."""
    size = schema.hashes.shape[0]
    if not size:
        return hashes, hashes < 0
    table = hashes.graph.constant(schema.hashes.to_array())
    row = last_at_most(table, hashes, 0, size - 1, size)
    return row, table[row].to(np.int64).equals(hashes)


def _meaning(schema: EncoderSchema, words: Words, row: Value, known: Value) -> Value:
    graph, known = row.graph, known.unsqueeze([1])
    meaning = graph.op("ConstantOfShape", graph.concat([row.size(0), [schema.meaning_width]]))
    if buckets := schema.grams.shape[0]:
        codes, present = grams(words.padded, [(0, 1, 2), (0, 1, 2, 3)])
        needed = (present & ~known).nonzero()
        rows = _scaled_rows(schema.grams, schema.gram_scales, bucket(codes.reshape([-1])[needed], buckets))
        owners = (needed // codes.size(1)).unsqueeze([1])
        sums = graph.scatter_sum([row.size(0), [schema.meaning_width]], owners, rows, axis=0)
        # The runtime keeps each word as int8 codes, so the graph drops the same fractions.
        peak = graph.op("ReduceMax", graph.op("Abs", sums), [1]).at_least(1.0)
        meaning = unit((sums * (127.0 / peak)).to(np.int32).to(np.float32)) * schema.gram_norm
    if schema.words.shape[0]:
        meaning = known.where(_scaled_rows(schema.words, schema.word_scales, row) * schema.word_step, meaning)
    return meaning


def sketch(width: int, words: Words) -> Value:
    codes, present = grams(words.padded, [(0, 1), (0, 2)])
    buckets = bucket(codes, 2 * width)
    signs = present.where(1 - 2 * (buckets % 2), 0).to(np.float32)
    return unit(codes.graph.scatter_sum([codes.size(0), [width]], buckets // 2, signs, axis=1))


def _scaled_rows(table: Tensor, scales: Tensor, rows: Value) -> Value:
    graph, (count, width) = rows.graph, table.shape
    if table.dtype == "ternary":
        row_bytes = ternary_row_bytes(width)
        packed = graph.constant(np.frombuffer(table.data, np.uint8).reshape(count, row_bytes))[rows]
        trits = graph.constant(np.array([ternary_weights(byte) for byte in range(TERNARY_BYTES)], np.int8))
        codes = trits[packed.to(np.int32)].reshape([-1, row_bytes * TRITS_PER_BYTE]).columns(0, width)
    else:
        codes = graph.constant(table.to_array())[rows]
    return codes.to(np.float32) * _bytes_at(scales, rows).unsqueeze([1])


def _word_weight(weights: Tensor, unknown: float, row: Value, known: Value) -> Value:
    return known.where(_bytes_at(weights, row) / float(UNIT_WEIGHT) if weights.data else 1.0, unknown)


def _curve(curve: Tensor, index: Value) -> Value:
    return _bytes_at(curve, index.at_most(curve.shape[0] - 1))


def _bytes_at(tensor: Tensor, index: Value) -> Value:
    return index.graph.constant(tensor.to_array())[index].to(np.float32)


def unit(rows: Value) -> Value:
    return rows / rows.graph.op("ReduceL2", rows, [1]).at_least(_TINY)
