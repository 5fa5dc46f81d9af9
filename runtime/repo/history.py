"""A repository's recent commits as a search sees them: which are like a query, and what they changed."""

import contextlib
import os
import re
import threading
from array import array
from collections import Counter
from collections.abc import Iterator, MutableSequence
from functools import cached_property
from itertools import chain
from typing import Any, Self

import msgpack

from formats.errors import FormatError
from formats.saved_index import Sections
from runtime.encoder.model import Encoder
from runtime.hints.ranker import Ranker
from runtime.hints.ranking_kernel import RankerEngine
from runtime.lexicon.model import Lexicon
from runtime.repo import commits, compaction_kernel, git
from runtime.repo.cache import CacheFile
from runtime.repo.compact import CompactCatalog, CompactEngine, compressed
from runtime.slots import Slots

MAX_COMMITS = 10_000
MAX_MESSAGE_CHARACTERS = 500
MAX_CHANGED_FILES = 30  # A sweeping change says nothing about any one file.
WINDOWS = (50, 500, MAX_COMMITS)  # of the newest commits, in which a file's changes are counted

Commit = tuple[str, tuple[str, ...]]  # a message, and the paths that it changed

_CHANGES = re.compile(rb"([0-9a-f]+)\0((?::[^\0]*\0[^\0]*\0)*)")


class History:
    """Empty for a plain folder, and wherever Git cannot read the commits."""

    def __init__(self, root: str, model: Ranker | Encoder, lexicon: Lexicon | None, is_cached: bool) -> None:
        self._root, self._prefix, self._index = root, "", CommitIndex(model, lexicon)
        self._model, self._lexicon, self._is_cached, self._is_new = model, lexicon, is_cached, True

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """The first time, read the commits in a thread while the caller does other work."""
        if not self._is_new:
            yield
            return
        self._is_new, thread = False, threading.Thread(target=self._try_refresh)
        thread.start()
        try:
            yield
        finally:
            thread.join()

    def refresh(self) -> None:
        """Only a move of HEAD starts Git."""
        top = git.find_top(self._root)
        self._prefix = (
            f"{os.path.relpath(self._root, top)}/".replace(os.sep, "/").removeprefix("./") if top else ""
        )
        stamp = ""
        try:
            stamp = _head_stamp(top) if top else ""
            if top and stamp != self._index.stamp:
                self._catch_up(top, stamp)
            elif stamp != self._index.stamp:
                self._index.follow(stamp, [], {})
        except git.GitError:
            self._index.follow(stamp, [], {})  # not saved, so that the next process tries again

    def _try_refresh(self) -> None:
        with contextlib.suppress(Exception):  # The next `refresh` raises it, in the caller's thread.
            self.refresh()

    def _catch_up(self, top: str, stamp: str) -> None:
        """A work tree has one file for all its folders, and starts it from another work tree's."""
        file = CacheFile(top, self._model, self._lexicon, "history") if self._is_cached else None
        if file and not self._index:
            self._index = file.open(CommitIndex) or file.open_twin(CommitIndex) or self._index
        if stamp == self._index.stamp:
            return
        wanted, authors = commits.newest(top, "HEAD", MAX_COMMITS)
        missing = [commit for commit in wanted if commit not in self._index]
        self._index.follow(stamp, wanted, _read(top, missing, authors) if missing else {})
        if file:
            file.save(self._index)

    def like(self, text: str, count: int) -> Iterator[tuple[float, list[str]]]:
        """The score and changed paths of the commits whose messages are most like a text."""
        slots = self._index.commits
        for slot, score in slots.engine.messages.top([text], count, None)[0].items():
            paths = slots.records[slot][1]
            yield score, [path[len(self._prefix) :] for path in paths if path.startswith(self._prefix)]

    def changes(self, path: str) -> list[int]:
        """How many of the newest commits changed a file, for each of WINDOWS."""
        return [counts[self._prefix + path] for counts in self._index.change_counts]


