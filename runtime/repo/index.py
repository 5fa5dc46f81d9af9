"""A catalog of a tree's files, searched by their passages. It holds no text: the files do."""

import os
from array import array
from collections.abc import MutableSequence
from functools import lru_cache
from itertools import starmap
from operator import attrgetter
from typing import Any, cast

import msgpack

from formats.errors import FormatError
from formats.saved_index import Sections
from runtime.catalog import Catalog
from runtime.encoder.model import Encoder
from runtime.hints.keywords_kernel import KeywordEngine
from runtime.hints.names import identifier_keys
from runtime.hints.ranker import Ranker
from runtime.hints.ranking_kernel import RankerEngine
from runtime.hints.search import Pipeline
from runtime.lexicon.model import Lexicon
from runtime.repo.entries import FIELDS, KINDS, Entry, SourceFile
from runtime.repo.files_kernel import FileScorer
from runtime.repo.filters import Filter
from runtime.repo.queries import is_compound
from runtime.slots import REMOVED, Slots

KEPT_FILTERS = 32


def declared_token(name: str) -> bytes:
    return b"=" + _as_one_word(name)


def spelt_token(key: bytes) -> bytes:
    """For a declared name of several words in any style: `sendmail` stands for `send_mail` and `SendMail`."""
    return b"~" + key


def file_token(path: str) -> bytes:
    return b"/" + _as_one_word(path.rpartition("/")[2].lower())


def module_token(name: str) -> bytes:
    return b"@" + _as_one_word(name)


def _as_one_word(text: str) -> bytes:
    return text.encode("unicode_escape").replace(b" ", b"_")


class FileEngine:
    """Indexes each file twice.

    `pipeline` ranks its passages and two cards, one for its path and one for the names that it declares.
    The token index finds it by what is exact: its whole identifiers, its declared names and its file name.
    """

    def __init__(self, root: str, model: Ranker | Encoder, lexicon: Lexicon | None) -> None:
        self._root, self._places, self.lexicon = root, array("i"), lexicon
        self.pipeline, self._tokens = (
            Pipeline(model, lexicon=lexicon, keep_texts=False),
            KeywordEngine(identifier_keys),
        )
        self.passages = cast(RankerEngine, self.pipeline.helper)
        self.scorer = FileScorer(self.passages, self._tokens)
        self.verdicts = lru_cache(KEPT_FILTERS)(lambda wanted: bytearray())

    def append(self, records: list[Entry], places: MutableSequence[int]) -> None:
        texts: list[str] = []
        names: list[str] = []
        tokens: list[bytes] = []
        for entry in records:
            file, place = SourceFile(self._root, entry), os.path.splitext(entry.path)[0]
            declared = list(dict.fromkeys(one.name for one in file.symbols if one.kind != "section"))
            texts += f"{entry.name} {os.path.dirname(place)}", " ".join(declared)
            texts += [f"{file.text(number)}\n{place}" for number in range(entry.passages)]
            names += entry.name, "", *(name for _, _, name in file.ranges)
            # A bundle or a table of data mentions every name, and says nothing by it.
            is_telling = entry.kind != KINDS["generated"]
            keys = identifier_keys(file.source.decode(errors="replace")) if is_telling else b""
            spelt = map(spelt_token, identifier_keys(" ".join(filter(is_compound, declared))).split())
            own = [file_token(entry.path), module_token(entry.name), *map(declared_token, declared), *spelt]
            tokens.append(b" ".join([*own, keys]).rstrip())
        self._allot(records)
        self.scorer.index_tokens(tokens, places)
        self.pipeline.append(texts, self._places, names)

    def discard(self, slot: int) -> None:
        for passage in self.scorer.slots(slot):
            self._places[passage] = REMOVED
            self.pipeline.discard(passage)
        self._tokens.discard(slot)
        self.scorer.discard(slot)

    def sections(self) -> dict[str, Any]:
        return self.pipeline.sections() | {
            f"tokens.{name}": one for name, one in self._tokens.sections().items()
        }

    def restore(self, saved: Sections, records: list[Entry], places: MutableSequence[int]) -> None:
        self._allot(records)
        self._tokens.restore(_TokenSections(saved), len(records), places)
        self.pipeline.restore(saved, [""] * len(self._places), self._places)

    def _allot(self, entries: list[Entry]) -> None:
        for entry in entries:
            self.scorer.add(entry.passages, entry.kind)
        self._places = self._places + array("i", range(len(self._places), self.scorer.slot_count()))


class _TokenSections(Sections):
    def __init__(self, saved: Sections) -> None:
        self._saved = saved

    def take(self, name: str, code: str, length: int | None = None) -> Any:
        return self._saved.take(f"tokens.{name}", code, length)


class FileIndex(Catalog[Entry, FileEngine]):
    """Entries by path. Its owner lets one thread in at a time."""

    _kind, _layout = "repository", ""  # another layout has another file in the cache

    def __init__(self, root: str, model: Ranker | Encoder, lexicon: Lexicon | None) -> None:
        self._root = root
        super().__init__({"model": model, "lexicon": lexicon})

    @property
    def files(self) -> Slots[Entry, FileEngine]:
        return self._current()

    def get(self, path: str) -> Entry | None:
        files = self._current()
        return files.records[files.slot_of[path]] if path in files.slot_of else None

    def allowed(self, wanted: Filter) -> bytes:
        """For each slot the kind of its file, or 0 if that is removed or the filter leaves it out."""
        files = self._current()
        kinds = files.engine.scorer.file_kinds()
        if not any(wanted):
            return kinds
        # Slots are only ever added, so a filter is run on each file once.
        verdicts = files.engine.verdicts(wanted)
        if new := files.records[len(verdicts) :]:
            accepts = wanted.predicate()
            verdicts += bytes(255 * bool(entry and accepts(entry)) for entry in new)
        return (int.from_bytes(kinds) & int.from_bytes(verdicts)).to_bytes(len(kinds))

    def add(self, entries: list[Entry]) -> None:
        self._put({entry.path: entry for entry in entries})

    def _new_engine(self) -> FileEngine:
        return FileEngine(self._root, **self._models)

    def _pack(self, records: list[Entry]) -> dict[str, Any]:
        rows = list(map(attrgetter(*FIELDS), records))
        return {"files": msgpack.packb(rows, unicode_errors="surrogateescape")}

    def _unpack(self, saved: Sections) -> list[Entry]:
        try:
            rows = msgpack.unpackb(saved.take("files", "B"), unicode_errors="surrogateescape")
            return list(starmap(Entry, rows))
        except (ValueError, TypeError) as error:
            raise FormatError(f"its list of files is damaged ({error})") from None
