"""What points at a few files or functions: the query's names and places, the best passages, like commits."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from runtime.repo.features import FILE_SIGNALS, FUNCTION_CLUES
from runtime.repo.history import History
from runtime.repo.index import declared_token, file_token, module_token, owner_hash
from runtime.repo.tree import Tree
from runtime.search.literals import MAX_SOURCES, RUN_BUDGET
from runtime.search.names import identifier_keys
from runtime.search.places import Place
from runtime.search.query import MAX_IDENTIFIERS, ParsedQuery

LIKE_COMMITS = 60
TEMPERATURE = 2  # of the softmax over their scores
MAX_HOLDING = 100  # A name in more passages points at none.
RUN_WORDS = 4
OTHER_LINES = 0.5  # An identifier that is not in the query's subject counts this much.
RANK_OFFSET = 10  # of reciprocal rank fusion

_WORD = re.compile(r"[^\W\d]\w++", re.ASCII)
_CALLED = re.compile(r"(?<!\w)([^\W\d]\w++)(?=\()|(?<=[\w)][.`#]|::|->|.`)([^\W\d]\w++)", re.ASCII)
_DOTTED = re.compile(r"(?<!\w)\w++(?:(?:[./#]|::| import )\w++)++", re.ASCII)
_CONSTRUCTORS = ("__init__", "__new__", "constructor", "initialize", "new")
_SIGNAL = {name: column for column, name in enumerate(FILE_SIGNALS)}
_CLUE = {name: column for column, name in enumerate(FUNCTION_CLUES)}


class Clues:
    """:param hits: the slots of the best passages for the whole query, best first."""

    def __init__(self, tree: Tree, query: ParsedQuery, history: History, hits: list[int]) -> None:
        self._tree, self._query, self._history, self._hits = tree, query, history, hits
        self._subject_words = _first(_WORD.findall(query.subject))
        self._called = _first(called or marked for called, marked in _CALLED.findall(query.text))
        dotted = (_WORD.findall(text) for text in _DOTTED.findall(query.text))
        self._pairs = list(dict.fromkeys(pair for words in dotted for pair in pairwise(words)))[
            : 2 * MAX_IDENTIFIERS
        ]
        self._places = [(place, files) for place in query.places if (files := tree.files_at(place))]
        self._sharing = Counter(
            tree.engine.passages.sharing(query.text, RUN_WORDS, tree.mask, MAX_SOURCES, RUN_BUDGET)
        )

    def credit_files(self) -> None:
        measurer = self._tree.engine.measurer
        for token, signal, weight in self._tokens():
            measurer.credit_token(token, _SIGNAL[signal], weight)
        for file, signal, value in self._files():
            measurer.credit(file, _SIGNAL[signal], value)

    def of_functions(self, files: list[int]) -> dict[int, list[float]]:
        """The values of FUNCTION_CLUES for the passages of these files that have any."""
        found: dict[int, list[float]] = defaultdict(lambda: [0.0] * len(FUNCTION_CLUES))
        for slot, clue, value in self._functions(self._tree.mask_of(files)):
            values = found[slot]
            values[_CLUE[clue]] = max(values[_CLUE[clue]], value)
        return dict(found)

    def owners(self) -> dict[int, bool]:
        """Hashes of the names that may be types, and whether each is in the subject."""
        return dict.fromkeys(map(owner_hash, self._query.identifiers), False) | dict.fromkeys(
            map(owner_hash, self._subject_words), True
        )

    def _tokens(self) -> Iterator[tuple[bytes, str, float]]:
        query = self._query
        for word, is_compound in query.identifiers.items():
            weight = 1.0 if word in query.subject else OTHER_LINES
            yield declared_token(word), "declares_identifier" if is_compound else "declares_word", weight
            if is_compound:
                yield identifier_keys(word), "holds_identifier", weight
        yield from ((declared_token(word), "declares_subject_word", 1) for word in self._subject_words)
        yield from ((declared_token(word), "declares_called", 1) for word in self._called)
        yield from ((file_token(path), "path_in_query", 1) for path in {place.path for place in query.places})

    def _files(self) -> Iterator[tuple[int, str, float]]:
        tree, query, file_of = self._tree, self._query, self._tree.layout.file
        shares: dict[int, float] = defaultdict(float)
        for rank, slot in enumerate(self._hits):
            shares[file_of(slot)] += 1 / (RANK_OFFSET + rank)
        most = max(shares.values())
        yield from ((file, "hits", share / most) for file, share in shares.items())
        placed = dict.fromkeys(tuple(files) for _, files in self._places)
        for rank, files in enumerate(placed, 1):
            for file in files:
                yield file, "place", 1 / len(files)
                yield file, "first_place", 1 / len(files) / rank**2
        for folder, name in self._pairs:
            for file in tree.files_with(module_token(name)):
                if f"/{folder}/{name}" in f"/{tree.path(file)}":
                    yield file, "module_in_query", 1
        yield from ((file_of(slot), "shares_runs", count / 20) for slot, count in self._sharing.items())
        commits = list(self._history.like(query.subject, LIKE_COMMITS))
        odds = [math.exp((score - commits[0][0]) / TEMPERATURE) for score, _ in commits]
        total = sum(odds)
        for (_, paths), chance in zip(commits, odds, strict=True):
            for file in self._changed(paths):
                yield file, "like_commits", chance / total / math.sqrt(len(paths))

    def _changed(self, paths: list[str]) -> Iterator[int]:
        """A path that has gone is taken to have moved, if just one file has its name."""
        for path in paths:
            if (file := self._tree.files.slot_of.get(path)) is not None:
                yield file
            elif len(moved := self._tree.files_with(file_token(path))) == 1:
                yield moved[0]

    def _functions(self, mask: bytearray) -> Iterator[tuple[int, str, float]]:
        query, engine, layout = self._query, self._tree.engine.passages, self._tree.layout
        for clue, names in [("name_in_subject", self._subject_words), ("name_called", self._called)]:
            for name in names:
                slots = engine.declaring(name, mask)
                yield from _shared(slots, clue, len(set(map(layout.head, slots))))
        for owner, name in self._pairs:
            slots = engine.declaring(name, mask)
            yield from (
                (slot, "name_with_owner", 1) for slot in slots if layout.owner(slot) == owner_hash(owner)
            )
        called = set(map(owner_hash, self._called))
        for name in _CONSTRUCTORS if called else ():
            slots = engine.declaring(name, mask)
            yield from ((slot, "constructs_called", 1) for slot in slots if layout.owner(slot) in called)
        held = [
            (word, "holds_subject_identifier" if word in query.subject else "holds_identifier")
            for word, is_compound in query.identifiers.items()
            if is_compound
        ]
        for word, clue in held + [(word, "holds_called") for word in self._called]:
            if len(slots := engine.holding(word, mask)) <= MAX_HOLDING:
                yield from _shared(slots, clue, len(slots))
        yield from ((slot, "shares_runs", math.log1p(count)) for slot, count in self._sharing.items())
        yield from self._frames(mask)

    def _frames(self, mask: bytearray) -> Iterator[tuple[int, str, float]]:
        """A report's lines may be those of another version, but its functions keep their names."""
        tree = self._tree
        frames = [(place, files) for place, files in self._places if place.line]
        for rank, (place, files) in enumerate(frames, 1):
            for file in (file for file in files if mask[tree.layout.passages(file).start]):
                yield tree.slot_at(file, place.line), "at_place", 1
                for name in _names_beside(place):
                    for slot in tree.engine.passages.declaring(name, mask):
                        if tree.layout.file(slot) == file:
                            yield slot, "first_frame", 1 / rank


def _shared(slots: list[int], clue: str, sharers: int) -> Iterator[tuple[int, str, float]]:
    return ((slot, clue, sharers**-0.5) for slot in slots)


def _first(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))[:MAX_IDENTIFIERS]


def _names_beside(place: Place) -> list[str]:
    """A frame names its function just before its path, or last on its line."""
    return _WORD.findall(place.before)[-1:] + _WORD.findall(place.after)[-1:]
