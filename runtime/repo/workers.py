"""Spreads work on files over processes, since tree-sitter holds the GIL while it parses."""

import functools
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from formats.errors import RiidoError

SHARD_FILES = 100
MAX_WORKERS = 8

Result = TypeVar("Result")


@contextmanager
def local_executor(files: int) -> Iterator[Executor]:
    """Processes on this machine, or one thread if there are too few files to repay starting them."""
    workers = min(os.cpu_count() or 1, MAX_WORKERS, files // SHARD_FILES)
    executor = process_pool(workers) if workers > 1 else ThreadPoolExecutor(1)
    try:
        yield executor
    except BrokenExecutor:
        raise RiidoError("a worker process ended early, perhaps for lack of memory; try again") from None
    finally:
        executor.shutdown(cancel_futures=True)


def process_pool(workers: int) -> Executor:
    # Otherwise a new worker first imports from the current folder, and would run a tree's own `signal.py`.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Forking would be quicker, but is unsafe in a server that has threads.
    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _follow_parent)


def map_files(work: Callable[[str], Result], paths: Sequence[str], executor: Executor) -> Iterator[Result]:
    """`work` for each path, in order. Paths travel in shards, since not every executor batches tasks."""
    shards = [paths[start : start + SHARD_FILES] for start in range(0, len(paths), SHARD_FILES)]
    for results in executor.map(functools.partial(_work_through, work), shards):
        yield from results


def _work_through(work: Callable[[str], Result], paths: Sequence[str]) -> list[Result]:
    return [work(path) for path in paths]


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent process, and end when it does, however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
