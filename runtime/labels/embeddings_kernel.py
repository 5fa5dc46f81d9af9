"""What each label means, with its aliases and context: one vector for all of it, and one for each word."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr, memcpy
from cython.cimports.runtime.encoder.items_kernel import ItemVectors
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import WordVectors
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.structs import WordList

from runtime.encoder.model import Encoder
from runtime.kernels.buffers import Pointer, zeros
from runtime.labels.entries_kernel import Entry

# A context weighs as its words do, so it speaks for a name such as "Krita", up to this many times the label.
MAX_CONTEXT_WEIGHT = 2.5
MAX_READ_WORDS = 512
COMPARED_WORDS = 16  # of each text, one by one
LABEL_SIDE = 0.35  # the share of a closeness that is the label's words' to the query


class Embeddings:
    def __init__(self, model: Encoder) -> None:
        self.normalise, self.fits_menu = model.analyser.normalise, model.schema.fits_menu
        self.vectors, self.words = ItemVectors(model.width), WordVectors(model.label_table)
        self.vocabulary, self.ids = Vocabulary(), zeros("i", MAX_READ_WORDS)
        self.members, self.word_lists = Records(4), Records(cython.sizeof(WordList))

    def append(self, entries: list[Entry]) -> None:
        label, other = TextVector(self.words.table), TextVector(self.words.table)
        self.vectors.resize(self.word_lists.size + len(entries))
        for text, aliases, context in entries:
            first = self.members.size
            own = self._read(self.normalise(text), label)
            length = _length(label)
            if aliases:
                self._read(self.normalise(" ".join(aliases)), other)
                label.blend(other, 1)
            if context:
                self._read(self.normalise(context), other)
                label.blend(other, min(MAX_CONTEXT_WEIGHT, _length(other) / length) if length else 1)
            self.vectors.put(self.word_lists.size, label)
            cython.cast("WordList*", self.word_lists.push(1))[0] = WordList(
                first, own, self.members.size - first
            )

    def closeness(self, slot: int, query: TextVector, nearest_asked: Pointer[float]) -> float:
        """From 0 to 1: how near each word is to the nearest on the other side, on average.

        :param nearest_asked: scratch, for the compared words of a label, its aliases and its context.
        """
        listed = cython.cast("WordList*", self.word_lists.data)[slot]
        members = cython.cast("int*", self.members.data) + listed.first
        for j in range(listed.count):
            nearest_asked[j] = 0
        asked, asked_weight = 0.0, 1e-9
        for i in range(min(query.distinct, COMPARED_WORDS)):
            nearest = 0.0
            for j in range(listed.count):
                cosine = query.words.similarity(query.members[i], self.words, members[j])
                nearest, nearest_asked[j] = max(nearest, cosine), max(nearest_asked[j], cosine)
            word = query.words.word(query.members[i])
            asked += nearest * word.norm * word.query_weight
            asked_weight += word.norm * word.query_weight
        own, own_weight = 0.0, 1e-9
        for j in range(listed.own):
            word = self.words.word(members[j])
            own += nearest_asked[j] * word.norm * word.document_weight
            own_weight += word.norm * word.document_weight
        return (1 - LABEL_SIDE) * asked / asked_weight + LABEL_SIDE * own / own_weight

    def _read(self, text: bytes, vector: TextVector) -> int:
        letters, size = cython.cast("unsigned char*", text), len(text)
        count = start = 0
        while start < size and count < MAX_READ_WORDS:
            stop = start
            while stop < size and letters[stop] != ord(" "):
                stop += 1
            self.ids[count] = self.vocabulary.intern(letters + start, stop - start)
            if self.ids[count] == self.words.size:
                self.words.reserve(self.words.size + 1)
                self.words.append(letters + start, stop - start)
            count, start = count + 1, stop + 1
        vector.pool(self.words, cython.address(self.ids[0]), count, False)
        kept = min(vector.distinct, COMPARED_WORDS)
        memcpy(self.members.push(kept), cython.address(vector.members[0]), kept * self.members.item_bytes)
        return kept


def _length(vector: TextVector) -> float:
    """Of the sum of the words, before it became a unit vector. The largest column gives the scale."""
    codes = cython.address(vector.codes[0])
    peak = memchr(codes, 127, vector.width) or memchr(codes, -127, vector.width)
    if not peak:
        return 0
    column = cython.cast("signed char*", peak) - codes
    return vector.sums[column] / (codes[column] * vector.step)
