"""The engine with a ranker: its documents, and a pool of scratch for searching them."""

from __future__ import annotations

from array import array
from threading import Thread

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.bm25_kernel import hits, mask_pointer
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.features_kernel import FEATURE_COUNT
from cython.cimports.runtime.hints.search_kernel import Search

from runtime.hints.embedding_kernel import Embedding
from runtime.hints.ranker import FEATURES, Ranker
from runtime.kernels.buffers import grown, zeros
from runtime.kernels.checks_kernel import check_indexes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from formats.saved_index import Sections
    from runtime.hints.hit import Hit

# From this many documents, a second thread repays its start.
THREADED_BATCH = 500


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

    def append(self, texts: list[str], places: Any, meanwhile: Any = None) -> None:
        """:param meanwhile: the caller's own work, done while a second thread computes the vectors."""
        first_slot, first_word = self.documents.texts.count, self.documents.words.size
        self.documents.read(texts)
        embedding = (
            None if self.documents.table is None else Embedding(self.documents, first_slot, first_word)
        )
        beside = Thread(target=embedding.run) if embedding and len(texts) >= THREADED_BATCH else None
        if beside:
            beside.start()
        elif embedding:
            embedding.run()
        try:
            self.documents.index_words(first_word, places)
            if meanwhile:
                meanwhile()
        finally:
            if beside:
                beside.join()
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
        if limit == 0 or self.documents.texts.count == 0:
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
