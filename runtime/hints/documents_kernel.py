# mypy: no-warn-return-any
# build: wide
"""What a ranker knows of the documents: their words, stems, declared names and vectors."""

from __future__ import annotations

import cython
from cython.cimports.runtime.encoder.items_kernel import ItemVectors
from cython.cimports.runtime.encoder.words_kernel import WordTable
from cython.cimports.runtime.hints.bm25_kernel import Bm25
from cython.cimports.runtime.hints.fingerprints_kernel import set_spelling
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.hints.structs import BLOCK, Fingerprint
from cython.cimports.runtime.kernels.bits import as_bits, lowest_one
from cython.cimports.runtime.kernels.checks_kernel import check_indexes
from cython.cimports.runtime.kernels.corpus_kernel import Corpus
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from runtime.kernels.buffers import Pointer, untouched, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import MutableSequence
    from typing import Any

    from formats.saved_index import Sections
    from runtime.text.analysers import Analyser

CHARACTERS_A_WORD = 6  # a guess that spares a large batch most of its growing
ONE = 1


class Documents:
    """For each slot: its words (`texts`), its name's words (`names`) and that name whole (`declared`).

    The slots that declare an identifier form a chain, which holds each slot plus one and ends with zero.
    `marks` has a byte of the stem at each place in `texts`, so that a run of stems is quick to look for.
    Packed texts are marked when a run is first looked for in them.
    """

    def __init__(self, analyser: Analyser, table: WordTable | None) -> None:
        self.analyser, self.table = analyser, table
        self.words, self.stems, self.identifiers = Vocabulary(), Vocabulary(), Vocabulary()
        self.texts, self.names, self.declared = (
            Corpus(self.words),
            Corpus(self.words),
            Corpus(self.identifiers),
        )
        self.stem_of, self.last_declarer, self.previous_declarer = zeros("i"), zeros("i"), zeros("i")
        self.starts_upper, self.marks, self.batch_ids = zeros("B"), zeros("B", BLOCK + 1), zeros("i")
        self.is_marked = zeros("B")
        self.postings = Postings(self.texts, self.names)
        self.bm25, self.fingerprints = Bm25(self.postings), Records(cython.sizeof(Fingerprint))
        if table is not None:
            self.vectors = ItemVectors(table.width)

    def read(self, texts: list[str], names: list[str]) -> None:
        """Give texts the next slots. `index_words` and an `Embedding` then finish them, in any order."""
        first_slot, first_word = self.texts.count, self.words.size
        words = self.texts.starts[first_slot] + sum(map(len, texts)) // CHARACTERS_A_WORD
        self.texts.words = reserved(self.texts.words, cython.cast(cython.Py_ssize_t, words))
        self.texts.append(map(self.analyser.normalise, texts))
        name_words = list(map(self.analyser.normalise, names))
        self.names.append(name_words)
        self.declared.append([words.replace(b" ", b"") for words in name_words])
        self.starts_upper = reserved(self.starts_upper, self.texts.count)
        for slot in range(first_slot, self.texts.count):
            self.starts_upper[slot] = names[slot - first_slot][:1].isupper()
        self._link_declarers(first_slot)
        self.fingerprints.push(self.words.size - first_word)
        for word in range(first_word, self.words.size):
            set_spelling(self.fingerprint(word), self.words.letters_of(word), self.words.length_of(word))

    def index_words(self, first_word: int, places: MutableSequence[int]) -> int:
        """After `read`: stem the new words, and add the new documents to the postings."""
        self.stem_of = reserved(self.stem_of, self.words.size)
        for word, stem in enumerate(
            self.analyser.stemmer.stemWords(self.words.words(first_word)), first_word
        ):
            self.stem_of[word] = self.stems.intern(stem, len(stem))
        end = self.texts.starts[self.texts.count]
        self.marks = reserved(self.marks, end + BLOCK + 1)
        self.is_marked = reserved(self.is_marked, self.texts.count)
        for slot in range(self.postings.count, self.texts.count):
            self._mark(slot)
        self.postings.catch_up(self.stem_of, self.stems.size)
        self.bm25.set_places(places)
        return 0

    def sections(self) -> dict[str, object]:
        marks = memoryview(self.marks)[: self.texts.starts[self.texts.count] + BLOCK + 1]
        return {
            **self.words.sections("words"),
            **self.stems.sections("stems"),
            **self.identifiers.sections("identifiers"),
            "stem_of": memoryview(self.stem_of)[: self.words.size],
            **({} if self.texts.is_packed else {"marks": marks}),
            "fingerprints": self.fingerprints.section(),
            "starts_upper": memoryview(self.starts_upper)[: self.texts.count],
            **({} if self.table is None else self.vectors.sections()),
            **self.texts.sections("texts"),
            **self.names.sections("names"),
            **self.declared.sections("declared"),
            **self.postings.sections(),
        }

    def restore(self, saved: Sections, count: int, places: MutableSequence[int]) -> None:
        self.words.restore(saved, "words")
        self.stems.restore(saved, "stems")
        self.identifiers.restore(saved, "identifiers")
        self.stem_of = saved.take("stem_of", "i", self.words.size)
        check_indexes(self.stem_of, self.stems.size, "stem_of")
        self.fingerprints.restore(saved, "fingerprints", self.words.size)
        self.starts_upper = saved.take("starts_upper", "B", count)
        self.texts.restore(saved, "texts", count)
        self.is_marked, marks = zeros("B", count), self.texts.starts[self.texts.count] + BLOCK + 1
        if self.texts.is_packed:
            self.marks = untouched("B", 2 * marks, is_sparse=True)
        else:
            self.marks = saved.take("marks", "B", marks)
        self.names.restore(saved, "names", count)
        self.declared.restore(saved, "declared", count)
        self._link_declarers(0)
        self.postings.restore(saved, self.stem_of, self.stems.size)
        self.bm25.set_places(places)
        if self.table is not None:
            self.vectors.restore(saved, count)

    def find_stem(self, word: Any, length: int) -> int:
        """The id of a query word's stem, or -1 if no document holds it."""
        known = self.words.find(word, length)
        stem = (
            self.stem_of[known]
            if known >= 0
            else self.stems.get(self.analyser.stemmer.stemWord(word[:length]))
        )
        if stem < 0 or not self.postings.terms[stem].documents:
            return -1
        self.postings.unpack(stem)
        return stem

    def holds_run(self, slot: int, stems: Pointer[int], count: int) -> bool:
        """Whether a document has these stems one after another."""
        if slot < self.texts.packed_count and not self.is_marked[slot]:
            self._mark(slot)
        first, second, step = stems[0], stems[count > 1], count > 1
        flags = [0] * 64
        start, last = self.texts.starts[slot], self.texts.starts[slot + 1] - count
        while start <= last:
            marks, maybe = cython.address(self.marks[start]), 0
            for i in range(BLOCK):
                flags[i] = (marks[i] == first) & ((marks + step)[i] == second)
                maybe |= flags[i]
            places = as_bits(flags) & ~(ONE - 1) >> max(0, BLOCK - 1 + start - last) if maybe else 0
            while places:
                place, places, same = start + lowest_one(places), places & (places - 1), 0
                while same < count and self.stem_of[self.texts.words[place + same]] == stems[same]:
                    same += 1
                if same == count:
                    return True
            start += BLOCK
        return False

    def fingerprint(self, word: int) -> Fingerprint:
        return cython.cast(cython.pointer[Fingerprint], self.fingerprints.data) + word

    def _mark(self, slot: int) -> None:
        words, marks = self.texts.at(slot), cython.address(self.marks[self.texts.starts[slot]])
        for i in range(self.texts.length(slot)):
            marks[i] = self.stem_of[words[i]]
        self.is_marked[slot] = True

    def _link_declarers(self, first_slot: int) -> int:
        self.last_declarer = reserved(self.last_declarer, self.identifiers.size)
        self.previous_declarer = reserved(self.previous_declarer, self.declared.count)
        for slot in range(first_slot, self.declared.count):
            if self.declared.length(slot):
                self.previous_declarer[slot] = self.last_declarer[self.declared.at(slot)[0]]
                self.last_declarer[self.declared.at(slot)[0]] = slot + 1
        return 0
