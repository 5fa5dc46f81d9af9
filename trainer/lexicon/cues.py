"""Cues: for words in Latin letters, the odds that they are foreign rather than English or a typo of it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from formats.lexicon import COST_STEPS, CUE_BITS, CUE_MASK, NEUTRAL_CUE, PROFILE_BUCKETS
from formats.tensor import Tensor
from runtime.lexicon.cues_kernel import END_BYTES, START_BYTES
from runtime.text.hashing_kernel import gram_buckets, word_hash

# How often an English word comes unfinished, or with a given slip, for each time that it comes right.
UNFINISHED, MISTYPED = 0.1, 0.03
# Searches use rare words more than running text does, so no English word counts as rarer than this.
RARE_ENGLISH = 1e-5
# The chance of a name or an abbreviation, and how many likely letters it has to choose from at each place.
NAME_CHANCE, NAME_LETTERS = 0.1, 9
MIN_ODDS, MAX_ODDS = -2, 6
# An English word is never enough by itself, and a word's start or end is worth keeping only if it is.
MAX_ENGLISH_ODDS, MIN_PART_ODDS = 2, 3
MIN_WORDS_FOR_AN_END = 3

Frequencies = Mapping[bytes, float]


def frequencies(texts: Iterable[bytes]) -> dict[bytes, float]:
    counts = Counter(word for text in texts for word in text.split() if word.isalpha())
    total = counts.total()
    return {word: count / total for word, count in counts.items()}


def commonest(languages: Iterable[Frequencies]) -> dict[bytes, float]:
    """Each word's highest frequency."""
    found: dict[bytes, float] = {}
    for language in languages:
        found |= {word: max(frequency, found.get(word, 0)) for word, frequency in language.items()}
    return found


def learn_cues(foreign: Frequencies, english: Frequencies) -> dict[int, int]:
    """By hash. A word needs no cue where its start or its end has one as good."""
    typed = {word: frequency + RARE_ENGLISH for word, frequency in english.items()}
    starts = _part_odds(foreign, typed, slice(START_BYTES), 1)
    ends = _part_odds(foreign, typed, slice(-END_BYTES, None), MIN_WORDS_FOR_AN_END)
    cues = {_key(~word_hash(part)): odds for part, odds in (starts | ends).items()}

    near = _near(typed)
    unfinished: defaultdict[bytes, float] = defaultdict(float)
    for word, frequency in typed.items():
        for length in range(1, len(word)):
            unfinished[word[:length]] += UNFINISHED * frequency
    for word in [*foreign, *(word for word, frequency in english.items() if frequency > RARE_ENGLISH)]:
        odds = _odds(foreign.get(word, 0), typed.get(word, 0) + unfinished[word] + _by_accident(word, near))
        by_part = max(starts.get(word[:START_BYTES], -1), ends.get(word[-END_BYTES:], -1))
        if word in english or unfinished[word]:
            cues[_key(word_hash(word))] = min(odds, MAX_ENGLISH_ODDS + (word not in english))
        elif len(word) <= START_BYTES or by_part < MIN_PART_ODDS or odds < MIN_PART_ODDS:
            cues[_key(word_hash(word))] = odds
    return {key: odds + NEUTRAL_CUE for key, odds in cues.items()}


def pack_cues(cues: Mapping[int, int]) -> Tensor:
    return Tensor.from_array("uint32", sorted(key << CUE_BITS | cue for key, cue in cues.items()))


def unpack_cues(cues: Tensor) -> dict[int, int]:
    return {cue >> CUE_BITS: cue & CUE_MASK for cue in cues.view()}


def _part_odds(foreign: Frequencies, english: Frequencies, part: slice, min_words: int) -> dict[bytes, int]:
    """Of the starts or ends that no English word has."""
    ours: defaultdict[bytes, list[float]] = defaultdict(list)
    for word, frequency in foreign.items():
        if len(word) >= START_BYTES:
            ours[word[part]].append(frequency)
    theirs: defaultdict[bytes, float] = defaultdict(float)
    longer = slice(part.start and part.start - 1, part.stop and part.stop + 1)
    for word, frequency in english.items():
        for affix in {word[part], word[longer]}:
            theirs[affix] += frequency
    near = _near(theirs)
    odds = {
        affix: _odds(sum(found), MISTYPED * near.get(affix, 0) + _by_accident(affix, near))
        for affix, found in ours.items()
        if len(found) >= min_words and affix not in theirs
    }
    return {affix: found for affix, found in odds.items() if found >= MIN_PART_ODDS}


def _near(english: Frequencies) -> dict[bytes, float]:
    """Two words that are one slip apart are the same once each has lost a letter, or none."""
    near: defaultdict[bytes, float] = defaultdict(float)
    for word, frequency in english.items():
        for variant in _deletions(word):
            near[variant] += frequency
    return near


def _by_accident(word: bytes, near: Frequencies) -> float:
    """The chance that someone who writes English types this, as a typo or a name."""
    mistyped = MISTYPED * max(near.get(variant, 0) for variant in _deletions(word))
    return mistyped + NAME_CHANCE * math.pow(NAME_LETTERS, -len(word) - 1)


def _deletions(word: bytes) -> set[bytes]:
    return {word[:place] + word[place + 1 :] for place in range(len(word) + 1)}


def _odds(foreign: float, english: float) -> int:
    return max(MIN_ODDS, min(math.floor(math.log(foreign / english)), MAX_ODDS)) if foreign else MIN_ODDS


def _key(code: int) -> int:
    return (code & 0xFFFFFFFF) >> CUE_BITS


def profile_of(texts: Iterable[bytes]) -> bytes:
    """The cost of each bucket of character n-grams in a language."""
    counts = np.ones(PROFILE_BUCKETS)
    for word, count in Counter(word for text in texts for word in text.split()).items():
        np.add.at(counts, gram_buckets(word, PROFILE_BUCKETS), count)
    return bytes(np.round(COST_STEPS * np.log(counts.sum() / counts)).clip(0, 255).astype(np.uint8).tobytes())
