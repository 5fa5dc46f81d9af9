# mypy: no-warn-return-any
"""The engine with a ranker: its documents, and a pool of scratch for searching them."""

from __future__ import annotations

from array import array
from threading import Thread

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.embedding_kernel import Embedding
from cython.cimports.runtime.hints.retrieval_kernel import Retrieval
from cython.cimports.runtime.hints.structs import FEATURE_COUNT
from cython.cimports.runtime.kernels.checks_kernel import check_indexes, mask_pointer
from cython.cimports.runtime.kernels.growth_kernel import reserved

from runtime.hints.ranker import FEATURES, Ranker
from runtime.kernels.buffers import Pointer, counting, zeros
from runtime.search.names import declared_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, MutableSequence, Sequence

    from formats.saved_index import Sections
    from runtime.lexicon.model import Lexicon

# From this many documents, a second thread repays its start.
THREADED_BATCH = 500


class RankerEngine:
    def __init__(self, ranker: Ranker, lexicon: Lexicon | None) -> None:
        self.ranker, self.lexicon, self.present = ranker, lexicon, zeros("B", 1)
        self.documents = Documents(ranker.analyser, ranker.encoder and ranker.encoder.table)
        self.idle = []  # type: list[Retrieval]

    def append(
        self,
        texts: list[str],
        places: MutableSequence[int],
        names: list[str] | None,
        untranslated: Container[int] = (),
    ) -> Thread | None:
        """:param untranslated: the numbers of the texts that get no English beside their foreign words."""
        first_slot, first_word, thread = self.documents.texts.count, self.documents.words.size, None
        if names is None:
            names = list(map(declared_name, texts))
        if self.lexicon is not None:
            texts = [
                text if text.isascii() or number in untranslated else f"{text} {self.lexicon.gloss(text)}"
                for number, text in enumerate(texts)
            ]
        self.documents.read(texts, names)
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

    def top(self, queries: list[str], limit: int, mask: bytearray | None) -> list[dict[int, float]]:
        if limit == 0 or self.documents.texts.count == 0:
            return [{} for _ in queries]
        retrieval = self._retrieval()
        found = retrieval.top(queries, limit, self._allowed(mask))
        self.idle.append(retrieval)
        return found

    def scores(self, query: str, slots: Sequence[int] | None = None) -> memoryview[float]:
        chosen = counting(self.documents.texts.count) if slots is None else array("i", slots)
        check_indexes(chosen, self.documents.texts.count, "slots")
        scores, retrieval = zeros("d", len(chosen)), self.ask(query)
        with cython.nogil:
            for i in range(len(chosen)):
                scores[i] = retrieval.score(chosen[i])
        self.idle.append(retrieval)
        return memoryview(scores.base)

    def features(self, query: str, slots: Sequence[int]) -> memoryview[float]:
        """The features of these slots, row after row."""
        check_indexes(slots, self.documents.texts.count, "slots")
        rows, retrieval = zeros("f", len(slots) * FEATURE_COUNT), self.ask(query)
        with cython.nogil:
            for i in range(len(slots)):
                retrieval.score(slots[i])
                memcpy(cython.address(rows[i * FEATURE_COUNT]), retrieval.features.values, FEATURE_COUNT * 4)
        self.idle.append(retrieval)
        return memoryview(rows.base)

    def holding(self, phrase: str, mask: bytearray | None) -> list[int]:
        """The slots that have the phrase's words, or others of their stems, in a row."""
        retrieval = self._retrieval()
        found = retrieval.holding(phrase, self._allowed(mask))
        self.idle.append(retrieval)
        return found

    def sharing(self, text: str, size: int, mask: bytearray | None, most: int, budget: int) -> list[int]:
        """The slots that hold a run of `size` of the text's words, if fewer than `most` hold that run.

        :param budget: how many documents may be looked through, for the rarest runs first.
        """
        retrieval = self._retrieval()
        found = retrieval.sharing(text, size, self._allowed(mask), most, budget)
        self.idle.append(retrieval)
        return found

    def declaring(self, name: str, mask: bytearray | None) -> list[int]:
        """The slots whose declared name has these letters, in any style."""
        identifier = self.documents.identifiers.get(
            self.documents.analyser.normalise(name).replace(b" ", b"")
        )
        slot = self.documents.last_declarer[identifier] - 1 if identifier >= 0 else -1
        allowed, found = self._allowed(mask), []
        while slot >= 0:
            if not allowed or allowed[slot]:
                found.append(slot)
            slot = self.documents.previous_declarer[slot] - 1
        return found

    def explain(self, query: str, slot: int) -> dict[str, float]:
        """What each feature adds to a slot's score."""
        values = dict(zip(FEATURES, self.features(query, array("i", [slot])), strict=True))
        return {name: coefficient * values[name] for name, coefficient in self.ranker.coefficients.items()}

    def ask(self, query: str) -> Retrieval:
        """Scratch that is ready to score any slot for the query. `release` gives it back."""
        retrieval = self._retrieval()
        retrieval.load(query)
        return retrieval

    def release(self, *retrievals: Retrieval) -> None:
        self.idle += set(retrievals)

    def _retrieval(self) -> Retrieval:
        return self.idle.pop() if self.idle else Retrieval(self.documents, self.ranker, self.lexicon)

    def _allowed(self, mask: bytearray | None) -> Pointer[int]:
        """NULL if every slot is."""
        if mask is None and self.documents.postings.live < self.documents.postings.count:
            return cython.address(self.present[0])
        return mask_pointer(mask)

    def _admit(self, first_slot: int) -> int:
        self.present = reserved(self.present, self.documents.texts.count)
        self.present[first_slot : self.documents.texts.count] = 1
        return 0
