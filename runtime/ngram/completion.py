"""Whole queries. Each weighs its count in the log, plus the log's novelty times its n-gram probability."""

from __future__ import annotations

import math
import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from formats.ngram import MAX_QUERY_BYTES, QueryLog
from runtime.ngram.reader_kernel import Reader
from runtime.ngram.search_kernel import EndingSearch, most_counted

STEPS_PER_RESULT = 30
SPARE_RESULTS = 5
LAST_CHARACTER = chr(0x10FFFF)


class Completion(NamedTuple):
    """A whole query, and the natural logarithm of its probability given the prefix."""

    text: str
    log_probability: float


def tidy(query: str) -> str:
    """A query as a model stores it: composed, with single spaces. In lower case, that is its key."""
    return " ".join(unicodedata.normalize("NFC", query).split())


class Queries:
    def __init__(self, log: QueryLog, new_reader: Callable[[], Reader]) -> None:
        lines = log.lines.decode()
        self._spellings = lines.split("\n")[:-1]
        self._keys = self._spellings if lines == lines.lower() else lines.lower().split("\n")[:-1]
        self._counts = log.counts.view()
        self._novelty = log.novelty
        self._total = sum(self._counts) + log.novelty
        self._new_reader = new_reader

    def log_probability(self, query: str) -> float:
        key = tidy(query).lower()
        novel = math.log(self._novelty) - _nats(self._new_reader(), key + "\n")
        count = self._count(key)
        return (math.log(count + math.exp(novel)) if count else novel) - math.log(self._total)

    def complete(self, prefix: str, limit: int) -> list[Completion]:
        key = tidy(prefix).lower()
        if key and prefix[-1].isspace():
            key += " "
        if len(key) > MAX_QUERY_BYTES:
            return []
        start, stop = bisect_left(self._keys, key), bisect_left(self._keys, key + LAST_CHARACTER)
        # Among equal counts the n-grams decide, so more are looked at than are returned.
        places, counted = most_counted(self._counts, start, stop, 2 * limit)
        reader = self._new_reader()
        reaching_prefix = math.exp(-_nats(reader, key))
        novelty = self._novelty * reaching_prefix if places else 1.0

        weights = {}
        for place in places:
            ending = self._keys[place][len(key) :]
            weights[ending] = self._counts[place] + novelty * reader.peek(ending.encode() + b"\n")
        bar = sorted(weights.values())[-limit] if len(weights) >= limit else 0.0
        if novelty > bar:
            for ending, probability in self._made_up(reader, key, limit, bar / novelty).items():
                if ending not in weights:
                    weights[ending] = self._count(key + ending) + novelty * probability

        best = sorted(weights, key=lambda ending: (-weights[ending], ending))[:limit]
        return [
            Completion(prefix + self._spelt(key, ending), math.log(weights[ending] / (counted + novelty)))
            for ending in best
        ]

    def _made_up(self, reader: Reader, key: str, limit: int, floor: float) -> dict[str, float]:
        """The n-grams' likeliest endings. If any spell only words of the log, the others are dropped."""
        search = EndingSearch(reader, STEPS_PER_RESULT * (limit + SPARE_RESULTS))
        endings, well_spelt = {}, {}
        for raw, probability in search.run(limit + SPARE_RESULTS, floor):
            ending = raw.decode(errors="replace")
            words = (key + ending).split(" ")
            added = words[key.count(" ") + ending.startswith(" ") :]
            # N-grams are too short to notice that they repeat a word.
            if _is_clean(ending) and all(word and words.count(word) == 1 for word in added):
                endings[ending] = probability
                if self._words.issuperset(added):
                    well_spelt[ending] = probability
        return well_spelt or endings

    @cached_property
    def _words(self) -> set[str]:
        return {word for key in self._keys for word in key.split(" ")}

    def _place(self, key: str) -> int | None:
        place = bisect_left(self._keys, key)
        return place if place < len(self._keys) and self._keys[place] == key else None

    def _count(self, key: str) -> float:
        place = self._place(key)
        return 0.0 if place is None else self._counts[place]

    def _spelt(self, key: str, ending: str) -> str:
        """An ending in the letter case in which its query was most often typed."""
        place = None if self._keys is self._spellings else self._place(key + ending)
        if place is None or len(self._spellings[place]) != len(key + ending):
            return ending
        return self._spellings[place][len(key) :]


def _nats(reader: Reader, text: str) -> float:
    return reader.score(text.encode(errors="replace")) * math.log(2)


def _is_clean(ending: str) -> bool:
    return bool(ending) and ending.isprintable() and "\ufffd" not in ending
