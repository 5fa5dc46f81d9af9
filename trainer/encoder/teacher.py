"""A sentence encoder in ONNX whose vectors a student learns from, with its output cached."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
from numpy.typing import NDArray

from formats.errors import InputError, missing_extra
from trainer.job.progress import progress

DEFAULT_TEACHER = "Xenova/all-MiniLM-L6-v2"
# In order of preference: an 8-bit export is about twice as fast.
MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
MAX_TOKENS = 64
TEXTS_PER_COMMIT = 1000


class Teacher:
    """A Hugging Face model's name, or a folder, that has an ONNX export and its `tokenizer.json`."""

    def __init__(self, source: str = DEFAULT_TEACHER) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            import tokenizers
        except ImportError as error:
            raise missing_extra("teacher", error) from None
        model, tokenizer = _find(source, MODEL_FILES), _find(source, [TOKENIZER_FILE])
        self.source = source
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
        vectors = np.empty((len(texts), self.width), np.float16)
        folder = platformdirs.user_cache_path("riido", appauthor=False) / "teachers"
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(folder / f"{self.digest}.sqlite", timeout=600)) as cache:
                cache.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
                for first in progress(range(0, len(texts), TEXTS_PER_COMMIT), "Asking the teacher"):
                    chunk = slice(first, first + TEXTS_PER_COMMIT)
                    self._fill(vectors[chunk], texts[chunk], cache)
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"cannot use the teacher's cache ({error}); delete {folder}") from None
        return vectors

    def _fill(self, vectors: NDArray[np.float16], texts: Sequence[str], cache: sqlite3.Connection) -> None:
        fresh = {}
        for row, text in enumerate(texts):
            key = hashlib.sha256(text.encode(errors="replace")).digest()[:16]
            found = cache.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone()
            if not found and key not in fresh:
                fresh[key] = self._run(text).tobytes()
            vectors[row] = np.frombuffer(found[0] if found else fresh[key], np.float16)
        with cache:
            cache.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())

    def _run(self, text: str) -> NDArray[np.float16]:
        # One text at a time: an 8-bit model's output would otherwise depend on the rest of the batch.
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode())
        tokens = np.array(encoding.ids)[np.array(encoding.attention_mask, bool)]
        ids = np.concatenate([tokens[:-1][: MAX_TOKENS - 1], tokens[-1:]]).astype(np.int64)[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float16)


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
