# mypy: disable-error-code="attr-defined, has-type"
"""The inverted index: for each term, the slots that hold it and how often."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import log
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.corpus_kernel import Corpus

from formats.errors import FormatError
from runtime.kernels.buffers import grown, zeros
from runtime.kernels.checks_kernel import check_indexes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from formats.saved_index import Sections
if not cython.compiled:  # The structure is declared in the .pxd.
    Term = cython.struct()

# How many extra mentions a word of a document's declared name is worth.
NAME_MENTIONS = cython.declare(cython.int, 2)


@cython.final
@cython.cclass
class Postings:
    """All terms' lists lie in `slots` and `counts`. A list that outgrows its room moves to their end.

    A removed document's entries stay; only the statistics forget it. `version` changes with every update.
    """

    def __init__(self, texts: Corpus, names: Corpus | None) -> None:
        self.texts = texts
        self.names = names
        self.slots = zeros("i", 16)
        self.counts = zeros("i", 16)
        self._hold_terms(zeros("B", cython.sizeof(Term)))

    def catch_up(self, term_of: cython.int[::1], term_count: cython.Py_ssize_t) -> None:
        """Index the documents that the corpus has gained. `term_of` gives each word's term."""
        self.term_of = term_of
        if term_count > self.term_bytes.shape[0] // cython.cast(cython.Py_ssize_t, cython.sizeof(Term)):
            self._hold_terms(grown(self.term_bytes, term_count * cython.sizeof(Term)))
        entries: cython.Py_ssize_t = 0
        slot: cython.int
        for slot in range(self.count, self.texts.count):
            entries += self._tally(self.texts, slot, 1)
            entries += self._tally(self.names, slot, 1)
        self._reserve(entries)
        for slot in range(self.count, self.texts.count):
            self._post(self.texts, slot, 1)
            self._post(self.names, slot, NAME_MENTIONS)
        self.total_length += self.texts.starts[self.texts.count] - self.texts.starts[self.count]
        self.live += self.texts.count - self.count
        self.count = self.texts.count
        self.version += 1

    def discard(self, slot: cython.int) -> None:
        self._tally(self.texts, slot, -1)
        self._tally(self.names, slot, -1)
        self.total_length -= self.texts.starts[slot + 1] - self.texts.starts[slot]
        self.live -= 1
        self.version += 1

    def sections(self, term_count: cython.Py_ssize_t) -> dict[str, object]:
        return {
            "postings.terms": memoryview(self.term_bytes)[: (term_count or 1) * cython.sizeof(Term)],
            "postings.slots": memoryview(self.slots)[: self.used],
            "postings.counts": memoryview(self.counts)[: self.used],
        }

    def restore(self, saved: Sections, term_of: cython.int[::1], term_count: cython.Py_ssize_t) -> None:
        self.term_of = term_of
        self._hold_terms(saved.take("postings.terms", "B", (term_count or 1) * cython.sizeof(Term)))
        self.slots = saved.take("postings.slots", "i")
        self.used = self.slots.shape[0]
        self.counts = saved.take("postings.counts", "i", self.used)
        self.count = self.live = self.texts.count
        self.total_length = self.texts.starts[self.count]
        self.version += 1
        check_indexes(self.slots, self.count, "postings.slots")
        i: cython.Py_ssize_t
        for i in range(term_count):
            term: Term = self.terms[i]
            in_bounds: cython.bint = (
                0 <= term.size <= term.capacity and 0 <= term.start <= self.used - term.capacity
            )
            if not in_bounds or term.documents != term.size:
                raise FormatError("a term's list lies outside section 'postings.slots'")
            self.terms[i].last_slot = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def idf(self, term: cython.int) -> cython.double:
        """A term's rarity, always above zero. -1 stands for a term that no document holds."""
        documents: cython.double = self.terms[term].documents if term >= 0 else 0
        return log(1 + ((self.live - documents) + 0.5) / (documents + 0.5))

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _hold_terms(self, buffer: Any) -> cython.int:
        self.term_bytes = buffer
        self.terms = cython.cast(cython.pointer[Term], cython.address(self.term_bytes[0]))
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _tally(self, corpus: Corpus | None, slot: cython.int, change: cython.int) -> cython.Py_ssize_t:
        """Count a document for or against each of its terms, once. Returns how many terms that was."""
        if corpus is None:
            return 0
        visit: cython.int = change * (slot + 1)
        distinct: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        for i in range(corpus.starts[slot], corpus.starts[slot + 1]):
            term: cython.pointer[Term] = self.terms + self.term_of[corpus.words[i]]
            first: cython.int = term.last_slot != visit
            term.last_slot = visit
            term.documents += first * change
            term.mentions += change
            distinct += first
        return distinct

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _post(self, corpus: Corpus | None, slot: cython.int, weight: cython.int) -> cython.int:
        if corpus is None:
            return 0
        visit: cython.int = -(slot + 1) - (1 << 30)  # unlike any of `_tally`'s
        i: cython.Py_ssize_t
        for i in range(corpus.starts[slot], corpus.starts[slot + 1]):
            term: cython.pointer[Term] = self.terms + self.term_of[corpus.words[i]]
            first: cython.int = term.last_slot != visit
            term.last_slot = visit
            if term.size + first > term.capacity:
                self._move(term)
            term.size += first
            self.slots[term.start + term.size - 1] = slot
            self.counts[term.start + term.size - 1] += weight
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _move(self, term: cython.pointer[Term]) -> cython.int:
        capacity: cython.int = max(term.documents, 2 * term.size, 1)
        self._reserve(capacity)
        length: cython.Py_ssize_t = term.size * cython.sizeof(cython.int)
        memcpy(cython.address(self.slots[self.used]), cython.address(self.slots[term.start]), length)
        memcpy(cython.address(self.counts[self.used]), cython.address(self.counts[term.start]), length)
        term.start, term.capacity = self.used, capacity
        self.used += capacity
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _reserve(self, entries: cython.Py_ssize_t) -> cython.int:
        if self.used + entries > self.slots.shape[0]:
            self.slots = grown(self.slots, self.used + entries)
            self.counts = grown(self.counts, self.slots.shape[0])
        return 0
