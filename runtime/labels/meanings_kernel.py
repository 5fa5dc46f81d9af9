"""What each label means, with its aliases and context: one vector for all of it, and one for each word."""

import cython
from cython.cimports.libc.string import memchr, memcpy
from cython.cimports.runtime.encoder.items_kernel import ItemVectors
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import Word, WordTable, WordVectors
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.layout import Wording
from cython.cimports.runtime.labels.pile_kernel import Pile

from runtime.labels.entries_kernel import Entry
from runtime.text import normalise

ALIAS_WEIGHT = cython.declare(cython.float, 1.0)
# A context weighs as its words do, so it speaks for a name such as "Krita", up to this many times the label.
MAX_CONTEXT_WEIGHT = cython.declare(cython.float, 2.5)
COMPARED_WORDS = cython.declare(cython.int, 16)  # of each text, one by one
LABEL_SIDE = cython.declare(
    cython.double, 0.35
)  # the share of a closeness that is the label's words' to the query


@cython.final
@cython.cclass
class Meanings:
    def __init__(self, table: WordTable, fits_menu: bool) -> None:
        self.fits_menu = fits_menu
        self.vectors = ItemVectors(table.width)
        self.vocabulary, self.words = Vocabulary(), WordVectors(table)
        self.members = Pile(cython.sizeof(cython.int))
        self.wordings = Pile(cython.sizeof(Wording))

    def append(self, entries: list[Entry]) -> None:
        label: TextVector = TextVector(self.words.table)
        other: TextVector = TextVector(self.words.table)
        self.vectors.resize(self.wordings.size + len(entries))
        for text, aliases, context in entries:
            first: cython.int = self.members.size
            own: cython.int = self._read(text, label)
            label_length: cython.float = _length(label)
            if aliases:
                self._read(" ".join(aliases), other)
                label.blend(other, ALIAS_WEIGHT)
            if context:
                self._read(context, other)
                label.blend(
                    other, min(MAX_CONTEXT_WEIGHT, _length(other) / label_length) if label_length else 1
                )
            self.vectors.put(self.wordings.size, label)
            wording: Wording = Wording(first, own, self.members.size - first)
            cython.cast(cython.pointer[Wording], self.wordings.push(1))[0] = wording

    def closeness(self, slot: cython.int, query: TextVector) -> cython.double:
        """From 0 to 1: how near each word is to the nearest on the other side, on average."""
        wording: Wording = cython.cast(cython.pointer[Wording], self.wordings.data)[slot]
        members: cython.p_int = cython.cast(cython.p_int, self.members.data) + wording.first
        nearest_asked = cython.declare(
            cython.float[48]
        )  # for the words of a label, its aliases and its context
        word: cython.pointer[Word]
        i: cython.int
        j: cython.int
        for j in range(wording.count):
            nearest_asked[j] = 0
        asked: cython.double = 0
        asked_weight: cython.double = 1e-9
        for i in range(min(query.distinct, COMPARED_WORDS)):
            nearest: cython.float = 0
            for j in range(wording.count):
                cosine: cython.float = query.words.similarity(query.members[i], self.words, members[j])
                nearest, nearest_asked[j] = max(nearest, cosine), max(nearest_asked[j], cosine)
            word = query.words.word(query.members[i])
            asked += nearest * word.norm * word.query_weight
            asked_weight += word.norm * word.query_weight
        own: cython.double = 0
        own_weight: cython.double = 1e-9
        for j in range(wording.own):
            word = self.words.word(members[j])
            own += nearest_asked[j] * word.norm * word.document_weight
            own_weight += word.norm * word.document_weight
        return (1 - LABEL_SIDE) * asked / asked_weight + LABEL_SIDE * own / own_weight

    def _read(self, text: str, vector: TextVector) -> cython.int:
        normalised: bytes = normalise(text)
        letters: cython.p_uchar = normalised
        size: cython.Py_ssize_t = len(normalised)
        ids = cython.declare(cython.int[512])
        count: cython.int = 0
        start: cython.Py_ssize_t = 0
        while start < size and count < 512:
            stop: cython.Py_ssize_t = start
            while stop < size and letters[stop] != ord(" "):
                stop += 1
            ids[count] = self.vocabulary.intern(letters + start, stop - start)
            if ids[count] == self.words.size:
                self.words.reserve(self.words.size + 1)
                self.words.append(letters + start, stop - start)
            count, start = count + 1, stop + 1
        vector.pool(self.words, ids, count, False)
        kept: cython.int = min(vector.distinct, COMPARED_WORDS)
        memcpy(self.members.push(kept), vector.members, kept * self.members.item_bytes)
        return kept


@cython.cfunc
@cython.exceptval(check=False)
def _length(vector: TextVector) -> cython.float:
    """Of the sum of the words, before it became a unit vector. The largest column gives the scale."""
    peak: cython.p_void = memchr(vector.codes, 127, vector.width) or memchr(vector.codes, -127, vector.width)
    if not peak:
        return 0
    column: cython.Py_ssize_t = cython.cast(cython.p_schar, peak) - cython.address(vector.codes[0])
    return vector.sums[column] / (vector.codes[column] * vector.step)
