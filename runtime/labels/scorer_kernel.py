# mypy: no-warn-return-any
# build: wide
"""A label's kind of match and its score.

A direct match has every word of the query in the label or one alias. Each kind of direct match has its own
band of scores, from DIRECT up. Any other label is a suggestion, and scores below DIRECT by its features,
each times a model's coefficient.
"""

from __future__ import annotations

from array import array

import cython
from cython.cimports.libc.math import fabs
from cython.cimports.runtime.labels.abbreviation_kernel import BASE
from cython.cimports.runtime.labels.accumulator_kernel import FOLDER_LETTER, POPULARITY, misfit
from cython.cimports.runtime.labels.features import LetterFeatures, MeaningFeatures
from cython.cimports.runtime.labels.features_kernel import FeatureReader
from cython.cimports.runtime.labels.structs import Accumulator, Fit, Kind, LetterScore, MatchFlag, Name

from runtime.kernels.buffers import Pointer
from runtime.labels.coefficients import LabelCoefficients
from runtime.labels.features_kernel import FEATURES
from runtime.search.coefficients import in_order

DIRECT = 0.9
BAND = (1 - DIRECT) / (Kind.EXACT - Kind.TYPO + 1)
LONGER_NUMBER = 20_000.0  # a penalty that no weight makes up for
TYPO_SPREAD = 6.0  # how far all else may move a typo, on the scale of costs
PLACE_BITS = 29
FOOT, KNEE = 0.02, 0.8  # suggestions beyond these are squeezed to stay between 0 and DIRECT
LIKELY_TYPO = 7  # the cost of a missing letter
TWO_TYPOS, THREE_TYPOS = 18, 30
MIN_SURE_INFIX = 4  # fewer letters than this often match by chance


