"""What the benchmarks share: arguments, fair timing and tables."""

import argparse
import statistics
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


def print_table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A Markdown table, as the docs hold it."""
    print("\n| " + " | ".join(headings) + " |\n" + "|---" * len(headings) + "|")
    for row in rows:
        print(
            "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )
