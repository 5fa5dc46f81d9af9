# mypy: no-warn-return-any
"""The inverted index: for each term, the slots that hold it and how often."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import log
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.structs import Term
from cython.cimports.runtime.kernels.checks_kernel import check_indexes
from cython.cimports.runtime.kernels.corpus_kernel import Corpus
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved

from formats.errors import FormatError
from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

# How many extra mentions a word of a document's declared name is worth.
NAME_MENTIONS = 2


class Postings:
    """All terms' lists lie in `slots` and `counts`. A list that outgrows its room moves to their end.

    A removed document's entries stay; only the statistics forget it. `version` changes with every update.
    """

    def __init__(self, texts: Corpus, names: Corpus | None) -> None:
        self.texts, self.names, self.term_records = texts, names, Records(cython.sizeof(Term))
        self.slots, self.counts = zeros("i", 16), zeros("i", 16)
        self.used = self.count = self.live = self.total_length = self.version = 0

    def catch_up(self, term_of: Pointer[int], term_count: int) -> int:
        """Index the documents that the corpus has gained. `term_of` gives each word's term."""
        self.term_records.push(term_count - self.term_records.size)
        self.term_of, self.terms = term_of, cython.cast(cython.pointer[Term], self.term_records.data)
        entries = 0
        for slot in range(self.count, self.texts.count):
            entries += self._count(self.texts, slot, 1) + self._count(self.names, slot, 1)
        self._reserve(entries)
        for slot in range(self.count, self.texts.count):
            self._post(self.texts, slot, 1)
            self._post(self.names, slot, NAME_MENTIONS)
        self._admit()
        return 0

    def discard(self, slot: int) -> None:
        self._count(self.texts, slot, -1)
        self._count(self.names, slot, -1)
        self.total_length -= self.texts.length(slot)
        self.live -= 1
        self.version += 1

    def sections(self) -> dict[str, object]:
        return {
            "postings.terms": self.term_records.section(),
            "postings.slots": memoryview(self.slots)[: self.used],
            "postings.counts": memoryview(self.counts)[: self.used],
        }

    def restore(self, saved: Sections, term_of: Pointer[int], term_count: int) -> None:
        self.term_records.restore(saved, "postings.terms", term_count)
        self.term_of, self.terms = term_of, cython.cast(cython.pointer[Term], self.term_records.data)
        self.slots = saved.take("postings.slots", "i")
        self.used, self.counts = len(self.slots), saved.take("postings.counts", "i", len(self.slots))
        self._admit()
        check_indexes(self.slots, self.count, "postings.slots")
        for i in range(self.term_records.size):
            term = self.terms + i
            in_bounds = 0 <= term.size <= term.capacity and 0 <= term.start <= self.used - term.capacity
            if not in_bounds or term.documents != term.size:
                raise FormatError("a term's list lies outside section 'postings.slots'")
            term.last_slot = 0

    def idf(self, term: int) -> float:
        """A term's rarity, always above zero. -1 stands for a term that no document holds."""
        documents = self.terms[term].documents if term >= 0 else 0
        return log(1 + ((self.live - documents) + 0.5) / (documents + 0.5))

    def _admit(self) -> None:
        self.total_length += self.texts.starts[self.texts.count] - self.texts.starts[self.count]
        self.live += self.texts.count - self.count
        self.count = self.texts.count
        self.version += 1

    def _count(self, corpus: Corpus | None, slot: int, change: int) -> int:
        """Count a document for or against each of its terms, once. Returns how many terms that was."""
        if corpus is None:
            return 0
        visit, distinct = change * (slot + 1), 0
        for i in range(corpus.starts[slot], corpus.starts[slot + 1]):
            term = self.terms + self.term_of[corpus.words[i]]
            first = term.last_slot != visit
            term.last_slot = visit
            term.documents += first * change
            term.mentions += change
            distinct += first
        return distinct

    def _post(self, corpus: Corpus | None, slot: int, weight: int) -> int:
        if corpus is None:
            return 0
        visit = -(slot + 1) - (1 << 30)  # unlike any of `_count`'s
        for i in range(corpus.starts[slot], corpus.starts[slot + 1]):
            term = self.terms + self.term_of[corpus.words[i]]
            first = term.last_slot != visit
            term.last_slot = visit
            if term.size + first > term.capacity:
                self._move(term)
            term.size += first
            self.slots[term.start + term.size - 1] = slot
            self.counts[term.start + term.size - 1] += weight
        return 0

    def _move(self, term: Term) -> int:
        capacity = max(term.documents, 2 * term.size, 1)
        self._reserve(capacity)
        length = term.size * cython.sizeof(cython.int)
        memcpy(cython.address(self.slots[self.used]), cython.address(self.slots[term.start]), length)
        memcpy(cython.address(self.counts[self.used]), cython.address(self.counts[term.start]), length)
        term.start, term.capacity = self.used, capacity
        self.used += capacity
        return 0

    def _reserve(self, entries: int) -> int:
        self.slots = reserved(self.slots, self.used + entries)
        self.counts = reserved(self.counts, self.used + entries)
        return 0
