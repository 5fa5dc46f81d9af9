"""Label scoring, slow and plain: each name is read by itself, with no index, filter, shortlist or early stop.

It covers English text that is no path and has no other spelling. Add a new kind of match here first.
"""

import math
import re
from dataclasses import dataclass
from itertools import count

import numpy as np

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

BANDS = ["exact", "alias", "prefix", "words", "acronym", "typo"]
CLEAN = {"unfinished", "number begun"}


class Name:
    """A label or an alias, and the readings that it has been credited with."""

    def __init__(self, text, context="", is_alias=False):
        self.source, self.text, self.context, self.is_alias = text, Text.of(text), Text.of(context), is_alias
        self.claims, self.in_context = [], []

    def words(self, readings=None):
        return set().union(
            *(r.piece.words for r in (self.claims + self.in_context if readings is None else readings))
        )

    def claim(self, reading, everything):
        kept, asked = self.claims, reading.piece.words
        if (
            not (reading.is_start and reading.piece.is_whole)
            and self.words(kept) == everything
            and all(each.is_start for each in kept)
        ):
            return
        if (kept and self.words() < asked) or (reading.is_start and reading.piece.is_whole):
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
    if "unfinished" in reading.flaws:
        return reading.flaws <= CLEAN and reading.length >= 3
    return not reading.flaws & {"far-fetched", "real word", "infix"}


def credit(names, query, is_open, real_words):
    """Give each name its readings, and count the names that hold each word of the query."""
    pieces, known, holders = list(pieces_of(query, is_open, real_words)), set(), [0] * len(query.words)
    order = count()

    def run(read, in_context, minor, wanted=pieces, known_before=frozenset()):
        for name in names:
            found = readings_in(
                name.context if in_context else name.text, wanted, read, known_before, in_context
            )

            for reading in found:
                is_minor = bool(reading.piece.is_short and (reading.flaws or in_context))
                if is_minor != minor or (in_context and not suits_context(reading)):
                    continue
                before, reading.level = name.words(), next(order)
                if not minor or before:
                    if not in_context:
                        name.claim(reading, pieces[0].words)
                    elif reading.piece.words - before:
                        name.in_context.append(reading)
                    known.update(() if reading.flaws else reading.piece.words)
                for word in reading.piece.words:
                    holders[word] += bool(name.words() - before) or (minor and not before)

    for in_context, minor in (False, False), (False, True), (True, False):
        run(exact_readings, in_context, minor)
    doubted = [piece for piece in pieces if all(holders) or not piece.words <= known]
    fuzzy = {"wanted": doubted, "known_before": frozenset(known)}
    run(fuzzy_readings, False, False, **fuzzy)
    run(fuzzy_readings, True, False, **fuzzy)
    if holders.count(0) == 1:
        run(fuzzy_readings, False, False, **fuzzy)
        run(lost_readings, False, False, [piece for piece in pieces if piece.words == {holders.index(0)}])
    for in_context in False, True:
        run(exact_readings, in_context, True)
        run(fuzzy_readings, in_context, True, **fuzzy)
    return holders


@dataclass
class Found:
    """What one name has of the query. The sets hold the numbers of its words."""

    words: set
    rough: set
    in_context: set
    flaws: set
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
        found.words, found.rough = found.words | new, found.rough | (new if reading.flaws else set())
        found.flaws, found.cost = found.flaws | reading.flaws, found.cost + reading.cost
    found.is_scattered = len({claim.offset - claim.piece.offset for claim in name.claims}) > 1
    return found


def with_abbreviation(found, name, query, real_words):
    everything = set(range(len(query.words)))
    is_complete = found.words == everything and not found.in_context
    if (is_complete and found.flaws <= CLEAN) or not (shortened := abbreviated(query, name.text, real_words)):
        return found
    cost, flaws, rough = shortened
    if (
        is_complete
        and "far-fetched" not in found.flaws
        and (cost >= found.cost or ("contracted" in flaws and "real word" not in found.flaws))
    ):
        return found
    return Found(everything, rough, set(), flaws, cost, len(query.letters))


