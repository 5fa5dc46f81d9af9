"""Label scoring, slow and plain: each name is read by itself, with no index, filter, shortlist or early stop.

It covers ASCII text. A new kind of match is added here first, then to the kernels.
"""

import math
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate

import numpy as np

DIRECT_KINDS = ["exact", "alias", "prefix", "words", "acronym", "typo"]
LIMITS = [0, 0, 0, 10, 16, 19, 22, 25, 28, 30, 33]
OPEN_LIMITS = [0, 0, 0, 0, 9, 13, 14, 16, 16, 16, 18]
DOUBTS = [0, 0, 0, 7, 13, 17, 19, 21, 23, 25, 27]
LAST_LIMITS = [0, 0, 0, 0, 0, 19, 22, 26, 32, 37, 43]
VOWELS = set("aeiouy")
SOUND_ALIKE = ("ck", "cs", "sz", "mn", "fv", "bp", "dt", "gj", "kq", "cq", "st", "ct", "sx", "kx")
KEYS = {
    key: (row, column + row / 2)
    for row, keys in enumerate(("qwertyuiop", "asdfghjkl", "zxcvbnm"))
    for column, key in enumerate(keys)
}


def replacing(typed, meant):
    if typed.isdigit() or meant.isdigit():
        return math.inf
    if {typed, meant} <= VOWELS:
        return 8
    are_near = meant in KEYS and all(abs(a - b) <= 1 for a, b in zip(KEYS[typed], KEYS[meant], strict=True))
    return 9 if are_near or typed + meant in SOUND_ALIKE or meant + typed in SOUND_ALIKE else 13


def missing(meant):
    letter = meant[-1]
    return math.inf if letter.isdigit() else 4 if meant.endswith(2 * letter) else 6 if letter in VOWELS else 7


def extra(typed, following):
    letter, previous = typed[-1], typed[-2:-1]
    if letter.isdigit():
        return math.inf
    if letter in (previous, typed[-3:-2]):
        return 4 if letter == previous else 7
    return (
        8 if letter in VOWELS or min(replacing(letter, previous), replacing(letter, following)) <= 9 else 10
    )


@cache
def edit_cost(typed, meant, following=""):
    """The textbook recursion, on the last letters. An edit of the first letter costs 3 more."""
    costs = [] if typed or meant else [0]
    if typed:
        costs.append(
            edit_cost(typed[:-1], meant, typed[-1]) + extra(typed, following) + 3 * (len(typed) == 1)
        )
    if meant:
        costs.append(edit_cost(typed, meant[:-1], following) + missing(meant) + 3 * (len(meant) == 1))
    if typed and meant:
        last = 0 if typed[-1] == meant[-1] else replacing(typed[-1], meant[-1]) + 3 * (len(meant) == 1)
        costs.append(edit_cost(typed[:-1], meant[:-1], typed[-1]) + last)
    if len(typed) > 1 and typed[-2:] == meant[:-3:-1] and typed[-2:].isalpha():
        costs.append(edit_cost(typed[:-2], meant[:-2], typed[-2]) + 6 + 3 * (len(meant) == 2))
    return min(costs)


class Text:
    """Folded letters, with the offsets at which words end, and those of them where a gap follows."""

    def __init__(self, words):
        self.words = words
        self.letters = "".join(word.strip() for word in words)
        self.ends = list(accumulate(len(word.strip()) for word in words))
        self.gaps = {end for end, word in zip(self.ends, words, strict=True) if word.endswith(" ")}

    @classmethod
    def of(cls, text, word=r"(?:[A-Z]?[a-z]+|\d+) ?"):
        return cls(tuple(part.lower() for part in re.findall(word, text + " ")))

    def start(self, word):
        return self.ends[word - 1] if word else 0


@dataclass
class Piece:
    """One word of the query, two neighbours, or all of it."""

    text: Text
    words: frozenset
    offset: int
    is_whole: bool
    is_open: bool
    is_short: bool


@dataclass
class Reading:
    """A piece, taken for the letters of a name from `offset` on."""

    piece: Piece
    level: int
    cost: int
    flaws: set
    length: int
    offset: int = 0
    taken: set = field(default_factory=set)

    @property
    def drift(self):
        return abs(self.offset - self.piece.offset)


def pieces_of(query, is_open):
    count, longest = len(query.words), max(len(word) - 1 for word in query.words)
    runs = [(0, count)]
    for word in range(count if count > 1 else 0):
        runs += [(word, word + 2)] * (count > max(2, word + 1)) + [(word, word + 1)]
    for first, stop in runs:
        text = Text(query.words[first:stop])
        words, is_short = frozenset(range(first, stop)), len(text.letters) <= 3 < longest
        yield Piece(
            text, words, query.start(first), stop - first == count, is_open and stop == count, is_short
        )


