# build: wide
# mypy: disable-error-code="attr-defined, has-type, union-attr"
"""The features of one query and one document, in the order of `ranker.FEATURES`."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import logf, sqrtf
from cython.cimports.libc.string import memset
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.portraits_kernel import compare
from cython.cimports.runtime.hints.question_kernel import MAX_WORDS, Question
from cython.cimports.runtime.hints.trigrams_kernel import TrigramBag

from runtime.hints.ranker import FEATURES
from runtime.kernels.buffers import zeros

BM25 = cython.declare(cython.int, FEATURES.index("bm25"))
COVERAGE = cython.declare(cython.int, FEATURES.index("coverage"))
NAME_PRECISION = cython.declare(cython.int, FEATURES.index("name_precision"))
NAMES_IDENTIFIER = cython.declare(cython.int, FEATURES.index("names_identifier"))
LEADS_WITH_NAME = cython.declare(cython.int, FEATURES.index("leads_with_name"))
WORD_PAIRS = cython.declare(cython.int, FEATURES.index("word_pairs"))
LENGTH = cython.declare(cython.int, FEATURES.index("length"))
COSINE = cython.declare(cython.int, FEATURES.index("cosine"))
SHORTNESS = cython.declare(cython.int, FEATURES.index("shortness"))
TRIGRAMS = cython.declare(cython.int, FEATURES.index("trigrams"))
QUERY_SPELT_IN_OPENING = cython.declare(cython.int, FEATURES.index("query_spelt_in_opening"))
NAME_SPELT_IN_QUERY = cython.declare(cython.int, FEATURES.index("name_spelt_in_query"))
QUERY_MEANT_IN_OPENING = cython.declare(cython.int, FEATURES.index("query_meant_in_opening"))
QUERY_MEANT_IN_NAME = cython.declare(cython.int, FEATURES.index("query_meant_in_name"))
NAME_MEANT_IN_QUERY = cython.declare(cython.int, FEATURES.index("name_meant_in_query"))

OPENING_WORDS = cython.declare(cython.Py_ssize_t, 40)
# A word at position p counts 1 / (1 + p * FADING).
FADING = cython.declare(cython.float, 0.015)
REMEMBERED_WORDS = cython.declare(cython.int, 1024)


@cython.final
@cython.cclass
class Features:
    """Scratch for one search at a time.

    `match` writes the cheap `values` and estimates of the costly ones, which `compare` then replaces.
    """

    def __init__(self, documents: Documents, question: Question, with_trigrams: bool) -> None:
        self.documents = documents
        self.question = question
        self.trigrams = TrigramBag() if with_trigrams else None  # the costliest feature
        self.remembered = zeros("i", REMEMBERED_WORDS)
        self.likeness = zeros("f", REMEMBERED_WORDS * 2 * MAX_WORDS)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def forget(self) -> cython.void:
        """Call this whenever the question has changed."""
        self.row_size = (2 * self.question.size + 7) // 8 * 8  # whole vector registers
        memset(cython.address(self.remembered[0]), -1, REMEMBERED_WORDS * cython.sizeof(cython.int))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def match(self, slot: cython.int) -> cython.void:
        memset(self.values, 0, cython.sizeof(self.values))
        if self.question.total_weight:
            self.values[BM25] = self.question.tally.scores[slot] / self.question.total_weight
        if self.question.tally.scores[slot]:
            self._match_text(slot)
        self._match_name(slot)
        self.values[LENGTH] = logf(1 + self.documents.texts.length(slot)) / 8
        self.values[SHORTNESS] = 12.0 / (12 + self.documents.texts.length(slot))
        if self.question.vector is not None:
            self.values[COSINE] = self.documents.vectors.cosine(slot, self.question.vector)
        # Exact matches stand in for the likenesses. Words that do not match are still half alike in meaning.
        self.values[QUERY_SPELT_IN_OPENING] = self.values[COVERAGE]
        self.values[QUERY_MEANT_IN_OPENING] = self.values[TRIGRAMS] = self.values[COVERAGE] / 2
        self.values[NAME_SPELT_IN_QUERY] = self.values[NAME_PRECISION]
        self.values[NAME_MEANT_IN_QUERY] = self.values[NAME_PRECISION] / 2

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def compare(self, slot: cython.int) -> cython.void:
        values: cython.p_float = self.values
        opening: cython.p_const_int = self.documents.texts.at(slot)
        count: cython.Py_ssize_t = min(self.documents.texts.length(slot), OPENING_WORDS)
        values[QUERY_SPELT_IN_OPENING], values[QUERY_MEANT_IN_OPENING] = self._query_in(
            opening, count, FADING
        )
        values[TRIGRAMS] = 0 if self.trigrams is None else self._trigram_cosine(opening, count)
        name: cython.p_const_int = self.documents.names.at(slot)
        count = min(self.documents.names.length(slot), OPENING_WORDS)
        values[QUERY_MEANT_IN_NAME] = self._query_in(name, count, 0)[1]
        values[NAME_SPELT_IN_QUERY], values[NAME_MEANT_IN_QUERY] = self._in_query(name, count)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _match_text(self, slot: cython.int) -> cython.void:
        words: cython.p_const_int = self.documents.texts.at(slot)
        seen: cython.ulonglong = 1
        pairs: cython.int = 0
        pair_starts: cython.ulonglong = 0
        previous: cython.int = 0
        i: cython.Py_ssize_t
        for i in range(self.documents.texts.length(slot)):
            asked: cython.int = self.question.asked_as[self.documents.stem_of[words[i]]]
            if asked:
                if not seen >> asked & 1:
                    seen |= cython.cast(cython.ulonglong, 1) << asked
                    self.values[COVERAGE] += self.question.words[asked].share
                if self.question.words[previous].followers >> asked & ~pair_starts >> previous & 1:
                    pair_starts |= cython.cast(cython.ulonglong, 1) << previous
                    pairs += 1
            previous = asked
        self.values[WORD_PAIRS] = cython.cast(cython.float, pairs) / self.question.pairs

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _match_name(self, slot: cython.int) -> cython.void:
        words: cython.p_const_int = self.documents.names.at(slot)
        length: cython.Py_ssize_t = self.documents.names.length(slot)
        matched: cython.int = 0
        i: cython.Py_ssize_t
        for i in range(length):
            matched += self.question.asked_as[self.documents.stem_of[words[i]]] > 0
        if not length or not self.documents.declared.length(slot):
            return
        self.values[NAME_PRECISION] = cython.cast(cython.float, matched) / length
        name: cython.int = self.documents.declared.at(slot)[0]
        for i in range(self.question.identifier_count):
            if self.question.identifiers[i] == name:
                # One plain word among others may be just a word.
                self.values[NAMES_IDENTIFIER] = length > 1 or self.question.is_one_identifier
                if i == 0 and (self.values[NAMES_IDENTIFIER] or self.question.has_subject):
                    self.values[LEADS_WITH_NAME] = (
                        self.documents.starts_upper[slot] == self.question.starts_upper
                    )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _query_in(
        self, words: cython.p_const_int, count: cython.Py_ssize_t, fading: cython.float
    ) -> tuple[cython.float, cython.float]:
        """The mean likeness of the query's words to their best matches here, in spelling and in meaning."""
        best = cython.declare(cython.float[64])
        memset(best, 0, cython.sizeof(best))
        position: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for position in range(count):
            likeness: cython.p_const_float = self._likeness(words[position])
            fade: cython.float = 1 / (1 + position * fading)
            for i in range(self.row_size & ~7):
                best[i] = max(best[i], likeness[i] * fade)
        spelling: cython.float = 0
        meaning: cython.float = 0
        for i in range(self.question.size):
            spelling += self.question.words[i + 1].share * best[i]
            meaning += self.question.words[i + 1].share * best[self.question.size + i]
        return spelling, meaning

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _in_query(
        self, words: cython.p_const_int, count: cython.Py_ssize_t
    ) -> tuple[cython.float, cython.float]:
        """The other way round: of these words, weighed by rarity, to their best matches in the query."""
        spelling: cython.float = 0
        meaning: cython.float = 0
        total: cython.float = 0
        position: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for position in range(count):
            likeness: cython.p_const_float = self._likeness(words[position])
            best_spelling: cython.float = 0
            best_meaning: cython.float = 0
            for i in range(self.question.size):
                best_spelling = max(best_spelling, likeness[i])
                best_meaning = max(best_meaning, likeness[self.question.size + i])
            rarity: cython.float = self.documents.postings.idf(self.documents.stem_of[words[position]])
            spelling += rarity * best_spelling
            meaning += rarity * best_meaning
            total += rarity
        if not total:
            total = 1
        return spelling / total, meaning / total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _trigram_cosine(self, words: cython.p_const_int, count: cython.Py_ssize_t) -> cython.float:
        position: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for position in range(count):
            word: cython.int = words[position]
            earlier: cython.int = 0
            for i in range(position):
                earlier += words[i] == word
            # A word's mentions add up to the root of their number.
            weight: cython.float = (sqrtf(earlier + 1) - sqrtf(earlier)) / (1 + position * FADING)
            weight *= sqrtf(self.documents.postings.idf(self.documents.stem_of[word]))
            self.trigrams.add(
                self.documents.words.letters_of(word), self.documents.words.length_of(word), weight
            )
        return self.trigrams.drain_against(self.question.trigrams)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _likeness(self, word: cython.int) -> cython.p_const_float:
        """A word's likeness to each query word in spelling, then to each in meaning."""
        place: cython.int = word & (REMEMBERED_WORDS - 1)
        row: cython.p_float = cython.address(self.likeness[place * self.row_size])
        if self.remembered[place] != word:
            self.remembered[place] = word
            size: cython.int = self.question.size
            compare(self.documents.portrait(word), self.question.portraits, size, row, row + size)
            same_stem: cython.int = self.question.asked_as[self.documents.stem_of[word]]
            if same_stem:
                row[same_stem - 1] = row[size + same_stem - 1] = 1
        return row
