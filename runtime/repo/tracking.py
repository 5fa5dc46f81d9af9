"""Keeps an index in step with the files on disk, and a copy of it in the user's cache folder."""

import contextlib
import functools
import os
import time

import xxhash

import runtime
from formats.errors import RiidoError
from runtime.encoder.model import Encoder
from runtime.folders import cache_folder
from runtime.hints.engines import LAYOUT
from runtime.hints.ranker import Ranker
from runtime.repo import entries, walking
from runtime.repo.entries import Entry
from runtime.repo.index import FileIndex
from runtime.repo.survey import UNSETTLED, Survey

# Raise the number whenever passages, their texts or the saved form change.
CACHE_LAYOUT = f"2, release {runtime.__version__}, engine {LAYOUT}"
UNUSED_SECONDS = 30 * 24 * 3600
# Until it is saved, each new process repeats an update. Saving takes time in proportion to the tree, so
# it waits until the repeated work, counted in bytes parsed, passes this share of the tree or this size.
UNSAVED_SHARE = 0.02
MAX_UNSAVED_BYTES = 200_000
# Checking that a file is unchanged costs about as much as parsing this many bytes.
CHECK_BYTES = 200
MAX_PARSERS = 8
_FEW_FILES = 50


class Tracker:
    """:ivar index: what the files held at the last `refresh`."""

    def __init__(self, root: str, model: Ranker | Encoder, mapped: bool) -> None:
        self._root, self._unsaved_bytes = root, 0
        key = ascii([root, model.digest, model.analyser.key, CACHE_LAYOUT]).encode()
        self._cache = os.path.join(cache_folder("repositories"), f"{xxhash.xxh3_128_hexdigest(key)}.index")
        self.index = FileIndex(root, model)
        with contextlib.suppress(RiidoError):
            self.index = FileIndex.open(self._cache, mapped=mapped, root=root, model=model)

    def refresh(self, survey: Survey) -> None:
        stamps, tree_bytes = survey
        changed = [path for path, stamp in stamps.items() if not self._is_current(path, stamp)]
        gone = [path for path in self.index if path not in stamps]
        fresh = self._parse(changed)
        for entry in fresh:
            entry.stamp = stamps[entry.path]
        outdated = filter(None, map(self.index.get, gone + changed))
        self._unsaved_bytes += sum(entry.size for entry in [*fresh, *outdated])
        if gone or fresh:
            self.index.remove(gone)
            self.index.add(fresh)
        if self._unsaved_bytes > min(UNSAVED_SHARE * tree_bytes, MAX_UNSAVED_BYTES):
            self._save()

    def _is_current(self, path: str, stamp: int) -> bool:
        entry = self.index.get(path)
        if entry and (stamp == UNSETTLED or stamp != entry.stamp):
            if not entry.describes(walking.read_source(self._root, path)):
                return False
            entry.stamp = stamp
            self._unsaved_bytes += CHECK_BYTES * (stamp != UNSETTLED)
        return entry is not None

    def _parse(self, paths: list[str]) -> list[Entry]:
        read_entry = functools.partial(entries.read_entry, self._root)
        if len(paths) <= _FEW_FILES:
            return list(map(read_entry, paths))
        from concurrent.futures import ThreadPoolExecutor

        # Each thread has a parser process of its own.
        threads = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_PARSERS))
        try:
            return list(threads.map(read_entry, paths))
        finally:
            threads.shutdown(cancel_futures=True)

    def _save(self) -> None:
        """Losing the cache costs only time. Of two processes the later wins, and neither sees half a file."""
        self._unsaved_bytes, folder = 0, os.path.dirname(self._cache)
        with contextlib.suppress(RiidoError, OSError):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            self.index.save(self._cache, private=True)
            for file in os.scandir(folder):
                if time.time() - max(file.stat().st_atime, file.stat().st_mtime) > UNUSED_SECONDS:
                    os.unlink(file)
