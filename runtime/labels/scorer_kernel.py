# build: wide
"""A label's kind of match and its score.

A direct match has every word of the query in the label or one alias. Each kind of direct match has its own
band of scores, from DIRECT up. Any other label is a suggestion, and scores below DIRECT by a blend of
its meaning and of the words that it does have.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import logf
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.structs import MAX_WORDS, Accumulator, Flaw, Kind, LetterScore, Name

from runtime.kernels.buffers import zeros

DIRECT = 0.9
BAND = (1 - DIRECT) / (Kind.EXACT - Kind.TYPO + 1)
PLACE_BITS = 29
KNEE = 0.8  # suggestions above it are squeezed to stay under DIRECT
SQUEEZE = 0.45
OTHER_NUMBER = 0.2  # what "Error 405" keeps of its score for "error 404"
LIKELY_TYPO = 7  # the cost of a missing letter
THREE_TYPOS = 30
TELLING = 4  # fewer letters than this often match by chance
UNTYPED = 3.0  # the penalty, beside the cost of typos, of a label hardly begun

# Word evidence, fitted on the dev splits of the label sets.
LONG_WORD = 5.0  # a shorter word weighs less
CONTEXT_WORD = 0.8  # what a word counts for there
ROUGH = 0.6  # and when it is unfinished or misspelt
LABEL_SHARE = 0.2  # the part of the evidence that needs the whole label typed
LABEL_IN_QUERY = 0.4  # the evidence of a whole label inside a long query
WORD_EVIDENCE = 0.3  # how far full evidence lifts a closeness toward 1
WORD_BY_WORD = 0.7  # the share of that in a score; the rest is the cosine


class Scorer:
    def __init__(self, found: Accumulators) -> None:
        self.found, self.weights = found, zeros("f", MAX_WORDS)
        self.index, self.query = self.found.index, self.found.query

    def prepare(self, visible_count: int, is_well_spelt: bool) -> None:
        """Share the query's weight among its words: more to long ones, and to those that few labels have."""
        self.is_well_spelt, total = is_well_spelt, 0.0
        for word in range(self.query.word_count):
            rarity = logf(2 + visible_count / (self.found.frequencies[word] + 1.0))
            self.weights[word] = rarity * min(self.query.word_length(word), LONG_WORD)
            total += self.weights[word]
        for word in range(self.query.word_count):
            self.weights[word] /= total

    def by_letters(self, slot: int) -> LetterScore:
        """That of the label's best name."""
        label = self.index.label(slot)
        best = self._score_name(label.name, label.rarity)
        for name in range(label.name + 1, label.name + label.names):
            other = self._score_name(name, label.rarity)
            if other.score > best.score or (other.is_forbidden and not best.is_certain):
                best = other
        best.order = best.order << PLACE_BITS | self.index.places[slot]
        return best

    def blend(self, evidence: float, cosine: float, closeness: float) -> float:
        """The model's view of a label, whole and word by word, joined with the evidence of its letters."""
        by_words = closeness + (1 - closeness) * WORD_EVIDENCE * evidence
        return cosine + WORD_BY_WORD * (by_words - cosine)

    def suggestion_score(self, name: int, strength: float) -> float:
        score = max(0, strength) * (OTHER_NUMBER if self.has_other_number(name) else 1)
        return min(score, KNEE + (score - KNEE) * SQUEEZE)

    def has_other_number(self, name: int) -> bool:
        return self.index.name(name).has_digits and self.query.numbers & ~self.found.of(name).found != 0

    def _score_name(self, number: int, rarity: float) -> LetterScore:
        held, result = self.found.of(number), LetterScore(0, Kind.MEANING, number, 2, False, False, False)
        if not held.found:
            return result
        name = self.index.name(number)
        coverage = min(1.0, cython.cast("double", held.letters) / max(name.letters, 1))
        is_copy = name.text_hash == self.query.text_hash
        if is_copy:
            result.kind = Kind.ALIAS if name.is_alias else Kind.EXACT
        elif held.found != self.query.all_words or self.query.is_cut:
            result.kind = Kind.PARTIAL
        elif held.flaws & Flaw.FORBIDDEN:
            result.is_forbidden = True
            return result
        else:
            result.kind = _kind(held, name, coverage)

        result.is_direct = is_copy or (result.kind >= Kind.TYPO and not self._is_doubtful(held))
        if not result.is_direct:
            result.is_certain = result.kind > Kind.PARTIAL and not self._needs_support(held)
            result.score = DIRECT * self._evidence(held, coverage)
            return result

        # Within a band: the fewest typos, then the most searched or, without a prior, the most typed.
        if result.kind >= Kind.ALIAS:
            penalty = 0.0 if is_copy else held.cost
            result.order = 0 if is_copy else 1 + (name.characters != self.query.characters)
        else:
            penalty = held.cost + name.is_alias + 0.5 * (held.drift > 2)
            penalty += UNTYPED * (rarity if rarity >= 0 else 1 - coverage)
        result.score = 1 - BAND * (Kind.EXACT - result.kind + penalty / (penalty + 10))
        result.is_certain = True
        return result

    def _is_doubtful(self, held: Accumulator) -> bool:
        """Whether its typos must compete with meaning: they are far-fetched, or the words exist as typed."""
        if not (held.flaws & Flaw.DOUBTFUL or (held.flaws & Flaw.MISSPELT and self.is_well_spelt)):
            return False
        if held.rough != self.query.all_words:  # Another word bears it out: "sing out".
            return held.cost > THREE_TYPOS
        return held.cost > LIKELY_TYPO or held.letters < TELLING or held.flaws & Flaw.UNFINISHED

    def _needs_support(self, held: Accumulator) -> bool:
        """Whether a match of every word may be chance: "sheep" for Sheet, or "cat" inside Notifications."""
        if self.query.word_count > 1 and held.rough != self.query.all_words:
            return False
        if held.flaws & Flaw.INSIDE:
            return held.letters < TELLING
        return held.flaws & Flaw.MISSPELT and self.is_well_spelt and held.cost > LIKELY_TYPO

    def _evidence(self, held: Accumulator, coverage: float) -> float:
        """From 0 to 1: how much of the query the label has, and how much of the label the query has."""
        rough = 0 if held.flaws & Flaw.FORBIDDEN else ROUGH * (1 - held.cost / 100.0)
        share, left = 0.0, held.found
        while left:
            word = lowest_one(left)
            weight = self.weights[word] * (max(rough, 0) if held.rough >> word & 1 else 1)
            share += weight * (CONTEXT_WORD if held.in_context >> word & 1 else 1)
            left &= left - 1
        in_query = (1 - share) * LABEL_IN_QUERY * coverage * (rough if held.rough else 1)
        return share * (1 - LABEL_SHARE + LABEL_SHARE * coverage) + in_query


def _kind(held: Accumulator, name: Name, coverage: float) -> int:
    """Of a name that has every word of the query."""
    if held.in_context:
        return Kind.CONTEXT
    if held.flaws & Flaw.INSIDE:
        return Kind.INFIX
    if held.flaws & Flaw.MISSPELT:
        return Kind.TYPO
    if held.flaws & Flaw.INITIALS:
        return Kind.ACRONYM
    if held.drift:
        return Kind.WORDS
    if coverage < 1:
        return Kind.PREFIX
    return Kind.ALIAS if name.is_alias else Kind.EXACT
