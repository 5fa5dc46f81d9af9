"""What the recipes of the label models and the lexicon read: pinned packages, and translated sentences."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import zstandard

from trainer.recipes.code_sources import licences, packages

MAX_FILE_BYTES = 30_000_000


class PinnedPackages:
    """The packages that the file `pins` names, fetched into `cache`."""

    def __init__(self, pins: Path, cache: Path) -> None:
        fetched = packages.fetch(packages.pinned(pins), cache)
        self._archives = {package.name: archive for package, archive in fetched.items()}

    def files(self, name: str, pattern: str) -> list[tuple[str, bytes]]:
        """A package's files whose paths end in `pattern`, if its licence is permissive."""
        wanted, licence, found = re.compile(f"(?:{pattern})$").search, "", []
        for path, content in packages.read_files(
            self._archives[name], lambda path: wanted(path) or licences.is_metadata(path), MAX_FILE_BYTES
        ):
            if licences.is_metadata(path):
                licence = licences.declared(path, content)
            else:
                found.append((path, content))
        licences.require_permissive(name, licence)
        return found


def translated_rows(path: Path) -> Iterator[dict[str, str]]:
    """Each has a `text`, its `english` and its `source`."""
    with zstandard.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)
