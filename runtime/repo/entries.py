"""What the index remembers of each file, and the file's text seen through that."""

import contextlib
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import msgpack
import xxhash

from formats.errors import InputError
from runtime.hints.ranker import FILE_KINDS
from runtime.repo import parsing, walking
from runtime.repo.kinds import kind_of
from runtime.repo.languages import language_of
from runtime.repo.passages import WINDOW_LINES, split
from runtime.repo.survey import UNSETTLED

FIELDS = ("path", "stamp", "digest", "size", "kind", "language", "passages", "layout", "failure")
KINDS = {name: number for number, name in enumerate(FILE_KINDS, 1)}
BARE_HEAD_LINES = 2  # A heading, or a type's first line, says too little alone.
# Files that are named for their role, and so go by the name of their folder.
_INDEX_NAMES = frozenset({"__init__", "index", "init", "lib", "mod"})


class Match(NamedTuple):
    """A passage. Its path is relative to the repository, and its lines count from 1, both included.

    :ivar name: of the function, type or section that it shows, or empty.
    """

    path: str
    start_line: int
    end_line: int
    score: float
    text: str
    name: str


class Symbol(NamedTuple):
    """A declaration. `container` is the types and modules around it, joined by dots."""

    name: str
    kind: str
    container: str
    start_line: int
    end_line: int


class Entry:
    """A file's passages and symbols, packed as `layout`. `digest` says whether its text is still the same.

    :ivar failure: why the file was not read, or not wholly parsed; or empty.
    """

    __slots__ = FIELDS

    def __init__(
        self,
        path: str,
        stamp: int,
        digest: int,
        size: int,
        kind: int,
        language: str,
        passages: int,
        layout: bytes,
        failure: str,
    ) -> None:
        self.path, self.stamp, self.digest, self.size = path, stamp, digest, size
        self.kind, self.language, self.passages, self.layout = kind, language, passages, layout
        self.failure = failure

    @property
    def name(self) -> str:
        """What people call the file."""
        *folders, name = os.path.splitext(self.path)[0].split("/")
        return folders[-1] if folders and name in _INDEX_NAMES else name

    @property
    def is_provisional(self) -> bool:
        """Whether its failure says nothing about its content, so that the next search must try again."""
        return self.failure.startswith((walking.UNREADABLE, parsing.KILLED))

    def describes(self, source: bytes) -> bool:
        return self.digest == xxhash.xxh3_64_intdigest(source)


def read_entry(root: str, path: str) -> Entry:
    source, unread = walking.read(root, path)
    kind = kind_of(path, source)
    # Generated files are large and rarely the answer, so they are not worth parsing.
    passages, declarations, unparsed = split(path, source, parse=kind != "generated")
    names = [declarations[one.declaration].name if one.declaration >= 0 else "" for one in passages]
    ranges = [(one.start, one.end, name) for one, name in zip(passages, names, strict=True)]
    symbols = msgpack.packb([one[: len(Symbol._fields)] for one in declarations if one.name])
    digest, layout = xxhash.xxh3_64_intdigest(source), msgpack.packb((ranges, symbols))
    language = getattr(language_of(path, source), "name", "")
    failure = unread or unparsed
    return Entry(path, UNSETTLED, digest, len(source), KINDS[kind], language, len(passages), layout, failure)


class SourceFile:
    """An entry's file, read when its text is first needed.

    :ivar ranges: the first byte, the end and the name of each passage.
    """

    def __init__(self, root: str, entry: Entry) -> None:
        self._root, self.entry = root, entry
        self.ranges: list[list[Any]]
        self.ranges, self._symbols = msgpack.unpackb(entry.layout)

    @cached_property
    def symbols(self) -> list[Symbol]:
        return list(map(Symbol._make, msgpack.unpackb(self._symbols)))

    def declaring(self, name: str) -> list[Symbol]:
        return [Symbol._make(row) for row in msgpack.unpackb(self._symbols) if row[0] == name]

    @cached_property
    def source(self) -> bytes:
        """Empty if the file was edited a moment ago. The next search then reads it again."""
        if not self.entry.size:
            return b""
        # Most files are indexed just as they are saved, which spares decoding them and the search for keys.
        with contextlib.suppress(OSError), open(f"{self._root}/{self.entry.path}", "rb", 0) as file:
            if self.entry.describes(source := file.read(self.entry.size + 1)):
                return source
        source, failure = walking.read(self._root, self.entry.path)
        if failure.startswith(walking.UNREADABLE):
            raise InputError(f"{self.entry.path}: {failure}; try again")
        if self.entry.describes(source):
            return source
        self.entry.stamp, self.entry.digest = UNSETTLED, 0
        return b""

    def text(self, passage: int) -> str:
        start, end, _ = self.ranges[passage]
        return self.source[start:end].decode(errors="replace")

    def match(self, passage: int, score: float) -> Match:
        start, end, name = self.ranges[passage]
        line = 1 + self.source.count(b"\n", 0, start)
        if name and (last := line + self.source.count(b"\n", start, end)) - line < BARE_HEAD_LINES:
            for symbol in self.declaring(name):
                if line <= symbol.start_line <= last < symbol.end_line:
                    self._stretch(passage, symbol)
        text = (walking.indent_before(self.source, start) or b"").decode() + self.text(passage)
        return Match(self.entry.path, line, line + text.count("\n"), score, text, name)

    def passage_at(self, line: int, name: str = "") -> int:
        """The passage that holds a line, or else the nearest. Of several, the one with this name."""
        places = [
            (max(first - line, line - last, 0), bool(name) and self.ranges[number][2] != name, number)
            for number, (first, last) in enumerate(self._lines())
        ]
        return min(places)[2]

    def open_definition(self, symbol: Symbol) -> int:
        """The passage that declares a symbol, stretched if it is only the head."""
        passage = self.passage_at(symbol.start_line, symbol.name)
        if self.ranges[passage][2] == symbol.name:
            self._stretch(passage, symbol)
        return passage

    def _stretch(self, head: int, symbol: Symbol) -> None:
        """Let the head of a type or section run on over the passages that fill its first lines."""
        for (_, last), (_, end, _) in zip(self._lines(), self.ranges, strict=True):
            if last <= min(symbol.end_line, symbol.start_line + WINDOW_LINES):
                self.ranges[head][1] = max(self.ranges[head][1], end)

    def _lines(self) -> Iterator[tuple[int, int]]:
        line, counted_to = 1, 0
        for start, end, _ in self.ranges:
            line, counted_to = line + self.source.count(b"\n", counted_to, start), start
            yield line, line + self.source.count(b"\n", start, end)
