"""What each unit means, counted from aligned sentences: stems, their exceptions, and phrases."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from formats.lexicon import COST_STEPS, MAX_TARGETS, MAX_UNIT_BYTES
from runtime.lexicon.language import Language
from runtime.lexicon.units_kernel import UNKNOWN
from runtime.text.analysers import NEWEST
from trainer.lexicon.alignment import Links, Numbers, Side, align
from trainer.lexicon.corpus import MAX_ENGLISH_WORDS, Pair
from trainer.lexicon.packing import Entries, Entry, pack

# English that no search needs. A unit that means only these is a particle.
FILLERS = frozenset(
    b"a an and are as at be been being by can could did do does for from had has have in into is it its "
    b"of or s t that the their them there these they this those to was were which will with would you "
    b"your".split()
)
MIN_WEIGHT = 0.1
MIN_PARTICLE_COUNT, PARTICLE_SHARE = 4, 0.2
TERM_WORDS = 2
AGREEMENT = 0.5  # how much it matters that a unit picks the English word which picks it
MAX_PHRASE_UNITS = 4
DOUBT = 0.25  # added to every count, so that one sighting is not certain
START_TOKENS = 2000  # a starting lexicon counts for as much as a text of this length

Weights = dict[bytes, float]


class Token(NamedTuple):
    unit: bytes
    start: int
    stop: int


class Evidence(NamedTuple):
    """How often a unit was seen, and how often it stood for each English word."""

    sightings: float
    english: Mapping[bytes, float]


def learn(pairs: Sequence[Pair], start: Entries, *, unspaced: bool, latin: bool) -> Entries:
    """The entries that these pairs add to `start` or change in it. `start` also splits their text."""
    reader = Language(pack(start, unspaced=unspaced))
    kept = start if any(entry.english for entry in start.values()) else {}  # first units mean nothing yet
    text = _AlignedText(pairs, reader, start)
    total = len(text.tokens)

    def is_own(unit: bytes) -> bool:
        return len(unit) <= MAX_UNIT_BYTES and not unit.isdigit() and (latin or not unit.isascii())

    entries: Entries = {}
    forms = {} if unspaced else text.evidence_of_forms()
    for unit, evidence in text.evidence_of_units().items():
        if (own := forms.get(unit)) and own.sightings >= 3:  # a stem that is a word too means that word
            evidence = _blend(own, _weights(evidence), 1)
        if is_own(unit) and (entry := _entry(evidence, math.log(total / evidence.sightings), kept.get(unit))):
            entries[unit] = entry

    reader = Language(pack(kept | entries, unspaced=unspaced))
    for unit, evidence in (forms | _terms(pairs, TERM_WORDS) | text.evidence_of_phrases()).items():
        if unit in entries or not is_own(unit):
            continue
        cost, pieces = reader.units.split(unit)
        by_parts = {
            word: weight
            for _, english in reader.terms(unit, pieces)
            for word, weight in english
            if word != unit
        }
        english = _weights(_blend(evidence, by_parts, 0.5))
        if english and _differ(english, by_parts):
            entries[unit] = Entry(min(math.log(total / evidence.sightings), cost / COST_STEPS - 1), english)
    return entries


def learn_terms(pairs: Sequence[Pair]) -> Entries:
    """Jargon: each text stands for its English, and still for itself."""
    entries = {}
    for term, seen in _terms(pairs, MAX_ENGLISH_WORDS).items():
        english = list(_weights(seen).items())[: MAX_TARGETS - 1]
        entries[term] = Entry(1, dict(english) | ({} if b" " in term else {term: 0.5}))
    return {term: entry for term, entry in entries.items() if len(term) <= MAX_UNIT_BYTES}


def _terms(pairs: Sequence[Pair], most_words: int) -> dict[bytes, Evidence]:
    """Of each whole text whose English is this short: it needs no aligning."""
    english = defaultdict(list)
    for pair in pairs:
        if pair.english.count(b" ") < most_words and pair.words.count(b" ") <= most_words:
            english[pair.words].append(pair.english)
    return {text: Evidence(len(found), Counter(b" ".join(found).split())) for text, found in english.items()}


class _AlignedText:
    def __init__(self, pairs: Sequence[Pair], reader: Language, start: Entries) -> None:
        units = reader.units.units.words()
        sentences = [
            [
                Token(words[start:stop] if unit == UNKNOWN else units[unit], start, stop)
                for start, stop, unit in pieces
            ]
            for words, pieces in ((pair.words, reader.units.split(pair.words)[1]) for pair in pairs)
        ]
        self.tokens = [token for tokens in sentences for token in tokens]
        self._foreign = Side([[token.unit for token in tokens] for tokens in sentences])
        self._texts = [pairs[number].words for number in self._foreign.sentences.tolist()]
        self._english = Side([pair.english.split() for pair in pairs])
        stem_of = dict(zip(self._english.words, NEWEST.stemmer.stemWords(self._english.words), strict=True))
        stems = Side([[stem_of[word] for word in pair.english.split()] for pair in pairs])
        known = {
            (unit, _stem(word)): _sightings(start[unit]) * weight
            for unit in self._foreign.words
            if unit in start
            for word, weight in start[unit].english.items()
        }
        links = align(self._foreign, stems, known)
        self._meanings = self._matrix(links, links.by_english * links.by_foreign**AGREEMENT)
        self._shares = self._matrix(links, links.by_english)
        self._owners = np.full(len(self.tokens), -1)
        self._owners[links.foreign[links.by_foreign > 0.5]] = links.english[links.by_foreign > 0.5]

    def evidence_of_units(self) -> dict[bytes, Evidence]:
        return self._evidence([token.unit for token in self.tokens], np.arange(len(self.tokens)), 1)

    def evidence_of_forms(self) -> dict[bytes, Evidence]:
        """Of each stem with the ending that it had."""
        forms = [text[token.start : token.stop] for text, token in zip(self._texts, self.tokens, strict=True)]
        return self._evidence(forms, np.arange(len(forms)), 1)

    def evidence_of_phrases(self) -> dict[bytes, Evidence]:
        """Of each run of units whose ends usually stand for the same English word."""
        found: dict[bytes, Evidence] = {}
        for length in range(2, MAX_PHRASE_UNITS + 1):
            firsts = list(self._phrases(length))
            phrases = [self._spelling(first, length) for first in firsts]
            found |= self._evidence(phrases, np.array(firsts, np.int64), length)
        return {phrase: seen for phrase, seen in found.items() if seen.sightings > 1 or b" " not in phrase}

    def _phrases(self, length: int) -> Iterator[int]:
        """The first token of each sighting of a phrase of this many units."""
        sentences, owners, ids = self._foreign.sentences, self._owners, self._foreign.ids
        firsts = np.flatnonzero(sentences[: 1 - length] == sentences[length - 1 :])
        is_joined = (owners[firsts] >= 0) & (owners[firsts] == owners[firsts + length - 1])
        kinds = ids[firsts]
        for step in range(1, length):
            is_joined &= (owners[firsts + step] < 0) | (owners[firsts + step] == owners[firsts])
            kinds = np.unique(kinds * len(self._foreign.words) + ids[firsts + step], return_inverse=True)[1]
        shares = np.bincount(kinds, is_joined) / np.bincount(kinds)
        yield from firsts[shares[kinds] >= 0.5].tolist()

    def _spelling(self, first: int, length: int) -> bytes:
        last = self.tokens[first + length - 1]
        return self._texts[first][self.tokens[first].start : last.start + len(last.unit)]

    def _evidence(self, units: list[bytes], firsts: Numbers, length: int) -> dict[bytes, Evidence]:
        if not units:
            return {}
        side = Side([units])
        places = (np.repeat(side.ids, length), (firsts[:, None] + np.arange(length)).ravel())
        sightings = sparse.csr_array((np.ones(len(places[0])), places), (len(side.words), len(self.tokens)))
        sums = (sightings @ (self._meanings if length == 1 else self._shares)).tolil()
        words = self._english.words
        return {
            unit: Evidence(count, {words[word]: value for word, value in zip(row, values, strict=True)})
            for unit, count, row, values in zip(
                side.words, np.bincount(side.ids).tolist(), sums.rows, sums.data, strict=True
            )
        }

    def _matrix(self, links: Links, chances: np.ndarray) -> sparse.csr_array:
        """For each foreign token, its chance of standing for each English word."""
        kept = chances > 0.05
        places = (links.foreign[kept], self._english.ids[links.english[kept]])
        return sparse.csr_array((chances[kept], places), (len(self.tokens), len(self._english.words)))


def _entry(evidence: Evidence, cost: float, old: Entry | None) -> Entry | None:
    if old:
        return Entry(old.cost, _weights(_blend(evidence, old.english, _sightings(old))))
    meant = sum(count for word, count in evidence.english.items() if word not in FILLERS)
    if evidence.sightings >= MIN_PARTICLE_COUNT and meant < PARTICLE_SHARE * evidence.sightings:
        return Entry(cost)
    english = _weights(evidence)
    return Entry(cost, english) if english or evidence.sightings >= 10 * MIN_PARTICLE_COUNT else None


def _sightings(entry: Entry) -> float:
    return 0.5 + START_TOKENS * math.exp(-entry.cost)


def _blend(evidence: Evidence, weights: Mapping[bytes, float], sightings: float) -> Evidence:
    """The evidence, and as if these weights had been seen this many times more."""
    english = Counter({word: sightings * weight for word, weight in weights.items()})
    english.update(evidence.english)
    return Evidence(evidence.sightings + sightings, english)


def _weights(evidence: Evidence) -> Weights:
    """The likeliest English words. A stem's forms count together, as the commonest of them."""
    forms: defaultdict[bytes, Weights] = defaultdict(dict)
    for word, count in evidence.english.items():
        if word not in FILLERS and not word.isdigit():
            forms[_stem(word)][word] = count
    weights = [
        (max(counts, key=counts.__getitem__), min(sum(counts.values()) / (evidence.sightings + DOUBT), 1))
        for counts in forms.values()
    ]
    weights.sort(key=lambda target: -target[1])
    return {word: weight for word, weight in weights[:MAX_TARGETS] if weight >= MIN_WEIGHT}


def _differ(ours: Weights, theirs: Weights) -> bool:
    by_stem = [{_stem(word): weight for word, weight in side.items()} for side in (ours, theirs)]
    return any(
        abs(by_stem[0].get(stem, 0) - by_stem[1].get(stem, 0)) > 0.3 for stem in by_stem[0] | by_stem[1]
    )


def _stem(word: bytes) -> bytes:
    stem: bytes = NEWEST.stemmer.stemWord(word)
    return stem
