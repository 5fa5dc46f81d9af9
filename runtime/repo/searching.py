"""`Repository`: search a folder as it is now."""

import os
import re
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from formats.errors import InputError, brief
from formats.files import FilePath
from runtime.catalog import check_search
from runtime.loading import resolve
from runtime.model import Model
from runtime.repo import walking
from runtime.repo.entries import GENERATED, PLAIN, TEST, Entry
from runtime.repo.survey import Survey, survey
from runtime.repo.tracking import Tracker

MAX_QUERY_CHARACTERS = 10_000
# Every search ranks this many passages of each role, so that its pages are cuts of one list.
MAX_RESULTS = 200
# What a passage loses for its file's role, as a share of the spread of the best scores. A ranker's
# scores have no fixed unit, so a fixed amount would suit only one model.
HANDICAPS = {PLAIN: 0.0, TEST: 0.35, GENERATED: 0.5}

_ASKS_FOR_TESTS = re.compile(r"(?<![a-z])(?:[Tt]est(?:s|ed|ing)?|[Bb]enchmarks?|[Ff]ixtures?)(?![a-z])")


class Match(NamedTuple):
    """A passage. Its path is relative to the repository, and its lines count from 1, both included."""

    path: str
    start_line: int
    end_line: int
    score: float
    text: str

    def overlaps(self, other: "Match") -> bool:
        return (
            self.path == other.path
            and self.start_line <= other.end_line
            and other.start_line <= self.end_line
        )


class Repository:
    """Every search first catches up with the files, so none is stale. Threads may share it.

    :param early_survey: for a process that searches once, from `start_survey`. The first search uses it,
        and the cache is mapped instead of read.
    """

    def __init__(
        self,
        folder: FilePath,
        model: Model | FilePath = "code",
        *,
        early_survey: Callable[[], Survey] | None = None,
    ) -> None:
        self.root = walking.resolve_root(folder)
        self._tracker = Tracker(
            self.root, resolve(model, ["ranker", "encoder"]), mapped=early_survey is not None
        )
        self._early_survey = early_survey
        self._lock = threading.Lock()

    def search(self, query: str, limit: int = 10) -> list[Match]:
        """The passages that best answer a question or description, up to `MAX_RESULTS` of them."""
        check_search(query, limit, MAX_QUERY_CHARACTERS)
        if not query.strip():
            raise InputError("the query is blank; describe the code to find")
        handicaps = HANDICAPS | {TEST: 0.0} if _ASKS_FOR_TESTS.search(query) else HANDICAPS
        with self._lock:
            self._refresh()
            return list(islice(self._matches(query, handicaps, []), min(limit, MAX_RESULTS)))

    def similar(self, path: str, line: int, limit: int = 10) -> list[Match]:
        """The passages most like the one that holds this line, apart from itself."""
        check_search(path, limit, MAX_QUERY_CHARACTERS)
        with self._lock:
            self._refresh()
            origin = self._passage_at(path, line)
            handicaps = HANDICAPS | {self._entry(path).role: 0.0}
            matches = self._matches(origin.text[:MAX_QUERY_CHARACTERS], handicaps, [origin])
            return list(islice(matches, min(limit, MAX_RESULTS)))

    def _refresh(self) -> None:
        early, self._early_survey = self._early_survey, None
        self._tracker.refresh(early() if early else survey(self.root))

    def _matches(self, query: str, handicaps: dict[int, float], shown: list[Match]) -> Iterator[Match]:
        by_role = {role: self._tracker.index.passages(query, MAX_RESULTS, role) for role in handicaps}
        best = sorted((score for found in by_role.values() for score, _, _ in found), reverse=True)[
            :MAX_RESULTS
        ]
        spread = max(best[0] - best[-1], abs(best[0]) / 4) if best else 0.0
        ranked = sorted(
            (handicaps[role] * spread - score, path, number)
            for role, found in by_role.items()
            for score, path, number in found
        )
        for loss, path, number in ranked:
            for match in self._read(self._entry(path), slice(number, number + 1), -loss):
                if not any(map(match.overlaps, shown)):
                    shown.append(match)
                    yield match

    def _entry(self, path: str) -> Entry:
        # Only listed files are ever opened, which keeps a caller inside the folder and away from secrets.
        listed = os.path.relpath(os.path.join(self.root, path), self.root).replace(os.sep, "/")
        if not (entry := self._tracker.index.get(listed)):
            raise InputError(f"{brief(path)} is not a searched file; give a path as search results show it")
        return entry

    def _passage_at(self, path: str, line: int) -> Match:
        for passage in self._read(self._entry(path), slice(None), 0.0):
            if passage.start_line <= line <= passage.end_line:
                return passage
        raise InputError(f"{brief(path)} has no code on line {line}; give a line inside a function")

    def _read(self, entry: Entry, numbers: slice, score: float) -> Iterator[Match]:
        """Some of a file's passages, or none if it has changed during this very search."""
        source = walking.read_source(self.root, entry.path)
        line, counted_to = 1, 0
        for start, end in entry.ranges()[numbers] if entry.describes(source) else ():
            line += source.count(b"\n", counted_to, start)
            counted_to = start
            indent = walking.indent_before(source, start) or b""
            text = (indent + source[start:end]).decode(errors="replace")
            yield Match(entry.path, line, line + text.count("\n"), score, text)
