"""A ranker that reads text: a query and its candidates in, as normalised bytes, and their scores out.

A graph has no index, stemmer or parser, so it has features of its own, and the trainer fits a second set
of coefficients by running it. A document's score does not depend on the other candidates.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from runtime.encoder.model import Encoder
from runtime.export.encoder import GraphEmbedding, embed, sketch, unit
from runtime.export.words import SPACE, Words, split_words
from runtime.hints.ranker import Ranker
from runtime.onnx.graph import Graph, Value

QUERY_WORDS = 32
OPENING_WORDS = 40
# A word at position p counts 1 / (1 + p * FADING).
FADING = 0.015
# Where a declared name is expected: it starts among this many words, and has at most as many.
HEAD_WORDS = 8
SKETCH_WIDTH = 128

MATCH_FEATURES = (
    "cosine",
    "coverage",
    "word_pairs",
    "length",
    "shortness",
    "query_spelt_in_opening",
    "query_meant_in_opening",
    "head_meant_in_query",
)
NAME_SIGNS = (
    *(f"of_{words}" for words in range(1, 5)),
    *(f"at_{place}" for place in range(HEAD_WORDS)),
    "after_short_word",
    "before_repeated_word",
    "before_long_word",
    "owner_in_query",
    "after_receiver_type",
    "next_weight",
    "next_repeats",
)
FEATURES = (
    *MATCH_FEATURES,
    *(f"{kind}.{sign}" for kind in ("lead", "subject") for sign in NAME_SIGNS),
    *(f"subject.{name}" for name in MATCH_FEATURES),
)


def build(ranker: Ranker) -> Graph:
    # A ranker that was trained before it had a set for the graph lends those of the same names.
    coefficients = ranker.graph_coefficients or ranker.coefficients
    column = np.array([[coefficients.get(name, 0)] for name in FEATURES], np.float32)
    graph = Graph()
    scores = _for_each_document(graph, lambda words: _features(ranker.encoder, words) @ column)
    graph.output("scores", scores.reshape([-1]), np.float32, ["n"])
    return graph


def build_features(encoder: Encoder | None) -> Graph:
    """The same graph, ending in each document's `FEATURES`."""
    graph = Graph()
    features = _for_each_document(graph, lambda words: _features(encoder, words))
    graph.output("features", features, np.float32, ["n", len(FEATURES)])
    return graph


def inputs(ranker: Ranker, query: str, documents: Sequence[str]) -> dict[str, NDArray[np.uint8]]:
    """What a session of either graph is fed."""
    normalise = ranker.analyser.normalise
    rows = np.array([normalise(document) for document in documents], np.bytes_)  # filled out with zeros
    return {"query": np.frombuffer(normalise(query), np.uint8), "documents": rows[:, None].view(np.uint8)}


def _for_each_document(graph: Graph, compute: Callable[[Words], Value]) -> Value:
    """`compute` is given the query as text 0, with a batch of documents after it."""
    query = graph.input("query", np.uint8, ["query_bytes"]).unsqueeze([0])

    def with_query(documents: Value) -> Value:
        width = documents.size(1).at_least(query.size(1))
        texts = [
            graph.op("Pad", rows, graph.concat([[0, 0, 0], width - rows.size(1)]))
            for rows in (query, documents)
        ]
        rows = compute(split_words(graph.concat(texts, axis=0)))
        return graph.op("Slice", rows, [1], rows.size(0), [0])

    return graph.in_batches(with_query, graph.input("documents", np.uint8, ["n", "bytes"]))


