"""A catalog of a tree's files, searched by their passages. It holds no text: the files do."""

import os
import zlib
from array import array
from collections.abc import MutableSequence
from functools import cached_property, lru_cache
from itertools import starmap
from operator import attrgetter
from typing import Any, Self

import msgpack

from formats.errors import FormatError
from formats.saved_index import Sections
from runtime.encoder.model import Encoder
from runtime.hints.keywords_kernel import KeywordEngine
from runtime.hints.ranker import Ranker
from runtime.hints.ranking_kernel import RankerEngine
from runtime.lexicon.model import Lexicon
from runtime.repo import compaction_kernel
from runtime.repo.compact import CompactCatalog, CompactEngine, compressed
from runtime.repo.entries import FIELDS, KINDS, FileEntry, SourceFile, Symbol
from runtime.repo.files_kernel import FileMeasurer
from runtime.repo.filters import Filter
from runtime.repo.kind_features import KindMeasurer
from runtime.repo.layout_kernel import Layout
from runtime.repo.survey import UNSETTLED
from runtime.search.names import identifier_keys
from runtime.slots import Slots

KEPT_FILTERS = 32
_ROLES = {"function": 1, "type": 2}  # as in structs.pxd


def declared_token(name: str) -> bytes:
    return b"=" + _as_one_word(name)


def file_token(path: str) -> bytes:
    """A query does not show where a name with spaces starts, so its last word stands for it."""
    return b"/" + _as_one_word(path.rpartition("/")[2].rpartition(" ")[2].lower())


def module_token(name: str) -> bytes:
    return b"@" + _as_one_word(name)


def _as_one_word(text: str) -> bytes:
    return text.encode("unicode_escape").replace(b" ", b"_")


def owner_hash(name: str) -> int:
    """Never 0, which stands for no owner."""
    return zlib.crc32(identifier_keys(name)) >> 1 | 1


class FileEngine(CompactEngine):
    """Indexes each file twice.

    `passages` ranks its passages and two summary fields, its path and the names that it declares.
    The token index finds it by what is exact: its whole identifiers, its declared names and its file name.
    """

    def __init__(self, root: str, model: Ranker | Encoder, lexicon: Lexicon | None) -> None:
        self._root, self._ranker, self._lexicon = root, Ranker.serving(model), lexicon
        self.passages, self._tokens = RankerEngine(self._ranker, lexicon), KeywordEngine(identifier_keys)
        compaction_kernel.pack_passages(self.passages)
        compaction_kernel.pack_tokens(self._tokens)
        self.layout = Layout()
        self.measurer = FileMeasurer(self.passages, self._tokens, self.layout)
        self.verdicts = lru_cache(KEPT_FILTERS)(lambda wanted: bytearray())

    @cached_property
    def kind_rows(self) -> KindMeasurer:
        return KindMeasurer(self._ranker, self._lexicon)

    def index(self, records: list[FileEntry], places: MutableSequence[int]) -> None:
        texts: list[str] = []
        names: list[str] = []
        tokens: list[bytes] = []
        untranslated: set[int] = set()
        first = self.layout.count
        self._allot(records)
        for number, entry in enumerate(records, first):
            file, place = SourceFile(self._root, entry), os.path.splitext(entry.path)[0]
            declared = list(dict.fromkeys(one.name for one in file.symbols if one.kind != "section"))
            shown = list(map(file.symbol_of, range(entry.passages)))
            texts += f"{entry.name} {os.path.dirname(place)}", " ".join(declared)
            texts += [f"{file.text(passage)}\n{one.container} {place}" for passage, one in enumerate(shown)]
            if entry.kind == KINDS["translation"]:  # Its keys, or a sibling, have the English already.
                untranslated.update(range(len(names), len(texts)))
            names += entry.name, "", *(one.name for one in shown)
            self.layout.describe(number, _spans(file, shown))
            # A bundle or a table of data mentions every name, and says nothing by it.
            is_telling = entry.kind != KINDS["generated"]
            keys = identifier_keys(file.source.decode(errors="replace")) if is_telling else b""
            own = [file_token(entry.path), module_token(entry.name), *map(declared_token, declared)]
            tokens.append(b" ".join([*own, keys]).rstrip())
        compaction_kernel.append_sets(self._tokens, tokens, places)
        if thread := self.passages.append(texts, self.layout.places, names, untranslated):
            thread.join()

    def copy(
        self, source: Self, slots: "array[int]", records: list[FileEntry], places: MutableSequence[int]
    ) -> None:
        self._allot(records)
        passages = array("i")
        for number, slot in enumerate(slots):
            self.layout.describe(number, source.layout.spans(slot))
            passages.extend(source.layout.slots(slot))
        compaction_kernel.copy_tokens(self._tokens, source._tokens, slots, places)
        compaction_kernel.copy_passages(self.passages, source.passages, passages, self.layout.places)

    def discard(self, slot: int) -> None:
        for passage in self.layout.slots(slot):
            self.passages.discard(passage)
        self._tokens.discard(slot)
        self.layout.discard(slot)

    def sections(self) -> dict[str, Any]:
        tokens = {f"tokens.{name}": one for name, one in self._tokens.sections().items()}
        return compressed(self.passages.sections() | self.layout.sections() | tokens)

    def restore(self, saved: Sections, records: list[FileEntry], places: MutableSequence[int]) -> None:
        self._allot(records)
        self.layout.restore(saved)
        self._tokens.restore(_TokenSections(saved), len(records), places)
        self.passages.restore(saved, self.layout.slot_count(), self.layout.places)

    def _allot(self, entries: list[FileEntry]) -> None:
        self.layout.add(array("i", [one.passages for one in entries]), bytes([one.kind for one in entries]))


