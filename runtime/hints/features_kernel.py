# mypy: no-warn-return-any
# build: wide
"""The features of one query and one document.

`query_kernel` weighs the query's words. The name is the first that the document declares, and the opening is
its first OPENING_WORDS, of which later ones count less.

- bm25: BM25 over stems, with the name's words counted three times, over the query's total weight.
- coverage: the share of the query's weight that the document holds anywhere.
- word_pairs: the share of the query's neighbouring words that are neighbours in the document.
- name_precision: the share of the name's words that are in the query.
- names_identifier: 1 if the query holds the whole name, and that is several words or the whole query.
- leads_with_name: 1 if the query starts with the name as its subject, as in "Close stops the server".
- trigrams: the cosine of the query's and the opening's character trigrams. The trainer uses it only without
  an encoder.
- A_spelt_in_B, A_meant_in_B: how alike each word of A is to its best match in B, in spelling or in meaning.
- length, shortness: ln(1 + words) / 8 and 12 / (12 + words).
- cosine: the cosine of the encoder's vectors.
"""

import cython
from cython.cimports.libc.math import logf, sqrtf
from cython.cimports.libc.string import memset
from cython.cimports.runtime.hints.fingerprints_kernel import compare
from cython.cimports.runtime.hints.query_kernel import QueryTerms
from cython.cimports.runtime.hints.structs import (
    BLOCK,
    BM25,
    COSINE,
    COVERAGE,
    FEATURE_COUNT,
    LANES,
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
    Likeness,
)
from cython.cimports.runtime.hints.trigrams_kernel import TrigramBag
from cython.cimports.runtime.kernels.bits import lowest_one, prefetch

from runtime.kernels.buffers import Pointer, aligned, zeros

OPENING_WORDS = 40
# A word at position p counts 1 / (1 + p * FADING).
FADING = 0.015
CACHED_WORDS = 2048
MOST_ROWS = 6 * OPENING_WORDS  # that one document adds to the cache, even if its words evict each other


