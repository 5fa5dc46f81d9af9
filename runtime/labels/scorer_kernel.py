# mypy: no-warn-return-any
# build: wide
"""A label's kind of match and its score.

A direct match has every word of the query in the label or one alias. Each kind of direct match has its own
band of scores, from DIRECT up. Any other label is a suggestion, and scores below DIRECT by a blend of
its meaning and of the words that it does have.
"""

from __future__ import annotations

from cython.cimports.libc.math import fabs, logf
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.labels.abbreviation_kernel import BASE
from cython.cimports.runtime.labels.accumulator_kernel import POPULARITY, Accumulators
from cython.cimports.runtime.labels.structs import (
    MAX_WORDS,
    Accumulator,
    Flaw,
    Kind,
    LetterScore,
    Name,
    Similarity,
)

from runtime.kernels.buffers import zeros

DIRECT = 0.9
BAND = (1 - DIRECT) / (Kind.EXACT - Kind.TYPO + 1)
LONGER_NUMBER = 20_000.0  # a penalty that no weight makes up for
TYPO_SPREAD = 6.0  # how far all else may move a typo, on the scale of costs
PLACE_BITS = 29
KNEE = 0.8  # suggestions above it are squeezed to stay under DIRECT
OTHER_NUMBER = 0.2  # what "Error 405" keeps of its score for "error 404"
CERTAIN_POPULARITY = 0.01  # a suggestion's gain for each unit of popularity
UNCERTAIN_POPULARITY = 1e-5  # the same where it must pass the cutoff
LIKELY_TYPO = 7  # the cost of a missing letter
THREE_TYPOS = 30
TELLING = 4  # fewer letters than this often match by chance
MAX_NAMING_WORDS = 4  # a longer query may hold a short label by chance
FEW_HOLDERS = 3  # a word is rare in this many names, or in one of each hundred

# Fitted on the dev splits of the label sets.
LONG_WORD = 5.0  # a shorter word weighs less
CONTEXT_WORD = 0.8  # what a word counts for there
ROUGH = 0.6  # and when it is unfinished or misspelt
LABEL_SHARE = 0.2  # the part of the evidence that needs the whole label typed
LABEL_IN_QUERY = 0.4  # the evidence of a whole label inside a long query
# What a reading by meaning must beat to pass a correction: of a real word, of another, and for its evidence.
CORRECTION, NONWORD_CORRECTION, CORRECTION_EVIDENCE = 0.15, 0.45, 0.75
WHOLE, ASKED, OWN = 0.43, 0.35, 0.22  # the shares of a `Similarity`'s parts
REMAINDER, OPPOSED, AGREED = 0.32, 0.55, 0.08  # the same for those that count in proportion to the cosine
WORD_EVIDENCE = 0.2  # how far full evidence lifts a score toward 1
NAMED = 1.1  # past any blend: the query holds a whole name, whose words no other name has


