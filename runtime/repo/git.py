"""Asks Git about a folder that may be a stranger's, without letting its configuration run a program."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Collection

from formats.errors import InputError
from formats.files import reason

MAX_SECONDS = 60
# Porcelain, such as `log`, `diff` and `status`, runs filters, diff drivers and signature checks.
COMMANDS = frozenset(
    {
        "cat-file",
        "check-ignore",
        "config",
        "diff-tree",
        "ls-files",
        "ls-tree",
        "rev-list",
        "rev-parse",
        "worktree",
    }
)
# With HEAD, any two of these make a Git folder. A copy may have lost those that were empty.
FOLDER_MARKS = frozenset({"commondir", "config", "gitdir", "objects", "packed-refs", "refs"})

# A command that only reads can still start a file monitor, a hook, a pager, or a fetch of missing objects.
_SETTINGS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "core.quotePath=false")
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # a list of names, so "none" would allow `git-remote-none`
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
_FAILURE = re.compile(r"^(?:fatal|error): (.*)|^warning: (unable to access (?!.*Permission denied).*)", re.M)
_REFUSAL = re.compile("detected dubious|unsafe repo|not a git repo|unknown repository ext|Expected git repo")
_BARE = re.compile(rb"^\s*bare\s*=\s*true", re.M | re.I)
_HEAD = re.compile(rb"ref:|[0-9a-f]{40}|\0*\Z")  # A crash can leave it empty.


class GitError(InputError):
    """Git gave no answer."""


class GitMissingError(GitError):
    """Git is not installed."""


class RefusedRepositoryError(GitError):
    """Git will not open it: it is incomplete, too new, or another user's and not in `safe.directory`."""


def read(top: str, *arguments: str, stdin: bytes = b"", git_folder: str | None = None) -> bytes:
    """The output of one of `COMMANDS` in the work tree `top`, as in `read(top, "worktree", "list")`.

    Ask only to read, and for no `--textconv`, `--filters`, `--ext-diff` or `%G` format: they run programs.

    :param git_folder: one that we made, to use in place of the work tree's. Git does not check its owner.
    """
    if arguments[0] not in COMMANDS:
        raise ValueError(f"`git {arguments[0]}` is not known to be safe in a stranger's repository")
    program = _program(os.environ.get("PATH"))
    if program is None:
        raise GitMissingError("Git is not installed, or is not on the PATH")
    # Inside a hook, other GIT_ variables describe the hook's repository.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG_")
    }
    # Git checks the owner only of a repository that it finds itself. It must look no further than `top`.
    place = {"GIT_WORK_TREE": top, "GIT_CEILING_DIRECTORIES": os.path.dirname(top)}
    if git_folder:
        place["GIT_DIR"] = git_folder
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    command, advice = f"`git {arguments[0]}`", "check that `git status` works there"
    try:
        result = subprocess.run(
            [program, "--no-pager", *settings, *arguments],
            cwd=top,
            env=inherited | _ENVIRONMENT | place,
            input=stdin,
            capture_output=True,
            timeout=MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"{command} took over {MAX_SECONDS} s in {top}; {advice}") from None
    except OSError as error:
        raise GitError(f"cannot run {command} in {top}: {reason(error)}") from None
    said = result.stderr.decode(errors="replace")
    failure = _FAILURE.search(said)
    # From these two, status 1 without a word says that nothing matched.
    found_nothing = result.returncode == 1 and arguments[0] in ("check-ignore", "config")
    if said.startswith(("xcrun:", "xcode-select:")) and result.returncode:  # macOS's stand-in for Git
        raise GitMissingError("Git is not installed")
    if (failure and (result.returncode or failure[2])) or (result.returncode and not found_nothing):
        cause = (failure[1] or failure[2]) if failure else f"exit status {result.returncode}"
        kind = RefusedRepositoryError if _REFUSAL.match(cause) else GitError
        raise kind(f"{command} failed in {top} ({ascii(cause)[1:-1]}); {advice}")
    return result.stdout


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


def is_git_folder(folder: str, names: Collection[str] | None = None) -> bool:
    """Whether a folder holds a repository's own files, whatever it is called. `names` are those in it."""
    if names is not None and "HEAD" not in names:
        return False
    head = first_line(os.path.join(folder, "HEAD"))
    if head is None or not _HEAD.match(head):
        return False
    return sum(os.path.lexists(os.path.join(folder, name)) for name in FOLDER_MARKS) >= 2


def is_bare(git_folder: str) -> bool:
    return _BARE.search(_opening(os.path.join(git_folder, "config")) or b"") is not None


def _follow(folder: str, name: str) -> str | None:
    """Where one of Git's pointer files leads."""
    line = first_line(os.path.join(folder, name))
    if not line or b"\0" in line:
        return None
    return os.path.realpath(os.path.join(folder, os.fsdecode(line.removeprefix(b"gitdir: ").strip())))


def first_line(file: str) -> bytes | None:
    text = _opening(file)
    return text and text.partition(b"\n")[0]


def _opening(file: str) -> bytes | None:
    try:
        if os.path.isfile(file):
            with open(file, "rb") as stream:
                return stream.read(4096)
    except OSError as error:
        raise GitError(f"cannot read {file}: {reason(error)}") from None
    return None
