"""What the benchmarks share: arguments, fair timing and tables."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any


def quality_arguments(about: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("data", type=Path, help="the folder that holds hints/, labels/ and text/")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    return parser


def race(
    runners: Mapping[str, Callable[[], object]],
    rounds: int = 7,
    clock: Callable[[], float] = time.process_time,
) -> dict[str, float]:
    """Each runner's median seconds. They take turns after a warm-up, so a busy machine slows all alike."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(rounds + 1):
        for name, run in runners.items():
            start = clock()
            run()
            times[name].append(clock() - start)
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}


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
    status, seconds, peak = subprocess.check_output([sys.executable, "-c", _PROBE, line], cwd=folder).split()
    return int(status), float(seconds), float(peak)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A Markdown table, as the docs hold it."""
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )
