"""Where the indexes of a folder are kept between processes. Losing one costs only time."""

import contextlib
import os
import time
from collections.abc import Iterable
from typing import Any

import xxhash

import runtime
from formats.errors import RiidoError
from runtime.catalog import Catalog
from runtime.folders import cache_folder
from runtime.hints.search import LAYOUT
from runtime.model import Model
from runtime.repo import passages

# Raise the number whenever the texts of passages or the saved form change.
CACHE_LAYOUT = f"8, release {runtime.__version__}, engine {LAYOUT}, passages {passages.VERSION}"
UNUSED_SECONDS = 30 * 24 * 3600


def path_for(root: str, model: Model, lexicon: Model | None, suffix: str) -> str:
    settings = [model.digest, lexicon and lexicon.digest, model.analyser.key, CACHE_LAYOUT]
    return os.path.join(cache_folder("repositories"), f"{_hashed(root)}-{_hashed(settings)}.{suffix}")


def save(index: Catalog[Any, Any], path: str | None) -> None:
    """Of two processes the later wins, and neither sees half a file."""
    if path is None:
        return
    folder = os.path.dirname(path)
    with contextlib.suppress(RiidoError, OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
        index.save(path, private=True)
        for file in os.scandir(folder):
            if time.time() - max(file.stat().st_atime, file.stat().st_mtime) > UNUSED_SECONDS:
                os.unlink(file)


def drop(roots: Iterable[str]) -> None:
    """Remove what is kept of these folders, for any model."""
    prefixes = tuple(map(_hashed, roots))
    with contextlib.suppress(OSError):
        for file in list(os.scandir(cache_folder("repositories"))):
            if file.name.startswith(prefixes):
                with contextlib.suppress(OSError):
                    os.unlink(file)


def _hashed(value: object) -> str:
    return xxhash.xxh3_64_hexdigest(ascii(value).encode())
