"""Gives a batch of new documents their vectors, and their new words their meanings."""

from __future__ import annotations

import cython
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import WordVectors
from cython.cimports.runtime.hints.corpus_kernel import Corpus
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.portraits_kernel import draw_meaning

from runtime.encoder.text_kernel import MAX_TEXT_WORDS
from runtime.kernels.buffers import grown, zeros


@cython.final
@cython.cclass
class Embedding:
    """Making one allocates all that `run` needs, so that it can run beside other work, without the GIL.

    Each word's vector is computed once, and kept for this batch only. `batch_ids` has its number plus one.
    """

    documents: Documents
    first_slot: cython.Py_ssize_t
    first_word: cython.Py_ssize_t
    vectors: WordVectors
    text: TextVector
    ids: cython.int[::1]

    def __init__(
        self, documents: Documents, first_slot: cython.Py_ssize_t, first_word: cython.Py_ssize_t
    ) -> None:
        self.documents, self.first_slot, self.first_word = documents, first_slot, first_word
        self.vectors, self.text = WordVectors(documents.table), TextVector(documents.table)
        self.ids = zeros("i", MAX_TEXT_WORDS)
        if documents.words.size > documents.batch_ids.shape[0]:
            documents.batch_ids = grown(documents.batch_ids, documents.words.size)
        mentions = documents.texts.starts[documents.texts.count] - documents.texts.starts[first_slot]
        self.vectors.reserve(documents.words.size - first_word + min(first_word, mentions))
        documents.vectors.resize(documents.texts.count)

    def run(self) -> None:
        documents: Documents = self.documents
        texts: Corpus = documents.texts
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(self.first_word, documents.words.size):
                draw_meaning(documents.portrait(i), self.vectors, self._number(i))
            for i in range(self.first_slot, texts.count):
                self._pool(texts.at(i), min(texts.length(i), self.ids.shape[0]))
                documents.vectors.put(i, self.text)
            for i in range(self.first_word, documents.words.size):
                documents.batch_ids[i] = 0
            for i in range(texts.starts[self.first_slot], texts.starts[texts.count]):
                documents.batch_ids[texts.words[i]] = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _pool(self, words: cython.p_const_int, count: cython.Py_ssize_t) -> cython.void:
        i: cython.Py_ssize_t
        for i in range(count):
            self.ids[i] = self._number(words[i])
        self.text.pool(self.vectors, cython.address(self.ids[0]), count, False)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _number(self, word: cython.int) -> cython.int:
        if not self.documents.batch_ids[word]:
            self.vectors.append(self.documents.words.letters_of(word), self.documents.words.length_of(word))
            self.documents.batch_ids[word] = self.vectors.size
        return self.documents.batch_ids[word] - 1
