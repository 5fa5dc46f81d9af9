"""The engine with a ranker: candidates from words and from meaning, scored by the coefficients."""

from __future__ import annotations

from array import array

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.bm25_kernel import hits, mask_pointer
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.features_kernel import FEATURE_COUNT, Features
from cython.cimports.runtime.hints.question_kernel import Question
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.ranker import FEATURES, Ranker
from runtime.kernels.buffers import grown, zeros
from runtime.kernels.checks_kernel import check_indexes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from formats.saved_index import Sections
    from runtime.hints.hit import Hit

# A search narrows in steps. Each keeps this many documents beyond the results asked for.
BY_WORDS = cython.declare(cython.Py_ssize_t, 30)  # by BM25
BY_SIGNS = cython.declare(cython.Py_ssize_t, 70)  # by the signs of their vectors
BY_MEANING = cython.declare(cython.Py_ssize_t, 25)  # of those, by cosine and some BM25
FINALISTS = cython.declare(cython.Py_ssize_t, 22)  # of both sides, by the cheap features
BM25_SHARE = cython.declare(cython.double, 0.1)
# A document with this share of the query's words is a result, whatever its cosine.
ENOUGH_COVERAGE = cython.declare(cython.float, 0.3)
COVERAGE = cython.declare(cython.int, FEATURES.index("coverage"))
COSINE = cython.declare(cython.int, FEATURES.index("cosine"))


@cython.final
@cython.cclass
class Search:
    """Scratch for one search at a time."""

    documents: Documents
    question: Question
    features: Features
    coefficients: cython.double[FEATURE_COUNT]
    floor: cython.double
    by_meaning: TopK
    finalists: TopK
    results: TopK
    nearest: cython.int[::1]
    cosines: cython.float[::1]

    def __init__(self, documents: Documents, ranker: Ranker) -> None:
        self.documents = documents
        self.question = Question(documents)
        self.features = Features(documents, self.question, "trigrams" in ranker.coefficients)
        self.coefficients = [ranker.coefficients.get(name, 0.0) for name in FEATURES]
        self.floor = ranker.floor
        self.by_meaning, self.finalists, self.results = TopK(), TopK(), TopK()
        self.nearest, self.cosines = zeros("i", 0), zeros("f", 0)

    @cython.cfunc
    def reserve(self, limit: cython.Py_ssize_t) -> cython.int:
        self.question.tally.top.reserve(limit + BY_WORDS + BY_MEANING)
        self.by_meaning.reserve(limit + BY_MEANING)
        self.finalists.reserve(limit + FINALISTS)
        self.results.reserve(limit)
        room: cython.Py_ssize_t = 2 * (limit + BY_SIGNS)
        if room > self.nearest.shape[0]:
            self.nearest, self.cosines = zeros("i", room), zeros("f", room)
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
    def find(self, limit: cython.Py_ssize_t, allowed: cython.p_const_uchar) -> cython.void:
        self.question.tally.select(limit + BY_WORDS + BY_MEANING * (self.question.vector is None), allowed)
        self.select_by_meaning(limit, allowed)
        self.finalists.reset(limit + FINALISTS, -INFINITY)
        i: cython.Py_ssize_t
        for i in range(self.question.tally.top.size):
            self.consider(self.question.tally.top.slot(i))
        for i in range(self.by_meaning.size):
            self.consider(self.by_meaning.slot(i))
        self.results.reset(limit, -INFINITY)
        for i in range(self.finalists.size):
            slot: cython.int = self.finalists.slot(i)
            self.results.offer(self.score(slot), self.documents.bm25.places[slot], slot)
        self.results.sort()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def select_by_meaning(self, limit: cython.Py_ssize_t, allowed: cython.p_const_uchar) -> cython.void:
        """Fill `by_meaning` with documents that the words did not already bring."""
        self.by_meaning.reset(limit + BY_MEANING, -INFINITY)
        if self.question.vector is None:
            return
        places: cython.p_int = cython.address(self.documents.bm25.places[0])
        slots: cython.p_int = cython.address(self.nearest[0])
        cosines: cython.p_float = cython.address(self.cosines[0])
        share: cython.double = BM25_SHARE / (self.question.total_weight or 1)
        i: cython.Py_ssize_t
        for i in range(
            self.documents.vectors.nearest(
                self.question.vector, allowed, places, limit + BY_SIGNS, slots, cosines
            )
        ):
            bm25: cython.double = self.question.tally.scores[slots[i]]
            if not self.question.tally.top.kept(bm25, places[slots[i]]):
                self.by_meaning.offer(cosines[i] + share * bm25, places[slots[i]], slots[i])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def consider(self, slot: cython.int) -> cython.void:
        """Offer a document to the finalists, if it has anything to do with the query."""
        self.features.match(slot)
        coverage: cython.float = self.features.values[COVERAGE]
        if (
            self.question.vector is None
            or coverage >= ENOUGH_COVERAGE
            or self.features.values[COSINE] >= self.floor
        ):
            self.finalists.offer(self.weigh(), self.documents.bm25.places[slot], slot)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def score(self, slot: cython.int) -> cython.double:
        self.features.match(slot)
        self.features.compare(slot)
        return self.weigh()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weigh(self) -> cython.double:
        total: cython.double = 0
        i: cython.int
        for i in range(FEATURE_COUNT):
            total += self.coefficients[i] * self.features.values[i]
        return total


