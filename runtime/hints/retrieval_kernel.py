# mypy: no-warn-return-any, allow-subclassing-any
"""One search with a ranker: candidates by words, by name and by meaning, scored by the coefficients."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.features_kernel import Features
from cython.cimports.runtime.hints.query_kernel import QueryTerms
from cython.cimports.runtime.hints.searcher_kernel import BatchSearcher
from cython.cimports.runtime.hints.structs import (
    COSINE,
    COVERAGE,
    FEATURE_COUNT,
    QUERY_WORDS,
    Candidate,
    Request,
)
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.ranker import FEATURES, Ranker
from runtime.kernels.buffers import Pointer, zeros
from runtime.search.coefficients import in_order
from runtime.search.names import identifier_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from runtime.lexicon.model import Lexicon

# A search narrows in steps. Each keeps this many documents beyond the results asked for.
BY_WORDS = 4  # by BM25
BY_WORDS_ALONE = 57  # the same, for a ranker that has no vectors
BY_SIGNS = 50  # by the signs of their vectors
BY_MEANING = 14  # of those, by cosine and a share of BM25
FINALISTS = 10  # of all candidates, by the cheap features
BM25_SHARE = 0.1
# A document with this share of the query's words is a result, whatever its cosine.
ENOUGH_COVERAGE = 0.3
MAX_RUNS = 100  # of a text's words that are looked for, the rarest
# Below this, a search is quicker than handing the GIL to another thread and getting it back.
SMALL_CATALOG = 50


class Retrieval(BatchSearcher):
    """:param lexicon: gives a query in another language its English words."""

    def __init__(self, documents: Documents, ranker: Ranker, lexicon: Lexicon | None) -> None:
        self.documents, self.lexicon, self.floor = documents, lexicon, ranker.floor
        super().__init__(self.documents.bm25, SMALL_CATALOG)
        self.query = QueryTerms(documents, self.bm25, "trigrams" in ranker.coefficients)
        self.features = Features(self.query)
        self.coefficients = in_order(ranker.coefficients, FEATURES).tolist()
        self.by_words, self.by_name, self.by_meaning, self.finalists = TopK(), TopK(), TopK(), TopK()
        self.runs = TopK()
        self.runs.reserve(MAX_RUNS)
        self.nearest, self.cosines, self.considered = zeros("i"), zeros("f"), zeros("B")
        self.candidates, self.run = Records(cython.sizeof(Candidate)), Records(cython.sizeof(cython.int))

    def read(self, query: str, request: Request) -> int:
        terms = None if self.lexicon is None else self.lexicon.translate(query)
        if terms:
            for word, chance in english_words(terms):
                self._read_words(word, chance, False)
        self._read_words(self.documents.analyser.normalise(query), 1, bool(terms))
        request.words, request.starts_upper = self.tokens.size - request.first, query.lstrip()[:1].isupper()
        keys = self.split(identifier_keys(query), 1)
        request.identifiers = self.tokens.size - request.first - request.words
        for i in range(min(request.identifiers, QUERY_WORDS)):
            keys[i].term = self.documents.identifiers.find(keys[i].letters, keys[i].length)
        self.query.asked_as = reserved(self.query.asked_as, self.documents.stems.size)
        self.features.held = reserved(self.features.held, self.documents.texts.count)
        return 0

    def _read_words(self, words: bytes, weight: float, is_literal: bool) -> int:
        """A literal word that no document holds is left out, as its translation speaks for it."""
        first = self.tokens.size
        tokens, kept = self.split(words, weight), 0
        for i in range(self.tokens.size - first):
            tokens[kept] = tokens[i]
            tokens[kept].term = self.documents.find_stem(tokens[i].letters, tokens[i].length)
            tokens[kept].is_literal = is_literal
            kept += tokens[kept].term >= 0 or not is_literal
        self.tokens.size = first + kept
        return 0

    def holding(self, phrase: str, allowed: Pointer[int]) -> list[int]:
        run = self._stems(phrase)
        found: list[int] = []
        if self.tokens.size:
            self._collect(run, self.tokens.size, allowed, self.documents.texts.count, found)
        return found

    def sharing(self, text: str, size: int, allowed: Pointer[int], most: int, budget: int) -> list[int]:
        stems = self._stems(text)
        found: list[int] = []
        self.runs.reset(MAX_RUNS, -INFINITY)
        for start in range(self.tokens.size - size + 1):
            rarest = self._rarest(stems + start, size)
            if rarest >= 0:
                self.runs.offer(-self.documents.postings.terms[rarest].size, start, start)
        self.runs.sort()
        for i in range(self.runs.size):
            budget += cython.cast(cython.int, self.runs.scores[i])
            if budget < 0:
                break
            before = len(found)
            self._collect(stems + self.runs.slot(i), size, allowed, before + most, found)
            if len(found) == before + most:
                del found[before:]
        return found

    def _stems(self, text: str) -> Pointer[int]:
        """One for each of `tokens`, or -1 where no document holds it."""
        self.forget()
        tokens = self.split(self.documents.analyser.normalise(text), 1)
        stems = cython.cast(cython.p_int, self.run.room(self.tokens.size + 1))
        for i in range(self.tokens.size):
            stems[i] = self.documents.find_stem(tokens[i].letters, tokens[i].length)
        return stems

    def _rarest(self, run: Pointer[int], size: int) -> int:
        terms, rarest = self.documents.postings.terms, run[0]
        for i in range(size):
            if run[i] < 0:
                return -1
            if terms[run[i]].size < terms[rarest].size:
                rarest = run[i]
        return rarest

    def _collect(
        self, run: Pointer[int], size: int, allowed: Pointer[int], most: int, found: list[int]
    ) -> int:
        """Append the slots that hold a run of stems, until `found` has `most`."""
        terms, rarest = self.documents.postings.terms, self._rarest(run, size)
        count = terms[rarest].size if rarest >= 0 else 0
        for entry in range(count):
            slots = cython.address(self.documents.postings.slots[terms[rarest].start])
            slot = slots[entry]
            self.features.expect_run(slots[min(entry + 4, count - 1)])
            if (not allowed or allowed[slot]) and (size == 1 or self.documents.holds_run(slot, run, size)):
                found.append(slot)
                if len(found) == most:
                    break
        return 0

    def reserve(self, limit: int) -> int:
        self.by_words.reserve(limit + BY_WORDS_ALONE)
        self.by_name.reserve(limit)
        self.by_meaning.reserve(limit + BY_MEANING)
        self.finalists.reserve(limit + FINALISTS)
        self.considered = reserved(self.considered, self.documents.texts.count)
        self.candidates.size, room = 0, 2 * (limit + BY_SIGNS)
        self.candidates.room(3 * limit + BY_WORDS_ALONE + BY_MEANING)
        if room > len(self.nearest):
            self.nearest, self.cosines = zeros("i", room), zeros("f", room)
        return self.results.reserve(limit)

    def begin(self, request: Request) -> int:
        self.query.read(self.tokens_of(request), request)
        self.features.begin()
        return 0

    def score(self, slot: int) -> float:
        self.features.match(slot)
        self.features.compare(slot)
        return self._weigh()

    def find(self, limit: int, allowed: Pointer[int]) -> int:
        self.finalists.reset(limit + FINALISTS, -INFINITY)
        self.candidates.size = 0
        self.bm25.select(
            self.by_words, limit + (BY_WORDS_ALONE if self.query.vector is None else BY_WORDS), allowed
        )
        self._consider(self.by_words)
        self._select_by_name(limit, allowed)
        self._consider(self.by_name)
        self._select_by_meaning(limit, allowed)
        self._consider(self.by_meaning)
        for i in range(self.candidates.size):
            self.considered[self._candidate(i).slot] = False
        self.results.reset(limit, -INFINITY)
        for i in range(self.finalists.size):
            if i + 1 < self.finalists.size:
                self.features.expect_opening(self._candidate(self.finalists.slot(i + 1)).slot)
            candidate = self._candidate(self.finalists.slot(i))
            memcpy(self.features.values, candidate.values, cython.sizeof(candidate.values))
            self.features.compare(candidate.slot)
            self.results.offer(self._weigh(), self.documents.bm25.places[candidate.slot], candidate.slot)
        self.results.sort()
        return 0

    def _select_by_name(self, limit: int, allowed: Pointer[int]) -> None:
        """Declarations of the query's identifiers, which many mentions elsewhere could crowd out."""
        self.by_name.reset(limit, -INFINITY)
        for i in range(self.query.identifier_count):
            identifier = self.query.identifiers[i].term
            slot = self.documents.last_declarer[identifier] - 1 if identifier >= 0 else -1
            while slot >= 0:
                if (not allowed or allowed[slot]) and not self.considered[slot]:
                    self.by_name.offer(self.bm25.scores[slot], self.documents.bm25.places[slot], slot)
                slot = self.documents.previous_declarer[slot] - 1

    def _select_by_meaning(self, limit: int, allowed: Pointer[int]) -> int:
        self.by_meaning.reset(limit + BY_MEANING, -INFINITY)
        if self.query.vector is None:
            return 0
        places = cython.address(self.documents.bm25.places[0])
        slots, cosines = cython.address(self.nearest[0]), cython.address(self.cosines[0])
        count = self.documents.vectors.nearest(
            self.query.vector, allowed, places, limit + BY_SIGNS, slots, cosines
        )
        share = BM25_SHARE / (self.query.total_weight or 1)
        for i in range(count):
            slot = slots[i]
            if not self.considered[slot]:
                self.by_meaning.offer(cosines[i] + share * self.bm25.scores[slot], places[slot], slot)
        return 0

    def _consider(self, candidates: TopK) -> None:
        """Offer to the finalists those that show evidence for the query."""
        for i in range(candidates.size):
            self.features.expect(candidates.slot(i))
        for i in range(candidates.size):
            slot = candidates.slot(i)
            if self.considered[slot]:
                continue
            self.considered[slot] = True
            self.features.match(slot)
            candidate = self._candidate(self.candidates.size)
            candidate.slot = slot
            memcpy(candidate.values, self.features.values, cython.sizeof(candidate.values))
            if self._shows_evidence():
                self.features.estimate()
                self.finalists.offer(self._weigh(), self.documents.bm25.places[slot], self.candidates.size)
            self.candidates.size += 1

    def _candidate(self, number: int) -> Candidate:
        return cython.cast(cython.pointer[Candidate], self.candidates.data) + number

    def _shows_evidence(self) -> bool:
        if self.query.vector is None:
            return self.features.values[COVERAGE] > 0
        return self.features.values[COVERAGE] >= ENOUGH_COVERAGE or self.features.values[COSINE] >= self.floor

    def _weigh(self) -> float:
        total = 0.0
        for i in range(FEATURE_COUNT):
            total += self.coefficients[i] * self.features.values[i]
        return total


def english_words(terms: list[Any]) -> list[tuple[bytes, float]]:
    """Each term's likeliest word first, so that neighbours stay neighbours, and then the others."""
    return [
        *(english[0] for _, english in terms if english),
        *(word for _, english in terms for word in english[1:]),
    ]