def as_typed(piece, term, skipped=0):
    typed, stop = piece.text.letters, skipped + len(piece.text.letters)
    is_finished, is_phrase = stop in term.ends, len(term.words) > 1
    if term.letters[skipped:stop] != typed or (is_phrase and stop <= term.ends[0]):
        return None
    cost = int(any(gap < len(typed) for gap in piece.text.gaps ^ {gap - skipped for gap in term.gaps}))
    flaws = set() if is_finished else {"unfinished"}
    if not is_finished:
        if (typed[-1].isdigit() and not piece.is_open) or (len(piece.words) > 1 and cost and len(typed) < 4):
            return None
        if is_phrase and len(typed) - 1 in term.gaps - piece.text.gaps:
            cost, flaws = cost + 8, {"unfinished", "typo"}
        cost += 2 if skipped or not piece.is_open else 0
    if skipped:
        cost, flaws = cost + 16, flaws | {"infix"}
    return Reading(
        piece, cost + (0 if is_finished else 4 - min(len(typed), 3)), cost, flaws, len(typed), skipped
    )


def misspelt(piece, term, standing):
    typed, is_phrase = piece.text.letters, len(term.words) > 1
    size, head_gap = min(len(typed), 10), is_phrase and term.ends[0] in term.gaps
    limit, open_limit = LIMITS[size], OPEN_LIMITS[size] if piece.is_open and standing == "unknown" else 0
    misses = 1 if size < 6 or is_phrase else 2 if size < 9 else 3
    if standing == "known" or len(piece.words) > 1:
        limit, open_limit, misses = min(limit, 13), min(open_limit, 13), 1
    if standing == "lost":
        limit, misses = LAST_LIMITS[size], min(misses + 1, 3)
    band, reach = 3 if limit < 35 else 5, 1 if limit <= 13 or size < 5 else 2
    head = typed[:8] if standing == "lost" else typed
    missed = sum(
        letter not in term.letters[max(0, i - reach) : i + reach + 1] for i, letter in enumerate(head)
    )
    if missed > misses or (is_phrase and term.ends[0] + 2 * head_gap > len(typed)):
        return None
    common = common_letters(typed, term.letters[: len(typed) + band])
    is_like_all = len(term.letters) <= len(typed) + band or is_phrase or (open_limit and missed <= 1)
    is_like_all = is_like_all and len(typed + term.letters) - 2 * common <= (
        2 if limit <= 13 else limit // 6 + 1
    )
    is_like_start = (is_phrase or (open_limit and missed <= 1)) and len(typed) - common <= 1 + (size > 8)
    options = [
        (cost + (0 if length in term.ends else 5), -length, cost)
        for length in range(max(1, len(typed) - band), min(len(term.letters), len(typed) + band) + 1)
        if (cost := edit_cost(typed, term.letters[:length])) <= (limit if length in term.ends else open_limit)
    ]
    if not options or not (is_like_all or is_like_start):
        return None
    cost, length, edits = min(options)
    if -length < (3 if piece.is_whole else 1) or not edits or (is_phrase and -length <= term.ends[0]):
        return None
    cost += head_gap
    flaws = {"typo"} | (set() if -length in term.ends else {"unfinished"})
    return Reading(
        piece,
        cost,
        cost,
        flaws | ({"doubtful"} if standing == "known" or cost > DOUBTS[size] else set()),
        -length,
    )


@cache
def common_letters(left, right):
    if not (left and right):
        return 0
    if left[-1] == right[-1]:
        return 1 + common_letters(left[:-1], right[:-1])
    return max(common_letters(left[:-1], right), common_letters(left, right[:-1]))


def exact_readings(piece, word, phrase, known):
    return [as_typed(piece, word), phrase and as_typed(piece, phrase)]


def fuzzy_readings(piece, word, phrase, known):
    typed, is_known = piece.text.letters, piece.words <= known
    if len(piece.words) > 1:
        return [misspelt(piece, word, "unknown")] if piece.is_whole and not is_known else []
    if len(typed) < 3:
        return []
    found = [misspelt(piece, word, "known" if is_known else "unknown")]
    found += [misspelt(piece, phrase, "unknown")] if phrase and not is_known else []
    if (piece.is_whole or not is_known) and not typed[0].isdigit():
        found += [as_typed(piece, word, skipped) for skipped in range(1, 18)]
    return found


