# build: wide
"""The features of one query and one document. docs/hints.md says what each one measures."""

import cython
from cython.cimports.libc.math import logf, sqrtf
from cython.cimports.libc.string import memset
from cython.cimports.runtime.hints.fingerprints_kernel import compare
from cython.cimports.runtime.hints.query_kernel import Query
from cython.cimports.runtime.hints.structs import (
    BM25,
    COSINE,
    COVERAGE,
    FEATURE_COUNT,
    LEADS_WITH_NAME,
    LENGTH,
    NAME_MEANT_IN_QUERY,
    NAME_PRECISION,
    NAME_SPELT_IN_QUERY,
    NAMES_IDENTIFIER,
    QUERY_MEANT_IN_NAME,
    QUERY_MEANT_IN_OPENING,
    QUERY_SPELT_IN_OPENING,
    QUERY_WORDS,
    SHORTNESS,
    TRIGRAMS,
    WORD_PAIRS,
)
from cython.cimports.runtime.hints.trigrams_kernel import TrigramBag

from runtime.kernels.buffers import Pointer, zeros

OPENING_WORDS = 40
# A word at position p counts 1 / (1 + p * FADING).
FADING = 0.015
CACHED_WORDS = 1024


class Features:
    """Scratch for one search at a time.

    `match` writes the cheap `values` and estimates of the costly ones, which `compare` then replaces.
    """

    def __init__(self, query: Query, with_trigrams: bool) -> None:
        self.query, self.values = query, zeros("f", FEATURE_COUNT)
        self.documents = self.query.documents
        self.trigrams = TrigramBag() if with_trigrams else None  # the costliest feature
        self.cached, self.likeness = zeros("i", CACHED_WORDS), zeros("f", CACHED_WORDS * 2 * QUERY_WORDS)

    def forget(self) -> None:
        """Call this whenever the query has changed."""
        self.row_size = (2 * self.query.size + 7) // 8 * 8  # whole vector registers
        memset(cython.address(self.cached[0]), -1, CACHED_WORDS * cython.sizeof(cython.int))

    def match(self, slot: int) -> None:
        memset(self.values, 0, cython.sizeof(self.values))
        if self.query.bm25.scores[slot]:
            self.values[BM25] = self.query.bm25.scores[slot] / self.query.total_weight
            self._match_text(slot)
        self._match_name(slot)
        self.values[LENGTH] = logf(1 + self.documents.texts.length(slot)) / 8
        self.values[SHORTNESS] = 12.0 / (12 + self.documents.texts.length(slot))
        if self.query.vector is not None:
            self.values[COSINE] = self.documents.vectors.cosine(slot, self.query.vector)
        # Exact matches stand in for the likenesses. Words that do not match are still half alike in meaning.
        self.values[QUERY_SPELT_IN_OPENING] = self.values[COVERAGE]
        self.values[QUERY_MEANT_IN_OPENING] = self.values[TRIGRAMS] = self.values[COVERAGE] / 2
        self.values[NAME_SPELT_IN_QUERY] = self.values[NAME_PRECISION]
        self.values[NAME_MEANT_IN_QUERY] = self.values[NAME_PRECISION] / 2

    def compare(self, slot: int) -> None:
        opening, count = self.documents.texts.at(slot), min(self.documents.texts.length(slot), OPENING_WORDS)
        spelling, meaning = self._query_in(opening, count, FADING)
        self.values[QUERY_SPELT_IN_OPENING], self.values[QUERY_MEANT_IN_OPENING] = spelling, meaning
        self.values[TRIGRAMS] = self._trigram_cosine(opening, count)
        name, count = self.documents.names.at(slot), min(self.documents.names.length(slot), OPENING_WORDS)
        self.values[QUERY_MEANT_IN_NAME] = self._query_in(name, count, 0)[1]
        self.values[NAME_SPELT_IN_QUERY], self.values[NAME_MEANT_IN_QUERY] = self._in_query(name, count)

    def _match_text(self, slot: int) -> None:
        words = self.documents.texts.at(slot)
        one = seen = 1
        pairs = pair_starts = previous = 0
        for i in range(self.documents.texts.length(slot)):
            asked = self.query.asked_as[self.documents.stem_of[words[i]]]
            if asked:
                if not seen >> asked & 1:
                    seen |= one << asked
                    self.values[COVERAGE] += self.query.words[asked].share
                if self.query.words[previous].followers >> asked & ~pair_starts >> previous & 1:
                    pair_starts |= one << previous
                    pairs += 1
            previous = asked
        self.values[WORD_PAIRS] = pairs / self.query.pairs

    def _match_name(self, slot: int) -> None:
        words, length, matched = self.documents.names.at(slot), self.documents.names.length(slot), 0
        if not length or not self.documents.declared.length(slot):
            return
        for i in range(length):
            matched += self.query.asked_as[self.documents.stem_of[words[i]]] > 0
        self.values[NAME_PRECISION] = matched / length
        name = self.documents.declared.at(slot)[0]
        for i in range(self.query.identifier_count):
            if self.query.identifiers[i] == name:
                # One plain word among others may be just a word.
                self.values[NAMES_IDENTIFIER] = length > 1 or self.query.is_one_identifier
                if i == 0 and (self.values[NAMES_IDENTIFIER] or self.query.has_subject):
                    self.values[LEADS_WITH_NAME] = (
                        self.documents.starts_upper[slot] == self.query.starts_upper
                    )

    def _query_in(self, words: Pointer[int], count: int, fading: float) -> tuple[float, float]:
        """The mean likeness of the query's words to their best matches here, in spelling and in meaning."""
        best = [0.0] * 64
        for position in range(count):
            likeness, fade = self._likeness(words[position]), 1 / (1 + position * fading)
            for i in range(self.row_size & ~7):
                best[i] = max(best[i], likeness[i] * fade)
        spelling = meaning = 0.0
        for i in range(self.query.size):
            spelling += self.query.words[i + 1].share * best[i]
            meaning += self.query.words[i + 1].share * best[self.query.size + i]
        return spelling, meaning

    def _in_query(self, words: Pointer[int], count: int) -> tuple[float, float]:
        """The other way round: of these words, weighed by rarity, to their best matches in the query."""
        spelling = meaning = total = 0.0
        for position in range(count):
            likeness, best_spelling, best_meaning = self._likeness(words[position]), 0.0, 0.0
            for i in range(self.query.size):
                best_spelling = max(best_spelling, likeness[i])
                best_meaning = max(best_meaning, likeness[self.query.size + i])
            rarity = self.documents.postings.idf(self.documents.stem_of[words[position]])
            spelling += rarity * best_spelling
            meaning += rarity * best_meaning
            total += rarity
        return spelling / (total or 1), meaning / (total or 1)

    def _trigram_cosine(self, words: Pointer[int], count: int) -> float:
        if self.trigrams is None:
            return 0
        for position in range(count):
            word, earlier = words[position], 0
            for i in range(position):
                earlier += words[i] == word
            # A word's mentions add up to the root of their number.
            weight = (sqrtf(earlier + 1) - sqrtf(earlier)) / (1 + position * FADING)
            weight *= sqrtf(self.documents.postings.idf(self.documents.stem_of[word]))
            self.trigrams.add(
                self.documents.words.letters_of(word), self.documents.words.length_of(word), weight
            )
        return self.trigrams.drain_against(self.query.trigrams)

    def _likeness(self, word: int) -> Pointer[float]:
        """A word's likeness to each query word in spelling, then to each in meaning."""
        place, size = word & (CACHED_WORDS - 1), self.query.size
        row = cython.address(self.likeness[place * self.row_size])
        if self.cached[place] != word:
            self.cached[place] = word
            compare(self.documents.fingerprint(word), self.query.fingerprints, size, row, row + size)
            same_stem = self.query.asked_as[self.documents.stem_of[word]]
            if same_stem:
                row[same_stem - 1] = row[size + same_stem - 1] = 1
        return row
