"""Label matching, slow and plain: each name is read by itself, with no index, filter or early stop.

It covers English text that is no path and has no other spelling. Add a new kind of match here first.
"""

from dataclasses import dataclass
from itertools import count

from runtime.labels.query_kernel import FUNCTION_WORDS
from runtime.text.hashing_kernel import word_hash
from tests.runtime.labels.reference_readings import (
    VOWELS,
    Text,
    abbreviated,
    exact_readings,
    fuzzy_readings,
    lost_readings,
    pieces_of,
    readings_in,
)

PLAIN = {"inflected", "unfinished"}
CLEAN = PLAIN | {"number begun"}
LOOSE, LONGER_WORD, WHOLE_WORDS, START = range(4)


def fit(readings, is_telling):
    """Of readings that have every word of the query."""
    flags = set().union(*(reading.flags for reading in readings))
    if flags - PLAIN:
        return LOOSE
    if any(reading.drift for reading in readings):
        return WHOLE_WORDS if is_telling and "unfinished" not in flags else LOOSE
    return LONGER_WORD if is_telling and "unfinished" in flags else START


class Name:
    """A label or an alias, and the readings that it has been credited with."""

    def __init__(self, text, context=""):
        self.text, self.context = Text.of(text), Text.of(context)
        self.claims, self.in_context = [], []

    def words(self, readings=None):
        return set().union(
            *(r.piece.words for r in (self.claims + self.in_context if readings is None else readings))
        )

    def claim(self, reading, everything, is_telling):
        kept, asked = self.claims, reading.piece.words
        new = fit([reading], is_telling) if reading.piece.is_whole else LOOSE
        had = fit(kept, is_telling) if self.words(kept) == everything and not self.in_context else LOOSE
        if had >= new and had != LOOSE and not had == new == WHOLE_WORDS:
            return
        if (kept and self.words() < asked) or new > had:
            self.claims, self.in_context = [reading], []
            return
        if kept and kept[-1].piece.words == asked:
            last = kept[-1]
            is_better = (reading.cost, reading.drift, reading.offset) < (last.cost, last.drift, last.offset)
            kept = (
                kept[:-1]
                if is_better and not (self.in_context and self.in_context[-1].level > last.level)
                else kept
            )
        taken = set().union(*(other.taken for other in kept))
        if asked - self.words(kept + self.in_context) and not reading.taken <= taken:
            self.claims = [*kept, reading]


def suits_context(reading):
    if "unfinished" in reading.flags:
        return reading.flags <= CLEAN and reading.length >= 3
    return not reading.flags & {"far-fetched", "real word", "infix"}


def credit(names, query, is_open, real_words):
    """Give each name its readings."""
    pieces, known, frequencies = list(pieces_of(query, is_open, real_words)), set(), [0] * len(query.words)
    order, last = count(), query.words[-1].strip()
    is_telling = len(last) >= 3 and not (is_open and last in FUNCTION_WORDS)

    def run(read, in_context, minor, wanted=pieces, known_before=frozenset()):
        for name in names:
            found = readings_in(
                name.context if in_context else name.text, wanted, read, known_before, in_context
            )

            for reading in found:
                is_minor = bool(reading.piece.is_short and (reading.flags - {"inflected"} or in_context))
                if is_minor != minor or (in_context and not suits_context(reading)):
                    continue
                before, reading.level = name.words(), next(order)
                if not minor or before:
                    if not in_context:
                        name.claim(reading, pieces[0].words, is_telling)
                    elif reading.piece.words - before:
                        name.in_context.append(reading)
                    known.update(() if reading.flags else reading.piece.words)
                for word in reading.piece.words:
                    frequencies[word] += bool(name.words() - before) or (minor and not before)

    for in_context, minor in (False, False), (False, True), (True, False):
        run(exact_readings, in_context, minor)
    doubted = [piece for piece in pieces if all(frequencies) or not piece.words <= known]
    fuzzy = {"wanted": doubted, "known_before": frozenset(known)}
    run(fuzzy_readings, False, False, **fuzzy)
    run(fuzzy_readings, True, False, **fuzzy)
    if frequencies.count(0) == 1:
        run(fuzzy_readings, False, False, **fuzzy)
        run(lost_readings, False, False, [piece for piece in pieces if piece.words == {frequencies.index(0)}])
    for in_context in False, True:
        run(exact_readings, in_context, True)
        run(fuzzy_readings, in_context, True, **fuzzy)


@dataclass
class Found:
    """What one name has of the query. The sets hold the numbers of its words."""

    words: set
    rough: set
    in_context: set
    flags: set
    cost: int = 0
    letters: int = 0
    drift: int = 0
    is_scattered: bool = False


def found_in(name, query):
    found = Found(set(), set(), set(), set())
    for reading in sorted(name.claims + name.in_context, key=lambda reading: reading.level):
        new = reading.piece.words - found.words
        if reading in name.in_context:
            found.in_context |= new
        else:
            found.letters += reading.length - sum(
                len(query.words[word]) - 1 for word in reading.piece.words - new
            )
            found.drift = max(found.drift, reading.drift)
        found.words, found.rough = (
            found.words | new,
            found.rough | (new if reading.flags - {"inflected"} else set()),
        )
        found.flags, found.cost = found.flags | reading.flags, found.cost + reading.cost
    found.is_scattered = len({claim.offset - claim.piece.offset for claim in name.claims}) > 1
    return found


def with_abbreviation(found, name, query, real_words):
    everything = set(range(len(query.words)))
    is_complete = found.words == everything and not found.in_context
    if (is_complete and found.flags <= CLEAN) or not (shortened := abbreviated(query, name.text, real_words)):
        return found
    cost, flags, rough = shortened
    if (
        is_complete
        and "far-fetched" not in found.flags
        and (cost >= found.cost or ("contracted" in flags and "real word" not in found.flags))
    ):
        return found
    return Found(everything, rough, set(), flags, cost, len(query.letters))


def is_real(model, word):
    return model and VOWELS & set(word) and word_hash(word.encode()) in model.schema.hashes.view()


def matches(items, source, model=None):
    """What each label, and then each of its aliases, has of the query."""
    query = Text.of(source, r"\w+ ")
    real_words = {number for number, word in enumerate(source.split()) if is_real(model, word)}
    names = [
        name for item in items for name in (Name(item["label"], item["context"]), *map(Name, item["aliases"]))
    ]
    credit(names, query, not source.endswith(" "), real_words)
    finds = [found_in(name, query) for name in names]
    has_likely_typo = any(
        len(found.words) == len(query.words)
        and found.flags - {"inflected"} == {"typo"}
        and found.cost <= 8 + 2 * (len(query.letters) - 5)
        and not found.in_context
        for found in finds
    )
    if has_likely_typo and len(query.letters) >= 5:
        return finds
    return [with_abbreviation(*pair, query, real_words) for pair in zip(finds, names, strict=True)]