class Scorer:
    def __init__(self, features: FeatureReader, coefficients: LabelCoefficients) -> None:
        self.features = features
        self.found, self.index, self.query = self.features.found, self.features.index, self.features.query
        self.of_letters, self.with_meaning = (array("f", in_order(each, FEATURES)) for each in coefficients)

    def by_letters(self, slot: int) -> LetterScore:
        """That of the label's best name."""
        label = self.index.label(slot)
        best = self._score_name(label.name)
        for name in range(label.name + 1, label.name + label.names):
            other = self._score_name(name)
            is_first_found = other.kind != Kind.MEANING == best.kind and not best.is_forbidden
            if other.score > best.score or is_first_found or (other.is_forbidden and not best.is_certain):
                best = other
        best.order = best.order << PLACE_BITS | self.index.places[slot]
        return best

    def has_direct(self) -> bool:
        """Whether any name surely matches."""
        for i in range(self.found.touched_count):
            if self.found.of(self.found.touched[i]).found == self.query.all_words:
                letters = self._score_name(self.found.touched[i])
                if letters.is_direct or (letters.is_certain and letters.kind == Kind.INFIX):
                    return True
        return False

    def letters_score(self, letters: LetterFeatures) -> float:
        return bounded(_dot(cython.address(self.of_letters[0]), letters, cython.sizeof(LetterFeatures) // 4))

    def by_meaning(self, letters: LetterFeatures, meaning: MeaningFeatures) -> float:
        first, count = cython.address(self.with_meaning[0]), cython.sizeof(LetterFeatures) // 4
        return _dot(first, letters, count) + _dot(first + count, meaning, cython.sizeof(MeaningFeatures) // 4)

    def _score_name(self, number: int) -> LetterScore:
        held, result = self.found.of(number), LetterScore(0, Kind.MEANING, number, 2, False, False, False)
        if not held.found:
            return result
        name = self.index.name(number)
        is_copy = name.text_hash == self.query.text_hash
        if is_copy:
            result.kind = Kind.ALIAS if name.alias else Kind.EXACT
        elif held.found != self.query.all_words or self.query.is_cut:
            result.kind = Kind.PARTIAL
        elif held.flags & MatchFlag.FORBIDDEN:
            result.is_forbidden = True
            return result
        else:
            result.kind = _kind(held, name)

        if is_copy or (result.kind >= Kind.TYPO and not self._is_doubtful(held)):
            result.score = self._direct_score(held, name, result.kind, is_copy)
            result.is_direct = result.is_certain = True
            if result.kind >= Kind.ALIAS:
                result.order = 0 if is_copy else 1 + (name.characters != self.query.characters)
        else:
            result.is_certain = result.kind > Kind.PARTIAL and not self._needs_support(held)
            features = self.features.of_letters(cython.address(result))
            result.score = self.letters_score(cython.address(features))
        return result

    def _direct_score(self, held: Accumulator, name: Name, kind: int, is_copy: bool) -> float:
        """Past 1 for an exact match of more than the usual weight."""
        if kind >= Kind.ALIAS:
            penalty = (0 if is_copy else held.cost + name.is_respelt) - POPULARITY * self.found.popularity(
                name.slot
            )
            if kind == Kind.EXACT:
                return 1 - BAND * _squashed(penalty, 10)
        else:
            penalty = self.found.obscurity(name, held.letters - held.folder_letters)
            penalty += 0.5 * (held.drift > 2) + 0.25 * held.is_scattered
            penalty += 2 * FOLDER_LETTER * held.drift if name.head else 0  # the folder nearest to the file
            fit = self.found.fit(held.flags, held.drift, held.folder_letters)
            if held.flags > MatchFlag.CLEAN and not held.flags & MatchFlag.INITIALS:
                kind, penalty = Kind.TYPO, TYPO_SPREAD * _squashed(penalty, TYPO_SPREAD)
            elif fit != Fit.LOOSE:
                kind, penalty = Kind.PREFIX, penalty + misfit(fit)
            elif held.flags & MatchFlag.NUMBER_BEGUN:
                kind, penalty = Kind.WORDS, penalty + LONGER_NUMBER * (1 + Kind.PREFIX - kind)
            penalty += held.cost
        return 1 - BAND * (Kind.EXACT - kind + (1 + _squashed(penalty, 10)) / 2)

    def _is_doubtful(self, held: Accumulator) -> bool:
        """Whether it must compete with meaning: a real word was typed, or its typos are far-fetched."""
        if self._corrects_real_words(held):
            return True
        is_borne_out = held.rough ^ self.query.all_words  # by another word
        return held.flags & MatchFlag.FAR_FETCHED and (held.cost > THREE_TYPOS or not is_borne_out)

    def _corrects_real_words(self, held: Accumulator) -> bool:
        """Beside a word that is plainly misspelt, as in "chiken brest", a real one is likely a typo too."""
        return held.flags & MatchFlag.REAL_WORD and not held.rough & ~(
            self.query.real_words | self.found.known
        )

    def _needs_support(self, held: Accumulator) -> bool:
        """Whether a match of every word may be chance: "sheep" for Sheet, or "cat" inside Notifications."""
        if self.query.word_count > 1 and (
            held.rough != self.query.all_words or (held.cost <= TWO_TYPOS and held.flags & MatchFlag.MISSPELT)
        ):
            return False
        if held.flags & MatchFlag.INSIDE:
            return held.letters < MIN_SURE_INFIX and not self.query.numbers
        return self._corrects_real_words(held) and held.cost > (
            BASE if held.flags & MatchFlag.ABBREVIATED else LIKELY_TYPO
        )


def bounded(total: float) -> float:
    """A suggestion's score, from the sum of its features times their coefficients."""
    if total > KNEE:
        return KNEE + (DIRECT - KNEE) * _squashed(total - KNEE, DIRECT - KNEE)
    return total if total >= FOOT else FOOT * (1 + _squashed(total - FOOT, FOOT))


def _dot(coefficients: Pointer[float], features: object, count: int) -> float:
    total = 0.0
    for i in range(count):
        total += coefficients[i] * cython.cast("float*", features)[i]
    return total


def _kind(held: Accumulator, name: Name) -> int:
    """Of a name that has every word of the query."""
    if held.in_context:
        return Kind.CONTEXT
    if held.flags & MatchFlag.INSIDE:
        return Kind.INFIX
    if held.flags & MatchFlag.MISSPELT:
        return Kind.TYPO
    if held.flags & MatchFlag.ABBREVIATED:
        return Kind.ACRONYM
    if held.drift:
        return Kind.WORDS
    if held.letters < name.letters or held.flags & MatchFlag.INFLECTED:
        return Kind.PREFIX
    return Kind.ALIAS if name.alias else Kind.EXACT


def _squashed(value: float, half: float) -> float:
    """Between -1 and 1, in the same order."""
    return value / (fabs(value) + half)
