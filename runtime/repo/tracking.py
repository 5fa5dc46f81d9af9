"""Keeps a store in step with the files on disk."""

import functools

from runtime.model import Model
from runtime.repo import entries, walking
from runtime.repo.cache import Cache
from runtime.repo.entries import Entry
from runtime.repo.store import Store
from runtime.repo.survey import UNSETTLED, Survey

# Until it is saved, each new process repeats an update. Saving takes time in proportion to the tree, so
# it waits until the repeated work, counted in bytes parsed, passes this share of the tree or this size.
UNSAVED_SHARE = 0.02
MAX_UNSAVED_BYTES = 200_000
# Checking that a file is unchanged costs about as much as parsing this many bytes.
CHECK_BYTES = 200
_FEW_FILES = 50


class Tracker:
    """:ivar store: what the files held at the last `refresh`."""

    def __init__(self, root: str, model: Model, mapped: bool) -> None:
        self._root = root
        self._model = model
        self._cache = Cache(root, model)
        self._unsaved_bytes = 0
        self.store = self._cache.load(mapped)

    def refresh(self, survey: Survey) -> None:
        stamps, tree_bytes = survey
        known = self.store.entries
        suspects = [
            path
            for path, stamp in stamps.items()
            if stamp == UNSETTLED or stamp != self.store.stamps.get(path)
        ]
        changed = [
            path for path in suspects if path not in known or not known[path].describes(self._read(path))
        ]
        outdated = [*(known.keys() - stamps.keys()), *(known.keys() & changed)]
        fresh = self._parse(changed)

        self._unsaved_bytes += sum(
            entry.size for entry in [*fresh.values(), *map(known.__getitem__, outdated)]
        )
        self._unsaved_bytes += CHECK_BYTES * sum(stamps[path] != UNSETTLED for path in suspects)
        should_save = self._unsaved_bytes > min(UNSAVED_SHARE * tree_bytes, MAX_UNSAVED_BYTES)
        if should_save and (outdated or fresh or self.store.has_gaps):
            store = Store(self._model)
            self._add(store, {path: fresh.get(path) or known[path] for path in stamps})
            self.store = store
        else:
            for path in outdated:
                self.store.remove(path)
            self._add(self.store, fresh)
        self.store.stamps = stamps
        if should_save:
            self._cache.save(self.store)
            self._unsaved_bytes = 0

    def _parse(self, paths: list[str]) -> dict[str, Entry]:
        read_entry = functools.partial(entries.read_entry, self._root)
        if len(paths) <= _FEW_FILES:
            return {path: read_entry(path) for path in paths}
        from runtime.repo.workers import local_executor, map_files

        with local_executor(len(paths)) as executor:
            return dict(zip(paths, map_files(read_entry, paths, executor), strict=True))

    def _add(self, store: Store, files: dict[str, Entry]) -> None:
        texts = []
        for path in files:
            source = self._read(path)
            if not files[path].describes(source):  # It was edited a moment ago.
                files[path] = entries.describe(path, source)
            texts += entries.texts_of(path, files[path], source)
        if files:
            store.add(files, texts)

    def _read(self, path: str) -> bytes:
        return walking.read_source(self._root, path)