def kind_of(name, found, query):
    kinds = [
        ("meaning", not found.words),
        ("partial", len(found.words) < len(query.words)),
        ("context", found.in_context),
        ("infix", "infix" in found.flaws),
        ("typo", "typo" in found.flaws),
        ("acronym", "abbreviated" in found.flaws),
        ("words", found.drift),
        ("prefix", found.letters < len(name.text.letters)),
    ]
    return next((kind for kind, holds in kinds if holds), "alias" if name.is_alias else "exact")


def squashed(value, half):
    return value / (abs(value) + half)


def direct_score(name, found, kind, weight):
    penalty = -100 * math.log(weight)
    if kind == "exact":
        return min(1, 1 - squashed(penalty + found.cost, 10) / 60)
    if kind != "alias":
        penalty += name.is_alias + 3 * max(0, 1 - found.letters / len(name.text.letters))
        penalty += 0.5 * (found.drift > 2) + 0.25 * found.is_scattered
        if found.flaws - CLEAN and "initials" not in found.flaws:
            kind, penalty = "typo", 6 * squashed(penalty, 6)
        elif "number begun" in found.flaws:
            kind, penalty = "words", penalty + (20_000 if kind == "prefix" else 40_000)
    return 1 - (BANDS.index(kind) + (1 + squashed(penalty + found.cost, 10)) / 2) / 60


def evidence(name, found, weights):
    coverage, roughly = min(1, found.letters / len(name.text.letters)), 0.6 * (1 - found.cost / 100)
    share = sum(
        weights[word] * (roughly if word in found.rough else 1) * (0.8 if word in found.in_context else 1)
        for word in found.words
    )
    in_query = (1 - share) * 0.4 * coverage**2 * (roughly if found.rough else 1)
    return 0.9 * (share * (0.8 + 0.2 * coverage) + in_query)


def by_letters(name, found, item, source, query, weights):
    """A direct match's score (from 0.9) or else the evidence, the kind, and whether it needs no cutoff."""
    kind, is_borne_out = kind_of(name, found, query), len(found.rough) < len(query.words)
    if name.source == source:
        kind, found.cost, found.flaws = "alias" if name.is_alias else "exact", 0, set()
    is_far_fetched = "far-fetched" in found.flaws and (found.cost > 30 or not is_borne_out)
    if kind in BANDS and "real word" not in found.flaws and not is_far_fetched:
        return direct_score(name, found, kind, item["weight"]), kind, True, found, name
    may_be_chance = "real word" in found.flaws and found.cost > (10 if "abbreviated" in found.flaws else 7)
    if "infix" in found.flaws:
        may_be_chance = found.letters < 4
    is_certain = kind not in ("meaning", "partial") and (
        not may_be_chance or (is_borne_out and len(query.words) > 1)
    )
    return evidence(name, found, weights), kind, is_certain, found, name


def words_of(text):
    return list(dict.fromkeys(re.findall(r"[a-z\d]+", re.sub("(?=[A-Z])", " ", text).lower())))


def weighted(model, words, is_query=False):
    """The words' vectors and weights. A text's vector is their sum, so least squares gives the weights."""
    distinct = sorted(set(words))
    rows, places = model.encode(distinct), [distinct.index(word) for word in words]
    weights = np.linalg.lstsq(rows.T, model.encode([" ".join(distinct)], query=is_query)[0])[0]
    return rows[places], weights[places]


def unit(vector):
    return vector / (np.linalg.norm(vector) or 1)


def saturated(cosines):
    return cosines * (2 - cosines)


def agreement(model, query, text):
    normalise = model.analyser.normalise
    return model.polarity.agreement_of(normalise(query), normalise(text)) if model.polarity else 0


