"""Whole queries. Each weighs its count in the log, plus the log's novelty times its n-gram probability."""

from __future__ import annotations

import math
from typing import NamedTuple

from formats.ngram import MAX_QUERY_BYTES, QueryLog
from runtime.ngram.lines_kernel import Lines, most_counted
from runtime.ngram.reader_kernel import Reader
from runtime.ngram.search_kernel import EndingSearch
from runtime.text.folding import composed
from runtime.text.layouts import finished_syllables

STEPS_PER_RESULT = 30
SPARE_RESULTS = 5
NEGLIGIBLE = 1e-100


class Completion(NamedTuple):
    """A whole query, and the natural logarithm of its probability given the prefix."""

    text: str
    log_probability: float


def tidy(query: str) -> str:
    """A query as a model stores it: composed, with single spaces. In lower case, that is its key."""
    return " ".join(composed(query).split())


class Queries:
    """Its methods take a new reader of the table alone."""

    def __init__(self, log: QueryLog) -> None:
        lower_case = log.lines.decode().lower().encode()
        self._spellings = Lines(log.lines)
        self._keys = self._spellings if lower_case == log.lines else Lines(lower_case)
        self._counts = log.counts.view()
        self._novelty = log.novelty
        self._total = sum(self._counts) + log.novelty

    def log_probability(self, reader: Reader, query: str) -> float:
        key = tidy(query).lower()
        novel = math.log(self._novelty) - _nats(reader, key + "\n")
        count = self._count(key)
        return (math.log(count + math.exp(novel)) if count else novel) - math.log(self._total)

    def complete(self, reader: Reader, prefix: str, limit: int) -> list[Completion]:
        key = tidy(prefix).lower()
        if key and prefix[-1].isspace():
            key += " "
        if len(key) > MAX_QUERY_BYTES:
            return []
        matches = self._keys.starting_with(key)
        if key and not matches and (found := self._finish_syllable(prefix, key, limit)):
            return found
        # Among equal counts the n-grams decide, so more are looked at than are returned.
        places, counted = most_counted(self._counts, matches.start, matches.stop, 2 * limit)
        reaching_prefix = math.exp(-_nats(reader, key))
        novelty = self._novelty * reaching_prefix if places else 1.0

        weights = {}
        for place in places:
            ending = self._keys.line(place)[len(key) :]
            weights[ending] = self._counts[place] + novelty * reader.peek(ending.encode() + b"\n")
        bar = sorted(weights.values())[-limit] if len(weights) >= limit else NEGLIGIBLE
        if novelty > bar:
            for ending, probability in self._made_up(reader, key, limit, bar / novelty).items():
                if ending not in weights:
                    weights[ending] = self._count(key + ending) + novelty * probability

        best = sorted(weights, key=lambda ending: (-weights[ending], ending))[:limit]
        return [
            Completion(prefix + self._spelt(key, ending), math.log(weights[ending] / (counted + novelty)))
            for ending in best
        ]

    def _finish_syllable(self, prefix: str, key: str, limit: int) -> list[Completion]:
        """Logged queries that start with the same keys. Korean input methods send half-typed syllables."""
        stem, places, total = key[:-1], [], 0.0
        ranges = (self._keys.starting_with(stem + syllable) for syllable in finished_syllables(key[-1]))
        for matches in filter(None, ranges):
            best, counted = most_counted(self._counts, matches.start, matches.stop, limit)
            places += best
            total += counted
        places.sort(key=lambda place: (-self._counts[place], place))
        return [
            Completion(
                composed(prefix)[:-1] + self._spelt(stem, self._keys.line(place)[len(stem) :]),
                math.log(self._counts[place] / total),
            )
            for place in places[:limit]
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
                if all(map(self._keys.has_word, added)):
                    well_spelt[ending] = probability
        return well_spelt or endings

    def _count(self, key: str) -> float:
        place = self._keys.place_of(key)
        return 0.0 if place is None else self._counts[place]

    def _spelt(self, key: str, ending: str) -> str:
        """An ending in the letter case in which its query was most often typed."""
        place = self._keys.place_of(key + ending)
        spelling = "" if place is None else self._spellings.line(place)
        return spelling[len(key) :] if len(spelling) == len(key + ending) else ending


def _nats(reader: Reader, text: str) -> float:
    return reader.score(text.encode(errors="replace")) * math.log(2)


def _is_clean(ending: str) -> bool:
    return bool(ending) and ending.isprintable() and "\ufffd" not in ending