def lost_readings(piece, word, phrase, known):
    return [misspelt(piece, word, "lost")] if len(piece.text.letters) > 4 else []


def readings_in(text, pieces, read, known, is_context=False):
    """Of each piece at each word of the text, best first."""
    found = []
    for piece in pieces:
        for number in range(len(text.words)):
            run = text.words[number : number + (3 if is_context else 8)]
            if is_context:
                run = run[: next((i + 1 for i, word in enumerate(run) if word.endswith(" ")), 3)]
            start = text.start(number)
            for reading in filter(None, read(piece, Text(run[:1]), len(run) > 1 and Text(run), known)):
                stop = start + reading.length
                reading.offset += start
                reading.taken = {i for i in range(number, len(text.words)) if text.start(i) < stop}
                is_glued = start and start not in text.gaps
                is_glued |= reading.flaws == {"typo"} and len(reading.taken) == 1 and stop not in text.gaps
                reading.cost += 2 * (is_glued and not is_context)
                found.append(reading)
    return sorted(found, key=lambda reading: reading.level)


class Name:
    """A label or an alias, and the readings that it has been credited with."""

    def __init__(self, text, context="", is_alias=False):
        self.source, self.text, self.context, self.is_alias = text, Text.of(text), Text.of(context), is_alias
        self.claims, self.in_context = [], []

    def words(self, readings=None):
        return set().union(
            *(r.piece.words for r in (self.claims + self.in_context if readings is None else readings))
        )

    def claim(self, reading):
        kept, asked = self.claims, reading.piece.words
        if kept and self.words() < asked:
            self.claims, self.in_context = [reading], []
            return
        if kept and kept[-1].piece.words == asked and "initials" not in reading.flaws:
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
        return reading.flaws == {"unfinished"} and reading.length >= 3
    return not reading.flaws & {"doubtful", "infix"}


def credit(names, query, is_open):
    """Give each name its readings, and count the names that hold each word of the query."""
    pieces, known, holders = list(pieces_of(query, is_open)), set(), [0] * len(query.words)
    order = iter(range(10**9))

    def run(read, in_context, minor, pieces=pieces, known_before=frozenset()):
        for name in names:
            found = readings_in(
                name.context if in_context else name.text, pieces, read, known_before, in_context
            )
            initials = "".join(word[0] for word in name.text.words)
            is_acronym = len(query.letters) > 1 and initials.startswith(query.letters)
            if read is exact_readings and not in_context and is_acronym:
                flaws = {"initials"} | ({"unfinished"} if initials != query.letters else set())
                cost = (len(query.words) > 1) + 2 * (len(flaws) > 1 and not is_open)
                found.append(Reading(pieces[0], 0, cost, flaws, len(query.letters), 0, {0}))
            for reading in found:
                is_minor = bool(reading.piece.is_short and (reading.flaws or in_context))
                if is_minor != minor or (in_context and not suits_context(reading)):
                    continue
                before, reading.level = name.words(), next(order)
                if not minor or before:
                    if not in_context:
                        name.claim(reading)
                    elif reading.piece.words - before:
                        name.in_context.append(reading)
                    known.update(() if reading.flaws else reading.piece.words)
                for word in reading.piece.words:
                    holders[word] += bool(name.words() - before) or (minor and not before)

    for in_context, minor in (False, False), (False, True), (True, False):
        run(exact_readings, in_context, minor)
    fuzzy = {"known_before": frozenset(known)}
    run(fuzzy_readings, False, False, **fuzzy)
    run(fuzzy_readings, True, False, **fuzzy)
    if holders.count(0) == 1:
        run(fuzzy_readings, False, False, **fuzzy)
        run(lost_readings, False, False, [piece for piece in pieces if piece.words == {holders.index(0)}])
    for in_context in False, True:
        run(exact_readings, in_context, True)
        run(fuzzy_readings, in_context, True, **fuzzy)
    return holders


def score_name(name, source, query, weights, is_well_spelt):
    """The kind of match, and either its final score (from 0.9) or the evidence of its letters."""
    readings = sorted(name.claims + name.in_context, key=lambda reading: reading.level)
    if not readings:
        return "meaning", 0
    flaws, cost = set().union(*(reading.flaws for reading in readings)), sum(r.cost for r in readings)
    found, rough, in_context, letters = set(), set(), set(), 0
    for reading in readings:
        new = reading.piece.words - found
        if reading in name.in_context:
            in_context |= new
        else:
            letters += reading.length - sum(len(query.words[word]) - 1 for word in reading.piece.words - new)
        found, rough = found | new, rough | (new if reading.flaws else set())
    coverage, drift = min(1, letters / len(name.text.letters)), max((r.drift for r in name.claims), default=0)
    whole = "alias" if name.is_alias else "exact"
    kinds = [
        (whole, name.source == source),
        ("partial", len(found) < len(query.words)),
        ("context", in_context),
        ("infix", "infix" in flaws),
        ("typo", "typo" in flaws),
        ("acronym", "initials" in flaws),
        ("words", drift),
        ("prefix", coverage < 1),
    ]
    kind = next((kind for kind, holds in kinds if holds), whole)
    is_doubtful = "doubtful" in flaws or ("typo" in flaws and is_well_spelt)
    if len(rough) < len(query.words):
        is_doubtful = is_doubtful and cost > 30
    else:
        is_doubtful = is_doubtful and (cost > 7 or letters < 4 or "unfinished" in flaws)
    if name.source == source or (kind in DIRECT_KINDS and not is_doubtful):
        penalty = cost if kind == whole else cost + name.is_alias + 0.5 * (drift > 2) + 3 * (1 - coverage)
        penalty *= name.source != source
        return kind, 1 - (DIRECT_KINDS.index(kind) + penalty / (penalty + 10)) / 60
    roughly = 0.6 * (1 - cost / 100)
    share = sum(weights[w] * (roughly if w in rough else 1) * (0.8 if w in in_context else 1) for w in found)
    return kind, 0.9 * (
        share * (0.8 + 0.2 * coverage) + (1 - share) * 0.4 * coverage * (roughly if rough else 1)
    )


def meaning(model, query, item):
    """The cosine of the whole texts, and how near their words are one by one."""
    texts = [query, item["label"], " ".join(item["aliases"]), item["context"]]
    asked, own, aliases, context = (
        list(dict.fromkeys(re.findall(r"[a-z\d]+", re.sub("(?=[A-Z])", " ", text).lower()))) for text in texts
    )

    def weighted(words, is_query=False):
        """A text's vector is a weighted sum of its words', so least squares gives the weights back."""
        distinct = sorted(set(words))
        rows = model.encode(distinct)
        weights = np.linalg.lstsq(rows.T, model.encode([" ".join(distinct)], query=is_query)[0])[0]
        places = [distinct.index(word) for word in words]
        return rows[places], weights[places]

    def unit(vector):
        return vector / (np.linalg.norm(vector) or 1)

    asked_rows, asked_weights = weighted(asked, True)
    rows, weights = weighted(own + aliases + context)
    label, alias, about = (
        part.sum(axis=0) for part in np.split(rows * weights[:, None], [len(own), len(own + aliases)])
    )
    vector = unit(unit(label) + unit(alias))
    vector = unit(vector + unit(about) * min(2.5, np.linalg.norm(about) / np.linalg.norm(label)))
    similar = np.maximum(0, asked_rows @ rows.T)
    closeness = 0.65 * np.average(similar.max(axis=1), weights=asked_weights)
    closeness += 0.35 * np.average(similar.max(axis=0)[: len(own)], weights=weights[: len(own)])
    return vector @ unit(asked_weights @ asked_rows), closeness


def scores(items, source, model=None, is_well_spelt=False):
    """The kind of match and the score of each item, as with `cutoff=0`."""
    query = Text.of(source, r"\w+ ")
    groups = [
        [Name(item["label"], item["context"]), *(Name(alias, is_alias=True) for alias in item["aliases"])]
        for item in items
    ]
    holders = credit([name for group in groups for name in group], query, not source.endswith(" "))
    weights = np.array(
        [
            math.log(2 + len(items) / (count + 1)) * min(len(word) - 1, 5)
            for count, word in zip(holders, query.words, strict=True)
        ]
    )
    found = {}
    for item, group in zip(items, groups, strict=True):
        scored = [
            (*score_name(name, source, query, weights / weights.sum(), is_well_spelt), name) for name in group
        ]
        kind, score, name = max(scored, key=lambda each: each[1])
        if score < 0.9:
            if model:
                cosine, closeness = meaning(model, source, item)
                score = max(0, 0.3 * cosine + 0.7 * (closeness + (1 - closeness) * 0.3 * score))
            numbers = {number for number, word in enumerate(query.words) if re.search(r"\d", word)}
            score *= 0.2 if numbers - name.words() and re.search(r"\d", name.source) else 1
            score = min(score, 0.8 + (score - 0.8) * 0.45)
        if model or kind != "meaning":
            found[item["id"]] = kind, score
    return found
