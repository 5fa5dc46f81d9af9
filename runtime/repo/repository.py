"""`Repository`: search a folder as it is now."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from numbers import Integral

from formats.errors import InputError, brief
from formats.files import FilePath
from runtime.catalog import check_search
from runtime.hints.ranker import Ranker
from runtime.loading import DEFAULT_LEXICON, lexicon_for, resolve
from runtime.model import Model
from runtime.repo import walking
from runtime.repo.entries import KINDS, Match, SourceFile, Symbol
from runtime.repo.exact import exact_spots
from runtime.repo.filters import Filter, Texts
from runtime.repo.locking import ForkSafeLock
from runtime.repo.queries import ParsedQuery
from runtime.repo.ranking import Ranking, Spot
from runtime.repo.survey import Survey
from runtime.repo.tracking import Tracker

MAX_QUERY_CHARACTERS = 100_000
MAX_RESULTS = 200


class Repository:
    """Every call first catches up with the files, so none is stale. Threads may share it.

    :param model: a bundled name, a path, or a loaded ranker or encoder. One without coefficients for files
        ranks passages, and the bundled model's coefficients rank the files.
    :param lexicon: translates queries and comments in other languages. None turns that off.
    :param early_survey: for a process that searches once, from `start_survey`. The first search uses it,
        and no folder is watched.
    """

    def __init__(
        self,
        folder: FilePath,
        model: Model | FilePath = "code",
        *,
        lexicon: Model | FilePath | None = DEFAULT_LEXICON,
        early_survey: Callable[[], Survey] | None = None,
    ) -> None:
        self.root = walking.resolve_root(folder)
        loaded = resolve(model, ["ranker", "encoder"])
        self.file_coefficients = file_coefficients(loaded)
        self.lexicon = lexicon_for(loaded, lexicon)
        self._tracker = Tracker(self.root, loaded, self.lexicon, early_survey)
        self._lock = ForkSafeLock()

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        paths: Texts = None,
        languages: Texts = None,
        content: str | None = None,
    ) -> list[Match]:
        """The passages that best answer a question, name, message or place, up to `MAX_RESULTS` of them.

        :param paths: globs, of which a path must match one, and none that starts with `!`.
        :param content: "code", "tests" or "docs".
        """
        query = check_search(query, limit, MAX_QUERY_CHARACTERS)
        if not query.strip():
            raise InputError("the query is blank; describe the code to find")
        wanted = Filter.checked(self.root, paths, languages, content)
        with self._lock():
            ranking = self._ranking(query, wanted)
            spots = ranking.spots(exact_spots(ranking))
            return list(islice(_matches(spots, ranking.open, set()), min(limit, MAX_RESULTS)))

    def similar(
        self,
        path: FilePath,
        line: int,
        limit: int = 10,
        *,
        paths: Texts = None,
        languages: Texts = None,
        content: str | None = None,
    ) -> list[Match]:
        """The passages most like the one that holds this line. Source code and its own kind come first."""
        check_search("", limit, 0)
        if not isinstance(line, Integral):
            raise InputError(f"line is {brief(line)}; expected a whole number from 1")
        wanted = Filter.checked(self.root, paths, languages, content)
        with self._lock():
            self._tracker.refresh()
            file = self._open(slot := self._slot(path))
            passage = file.passage_at(line) if file.ranges else -1
            if passage < 0 or not (origin := file.match(passage, 0.0)).start_line <= line <= origin.end_line:
                raise InputError(f"{brief(path)} has no code on line {line}; give a line inside a function")
            spots = self._like(origin.text[:MAX_QUERY_CHARACTERS], file.entry.kind, wanted)
            return list(islice(_matches(spots, self._open, {(slot, passage)}), min(limit, MAX_RESULTS)))

    def outline(self, path: FilePath) -> list[Symbol]:
        """What a file declares, in order: its types, functions and constants, or its headings."""
        with self._lock():
            self._tracker.refresh()
            return self._open(self._slot(path)).symbols

    def skipped(self) -> list[tuple[str, str]]:
        """Each text file that is too large, or could not be read or wholly parsed, and the reason.

        What is ignored or secret is not named. A file that only its parser failed on is still searched.
        """
        with self._lock():
            self._tracker.refresh()
            entries = self._tracker.index.files.contents().values()
            return sorted((entry.path, entry.failure) for entry in entries if entry.failure)

    def file_features(self, query: str) -> tuple[list[str], "memoryview[float]"]:
        """For the trainer: the files that a search chooses among, and their features, row after row."""
        with self._lock():
            ranking = self._ranking(query, Filter((), (), None))
            return [ranking.path(file) for _, file, _ in ranking.candidates], ranking.scorer.features()

    def _ranking(self, query: str, wanted: Filter) -> Ranking:
        self._tracker.refresh()
        index, parsed = self._tracker.index, ParsedQuery(query, self.lexicon)
        return Ranking(self.root, index.files, parsed, index.allowed(wanted), self.file_coefficients)

    def _like(self, text: str, kind: int, wanted: Filter) -> Iterator[tuple[Spot, float]]:
        engine, allowed = self._tracker.index.files.engine, self._tracker.index.allowed(wanted)
        first = {KINDS["source"], KINDS["header"], kind}
        for kinds in (first, set(KINDS.values()) - first):
            mask = engine.scorer.passage_mask(allowed.translate(bytes(one in kinds for one in range(256))))
            for slot, score in engine.pipeline.order(text, MAX_RESULTS + 1, mask).items():
                yield engine.scorer.locate(slot), score

    def _open(self, slot: int) -> SourceFile:
        return SourceFile(self.root, self._tracker.index.files.records[slot])

    def _slot(self, path: FilePath) -> int:
        # Only listed files are ever opened, which keeps a caller inside the folder and away from secrets.
        files = self._tracker.index.files
        listed = walking.path_below(self.root, path) if isinstance(path, str | os.PathLike) else None
        if listed is None or (slot := files.slot_of.get(listed)) is None:
            raise InputError(
                f"{brief(path)} is not a searched file: it is missing, outside the folder, empty, ignored "
                "or secret. Give a path as search results show it"
            )
        if (entry := files.records[slot]).failure and not entry.size:
            raise InputError(f"{brief(path)} is not a searched file: {entry.failure}")
        return slot


def file_coefficients(model: Model) -> dict[str, float]:
    """A model's own or, since no feature of a file depends on the scale of its scores, the bundled one's."""
    if isinstance(model, Ranker) and model.file_coefficients:
        return model.file_coefficients
    return Ranker.serving(resolve("code", ["ranker", "encoder"])).file_coefficients


def _matches(
    spots: Iterable[tuple[Spot, float]], open_file: Callable[[int], SourceFile], shown: set[Spot]
) -> Iterator[Match]:
    """Each passage once, with scores that never rise."""
    ceiling = math.inf
    for spot, score in spots:
        if spot not in shown and (file := open_file(spot[0])).source:
            shown.add(spot)
            ceiling = min(ceiling, score)
            yield file.match(spot[1], ceiling)
