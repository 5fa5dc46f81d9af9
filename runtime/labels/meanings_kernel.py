"""One vector for each label: its own words, its aliases and its context."""

import cython
from cython.cimports.runtime.encoder.items_kernel import ItemVectors
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import WordTable, WordVectors
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from runtime.labels.entries_kernel import Entry
from runtime.text import normalise

ALIAS_WEIGHT = cython.declare(cython.float, 1.0)
# A context weighs as its words do, so it speaks for a name such as "Krita", up to this many times the label.
MAX_CONTEXT_WEIGHT = cython.declare(cython.float, 2.5)


def append_meanings(vectors: ItemVectors, table: WordTable, entries: list[Entry]) -> None:
    reader: _Reader = _Reader(table)
    label: TextVector = TextVector(table)
    other: TextVector = TextVector(table)
    slot: cython.Py_ssize_t = vectors.size
    vectors.resize(slot + len(entries))
    for text, aliases, context in entries:
        reader.read(text, label)
        label_length: cython.float = _length(label)
        if aliases:
            reader.read(" ".join(aliases), other)
            label.blend(other, ALIAS_WEIGHT)
        if context:
            reader.read(context, other)
            label.blend(other, min(MAX_CONTEXT_WEIGHT, _length(other) / label_length) if label_length else 1)
        vectors.put(slot, label)
        slot += 1


@cython.cfunc
@cython.exceptval(check=False)
def _length(vector: TextVector) -> cython.float:
    """Of the sum of the words, before it became a unit vector. The largest column gives the scale."""
    column: cython.int = 0
    while column < vector.width and -127 < vector.codes[column] < 127:
        column += 1
    return vector.sums[column] / (vector.codes[column] * vector.step) if column < vector.width else 0


@cython.final
@cython.cclass
class _Reader:
    """Encodes each distinct word of a batch once."""

    vocabulary: Vocabulary
    words: WordVectors

    def __init__(self, table: WordTable) -> None:
        self.vocabulary, self.words = Vocabulary(), WordVectors(table)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def read(self, text: str, vector: TextVector) -> cython.int:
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
        return 0
