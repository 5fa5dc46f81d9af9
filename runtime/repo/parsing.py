"""Parses in a helper process, since on odd input a grammar can crash, or use any time and memory.

Each thread has its own helper, so threads parse in parallel.
"""

import contextlib
import faulthandler
import marshal
import os
import signal
import subprocess
import sys
import threading
import weakref
from typing import IO, Any

from formats.errors import RiidoError, missing_extra
from formats.files import reason
from runtime.repo.declarations import Declaration

# Ordinary source takes about a tenth of these.
BASE_SECONDS = 0.5
SECONDS_A_BYTE = 3e-6
BASE_MEMORY_BYTES = 500_000_000
MEMORY_A_BYTE = 100  # A syntax tree takes about half of this.
KILLED = "the parser was killed by another process"

File = tuple[str, bytes]  # a path and its source

_UNKNOWN_SYNTAX = "line {} has syntax that the parser does not know"
_START = "import sys; sys.path += sys.argv[1:]; from runtime.repo.parsing import serve; serve()"
# How the system or a user ends a process. A crash or one of our limits ends it otherwise.
_OUTSIDE_SIGNALS = ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
_idle = threading.local()


def parse(files: list[File]) -> list[tuple[list[Declaration], str]]:
    """Each file's declarations in order, each before those inside it, and why some may be missing.

    Asking about many at once spares the system two switches of process for each.
    """
    try:
        answers = _ask(files) if files else []
    except _HelperEndedError as ended:
        return [([], ended.failure)] if len(files) == 1 else [parse([file])[0] for file in files]
    return [
        (list(map(Declaration._make, found)), _UNKNOWN_SYNTAX.format(line) if line else "")
        for found, line in answers
    ]


def _ask(files: list[File], *, may_retry: bool = True) -> Any:
    # A helper is put back only after a whole answer, so that an interrupted one is never asked again.
    helper = vars(_idle).pop("helper", None)
    try:
        if helper is None or not helper.is_ready():
            helper = _Helper()
        answer = helper.ask(files)
    except _HelperEndedError as ended:
        # A file is to blame only if it ends a fresh helper too.
        if may_retry and len(files) == 1 and ended.signal != "SIGPROF":
            return _ask(files, may_retry=False)
        raise
    except OSError as error:
        raise RiidoError(f"could not start a parser: {reason(error)}") from None
    _idle.helper = helper
    return answer


class _HelperEndedError(Exception):
    def __init__(self, status: int) -> None:
        self.signal = next((one.name for one in signal.Signals if one == -status), "")
        is_killed = self.signal in _OUTSIDE_SIGNALS
        self.failure = KILLED if is_killed else "the parser crashed, or passed its limit of time or memory"


class _Helper:
    def __init__(self) -> None:
        # The current folder may be the searched one, whose own `tree_sitter.py` must not run.
        packages = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
        folders = [folder for folder in sys.path if not _is_current(folder)]
        self._parent = os.getpid()
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _START, *folders, packages],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # A preloaded sanitiser reserves more than the memory limit.
            env={name: value for name, value in os.environ.items() if name != "LD_PRELOAD"},
            start_new_session=True,
        )
        weakref.finalize(self, _end, self._process, self._parent)
        try:
            self._answer()
        except _HelperEndedError as ended:
            if ended.failure == KILLED:
                raise
            raise RiidoError(
                f"could not start a parser with {sys.executable}; reinstall riido-hints"
            ) from None

    def is_ready(self) -> bool:
        return self._parent == os.getpid() and self._process.poll() is None

    def ask(self, files: list[File]) -> Any:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # If it has ended, the missing answer says so.
            _send(self._process.stdin, files)
        return self._answer()

    def _answer(self) -> Any:
        assert self._process.stdout
        try:
            answer = _receive(self._process.stdout)
        except EOFError:
            raise _HelperEndedError(self._process.wait()) from None
        if isinstance(answer, str):
            raise missing_extra("repo", ImportError(answer))
        return answer


def _is_current(folder: str) -> bool:
    return not os.path.isabs(folder) or (os.path.isdir(folder) and os.path.samefile(folder, os.curdir))


def _end(process: "subprocess.Popen[bytes]", parent: int) -> None:
    if parent == os.getpid():
        with contextlib.suppress(OSError), process:
            process.kill()


def _send(pipe: IO[bytes], value: Any) -> None:
    # As one string of bytes, since `marshal.load` would call the pipe once for every number.
    marshal.dump(marshal.dumps(value), pipe)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(marshal.load(pipe))


def serve() -> None:
    """The helper's life: answer files with their declarations, until the parent closes the pipe."""
    try:
        from runtime.repo.syntax import declarations_in

        _send(sys.stdout.buffer, None)
        while True:
            answers = []
            for path, source in _receive(sys.stdin.buffer):
                _limit_memory(BASE_MEMORY_BYTES + MEMORY_A_BYTE * len(source))
                _end_after(BASE_SECONDS + SECONDS_A_BYTE * len(source))
                found, error_line = declarations_in(path, source)
                faulthandler.cancel_dump_traceback_later()
                answers.append((list(map(tuple, found)), error_line))
            _send(sys.stdout.buffer, answers)
    except ImportError as error:
        _send(sys.stdout.buffer, str(error))


def _limit_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (size, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _end_after(seconds: float) -> None:
    """Count processor time where the system can, so that a busy machine splits files as an idle one does."""
    if sys.platform == "win32":
        faulthandler.dump_traceback_later(4 * seconds, exit=True)
    else:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)