@cython.final
@cython.cclass
class RankerEngine:
    ranker: Ranker
    documents: Documents
    present: cython.uchar[::1]
    idle: list[Search]

    def __init__(self, ranker: Ranker) -> None:
        self.ranker = ranker
        self.documents = Documents(ranker.encoder and ranker.encoder.table)
        self.present = zeros("B", 1)
        self.idle = []

    def append(self, texts: list[str], places: Any) -> None:
        self.documents.append(texts, places)
        self._admit(len(texts))

    def discard(self, slot: cython.int) -> None:
        self.documents.postings.discard(slot)
        self.present[slot] = 0

    def sections(self) -> dict[str, object]:
        return self.documents.sections()

    def restore(self, saved: Sections, texts: list[str], places: Any) -> None:
        self.documents.restore(saved, len(texts), places)
        self._admit(len(texts))

    def search(self, query: object, limit: cython.Py_ssize_t, mask: object, ids: list[str]) -> list[Hit]:
        if limit == 0:
            return []
        allowed: cython.p_const_uchar = mask_pointer(mask) or cython.address(self.present[0])
        search: Search = self._ask(query)
        search.reserve(limit)
        with cython.nogil:
            search.begin()
            search.find(limit, allowed)
        found = hits(search.results, ids)
        self.idle.append(search)
        return found

    def scores(self, query: str) -> list[float]:
        """The score of every slot."""
        scores: cython.double[::1] = zeros("d", self.documents.texts.count)
        search: Search = self._ask(query)
        slot: cython.int
        with cython.nogil:
            search.begin()
            for slot in range(scores.shape[0]):
                scores[slot] = search.score(slot)
        self.idle.append(search)
        return memoryview(scores).tolist()  # type: ignore[return-value]

    def features(self, query: str, slots: cython.const[cython.int][::1]) -> Any:
        """The features of these slots, row after row."""
        rows: cython.float[::1] = zeros("f", slots.shape[0] * FEATURE_COUNT)
        check_indexes(slots, self.documents.texts.count, "slots")
        search: Search = self._ask(query)
        i: cython.Py_ssize_t
        with cython.nogil:
            search.begin()
            for i in range(slots.shape[0]):
                search.score(slots[i])
                memcpy(cython.address(rows[i * FEATURE_COUNT]), search.features.values, FEATURE_COUNT * 4)
        self.idle.append(search)
        return memoryview(rows)

    def explain(self, query: str, slot: int) -> dict[str, float]:
        """What each feature adds to a slot's score."""
        values = dict(zip(FEATURES, self.features(query, array("i", [slot])), strict=True))
        return {name: coefficient * values[name] for name, coefficient in self.ranker.coefficients.items()}

    @cython.cfunc
    def _ask(self, query: object) -> Search:
        search: Search = self.idle.pop() if self.idle else Search(self.documents, self.ranker)
        search.question.read(query)
        return search

    @cython.cfunc
    def _admit(self, added: cython.Py_ssize_t) -> cython.int:
        count: cython.Py_ssize_t = self.documents.texts.count
        if count > self.present.shape[0]:
            self.present = grown(self.present, count)
        self.present[count - added : count] = 1
        return 0
