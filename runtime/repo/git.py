"""Asks Git about a folder that may be a stranger's, without letting its configuration run a program."""

import contextlib
import functools
import os
import shutil
import subprocess

from formats.errors import InputError

MAX_SECONDS = 60
# A command that only reads can still start a file monitor, a pager, or a fetch of missing objects.
_OPTIONS = ("--no-pager", "-c", "core.fsmonitor=", "-c", "core.quotePath=false")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_FLUSH": "0",
}


def run(top: str, git_folder: str, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """A command's output in the work tree `top`; None if Git is absent or cannot read the repository."""
    program = _program(os.environ.get("PATH"))
    if program is None:
        return None
    # Inside a hook, other GIT_ variables describe the hook's repository.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    try:
        result = subprocess.run(
            [program, f"--git-dir={git_folder}", f"--work-tree={top}", *_OPTIONS, *arguments],
            cwd=top,
            env=inherited | _ENVIRONMENT,
            input=stdin,
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"`git {arguments[0]}` took over {MAX_SECONDS} s in {top}; check that `git status` works there"
        ) from None
    except OSError:
        return None
    # Status 1 says that nothing matched, unless a stand-in for Git explains that it is not installed.
    failed = result.returncode not in (0, 1) or (result.returncode and b"error:" in result.stderr)
    return None if failed else result.stdout


@functools.cache
def _program(path: str | None) -> str | None:
    # A relative result would be a program of the searched folder.
    found = shutil.which("git", path=path)
    return found if found and os.path.isabs(found) else None


def find_top(folder: str) -> str | None:
    """The nearest folder, at or above this one, that has a `.git`."""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
    return folder


def folders_of(top: str) -> tuple[str, str]:
    """A work tree's Git folder, and the one that it shares with the repository's other work trees."""
    own = _follow(top, ".git") or os.path.join(top, ".git")
    return own, _follow(own, "commondir") or own


def _follow(folder: str, name: str) -> str | None:
    """Where one of Git's pointer files leads."""
    file = os.path.join(folder, name)
    if os.path.isfile(file):
        with contextlib.suppress(OSError, ValueError), open(file, "rb") as stream:
            target = os.fsdecode(stream.readline(4096).removeprefix(b"gitdir: ").strip())
            return os.path.realpath(os.path.join(folder, target))
    return None
