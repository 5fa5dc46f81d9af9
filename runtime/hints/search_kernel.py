# mypy: disable-error-code="attr-defined"
"""One search with a ranker: candidates by words, by name and by meaning, scored by the coefficients."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.features_kernel import FEATURE_COUNT, Features
from cython.cimports.runtime.hints.question_kernel import Question
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.ranker import FEATURES, Ranker
from runtime.kernels.buffers import grown, zeros

# A search narrows in steps. Each keeps this many documents beyond the results asked for.
BY_WORDS = cython.declare(cython.Py_ssize_t, 22)  # by BM25
BY_SIGNS = cython.declare(cython.Py_ssize_t, 100)  # by the signs of their vectors
BY_MEANING = cython.declare(cython.Py_ssize_t, 35)  # of those, by cosine and a share of BM25
FINALISTS = cython.declare(cython.Py_ssize_t, 22)  # of all candidates, by the cheap features
BM25_SHARE = cython.declare(cython.double, 0.1)
# A document with this share of the query's words is a result, whatever its cosine.
ENOUGH_COVERAGE = cython.declare(cython.float, 0.3)
COVERAGE = cython.declare(cython.int, FEATURES.index("coverage"))
COSINE = cython.declare(cython.int, FEATURES.index("cosine"))


@cython.final
@cython.cclass
class Search:
    """Scratch for one search at a time. With the GIL: `question.read` and `reserve`. Without: the rest."""

    def __init__(self, documents: Documents, ranker: Ranker) -> None:
        self.documents = documents
        self.question = Question(documents)
        self.features = Features(documents, self.question, "trigrams" in ranker.coefficients)
        self.coefficients = [ranker.coefficients.get(name, 0.0) for name in FEATURES]
        self.floor = ranker.floor
        self.by_name, self.by_meaning, self.finalists, self.results = TopK(), TopK(), TopK(), TopK()
        self.nearest, self.cosines, self.considered = zeros("i", 0), zeros("f", 0), zeros("B", 0)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def reserve(self, limit: cython.Py_ssize_t) -> cython.int:
        self.question.tally.top.reserve(limit + BY_WORDS + BY_MEANING)
        self.by_name.reserve(limit)
        self.by_meaning.reserve(limit + BY_MEANING)
        self.finalists.reserve(limit + FINALISTS)
        self.results.reserve(limit)
        room: cython.Py_ssize_t = 2 * (limit + BY_SIGNS)
        if room > self.nearest.shape[0]:
            self.nearest, self.cosines = zeros("i", room), zeros("f", room)
        if self.documents.texts.count > self.considered.shape[0]:
            self.considered = grown(self.considered, self.documents.texts.count)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def begin(self) -> cython.void:
        self.features.forget()
        self.question.tally.score()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def score(self, slot: cython.int) -> cython.double:
        self.features.match(slot)
        self.features.compare(slot)
        return self._weigh()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, limit: cython.Py_ssize_t, allowed: cython.p_const_uchar) -> cython.void:
        """Fill `results`."""
        self.finalists.reset(limit + FINALISTS, -INFINITY)
        self.question.tally.select(limit + BY_WORDS + BY_MEANING * (self.question.vector is None), allowed)
        self._consider(self.question.tally.top)
        self._select_by_name(limit, allowed)
        self._consider(self.by_name)
        self._select_by_meaning(limit, allowed)
        self._consider(self.by_meaning)
        self._unmark(self.question.tally.top)
        self._unmark(self.by_name)
        self._unmark(self.by_meaning)
        self.results.reset(limit, -INFINITY)
        i: cython.Py_ssize_t
        for i in range(self.finalists.size):
            slot: cython.int = self.finalists.slot(i)
            self.results.offer(self.score(slot), self.documents.bm25.places[slot], slot)
        self.results.sort()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _select_by_name(self, limit: cython.Py_ssize_t, allowed: cython.p_const_uchar) -> cython.void:
        """Declarations of the query's identifiers, which many mentions elsewhere could crowd out."""
        self.by_name.reset(limit, -INFINITY)
        i: cython.Py_ssize_t
        for i in range(self.question.identifier_count):
            identifier: cython.int = self.question.identifiers[i]
            slot: cython.int = self.documents.last_declarer[identifier] - 1 if identifier >= 0 else -1
            while slot >= 0:
                if allowed[slot] and not self.considered[slot]:
                    self.by_name.offer(
                        self.question.tally.scores[slot], self.documents.bm25.places[slot], slot
                    )
                slot = self.documents.previous_declarer[slot] - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _select_by_meaning(self, limit: cython.Py_ssize_t, allowed: cython.p_const_uchar) -> cython.void:
        self.by_meaning.reset(limit + BY_MEANING, -INFINITY)
        if self.question.vector is None:
            return
        places: cython.p_int = cython.address(self.documents.bm25.places[0])
        slots: cython.p_int = cython.address(self.nearest[0])
        cosines: cython.p_float = cython.address(self.cosines[0])
        count: cython.Py_ssize_t = self.documents.vectors.nearest(
            self.question.vector, allowed, places, limit + BY_SIGNS, slots, cosines
        )
        share: cython.double = BM25_SHARE / (self.question.total_weight or 1)
        i: cython.Py_ssize_t
        for i in range(count):
            slot: cython.int = slots[i]
            if not self.considered[slot]:
                self.by_meaning.offer(
                    cosines[i] + share * self.question.tally.scores[slot], places[slot], slot
                )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _consider(self, candidates: TopK) -> cython.void:
        """Offer to the finalists those that show evidence for the query."""
        i: cython.Py_ssize_t
        for i in range(candidates.size):
            slot: cython.int = candidates.slot(i)
            if self.considered[slot]:
                continue
            self.considered[slot] = True
            self.features.match(slot)
            coverage: cython.float = self.features.values[COVERAGE]
            shows_evidence: cython.bint = coverage > 0
            if self.question.vector is not None:
                shows_evidence = coverage >= ENOUGH_COVERAGE or self.features.values[COSINE] >= self.floor
            if shows_evidence:
                self.finalists.offer(self._weigh(), self.documents.bm25.places[slot], slot)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _unmark(self, candidates: TopK) -> cython.void:
        i: cython.Py_ssize_t
        for i in range(candidates.size):
            self.considered[candidates.slot(i)] = False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _weigh(self) -> cython.double:
        total: cython.double = 0
        i: cython.int
        for i in range(FEATURE_COUNT):
            total += self.coefficients[i] * self.features.values[i]
        return total
