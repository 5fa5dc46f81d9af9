"""A catalog of a tree's files, searched by their passages. It holds no text: the files do."""

from array import array
from bisect import bisect_right
from itertools import starmap
from operator import attrgetter
from typing import Any

import msgpack

from formats.errors import FormatError
from formats.saved_index import Sections
from runtime.catalog import Catalog
from runtime.encoder.model import Encoder
from runtime.hints.ranker import Ranker
from runtime.hints.search import Pipeline
from runtime.repo.entries import FIELDS, Entry
from runtime.slots import REMOVED


class PassageEngine:
    """A catalog's slot is a file, and its passages are the pipeline's slots from `starts[slot]` on."""

    def __init__(self, root: str, model: Ranker | Encoder) -> None:
        self._root, self.pipeline = root, Pipeline(model, keep_texts=False)
        self.starts, self.roles, self._places = [0], bytearray(), array("i")

    def append(self, records: list[Entry], places: object) -> None:
        texts = [text for entry in records for text in entry.texts(self._root)]
        self._allot(records)
        self.pipeline.append(texts, self._places)

    def discard(self, slot: int) -> None:
        for passage in range(self.starts[slot], self.starts[slot + 1]):
            self._places[passage], self.roles[passage] = REMOVED, 0
            self.pipeline.discard(passage)

    def sections(self) -> dict[str, Any]:
        return self.pipeline.sections()

    def restore(self, saved: Sections, records: list[Entry], places: object) -> None:
        self._allot(records)
        self.pipeline.restore(saved, [""] * self.starts[-1], self._places)

    def _allot(self, entries: list[Entry]) -> None:
        for entry in entries:
            self.roles += bytes([entry.role]) * entry.passages
            self.starts.append(len(self.roles))
        self._places = self._places + array("i", range(len(self._places), len(self.roles)))


class FileIndex(Catalog[Entry, PassageEngine]):
    """Entries by path. Its owner lets one thread in at a time."""

    _kind, _layout = "repository", ""  # another layout has another file in the cache

    def __init__(self, root: str, model: Ranker | Encoder) -> None:
        self._root = root
        super().__init__({"model": model}, {})

    def get(self, path: str) -> Entry | None:
        slots = self._current()
        return slots.records[slots.slot_of[path]] if path in slots.slot_of else None

    def add(self, entries: list[Entry]) -> None:
        self._put({entry.path: entry for entry in entries})

    def passages(self, query: str, limit: int, role: int) -> list[tuple[float, str, int]]:
        """The score, path and number in its file of the best passages in files of this role."""
        slots = self._current()
        engine, found = slots.engine, []
        mask = engine.roles.translate(bytes(other == role for other in range(256))) + b"\0"
        for passage, score in engine.pipeline.order(query, limit, mask).items():
            slot = bisect_right(engine.starts, passage) - 1
            found.append((score, slots.ids[slot], passage - engine.starts[slot]))
        return found

    def _new_engine(self) -> PassageEngine:
        return PassageEngine(self._root, self._models["model"])

    def _pack(self, records: list[Entry]) -> dict[str, Any]:
        rows = list(map(attrgetter(*FIELDS), records))
        return {"files": msgpack.packb(rows, unicode_errors="surrogateescape")}

    def _unpack(self, saved: Sections) -> list[Entry]:
        try:
            return list(
                starmap(Entry, msgpack.unpackb(saved.take("files", "B"), unicode_errors="surrogateescape"))
            )
        except (ValueError, TypeError) as error:
            raise FormatError(f"its list of files is damaged ({error})") from None
