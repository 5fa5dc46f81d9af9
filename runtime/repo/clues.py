"""What points at a few files or functions: the query's names and places, like commits, the best passages."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, pairwise

from runtime.repo.entries import KINDS
from runtime.repo.features import FILE_SIGNALS, FUNCTION_CLUES
from runtime.repo.history import History
from runtime.repo.index import declared_token, file_token, module_token, owner_hash
from runtime.repo.tree import Tree
from runtime.search.literals import MAX_SOURCES, RUN_BUDGET
from runtime.search.names import identifier_keys
from runtime.search.places import Place
from runtime.search.query import MAX_IDENTIFIERS, ParsedQuery

LIKE_COMMITS = 30
LEADERS = 4
MAX_LEADER_NAMES = 150
RUN_WORDS = 4
OTHER_LINES = 0.5  # An identifier that is not in the query's subject counts this much.
RANK_OFFSET = 10  # of reciprocal rank fusion

_WORD = re.compile(r"[^\W\d]\w++", re.ASCII)
_CALLED = re.compile(r"(?<!\w)([^\W\d]\w++)(?=\()|(?<=[\w)][.`#]|::|->|.`)([^\W\d]\w++)", re.ASCII)
_DOTTED = re.compile(r"(?<!\w)\w++(?:(?:[./#]|::| import )\w++)++", re.ASCII)
_USED = re.compile(r"(?<!\w)(?:[^\W\d]\w++(?=\()|[A-Z]\w++)", re.ASCII)
_TEST_AFFIX = re.compile(r"^tests?_|[._-](?:tests?|spec)$|Tests?$|Spec$")
_SIGNAL = {name: column for column, name in enumerate(FILE_SIGNALS)}
_CLUE = {name: column for column, name in enumerate(FUNCTION_CLUES)}


class Clues:
    """:param hits: the slots of the best passages for the whole query, and for its subject, best first."""

    def __init__(
        self, tree: Tree, query: ParsedQuery, history: History, hits: list[int], subject_hits: list[int]
    ) -> None:
        self._tree, self._query, self._history = tree, query, history
        self._hits, self._subject_hits = hits, subject_hits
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
        for signal, names in self._used.items():
            yield from ((declared_token(name), signal, 1 / len(names)) for name in names)
        tests = dict.fromkeys(self._tree.layout.file(slot) for slot in self._hits_in("test"))
        for rank, file in enumerate(islice(tests, 2 * LEADERS), 1):
            tested = _TEST_AFFIX.sub("", self._tree.files.records[file].name)
            yield module_token(tested), "named_by_tests", 1 / rank

    def _files(self) -> Iterator[tuple[int, str, float]]:
        tree, query, file_of = self._tree, self._query, self._tree.layout.file
        for signal, hits in [("hits", self._hits), ("subject_hits", self._subject_hits)]:
            shares: dict[int, float] = defaultdict(float)
            for rank, slot in enumerate(hits):
                shares[file_of(slot)] += 1 / (RANK_OFFSET + rank)
            most = max(shares.values(), default=1)
            yield from ((file, signal, share / most) for file, share in shares.items())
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
        if self._history:
            like = list(self._changed_by_like(query.text))
            yield from ((file, "like_commits", share) for file, share in like)
            like = like if query.subject == query.text else list(self._changed_by_like(query.subject))
            yield from ((file, "like_subject_commits", share) for file, share in like)

    def _changed_by_like(self, text: str) -> Iterator[tuple[int, float]]:
        commits = list(self._history.like(text, LIKE_COMMITS))
        odds = [math.exp((score - commits[0][0]) / 2) for score, _ in commits]
        for (_, paths), chance in zip(commits, odds, strict=True):
            for path in paths:
                file = self._tree.files.slot_of.get(path)
                if file is None and len(moved := self._tree.files_with(file_token(path))) == 1:
                    file = moved[0]
                if file is not None:
                    yield file, chance / sum(odds) / math.sqrt(len(paths))

    def _functions(self, mask: bytearray) -> Iterator[tuple[int, str, float]]:
        tree, query, engine = self._tree, self._query, self._tree.engine.passages
        named = [
            ("name_in_subject", self._subject_words),
            ("name_called", self._called),
            ("name_in_text", list(query.identifiers)),
            *self._used.items(),
        ]
        for clue, names in named:
            for name in names:
                slots = engine.declaring(name, mask)
                share = len({tree.layout.head(slot) for slot in slots} or [0]) ** -0.5
                yield from ((slot, clue, share) for slot in slots)
        for owner, name in self._pairs:
            slots = engine.declaring(name, mask)
            yield from (
                (slot, "name_with_owner", 1) for slot in slots if tree.layout.owner(slot) == owner_hash(owner)
            )
        held: dict[int, float] = defaultdict(float)
        for word in (word for word, is_compound in query.identifiers.items() if is_compound):
            slots = engine.holding(word, mask)
            for slot in slots:
                held[slot] += (rarity := len(slots) ** -0.5)
                yield (
                    slot,
                    "holds_subject_identifier" if word in query.subject else "rarest_identifier",
                    rarity,
                )
        yield from ((slot, "holds_identifier", math.log1p(total)) for slot, total in held.items())
        for word in self._called:
            slots = engine.holding(word, mask)
            yield from ((slot, "uses_named", len(slots) ** -0.5) for slot in slots if len(slots) < 100)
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
                            yield slot, "in_frame", 1
                            yield slot, "first_frame", 1 / rank

    @cached_property
    def _used(self) -> dict[str, list[str]]:
        """What the best passages call or mention, in source code and in tests."""
        return {
            clue: list(dict.fromkeys(_USED.findall(" ".join(map(self._tree.text, leaders)))))[
                :MAX_LEADER_NAMES
            ]
            for clue, kind in [("used_by_leaders", "source"), ("used_by_tests", "test")]
            if (leaders := list(islice(self._hits_in(kind), LEADERS)))
        }

    def _hits_in(self, kind: str) -> Iterator[int]:
        return (slot for slot in self._hits if self._tree.kinds[self._tree.layout.file(slot)] == KINDS[kind])


def _first(words: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(words))[:MAX_IDENTIFIERS]


def _names_beside(place: Place) -> list[str]:
    """A frame names its function just before its path, or last on its line."""
    return _WORD.findall(place.before)[-1:] + _WORD.findall(place.after)[-1:]
