# mypy: no-warn-return-any
# build: wide
"""A query beside one label or alias: as wholes, word by word, and by the side that each takes."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrt
from cython.cimports.runtime.encoder.polarity_kernel import agreement
from cython.cimports.runtime.labels.embeddings_kernel import Embeddings
from cython.cimports.runtime.labels.meaning_kernel import Meaning
from cython.cimports.runtime.labels.structs import MAX_TOKENS, Row, Run, Similarity, Token

from runtime.kernels.buffers import zeros

SHARED_WORD = 0.6  # the cosine at which two words count as one, which lets in another form of it
NEARLY_ALL = 0.9  # of a text's weight, which leaves room for a word such as "as"


class Comparer:
    """`cosines[MAX_TOKENS * i + j]` is that of the query's word `i` and the row's word `j`.

    A foreign word is as near as its nearest translation, less for an unlikely one.
    """

    def __init__(self, embeddings: Embeddings, query: Meaning) -> None:
        self.embeddings, self.query = embeddings, query
        self.cosines, self.in_context = zeros("f", MAX_TOKENS * MAX_TOKENS), zeros("f", MAX_TOKENS)
        self.asked_masses, self.own_masses = zeros("f", MAX_TOKENS), zeros("f", MAX_TOKENS)
        self.nearest = zeros("f", MAX_TOKENS)  # for each of the row's words, of the query's that chose it
        self.asked_count = self.own_count = 0

    def compare(self, number: int) -> Similarity:
        row, side = self.embeddings.row(number), cython.address(self.query.side[0])
        result = Similarity(self.embeddings.vectors.cosine(number, self.query.vector), 0, 0, 0, 0, 0)
        self._fill(row)
        asked_shared, own_shared, total = 0, 0, 1e-9
        for i in range(self.asked_count):
            best, chosen = 0.0, 0
            for j in range(self.own_count):
                if self.cosines[MAX_TOKENS * i + j] > best:
                    best, chosen = self.cosines[MAX_TOKENS * i + j], j
            self.nearest[chosen] = max(self.nearest[chosen], best)
            if best > SHARED_WORD:
                asked_shared, own_shared = asked_shared | 1 << i, own_shared | 1 << chosen
                result.shared += self.asked_masses[i]
            result.asked += self.asked_masses[i] * _saturated(max(best, self.in_context[i]))
            total += self.asked_masses[i]
        result.asked, result.shared, total = result.asked / total, result.shared / total, 1e-9
        shortfall = 0.0
        for j in range(self.own_count):
            shortfall += self.own_masses[j] * (NEARLY_ALL - (own_shared >> j & 1))
            result.own += sqrt(self.own_masses[j]) * _saturated(self.nearest[j])
            total += sqrt(self.own_masses[j])
        result.own /= total
        if result.shared >= NEARLY_ALL and shortfall <= 0:
            result.remainder = 1  # or a label with one word amiss would beat the one that has none
        elif asked_shared:
            result.remainder = self._remainder(asked_shared, own_shared)
        # An alias that takes no side takes its label's.
        label = self.embeddings.row(self.embeddings.first_rows[row.slot])
        result.agreement = agreement(side, row.polarity) or agreement(side, label.polarity)
        return result

    def is_negated(self, number: int) -> bool:
        """Whether the query negates a row's first word."""
        own = self.embeddings.row(number).own
        return own.size > 0 and self.query.polarity.negates(
            self.query.likeliest_letters, self.query.likeliest_size, self._first_hash(own)
        )

    def undoes(self, number: int, other: int) -> bool:
        """Whether a row is the other, which has words, with a negating prefix: Unpin tab and Pin tab."""
        ours, theirs = self.embeddings.row(number).own, self.embeddings.row(other).own
        tokens = self.embeddings.tokens_of(ours)
        if ours.size != theirs.size:
            return False
        for i in range(1, ours.size):
            if tokens[i].word != self.embeddings.tokens_of(theirs)[i].word:
                return False
        letters = self.embeddings.vocabulary.letters_of(tokens[0].word)
        length = self.embeddings.vocabulary.length_of(tokens[0].word)
        return self.query.polarity.is_undoing(letters, length, self._first_hash(theirs))

    def _first_hash(self, run: Run) -> int:
        return self.embeddings.words.word(self.embeddings.tokens_of(run)[0].word).hash

    def _fill(self, row: Row) -> None:
        own, context, asked = (
            self.embeddings.tokens_of(row.own),
            self.embeddings.tokens_of(row.context),
            self.query.token(0),
        )
        for j in range(MAX_TOKENS):
            self.asked_masses[j] = self.own_masses[j] = self.nearest[j] = self.in_context[j] = 0
        self.asked_count = self.own_count = owned = 0
        while owned < row.own.size and self.own_count < MAX_TOKENS:
            word, j = self.embeddings.words.word(own[owned].word), self.own_count
            self.own_masses[j] = max(self.own_masses[j], word.norm * word.document_weight * own[owned].weight)
            self.own_count, owned = j + (own[owned].is_last != 0), owned + 1
        for k in range(self.query.tokens.size):
            word, i, j = self.query.vector.words.word(asked[k].word), self.asked_count, 0
            if i == MAX_TOKENS:
                break
            self.asked_masses[i] = max(self.asked_masses[i], word.norm * word.query_weight * asked[k].weight)
            for m in range(owned):
                cosine = self._cosine(asked + k, own + m)
                if (k and not asked[k - 1].is_last) or (m and not own[m - 1].is_last):
                    cosine = max(cosine, self.cosines[MAX_TOKENS * i + j])
                self.cosines[MAX_TOKENS * i + j] = cosine
                j += 1 if own[m].is_last else 0
            for m in range(row.context.size):
                self.in_context[i] = max(self.in_context[i], self._cosine(asked + k, context + m))
            self.asked_count += asked[k].is_last

    def _cosine(self, asked: Token, token: Token) -> float:
        cosine = self.query.vector.words.similarity(asked.word, self.embeddings.words, token.word)
        return cosine * (asked.share * token.share) / (255 * 255)

    def _remainder(self, asked_shared: int, own_shared: int) -> float:
        """With "issue" in common, "find an issue" turns on how near "find" is to Search, or to Create."""
        found, total = 0.0, 1e-9
        for i in range(self.asked_count):
            for j in range(0 if asked_shared >> i & 1 else self.own_count):
                mass = 0 if own_shared >> j & 1 else self.asked_masses[i] * self.own_masses[j]
                found, total = found + mass * self.cosines[MAX_TOKENS * i + j], total + mass
        return found / total


def _saturated(cosine: float) -> float:
    """A word of like meaning says nearly as much as the word itself."""
    return cosine * (2 - cosine)
