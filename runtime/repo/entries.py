"""What the index remembers of each file, and the file's text seen through that."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import msgpack
import xxhash

from formats.errors import InputError
from runtime.repo import parsing, walking
from runtime.repo.features import FILE_KINDS
from runtime.repo.kinds import kind_of
from runtime.repo.languages import language_of
from runtime.repo.passages import WINDOW_LINES, Split, split_all, split_unparsed
from runtime.repo.survey import UNSETTLED

FIELDS = ("path", "stamp", "digest", "size", "kind", "language", "passages", "layout", "failure")
KINDS = {name: number for number, name in enumerate(FILE_KINDS, 1)}
PARSED_BYTES = 1_000_000  # are sent to a parser at once
BARE_HEAD_LINES = 2  # A heading, or a type's first line, says too little alone.
# Files that are named for their role, and so go by the name of their folder.
_INDEX_NAMES = frozenset({"__init__", "index", "init", "lib", "mod"})

Extent = tuple[int, int]  # a part of a file, by its first byte and its end
Content = tuple[str, int, bool]  # all that decides how a file is cut: its name, its digest, being generated


class Match(NamedTuple):
    """A passage. Its path is relative to the repository, and its lines count from 1, both included.

    :ivar name: of the function, type or section that it shows, or empty.
    :ivar container: the types and modules around that, joined by dots.
    :ivar exact: it holds the name, text or place that was asked for.
    """

    path: str
    start_line: int
    end_line: int
    score: float
    text: str
    name: str
    container: str = ""
    exact: bool = False


class Symbol(NamedTuple):
    """A declaration. `container` is the types and modules around it, joined by dots."""

    name: str
    kind: str
    container: str
    start_line: int
    end_line: int


def full_name(container: str, name: str) -> str:
    return f"{container}.{name}" if container and name else container or name


class FileEntry:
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

    def read_if_same(self, root: str) -> bytes:
        """The file if it is saved just as it was indexed, as most are. That spares the search for keys."""
        with contextlib.suppress(OSError), open(f"{root}/{self.path}", "rb", 0) as file:
            if self.describes(source := file.read(self.size + 1)):
                return source
        return b""


def by_content(entries: Iterable[FileEntry]) -> dict[Content, FileEntry]:
    """For `read_entries`: those whose passages and symbols hold for the same text anywhere."""
    return {
        _content(one.path, one.digest, one.kind): one
        for one in entries
        if one.size and not one.is_provisional
    }


def _content(path: str, digest: int, kind: int) -> Content:
    return path.rpartition("/")[2], digest, kind == KINDS["generated"]


def read_entries(root: str, paths: list[str], known: Mapping[Content, FileEntry]) -> list[FileEntry]:
    entries, waiting, size = [], dict[FileEntry, bytes](), 0
    for path in paths:
        source, failure = walking.read(root, path)
        digest, kind = xxhash.xxh3_64_intdigest(source), KINDS[kind_of(path, source)]
        language = getattr(language_of(path, source), "name", "")
        entry = FileEntry(path, UNSETTLED, digest, len(source), kind, language, 0, b"", failure)
        entries.append(entry)
        if same := known.get(_content(path, digest, kind)):
            entry.passages, entry.layout, entry.failure = same.passages, same.layout, same.failure
        elif kind == KINDS["generated"]:  # large and rarely the answer, so not worth parsing
            _lay_out(entry, source, split_unparsed(source))
        else:
            waiting[entry], size = source, size + len(source)
        if size > PARSED_BYTES or len(entries) == len(paths):
            splits = split_all([(one.path, text) for one, text in waiting.items()])
            for (one, text), parts in zip(waiting.items(), splits, strict=True):
                _lay_out(one, text, parts)
            waiting, size = {}, 0
    return entries


def _lay_out(entry: FileEntry, source: bytes, parts: Split) -> None:
    ranges, line, counted_to = [], 1, 0
    for start, end, declaration in parts.passages:
        line, counted_to = line + source.count(b"\n", counted_to, start), start
        ranges.append((start, end, line, line + source.count(b"\n", start, end), declaration))
    symbols = [one[: len(Symbol._fields)] for one in parts.declarations]
    entry.passages, entry.layout = len(ranges), msgpack.packb((ranges, symbols))
    entry.failure = entry.failure or parts.failure


class SourceFile:
    """An entry's file, read when its text is first needed."""

    def __init__(self, root: str, entry: FileEntry) -> None:
        self._root, self.entry = root, entry

    @cached_property
    def _layout(self) -> Any:
        return msgpack.unpackb(self.entry.layout, use_list=False)

    @cached_property
    def ranges(self) -> tuple[tuple[int, int, int, int, int], ...]:
        """Each passage's first byte and end, first and last line, and declaration's number or -1."""
        return tuple(self._layout[0])

    @cached_property
    def declarations(self) -> tuple[tuple[Any, ...], ...]:
        """The fields of a `Symbol` for each, in order. Some have no name."""
        return tuple(self._layout[1])

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [Symbol._make(row) for row in self.declarations if row[0]]

    def declaring(self, name: str) -> list[Symbol]:
        return [Symbol._make(row) for row in self.declarations if row[0] == name]

    def symbol_of(self, passage: int) -> Symbol:
        """What a passage shows. For lines between declarations, that has no name and no kind."""
        _, _, first, last, declaration = self.ranges[passage]
        return Symbol._make(self.declarations[declaration] if declaration >= 0 else ("", "", "", first, last))

    @cached_property
    def source(self) -> bytes:
        """Empty if the file was edited a moment ago. The next search then reads it again."""
        if not self.entry.size:
            return b""
        if source := self.entry.read_if_same(self._root):
            return source
        source, failure = walking.read(self._root, self.entry.path)
        if failure.startswith(walking.UNREADABLE):
            raise InputError(f"{self.entry.path}: {failure}; try again")
        if self.entry.describes(source):
            return source
        self.entry.stamp, self.entry.digest = UNSETTLED, 0
        return b""

    def text(self, passage: int) -> str:
        start, end = self.ranges[passage][:2]
        return self.source[start:end].decode(errors="replace")

    def match(self, passage: int, score: float, exact: bool = False, extent: Extent | None = None) -> Match:
        """:param extent: bytes that it must show, although they reach outside the passage."""
        symbol = self.symbol_of(passage)
        last = self._last_shown(passage, symbol, exact)
        (start, _, line, _, _), end = self.ranges[passage], self.ranges[last][1]
        if extent:
            start, end = min(start, extent[0]), max(end, extent[1])
            line = self.source.count(b"\n", 0, start) + 1
        text = (walking.indent_before(self.source, start) or b"") + self.source[start:end]
        lines = line, line + text.count(b"\n")
        shown = text.decode(errors="replace")
        return Match(self.entry.path, *lines, score, shown, symbol.name, symbol.container, exact)

    def passage_at(self, line: int, name: str = "") -> int:
        """The passage that holds a line, or else the nearest. Of several, the one with this name."""
        distances = [max(first - line, line - last, 0) for _, _, first, last, _ in self.ranges]
        least = min(distances)
        nearest = [number for number, distance in enumerate(distances) if distance == least]
        return min(nearest, key=lambda number: bool(name) and self.symbol_of(number).name != name)

    def _last_shown(self, passage: int, symbol: Symbol, exact: bool) -> int:
        """A result's last passage. The head of a type or section runs on over its first lines."""
        _, _, first_line, last_line, _ = self.ranges[passage]
        is_head = first_line <= symbol.start_line <= last_line < symbol.end_line
        says_little = last_line - first_line < BARE_HEAD_LINES or symbol.kind in ("key", "block")
        last, stop = passage, min(symbol.end_line, symbol.start_line + WINDOW_LINES)
        while (
            is_head
            and (exact or says_little)
            and last + 1 < len(self.ranges)
            and self.ranges[last + 1][3] <= stop
        ):
            last += 1
        return last
