"""What the benchmarks share: arguments, fair timing and tables."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from bench import THREADS, allow_threads

ALL_CORES = len(os.sched_getaffinity(0))


def quality_arguments(about: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("data", type=Path, help="the folder that holds hints/, labels/ and text/")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    return parser


def versioned(*packages: str) -> str:
    """A peer's name for a table, such as `bm25s 0.3.18 + numba 0.68.1`."""
    return " + ".join(f"{package} {version(package)}" for package in packages)


def peer_program(package: str, program: str) -> tuple[str, Path]:
    """The versioned name and a program of a peer that `make bench` installs in an environment of its own."""
    programs = Path(os.environ.get("RIIDO_BENCH_PEERS", ".venv/peers"), package, "bin").absolute()
    asking = f"from importlib.metadata import version; print(version({package!r}))"
    found = subprocess.check_output([programs / "python", "-c", asking], text=True)
    return f"{package} {found.strip()}", programs / program


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keep this process, and the programs that it starts, to `count` cores and as many threads a pool."""

    def move(cores: Iterable[int]) -> None:
        for thread in os.listdir("/proc/self/task"):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(int(thread), cores)

    before = os.sched_getaffinity(0)
    move(sorted(before)[-count:])
    allow_threads(count)
    try:
        yield
    finally:
        move(before)
        allow_threads(THREADS)


def with_threads(count: int, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function in a new process whose races have `count` threads: a library sizes its pool once."""
    with on_cores(count), ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def race(
    runners: Mapping[str, Callable[[], object]], rounds: int = 7, *, cores: int = THREADS, warm: bool = True
) -> dict[str, float]:
    """Each runner's median seconds on the clock. They take turns, so a busy machine slows all alike.

    :param warm: start with a round that does not count.
    """
    times: dict[str, list[float]] = {name: [] for name in runners}
    with on_cores(cores):
        for _ in range(warm + rounds):
            for name, run in runners.items():
                start = time.perf_counter()
                run()
                times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds[warm:]) for name, seconds in times.items()}


def each(action: Callable[[Any], object], items: Iterable[Any]) -> Callable[[], None]:
    """A runner that applies `action` to each item, and keeps no result."""

    def run() -> None:
        for item in items:
            action(item)

    return run


def print_race(title: str, seconds: Mapping[str, float], scale: float) -> None:
    """Each time, multiplied by `scale`, and its ratio to the first."""
    first = next(iter(seconds.values()))
    rows = [(name, f"{taken * scale:,.1f}", f"{taken / first:.2f}") for name, taken in seconds.items()]
    print_table([title, "time", "ratio"], rows)


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


# A child's peak memory starts at its parent's, so a small parent does the measuring.
_PROBE = """
import os, sys, time
start = time.perf_counter()
shell = os.posix_spawn("/bin/sh", ["sh", "-c", f"{sys.argv[1]} >/dev/null"], os.environ)
_, status, usage = os.wait4(shell, 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)
"""


def whole_process(line: str, folder: Path) -> tuple[int, float, float]:
    """A shell line's exit status, its seconds, and the peak megabytes of its largest process."""
    with on_cores(ALL_CORES):
        report = subprocess.check_output([sys.executable, "-c", _PROBE, line], cwd=folder)
    status, seconds, peak = report.split()
    return int(status), float(seconds), float(peak)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A Markdown table, as the docs hold it."""
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )
