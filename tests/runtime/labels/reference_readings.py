"""The ways to read a piece of a query as part of a text, each by its definition. See `reference`."""

import math
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, pairwise

from runtime.labels.spellings import other_numbers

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
    is_real: bool


@dataclass
class Reading:
    """A piece, taken for the letters of a name from `offset` on."""

    piece: Piece
    level: int
    cost: int
    flags: set
    length: int
    offset: int = 0
    taken: set = field(default_factory=set)

    @property
    def drift(self):
        return abs(self.offset - self.piece.offset)


def pieces_of(query, is_open, real_words):
    count, longest = len(query.words), max(len(word) - 1 for word in query.words)
    runs = [(0, count)]
    for word in range(count if count > 1 else 0):
        runs += [(word, word + 2)] * (count > max(2, word + 1)) + [(word, word + 1)]
    for first, stop in runs:
        text = Text(query.words[first:stop])
        words, is_short = frozenset(range(first, stop)), len(text.letters) <= 3 < longest
        yield Piece(
            text,
            words,
            query.start(first),
            stop - first == count,
            is_open and stop == count,
            is_short,
            words <= real_words,
        )


def as_typed(piece, term, skipped=0):
    typed, stop = piece.text.letters, skipped + len(piece.text.letters)
    is_finished, is_phrase = stop in term.ends, len(term.words) > 1
    if term.letters[skipped:stop] != typed or (is_phrase and stop <= term.ends[0]):
        return None
    cost = int(any(gap < len(typed) for gap in piece.text.gaps ^ {gap - skipped for gap in term.gaps}))
    flags, is_number = set() if is_finished else {"unfinished"}, typed[-1].isdigit()
    if skipped and is_number and not (is_finished and len(term.letters) >= 6):
        return None
    if not is_finished:
        flags |= {"number begun"} if is_number else set()
        if (is_number and not piece.is_open) or (len(piece.words) > 1 and cost and len(typed) < 4):
            return None
        if is_phrase and len(typed) - 1 in term.gaps - piece.text.gaps:
            cost, flags = cost + 8, flags | {"typo"}
        cost += 2 if skipped or not piece.is_open else 0
    if skipped:
        cost, flags = cost + 16, flags | {"infix"}
    return Reading(
        piece, cost + (0 if is_finished else 4 - min(len(typed), 3)), cost, flags, len(typed), skipped
    )


def inflected(piece, term):
    typed = piece.text.letters
    if len(piece.words) > 1 or term.letters not in other_numbers(typed):
        return None
    cost, length = (1, len(typed)) if term.letters.startswith(typed) else (4, len(term.letters))
    return Reading(piece, cost, cost, {"inflected"}, length)


def misspelt(piece, term, presence):
    typed, is_phrase = piece.text.letters, len(term.words) > 1
    size, head_gap = min(len(typed), 10), is_phrase and term.ends[0] in term.gaps
    limit, open_limit = LIMITS[size], OPEN_LIMITS[size] if piece.is_open and presence == "unknown" else 0
    misses = 1 if size < 6 or is_phrase else 2 if size < 9 else 3
    if presence == "known" or len(piece.words) > 1:
        most = 7 if presence == "known" else 13
        limit, open_limit, misses = min(limit, most), min(open_limit, most), 1
    if presence == "lost":
        limit, misses = LAST_LIMITS[size], min(misses + 1, 3)
    band, reach = 3 if limit < 35 else 5, 1 if limit <= 13 or size < (7 if is_phrase else 5) else 2
    head = typed[:8] if presence == "lost" else typed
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
    shorter, longer = sorted([typed, term.letters[:-length]], key=len)
    if longer.endswith(shorter) and len(longer) > len(shorter) + 1 and longer[0] != shorter[0]:
        return None
    cost += head_gap
    flags = {"typo"} | (set() if -length in term.ends else {"unfinished"})
    flags |= {"real word"} if presence == "known" or piece.is_real else set()
    return Reading(piece, cost, cost, flags | ({"far-fetched"} if cost > DOUBTS[size] else set()), -length)


@cache
def common_letters(left, right):
    if not (left and right):
        return 0
    if left[-1] == right[-1]:
        return 1 + common_letters(left[:-1], right[:-1])
    return max(common_letters(left[:-1], right), common_letters(left, right[:-1]))


def exact_readings(piece, word, phrase, known):
    return [as_typed(piece, word), phrase and as_typed(piece, phrase), inflected(piece, word)]


def fuzzy_readings(piece, word, phrase, known):
    typed, is_known = piece.text.letters, piece.words <= known
    if len(piece.words) > 1:
        return [misspelt(piece, word, "unknown")] if piece.is_whole and not is_known else []
    if len(typed) < 3:
        return []
    found = [misspelt(piece, word, "known" if is_known else "unknown")]
    found += [misspelt(piece, phrase, "unknown")] if phrase and not is_known else []
    if piece.is_whole or not is_known:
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
                is_glued |= reading.flags == {"typo"} and len(reading.taken) == 1 and stop not in text.gaps
                reading.cost += 2 * (is_glued and not is_context)
                found.append(reading)
    return sorted(found, key=lambda reading: reading.level)


def placements(letters, text, first=0):
    if not letters:
        yield ()
    for place in range(first, len(text) if letters else 0):
        if text[place] == letters[0]:
            yield from ((place, *rest) for rest in placements(letters[1:], text, place + 1))


def abbreviation_cost(query, text, places):
    def skipping(first, stop):
        words = [word.strip() for number, word in enumerate(text.words) if first <= text.start(number) < stop]
        return sum(1 if len(word) <= 3 and word.isalpha() else 4 for word in words)

    starts, typed = {0, *text.ends}, query.letters
    cost = min(4, skipping(0, places[0])) if places[0] in starts else math.inf
    for i, (before, place) in enumerate(pairwise(places), 1):
        between, is_joined = text.letters[before + 1 : place], i not in query.ends
        if place in starts:
            splits_number = typed[i - 1].isdigit() and (
                before + 1 not in starts or (is_joined and typed[i].isdigit())
            )
            cost += math.inf if splits_number else skipping(before + 1, place)
        elif not is_joined or starts & set(range(before + 1, place)):
            cost = math.inf
        elif between:
            may_land = len(typed) >= 3 and typed[i].isalpha() and typed[i] not in VOWELS
            cost += 2 + sum(letter not in VOWELS for letter in between) if may_land else math.inf
    return cost


def abbreviated(query, text, real_words):
    """The cost, the flags and the shortened words of the best way to find the query's letters in order."""
    options = [
        (abbreviation_cost(query, text, places), places[::-1])
        for places in placements(query.letters, text.letters)
    ]
    cost, places = min(options, default=(math.inf, ()))
    if len(query.letters) < 2 or cost > 2 * len(query.letters) + 2:
        return None
    places, starts, flags, rough = places[::-1], {0, *text.ends}, {"abbreviated"}, set()
    for word, end in enumerate(query.ends):
        part = places[query.start(word) : end]
        if part[-1] + 1 not in starts or part[-1] - part[0] >= len(part):
            rough.add(word)
        if part[-1] + 1 not in starts and text.letters[part[-1]].isdigit():
            flags.add("far-fetched")
    if cost < 4 and starts >= set(places):
        return cost, flags | {"initials"}, rough
    if any(place not in starts and place > before + 1 for before, place in pairwise(places)):
        flags.add("contracted")
    last_word = [i for i in range(query.start(len(query.words) - 1), len(places)) if places[i] in starts]
    is_stray = len(last_word) > 1 and last_word[-1] == len(places) - 1 > last_word[-2] + 3
    is_start_of_word = (
        len(places) > 4 and places[-2] - places[0] == len(places) - 2 and not starts & set(places[1:])
    )
    if is_start_of_word and query.letters.endswith("s") and places[-1] + 1 in starts:
        cost = 0
    if "contracted" in flags and VOWELS & set(query.letters) and 2 * cost > len(places) + 2:
        flags.add("far-fetched")
    cost += ((14 if cost else 10) if VOWELS & set(query.letters) else 5) + 4 * is_stray
    return cost, flags | ({"real word"} if rough and rough <= real_words else set()), rough
