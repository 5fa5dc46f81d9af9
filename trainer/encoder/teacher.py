"""A sentence encoder in ONNX whose vectors a student learns from, with its output cached."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats.errors import InputError, missing_extra
from runtime.folders import cache_folder
from trainer.job.progress import progress

DEFAULT_TEACHER = "Xenova/all-MiniLM-L6-v2"
# In order of preference: an 8-bit export is about twice as fast.
MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
MAX_TOKENS = 64
SHARD_TEXTS = 500
_LOOK_UP = "SELECT vector FROM vectors WHERE key = ?"


class Teacher:
    """A Hugging Face model's name, or a folder, that has an ONNX export and its `tokenizer.json`.

    :ivar executor: where texts are encoded, if not here. Each of its workers loads the teacher itself.
    """

    executor: Executor | None = None

    def __init__(self, source: str = DEFAULT_TEACHER) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            import tokenizers
        except ImportError as error:
            raise missing_extra("teacher", error) from None
        model, tokenizer = _find(source, MODEL_FILES), _find(source, [TOKENIZER_FILE])
        self.source = os.path.abspath(source) if os.path.isdir(source) else source
        self.digest = hashlib.sha256(model.read_bytes() + tokenizer.read_bytes()).hexdigest()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
            self._inputs = [expected.name for expected in self._session.get_inputs()]
            self.width = len(self._run("a"))
        except Exception as error:  # Neither library has an error type of its own.
            raise InputError(f"the teacher {source} does not run as a sentence encoder: {error}") from None

    def whole_words(self) -> list[str]:
        """The words that are one token, and that it therefore knows best."""
        return sorted(token for token in self._tokenizer.get_vocab() if token.isascii() and token.isalnum())

    def embed(self, texts: Sequence[str]) -> NDArray[np.float16]:
        """A unit row for each text. An interrupted call resumes where it stopped."""
        keys = [hashlib.sha256(text.encode(errors="replace")).digest()[:16] for text in texts]
        vectors = np.empty((len(texts), self.width), np.float16)
        folder = cache_folder("teachers")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(folder / f"{self.digest}.sqlite", timeout=600)) as cache:
                cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                self._fill(cache, dict(zip(keys, texts, strict=True)))
                for row, key in enumerate(keys):
                    vectors[row] = np.frombuffer(cache.execute(_LOOK_UP, [key]).fetchone()[0], np.float16)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot use the teacher's cache ({error}); delete {folder}") from None
        return vectors

    def encode(self, texts: Sequence[str]) -> list[bytes]:
        return [self._run(text).tobytes() for text in texts]

    def _fill(self, cache: sqlite3.Connection, texts: dict[bytes, str]) -> None:
        missing = [key for key in texts if not cache.execute(_LOOK_UP, [key]).fetchone()]
        shards = [missing[first : first + SHARD_TEXTS] for first in range(0, len(missing), SHARD_TEXTS)]
        work = ([texts[key] for key in shard] for shard in shards)
        if self.executor:
            encoded = self.executor.map(partial(_encode_on_worker, self.source, self.digest), work)
        else:
            encoded = map(self.encode, work)
        for shard, vectors in zip(progress(shards, "Asking the teacher"), encoded, strict=True):
            with cache:
                cache.executemany(
                    "INSERT OR IGNORE INTO vectors VALUES (?, ?)", zip(shard, vectors, strict=True)
                )

    def _run(self, text: str) -> NDArray[np.float16]:
        # One text at a time: an 8-bit model's output would otherwise depend on the rest of the batch.
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode())
        tokens = np.array(encoding.ids)[np.array(encoding.attention_mask, bool)]
        ids = np.concatenate([tokens[:-1][: MAX_TOKENS - 1], tokens[-1:]]).astype(np.int64)[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float16)


def _encode_on_worker(source: str, digest: str, texts: Sequence[str]) -> list[bytes]:
    return _workers_teacher(source, digest).encode(texts)


@lru_cache(maxsize=1)
def _workers_teacher(source: str, digest: str) -> Teacher:
    teacher = Teacher(source)
    if teacher.digest != digest:
        raise InputError(
            f"a worker's copy of the teacher {source} differs; give every machine the same files"
        )
    return teacher


def _find(source: str, names: Sequence[str]) -> Path:
    for name in names:
        path = Path(source, name) if os.path.isdir(source) else _download(source, name)
        if path and path.is_file():
            return path
    raise InputError(
        f"found no {names[-1]} for the teacher {source!r}; expected a folder, or a Hugging Face model that "
        f"can be reached, with an ONNX export and {TOKENIZER_FILE}, such as {DEFAULT_TEACHER}"
    )


def _download(model: str, name: str) -> Any:
    try:
        import huggingface_hub
    except ImportError as error:
        raise missing_extra("teacher", error) from None
    try:
        return Path(huggingface_hub.hf_hub_download(model, name))
    except (OSError, ValueError, huggingface_hub.errors.EntryNotFoundError):
        return None
