"""A sentence encoder in ONNX whose vectors a student learns from, with its output cached."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats.errors import InputError, missing_extra
from runtime.folders import cache_folder
from trainer.job.plan import digest_of
from trainer.job.progress import progress

DEFAULT_TEACHER = "Xenova/all-MiniLM-L6-v2"
# In order of preference: an 8-bit export is about twice as fast.
MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER_FILE = "tokenizer.json"
# Where sentence-transformers says how token vectors become a text's vector, and what follows that.
POOLING_FILE, MODULES_FILE = "1_Pooling/config.json", "modules.json"
POOLED_OUTPUT = "sentence_embedding"
MAX_TOKENS = 64
SHARD_TEXTS = 500
_INSERT = "INSERT OR IGNORE INTO vectors VALUES (?, ?)"
_LOOK_UP = "SELECT vector FROM vectors WHERE key = ?"

# Up to a factor, since vectors are brought to length 1.
_POOLINGS: dict[str, Callable[[Any], Any]] = {
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len": lambda tokens: tokens.mean(axis=0),
    "weightedmean": lambda tokens: np.arange(1, len(tokens) + 1) @ tokens,
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


class Teacher:
    """A Hugging Face model's name, or a folder, that has an ONNX export and its `tokenizer.json`.

    :ivar digest: of everything that decides its vectors. It names their cache.
    :ivar executor: where texts are encoded, if not here. Each of its workers loads the teacher itself.
    """

    executor: Executor | None = None

    def __init__(self, source: str = DEFAULT_TEACHER) -> None:
        try:
            import onnx
            import tokenizers

            from runtime.onnx.session import one_thread_session
        except ImportError as error:
            raise missing_extra("teacher", error) from None
        self.source = os.path.abspath(source) if os.path.isdir(source) else source
        name = next((name for name in MODEL_FILES if _find(source, name)), MODEL_FILES[-1])
        model, tokenizer = _require(source, name), _require(source, TOKENIZER_FILE)
        try:
            locations = sorted(set(_weight_files(onnx.load(model, load_external_data=False))))
            weights = [_require(source, Path(name).parent.joinpath(file).as_posix()) for file in locations]
            self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer))
            self._session = one_thread_session(model)
            self._inputs = [expected.name for expected in self._session.get_inputs()]
            outputs = [output.name for output in self._session.get_outputs()]
            self._output = POOLED_OUTPUT if POOLED_OUTPUT in outputs else outputs[0]
            self._pooling = "mean" if POOLED_OUTPUT in outputs else _pooling(source)
            self.width = len(self._run("a"))
        except InputError:
            raise
        except Exception as error:  # These libraries have no error type of their own.
            raise InputError(f"the teacher {source} does not run as a sentence encoder: {error}") from None
        self.digest = digest_of([*map(_file_digest, [model, tokenizer, *weights]), self._pooling, MAX_TOKENS])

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
                cache.executemany(_INSERT, zip(shard, vectors, strict=True))

    def _run(self, text: str) -> NDArray[np.float16]:
        # One text at a time: an 8-bit model's output would otherwise depend on the rest of the batch.
        encoding = self._tokenizer.encode(text.encode(errors="replace").decode())
        tokens = np.array(encoding.ids)[np.array(encoding.attention_mask, bool)]
        ids = np.concatenate([tokens[:-1][: MAX_TOKENS - 1], tokens[-1:]]).astype(np.int64)[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run([self._output], {name: inputs[name] for name in self._inputs})[0][0]
        vector = _POOLINGS[self._pooling](output) if output.ndim == 2 else output
        return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float16)


def _encode_on_worker(source: str, digest: str, texts: Sequence[str]) -> list[bytes]:
    teacher = _workers_teacher(source, digest)
    if teacher.digest != digest:
        raise InputError(f"a worker's copy of the teacher {source} differs; give all machines the same files")
    return teacher.encode(texts)


@lru_cache(maxsize=1)
def _workers_teacher(source: str, digest: str) -> Teacher:
    return Teacher(source)


def _weight_files(message: Any) -> Iterator[str]:
    """The files in which a graph, or a part of one, keeps its tensors."""
    for field, value in message.ListFields():
        if field.name == "external_data":
            yield from (entry.value for entry in value if entry.key == "location")
        elif field.message_type:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _weight_files(part)


def _pooling(source: str) -> str:
    """How a teacher whose graph ends at token vectors makes one vector of them."""
    modules, config = _find(source, MODULES_FILE), _find(source, POOLING_FILE)
    steps = {module["type"].split(".")[-1] for module in json.loads(modules.read_bytes())} if modules else ()
    if others := set(steps) - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"its graph lacks its {min(others)} module; export it with a {POOLED_OUTPUT} output")
    settings = json.loads(config.read_bytes()) if config else {"pooling_mode": "mean"}
    modes = [
        mode if key == "pooling_mode" else re.sub("^pooling_mode_|_tokens?$", "", key)
        for key, mode in settings.items()
        if key.startswith("pooling_mode") and mode
    ]
    if modes not in ([mode] for mode in _POOLINGS):
        raise ValueError(f"its pooling is {modes}; expected one of {', '.join(_POOLINGS)}")
    return str(modes[0])


def _file_digest(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _require(source: str, name: str) -> Path:
    if path := _find(source, name):
        return path
    raise InputError(
        f"found no {name} for the teacher {source!r}; expected a folder, or a Hugging Face model that "
        f"can be reached, with an ONNX export and {TOKENIZER_FILE}, such as {DEFAULT_TEACHER}"
    )


def _find(source: str, name: str) -> Path | None:
    """A teacher's file, downloaded if need be, or None if it has no such file."""
    if os.path.isdir(source):
        return Path(source, name) if Path(source, name).is_file() else None
    try:
        from huggingface_hub import errors, hf_hub_download
    except ImportError as error:
        raise missing_extra("teacher", error) from None
    try:
        return Path(hf_hub_download(source, name))
    except (errors.EntryNotFoundError, errors.RepositoryNotFoundError, errors.HFValidationError):
        return None
    except Exception as error:  # The HTTP client's errors pass through, and it varies by release.
        raise InputError(f"could not download {name} of the teacher {source} ({error}); try again") from None
