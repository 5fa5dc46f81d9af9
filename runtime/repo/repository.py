"""`Repository`: search a folder as it is now."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import compress, islice, takewhile
from numbers import Integral

from formats.errors import FormatError, InputError, brief
from formats.files import FilePath
from runtime.catalog import check_search
from runtime.hints.ranker import Ranker
from runtime.loading import DEFAULT_LEXICON, lexicon_for, resolve
from runtime.model import Model
from runtime.repo import references, walking
from runtime.repo.budgets import MAX_RESULTS, checked_tokens
from runtime.repo.candidates import TreePassages
from runtime.repo.entries import KINDS, Extent, Match, Symbol
from runtime.repo.features import LONG, SETS
from runtime.repo.filters import Filter, Texts
from runtime.repo.history import History
from runtime.repo.locking import ForkSafeLock
from runtime.repo.ranking import Coefficients, Ranking
from runtime.repo.references import Reference
from runtime.repo.snapshot import Snapshot
from runtime.repo.survey import Survey
from runtime.repo.tracking import Tracker
from runtime.repo.tree import Tree
from runtime.search.names import holds
from runtime.search.query import ParsedQuery
from runtime.search.stages import search

MAX_QUERY_CHARACTERS = 100_000
EVERYTHING = Filter((), (), None)


class Repository:
    """Every call first catches up with the files, so none is stale. Threads may share it.

    :param model: a bundled name, a path, or a loaded ranker or encoder. Any set of coefficients that it
        lacks is the bundled model's.
    :param lexicon: translates queries and comments in other languages. None turns that off.
    :param cache: False keeps the index in memory alone.
    :param early_survey: for a process that searches once, from `start_survey`. The first search uses it,
        and no folder is watched.
    """

    def __init__(
        self,
        folder: FilePath,
        model: Model | FilePath = "code",
        *,
        lexicon: Model | FilePath | None = DEFAULT_LEXICON,
        cache: bool = True,
        early_survey: Callable[[], Survey] | None = None,
    ) -> None:
        self.root = walking.resolve_root(folder)
        loaded = resolve(model, ["ranker", "encoder"])
        self.coefficients = coefficients_of(loaded)
        self.lexicon = lexicon_for(loaded, lexicon)
        self._tracker = Tracker(self.root, loaded, self.lexicon, early_survey, cache)
        self._history = History(self.root, loaded, self.lexicon, cache)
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

        A query that is wholly in quotes gives exact matches alone.

        :param paths: globs, of which a path must match one, and none that starts with `!`.
        :param content: "code", "tests", "docs" or "config".
        """
        query = check_search(query, limit, MAX_QUERY_CHARACTERS)
        if not query.strip():
            raise InputError("the query is blank; describe the code to find")
        wanted = Filter.checked(self.root, paths, languages, content)
        with self._lock():
            with self._history.loading():
                tree = self._tree(wanted)
            extents: dict[int, Extent] = {}
            found = search(
                query,
                self.lexicon,
                lambda parsed: TreePassages(parsed, tree, self._rank(tree, parsed), extents),
            )
            asked = ParsedQuery(query, None)
            if asked.is_quoted:
                found = takewhile(lambda one: one[2], found)
            return _page(_unrepeated(_matches(tree, found, extents), asked.bare), limit)

    def references(
        self, name: str, *, paths: Texts = None, languages: Texts = None, content: str | None = None
    ) -> list[Reference]:
        """Every line that holds a name as a whole word: definitions first, then calls in source code.

        `Ledger.post` gives the lines that hold `post`, those that agree with `Ledger` first.
        Names may be joined by a bar.
        """
        names = references.checked_names(name)
        wanted = Filter.checked(self.root, paths, languages, content)
        with self._lock():
            return references.ranked(self._tree(wanted), names)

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
            tree = self._tree(wanted)
            file = tree.open(slot := self._slot(path))
            passage = file.passage_at(line) if file.ranges else -1
            if passage < 0 or not (origin := file.match(passage, 0.0)).start_line <= line <= origin.end_line:
                raise InputError(f"{brief(path)} has no code on line {line}; give a line inside a function")
            own = tree.layout.head(tree.layout.passages(slot)[passage])
            like = _like(tree, origin.text[:MAX_QUERY_CHARACTERS], file.entry.kind, own)
            return _page(_matches(tree, like, {}), limit)

    def outline(self, path: FilePath) -> list[Symbol]:
        """What a file declares, in order: its types, functions and constants, or its headings."""
        with self._lock():
            return self._tree(EVERYTHING).open(self._slot(path)).symbols

    def map(self, folder: FilePath = ".", tokens: int = 1000) -> str:
        """A first look at a folder: what to read first, its folders, and its most used declarations."""
        from runtime.repo.overview import overview

        tokens = checked_tokens(tokens)
        below = walking.path_below(self.root, folder) if isinstance(folder, str | os.PathLike) else None
        with self._lock():
            text = "" if below is None else overview(self._tree(EVERYTHING), below, tokens)
        if not text:
            raise InputError(
                f"{brief(folder)} is not a folder with searched files: it is missing, outside the folder, "
                "empty or ignored. Give a path as search results show it"
            )
        return text

    def skipped(self) -> list[tuple[str, str]]:
        """Each text file that is too large, or could not be read or wholly parsed, and the reason.

        What is ignored or secret is not named. A file that only its parser failed on is still searched.
        """
        with self._lock():
            self._tracker.refresh()
            entries = self._tracker.index.files.contents().values()
            return sorted((entry.path, entry.failure) for entry in entries if entry.failure)

    def last_seen(
        self, *, paths: Texts = None, languages: Texts = None, content: str | None = None
    ) -> Snapshot:
        """For the commands and the server: the files as the last call saw them, to show its answer with."""
        wanted = Filter.checked(self.root, paths, languages, content)
        with self._lock():
            index = self._tracker.index
            return Snapshot(self.root, list(compress(index.files.records, index.allowed(wanted))))

    def measure(self, query: str) -> tuple[Tree, Ranking]:
        """For the trainer: what a search chooses among, with its features. It holds until a file changes."""
        with self._lock():
            tree = self._tree(EVERYTHING)
            return tree, self._rank(tree, ParsedQuery(query, self.lexicon))

    def _tree(self, wanted: Filter) -> Tree:
        self._tracker.refresh()
        return Tree(self.root, self._tracker.index.files, self._tracker.index.allowed(wanted))

    def _rank(self, tree: Tree, query: ParsedQuery) -> Ranking:
        self._history.refresh()
        return Ranking(tree, query, self._history, self.coefficients)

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


