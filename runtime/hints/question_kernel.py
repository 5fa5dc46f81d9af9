# mypy: disable-error-code="attr-defined, has-type"
"""A query, read once into the form that the features need."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import pow, sqrt
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.hints.bm25_kernel import Tally
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.portraits_kernel import draw_meaning, draw_spelling
from cython.cimports.runtime.hints.trigrams_kernel import TrigramBag

from runtime.hints.names import identifier_keys
from runtime.kernels.buffers import grown, zeros
from runtime.text import normalise

if not cython.compiled:  # These are declared in the .pxd.
    Asked = cython.struct()
    MAX_WORDS = 32

# A stem's mentions in a document that has it: what is assumed, how firmly, and the most that counts.
PRIOR_MENTIONS = cython.declare(cython.double, 1.2)
PRIOR_DOCUMENTS = cython.declare(cython.double, 2)
MAX_MENTIONS = cython.declare(cython.double, 2.5)
DAMPING = cython.declare(cython.double, 0.75)


@cython.final
@cython.cclass
class Question:
    """Scratch for one search at a time.

    Words with one stem count once, weighed by rarity, burstiness and the encoder. BM25 takes them all, and
    the other features the heaviest: `words[1:size + 1]`. `asked_as[stem]` is a stem's place there, or 0.
    """

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self.tally = Tally(documents.bm25)
        self.vector = None if documents.table is None else TextVector(documents.table)
        self.trigrams = TrigramBag()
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
        self.trigrams.clear()
        stems = []
        weights = {}  # by stem id; a word that no document holds stands for itself
        self.total_weight = 0
        place: cython.Py_ssize_t
        token: bytes
        for place, token in enumerate(tokens):
            stem: cython.int = self.documents.find_stem(token)
            if stem >= 0 and self.documents.postings.terms[stem].documents == 0:
                stem = -1
            key = stem if stem >= 0 else token
            stems.append(key)
            if key not in weights:
                importance: cython.double = pow(self._learned_weight(place) * self._burstiness(stem), DAMPING)
                rarity: cython.double = self.documents.postings.idf(stem)
                weights[key] = importance * rarity
                self.total_weight += importance * rarity
                self.trigrams.add(token, len(token), importance * sqrt(rarity))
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
                word.stem, word.followers = stem, 0
                word.share = weights.pop(key) / (self.total_weight or 1)
                draw_spelling(self.portraits + self.size - 1, token, len(token))
                if self.vector is not None and i < self.vector.words.size:
                    draw_meaning(self.portraits + self.size - 1, self.vector.words, i)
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
        self.has_subject = len(keys) > 1 and keys[1].endswith(b"s")  # "Close stops...", not "close a file"
        self.starts_upper = query.lstrip()[:1].isupper()
        self.identifier_count = min(len(keys), MAX_WORDS)
        i: cython.int
        for i in range(self.identifier_count):
            key: bytes = keys[i]
            self.identifiers[i] = self.documents.identifiers.find(key, len(key))
        return 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _learned_weight(self, token: cython.Py_ssize_t) -> cython.double:
        if self.vector is None or token >= self.vector.words.size:
            return 1
        return self.vector.words.word(token).norm * self.vector.words.word(token).query_weight

    @cython.cfunc
    @cython.exceptval(check=False)
    def _burstiness(self, stem: cython.int) -> cython.double:
        """Code repeats what it is about ("json") and mentions the rest once ("using"). From 0.5 to 1.25."""
        mentions: cython.double = PRIOR_DOCUMENTS * PRIOR_MENTIONS
        documents: cython.double = PRIOR_DOCUMENTS
        if stem >= 0:
            mentions += self.documents.postings.terms[stem].mentions
            documents += self.documents.postings.terms[stem].documents
        return min(mentions / documents, MAX_MENTIONS) / 2
