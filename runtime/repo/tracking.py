"""Keeps an index in step with the files on disk, and a copy of it in the user's cache folder."""

from __future__ import annotations

import contextlib
import functools
import os
import stat
import sys
from collections.abc import Callable
from itertools import filterfalse
from pathlib import PurePath
from typing import TYPE_CHECKING

from runtime.kernels.threads import usable_cores
from runtime.repo import cache, entries, walking
from runtime.repo.entries import KINDS, FileEntry
from runtime.repo.index import FileIndex
from runtime.repo.survey import UNSETTLED, Survey, survey

if TYPE_CHECKING:
    from runtime.encoder.model import Encoder
    from runtime.hints.ranker import Ranker
    from runtime.lexicon.model import Lexicon
    from runtime.repo.watching import Watcher

# Until it is saved, each new process repeats an update. Saving takes time in proportion to the tree, so it
# waits until the changed files pass this share of the tree or this size. A warm search waits for both.
UNSAVED_SHARE = 0.02
UNSAVED_BYTES = 400_000
# Checking that a file is unchanged costs about as much as parsing this many bytes.
CHECK_BYTES = 200
SMALL_TREE_BYTES = 500_000
LARGE_TREE_BYTES = 10_000_000
MAX_PARSERS = 8
_FEW_FILES = 50


