"""Matched letters, marked for a terminal."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable

from runtime.cli.exits import printable

MARK, RESET = "\x1b[1;4m", "\x1b[0m"


def add_color_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--color",
        choices=["auto", "always", "never"],
        default="auto",
        help="highlight matches (auto: in a terminal, unless NO_COLOR is set)",
    )


def wants_color(arguments: argparse.Namespace) -> bool:
    if arguments.color != "auto":
        return bool(arguments.color == "always")
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def highlighted(text: str, spans: Iterable[tuple[int, int]], safe: Callable[[str], str] = printable) -> str:
    """The text made printable, with its ordered `(start, stop)` spans marked."""
    parts: list[str] = []
    done = 0
    for start, stop in spans:
        parts += safe(text[done:start]), MARK, safe(text[start:stop]), RESET
        done = stop
    return "".join(parts) + safe(text[done:])
