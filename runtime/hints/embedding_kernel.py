# mypy: no-warn-return-any
"""Gives a batch of new documents their vectors, and their new words their meanings."""

import cython
from cython.cimports.runtime.encoder.structs import MAX_WORDS
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import WordVectors
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.fingerprints_kernel import set_meaning
from cython.cimports.runtime.kernels.growth_kernel import reserved

from runtime.kernels.buffers import Pointer


class Embedding:
    """Making one allocates all that `run` needs, so that it can run beside other work, without the GIL.

    Each word's vector is computed once, and kept for this batch only. `batch_ids` has its number plus one.
    """

    def __init__(self, documents: Documents, first_slot: int, first_word: int) -> None:
        self.documents, self.first_slot, self.first_word = documents, first_slot, first_word
        texts, words = self.documents.texts, self.documents.words.size
        self.vectors, self.text = WordVectors(self.documents.table), TextVector(self.documents.table)
        mentions = texts.starts[texts.count] - texts.starts[self.first_slot]
        self.vectors.reserve(words - first_word + min(first_word, mentions))
        self.documents.batch_ids = reserved(self.documents.batch_ids, words)
        self.documents.vectors.resize(texts.count)

    def run(self) -> None:
        documents, texts = self.documents, self.documents.texts
        with cython.nogil:
            for word in range(self.first_word, documents.words.size):
                ahead = min(word + 4, documents.words.size - 1)
                documents.table.expect(documents.words.letters_of(ahead), documents.words.length_of(ahead))
                set_meaning(documents.fingerprint(word), self.vectors, self._number(word))
            for slot in range(self.first_slot, texts.count):
                self._pool(texts.at(slot), min(texts.length(slot), MAX_WORDS))
                documents.vectors.put(slot, self.text)
            for word in range(self.first_word, documents.words.size):
                documents.batch_ids[word] = 0
            for i in range(
                texts.starts[self.first_slot], texts.starts[texts.count] if self.first_word else 0
            ):
                documents.batch_ids[texts.words[i]] = 0

    def _pool(self, words: Pointer[int], count: int) -> None:
        for i in range(count):
            self.text.ids[i] = self._number(words[i])
        self.text.pool(self.vectors, self.text.ids, count, False)

    def _number(self, word: int) -> int:
        if not self.documents.batch_ids[word]:
            self.vectors.append(self.documents.words.letters_of(word), self.documents.words.length_of(word))
            self.documents.batch_ids[word] = self.vectors.size
        return self.documents.batch_ids[word] - 1
