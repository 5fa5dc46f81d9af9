"""Costly steps' results, kept in the user's cache until their job ends, so that a killed job resumes."""

import pickle
import shutil
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import xxhash

from formats.errors import RiidoError
from formats.files import write_atomically
from runtime.folders import cache_folder
from trainer.job.futures import Result, relayed

# A result is kept if making it took this long, and a few times as long as writing it will.
COSTLY_SECONDS = 0.05
BYTES_PER_SECOND = 100_000_000
ABANDONED_SECONDS = 7 * 24 * 3600
CHECKSUM_BYTES = 16
_MISSING: Any = object()


class _KeyPickler(pickle.Pickler):
    def persistent_id(self, value: object) -> list[str] | None:
        """A set's order differs between processes, and CPython's fast mode fails after fifty frozen ones."""
        return sorted(map(repr, value)) if isinstance(value, set | frozenset) else None


class Checkpoints:
    """The steps of the job with this digest. Without one, nothing is kept."""

    def __init__(self, job_digest: str | None = None) -> None:
        self.reused = 0
        self._folder = cache_folder("jobs") / job_digest if job_digest else None
        self._resuming = bool(self._folder and self._folder.exists())

    def step(self, key: object, compute: Callable[[], Result]) -> Result:
        """`compute()`, unless an earlier run finished it. `key` holds its inputs beside the plan and data."""
        found = self._read(key)
        return self._keep(key, *_timed(compute)) if found is _MISSING else found

    def submit(self, executor: Executor, call: Callable[[], Result]) -> Future[Result]:
        """A step on an executor. Its key is its function and arguments."""
        if (found := self._read(call)) is _MISSING:
            return relayed(executor.submit(_timed, call), lambda done: self._keep(call, *done.result()))
        future: Future[Result] = Future()
        future.set_result(found)
        return future

    def clear(self) -> None:
        """Delete this job's steps, and those of jobs that nobody came back to."""
        with suppress(OSError):
            for folder in cache_folder("jobs").iterdir():
                if folder == self._folder or time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)

    def _read(self, key: object) -> Any:
        if self._resuming and (path := self._path(key)):
            with suppress(OSError):
                saved = memoryview(path.read_bytes())
                if xxhash.xxh3_128_digest(saved[CHECKSUM_BYTES:]) == saved[:CHECKSUM_BYTES]:
                    self.reused += 1
                    return pickle.loads(saved[CHECKSUM_BYTES:])
        return _MISSING

    def _keep(self, key: object, result: Result, seconds: float) -> Result:
        if seconds >= COSTLY_SECONDS and (path := self._path(key)):
            with suppress(OSError, RiidoError):  # the job goes on without a cache that is full or read-only
                saved = pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
                if seconds >= len(saved) / BYTES_PER_SECOND:
                    cache_folder("jobs").mkdir(mode=0o700, parents=True, exist_ok=True)
                    path.parent.mkdir(mode=0o700, exist_ok=True)
                    write_atomically(path, [xxhash.xxh3_128_digest(saved), saved], private=True)
        return result

    def _path(self, key: object) -> Path | None:
        if not self._folder:
            return None
        digest = xxhash.xxh3_128()
        hashing_file = SimpleNamespace(write=lambda data: digest.update(pickle.PickleBuffer(data).raw()))
        pickler = _KeyPickler(hashing_file, pickle.HIGHEST_PROTOCOL)
        pickler.fast = True  # so that equal keys pickle alike, whichever of their parts are shared
        try:
            pickler.dump(key)
        except (pickle.PicklingError, AttributeError, TypeError, ValueError):
            return None
        return self._folder / digest.hexdigest()


class ResumingExecutor(Executor):
    """Makes each task of another executor a step."""

    def __init__(self, executor: Executor, checkpoints: Checkpoints) -> None:
        self._executor, self._checkpoints = executor, checkpoints

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        return self._checkpoints.submit(self._executor, partial(fn, *args, **kwargs))


def _timed(compute: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    return compute(), time.perf_counter() - started
