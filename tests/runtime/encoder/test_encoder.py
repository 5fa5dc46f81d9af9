"""The encoder's kernels against a naive reading of docs/encoder.md."""

import pickle
import random
from array import array
from collections import Counter

import numpy as np
import pytest

import runtime
from formats.container import pack
from formats.saved_index import Sections
from formats.tensor import Tensor
from runtime.encoder.items_kernel import ItemVectors
from runtime.encoder.text_kernel import TextVector
from runtime.loading import from_bytes
from runtime.text.analysers import ANALYSERS

normalise = ANALYSERS[1].normalise

KNOWN = ["read", "write", "config", "file", "how", "to", "a", "설", "x" * 32]
TEXTS = [
    "readConfig file",
    "how to write a file, a file, a file to write",
    "profle",
    "설정 Réponse 🙂",
    "x" * 100 + " y " + "x" * 33,
    " ".join(f"w{n % 400}" for n in range(700)),
]
SHAPES = [("ternary", 64, 0, 50), ("ternary", 33, 31, 0), ("int8", 24, 104, 7), ("int8", 0, 64, 0)]


def naive_hash(word):
    return sum(byte * 0x2C9277B3 ** (place + 1) for place, byte in enumerate(word)) % 2**32


def naive_bucket(gram, buckets):
    mixed = int.from_bytes(gram, "little") * 0x7FEB352D % 2**32
    return ((mixed ^ mixed >> 15) * 0x446CA68B % 2**32) * buckets >> 32


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def naive_word(schema, word):
    """The word's vector, its document weight and its query weight."""
    padded = b" " + word + b" "
    sketch = np.zeros(schema.sketch_width)
    for first in range(len(padded) if schema.sketch_width else 0):
        for second in padded[first + 1 : first + 3]:
            bucket = naive_bucket(bytes([padded[first], second]), 2 * schema.sketch_width)
            sketch[bucket // 2] += -1 if bucket % 2 else 1
    hashes = schema.hashes.to_array().tolist()
    if naive_hash(word) in hashes:
        row = hashes.index(naive_hash(word))
        meaning = schema.words.to_array()[row] * (schema.word_step * int(schema.word_scales.data[row]))
        weights = [w.data[row] / 64 if w.data else 1 for w in (schema.document_weights, schema.query_weights)]
    else:
        table = schema.grams.to_array() * schema.gram_scales.to_array()[:, None].astype(np.float32)
        grams = [padded[i : i + n] for n in (3, 4) for i in range(len(padded) - n + 1) if len(table)]
        sums = table[[naive_bucket(gram, len(table)) for gram in grams]].sum(axis=0)
        codes = np.trunc(sums * (np.float32(127) / np.abs(sums).max(initial=1)))
        meaning = schema.gram_norm * unit(codes)
        weights = [schema.unknown_document_weight, schema.unknown_query_weight]
    return np.concatenate([meaning, unit(sketch)]), *weights


def naive_text(schema, text, query):
    total = np.zeros(schema.width)
    positions, repeats = schema.positions.data, schema.repeats.data
    counts = Counter(word[:32] for word in normalise(text).split()[:512])
    for place, (word, count) in enumerate(counts.items()):
        vector, document_weight, query_weight = naive_word(schema, word)
        weight = query_weight if query else document_weight * positions[min(place, len(positions) - 1)]
        total += vector * weight * repeats[min(count, len(repeats)) - 1]
    return unit(total)


def random_body(precision="ternary", meaning=64, sketch=0, grams=50, known=KNOWN):
    generator = np.random.default_rng(0)
    peak = 1 if precision == "ternary" else 127

    def rows(count):
        return Tensor.from_array(precision, generator.integers(-peak, peak + 1, (count, meaning))).to_map()

    def weights(count):
        return Tensor.from_array("uint8", generator.integers(20, 256, count)).to_map()

    return {
        "hashes": Tensor.from_array("uint32", sorted(naive_hash(word.encode()) for word in known)).to_map(),
        "words": rows(len(known)),
        "word_scales": weights(len(known)),
        "document_weights": weights(len(known) if sketch else 0),
        "query_weights": weights(len(known)),
        "grams": rows(grams),
        "gram_scales": weights(grams),
        "positions": weights(5),
        "repeats": weights(2),
        "sketch_width": sketch,
        "word_step": 0.002 / peak,
        "gram_norm": 0.7,
        "unknown_document_weight": 1.5,
        "unknown_query_weight": 0.8,
        "cutoff": 0.3,
        "cutoff_growth": 0.01,
    }


def load(body):
    return from_bytes(pack("encoder", 1, body))


def vector_of(encoder, text, query=False):
    vector = TextVector(encoder.table)
    vector.read(normalise(text), query)
    return vector


def reopened(items, width, size):
    copy = ItemVectors(width)
    copy.restore(
        Sections({name: memoryview(bytearray(view)) for name, view in items.sections().items()}), size
    )
    return copy


def store(encoder, texts):
    items, vector = ItemVectors(encoder.width), TextVector(encoder.table)
    items.resize(len(texts))
    for slot, text in enumerate(texts):
        vector.read(normalise(text))
        items.put(slot, vector)
    return items


def random_texts(count):
    generator = random.Random(1)
    words = ["".join(generator.choices("abcdefghijklmnop", k=6)) for _ in range(300)]
    return [" ".join(generator.sample(words, 4)) for _ in range(count)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("query", [False, True])
def test_vectors_follow_the_documented_rule(shape, query):
    encoder = load(random_body(*shape))
    expected = [naive_text(encoder.schema, text, query) for text in TEXTS]
    vectors = encoder.encode(TEXTS, query=query)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected, atol=2e-6)


def test_an_empty_vocabulary_and_empty_texts_work():
    encoder = load(random_body(known=[]))
    assert np.linalg.norm(encoder.encode(["read", "", " ?! "]), axis=1) == pytest.approx([1, 0, 0])
    assert encoder.encode([]).shape == (0, 64)


def test_an_unknown_word_borrows_no_row():
    encoder = load(random_body("int8", 24, 104, 0))
    assert not encoder.encode(random_texts(300))[:, :24].any()


@pytest.mark.parametrize("texts", ["one text", b"bytes", None, ["a", 3]])
def test_encode_refuses_what_is_not_a_list_of_texts(texts):
    with pytest.raises(runtime.InputError, match="text"):
        load(random_body()).encode(texts)


def test_nbytes_counts_every_stored_value():
    body = random_body("int8", 24, 104, 7)
    stored = sum(len(field["data"]) for field in body.values() if isinstance(field, dict))
    assert load(body).nbytes == stored + 4 * sum(isinstance(field, float) for field in body.values())


def test_a_pickled_encoder_gives_the_same_vectors():
    encoder = load(random_body())
    assert (pickle.loads(pickle.dumps(encoder)).encode(TEXTS) == encoder.encode(TEXTS)).all()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("hashes", Tensor.from_array("uint32", [5] * len(KNOWN)).to_map()),
        ("word_scales", Tensor.from_array("uint8", [1]).to_map()),
        ("query_weights", Tensor.from_array("uint8", [1]).to_map()),
        ("gram_scales", Tensor.from_array("uint8", [1]).to_map()),
        ("grams", Tensor.from_array("ternary", np.zeros((50, 8))).to_map()),
        ("positions", Tensor.from_array("uint8", []).to_map()),
        ("sketch_width", 3),
        ("sketch_width", 1024),
        ("word_step", float("nan")),
        ("gram_norm", 1e20),
    ],
)
def test_an_inconsistent_body_is_refused(field, value):
    with pytest.raises(runtime.FormatError, match="expected"):
        load(random_body() | {field: value})


