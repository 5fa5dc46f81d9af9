"""Keeps each tree's store in the user's cache folder. Losing it costs only time."""

import contextlib
import os
import time

import xxhash

from formats.errors import RiidoError
from runtime.folders import cache_folder
from runtime.model import Model
from runtime.repo.store import Store

UNUSED_SECONDS = 30 * 24 * 3600


class Cache:
    def __init__(self, root: str, model: Model) -> None:

        self._model = model
        self._folder = cache_folder("repositories")
        name = xxhash.xxh3_128_hexdigest(os.fsencode(root) + model.digest.encode())
        self._path = os.path.join(self._folder, f"{name}.index")

    def load(self, mapped: bool) -> Store:
        """The saved store, or an empty one if that is missing, damaged or from another release."""
        try:
            return Store.open(self._path, self._model, mapped)
        except RiidoError:
            return Store(self._model)

    def save(self, store: Store) -> None:
        """Files are replaced by rename, so of two processes the later wins, and neither sees half a file."""
        with contextlib.suppress(RiidoError, OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            store.save(self._path)
            self._drop_unused()

    def _drop_unused(self) -> None:
        for file in os.scandir(self._folder):
            status = file.stat()
            if time.time() - max(status.st_atime, status.st_mtime) > UNUSED_SECONDS:
                os.unlink(file)
