"""The folders that a server may search: those it was given, their Git work trees, and their packages."""

import glob
import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from formats.errors import InputError, brief
from runtime.repo import git, secrets, walking
from runtime.repo.repository import Repository

KEPT_OPEN = 8  # besides the given ones. Each holds an index in memory.

_PACKAGE = re.compile(r"(?:^|/)(?:(?:site|dist)-packages|node_modules(?:/@[^/]++)?+)/(?!\.[^/]*$)[^/]")
_PACKAGE_NAME = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*")
_PACKAGE_FOLDERS = ("node_modules", "*/lib/python*/site-packages", "*/Lib/site-packages")


class Folders:
    """:param open_folder: makes the `Repository` of a work tree or a package, when a call first names it."""

    def __init__(self, given: Sequence[Repository], open_folder: Callable[[str], Repository]) -> None:
        self.given = {repository.root: repository for repository in given}
        self.default = given[0]
        self._open, self._lock = lru_cache(KEPT_OPEN)(open_folder), threading.Lock()

    def get(self, folder: str | None) -> Repository:
        """A folder by its path, which may be relative to a given one, or by its name. None is the first."""
        if not folder:
            return self.default
        root = self._resolve(folder) if "\0" not in folder else None
        if root is None:
            raise InputError(
                f"the folder {brief(folder)} is not served. Name {' or '.join(self.given)}, a Git work tree "
                "of it, or a package in its node_modules or virtual environment. For a part of one, use paths"
            )
        with self._lock:
            return self.given.get(root) or self._open(root)

    def has_other_work_trees(self) -> bool:
        """Whether a caller that names no folder may mean another checkout than the default."""
        top = git.find_top(self.default.root)
        return bool(top and glob.glob("worktrees/*/gitdir", root_dir=git.folders_of(top)[1]))

    def _resolve(self, folder: str) -> str | None:
        named = [root for root in self.given if os.path.basename(root) == folder]
        if len(named) > 1:
            raise InputError(f"{brief(folder)} may be {' or '.join(named)}; give its whole path")
        meant = [os.path.realpath(os.path.join(root, os.path.expanduser(folder))) for root in self.given]
        if _PACKAGE_NAME.fullmatch(folder):
            meant += (path for root in self.given for path in _installed(root, folder))
        for path in filter(os.path.isdir, named + meant):
            if path in self.given or any(_is_package(root, path) for root in self.given):
                return path
            for top, root in (found for given in self.given for found in _work_trees(given)):
                if path in (top, root):
                    return root
                if _is_package(root, path):
                    return path
        return None


def _is_package(root: str, path: str) -> bool:
    below = walking.path_below(root, path)
    return bool(
        below and _PACKAGE.search(below) and (secrets.FOLDERS | {".git"}).isdisjoint(below.split("/"))
    )


def _installed(root: str, name: str) -> Iterator[str]:
    for packages in _PACKAGE_FOLDERS:
        for spelling in dict.fromkeys([name, name.lower().replace("-", "_")]):
            for path in sorted(glob.glob(f"{packages}/{spelling}", root_dir=root, include_hidden=True)):
                yield os.path.realpath(os.path.join(root, path))


def _work_trees(root: str) -> Iterator[tuple[str, str]]:
    """The top of each work tree of a folder's repository, and that folder's counterpart in it."""
    if not (own := git.find_top(root)):
        return
    shared, part = git.folders_of(own)[1], os.path.relpath(root, own)
    for line in git.read(own, "worktree", "list", "--porcelain").split(b"\n"):
        if line.startswith(b"worktree "):
            top = os.path.realpath(os.fsdecode(line.removeprefix(b"worktree ")))
            counterpart = os.path.normpath(os.path.join(top, part))
            # Git's list may be stale, or a stranger's, so the folder must point back too.
            is_linked = os.path.exists(os.path.join(top, ".git")) and git.folders_of(top)[1] == shared
            if is_linked and os.path.realpath(counterpart) == counterpart:
                yield top, counterpart