def by_meaning(model, query, item, name, letters):
    """A name's cosine, how near its words are one by one, and the side that it takes, in one number."""
    own, context = words_of(name.source), words_of(item["context"])
    asked_rows, asked_weights = weighted(model, words_of(query), True)
    rows, weights = weighted(model, own + context)
    vector, about = (part.sum(axis=0) for part in np.split(rows * weights[:, None], [len(own)]))
    if not name.is_alias:
        vector = unit(vector) + unit(about) * min(2.5, np.linalg.norm(about) / np.linalg.norm(vector))
    cosine, cosines = unit(vector) @ unit(asked_weights @ asked_rows), asked_rows @ rows.T
    nearest, chosen = np.maximum(0, cosines[:, : len(own)].max(axis=1)), cosines[:, : len(own)].argmax(axis=1)
    nearest_asked = np.array([max(nearest[chosen == word], default=0) for word in range(len(own))])
    asked = np.average(saturated(np.maximum(0, cosines.max(axis=1))), weights=asked_weights)
    owned = np.average(saturated(nearest_asked), weights=np.sqrt(weights[: len(own)]))
    masses = np.outer(asked_weights * (nearest <= 0.6), weights[: len(own)] * (nearest_asked <= 0.6))
    remainder = (
        np.average(cosines[:, : len(own)], weights=masses) if masses.any() and nearest.max() > 0.6 else 0
    )
    shares = (
        np.average(nearest > 0.6, weights=asked_weights),
        np.average(nearest_asked > 0.6, weights=weights[: len(own)]),
    )
    remainder = 1 if min(shares) >= 0.9 else remainder
    side = agreement(model, query, name.source) or agreement(model, query, item["label"])
    score = (
        (0.43 + 0.32 * remainder + (0.55 if side < 0 else 0.08) * side) * cosine + 0.35 * asked + 0.22 * owned
    )
    return score + (1 - score) * 0.2 * letters, side


def is_real(model, word):
    return model and VOWELS & set(word) and word_hash(word.encode()) in model.schema.hashes.view()


def scores(items, source, model=None):
    """The kind of match and the score of each item, as with `cutoff=0`."""
    query = Text.of(source, r"\w+ ")
    real_words = {number for number, word in enumerate(source.split()) if is_real(model, word)}
    numbers = {number for number, word in enumerate(query.words) if re.search(r"\d", word)}
    groups = [
        [Name(item["label"], item["context"]), *(Name(alias, is_alias=True) for alias in item["aliases"])]
        for item in items
    ]
    holders = credit(
        [name for group in groups for name in group], query, not source.endswith(" "), real_words
    )
    weights = np.log(2 + len(items) / (np.array(holders) + 1)) * [
        min(len(word) - 1, 5) for word in query.words
    ]
    finds = {name: found_in(name, query) for group in groups for name in group}
    has_likely_typo = any(
        len(found.words) == len(query.words)
        and found.flaws == {"typo"}
        and found.cost <= 8
        and not found.in_context
        for found in finds.values()
    )
    if len(query.letters) < 5 or not has_likely_typo:
        finds = {name: with_abbreviation(found, name, query, real_words) for name, found in finds.items()}
    results = {}
    for item, group in zip(items, groups, strict=True):
        scored = [
            by_letters(name, finds[name], item, source, query, weights / weights.sum()) for name in group
        ]
        score, kind, is_certain, found, name = max(scored, key=lambda each: each[0])
        if score < 0.9:
            least = (0.15 if "real word" in found.flaws else 0.45) + 0.75 * score
            if model:
                score, side = max(by_meaning(model, source, item, each, score) for each in group)
                is_certain &= side >= -0.35
            if is_certain and kind in BANDS:
                score = max(score, least)
            elif not (found.flaws or found.in_context) and found.letters >= max(4, len(name.text.letters)):
                is_named = len(holders) <= 4 and all(holders[word] == 1 for word in found.words)
                score = 1.1 + score / 10 if is_named else score
            score = max(0, score) * (1 + (0.01 if is_certain else 1e-5) * math.log(item["weight"]))
            score *= 0.2 if numbers - found.words and re.search(r"\d", name.source) else 1
            score = min(score, 0.8 + 0.1 * squashed(score - 0.8, 0.1)) if score > 0.8 else score
        if model or kind != "meaning":
            results[item["id"]] = kind, score
    return results