class CommitEngine(CompactEngine):
    def __init__(self, model: Ranker | Encoder, lexicon: Lexicon | None) -> None:
        self.messages = RankerEngine(Ranker.serving(model), lexicon)
        compaction_kernel.pack_passages(self.messages)

    def index(self, records: list[Commit], places: MutableSequence[int]) -> None:
        if thread := self.messages.append([message for message, _ in records], places, [""] * len(records)):
            thread.join()

    def copy(
        self, source: Self, slots: "array[int]", records: list[Commit], places: MutableSequence[int]
    ) -> None:
        compaction_kernel.copy_passages(self.messages, source.messages, slots, places)

    def discard(self, slot: int) -> None:
        self.messages.discard(slot)

    def sections(self) -> dict[str, Any]:
        return compressed(self.messages.sections())

    def restore(self, saved: Sections, records: list[Commit], places: MutableSequence[int]) -> None:
        self.messages.restore(saved, len(records), places)


class CommitIndex(CompactCatalog[Commit, CommitEngine]):
    """Commits by id, the newest first.

    :ivar stamp: says where HEAD was when they were read.
    """

    _kind = "history"

    def __init__(self, model: Ranker | Encoder, lexicon: Lexicon | None) -> None:
        self.stamp = ""
        super().__init__({"model": model, "lexicon": lexicon})

    @property
    def commits(self) -> Slots[Commit, CommitEngine]:
        return self._current()

    def follow(self, stamp: str, wanted: list[str], fresh: dict[str, Commit]) -> None:
        """Hold just the `wanted` commits, which come newest first. `fresh` has those that are missing."""
        self.stamp = ""
        vars(self).pop("change_counts", None)
        if fresh:
            self._put(fresh)
        self.arrange(wanted)
        self.stamp = stamp

    @cached_property
    def change_counts(self) -> list[Counter[str]]:
        changed = [paths for _, paths in self._current().records]
        return [Counter(chain.from_iterable(changed[:size])) for size in WINDOWS]

    def _new_engine(self) -> CommitEngine:
        return CommitEngine(**self._models)

    def _pack(self, records: list[Commit]) -> dict[str, Any]:
        return compressed({"commits": msgpack.packb((self.stamp, records), unicode_errors="surrogateescape")})

    def _unpack(self, saved: Sections) -> list[Commit]:
        try:
            packed = saved.take("commits", "B")
            self.stamp, records = msgpack.unpackb(packed, use_list=False, unicode_errors="surrogateescape")
            return list(records)
        except (ValueError, TypeError) as error:
            raise FormatError(f"its list of commits is damaged ({error})") from None


def _read(top: str, ids: list[str], authors: set[str]) -> dict[str, Commit]:
    listing = git.read(
        top, "diff-tree", "--stdin", "-r", "-z", "--no-renames", stdin="\n".join([*ids, ""]).encode()
    )
    changed = {
        commit.decode(): tuple(os.fsdecode(changes).split("\0")[1::2])
        for commit, changes in _CHANGES.findall(listing)
        if changes.count(b"\0") <= 2 * MAX_CHANGED_FILES
    }
    return dict.fromkeys(ids, ("", ())) | {
        one.commit: (f"{one.subject}\n{one.body}"[:MAX_MESSAGE_CHARACTERS], changed[one.commit])
        for one in commits.messages(top, ids, authors)
        if one.commit in changed
    }


def _head_stamp(top: str) -> str:
    """Differs whenever HEAD may name other commits. Git replaces each of these files by rename."""
    own, common = git.folders_of(top)
    head, stamps = git.first_line(os.path.join(own, "HEAD")) or b"", []
    branch = os.fsdecode(head.removeprefix(b"ref:").strip())
    for folder, name in [(own, "reftable/tables.list")] + [
        (common, name) for name in ("packed-refs", "reftable/tables.list", "shallow")
    ]:
        with contextlib.suppress(OSError):
            status = os.stat(os.path.join(folder, name))
            stamps.append((status.st_ino, status.st_mtime_ns, status.st_size))
    tip = (
        git.first_line(os.path.join(common, branch))
        if re.fullmatch(r"refs(?:/[^./\0][^/\0]*)+", branch)
        else None
    )
    return ascii([own, head, tip, stamps])
