"""The engine with a ranker: its documents, and a pool of scratch for searching them."""

from __future__ import annotations

from array import array
from threading import Thread

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.bm25_kernel import mask_pointer, scored
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.embedding_kernel import Embedding
from cython.cimports.runtime.hints.retrieval_kernel import Retrieval
from cython.cimports.runtime.hints.structs import FEATURE_COUNT
from cython.cimports.runtime.kernels.checks_kernel import check_indexes
from cython.cimports.runtime.kernels.growth_kernel import reserved

from runtime.hints.names import declared_name
from runtime.hints.ranker import FEATURES, Ranker
from runtime.kernels.buffers import zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import MutableSequence, Sequence

    from formats.saved_index import Sections

# From this many documents, a second thread repays its start.
THREADED_BATCH = 500


class RankerEngine:
    def __init__(self, ranker: Ranker) -> None:
        self.ranker, self.present = ranker, zeros("B", 1)
        self.documents = Documents(ranker.analyser, ranker.encoder and ranker.encoder.table)
        self.idle = []  # type: list[Retrieval]

    def append(
        self, texts: list[str], places: MutableSequence[int], names: list[str] | None
    ) -> Thread | None:
        first_slot, first_word, thread = self.documents.texts.count, self.documents.words.size, None
        self.documents.read(texts, list(map(declared_name, texts)) if names is None else names)
        if self.documents.table is not None:
            embedding = Embedding(self.documents, first_slot, first_word)
            if len(texts) >= THREADED_BATCH:
                thread = Thread(target=embedding.run)
                thread.start()
            else:
                embedding.run()
        self.documents.index_words(first_word, places)
        self._admit(first_slot)
        return thread

    def discard(self, slot: int) -> None:
        self.documents.postings.discard(slot)
        self.present[slot] = 0

    def sections(self) -> dict[str, object]:
        return self.documents.sections()

    def restore(self, saved: Sections, count: int, places: MutableSequence[int]) -> None:
        self.documents.restore(saved, count, places)
        self._admit(0)

    def top(self, query: str, limit: int, mask: bytearray | None) -> dict[int, float]:
        if limit == 0 or self.documents.texts.count == 0:
            return {}
        allowed, retrieval = mask_pointer(mask) or cython.address(self.present[0]), self.ask(query)
        retrieval.reserve(limit)
        with cython.nogil:
            retrieval.begin()
            retrieval.find(limit, allowed)
        found = scored(retrieval.results)
        self.idle.append(retrieval)
        return found

    def scores(self, query: str) -> memoryview[float]:
        scores, retrieval = zeros("d", self.documents.texts.count), self.ask(query)
        with cython.nogil:
            retrieval.begin()
            for slot in range(scores.shape[0]):
                scores[slot] = retrieval.score(slot)
        self.idle.append(retrieval)
        return memoryview(scores.base)

    def features(self, query: str, slots: Sequence[int]) -> memoryview[float]:
        """The features of these slots, row after row."""
        check_indexes(slots, self.documents.texts.count, "slots")
        rows, retrieval = zeros("f", len(slots) * FEATURE_COUNT), self.ask(query)
        with cython.nogil:
            retrieval.begin()
            for i in range(len(slots)):
                retrieval.score(slots[i])
                memcpy(cython.address(rows[i * FEATURE_COUNT]), retrieval.features.values, FEATURE_COUNT * 4)
        self.idle.append(retrieval)
        return memoryview(rows.base)

    def explain(self, query: str, slot: int) -> dict[str, float]:
        """What each feature adds to a slot's score."""
        values = dict(zip(FEATURES, self.features(query, array("i", [slot])), strict=True))
        return {name: coefficient * values[name] for name, coefficient in self.ranker.coefficients.items()}

    def ask(self, query: str) -> Retrieval:
        """Scratch that has read the query. Give it back to `idle`."""
        retrieval = self.idle.pop() if self.idle else Retrieval(self.documents, self.ranker)
        retrieval.query.read(query)
        return retrieval

    def _admit(self, first_slot: int) -> int:
        self.present = reserved(self.present, self.documents.texts.count)
        self.present[first_slot : self.documents.texts.count] = 1
        return 0
