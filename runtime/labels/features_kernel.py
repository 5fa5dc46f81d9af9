# mypy: no-warn-return-any
"""What is measured of a suggestion. `features.pxd` lists the features."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import logf
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.features import LetterFeatures, MeaningFeatures
from cython.cimports.runtime.labels.similarity_kernel import Comparer
from cython.cimports.runtime.labels.structs import MAX_WORDS, Kind, LetterScore, MatchFlag

from runtime.kernels.buffers import zeros

LONG_WORD = 5.0  # a shorter word weighs less
TELLING = 4  # fewer letters than this often match by chance
MAX_NAMING_WORDS = 4  # a longer query may hold a short label by chance
RARE_FREQUENCY = 3  # a word is rare in this many names, or in one of each hundred
REVERSE = -0.35  # the agreement below which a name is the reverse of the query

NO_LETTERS = cython.declare(LetterFeatures)  # zeros
NO_MEANING = cython.declare(MeaningFeatures)
# Python sees a struct as a dict, so its fields name the features.
LETTER_FEATURES = tuple(cython.cast(object, NO_LETTERS))
FEATURES = LETTER_FEATURES + tuple(cython.cast(object, NO_MEANING))


class FeatureReader:
    def __init__(self, found: Accumulators, comparer: Comparer) -> None:
        self.found, self.comparer, self.weights = found, comparer, zeros("f", MAX_WORDS)
        self.index, self.query = self.found.index, self.found.query

    def prepare(self, visible_count: int) -> None:
        """Share the query's weight among its words: more to long ones, and to those that few labels have."""
        self.rare_words, self.unique_words, total = 0, 0, 0.0
        for word in range(self.query.word_count - 1, -1, -1):
            frequency = self.found.frequencies[word]
            self.weights[word] = logf(2 + visible_count / (frequency + 1.0)) * min(
                self.query.word_length(word), LONG_WORD
            )
            self.rare_words = self.rare_words << 1 | (frequency <= max(RARE_FREQUENCY, visible_count // 100))
            self.unique_words = self.unique_words << 1 | (frequency == 1)
            total += self.weights[word]
        for word in range(self.query.word_count):
            self.weights[word] /= total

    def of_letters(self, match: LetterScore) -> LetterFeatures:
        held, name, out = self.found.of(match.name), self.index.name(match.name), NO_LETTERS
        popularity = self.found.popularity(name.slot)
        out.popularity, out.certain_popularity = popularity / 1000, popularity * match.is_certain
        out.other_number = name.has_digits and self.query.numbers & ~held.found != 0
        if not held.found:
            return out
        coverage = min(1.0, (held.letters - held.folder_letters) / max(1.0, name.stem))
        likeness = 0 if held.flags & MatchFlag.FORBIDDEN else max(0.0, 1 - held.cost / 100.0)
        out.words = self.share(held.found & ~(held.rough | held.in_context))
        out.rough_words = self.share(held.rough) * likeness
        out.context_words = self.share(held.in_context & ~held.rough)
        share = out.words + out.rough_words / 2 + out.context_words
        out.covering_words = share * coverage
        out.name_in_query = (1 - share) * coverage * coverage * (likeness / 2 if held.rough else 1)
        if match.is_certain and match.kind >= Kind.TYPO:
            out.correction = held.flags & MatchFlag.REAL_WORD != 0
            out.nonword_correction = 1 - out.correction
        elif not (held.flags or held.in_context or held.found & ~self.unique_words):
            out.named = (
                held.letters >= max(TELLING, name.letters) and self.query.word_count <= MAX_NAMING_WORDS
            )
        return out

    def of_meaning(self, row: int, letters: LetterFeatures) -> MeaningFeatures:
        similar, out = self.comparer.compare(row), NO_MEANING
        out.cosine = cosine = similar.cosine
        out.asked, out.own, out.remainder = similar.asked, similar.own, cosine * similar.remainder
        out.agreed, out.opposed = cosine * max(0, similar.agreement), cosine * max(0, -similar.agreement)
        out.shared, out.is_reverse = similar.shared, similar.agreement < REVERSE
        out.words_cosine = cosine * (letters.words + letters.rough_words / 2 + letters.context_words)
        is_translated = self.comparer.embeddings.row(row).is_translated
        out.translated = cosine if is_translated and not self.comparer.query.is_translated else 0
        return out

    def share(self, words: int) -> float:
        """Of the query's weight, in a mask of its words."""
        total = 0.0
        while words:
            total, words = total + self.weights[lowest_one(words)], words & (words - 1)
        return total
