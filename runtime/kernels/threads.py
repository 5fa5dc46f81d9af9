"""A large batch on every core. The work must release the GIL to gain from it."""

import os
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_chunks(work: Callable[[int, int], Result], count: int, chunk: int) -> list[Result]:
    """`work(start, stop)` for each chunk of `count` items, in order."""
    starts = range(0, count, chunk)
    stops = [*starts[1:], count]
    cores = usable_cores()
    if min(cores, len(starts) // 2) < 2:
        return list(map(work, starts, stops))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(cores, len(starts) // 2)) as pool:
        return list(pool.map(work, starts, stops))