class Scorer:
    def __init__(self, found: Accumulators) -> None:
        self.found, self.weights = found, zeros("f", MAX_WORDS)
        self.index, self.query = self.found.index, self.found.query

    def prepare(self, visible_count: int) -> None:
        """Share the query's weight among its words: more to long ones, and to those that few labels have."""
        self.rare_words, self.unique_words, total = 0, 0, 0.0
        for word in range(self.query.word_count - 1, -1, -1):
            holders = self.found.frequencies[word]
            self.weights[word] = logf(2 + visible_count / (holders + 1.0)) * min(
                self.query.word_length(word), LONG_WORD
            )
            self.rare_words = self.rare_words << 1 | (holders <= max(FEW_HOLDERS, visible_count // 100))
            self.unique_words = self.unique_words << 1 | (holders == 1)
            total += self.weights[word]
        for word in range(self.query.word_count):
            self.weights[word] /= total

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

    def blend(self, evidence: float, similar: Similarity) -> float:
        """The model's view of a name, whole and word by word, joined with the evidence of the letters."""
        side = (OPPOSED if similar.agreement < 0 else AGREED) * similar.agreement
        score = (
            (WHOLE + REMAINDER * similar.remainder + side) * similar.cosine
            + ASKED * similar.asked
            + OWN * similar.own
        )
        return score + (1 - score) * WORD_EVIDENCE * evidence

    def suggestion_score(self, slot: int, letters: LetterScore, strength: float) -> float:
        if letters.is_certain and letters.kind >= Kind.TYPO:
            least = CORRECTION if self.found.of(letters.name).flaws & Flaw.REAL_WORD else NONWORD_CORRECTION
            strength = max(strength, least + CORRECTION_EVIDENCE * letters.score)
        elif self._is_named(letters.name):
            strength = NAMED + strength / 10
        strength *= 1 + (
            CERTAIN_POPULARITY if letters.is_certain else UNCERTAIN_POPULARITY
        ) * self.found.popularity(slot)
        score = max(0, strength) * (OTHER_NUMBER if self.has_other_number(letters.name) else 1)
        return score if score <= KNEE else KNEE + (DIRECT - KNEE) * _squashed(score - KNEE, DIRECT - KNEE)

    def has_other_number(self, name: int) -> bool:
        return self.index.name(name).has_digits and self.query.numbers & ~self.found.of(name).found != 0

    def rare_share(self, name: int, whole: bool) -> float:
        """The share of the query that is rare words, which the name has, perhaps `whole`."""
        held, share = self.found.of(name), 0.0
        left = held.found & self.rare_words & ~(held.in_context | (held.rough if whole else 0))
        while left:
            share, left = share + self.weights[lowest_one(left)], left & (left - 1)
        return share

    def _score_name(self, number: int) -> LetterScore:
        held, result = self.found.of(number), LetterScore(0, Kind.MEANING, number, 2, False, False, False)
        if not held.found:
            return result
        name = self.index.name(number)
        is_copy = name.text_hash == self.query.text_hash and not name.is_respelt
        if is_copy:
            result.kind = Kind.ALIAS if name.alias else Kind.EXACT
        elif held.found != self.query.all_words or self.query.is_cut:
            result.kind = Kind.PARTIAL
        elif held.flaws & Flaw.FORBIDDEN:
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
            result.score = DIRECT * self._evidence(held, name)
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
            if held.flaws > Flaw.CLEAN and not held.flaws & Flaw.INITIALS:
                kind, penalty = Kind.TYPO, TYPO_SPREAD * _squashed(penalty, TYPO_SPREAD)
            elif held.flaws & Flaw.NUMBER_BEGUN:
                kind, penalty = Kind.WORDS, penalty + LONGER_NUMBER * (1 + Kind.PREFIX - kind)
            penalty += held.cost
        return 1 - BAND * (Kind.EXACT - kind + (1 + _squashed(penalty, 10)) / 2)

    def _is_named(self, number: int) -> bool:
        """As Slovakia is in "republic of slovakia", however like that Republic of Slovenia looks."""
        held = self.found.of(number)
        if held.flaws or held.in_context or held.found & ~self.unique_words or held.letters < TELLING:
            return False
        return held.letters >= self.index.name(number).letters and self.query.word_count <= MAX_NAMING_WORDS

    def _is_doubtful(self, held: Accumulator) -> bool:
        """Whether it must compete with meaning: a real word was typed, or its typos are far-fetched."""
        if held.flaws & Flaw.REAL_WORD:
            return True
        is_borne_out = held.rough ^ self.query.all_words  # by another word
        return held.flaws & Flaw.FAR_FETCHED and (held.cost > THREE_TYPOS or not is_borne_out)

    def _needs_support(self, held: Accumulator) -> bool:
        """Whether a match of every word may be chance: "sheep" for Sheet, or "cat" inside Notifications."""
        if self.query.word_count > 1 and held.rough != self.query.all_words:
            return False
        if held.flaws & Flaw.INSIDE:
            return held.letters < TELLING and not self.query.numbers
        return held.flaws & Flaw.REAL_WORD and held.cost > (
            BASE if held.flaws & Flaw.ABBREVIATED else LIKELY_TYPO
        )

    def _evidence(self, held: Accumulator, name: Name) -> float:
        """From 0 to 1: how much of the query the name has, and how much of the name the query has."""
        coverage = min(1.0, (held.letters - held.folder_letters) / max(1.0, name.stem))
        rough = 0 if held.flaws & Flaw.FORBIDDEN else max(0.0, ROUGH * (1 - held.cost / 100.0))
        share, left = 0.0, held.found
        while left:
            word = lowest_one(left)
            weight = self.weights[word] * (rough if held.rough >> word & 1 else 1)
            share += weight * (CONTEXT_WORD if held.in_context >> word & 1 else 1)
            left &= left - 1
        in_query = (1 - share) * LABEL_IN_QUERY * coverage * coverage * (rough if held.rough else 1)
        return share * (1 - LABEL_SHARE + LABEL_SHARE * coverage) + in_query


def _kind(held: Accumulator, name: Name) -> int:
    """Of a name that has every word of the query."""
    if held.in_context:
        return Kind.CONTEXT
    if held.flaws & Flaw.INSIDE:
        return Kind.INFIX
    if held.flaws & Flaw.MISSPELT:
        return Kind.TYPO
    if held.flaws & Flaw.ABBREVIATED:
        return Kind.ACRONYM
    if held.drift:
        return Kind.WORDS
    if held.letters < name.letters:
        return Kind.PREFIX
    return Kind.ALIAS if name.alias else Kind.EXACT


def _squashed(value: float, half: float) -> float:
    """Between -1 and 1, in the same order."""
    return value / (fabs(value) + half)
