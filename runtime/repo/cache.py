"""Where the indexes of a folder are kept between processes. Losing one costs only time.

Each file holds only what its own folder shows. A folder that has none yet starts from a relative's.
"""

import contextlib
import os
import time
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any, NamedTuple, TypeVar

import xxhash

import runtime
from formats.errors import RiidoError
from runtime.catalog import Catalog
from runtime.folders import cache_folder
from runtime.hints.search import LAYOUT
from runtime.model import Model
from runtime.repo import git, passages

# Raise the number whenever the texts of passages or the saved form change.
CACHE_LAYOUT = f"9, release {runtime.__version__}, engine {LAYOUT}, passages {passages.VERSION}"
UNUSED_SECONDS = 30 * 24 * 3600

Index = TypeVar("Index", bound=Catalog[Any, Any])


class _Name(NamedTuple):
    """The parts of a file's name. All but the suffix are hashes.

    :ivar repository: of the Git folder that its work trees share. A plain folder stands for itself.
    :ivar part: of the folder's path in its work tree.
    """

    root: str
    repository: str
    part: str
    settings: str
    suffix: str


class CacheFile:
    """The place of one folder's index, for one model."""

    def __init__(self, root: str, model: Model, lexicon: Model | None, suffix: str) -> None:
        top = repository = git.find_top(root) or root
        with contextlib.suppress(git.GitError):
            repository = git.folders_of(top)[1]
        settings = [model.digest, lexicon and lexicon.digest, model.analyser.key, CACHE_LAYOUT]
        part = os.path.relpath(root, top)
        self._name = _Name._make([*map(_hashed, [root, repository, part, settings]), suffix])
        self._root, self._folder = root, cache_folder("repositories")
        self._models: dict[str, Any] = {"model": model, "lexicon": lexicon}

    def open(self, kind: type[Index], **options: Any) -> Index | None:
        return self._open_first([self._name], kind, options)

    def open_twin(self, kind: type[Index], **options: Any) -> Index | None:
        """The newest index of the same folder in another work tree."""
        files = {name: status for name, status in self._files().items() if name[1:] == self._name[1:]}
        return self._open_first(sorted(files, key=lambda name: -files[name].st_mtime), kind, options)

    def open_relative(self, kind: type[Index], **options: Any) -> Index | None:
        """The index of a folder around this one, or else the largest of its repository."""
        around = set(map(_hashed, map(str, PurePath(self._root).parents)))
        order = {
            name: (name.root not in around, -status.st_size)
            for name, status in self._files().items()
            if name[3:] == self._name[3:]
            and (name.root in around or name.repository == self._name.repository)
        }
        return self._open_first(sorted(order, key=order.__getitem__), kind, options)

    def save(self, index: Catalog[Any, Any]) -> None:
        """Of two processes the later wins, and neither sees half a file."""
        with contextlib.suppress(RiidoError, OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            index.save(self._path(self._name), private=True)
            for file in os.scandir(self._folder):
                if time.time() - max(file.stat().st_atime, file.stat().st_mtime) > UNUSED_SECONDS:
                    os.unlink(file)

    def drop_relatives(self) -> None:
        """Remove the repository's files of this suffix, for any model. Some work trees may be long gone."""
        for name in self._files():
            if (name.repository, name.suffix) == (self._name.repository, self._name.suffix):
                with contextlib.suppress(OSError):
                    os.unlink(self._path(name))

    def _open_first(self, names: list[_Name], kind: type[Index], options: dict[str, Any]) -> Index | None:
        for name in names:
            with contextlib.suppress(RiidoError):
                return kind.open(self._path(name), **self._models, **options)
        return None

    def _files(self) -> dict[_Name, os.stat_result]:
        found = {}
        for file in _listing():
            if len(parts := file.name.split(".")) == len(_Name._fields):
                with contextlib.suppress(OSError):
                    found[_Name._make(parts)] = file.stat()
        return found

    def _path(self, name: _Name) -> str:
        return os.path.join(self._folder, ".".join(name))


def drop(roots: Iterable[str]) -> None:
    """Remove the indexes of these folders, for any model. A history holds no file's text, and stays."""
    prefixes = tuple(map(_hashed, roots))
    for file in _listing():
        if file.name.startswith(prefixes) and not file.name.endswith(".history"):
            with contextlib.suppress(OSError):
                os.unlink(file)


def _listing() -> list[os.DirEntry[str]]:
    with contextlib.suppress(OSError):
        return list(os.scandir(cache_folder("repositories")))
    return []


def _hashed(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(value).encode())
