"""A query, read once into the form that the features need."""

import cython
from cython.cimports.libc.math import pow, sqrt
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.hints.bm25_kernel import Accumulator
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.fingerprints_kernel import set_meaning, set_spelling
from cython.cimports.runtime.hints.structs import QUERY_WORDS, Fingerprint, QueryWord
from cython.cimports.runtime.hints.trigrams_kernel import TrigramBag
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved

from runtime.hints.names import identifier_keys
from runtime.kernels.buffers import zeros

# A stem's mentions in a document that has it: what is assumed, how firmly, and the most that counts.
PRIOR_MENTIONS, PRIOR_DOCUMENTS, MAX_MENTIONS = 1.2, 2, 2.5
DAMPING = 0.75


class Query:
    """Scratch for one search at a time.

    Words with one stem count once, weighed by rarity, burstiness and the encoder. BM25 takes them all, and
    the other features the heaviest: `words[1:size + 1]`. `asked_as[stem]` is a stem's place there, or 0.
    """

    def __init__(self, documents: Documents) -> None:
        self.documents = documents
        self.bm25, self.trigrams = Accumulator(self.documents.bm25), TrigramBag()
        self.vector = None if self.documents.table is None else TextVector(self.documents.table)
        self.asked_as, self.identifiers, self.size = zeros("B"), zeros("i", QUERY_WORDS), 0
        self.word_records = Records(cython.sizeof(QueryWord))
        self.words = cython.cast(cython.pointer[QueryWord], self.word_records.push(QUERY_WORDS + 1))
        self.fingerprint_records = Records(cython.sizeof(Fingerprint))
        self.fingerprints = cython.cast(
            cython.pointer[Fingerprint], self.fingerprint_records.push(QUERY_WORDS)
        )

    def read(self, query: str) -> int:
        text = self.documents.analyser.normalise(query)
        tokens = text.split()
        if self.vector is not None:
            self.vector.embed(text, len(text), True)
        self.bm25.begin(len(tokens))
        self.trigrams.clear()
        stems, weights = [], {}  # by stem id; a word that no document holds stands for itself
        self.total_weight = 0.0
        for place, token in enumerate(tokens):
            stem = self.documents.find_stem(token)
            if stem >= 0 and self.documents.postings.terms[stem].documents == 0:
                stem = -1
            stems.append(stem if stem >= 0 else token)
            if stems[place] not in weights:
                importance = pow(self._learned_weight(place) * self._burstiness(stem), DAMPING)
                rarity = self.documents.postings.idf(stem)
                weights[stems[place]] = importance * rarity
                self.total_weight += importance * rarity
                self.trigrams.add(token, len(token), importance * sqrt(rarity))
                self.bm25.ask(stem, importance)
        self._keep(tokens, stems, weights)
        return self._read_identifiers(query)

    def _keep(self, tokens: list[bytes], stems: list[int | bytes], weights: dict[int | bytes, float]) -> int:
        for i in range(1, self.size + 1):
            if self.words[i].stem >= 0:
                self.asked_as[self.words[i].stem] = 0
        self.asked_as = reserved(self.asked_as, self.documents.stems.size)
        if len(weights) > QUERY_WORDS:
            weights = {key: weights[key] for key in sorted(weights, key=weights.__getitem__)[-QUERY_WORDS:]}
        self.size = previous = 0
        for i, key in enumerate(stems):
            stem = key if isinstance(key, int) else -1
            if key in weights:
                token, fingerprint = tokens[i], self.fingerprints + self.size
                self.size += 1
                word = self.words + self.size
                word.stem, word.followers, word.share = stem, 0, weights.pop(key) / (self.total_weight or 1)
                set_spelling(fingerprint, token, len(token))
                if self.vector is not None and i < self.vector.words.size:
                    set_meaning(fingerprint, self.vector.words, i)
                if stem >= 0:
                    self.asked_as[stem] = self.size
            current = self.asked_as[stem] if stem >= 0 else 0
            follower = previous > 0 and current > 0
            self.words[previous].followers |= follower << current
            previous = current
        self.pairs = max(min(len(stems), QUERY_WORDS) - 1, 1)
        return 0

    def _read_identifiers(self, query: str) -> int:
        keys = identifier_keys(query).split()
        self.is_one_identifier = len(keys) == 1
        self.has_subject = len(keys) > 1 and keys[1].endswith(b"s")  # "Close stops...", not "close a file"
        self.starts_upper = query.lstrip()[:1].isupper()
        self.identifier_count = min(len(keys), QUERY_WORDS)
        for i in range(self.identifier_count):
            self.identifiers[i] = self.documents.identifiers.find(keys[i], len(keys[i]))
        return 0

    def _learned_weight(self, token: int) -> float:
        if self.vector is None or token >= self.vector.words.size:
            return 1
        return self.vector.words.word(token).norm * self.vector.words.word(token).query_weight

    def _burstiness(self, stem: int) -> float:
        """Code repeats what it is about ("json") and mentions the rest once ("using"). From 0.5 to 1.25."""
        mentions, documents = PRIOR_DOCUMENTS * PRIOR_MENTIONS, PRIOR_DOCUMENTS
        if stem >= 0:
            mentions += self.documents.postings.terms[stem].mentions
            documents += self.documents.postings.terms[stem].documents
        return min(mentions / documents, MAX_MENTIONS) / 2
