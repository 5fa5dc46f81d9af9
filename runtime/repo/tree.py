"""The files that one search may see, and their passages."""

import os
from collections.abc import Iterable
from functools import cached_property

from runtime.repo.entries import KINDS, Extent, FileEntry, SourceFile
from runtime.repo.index import FileEngine, file_token
from runtime.search.places import Place
from runtime.slots import Slots

_IS_SOURCE = bytes(kind in (KINDS["source"], KINDS["header"]) for kind in range(256))


class Tree:
    """A file is known by its slot in `files`, and a passage by its slot in `engine.passages`.

    :ivar kinds: each file's kind, or 0 if the search may not see it.
    """

    def __init__(self, root: str, files: Slots[FileEntry, FileEngine], kinds: bytes) -> None:
        self.root, self.files, self.kinds = root, files, kinds
        self.engine, self.layout = files.engine, files.engine.layout
        self._opened: dict[int, SourceFile] = {}

    @cached_property
    def mask(self) -> bytearray:
        return self.layout.mask(self.kinds)

    @cached_property
    def source_mask(self) -> bytearray:
        return self.layout.mask(self.kinds.translate(_IS_SOURCE))

    def mask_of(self, files: Iterable[int]) -> bytearray:
        chosen = bytearray(len(self.kinds))
        for file in files:
            chosen[file] = 1
        return self.layout.mask(bytes(chosen))

    def path(self, file: int) -> str:
        return self.files.ids[file]

    def is_source(self, file: int) -> bool:
        return bool(_IS_SOURCE[self.kinds[file]])

    def open(self, file: int) -> SourceFile:
        if file not in self._opened:
            self._opened[file] = SourceFile(self.root, self.files.records[file])
        return self._opened[file]

    def locate(self, slot: int) -> tuple[SourceFile, int]:
        """A passage's file, and its number there."""
        file = self.layout.file(slot)
        return self.open(file), slot - self.layout.passages(file).start

    def text(self, slot: int) -> str:
        file, passage = self.locate(slot)
        return file.text(passage)

    def lines(self, first: int, last: int) -> int:
        """How many there are from the start of one passage to the end of a later one in its file."""
        file, passage = self.locate(first)
        return file.ranges[passage + last - first][3] - file.ranges[passage][2] + 1

    def extent(self, first: int, last: int) -> Extent:
        file, passage = self.locate(first)
        return file.ranges[passage][0], file.ranges[passage + last - first][1]

    def slot_at(self, file: int, line: int, name: str = "") -> int:
        return self.layout.passages(file).start + self.open(file).passage_at(line, name)

    def files_with(self, token: bytes) -> list[int]:
        """Those that have any text."""
        found = self.engine.measurer.files_with(token)
        return [file for file in found if self.kinds[file] and self.files.records[file].passages]

    def is_foreign(self, place: Place) -> bool:
        return place.is_foreign(os.path.basename(self.root).lower())

    def files_at(self, place: Place) -> list[int]:
        """The files whose paths agree longest with the end of a path, which may be from another machine."""
        if not (namesakes := self.files_with(file_token(place.path))):
            return []
        wanted = [part for part in place.path.lower().split("/") if part.strip(".")][::-1]
        is_foreign, line, agreements = self.is_foreign(place), (place.before + place.path).lower(), {}
        for file in namesakes:
            path = self.path(file).lower()
            parts = path.split("/")[::-1]
            pairs = list(zip(parts, wanted, strict=False))
            shared = next((number for number, (one, other) in enumerate(pairs) if one != other), len(pairs))
            if " " in path and line.endswith(path):
                agreements[file] = (len(parts), 2)
            elif shared > 1 or (shared == len(pairs) and not is_foreign) or self._is_in(file, place.package):
                agreements[file] = (shared, shared == len(parts) and len(wanted) > 1)
        longest = max(agreements.values(), default=None)
        return [file for file, agreement in agreements.items() if agreement == longest]

    def _is_in(self, file: int, package: str) -> bool:
        """Kotlin's and Scala's folders need not follow their packages."""
        return bool(package) and b"package " + package.encode() in self.open(file).source
