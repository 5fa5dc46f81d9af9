"""Orders a tree's passages in four steps, each scored by its own set of coefficients.

Cheap signals make a shortlist of files. Those are measured as files. The functions of the best are measured.
Then each function becomes a result, which weighs its file and its own chance against repeating a file.
"""

import math
import os
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from runtime.repo.clues import Clues
from runtime.repo.features import FILE_FEATURES, LONG, SETS
from runtime.repo.functions_kernel import measure_functions
from runtime.repo.history import History
from runtime.repo.tree import Tree
from runtime.search.query import STOP_WORDS, ParsedQuery
from runtime.search.scores_kernel import weigh
from runtime.text.analysers import NEWEST

HITS = 100
LEADING_FILES = 20
RESULTS_A_FILE = 10  # that compete with other files' results; the rest follow them all
# A query counts as short up to the first number of words, and as long from the second.
SHORT_WORDS, LONG_WORDS = 10, 200
# A result shows each part with this chance to be the answer, within so many lines for a long query.
SHOWN_CHANCE, SHOWN_LINES = 0.02, 200

Coefficients = Mapping[str, Mapping[str, float]]  # a set for each of `features.SETS`

_CHANGES, _SIBLINGS = map(FILE_FEATURES.index, ["changes_in_50", "siblings"])


class ScoredFile(NamedTuple):
    """One of the leading files, with its passages that show evidence.

    :ivar kind: 0 for source code.
    :ivar heads: for each passage, the first slot of its function.
    """

    score: float
    kind: int
    slots: Sequence[int]
    heads: Sequence[int]
    scores: Sequence[float]


class Ranking:
    """:ivar length: from 0 for a short query to 1 for a long one.

    :ivar files: the shortlist, with its `file_rows` and `file_scores`.
    :ivar function_rows: the rows of each of the `leading` files' passages.
    :ivar shown_parts: for a result that shows more than its best part, the slots of its first and last.
    """

    def __init__(self, tree: Tree, query: ParsedQuery, history: History, coefficients: Coefficients) -> None:
        self._tree, self._coefficients = tree, coefficients
        words = max(len(query.text.split()), 1)
        self.length = min(max(math.log(words / SHORT_WORDS) / math.log(LONG_WORDS / SHORT_WORDS), 0), 1)
        self.files: list[int] = []
        self.file_rows: Sequence[float] = array("f")
        self.file_scores: dict[int, float] = {}
        self.leading: dict[int, ScoredFile] = {}
        self.function_rows: dict[int, Sequence[float]] = {}
        self.best_passages: dict[int, int] = {}
        self.shown_parts: dict[int, tuple[int, int]] = {}
        self._text, subject = query.text, query.subject
        hits = self._hits(self._text, HITS)
        if not hits:  # Words that the repository lacks may have outweighed the rest.
            self._text = subject = _known_words(tree, query)
            hits = self._hits(self._text, HITS)
        if hits:
            self._measure(query, subject, history, hits)

    def results(self) -> Iterator[tuple[int, float]]:
        """Each function once, by the slot of its best part. Scores never rise."""
        slots, rows = result_rows(list(self.leading.values()))
        scored = sorted(
            zip(slots, weigh(rows, self._weights("results")), strict=True), key=lambda one: -one[1]
        )
        for slot, chance in _likely(scored, SHOWN_CHANCE) if self.length else ():
            self._widen(slot, chance)
        shown, last = set(), scored[-1][1] if scored else 0.0
        for slot, score in chain(scored, ((slot, last) for slot in self._others())):
            if (head := self._tree.layout.head(slot)) not in shown:
                shown.add(head)
                yield slot, score

    def _measure(self, query: ParsedQuery, subject_text: str, history: History, hits: list[int]) -> None:
        tree, engine, measurer = self._tree, self._tree.engine, self._tree.engine.measurer
        is_whole = subject_text == self._text
        clues = Clues(tree, query, history, hits)
        whole = engine.passages.ask(self._text)
        subject = whole if is_whole else engine.passages.ask(subject_text)

        measurer.begin(whole, subject)
        clues.credit_files()
        kinds = engine.kind_rows(subject_text)
        self.files = measurer.shortlist(tree.kinds, kinds, self._weights("shortlist"))

        rows, best = measurer.measure(
            self.files, kinds, {tree.layout.file(slot): slot for slot in reversed(hits)}
        )
        _count(tree, history, self.files, rows)
        scored = zip(self.files, weigh(rows, self._weights("files")), strict=True)
        self.file_scores = dict(sorted(scored, key=lambda one: (-one[1], tree.path(one[0]))))
        self.file_rows, self.best_passages = rows, dict(zip(self.files, best, strict=True))

        leading, weights = list(self.file_scores)[:LEADING_FILES], self._weights("functions")
        found, owners = clues.of_functions(leading), clues.owners()
        for file in leading:
            score, kind = self.file_scores[file], 0 if tree.is_source(file) else tree.kinds[file]
            slots, rows = measure_functions(measurer, file, score, self.best_passages[file], found, owners)
            self.leading[file] = ScoredFile(
                score, kind, slots, list(map(tree.layout.head, slots)), weigh(rows, weights)
            )
            self.function_rows[file] = rows
        engine.passages.release(whole, subject)

    def _widen(self, best: int, chance: float) -> None:
        layout, first, last = self._tree.layout, best, best
        file, head = self.leading[layout.file(best)], layout.head(best)
        parts = [
            (slot, score)
            for slot, own, score in zip(file.slots, file.heads, file.scores, strict=True)
            if own == head
        ]
        for slot, _ in _likely(parts, SHOWN_CHANCE / chance):
            if self._tree.lines(min(first, slot), max(last, slot)) <= SHOWN_LINES * self.length:
                first, last = min(first, slot), max(last, slot)
        if first < last:
            self.shown_parts[best] = first, last

    def _others(self) -> Iterator[int]:
        """The rest of the shortlist, of the leading files' passages, and of the hits."""
        yield from (self.best_passages[file] for file in list(self.file_scores)[LEADING_FILES:])
        passages = (
            pair for file in self.leading.values() for pair in zip(file.scores, file.slots, strict=True)
        )
        yield from (slot for _, slot in sorted(passages, key=lambda one: -one[0]))
        yield from self._hits(self._text, 3 * HITS)

    def _hits(self, text: str, limit: int) -> list[int]:
        return list(self._tree.engine.passages.top([text], limit, self._tree.mask)[0])

    def _weights(self, name: str) -> "array[float]":
        return weights(self._coefficients, name, self.length)


