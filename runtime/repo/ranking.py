"""One search: the best passages lead to the likeliest files, and a model's coefficients order those."""

import os
import re
from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property

from runtime.hints.names import identifier_keys
from runtime.hints.ranker import FILE_FEATURES
from runtime.repo.entries import KINDS, Entry, SourceFile
from runtime.repo.index import FileEngine, declared_token, file_token
from runtime.repo.queries import STOP_WORDS, ParsedQuery, Place
from runtime.slots import Slots
from runtime.text.analysers import NEWEST

HITS = 100
FIRST_PAGE = 10
# What a result loses for repeating a file, and a file that is not welcome for each of its kind above it.
REPEAT_COST = 1.0
OTHER_LINES = 0.5  # the weight of an identifier that is not in the query's subject

_HOLDS, _DECLARES, _DECLARES_WORD, _PATH = map(
    FILE_FEATURES.index, ["holds_identifier", "declares_identifier", "declares_word", "path_in_query"]
)
_IS_WELCOME = bytes(kind in (KINDS["source"], KINDS["header"]) for kind in range(256))
_INSTALLED = re.compile(r"(?:(?:site|dist)-packages|node_modules|lib/python[\d.]+|pkg/mod|go/src|gems)/")

Spot = tuple[int, int]  # a file's slot, and the number of a passage in it


class Ranking:
    """:param allowed: for each file its kind, or 0 if the search may not see it.

    :ivar standing: the same, but with the kind that the file counts as for this query.
    :ivar hits: the score of each of the best passages, by slot.
    """

    def __init__(
        self,
        root: str,
        files: Slots[Entry, FileEngine],
        query: ParsedQuery,
        allowed: bytes,
        coefficients: Mapping[str, float],
    ) -> None:
        self._root, self.files, self.query, self._coefficients = root, files, query, coefficients
        self.engine, self.scorer = files.engine, files.engine.scorer
        self.standing = allowed.translate(_standings(*query.kinds_asked()))
        self.mask = self.scorer.passage_mask(allowed)
        self._opened: dict[int, SourceFile] = {}
        # What the passages are asked: the query, or what is left of it below.
        self._text, self._subject = query.text, query.subject
        self.hits = self.engine.pipeline.order(self._text, HITS, self.mask)
        if not self.hits:  # Words that the repository lacks may have outweighed the rest.
            words = NEWEST.normalise(f"{query.text} {query.english}").decode().split()
            self._text = self._subject = " ".join(filter(self._is_known, dict.fromkeys(words)))
            self.hits = self.engine.pipeline.order(self._text, HITS, self.mask)

    @cached_property
    def candidates(self) -> list[tuple[float, int, int]]:
        """The score, slot and best passage of the likeliest files, in the order of `scorer.features()`."""
        if not self.hits:
            return []
        coefficients = array("d", [self._coefficients.get(name, 0.0) for name in FILE_FEATURES])
        return self.scorer.rank(
            self._text, self._subject, list(self.hits), list(self._credits()), self.standing, coefficients
        )

    @cached_property
    def best(self) -> dict[int, tuple[float, int]]:
        """Each candidate's score and best passage, the best file first."""
        paths, seen, scored = self.files.ids, Counter[int](), []
        for score, file, passage in sorted(self.candidates, key=lambda one: (-one[0], paths[one[1]])):
            scored.append((score - REPEAT_COST * seen[self.standing[file]], file, passage))
            seen[self.standing[file]] += not self.is_welcome(file)
        return {file: (score, passage) for score, file, passage in sorted(scored, key=lambda one: -one[0])}

    def is_welcome(self, file: int) -> bool:
        """Whether it is source code, or of a kind that the query asks for."""
        return bool(_IS_WELCOME[self.standing[file]])

    def welcome_mask(self) -> bytearray:
        return self.scorer.passage_mask(self.standing.translate(_IS_WELCOME))

    def spots(self, exact: list[Spot]) -> Iterator[tuple[Spot, float]]:
        """The exact ones, and other files to fill a page. Then all passages take their turns. Some repeat."""
        best = [((file, passage), score) for file, (score, passage) in self.best.items()]
        yield from ((spot, best[0][1] + 1 if best else 0.0) for spot in exact)
        shown = {file for file, _ in exact}
        yield from [one for one in best if one[0][0] not in shown][: max(FIRST_PAGE - len(exact), 0)]
        yield from sorted([*best, *self._runners_up()], key=lambda one: -one[1])
        if len(self.hits) == HITS:
            for slot, score in self.engine.pipeline.order(self._text, 3 * HITS, self.mask).items():
                yield self.scorer.locate(slot), score

    def path(self, file: int) -> str:
        return self.files.ids[file]

    def open(self, file: int) -> SourceFile:
        if file not in self._opened:
            self._opened[file] = SourceFile(self._root, self.files.records[file])
        return self._opened[file]

    def files_with(self, token: bytes) -> list[int]:
        return [file for file in self.scorer.files_with(token) if self.standing[file]]

    def is_foreign(self, place: Place) -> bool:
        """An installed package is another project, unless one of its folders is named like this one."""
        *outside, inside = _INSTALLED.split(place.path.lower())
        name = os.path.basename(self._root).lower()
        return bool(outside) and not any(folder.startswith(name) for folder in inside.split("/")[:-1])

    def files_at(self, place: Place) -> list[int]:
        """The files whose paths agree longest with the end of a path, which may be from another machine."""
        if not (namesakes := self.files_with(file_token(place.path))):
            return []
        wanted = [part for part in place.path.lower().split("/") if part.strip(".")][::-1]
        is_foreign, agreements = self.is_foreign(place), {}
        for file in namesakes:
            parts = self.path(file).lower().split("/")[::-1]
            pairs = list(zip(parts, wanted, strict=False))
            shared = next((number for number, (one, other) in enumerate(pairs) if one != other), len(pairs))
            if shared > 1 or (shared == len(pairs) and not is_foreign):
                agreements[file] = (shared, shared == len(parts) and len(wanted) > 1)
        longest = max(agreements.values(), default=None)
        return [file for file, agreement in agreements.items() if agreement == longest]

    def _runners_up(self) -> Iterator[tuple[Spot, float]]:
        """The candidates' passages, each as far below its file as it is below the file's first hit."""
        firsts: dict[int, float] = {}
        for slot, score in self.hits.items():
            file, passage = self.scorer.locate(slot)
            if file in self.best:
                gap = firsts.setdefault(file, score) - score
                yield (file, passage), self.best[file][0] - gap - REPEAT_COST

    def _credits(self) -> Iterator[tuple[bytes, int, float]]:
        for word, is_compound in self.query.identifiers.items():
            weight = 1.0 if word in self.query.subject else OTHER_LINES
            yield declared_token(word), _DECLARES if is_compound else _DECLARES_WORD, weight
            if is_compound:
                yield identifier_keys(word), _HOLDS, weight
        for path in {place.path for place in self.query.places}:
            yield file_token(path), _PATH, 1.0

    def _is_known(self, word: str) -> bool:
        return word not in STOP_WORDS and bool(self.engine.passages.holding(word, self.mask, 1))


def _standings(asked: set[str], instead: bool) -> bytes:
    """A table from a file's kind to the one that it counts as.

    Every answer that the coefficients were fitted on is source code, so they cannot tell what else is wanted.
    """
    table = bytearray(range(256))
    if instead:
        table[KINDS["source"]] = table[KINDS["header"]] = KINDS["example"]
    for kind in asked:
        table[KINDS[kind]] = KINDS["source"]
    return bytes(table)
