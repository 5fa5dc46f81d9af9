"""A lock that a forked child can use, whatever the parent's other threads were doing."""

import os
import threading
import time
import weakref

MAX_FORK_WAIT_SECONDS = 2

_locks: "weakref.WeakSet[ForkSafeLock]" = weakref.WeakSet()
_registry = threading.RLock()  # also held throughout a fork
_held_for_fork: list[threading.Lock] = []


class ForkSafeLock:
    """One thread at a time. In a forked child it starts free.

    A fork first waits for the holder, which may be inside one of Python's own locks, as in an import or a
    `cached_property`. If the holder is slow the fork goes ahead, and the child finds its work interrupted.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        with _registry:
            _locks.add(self)

    def __call__(self) -> threading.Lock:
        """For `with`. It waits behind a fork, which a busy thread would otherwise starve."""
        with _registry:
            return self.lock


def _before_fork() -> None:
    _registry.acquire()
    deadline = time.monotonic() + MAX_FORK_WAIT_SECONDS
    for each in _locks:
        if each.lock.acquire(timeout=max(deadline - time.monotonic(), 0)):
            _held_for_fork.append(each.lock)


def _in_parent() -> None:
    while _held_for_fork:
        _held_for_fork.pop().release()
    _registry.release()


def _in_child() -> None:
    global _registry
    _registry = threading.RLock()
    _held_for_fork.clear()
    for each in _locks:
        each.lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_in_parent, after_in_child=_in_child)
