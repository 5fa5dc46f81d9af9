"""How often each unit, form and phrase of a text stood for each English word."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from runtime.lexicon.units_kernel import UNKNOWN, Units
from runtime.text.analysers import NEWEST
from trainer.lexicon.alignment import Chances, Links, Numbers, Side, align
from trainer.lexicon.corpus import SentencePair

MAX_PHRASE_UNITS = 4
SURE_WORDS = 6  # an occurrence counts in full in a sentence of up to this many English words
MIN_LINK = 0.05


class UnitCounts(NamedTuple):
    """How often a unit was seen, and how often as each English word."""

    total: float
    english: Mapping[bytes, float]

    def with_prior(self, weights: Mapping[bytes, float], total: float) -> "UnitCounts":
        """As if these weights had been seen this many times more."""
        english = {word: total * weight for word, weight in weights.items()}
        english |= {word: count + english.get(word, 0) for word, count in self.english.items()}
        return UnitCounts(self.total + total, english)


class Token(NamedTuple):
    unit: bytes
    start: int
    stop: int  # past any ending


class AlignedText:
    """Sentences split into `units`, each linked to the English words of its pair.

    :param known: for units that already have a meaning, the evidence that it counts for.
    """

    def __init__(
        self, pairs: Sequence[SentencePair], units: Units, known: Mapping[bytes, UnitCounts]
    ) -> None:
        spellings = units.units.words()
        sentences = [
            [
                Token(pair.words[start:stop] if unit == UNKNOWN else spellings[unit], start, stop)
                for start, stop, unit in units.split(pair.words)[1]
            ]
            for pair in pairs
        ]
        self._tokens = [token for tokens in sentences for token in tokens]
        self._foreign = Side([[token.unit for token in tokens] for tokens in sentences])
        self._texts = [pairs[number].words for number in self._foreign.sentences.tolist()]
        self._english = Side([pair.english.split() for pair in pairs])
        self._worths = np.minimum(SURE_WORDS / self._english.lengths, 1)[self._foreign.sentences]

        stems = {word: stem_of(word) for word in self._english.words}
        prior = {
            (unit, stem_of(word)): count
            for unit in self._foreign.numbers.keys() & known.keys()
            for word, count in known[unit].english.items()
        }
        links = align(
            self._foreign, Side([[stems[word] for word in pair.english.split()] for pair in pairs]), prior
        )
        self._meanings = self._matrix(links, (links.by_english + links.by_foreign) / 2)
        self._shares = self._matrix(links, links.by_english)  # these add up over a phrase
        self._owners = np.full(len(self._tokens), -1)
        self._owners[links.foreign[links.by_foreign > 0.5]] = links.english[links.by_foreign > 0.5]

    def units(self) -> dict[bytes, UnitCounts]:
        return self._evidence([token.unit for token in self._tokens], np.arange(len(self._tokens)), 1)

    def forms(self) -> dict[bytes, UnitCounts]:
        """Of each stem with the ending that it had."""
        forms = [
            text[token.start : token.stop] for text, token in zip(self._texts, self._tokens, strict=True)
        ]
        return self._evidence(forms, np.arange(len(forms)), 1)

    def phrases(self) -> dict[bytes, UnitCounts]:
        """Of each run of units whose ends usually stand for the same English word."""
        found: dict[bytes, UnitCounts] = {}
        for length in range(2, MAX_PHRASE_UNITS + 1):
            firsts = self._phrase_starts(length)
            found |= self._evidence(
                [self._spelling(first, length) for first in firsts.tolist()], firsts, length
            )
        return {phrase: seen for phrase, seen in found.items() if seen.total > 1 or b" " not in phrase}

    def _phrase_starts(self, length: int) -> Numbers:
        sentences, owners, ids = self._foreign.sentences, self._owners, self._foreign.ids
        firsts = np.flatnonzero(sentences[: 1 - length] == sentences[length - 1 :])
        is_joined = (owners[firsts] >= 0) & (owners[firsts] == owners[firsts + length - 1])
        kinds = ids[firsts]
        for step in range(1, length):
            is_joined &= (owners[firsts + step] < 0) | (owners[firsts + step] == owners[firsts])
            kinds = np.unique(kinds * len(self._foreign.words) + ids[firsts + step], return_inverse=True)[1]
        shares = np.bincount(kinds, is_joined) / np.bincount(kinds)
        return np.asarray(firsts[shares[kinds] >= 0.5])

    def _spelling(self, first: int, length: int) -> bytes:
        last = self._tokens[first + length - 1]
        return self._texts[first][self._tokens[first].start : last.start + len(last.unit)]

    def _evidence(self, spellings: list[bytes], firsts: Numbers, length: int) -> dict[bytes, UnitCounts]:
        """Sums over the occurrences of each spelling, which are `length` tokens from each of `firsts`."""
        if not spellings:
            return {}
        side, worths, words = Side([spellings]), self._worths[firsts], self._english.words
        places = (np.repeat(side.ids, length), (firsts[:, None] + np.arange(length)).ravel())
        occurrences = sparse.csr_array(
            (np.repeat(worths, length), places), (len(side.words), len(self._tokens))
        )
        sums = (occurrences @ (self._meanings if length == 1 else self._shares)).tolil()
        english = (
            dict(zip(map(words.__getitem__, row), values, strict=True))
            for row, values in zip(sums.rows, sums.data, strict=True)
        )
        return dict(
            zip(side.words, map(UnitCounts, np.bincount(side.ids, worths).tolist(), english), strict=True)
        )

    def _matrix(self, links: Links, chances: Chances) -> sparse.csr_array:
        """For each foreign token, its chance of standing for each English word."""
        kept = chances > MIN_LINK
        places = (links.foreign[kept], self._english.ids[links.english[kept]])
        return sparse.csr_array((chances[kept], places), (len(self._tokens), len(self._english.words)))


def whole_texts(pairs: Sequence[SentencePair]) -> dict[bytes, UnitCounts]:
    """Of each text as one unit, which needs no aligning."""
    english = defaultdict(list)
    for pair in pairs:
        english[pair.words].append(pair.english)
    return {
        text: UnitCounts(len(found), dict(Counter(b" ".join(found).split())))
        for text, found in english.items()
    }


def stem_of(word: bytes) -> bytes:
    stem: bytes = NEWEST.stemmer.stemWord(word)
    return stem
