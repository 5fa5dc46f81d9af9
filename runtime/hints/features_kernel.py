# build: wide
# mypy: disable-error-code="attr-defined, has-type"
"""The features of one query and one document, in the order of `ranker.FEATURES`."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import logf
from cython.cimports.libc.string import memset
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.portraits_kernel import compare
from cython.cimports.runtime.hints.question_kernel import MAX_WORDS, Question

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
# Each of these is the first of four: query in opening, opening in query, query in name, name in query.
SPELT = cython.declare(cython.int, FEATURES.index("query_spelt_in_opening"))
MEANT = cython.declare(cython.int, FEATURES.index("query_meant_in_opening"))

OPENING_WORDS = cython.declare(cython.Py_ssize_t, 48)
# A word at position p counts 1 / (1 + p * FADING).
FADING = cython.declare(cython.float, 0.03)
REMEMBERED_WORDS = cython.declare(cython.int, 1024)


@cython.final
@cython.cclass
class Features:
    """Scratch for one search at a time. `match` writes the cheap `values`, and `compare` the costly rest."""

    def __init__(self, documents: Documents, question: Question) -> None:
        self.documents = documents
        self.question = question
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
        if self.question.vector is not None:
            self.values[COSINE] = self.documents.vectors.cosine(slot, self.question.vector)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def compare(self, slot: cython.int) -> cython.void:
        self._compare_words(
            self.documents.texts.at(slot), self.documents.texts.length(slot), FADING, self.values
        )
        self._compare_words(
            self.documents.names.at(slot), self.documents.names.length(slot), 0, self.values + 2
        )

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
                if i == 0:
                    self.values[LEADS_WITH_NAME] = (
                        self.documents.starts_upper[slot] == self.question.starts_upper
                    )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _compare_words(
        self,
        words: cython.p_const_int,
        count: cython.Py_ssize_t,
        fading: cython.float,
        result: cython.p_float,
    ) -> cython.void:
        """How well the query's words are met in spelling and in meaning, then the same for these words."""
        size: cython.int = self.question.size
        best = cython.declare(cython.float[64])
        memset(best, 0, cython.sizeof(best))
        total: cython.float = 0
        position: cython.Py_ssize_t
        i: cython.int
        for position in range(min(count, OPENING_WORDS)):
            likeness: cython.p_const_float = self._likeness(words[position])
            fade: cython.float = 1 / (1 + position * fading)
            for i in range(2 * size):
                best[i] = max(best[i], likeness[3 + i] * fade)
            weight: cython.float = likeness[0] * fade * fade
            total += weight
            result[SPELT + 1] += likeness[1] * weight
            result[MEANT + 1] += likeness[2] * weight
        if total:
            result[SPELT + 1] /= total
            result[MEANT + 1] /= total
        for i in range(size):
            result[SPELT] += self.question.words[i + 1].share * best[i]
            result[MEANT] += self.question.words[i + 1].share * best[size + i]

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
            spelling[same - 1] = 1
        row[0], row[1], row[2] = self.documents.postings.idf(stem), 0, 0
        i: cython.int
        for i in range(size):
            spelling[i] *= spelling[i]
            meaning[i] = max(meaning[i], 0)
            row[1], row[2] = max(row[1], spelling[i]), max(row[2], meaning[i])
        return row
