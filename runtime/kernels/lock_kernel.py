"""Many searches at once, or one update. Compiled code keeps the GIL, which makes the counting atomic."""

from __future__ import annotations

import _thread
import time

import cython

WRITER_POLL_SECONDS = 5e-5


@cython.final
@cython.cclass
class ReadWriteLock:
    """`with lock:` reads, and `with lock.writing():` writes. A waiting writer holds back new readers."""

    readers: cython.int
    writer_inside: cython.bint
    turn: object

    def __init__(self) -> None:
        self.turn = _thread.allocate_lock()

    def __enter__(self) -> None:
        if self.writer_inside:
            with self.turn:  # type: ignore[attr-defined]
                self.readers += 1
        else:
            self.readers += 1

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.readers -= 1

    def writing(self) -> Writing:
        return Writing(self)


@cython.final
@cython.cclass
class Writing:
    lock: ReadWriteLock

    def __init__(self, lock: ReadWriteLock) -> None:
        self.lock = lock

    def __enter__(self) -> None:
        self.lock.turn.acquire()  # type: ignore[attr-defined]
        self.lock.writer_inside = True
        try:
            while self.lock.readers:
                time.sleep(WRITER_POLL_SECONDS)
        except BaseException:
            self.__exit__(None, None, None)
            raise

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.lock.writer_inside = False
        self.lock.turn.release()  # type: ignore[attr-defined]
