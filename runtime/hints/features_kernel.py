# build: wide
# mypy: disable-error-code="attr-defined, has-type"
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

if not cython.compiled:  # The structure is declared in the .pxd.
    Comparison = cython.struct()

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
OPENING_MEANT_IN_QUERY = cython.declare(cython.int, FEATURES.index("opening_meant_in_query"))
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

    def __init__(self, documents: Documents, question: Question) -> None:
        self.documents = documents
        self.question = question
        self.trigrams = TrigramBag()
        self.remembered = zeros("i", REMEMBERED_WORDS)
        self.likeness = zeros("f", REMEMBERED_WORDS * (2 * MAX_WORDS + 4))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def forget(self) -> cython.void:
        """Call this whenever the question has changed."""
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
        opening: Comparison = self._compare_words(
            self.documents.texts.at(slot), self.documents.texts.length(slot), True
        )
        name: Comparison = self._compare_words(
            self.documents.names.at(slot), self.documents.names.length(slot), False
        )
        self.values[TRIGRAMS] = self.trigrams.drain_against(self.question.trigrams)
        self.values[QUERY_SPELT_IN_OPENING] = opening.query_spelt
        self.values[QUERY_MEANT_IN_OPENING] = opening.query_meant
        self.values[OPENING_MEANT_IN_QUERY] = opening.words_meant
        self.values[QUERY_MEANT_IN_NAME] = name.query_meant
        self.values[NAME_SPELT_IN_QUERY] = name.words_spelt
        self.values[NAME_MEANT_IN_QUERY] = name.words_meant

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
    def _compare_words(
        self, words: cython.p_const_int, count: cython.Py_ssize_t, is_opening: cython.bint
    ) -> Comparison:
        """Each side's mean likeness to its best match on the other. An opening also fills `trigrams`."""
        size: cython.int = self.question.size
        result: Comparison = Comparison(0, 0, 0, 0)
        best = cython.declare(cython.float[64])
        memset(best, 0, cython.sizeof(best))
        total: cython.float = 0
        position: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for position in range(min(count, OPENING_WORDS)):
            word: cython.int = words[position]
            likeness: cython.p_const_float = self._likeness(word)
            fade: cython.float = 1 / (1 + position * FADING * is_opening)
            for i in range(2 * size):
                best[i] = max(best[i], likeness[3 + i] * fade)
            earlier: cython.int = 0
            for i in range(position):
                earlier += words[i] == word
            weight: cython.float = likeness[0] * fade * (sqrtf(earlier + 1) - sqrtf(earlier))
            if is_opening:
                self.trigrams.add(
                    self.documents.words.letters_of(word), self.documents.words.length_of(word), weight
                )
            weight *= likeness[0] * fade
            total += weight
            result.words_spelt += likeness[1] * weight
            result.words_meant += likeness[2] * weight
        if total:
            result.words_spelt /= total
            result.words_meant /= total
        for i in range(size):
            result.query_spelt += self.question.words[i + 1].share * best[i]
            result.query_meant += self.question.words[i + 1].share * best[size + i]
        return result

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _likeness(self, word: cython.int) -> cython.p_const_float:
        """A word's weight, its best likeness in spelling and in meaning, then each for every query word."""
        size: cython.int = self.question.size
        place: cython.int = word & (REMEMBERED_WORDS - 1)
        row: cython.p_float = cython.address(self.likeness[place * (2 * size + 3)])
        if self.remembered[place] == word:
            return row
        self.remembered[place] = word
        stem: cython.int = self.documents.stem_of[word]
        spelling: cython.p_float = row + 3
        meaning: cython.p_float = spelling + size
        compare(self.documents.portrait(word), self.question.portraits, size, spelling, meaning)
        same: cython.int = self.question.asked_as[stem]
        if same:
            spelling[same - 1] = meaning[same - 1] = 1
        row[0], row[1], row[2] = sqrtf(self.documents.postings.idf(stem)), 0, 0
        i: cython.int
        for i in range(size):
            spelling[i] *= spelling[i]
            meaning[i] = sqrtf(max(meaning[i], 0))  # even synonyms are seldom above 0.5
            row[1], row[2] = max(row[1], spelling[i]), max(row[2], meaning[i])
        return row