def _features(encoder: Encoder | None, words: Words) -> Value:
    """A row for each text. Text 0 is the query."""
    graph = words.text.graph
    counts = words.by_text(words.text, words.word, words.is_real[words.word].to(np.float32))
    embedding = _embedding(encoder, words, counts)
    opening = words.openings(OPENING_WORDS)
    asked = opening[0].columns(0, QUERY_WORDS)
    norms = graph.op("ReduceL2", embedding.vectors, [1], keepdims=0)
    weights = embedding.weights * norms
    shares = _shares((weights / counts.at_least(1.0))[0][asked])

    # These two have an entry for each text, each word of its opening, and each word of the query.
    same = opening.unsqueeze([2]).equals(asked) & words.is_real[asked]
    cosines = unit(embedding.vectors) @ graph.op("Transpose", unit(embedding.vectors[asked]))
    likeness = graph.op("Sqrt", cosines.at_least(0.0) * words.is_real[asked].to(np.float32))[opening]

    fading = 1 / (1 + FADING * np.arange(OPENING_WORDS, dtype=np.float32)[:, None])
    firsts, seconds = _window(same, 0, -1), _window(same, 1, OPENING_WORDS)
    pairs = firsts.columns(0, -1) & seconds.columns(1, QUERY_WORDS)
    texts, length = embedding.texts, counts.sum()
    head_shares = _shares(weights.pick(opening.columns(0, HEAD_WORDS)))
    columns = [
        texts @ texts[0],
        counts.take_columns(asked).at_most(1.0) @ shares,
        pairs.to(np.float32).max(1).sum() / (length[0].at_most(float(QUERY_WORDS)) - 1.0).at_least(1.0),
        graph.op("Log", length + 1.0) / 8.0,
        12.0 / (length + 12.0),
        (same.to(np.float32) * fading).max(1) @ shares,
        (likeness * fading).max(1) @ shares,
        (_window(likeness, 0, HEAD_WORDS).max(2) * head_shares).sum(),
    ]
    matches = graph.concat([column.unsqueeze([1]) for column in columns])
    runs = _runs(same)
    is_lead, is_subject, signs = _name_signs(words, opening, runs, counts)
    signs = graph.concat([signs, _name_bounds(opening, same, runs, counts, norms[opening])])
    return graph.concat([matches, is_lead * signs, is_subject * signs, is_subject * matches])


def _embedding(encoder: Encoder | None, words: Words, counts: Value) -> GraphEmbedding:
    if encoder:
        return embed(encoder.schema, words, counts.graph.count_to(counts.size(0)).equals(0))
    # Spelling stands in for meaning, and length for rarity.
    return GraphEmbedding(sketch(SKETCH_WIDTH, words), counts.at_most(1.0) * _letters(words).to(np.float32))


def _runs(same: Value) -> Value:
    """For each place in a text's head, how many of the query's first words stand in a row from there."""
    diagonals = [_window(same, at, at + HEAD_WORDS).columns(at, at + 1) for at in range(HEAD_WORDS)]
    return same.graph.concat(diagonals).all_so_far().to(np.int64).sum()


def _name_signs(words: Words, opening: Value, runs: Value, counts: Value) -> list[Value]:
    """Whether the query starts with the text's declared name, whose bounds normalising has erased.

    The *lead* is the longest start of the query that also begins in the text's head; one word is too little.
    It is a *subject*, however short, if the query goes on with a word in -s: "close stops the server".
    """
    graph = opening.graph
    start = graph.op("ArgMax", runs.to(np.float32), axis=1)
    size = runs.pick(start)
    letters, following = _letters(words), opening.pick(start + size)
    ends_in_s = words.padded.pick(letters.unsqueeze([1])).reshape([-1]).equals(ord("s"))
    signs = [
        size.at_most(4).equals(np.arange(1, 5)),
        start.equals(np.arange(HEAD_WORDS)),
        (start > 2) & (letters[opening.columns(1, 2)] <= 3),  # as a method follows `(r *Reader)`
        counts.pick(following) > 1.0,  # as a parameter is
        letters[following] > 3,
    ]
    flags = [size > 1, (size > 0) & ends_in_s[opening[0][size]], graph.concat(signs)]
    return [flag.to(np.float32) for flag in flags]


def _name_bounds(opening: Value, same: Value, runs: Value, counts: Value, norms: Value) -> Value:
    """Whether the lead is a whole name, by the words around its last place: a method follows its type."""
    graph, places = opening.graph, np.arange(HEAD_WORDS)
    start = graph.op("ArgMax", runs.to(np.float32), axis=1, select_last_index=1)
    size = runs.pick(start)
    owner = ((start > places) & (places > 1)).to(np.float32)  # past a keyword and a receiver
    is_asked = _window(same, 0, HEAD_WORDS).to(np.float32).max(2)
    head = norms.columns(0, 2 * HEAD_WORDS)
    columns = [
        (_shares(owner) * is_asked).sum().unsqueeze([1]),
        ((start > 2) & opening.pick((start - 1).at_least(0)).equals(opening.columns(1, 2))).to(np.float32),
        (head / head.max(1).unsqueeze([1]).at_least(1e-30)).pick(start + size),
        counts.pick(opening.pick(start + size)).at_most(4.0) / 4.0,
    ]
    return graph.concat(columns)


def _letters(words: Words) -> Value:
    return (words.padded > SPACE).to(np.int64).sum()


def _window(by_position: Value, start: int, stop: int) -> Value:
    return by_position.graph.op("Slice", by_position, [start], [stop], [1])


def _shares(weights: Value) -> Value:
    return weights / weights.sum().unsqueeze([-1]).at_least(1e-30)
