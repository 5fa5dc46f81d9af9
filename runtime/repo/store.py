"""The searchable passages of a tree's files, and their saved form.

This drives the ranker's engine directly. A `HintIndex` would save every text, and reading those back
would cost more than all the rest of a search.
"""

from bisect import bisect_right
from collections.abc import Iterable

import msgpack

import runtime
from formats import saved_index
from formats.errors import FormatError
from runtime.hints.engines import LAYOUT, new_engine
from runtime.kernels.buffers import counting
from runtime.model import Model
from runtime.repo.entries import Entry

# Raise the number whenever passages, their texts or the saved form change.
_LAYOUT = f"1, release {runtime.__version__}, engine {LAYOUT}"
_ABSENT = 0


class Store:
    """Each file's passages take consecutive slots. A replaced file's slots are left empty."""

    def __init__(self, model: Model) -> None:
        self.entries: dict[str, Entry] = {}
        self.stamps: dict[str, int] = {}
        self._about = {"kind": "repository", "layout": _LAYOUT, "model": model.digest}
        self._engine = new_engine(model)
        self._roles = bytearray()  # by slot
        self._slots: list[int] = []  # given to the engine as its ids
        self._first_slots: dict[str, int] = {}  # in rising order

    @property
    def has_gaps(self) -> bool:
        return _ABSENT in self._roles

    def add(self, entries: dict[str, Entry], texts: list[str]) -> None:
        """Add files that are not present, with the texts of all their passages."""
        self._allot(entries.items())
        self._engine.append(texts, counting(len(self._roles)))

    def remove(self, path: str) -> None:
        first = self._first_slots.pop(path)
        for slot in range(first, first + self.entries.pop(path).passages):
            self._engine.discard(slot)
            self._roles[slot] = _ABSENT

    def search(self, query: str, limit: int, role: int) -> list[tuple[float, str, int]]:
        """The score, path and number in its file of the best passages in files of this role."""
        mask = self._roles.translate(bytes(other == role for other in range(256))) + b"\0"
        self._slots += range(len(self._slots), len(self._roles))
        paths, firsts = list(self._first_slots), list(self._first_slots.values())
        found = []
        for slot, score in self._engine.search(query, limit, mask, self._slots):
            file = bisect_right(firsts, slot) - 1
            found.append((score, paths[file], slot - firsts[file]))
        return found

    def save(self, path: str) -> None:
        """Write a store that has no gaps, for its owner's eyes only."""
        rows = [(name, self.stamps[name], *entry) for name, entry in self.entries.items()]
        files = msgpack.packb(rows, unicode_errors="surrogateescape")
        saved_index.write(path, self._about, {**self._engine.sections(), "files": files}, private=True)

    @classmethod
    def open(cls, path: str, model: Model, mapped: bool) -> "Store":
        store = cls(model)
        about, sections = saved_index.read(path, mapped=mapped)
        if any(about.text(key) != expected for key, expected in store._about.items()):
            raise FormatError("it was made by another release or model")
        try:
            rows = msgpack.unpackb(sections.take("files", "B"), unicode_errors="surrogateescape")
            store.stamps = {row[0]: row[1] for row in rows}
            store._allot((row[0], Entry._make(row[2:])) for row in rows)
        except (ValueError, TypeError, LookupError) as error:
            raise FormatError(f"its list of files is damaged ({error})") from None
        count = len(store._roles)
        store._engine.restore(sections, [""] * count, counting(count))
        return store

    def _allot(self, entries: Iterable[tuple[str, Entry]]) -> None:
        for path, entry in entries:
            self.entries[path] = entry
            self._first_slots[path] = len(self._roles)
            self._roles += bytes([entry.role]) * entry.passages
