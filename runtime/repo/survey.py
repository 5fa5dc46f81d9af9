"""A look at every file's status, which tells what may have changed without reading anything."""

import marshal
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from formats.errors import InputError
from runtime.repo import walking

if TYPE_CHECKING:
    from runtime.repo.watching import Watcher

MAX_FILES = 200_000
MAX_TREE_BYTES = 2_000_000_000
UNSETTLED = 0
# File systems keep time in ticks of up to two seconds, and a second edit within one would not show.
SETTLING_NANOSECONDS = 2_000_000_000

# Each file's stamp, and their total size. A stamp changes whenever its file does, or is UNSETTLED.
Survey = tuple[dict[str, int], int]


def survey(root: str, watcher: "Watcher | None" = None, only: list[str] | None = None) -> Survey:
    settled_before = time.time_ns() - SETTLING_NANOSECONDS
    stamps, size = {}, 0
    for path, status in walking.walk(root, watcher.watch if watcher else None, only):
        if watcher:
            watcher.watch_file(path, status)
        facts = (status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)
        stamps[path] = hash(facts) if status.st_ctime_ns < settled_before else UNSETTLED
        if status.st_size <= walking.MAX_FILE_BYTES or status.st_size <= walking.max_bytes(path):
            size += status.st_size
        if len(stamps) > MAX_FILES or size > MAX_TREE_BYTES:
            raise InputError(
                f"{root} holds over {MAX_FILES:,} files or {MAX_TREE_BYTES:,} bytes; "
                "name one project's folder, or list data folders in .gitignore"
            )
    return stamps, size


def start_survey(root: str) -> Callable[[], Survey]:
    """Survey in a forked process, and return the call that waits for it. Not for a process with threads.

    A thread would contend for the GIL, and importing `multiprocessing` would cost much of what is gained.
    """
    if not hasattr(os, "fork"):
        return lambda: survey(root)
    reader, writer = os.pipe()
    child = os.fork()
    if not child:
        try:
            os.close(reader)
            with open(writer, "wb") as pipe:
                pipe.write(marshal.dumps(survey(root)))
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writer)

    def wait() -> Survey:
        with open(reader, "rb") as pipe:
            answer = pipe.read()
        # If the child failed, doing its work here raises its error.
        return survey(root) if os.waitpid(child, 0)[1] else marshal.loads(answer)

    return wait