def _spans(file: SourceFile, shown: list[Symbol]) -> "array[int]":
    """The fields of each passage's `structs.Span`."""
    spans = array("i")
    heads: dict[int, int] = {}
    for number, ((_, _, first, last, declaration), symbol) in enumerate(zip(file.ranges, shown, strict=True)):
        offset = number - heads.setdefault(declaration, number) if symbol.kind == "function" else 0
        lines = symbol.end_line - symbol.start_line if symbol.kind == "function" else last - first
        owner = symbol.name if symbol.kind == "type" else symbol.container.rpartition(".")[2]
        spans.extend(
            (first, last, lines + 1, offset, _ROLES.get(symbol.kind, 0), owner_hash(owner) if owner else 0)
        )
    return spans


class _TokenSections(Sections):
    def __init__(self, saved: Sections) -> None:
        self._saved = saved

    def take(self, name: str, code: str, length: int | None = None) -> Any:
        return self._saved.take(f"tokens.{name}", code, length)


class FileIndex(CompactCatalog[FileEntry, FileEngine]):
    """Entries by path."""

    _kind = "repository"

    def __init__(self, root: str, model: Ranker | Encoder, lexicon: Lexicon | None) -> None:
        self._root = root
        super().__init__({"model": model, "lexicon": lexicon})

    @property
    def files(self) -> Slots[FileEntry, FileEngine]:
        return self._current()

    def get(self, path: str) -> FileEntry | None:
        files = self._current()
        return files.records[files.slot_of[path]] if path in files.slot_of else None

    def outdated(self, stamps: dict[str, int]) -> list[str]:
        """The paths whose stamps do not show that their entries still hold."""
        files = self._current()
        slot_of, records = files.slot_of, files.records
        return [
            path
            for path, stamp in stamps.items()
            if path not in slot_of
            or stamp == UNSETTLED
            or records[slot_of[path]].stamp != stamp
            or records[slot_of[path]].failure
        ]

    def allowed(self, wanted: Filter) -> bytes:
        """For each slot the kind of its file, or 0 if that is removed or the filter leaves it out."""
        files = self._current()
        kinds = files.engine.layout.file_kinds()
        if not any(wanted):
            return kinds
        # Slots are only ever added, so a filter is run on each file once.
        verdicts = files.engine.verdicts(wanted)
        if new := files.records[len(verdicts) :]:
            accepts = wanted.predicate()
            verdicts += bytes(255 * bool(entry and accepts(entry)) for entry in new)
        return (int.from_bytes(kinds) & int.from_bytes(verdicts)).to_bytes(len(kinds))

    def add(self, entries: list[FileEntry]) -> None:
        self._put({entry.path: entry for entry in entries})

    def _new_engine(self) -> FileEngine:
        return FileEngine(self._root, **self._models)

    def _pack(self, records: list[FileEntry]) -> dict[str, Any]:
        rows = list(map(attrgetter(*FIELDS), records))
        return compressed({"files": msgpack.packb(rows, unicode_errors="surrogateescape")})

    def _unpack(self, saved: Sections) -> list[FileEntry]:
        try:
            rows = msgpack.unpackb(saved.take("files", "B"), unicode_errors="surrogateescape")
            return list(starmap(FileEntry, rows))
        except (ValueError, TypeError) as error:
            raise FormatError(f"its list of files is damaged ({error})") from None