class Features:
    """Scratch for one search at a time.

    `match` writes the cheap `values`. `estimate` guesses the costly ones from those; `compare` computes them.
    `held[slot]` has a bit for each of the query's words that a document holds, but for the `common` ones.
    """

    def __init__(self, query: QueryTerms) -> None:
        self.query, self.values, self.held = query, zeros("f", FEATURE_COUNT), zeros("I", 1)
        self.documents = self.query.documents
        self.trigrams = None if self.query.trigrams is None else TrigramBag()
        self.cached, self.likeness = zeros("i", CACHED_WORDS), aligned("f", CACHED_WORDS * 2 * QUERY_WORDS)
        self.row_of = zeros("i", CACHED_WORDS)  # where in `likeness` a cached word's row starts
        self.pending, self.fades = zeros("i", OPENING_WORDS + 1), zeros("f", OPENING_WORDS)
        for position in range(OPENING_WORDS):
            self.fades[position] = 1 / (1 + position * FADING)

    def begin(self) -> None:
        """Call this whenever the query has changed. `held` must have room for every slot."""
        self.groups, self.common = (self.query.size + LANES - 1) // LANES, 0
        self._forget()
        held = cython.address(self.held[0])
        memset(held, 0, self.documents.texts.count * cython.sizeof(cython.uint))
        for i in range(self.query.size):
            stem, bit = self.query.words[i].stem, 1
            if stem >= 0 and self.documents.bm25.column(stem):
                self.common |= bit << i
            elif stem >= 0:
                slots = cython.address(
                    self.documents.postings.slots[self.documents.postings.terms[stem].start]
                )
                for entry in range(self.documents.postings.terms[stem].size):
                    held[slots[entry]] |= bit << i

    def expect(self, slot: int) -> None:
        """Fetch what `match` will read, so that several documents' waits for memory overlap."""
        self.expect_run(slot)
        words = cython.address(self.documents.texts.words[0]) + self.documents.texts.starts[slot]
        for first in range(0, OPENING_WORDS, 16):  # a cache line of words
            prefetch(words + first)
        prefetch(self.documents.names.at(slot))
        prefetch(self.documents.declared.at(slot))
        if self.query.vector is not None:
            self.documents.vectors.expect(slot)

    def expect_run(self, slot: int) -> None:
        """Likewise for `Documents.holds_run`."""
        marks = cython.address(self.documents.marks[self.documents.texts.starts[slot]])
        prefetch(marks)
        prefetch(marks + BLOCK)

    def expect_opening(self, slot: int) -> None:
        """Likewise for `compare`, once the document's words are at hand."""
        words, fingerprints = self.documents.texts.at(slot), self.documents.fingerprint(0)
        for position in range(min(self.documents.texts.length(slot), OPENING_WORDS)):
            prefetch(fingerprints + words[position])
            prefetch(cython.address(fingerprints[words[position]].meaning_step))
        name = self.documents.names.at(slot)
        for position in range(min(self.documents.names.length(slot), OPENING_WORDS)):
            prefetch(self.documents.postings.terms + self.documents.stem_of[name[position]])

    def match(self, slot: int) -> None:
        memset(self.values, 0, cython.sizeof(self.values))
        if self.query.bm25.scores[slot]:
            self.values[BM25] = self.query.bm25.scores[slot] / self.query.total_weight
            self._match_text(slot)
        self._match_name(slot)
        length = self.documents.texts.starts[slot + 1] - self.documents.texts.starts[slot]
        self.values[LENGTH], self.values[SHORTNESS] = logf(1 + length) / 8, 12.0 / (12 + length)
        if self.query.vector is not None:
            self.values[COSINE] = self.documents.vectors.cosine(slot, self.query.vector)

    def estimate(self) -> None:
        """Rough lines through what the costly features tend to be. They only choose whom to `compare`."""
        coverage, precision, cosine = self.values[COVERAGE], self.values[NAME_PRECISION], self.values[COSINE]
        self.values[QUERY_SPELT_IN_OPENING], self.values[TRIGRAMS] = 0.6 * coverage, coverage / 2
        self.values[QUERY_MEANT_IN_OPENING] = 0.15 * coverage + 0.1 * self.values[BM25] + 0.2 * cosine
        self.values[QUERY_MEANT_IN_NAME] = 0.25 * precision + 0.15 * cosine
        self.values[NAME_SPELT_IN_QUERY] = 0.9 * precision
        self.values[NAME_MEANT_IN_QUERY] = 0.6 * precision + 0.1 * cosine

    def compare(self, slot: int) -> None:
        if self.used + MOST_ROWS * self.groups * 2 * LANES > len(self.likeness):
            self._forget()
        opening, count = self.documents.texts.at(slot), min(self.documents.texts.length(slot), OPENING_WORDS)
        spelling, meaning = self._query_in(opening, count, True)
        self.values[QUERY_SPELT_IN_OPENING], self.values[QUERY_MEANT_IN_OPENING] = spelling, meaning
        self.values[TRIGRAMS] = self._trigram_cosine(opening, count)
        name, count = self.documents.names.at(slot), min(self.documents.names.length(slot), OPENING_WORDS)
        self.values[QUERY_MEANT_IN_NAME] = self._query_in(name, count, False)[1]
        self.values[NAME_SPELT_IN_QUERY], self.values[NAME_MEANT_IN_QUERY] = self._in_query(name, count)

    def _match_text(self, slot: int) -> None:
        held, rest, words, pairs, run = self.held[slot], self.common, self.query.words, 0, [0, 0]
        while rest:
            word, rest = lowest_one(rest), rest & (rest - 1)
            is_held = self.documents.bm25.column(words[word].stem)[slot] > 0
            held |= is_held << word
        rest = held
        while rest:
            word, rest = lowest_one(rest), rest & (rest - 1)
            self.values[COVERAGE] += words[word].share
            followers = words[word].followers & held
            while followers:
                run[0], run[1] = words[word].stem, words[lowest_one(followers)].stem
                followers &= followers - 1
                if self.documents.holds_run(slot, run, 2):
                    pairs, followers = pairs + 1, 0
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
            if self.query.identifiers[i].term == name:
                # One plain word among others may be just a word.
                self.values[NAMES_IDENTIFIER] = length > 1 or self.query.is_one_identifier
                if i == 0 and (self.values[NAMES_IDENTIFIER] or self.query.has_subject):
                    self.values[LEADS_WITH_NAME] = (
                        self.documents.starts_upper[slot] == self.query.starts_upper
                    )

    def _query_in(self, words: Pointer[int], count: int, fades: bool) -> tuple[float, float]:
        """The mean likeness of the query's words to their best matches here, in spelling and in meaning."""
        self._compare_new(words, count)
        best, size = [0.0] * 64, self.groups * 2 * LANES
        for position in range(0, count, 2):  # two at a time halve the trips to `best`
            other = min(position + 1, count - 1)
            first, second = self._likeness(words[position]), self._likeness(words[other])
            fade, other_fade = self.fades[position * fades], self.fades[other * fades]
            for lane in range(size):
                best[lane] = max(best[lane], max(first[lane] * fade, second[lane] * other_fade))
        spelling = meaning = 0.0
        for i in range(self.query.size):
            spelling += self.query.words[i].share * best[i + (i & -LANES)]
            meaning += self.query.words[i].share * best[i + (i & -LANES) + LANES]
        return spelling, meaning

    def _in_query(self, words: Pointer[int], count: int) -> tuple[float, float]:
        """The other way round: of these words, weighed by rarity, to their best matches in the query."""
        spelling = meaning = total = 0.0
        for position in range(count):
            likeness, best_spelling, best_meaning = self._likeness(words[position]), 0.0, 0.0
            for i in range(self.query.size):
                place = i + (i & -LANES)
                best_spelling = max(best_spelling, likeness[place])
                best_meaning = max(best_meaning, likeness[place + LANES])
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

    def _compare_new(self, words: Pointer[int], count: int) -> None:
        """Cache the likeness of each word. Listing the new ones needs no branch."""
        missing, size = 0, self.groups * 2 * LANES
        cached, row_of = cython.address(self.cached[0]), cython.address(self.row_of[0])
        pending, fingerprints = cython.address(self.pending[0]), self.documents.fingerprint(0)
        for position in range(count):
            word = pending[missing] = words[position]
            place = word & (CACHED_WORDS - 1)
            is_new, cached[place] = cached[place] != word, word
            row_of[place] += is_new * (self.used + missing * size - row_of[place])
            missing += is_new
        rows = cython.address(self.likeness[0]) + self.used
        self.used += missing * size
        likenesses = cython.cast(cython.pointer[Likeness], rows)
        compare(fingerprints, pending, missing, self.query.fingerprints, self.groups, likenesses)
        for i in range(missing):
            same_stem = self.query.asked_as[self.documents.stem_of[pending[i]]] - 1
            if same_stem >= 0:
                match = likenesses + i * self.groups + same_stem // LANES
                match.spelling[same_stem % LANES] = match.meaning[same_stem % LANES] = 1

    def _likeness(self, word: int) -> Pointer[float]:
        """For each LANES of the query's words: a word's likeness to each in spelling, then in meaning."""
        place = word & (CACHED_WORDS - 1)
        if self.cached[place] != word:  # another word has taken its place
            self._compare_new(cython.address(word), 1)
        return cython.address(self.likeness[self.row_of[place]])

    def _forget(self) -> None:
        self.used = 0
        memset(cython.address(self.cached[0]), -1, CACHED_WORDS * cython.sizeof(cython.int))
