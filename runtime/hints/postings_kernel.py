# mypy: no-warn-return-any
"""The inverted index: for each term, the slots that hold it and how often."""

from __future__ import annotations

import cython
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.math import log
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.hints.structs import Term
from cython.cimports.runtime.kernels.checks_kernel import check_indexes
from cython.cimports.runtime.kernels.corpus_kernel import Corpus
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.varints_kernel import read_varints, write_varints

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

    :ivar is_packed: it is saved as varints. A restored list has no capacity, and starts in `packed`, until
        `unpack` or an update moves it.
    """

    def __init__(self, texts: Corpus, names: Corpus | None) -> None:
        self.texts, self.names, self.term_records = texts, names, Records(cython.sizeof(Term))
        self.slots, self.counts = zeros("i", 16), zeros("i", 16)
        self.used = self.count = self.live = self.total_length = self.version = 0
        self.is_packed, self.packed = False, Records(1)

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
        if self.is_packed:
            return self._packed_sections()
        return {
            "postings.terms": self.term_records.section(),
            "postings.slots": memoryview(self.slots)[: self.used],
            "postings.counts": memoryview(self.counts)[: self.used],
        }

    def restore(self, saved: Sections, term_of: Pointer[int], term_count: int) -> None:
        self.term_records.restore(saved, "postings.terms", term_count)
        self.term_of, self.terms = term_of, cython.cast(cython.pointer[Term], self.term_records.data)
        self._admit()
        if self.is_packed:
            self.packed.adopt(saved.take("postings.packed", "B"))
        else:
            self.slots = saved.take("postings.slots", "i")
            self.used, self.counts = len(self.slots), saved.take("postings.counts", "i", len(self.slots))
            check_indexes(self.slots, self.count, "postings.slots")
        for i in range(self.term_records.size):
            term = self.terms + i
            if self.is_packed:
                in_bounds = 0 <= term.size <= self.count and term.capacity == 0 and term.start >= 0
            else:
                in_bounds = 0 <= term.size <= term.capacity and 0 <= term.start <= self.used - term.capacity
            if not in_bounds or term.documents != term.size:
                raise FormatError("a term's list lies outside section 'postings.slots'")
            if term.last_slot:  # A write would copy a mapped page.
                term.last_slot = 0

    def idf(self, term: int) -> float:
        """A term's rarity, always above zero. -1 stands for a term that no document holds."""
        documents = self.terms[term].documents if term >= 0 else 0
        return log(1 + ((self.live - documents) + 0.5) / (documents + 0.5))

    def unpack(self, term: int) -> int:
        """Call it before reading a term's list. It may move `slots` and `counts`."""
        if self.terms[term].capacity < self.terms[term].size:
            self._move(self.terms + term)
        return 0

    def _packed_sections(self) -> dict[str, object]:
        packed, records = Records(1), Records(cython.sizeof(Term))
        terms = cython.cast(cython.pointer[Term], records.push(self.term_records.size))
        for i in range(records.size):
            self.unpack(i)
            term = self.terms + i
            terms[i] = Term(packed.size, term.mentions, term.size, 0, term.documents, 0)
            write_varints(packed, cython.address(self.slots[term.start]), term.size, True)
            write_varints(packed, cython.address(self.counts[term.start]), term.size, False)
        return {"postings.terms": records.section(), "postings.packed": packed.section()}

    def _admit(self) -> None:
        self.total_length += self.texts.starts[self.texts.count] - self.texts.starts[self.count]
        self.live += self.texts.count - self.count
        self.count = self.texts.count
        self.version += 1

    def _count(self, corpus: Corpus | None, slot: int, change: int) -> int:
        """Count a document for or against each of its terms, once. Returns how many terms that was."""
        if corpus is None:
            return 0
        visit, distinct, words = change * (slot + 1), 0, corpus.at(slot)
        for i in range(corpus.length(slot)):
            term = self.terms + self.term_of[words[i]]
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
        slots, counts = cython.address(self.slots[self.used]), cython.address(self.counts[self.used])
        if term.capacity < term.size:
            place = read_varints(self.packed, term.start, slots, term.size, True, self.count - 1)
            read_varints(self.packed, place, counts, term.size, False, INT_MAX)
        else:
            memcpy(slots, cython.address(self.slots[term.start]), term.size * cython.sizeof(cython.int))
            memcpy(counts, cython.address(self.counts[term.start]), term.size * cython.sizeof(cython.int))
        term.start, term.capacity = self.used, capacity
        self.used += capacity
        return 0

    def _reserve(self, entries: int) -> int:
        self.slots = reserved(self.slots, self.used + entries)
        self.counts = reserved(self.counts, self.used + entries)
        return 0
