# mypy: no-warn-return-any
# build: wide
"""A query beside one label or alias, word by word."""

from __future__ import annotations

from cython.cimports.runtime.encoder.words_kernel import WordVectors
from cython.cimports.runtime.labels.embeddings_kernel import Embeddings
from cython.cimports.runtime.labels.meaning_kernel import Meaning
from cython.cimports.runtime.labels.structs import MAX_TOKENS, ComparedWord, Row, Token

from runtime.kernels.buffers import Pointer

TYPE_CHECKING = False


class Comparer:
    """`cosines[MAX_TOKENS * i + j]` is that of the query's word `asked[i]` and the row's word `own[j]`.

    A word with several readings is as near as its nearest, less for an unlikely one.
    """

    if TYPE_CHECKING:  # C arrays
        cosines: Pointer[float]
        asked: ComparedWord
        own: ComparedWord

    def __init__(self, embeddings: Embeddings, query: Meaning) -> None:
        self.embeddings, self.query = embeddings, query

    def read_query(self) -> None:
        self.asked_count = _describe(
            self.query.token(0), self.query.tokens.size, self.query.vector.words, True, self.asked
        )

    def compare(self, row: Row) -> None:
        own, context = self.embeddings.tokens_of(row.own), self.embeddings.tokens_of(row.context)
        self.own_count = _describe(own, row.own.size, self.embeddings.words, False, self.own)
        token = self.query.token(0)
        for i in range(self.asked_count):
            asked, is_last = self.asked + i, False
            asked.nearest = asked.in_context = asked.partner = 0
            for j in range(self.own_count):
                self.cosines[MAX_TOKENS * i + j] = -1
            while not is_last:
                j = m = 0
                while j < self.own_count:
                    cosine = self._cosine(token, own + m)
                    self.cosines[MAX_TOKENS * i + j] = max(self.cosines[MAX_TOKENS * i + j], cosine)
                    if cosine > asked.nearest:
                        asked.nearest, asked.partner = cosine, j
                    j, m = j + (own[m].is_last != 0), m + 1
                for m in range(row.context.size):
                    asked.in_context = max(asked.in_context, self._cosine(token, context + m))
                is_last, token = token.is_last, token + 1
            self.own[asked.partner].nearest = max(self.own[asked.partner].nearest, asked.nearest)

    def _cosine(self, asked: Token, token: Token) -> float:
        cosine = self.query.vector.words.similarity(asked.word, self.embeddings.words, token.word)
        return cosine * (asked.share * token.share) / (255 * 255)


def _describe(
    tokens: Pointer[Token], size: int, words: WordVectors, is_query: bool, out: Pointer[ComparedWord]
) -> int:
    """Fill `out` with a text's first words, and count them."""
    count, total, is_first = 0, 1e-9, True
    for k in range(size):
        word = words.word(tokens[k].word)
        if is_first:
            out[count] = ComparedWord(0, 0, 0, tokens[k].negation / 100.0, not word.known, word.hash, 0)
        weight = tokens[k].weight * (word.query_weight if is_query else word.document_weight)
        out[count].mass, is_first = max(out[count].mass, word.norm * weight), tokens[k].is_last != 0
        if is_first:
            total, count = total + out[count].mass, count + 1
            if count == MAX_TOKENS:
                break
    for i in range(count):
        out[i].mass /= total
    return count