class Tracker:
    """:ivar index: what the files held at the last `refresh`."""

    def __init__(
        self,
        root: str,
        model: Ranker | Encoder,
        lexicon: Lexicon | None,
        early_survey: Callable[[], Survey] | None,
        is_cached: bool,
    ) -> None:
        self._root, self._early_survey = root, early_survey
        self._watcher: Watcher | None = None
        self._may_watch = sys.platform == "linux" and early_survey is None
        self._unsaved: dict[str, int] = {}  # by path: the work that a new process would repeat, in bytes
        self._provisional: set[str] = set()  # files whose failure may pass without a change to them
        self._tree_bytes, self._is_ready_for_edits = 0, False
        self._cache = cache.CacheFile(root, model, lexicon, "index") if is_cached else None
        self._must_save = False
        # On Windows, a mapped file cannot be replaced.
        self._options = {"root": root, "mapped": bool(early_survey) or sys.platform != "win32"}
        own = self._cache.open(FileIndex, **self._options) if self._cache else None
        twin = self._cache.open_twin(FileIndex, **self._options) if self._cache and own is None else None
        self.index = own or twin or FileIndex(root, model, lexicon)
        self._is_borrowed = self.index is twin  # Its files may differ from these in any way.

    def refresh(self) -> None:
        # The watcher is put back only when its news is in the index, so an exception loses none.
        watcher, self._watcher = self._watcher, None
        paths = watcher.changed() if watcher else None
        if paths is None:
            is_warm = self._tree_bytes > 0
            watcher = watcher if watcher and watcher.is_complete else self._new_watcher()
            early, self._early_survey = self._early_survey, None
            stamps, self._tree_bytes = early() if early else survey(self._root, watcher)
            self._update(stamps, list(filterfalse(stamps.__contains__, self.index)))
            if self._is_borrowed:
                self.index.arrange(sorted(self.index))
                self._is_borrowed, self._must_save = False, True
            self._save_beyond(max if is_warm else min)
            if watcher and not self._is_ready_for_edits and self._tree_bytes > LARGE_TREE_BYTES:
                self._prepare_for_edits()
        elif watcher and paths:
            self._follow(paths, watcher)
            self._save_beyond(max)
        elif self._provisional:
            self._update({}, [])
        if watcher:
            self._may_watch = watcher.is_complete
            self._watcher = watcher if watcher.is_complete else None

    def _new_watcher(self) -> Watcher | None:
        if self._may_watch:
            from runtime.repo.watching import NotLocalError, Watcher

            try:
                return Watcher(self._root)
            except OSError as error:
                self._may_watch = not isinstance(error, NotLocalError)
        return None

    def _prepare_for_edits(self) -> None:
        """An index's first update copies its buffers and starts a parser, which a warm search should not."""
        sources = [
            one
            for one in self.index.files.contents().values()
            if one.kind == KINDS["source"] and one.passages
        ]
        if smallest := min(sources, key=lambda entry: entry.size, default=None):
            self.index.add(self._parse([smallest.path]))
        self._is_ready_for_edits = True

    def _follow(self, paths: set[str], watcher: Watcher) -> None:
        """Only a file that is listed already is spared the question of whether it is ignored."""
        edited = {path for path in paths if path in self.index and self._has_content(path, watcher)}
        others = paths - edited
        present = [path for path in others if os.path.lexists(os.path.join(self._root, path))]
        stamps = survey(self._root, watcher, present)[0] if present else {}
        folders = tuple(f"{path}/" for path in others & watcher.folders)
        inside = [path for path in self.index if path.startswith(folders)] if folders else []
        gone = {path for path in [*others, *inside] if path in self.index and path not in stamps}
        self._update(stamps | dict.fromkeys(edited - gone, UNSETTLED), list(gone))

    def _has_content(self, path: str, watcher: Watcher) -> bool:
        with contextlib.suppress(OSError):
            status = os.lstat(os.path.join(self._root, path))
            if stat.S_ISREG(status.st_mode) and status.st_size:
                watcher.watch_file(path, status)  # A save by rename gives it another inode.
                return True
        return False

    def _update(self, stamps: dict[str, int], gone: list[str]) -> None:
        stamps = dict.fromkeys(self._provisional.difference(gone), UNSETTLED) | stamps
        changed = [path for path in self.index.outdated(stamps) if not self._is_current(path, stamps[path])]
        fresh = self._parse(sorted(changed))
        self._provisional = {entry.path for entry in fresh if entry.is_provisional}
        fresh = [entry for entry in fresh if not self._fails_as_before(entry)]
        for entry in fresh:
            entry.stamp = stamps[entry.path]
        self._unsaved |= {
            entry.path: entry.size for entry in [*fresh, *filter(None, map(self.index.get, gone))]
        }
        emptied = [entry.path for entry in fresh if not entry.size and not entry.failure]
        self._withdraw([path for path in [*gone, *emptied] if (old := self.index.get(path)) and old.size])
        if gone or fresh:
            self.index.remove(gone)
            self.index.add(fresh)

    def _withdraw(self, paths: list[str]) -> None:
        """Remove each cache, of any model, folder or work tree, that may hold a file that is now hidden.

        A file that has gone may have been moved into hiding, so it counts too where indexing is cheap.
        """
        folders: set[PurePath] = set()
        is_hidden = False
        for path in paths:
            if _size(os.path.join(self._root, path)):
                folders.update(PurePath(self._root, path).parents)
                is_hidden = True
            elif self._tree_bytes <= SMALL_TREE_BYTES:
                folders.update(PurePath(self._root, folder) for folder in PurePath(path).parents)
        if not folders:
            return
        self._must_save = True
        cache.drop(map(str, folders))
        if is_hidden and self._cache:
            self._cache.drop_relatives()

    def _fails_as_before(self, entry: FileEntry) -> bool:
        old = self.index.get(entry.path) if entry.is_provisional else None
        return old is not None and (old.digest, old.failure) == (entry.digest, entry.failure)

    def _is_current(self, path: str, stamp: int) -> bool:
        entry = self.index.get(path)
        if entry and entry.failure and entry.is_provisional:
            return False
        if entry and (stamp == UNSETTLED or stamp != entry.stamp):
            if not entry.read_if_same(self._root):
                source, failure = walking.read(self._root, path)
                if not entry.describes(source) or (not source and failure != entry.failure):
                    return False
            entry.stamp = stamp
            if stamp != UNSETTLED:
                self._unsaved.setdefault(path, CHECK_BYTES)
        return entry is not None

    def _parse(self, paths: list[str]) -> list[FileEntry]:
        read = functools.partial(entries.read_entries, self._root, known=self._known(len(paths)))
        if len(paths) <= _FEW_FILES:
            return read(paths)
        from concurrent.futures import ThreadPoolExecutor

        # Each thread has a parser process of its own. One to spare keeps the cores busy while others wait.
        threads = ThreadPoolExecutor(min(usable_cores() + 1, MAX_PARSERS))
        try:
            parts = (paths[start : start + _FEW_FILES] for start in range(0, len(paths), _FEW_FILES))
            return [entry for part in threads.map(read, parts) for entry in part]
        finally:
            threads.shutdown(cancel_futures=True)

    def _known(self, count: int) -> dict[entries.Content, FileEntry]:
        """What may spare `count` files their parsing: a relative's index at first, and then this one."""
        if count and not self.index:
            index = self._cache.open_relative(FileIndex, **self._options) if self._cache else None
        else:
            index = self.index if count > _FEW_FILES else None  # as when a folder is renamed
        return entries.by_content(index.files.contents().values() if index else ())

    def _save_beyond(self, choose: Callable[[float, float], float]) -> None:
        allowance = choose(UNSAVED_SHARE * self._tree_bytes, UNSAVED_BYTES)
        if not self._must_save and sum(self._unsaved.values()) <= allowance:
            return
        self._must_save, self._unsaved = False, {}
        if self._cache:
            self._cache.save(self.index)


def _size(file: str) -> int:
    with contextlib.suppress(OSError):
        return os.lstat(file).st_size
    return 0