def weights(coefficients: Coefficients, name: str, length: float) -> "array[float]":
    """One set, in the order of its features, for a query of this length."""
    get = coefficients[name].get
    return array("d", [get(feature, 0) + length * get(LONG + feature, 0) for feature in SETS[name]])


def result_rows(files: list[ScoredFile]) -> tuple[list[int], "array[float]"]:
    """For the best functions of these files, which come best first: the best part's slot, and a row."""
    slots, rows, kinds = [], array("f"), Counter[int]()
    for file in files:
        order = sorted(range(len(file.slots)), key=file.scores.__getitem__, reverse=True)
        peak = file.scores[order[0]]
        functions: dict[int, list[float]] = {}  # the best part's number, and the odds of all parts
        for number in order[: 3 * RESULTS_A_FILE]:
            functions.setdefault(file.heads[number], [number, 1e-30])[1] += math.exp(
                file.scores[number] - peak
            )
        best = sorted(functions.values(), key=lambda one: -one[1])
        total = peak + math.log(sum(odds for _, odds in best))
        common = file.score, total, peak + math.log(best[0][1])
        for rank, (part, odds) in enumerate(best[:RESULTS_A_FILE]):
            slots.append(file.slots[int(part)])
            gap = math.log(odds / best[0][1])
            rows.extend((*common, gap, rank > 0, math.log1p(rank), math.log1p(kinds[file.kind])))
        kinds[file.kind] += file.kind != 0
    return slots, rows


def _likely(scored: list[tuple[int, float]], least: float) -> list[tuple[int, float]]:
    """The slots whose share of a softmax is at least so much, with that share, the largest first."""
    peak = max((score for _, score in scored), default=0.0)
    total = sum(math.exp(score - peak) for _, score in scored)
    shares = ((slot, math.exp(score - peak) / total) for slot, score in scored)
    return sorted((one for one in shares if one[1] >= least), key=lambda one: -one[1])


def _count(tree: Tree, history: History, files: list[int], rows: "memoryview[float]") -> None:
    """Fill in the files' changes and siblings, which are known by their paths."""
    paths = list(map(tree.path, files))
    groups = [(os.path.dirname(path), os.path.splitext(path)[1]) for path in paths]
    sizes = Counter(groups)
    for number, file in enumerate(files):
        start = number * len(FILE_FEATURES)
        rows[start + _SIBLINGS] = 0 if tree.is_source(file) else math.log(sizes[groups[number]])
        for column, count in enumerate(history.changes(paths[number]), start + _CHANGES):
            rows[column] = math.log1p(count) / 2


def _known_words(tree: Tree, query: ParsedQuery) -> str:
    words = dict.fromkeys(NEWEST.normalise(f"{query.text} {query.english}").decode().split())
    return " ".join(
        word for word in words if word not in STOP_WORDS and tree.engine.passages.holding(word, tree.mask)
    )
