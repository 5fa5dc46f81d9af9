# mypy: no-warn-return-any
"""Many searches at once, or one update. Compiled code keeps the GIL, which makes the bookkeeping atomic."""

import os
import time
from _thread import allocate_lock
from collections.abc import Callable

from cython.cimports.cpython.pythread import PyThread_get_thread_ident

WRITER_POLL_SECONDS = 5e-5

_forks = 0


class ReadWriteLock:
    """`with lock:` reads, and `lock.write(update)` writes. A waiting writer holds back new readers.

    No thread ever waits for itself, as it would in a signal handler or a callback. One that holds the lock
    may read again at once, and its updates run as soon as it lets go. In a forked child the lock starts free.
    """

    def __init__(self) -> None:
        self.readers, self.deferred = [], []  # type: list[int], list[tuple[int, Callable[[], None]]]
        self.writer, self.turn, self.forks = 0, allocate_lock(), _forks

    def __enter__(self) -> None:
        thread = self._thread()
        if not self.writer or self.writer == thread or thread in self.readers:
            self.readers.append(thread)
        else:
            with self.turn:
                self.readers.append(thread)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        thread = self._thread()
        for place in range(len(self.readers)):  # It is there, unless the process has forked since.
            if self.readers[place] == thread:
                del self.readers[place]
                break
        if self.deferred:
            self._catch_up(thread)

    def write(self, update: Callable[[], None]) -> None:
        thread = self._thread()
        if self.writer == thread or thread in self.readers:
            self.deferred.append((thread, update))
            return
        try:
            with self.turn:
                self.writer = thread
                try:
                    while self.readers:
                        time.sleep(WRITER_POLL_SECONDS)
                    update()
                finally:
                    self.writer = 0
        finally:
            self._catch_up(thread)

    def _thread(self) -> int:
        if self.forks != _forks:
            ReadWriteLock.__init__(self)
        return PyThread_get_thread_ident()

    def _catch_up(self, thread: int) -> int:
        updates = [update for owner, update in self.deferred if owner == thread]
        self.deferred = [entry for entry in self.deferred if entry[0] != thread]
        for update in updates:
            self.write(update)
        return 0


def _count_fork() -> None:
    global _forks
    _forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_count_fork)