def coefficients_of(model: Model) -> Coefficients:
    """A model's own or, since no feature depends on the scale of its passages' scores, the bundled one's."""
    own = model.repository_coefficients if isinstance(model, Ranker) else {}
    for name, coefficients in own.items():
        if unknown := {feature.removeprefix(LONG) for feature in coefficients}.difference(SETS[name]):
            raise FormatError(
                f"{model.source or 'the model'} weighs {brief(min(unknown))} in {name!r}, "
                "which this release does not measure; upgrade riido-hints"
            )
    if own.keys() == SETS.keys():
        return own
    bundled = Ranker.serving(resolve("code", ["ranker", "encoder"])).repository_coefficients
    return {name: bundled[name] | own.get(name, {}) for name in SETS}


def _like(tree: Tree, text: str, kind: int, own: int) -> Iterator[tuple[int, float, bool]]:
    """Each function once, but for that which starts at slot `own`. Scores never rise."""
    first, shown, ceiling = {KINDS["source"], KINDS["header"], kind}, {own}, math.inf
    for kinds in (first, set(KINDS.values()) - first):
        mask = tree.layout.mask(tree.kinds.translate(bytes(one in kinds for one in range(256))))
        for slot, score in tree.engine.passages.top([text], MAX_RESULTS + 1, mask)[0].items():
            if (head := tree.layout.head(slot)) not in shown:
                shown.add(head)
                yield slot, (ceiling := min(ceiling, score)), False


def _matches(
    tree: Tree, found: Iterable[tuple[int, float, bool]], extents: dict[int, Extent]
) -> Iterator[Match]:
    for slot, score, exact in found:
        file, passage = tree.locate(slot)
        if file.source:
            yield file.match(passage, score, exact, extents.get(slot))


def _unrepeated(matches: Iterable[Match], text: str) -> Iterator[Match]:
    """Windows of lines overlap. One that holds the text only where an earlier one showed it adds nothing."""
    shown: dict[tuple[str, str], set[int]] = defaultdict(set)
    for match in matches:
        if match.exact:
            lines, known = (
                dict(enumerate(match.text.split("\n"), match.start_line)),
                shown[match.path, match.name],
            )
            if not known.isdisjoint(lines):
                holding = {number for number, line in lines.items() if holds(line, text)}
                if holding and holding <= known:
                    continue
            known.update(lines)
        yield match


def _page(matches: Iterable[Match], limit: int) -> list[Match]:
    return list(islice(matches, min(limit, MAX_RESULTS)))
