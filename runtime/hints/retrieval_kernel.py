"""One search with a ranker: candidates by words, by name and by meaning, scored by the coefficients."""

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.features_kernel import Features
from cython.cimports.runtime.hints.query_kernel import Query
from cython.cimports.runtime.hints.structs import COSINE, COVERAGE, FEATURE_COUNT
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.ranker import FEATURES, Ranker
from runtime.kernels.buffers import Pointer, zeros

# A search narrows in steps. Each keeps this many documents beyond the results asked for.
BY_WORDS = 22  # by BM25
BY_SIGNS = 100  # by the signs of their vectors
BY_MEANING = 35  # of those, by cosine and a share of BM25
FINALISTS = 22  # of all candidates, by the cheap features
BM25_SHARE = 0.1
# A document with this share of the query's words is a result, whatever its cosine.
ENOUGH_COVERAGE = 0.3


class Retrieval:
    """Scratch for one search at a time. With the GIL: `query.read` and `reserve`. Without: the rest."""

    def __init__(self, documents: Documents, ranker: Ranker) -> None:
        self.documents, self.query = documents, Query(documents)
        self.features = Features(self.query, "trigrams" in ranker.coefficients)
        self.coefficients, self.floor = (
            [ranker.coefficients.get(name, 0.0) for name in FEATURES],
            ranker.floor,
        )
        self.by_name, self.by_meaning, self.finalists, self.results = TopK(), TopK(), TopK(), TopK()
        self.nearest, self.cosines, self.considered = zeros("i"), zeros("f"), zeros("B")

    def reserve(self, limit: int) -> int:
        self.query.bm25.top.reserve(limit + BY_WORDS + BY_MEANING)
        self.by_name.reserve(limit)
        self.by_meaning.reserve(limit + BY_MEANING)
        self.finalists.reserve(limit + FINALISTS)
        self.results.reserve(limit)
        room = 2 * (limit + BY_SIGNS)
        self.nearest, self.cosines = reserved(self.nearest, room), reserved(self.cosines, room)
        self.considered = reserved(self.considered, self.documents.texts.count)
        return 0

    def begin(self) -> None:
        self.features.forget()
        self.query.bm25.score()

    def score(self, slot: int) -> float:
        self.features.match(slot)
        self.features.compare(slot)
        return self._weigh()

    def find(self, limit: int, allowed: Pointer[int]) -> None:
        """Fill `results`."""
        self.finalists.reset(limit + FINALISTS, -INFINITY)
        self.query.bm25.select(limit + BY_WORDS + BY_MEANING * (self.query.vector is None), allowed)
        self._consider(self.query.bm25.top)
        self._select_by_name(limit, allowed)
        self._consider(self.by_name)
        self._select_by_meaning(limit, allowed)
        self._consider(self.by_meaning)
        self._unmark(self.query.bm25.top)
        self._unmark(self.by_name)
        self._unmark(self.by_meaning)
        self.results.reset(limit, -INFINITY)
        for i in range(self.finalists.size):
            slot = self.finalists.slot(i)
            self.results.offer(self.score(slot), self.documents.bm25.places[slot], slot)
        self.results.sort()

    def _select_by_name(self, limit: int, allowed: Pointer[int]) -> None:
        """Declarations of the query's identifiers, which many mentions elsewhere could crowd out."""
        self.by_name.reset(limit, -INFINITY)
        for i in range(self.query.identifier_count):
            identifier = self.query.identifiers[i]
            slot = self.documents.last_declarer[identifier] - 1 if identifier >= 0 else -1
            while slot >= 0:
                if allowed[slot] and not self.considered[slot]:
                    self.by_name.offer(self.query.bm25.scores[slot], self.documents.bm25.places[slot], slot)
                slot = self.documents.previous_declarer[slot] - 1

    def _select_by_meaning(self, limit: int, allowed: Pointer[int]) -> None:
        self.by_meaning.reset(limit + BY_MEANING, -INFINITY)
        if self.query.vector is None:
            return
        places = cython.address(self.documents.bm25.places[0])
        slots, cosines = cython.address(self.nearest[0]), cython.address(self.cosines[0])
        count = self.documents.vectors.nearest(
            self.query.vector, allowed, places, limit + BY_SIGNS, slots, cosines
        )
        share = BM25_SHARE / (self.query.total_weight or 1)
        for i in range(count):
            slot = slots[i]
            if not self.considered[slot]:
                self.by_meaning.offer(cosines[i] + share * self.query.bm25.scores[slot], places[slot], slot)

    def _consider(self, candidates: TopK) -> None:
        """Offer to the finalists those that show evidence for the query."""
        for i in range(candidates.size):
            slot = candidates.slot(i)
            if self.considered[slot]:
                continue
            self.considered[slot] = True
            self.features.match(slot)
            if self._shows_evidence():
                self.finalists.offer(self._weigh(), self.documents.bm25.places[slot], slot)

    def _shows_evidence(self) -> bool:
        if self.query.vector is None:
            return self.features.values[COVERAGE] > 0
        return self.features.values[COVERAGE] >= ENOUGH_COVERAGE or self.features.values[COSINE] >= self.floor

    def _unmark(self, candidates: TopK) -> None:
        for i in range(candidates.size):
            self.considered[candidates.slot(i)] = False

    def _weigh(self) -> float:
        total = 0.0
        for i in range(FEATURE_COUNT):
            total += self.coefficients[i] * self.features.values[i]
        return total
