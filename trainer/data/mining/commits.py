"""Reads a repository's commits: their messages, the files that they changed, and the lines."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from formats.errors import InputError
from runtime.repo import git
from runtime.repo.commits import Message, messages, newest
from runtime.repo.walking import MAX_FILE_BYTES
from trainer.data.mining import comments

_SHARD_COMMITS = 500
# Their paths must fit on a command line.
_SHARD_PATCHES = 40
_CHORE = re.compile(
    r"revert\b|(?:fixup|squash)!|merge (?:branch|pull)|(?:\S+: )?(?:bump|release|wip)\b", re.I
)
_RAW = re.compile(rb"([0-9a-f]+)\0|:\d+ (\d+) (\w+) (\w+) (?:R\d*\0([^\0]+)|\w)\0([^\0]+)\0")
_PATCH_LINE = re.compile(
    rb"^(?:index (\w+)\.\.(\w+)|@@ -(\d+)(?:,(\d+))? [^@\n]*@@(.*)|\+(?!\+\+ )(.*))", re.M
)
_PATCH_OPTIONS = ("-U0", "-M", "--full-index", "--no-ext-diff", "--no-textconv")
_SUBMODULE = b"160000"


class Change(NamedTuple):
    """A file's path and blob before a commit, and after. The blob of an absent file is empty."""

    old_path: str
    old_blob: str
    path: str
    blob: str


class Patch(NamedTuple):
    """:ivar edited: the old file's lines, from 1, that were removed or added after.
    :ivar written: the new lines, and the heads of the functions that they were written in.
    """

    edited: list[int]
    written: list[bytes]


class CommitLog:
    """The commits of the work tree `top`. Git's plumbing starts no diff driver or signature check.

    :param folder: the only folder whose files count. Paths are relative to it.
    """

    def __init__(self, top: str, folder: str = ".") -> None:
        self._top = top
        self._prefix = "" if folder == "." else f"{folder}/"

    def messages(self, revision: str, count: int) -> list[Message]:
        """Those of the newest commits up to `revision`, without merges."""
        with _explained():
            return list(messages(self._top, *newest(self._top, revision, count)))

    def changes(self, commits: list[str], *, renames: bool = True) -> dict[str, list[Change]]:
        """The changed files of each commit that has some, in the same order."""
        found: dict[str, list[Change]] = {}
        for shard in _shards(commits, _SHARD_COMMITS):
            found |= self._changes(shard, "-M" if renames else "--no-renames")
        return found

    def patches(self, wanted: Mapping[str, list[Change]]) -> Iterator[tuple[str, dict[Change, Patch]]]:
        """Each commit, in order, with the patches of these of its changes. Long files have none."""
        for commits in _shards(list(wanted), _SHARD_PATCHES):
            changes = [change for commit in commits for change in wanted[commit]]
            found = self._patches(commits, {name for one in changes for name in (one.old_path, one.path)})
            for commit in commits:
                blobs = {change: (change.old_blob, change.blob) for change in wanted[commit]}
                yield commit, {change: found[pair] for change, pair in blobs.items() if pair in found}

    def blobs_at(self, places: list[str]) -> list[str]:
        """The blob at each `revision:path`, or nothing."""
        lines = self._git("cat-file", "--batch-check=%(objectname)", stdin=places).splitlines()
        return ["" if line.endswith(b" missing") else line.decode() for line in lines]

    def sizes(self, blobs: list[str]) -> list[int]:
        """The bytes of each blob, or 0 for one that the repository lacks."""
        lines = self._git("cat-file", "--batch-check=%(objectsize)", stdin=blobs).splitlines()
        return [int(line) if line.isdigit() else 0 for line in lines]

    def read(self, blobs: list[str]) -> list[bytes]:
        """The content of each blob."""
        stream = io.BytesIO(self._git("cat-file", "--batch=%(objectsize)", stdin=blobs))
        return [stream.read(int(size) + 1)[:-1] if size.strip().isdigit() else b"" for size in stream]

    def _patches(self, commits: list[str], paths: set[str]) -> dict[tuple[str, str], Patch]:
        """Git must not open a long file, whose patch could fill the memory."""
        long: dict[str, set[str]] = {commit: set() for commit in commits}
        versions = [
            (commit, change.path, blob)
            for commit, changes in self._changes(commits, "--no-renames", *self._only(paths)).items()
            for change in changes
            for blob in filter(None, (change.old_blob, change.blob))
        ]
        for (commit, path, _), size in zip(versions, self.sizes([one[2] for one in versions]), strict=True):
            if size > MAX_FILE_BYTES:
                long[commit].add(path)
        found: dict[tuple[str, str], Patch] = {}
        for left_out in set(map(frozenset, long.values())) - {frozenset(paths)}:
            alike = [commit for commit in commits if long[commit] == left_out]
            found |= _parsed(self._diff(alike, *_PATCH_OPTIONS, *self._only(paths - left_out)))
        return found

    def _changes(self, commits: list[str], *options: str) -> dict[str, list[Change]]:
        found: dict[str, list[Change]] = {}
        listing = self._diff(commits, "-z", "--raw", *options)
        for commit, mode, old_blob, blob, old_path, path in _RAW.findall(listing):
            if commit:
                changes = found[commit.decode()] = []
            elif mode != _SUBMODULE:
                before = os.fsdecode(old_path or path), _blob_name(old_blob)
                changes.append(Change(*before, os.fsdecode(path), _blob_name(blob)))
        return found

    def _only(self, paths: set[str]) -> list[str]:
        return ["--", *(f":(literal){self._prefix}{path}" for path in sorted(paths))]

    def _diff(self, commits: list[str], *options: str) -> bytes:
        within = [f"--relative={self._prefix}"] if self._prefix else []
        return self._git("diff-tree", "--stdin", "--root", "-r", *within, *options, stdin=commits)

    def _git(self, *arguments: str, stdin: Iterable[str] = ()) -> bytes:
        lines = "".join(f"{line}\n" for line in stdin).encode()
        with _explained():
            return git.read(self._top, *arguments, stdin=lines)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (git.GitMissingError, git.RefusedRepositoryError):
        raise
    except git.GitError as error:
        raise InputError(f"{error}, and that the repository has commits and is no partial clone") from None


def is_query(message: Message) -> bool:
    """Whether a commit's message could stand for a search."""
    return comments.is_query(message.subject) and not _CHORE.match(message.subject)


def _parsed(patches: bytes) -> dict[tuple[str, str], Patch]:
    """By the blobs before and after, which spares reading Git's quoted paths."""
    found: dict[tuple[str, str], Patch] = {}
    patch = Patch([], [])
    for old_blob, blob, start, count, head, line in _PATCH_LINE.findall(patches):
        if blob:
            patch = found[_blob_name(old_blob), _blob_name(blob)] = Patch([], [])
            continue
        if start:
            first = max(int(start), 1)
            patch.edited.extend(range(first, first + max(int(count or 1), 1)))
        patch.written.append(head or line)
    return found


def _blob_name(blob: bytes) -> str:
    return blob.decode() if blob.strip(b"0") else ""


def _shards(items: list[str], size: int) -> Iterator[list[str]]:
    return (items[start : start + size] for start in range(0, len(items), size))
