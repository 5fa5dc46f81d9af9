"""Where divided work runs. Everything that divides takes a plain `concurrent.futures.Executor`.

Each task is a pure function on one thread, so where it runs does not change the result.
"""

import argparse
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

from formats.errors import InputError, missing_extra
from runtime.kernels.threads import usable_cores
from trainer.job.futures import Result, on_one_thread, settle
from trainer.job.processes import process_pool

# A new process takes about a second to import the trainer, so less work than this is done without any.
BACKLOG_SECONDS = 1.0
POLL_SECONDS = 0.05
MAX_WORKERS = 8


def add_executor_flags(parser: argparse.ArgumentParser) -> None:
    where = parser.add_argument_group("where the work runs").add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="local processes (default: one a core, up to 8)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler, such as tcp://HOST:8786")


def open_executor(scheduler: str | None = None, jobs: int | None = None) -> Executor:
    """A Dask cluster's executor, or else this machine's. Use it in a `with` statement."""
    if scheduler is None:
        return LocalExecutor(min(usable_cores(), MAX_WORKERS) if jobs is None else jobs)
    try:
        from trainer.job.cluster import ClusterExecutor
    except ModuleNotFoundError as error:
        raise missing_extra("cluster", error) from None
    return ClusterExecutor(scheduler)


class LocalExecutor(Executor):
    """Runs tasks in this process, and in up to `jobs` - 1 more once tasks have been kept waiting.

    Its threads are daemons and `shutdown` abandons unfinished tasks, so that Ctrl-C ends a job at once.
    """

    def __init__(self, jobs: int = 1) -> None:
        if not 1 <= jobs <= 1024:
            raise InputError(f"--jobs is {jobs}; expected 1 to 1,024")
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._closed = threading.Event()
        self._processes: set[int] = set()
        works = [self._work_here, *[self._work_elsewhere] * (jobs - 1)]
        self._lanes = [threading.Thread(target=work, daemon=True) for work in works]
        for lane in self._lanes:
            lane.start()

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()
        self._tasks.put((future, partial(on_one_thread, partial(fn, *args, **kwargs))))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        for _ in self._lanes:
            self._tasks.put(None)
        for process in list(self._processes):
            with suppress(OSError):
                os.kill(process, signal.SIGTERM)
        for lane in self._lanes[1:]:  # each closes its pool
            lane.join()

    def _next(self) -> tuple[Future[Any], Callable[[], Any]] | None:
        task = self._tasks.get()
        return None if self._closed.is_set() else task

    def _work_here(self) -> None:
        while task := self._next():
            settle(*task)
            del task  # or its arguments and result would live until the next one comes

    def _work_elsewhere(self) -> None:
        waited = 0.0
        while waited < BACKLOG_SECONDS:
            if self._closed.wait(POLL_SECONDS):
                return
            waited += POLL_SECONDS * (not self._tasks.empty())
        # A lane that cannot start its process, or loses it, leaves the work to the others.
        with suppress(OSError, RuntimeError), process_pool(1) as pool:
            process = pool.submit(os.getpid).result()
            self._processes.add(process)
            try:
                while (task := self._next()) and self._send(task, pool):
                    del task
            finally:
                self._processes.discard(process)

    def _send(self, task: tuple[Future[Any], Callable[[], Any]], pool: Executor) -> bool:
        future, call = task
        try:
            future.set_result(pool.submit(call).result())
        except BrokenExecutor:
            self._tasks.put(task)
            return False
        except BaseException as error:
            future.set_exception(error)
        return True
