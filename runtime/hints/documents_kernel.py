"""What a ranker knows of the documents: their words, stems, declared names and vectors."""

from __future__ import annotations

import cython
import Stemmer
from cython.cimports.runtime.encoder.items_kernel import ItemVectors
from cython.cimports.runtime.encoder.words_kernel import WordTable
from cython.cimports.runtime.hints.bm25_kernel import Bm25
from cython.cimports.runtime.hints.corpus_kernel import Corpus
from cython.cimports.runtime.hints.portraits_kernel import Portrait, draw_spelling
from cython.cimports.runtime.hints.postings_kernel import Postings
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from runtime.hints.names import declared_name
from runtime.kernels.buffers import grown, zeros
from runtime.kernels.checks_kernel import check_indexes
from runtime.text import normalise

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from formats.saved_index import Sections

PORTRAIT_BYTES = cython.declare(cython.Py_ssize_t, cython.sizeof(Portrait))


@cython.final
@cython.cclass
class Documents:
    """For each slot: its words (`texts`), its name's words (`names`) and that name whole (`declared`).

    The slots that declare an identifier form a chain, which holds each slot plus one and ends with zero.
    """

    def __init__(self, table: WordTable | None) -> None:
        self.words, self.stems, self.identifiers = Vocabulary(), Vocabulary(), Vocabulary()
        self.texts, self.names, self.declared = (
            Corpus(self.words),
            Corpus(self.words),
            Corpus(self.identifiers),
        )
        self.stem_of, self.last_declarer, self.previous_declarer = zeros("i", 0), zeros("i", 0), zeros("i", 0)
        self.starts_upper, self.portraits, self.batch_ids = zeros("B", 0), zeros("B", 0), zeros("i", 0)
        self.postings = Postings(self.texts, self.names)
        self.bm25 = Bm25(self.postings)
        self.stemmer = Stemmer.Stemmer("english", 0)
        self.table = table
        if table is not None:
            self.vectors = ItemVectors(table.width)

    def read(self, texts: list[str]) -> None:
        """Give texts the next slots. `index_words` and an `Embedding` then finish them, in any order."""
        first_slot, first_word = self.texts.count, self.words.size
        names = list(map(declared_name, texts))
        self.texts.append(map(normalise, texts))
        name_words = list(map(normalise, names))
        self.names.append(name_words)
        self.declared.append([words.replace(b" ", b"") for words in name_words])
        if self.texts.count > self.starts_upper.shape[0]:
            self.starts_upper = grown(self.starts_upper, self.texts.count)
        slot: cython.Py_ssize_t
        for slot, name in enumerate(names, first_slot):
            self.starts_upper[slot] = name[:1].isupper()
        self._link_declarers(first_slot)
        self._draw_spellings(first_word)

    def index_words(self, first_word: cython.Py_ssize_t, places: Any) -> None:
        """After `read`: stem the new words, and add the new documents to the postings."""
        if self.words.size > self.stem_of.shape[0]:
            self.stem_of = grown(self.stem_of, self.words.size)
        word: cython.int
        stem: bytes
        for word, stem in enumerate(self.stemmer.stemWords(self.words.words(first_word)), first_word):
            self.stem_of[word] = self.stems.intern(stem, len(stem))
        self.postings.catch_up(self.stem_of, self.stems.size)
        self.bm25.set_places(places)

    def sections(self) -> dict[str, object]:
        return {
            **self.words.sections("words"),
            **self.stems.sections("stems"),
            **self.identifiers.sections("identifiers"),
            "stem_of": memoryview(self.stem_of)[: self.words.size],
            "portraits": memoryview(self.portraits)[: self.words.size * PORTRAIT_BYTES],
            "starts_upper": memoryview(self.starts_upper)[: self.texts.count],
            **({} if self.table is None else self.vectors.sections()),
            **self.texts.sections("texts"),
            **self.names.sections("names"),
            **self.declared.sections("declared"),
            **self.postings.sections(self.stems.size),
        }

    def restore(self, saved: Sections, count: int, places: Any) -> None:
        self.words.restore(saved, "words")
        self.stems.restore(saved, "stems")
        self.identifiers.restore(saved, "identifiers")
        self.stem_of = saved.take("stem_of", "i", self.words.size)
        check_indexes(self.stem_of, self.stems.size, "stem_of")
        self.portraits = saved.take("portraits", "B", self.words.size * PORTRAIT_BYTES)
        self.starts_upper = saved.take("starts_upper", "B", count)
        self.texts.restore(saved, "texts", count)
        self.names.restore(saved, "names", count)
        self.declared.restore(saved, "declared", count)
        self._link_declarers(0)
        self.postings.restore(saved, self.stem_of, self.stems.size)
        self.bm25.set_places(places)
        if self.table is not None:
            self.vectors.restore(saved, count)

    @cython.cfunc
    @cython.exceptval(-2, check=False)
    def find_stem(self, word: bytes) -> cython.int:
        """The id of a query word's stem, or -1 if no document has had it."""
        known: cython.int = self.words.find(word, len(word))
        return self.stem_of[known] if known >= 0 else self.stems.get(self.stemmer.stemWord(word))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def portrait(self, word: cython.int) -> cython.pointer[Portrait]:
        return cython.cast(cython.pointer[Portrait], cython.address(self.portraits[word * PORTRAIT_BYTES]))

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _link_declarers(self, first_slot: cython.Py_ssize_t) -> cython.int:
        if self.identifiers.size > self.last_declarer.shape[0]:
            self.last_declarer = grown(self.last_declarer, self.identifiers.size)
        if self.declared.count > self.previous_declarer.shape[0]:
            self.previous_declarer = grown(self.previous_declarer, self.declared.count)
        slot: cython.int
        for slot in range(first_slot, self.declared.count):
            if self.declared.length(slot):
                self.previous_declarer[slot] = self.last_declarer[self.declared.at(slot)[0]]
                self.last_declarer[self.declared.at(slot)[0]] = slot + 1
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _draw_spellings(self, first_word: cython.Py_ssize_t) -> cython.int:
        if self.words.size * PORTRAIT_BYTES > self.portraits.shape[0]:
            self.portraits = grown(self.portraits, self.words.size * PORTRAIT_BYTES)
        word: cython.int
        for word in range(first_word, self.words.size):
            draw_spelling(self.portrait(word), self.words.letters_of(word), self.words.length_of(word))
        return 0