@pytest.mark.parametrize("shape", SHAPES)
def test_cached_words_give_the_same_cosines(shape):
    encoder = load(random_body(*shape))
    words = [b"read", b"file", b"profle", b"a"]
    cache = vector_of(encoder, "read file profle a").words
    naive = [unit(naive_word(encoder.schema, word)[0]) for word in words]
    cosines = [[cache.similarity(left, cache, right) for right in range(4)] for left in range(4)]
    np.testing.assert_allclose(cosines, np.inner(naive, naive), atol=1e-5)


def test_stored_cosines_are_close_to_the_float_ones():
    encoder = load(random_body())
    items, query = store(encoder, [*TEXTS, ""]), vector_of(encoder, "read a file", query=True)
    expected = encoder.encode([*TEXTS, ""]) @ encoder.encode(["read a file"], query=True)[0]
    assert [items.cosine(slot, query) for slot in range(items.size)] == pytest.approx(expected, abs=0.01)


def test_mixing_adds_unit_vectors():
    encoder = load(random_body())
    mixed = vector_of(encoder, "read")
    mixed.blend(vector_of(encoder, "config file"), 0.5)
    label, context = encoder.encode(["read", "config file"])
    assert store(encoder, ["read"]).cosine(0, mixed) == pytest.approx(
        unit(label + context / 2) @ label, abs=0.01
    )


@pytest.mark.parametrize("width", [8, 64, 328, 1024])
@pytest.mark.parametrize("limit", [1, 7, 100, 2000])
def test_the_scan_keeps_the_allowed_slots_with_fewest_differing_signs(width, limit):
    encoder = load(random_body(meaning=width))
    texts = random_texts(700) * 2 + random_texts(6)[5:] * 40
    places = array("i", random.Random(0).sample(range(len(texts)), len(texts)))
    items = reopened(store(encoder, texts), width, len(texts))
    codes = np.array(items.sections()["vectors.codes"]).reshape(-1, width).astype(int)
    strong = abs(codes[5]) > int(0.6 * np.sqrt(np.mean(codes[5] ** 2)))
    distances = (((codes < 0) != (codes[5] < 0)) & strong).sum(axis=1)
    query = vector_of(encoder, texts[5])
    for allowed in (
        b"\1" * len(texts),
        bytes(slot % 3 == 0 for slot in range(len(texts))),
        bytes(len(texts)),
    ):
        order = [slot for slot in np.lexsort([places, distances]) if allowed[slot]]
        kept = [
            slot for slot in order[: limit + limit // 2] if distances[slot] <= distances[order[:limit][-1]]
        ]
        expected = [(slot, items.cosine(slot, query)) for slot in sorted(kept)]
        assert items.search(query, limit, allowed, places) == expected


def test_an_empty_query_or_store_finds_nothing():
    encoder = load(random_body())
    assert store(encoder, TEXTS).search(vector_of(encoder, "?"), 5, b"\1" * 9, array("i", range(9))) == []
    assert (
        reopened(ItemVectors(64), 64, 0).search(vector_of(encoder, "read"), 5, b"\1", array("i", [0])) == []
    )


def test_stored_vectors_of_another_width_are_refused():
    with pytest.raises(runtime.FormatError, match="wrong size"):
        reopened(ItemVectors(64), 64, 1)
