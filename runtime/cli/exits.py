"""How every command ends: a refusal is one line, and a closed pipe or Ctrl-C is quiet."""

from __future__ import annotations

import os
import sys

from formats.errors import RiidoError, without_secret_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

REFUSED = 1
BAD_USAGE = 2
INTERRUPTED = 130
PIPE_CLOSED = 141


def run_guarded(program: str, command: Callable[[], int]) -> int:
    # A service may start us with a stream closed, which Python gives as None.
    sys.stdin = sys.stdin or open(os.devnull)  # noqa: SIM115
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    try:
        status = command()
        sys.stdout.flush()
    except BrokenPipeError:
        _abandon_output()
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except (RiidoError, OSError, MemoryError) as error:
        message = printable(without_secret_keys(str(error))) or "out of memory"
        print(f"{program}: {message}", file=sys.stderr)
        if isinstance(error, OSError):
            _abandon_output()
        return REFUSED
    return status


def printable(text: str) -> str:
    """Users' text made safe for a terminal: control characters, line ends included, become visible."""
    if text.isprintable():
        return text
    return "".join(
        character
        if character.isprintable() or character in "\xa0\u200c\u200d\u3000"
        else ascii(character)[1:-1]
        for character in text
    )


def _abandon_output() -> None:
    # Python flushes standard output again at exit, and would report the same failure.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
