# build: wide
# mypy: disable-error-code="attr-defined, has-type"
"""A query, read once into the form that the features need."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.hints.bm25_kernel import Tally
from cython.cimports.runtime.hints.documents_kernel import Documents

from runtime.hints.names import identifier_keys
from runtime.kernels.buffers import grown, zeros
from runtime.text import normalise

if not cython.compiled:  # These are declared in the .pxd.
    Asked = Trigrams = cython.struct()
    MAX_WORDS = 32


@cython.final
@cython.cclass
class Question:
    """Scratch for one search at a time.

    Words with one stem count once, weighed by rarity and by the encoder. BM25 takes them all, and the
    other features the heaviest: `words[1:size + 1]`. `asked_as[stem]` is a stem's place there, or 0.
    """

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self.tally = Tally(documents.bm25)
        self.vector = None if documents.table is None else TextVector(documents.table)
        self.asked_as = zeros("B", 0)
        self.identifiers = zeros("i", MAX_WORDS)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def read(self, query: object) -> cython.int:
        text: bytes = normalise(query)  # type: ignore[arg-type]
        tokens = text.split()
        if self.vector is not None:
            self.vector.embed(text, len(text), True)
        self.tally.begin(len(tokens))
        stems = []
        weights = {}  # by stem id; a word that no document holds stands for itself
        self.total_weight = 0
        place: cython.Py_ssize_t
        for place, token in enumerate(tokens):
            stem: cython.int = self.documents.find_stem(token)
            if stem >= 0 and self.documents.postings.terms[stem].documents == 0:
                stem = -1
            key = stem if stem >= 0 else token
            stems.append(key)
            if key not in weights:
                importance: cython.double = self._importance(place)
                weight: cython.double = importance * self.documents.postings.idf(stem)
                weights[key] = weight
                self.total_weight += weight
                self.tally.ask(stem, importance)
        self._keep(tokens, stems, weights)
        return self._read_identifiers(query)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _keep(self, tokens: list, stems: list, weights: dict) -> cython.int:  # type: ignore[type-arg]
        i: cython.int
        for i in range(1, self.size + 1):
            if self.words[i].stem >= 0:
                self.asked_as[self.words[i].stem] = 0
        if self.documents.stems.size > self.asked_as.shape[0]:
            self.asked_as = grown(self.asked_as, self.documents.stems.size)
        if len(weights) > MAX_WORDS:
            weights = {key: weights[key] for key in sorted(weights, key=weights.__getitem__)[-MAX_WORDS:]}
        self.size = self.pairs = 0
        previous: cython.int = 0
        for i, key in enumerate(stems):
            stem: cython.int = key if isinstance(key, int) else -1
            if key in weights:
                token: bytes = tokens[i]
                self.size += 1
                word: cython.pointer[Asked] = cython.address(self.words[self.size])
                word.stem, word.token, word.followers = stem, i, 0
                word.share = weights.pop(key) / (self.total_weight or 1)
                word.trigrams = trigrams_of(token, len(token))
                if stem >= 0:
                    self.asked_as[stem] = self.size
            current: cython.int = self.asked_as[stem] if stem >= 0 else 0
            if previous and current:
                self.words[previous].followers |= cython.cast(cython.ulonglong, 1) << current
            previous = current
        self.pairs = max(min(len(stems), MAX_WORDS) - 1, 1)
        return 0

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _read_identifiers(self, query: object) -> cython.int:
        keys = identifier_keys(query).split()
        self.is_one_identifier = len(keys) == 1
        self.starts_upper = query.lstrip()[:1].isupper()
        self.identifier_count = min(len(keys), MAX_WORDS)
        i: cython.int
        for i in range(self.identifier_count):
            key: bytes = keys[i]
            self.identifiers[i] = self.documents.identifiers.find(key, len(key))
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _importance(self, token: cython.Py_ssize_t) -> cython.double:
        if self.vector is None or token >= self.vector.words.size:
            return 1
        return self.vector.words.word(token).norm * self.vector.words.word(token).query_weight


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def trigrams_of(word: cython.p_const_uchar, length: cython.Py_ssize_t) -> Trigrams:
    """A word's byte trigrams, counting its start, hashed into 128 bits. `step` makes that a unit vector."""
    trigrams = cython.declare(Trigrams)
    trigrams.low = trigrams.high = 0
    window: cython.uint = word[0] if length > 1 else 0
    i: cython.Py_ssize_t
    for i in range(1 if length > 1 else 0, min(length, 24)):
        window = (window << 8 | word[i]) & 0xFFFFFF
        bit: cython.uint = (window * cython.cast(cython.uint, 0x9E3779B1)) >> 25
        trigrams.low |= cython.cast(cython.ulonglong, bit < 64) << (bit & 63)
        trigrams.high |= cython.cast(cython.ulonglong, bit >= 64) << (bit & 63)
    trigrams.step = 1 / sqrtf(max(_ones(trigrams.low) + _ones(trigrams.high), 1))
    return trigrams


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def shared_trigrams(
    left: cython.pointer[cython.const[Trigrams]], right: cython.pointer[cython.const[Trigrams]]
) -> cython.float:
    return (_ones(left.low & right.low) + _ones(left.high & right.high)) * left.step * right.step


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _ones(bits: cython.ulonglong) -> cython.int:
    count: cython.int = 0
    while bits:  # the compiler's idiom for a population count
        bits &= bits - 1
        count += 1
    return count
