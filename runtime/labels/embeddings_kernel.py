"""What each label and each alias means: one vector for all of it, and one for each word."""

from __future__ import annotations

from collections.abc import Callable

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.encoder.items_kernel import ItemVectors
from cython.cimports.runtime.encoder.polarity_kernel import agreement
from cython.cimports.runtime.encoder.words_kernel import WordVectors
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.meaning_kernel import Meaning
from cython.cimports.runtime.labels.structs import Row, Run, Similarity, Token

from runtime.encoder.model import Encoder
from runtime.kernels.buffers import Pointer, zeros

# A context weighs as its words do, so it speaks for a name such as "Krita", up to this many times the label.
MAX_CONTEXT_WEIGHT = 2.5
FOREIGN_ITEM = 5.0  # the log odds that a label is not English, if its context is not
SAME_WORD = 0.999  # a cosine


class Embeddings:
    """The rows of a slot, from `first_rows[slot]` on, are its label with its context, then each alias."""

    def __init__(self, model: Encoder, translate: Callable[[str, float], object] | None) -> None:
        self.model, self.translate, self.size = model, translate, 0
        self.vectors, self.words = ItemVectors(model.width), WordVectors(model.label_table)
        self.rows, self.tokens = Records(cython.sizeof(Row)), Records(cython.sizeof(Token))
        self.first_rows, self.places, self.vocabulary = zeros("i", 1), zeros("i", 1), Vocabulary()
        self.name, self.context = Meaning(model, translate), Meaning(model, translate)

    def add(self, label: str, aliases: tuple[str, ...], context: str, place: int) -> int:
        """Fill the next slot."""
        about = self._read(self.context, context, 0) if context else Run(0, 0)
        own = self._read(self.name, label, FOREIGN_ITEM if context and self.context.is_translated else 0)
        if context:
            norm = self.name.norm()
            self.name.vector.blend(
                self.context.vector, min(MAX_CONTEXT_WEIGHT, self.context.norm() / norm) if norm else 1
            )
        self._add_row(own, about, place)
        for alias in aliases:
            self._add_row(self._read(self.name, alias, 0), about, place)
        self.size += 1
        self.first_rows = reserved(self.first_rows, self.size + 1)
        self.first_rows[self.size] = self.rows.size
        return 0

    def row(self, number: int) -> Row:
        return cython.cast("Row*", self.rows.data) + number

    def compare(self, number: int, query: Meaning) -> Similarity:
        """A foreign word is as near as its nearest translation, less for an unlikely one."""
        row, tokens, nearest_asked = self.row(number), cython.cast("Token*", self.tokens.data), [0.0] * 32
        result = Similarity(self.vectors.cosine(number, query.vector), 0, 0, 0, 0)
        nearest = identical = mass = 0.0
        total = 1e-9
        for i in range(query.tokens.size):
            asked = query.token(i)
            for j in range(row.own.size + row.context.size):
                token = tokens + (
                    row.own.start + j if j < row.own.size else row.context.start + j - row.own.size
                )
                cosine = query.vector.words.similarity(asked.word, self.words, token.word)
                share = asked.share * token.share / (255.0 * 255.0)
                nearest = max(nearest, cosine * share)
                if j < row.own.size:
                    nearest_asked[j] = max(nearest_asked[j], cosine * share)
                    identical = max(identical, share if cosine > SAME_WORD else 0)
            word = query.vector.words.word(asked.word)
            mass = max(mass, word.norm * word.query_weight * asked.weight)
            if asked.is_last:
                result.asked, result.shared = result.asked + nearest * mass, result.shared + identical * mass
                total, nearest, identical, mass = total + mass, 0, 0, 0
        result.asked, result.shared = result.asked / total, result.shared / total
        result.own = self._own_side(tokens + row.own.start, row.own.size, nearest_asked)
        # An alias that takes no side takes its label's.
        side = cython.address(query.side[0])
        result.agreement = agreement(side, row.polarity) or agreement(
            side, self.row(self.first_rows[row.slot]).polarity
        )
        return result

    def _read(self, meaning: Meaning, text: str, odds: float) -> Run:
        meaning.analyse(text, odds)
        meaning.embed_label(self.vocabulary, self.words)
        run = Run(self.tokens.size, meaning.tokens.size)
        memcpy(self.tokens.push(run.size), meaning.tokens.data, run.size * self.tokens.item_bytes)
        return run

    def _add_row(self, own: Run, context: Run, place: int) -> int:
        number, row = self.rows.size, cython.cast("Row*", self.rows.push(1))
        row.slot, row.own, row.context, row.is_translated = self.size, own, context, self.name.is_translated
        memcpy(row.polarity, cython.address(self.name.side[0]), len(self.name.side))
        self.places = reserved(self.places, number + 1)
        self.places[number] = place
        self.vectors.resize(number + 1)
        self.vectors.put(number, self.name.vector)
        return 0

    def _own_side(self, tokens: Pointer[Token], count: int, nearest_asked: Pointer[float]) -> float:
        nearest = mass = found = 0.0
        total = 1e-9
        for j in range(count):
            word = self.words.word(tokens[j].word)
            nearest, mass = (
                max(nearest, nearest_asked[j]),
                max(mass, word.norm * word.document_weight * tokens[j].weight),
            )
            if tokens[j].is_last:
                found, total, nearest, mass = found + nearest * mass, total + mass, 0, 0
        return found / total
