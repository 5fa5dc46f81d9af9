"""Many searches at once, or one update. Compiled code keeps the GIL, which makes the counting atomic."""

from __future__ import annotations

import _thread
import os
import time

import cython

WRITER_POLL_SECONDS = 5e-5

_forks = cython.declare(cython.int, 0)
_forking = cython.declare(cython.int, 0)  # threads that are waiting to fork
_writers = cython.declare(cython.int, 0)  # in all locks


@cython.final
@cython.cclass
class ReadWriteLock:
    """`with lock:` reads, and `with lock.writing():` writes. A waiting writer holds back new readers.

    A fork waits for writers, so that the child finds no update half done, and the child's lock starts free.
    """

    readers: cython.int
    writer_inside: cython.bint
    turn: _thread.LockType
    forks: cython.int

    def __init__(self) -> None:
        self.reset()

    def __enter__(self) -> None:
        if self.forks != _forks:
            self.reset()
        if self.writer_inside:
            with self.turn:
                self.readers += 1
        else:
            self.readers += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self.forks == _forks:
            self.readers -= 1

    def writing(self) -> Writing:
        if self.forks != _forks:
            self.reset()
        return Writing(self)

    @cython.cfunc
    def reset(self) -> cython.int:
        self.turn, self.readers, self.writer_inside, self.forks = _thread.allocate_lock(), 0, False, _forks
        return 0


@cython.final
@cython.cclass
class Writing:
    lock: ReadWriteLock

    def __init__(self, lock: ReadWriteLock) -> None:
        self.lock = lock

    def __enter__(self) -> None:
        global _writers
        self.lock.turn.acquire()
        self.lock.writer_inside = True
        try:
            while self.lock.readers or _forking:
                time.sleep(WRITER_POLL_SECONDS)
        except BaseException:
            self.release()
            raise
        _writers += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        global _writers
        _writers -= 1
        self.release()

    @cython.cfunc
    def release(self) -> cython.int:
        self.lock.writer_inside = False
        self.lock.turn.release()
        return 0


def _before_fork() -> None:
    global _forking
    _forking += 1
    while _writers:
        time.sleep(WRITER_POLL_SECONDS)


def _after_fork_in_parent() -> None:
    global _forking
    _forking -= 1


def _after_fork_in_child() -> None:
    global _forking, _forks
    _forking, _forks = 0, _forks + 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child
    )
