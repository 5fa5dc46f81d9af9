"""The peers of `HintIndex`. Each is built from texts, and gives a function from a query to its top ten."""

import hashlib
import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import platformdirs

Search = Callable[[str], object]

LIMIT = 10
TEACHER = "Xenova/all-MiniLM-L6-v2"
WORD = re.compile(r"[^\W_]+")


def bm25s_numba(texts: list[str]) -> Search:
    """With a bare tokeniser, which is faster than its own."""
    import bm25s

    engine = bm25s.BM25(k1=1.2, b=0.75, backend="numba")
    engine.index([WORD.findall(text.lower()) for text in texts], show_progress=False)
    return lambda query: engine.retrieve(
        [WORD.findall(query.lower())], k=LIMIT, show_progress=False, n_threads=0
    )


def tantivy_bm25(texts: list[str]) -> Search:
    import tantivy

    schema = tantivy.SchemaBuilder().add_text_field("text", index_option="freq").build()
    index = tantivy.Index(schema)
    writer = index.writer(num_threads=1)
    for text in texts:
        writer.add_document(tantivy.Document(text=text))
    writer.commit()
    index.reload()
    searcher = index.searcher()

    def search(query: str) -> object:
        return searcher.search(
            index.parse_query(" ".join(WORD.findall(query.lower())), ["text"]), LIMIT, count=False
        )

    return search


def static_model(dtype: str = "float32") -> object:
    """model2vec with MiniLM's tokeniser and a random 256-wide table, which is as fast as any."""
    from model2vec import StaticModel

    return StaticModel((30 * _random_vectors(30522, 256)).astype(dtype), _tokenizer(), normalize=True)


def dense(encode: Callable[[list[str]], np.ndarray], vectors: np.ndarray) -> Search:
    def search(query: str) -> np.ndarray:
        scores = vectors @ encode([query])[0]
        best = np.argpartition(scores, -LIMIT)[-LIMIT:]
        return best[np.argsort(-scores[best])]

    return search


def bm25s_with_model2vec(texts: list[str], model) -> Search:
    by_words, by_meaning = bm25s_numba(texts), dense(model.encode, model.encode(texts))
    return lambda query: (by_words(query), by_meaning(query))


def large_pair(texts: list[str]) -> Search:
    """The pair for timing queries only: random vectors spare it minutes of indexing."""
    by_words, by_meaning = bm25s_numba(texts), dense(static_model().encode, _random_vectors(len(texts), 256))
    return lambda query: (by_words(query), by_meaning(query))


def minilm_tokens() -> Callable[[str], np.ndarray]:
    """From a text, cut at 256 tokens, to their vectors: the float32 transformer on one thread."""
    from huggingface_hub import hf_hub_download

    from runtime.onnx.session import one_thread_session

    session, tokenizer = one_thread_session(hf_hub_download(TEACHER, "onnx/model.onnx")), _tokenizer()
    tokenizer.enable_truncation(256)

    def embed(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, inputs)[0]

    return embed


def minilm(texts: list[str]) -> Search:
    """Indexing takes minutes, so its vectors are cached."""
    embed = minilm_tokens()

    def encode(texts: list[str]) -> np.ndarray:
        return embed(texts[0]).mean(axis=1)

    digest = hashlib.sha256(json.dumps(texts).encode()).hexdigest()
    cache = platformdirs.user_cache_path("riido-bench", ensure_exists=True) / f"minilm-{digest}.npy"
    if not cache.exists():
        vectors = np.concatenate([encode([text]) for text in texts])
        np.save(cache, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
    return dense(encode, np.load(cache))


def _tokenizer() -> Any:
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(TEACHER, "tokenizer.json"))
    tokenizer.no_padding()
    return tokenizer


def _random_vectors(count: int, width: int) -> np.ndarray:
    return np.random.default_rng(0).standard_normal((count, width), np.float32)
