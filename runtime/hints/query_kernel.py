# mypy: no-warn-return-any
"""A query, read once into the form that the features need."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY, pow, sqrt
from cython.cimports.libc.string import memset
from cython.cimports.runtime.encoder.structs import MAX_WORDS
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.hints.bm25_kernel import Accumulator
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.fingerprints_kernel import set_meaning, set_spelling, store
from cython.cimports.runtime.hints.structs import (
    QUERY_WORDS,
    Fingerprint,
    Fingerprints,
    QueryTerm,
    QueryWord,
    Request,
    Token,
)
from cython.cimports.runtime.hints.trigrams_kernel import TrigramBag
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.text.hashing_kernel import hash_word

from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A stem's mentions in a document that has it: what is assumed, how firmly, and the most that counts.
PRIOR_MENTIONS, PRIOR_DOCUMENTS, MAX_MENTIONS = 1.2, 2, 2.5
DAMPING = 0.75
MIXER = 0x9E3779B97F4A7C15


class QueryTerms:
    """Scratch for one search at a time.

    Words with one stem count once, weighed by rarity, burstiness and the encoder. BM25 takes them all, and
    the other features the heaviest: `words[:size]`. `asked_as[stem]` is a stem's place there plus one, or 0.
    """

    def __init__(self, documents: Documents, bm25: Accumulator, with_trigrams: bool) -> None:
        self.documents, self.bm25, self.heaviest, self.size = documents, bm25, TopK(), 0
        self.heaviest.reserve(QUERY_WORDS)
        self.trigrams = TrigramBag() if with_trigrams else None  # the costliest feature
        self.vector: Any = None if self.documents.table is None else TextVector(self.documents.table)
        self.asked_as, self.emphasis = zeros("B"), zeros("f", MAX_WORDS)
        self.term_records, self.table = Records(cython.sizeof(QueryTerm)), Records(cython.sizeof(cython.int))
        self.word_records = Records(cython.sizeof(QueryWord))
        self.words = cython.cast(cython.pointer[QueryWord], self.word_records.push(QUERY_WORDS))
        self.fingerprint_records = Records(cython.sizeof(Fingerprints))
        self.fingerprints = cython.cast(cython.pointer[Fingerprints], self.fingerprint_records.push(1))

    def read(self, tokens: Token, request: Request) -> int:
        """Also gives every slot its BM25 score. `asked_as` must have room for every stem."""
        term_of = self._group(tokens, request.words)
        self._weigh(tokens)
        self._keep_heaviest(tokens)
        for i in range(1, request.words):
            first, second = self.terms + term_of[i - 1], self.terms + term_of[i]
            if first.number and second.number:
                self.words[first.number - 1].followers |= cython.cast(cython.uint, 1) << (second.number - 1)
        self.pairs = max(min(request.words, QUERY_WORDS) - 1, 1)
        self.identifiers, self.identifier_count = (
            tokens + request.words,
            min(request.identifiers, QUERY_WORDS),
        )
        self.is_one_identifier, self.starts_upper = request.identifiers == 1, request.starts_upper
        verb = self.identifiers + 1  # "Close stops...", not "close a file"
        self.has_subject = request.identifiers > 1 and verb.letters[verb.length - 1] == ord("s")
        return 0

    def _group(self, tokens: Token, count: int) -> Pointer[int]:
        """Fill `terms` and the vector, and give each token's term. An unknown word stands for itself."""
        cells, self.term_records.size, pooled = 2 * count + 1, 0, 0
        self.terms = cython.cast(cython.pointer[QueryTerm], self.term_records.room(count))
        table = cython.cast(cython.p_int, self.table.room(cells + count))  # hashed terms, each plus one
        term_of = table + cells
        memset(table, 0, cells * cython.sizeof(cython.int))
        if self.vector is not None:
            self.vector.words.size = 0
            for i in range(min(count, QUERY_WORDS)):
                self.documents.table.expect(tokens[i].letters, tokens[i].length)
        for i in range(count):
            token, meaning, key = tokens + i, -1, tokens[i].term
            if self.vector is not None and pooled < MAX_WORDS and not token.is_literal:
                self.vector.words.append(token.letters, token.length)
                meaning = self.vector.ids[pooled] = pooled
                self.emphasis[pooled] = token.weight
                pooled += 1
            if key < 0:
                key -= hash_word(token.letters, token.length)
            cell = (key * MIXER >> 32) % cells
            while table[cell] and self.terms[table[cell] - 1].key != key:
                cell = (cell + 1) % cells
            if not table[cell]:
                self.terms[self.term_records.size] = QueryTerm(key, i, meaning, 0, 0, 0)
                table[cell] = self.term_records.size = self.term_records.size + 1
            term_of[i] = table[cell] - 1
            self.terms[term_of[i]].emphasis = max(self.terms[term_of[i]].emphasis, token.weight)
        if self.vector is not None:
            self.vector.pool_weighted(
                self.vector.words, self.vector.ids, pooled, True, cython.address(self.emphasis[0])
            )
        return term_of

    def _weigh(self, tokens: Token) -> None:
        self.bm25.clear()
        self.total_weight = 0.0
        if self.trigrams is not None:
            self.trigrams.clear()
        for i in range(self.term_records.size):
            term, token = self.terms + i, tokens + self.terms[i].token
            importance = pow(self._learned_weight(term.meaning) * self._burstiness(token.term), DAMPING)
            importance, rarity = importance * term.emphasis, self.documents.postings.idf(token.term)
            term.weight = importance * rarity
            self.total_weight += term.weight
            self.bm25.add(token.term, importance)
            if self.trigrams is not None:
                self.trigrams.add(token.letters, token.length, importance * sqrt(rarity))

    def _keep_heaviest(self, tokens: Token) -> None:
        for i in range(self.size):
            if self.words[i].stem >= 0:
                self.asked_as[self.words[i].stem] = 0
        self.heaviest.reset(QUERY_WORDS, -INFINITY)
        for i in range(self.term_records.size):
            self.heaviest.offer(self.terms[i].weight, self.term_records.size - i, i)
        self.size = self.heaviest.size
        fingerprint = cython.declare(Fingerprint)
        for place in range(self.size):
            term = self.terms + self.heaviest.slot(place)
            token, term.number = tokens + term.token, place + 1
            self.words[place] = QueryWord(token.term, term.weight / (self.total_weight or 1), 0)
            if token.term >= 0:
                self.asked_as[token.term] = place + 1
            set_spelling(cython.address(fingerprint), token.letters, token.length)
            if term.meaning >= 0:
                set_meaning(cython.address(fingerprint), self.vector.words, term.meaning)
            store(cython.address(fingerprint), self.fingerprints, place)

    def _learned_weight(self, meaning: int) -> float:
        if meaning < 0:
            return 1
        return self.vector.words.word(meaning).norm * self.vector.words.word(meaning).query_weight

    def _burstiness(self, stem: int) -> float:
        """Code repeats what it is about ("json") and mentions the rest once ("using"). From 0.5 to 1.25."""
        mentions, documents = PRIOR_DOCUMENTS * PRIOR_MENTIONS, PRIOR_DOCUMENTS
        if stem >= 0:
            mentions += self.documents.postings.terms[stem].mentions
            documents += self.documents.postings.terms[stem].documents
        return min(mentions / documents, MAX_MENTIONS) / 2
