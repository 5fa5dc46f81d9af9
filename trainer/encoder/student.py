"""An encoder in floats, as training sees it."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from formats.encoder import UNIT_WEIGHT
from formats.tensor import Tensor, ternary_row_bytes
from runtime.encoder.model import Encoder

Floats = NDArray[np.float32]
Precision = Literal["int8", "ternary"]
DOCUMENT, QUERY = 0, 1
HASH_BYTES = 4
NUMBER_BYTES = 24


@dataclass(frozen=True, kw_only=True)
class Shape:
    """An encoder's sizes, apart from its vocabulary's.

    :ivar weighted: the sides (DOCUMENT, QUERY) on which each known word has a weight of its own.
    :ivar tied: whether training keeps a word's two weights equal.
    :ivar positions: the length of the curve of position weights; 1 makes it flat. `repeats` is alike.
    """

    precision: Precision = "ternary"
    meaning_width: int
    sketch_width: int = 0
    grams: int = 0
    weighted: tuple[int, ...] = (QUERY,)
    tied: bool = False
    positions: int = 1
    repeats: int = 1

    def nbytes(self, words: int) -> int:
        """What `Encoder.nbytes` will be with this many words."""
        ternary = self.precision == "ternary"
        row = (ternary_row_bytes(self.meaning_width) if ternary else self.meaning_width) + 1
        fixed = self.grams * row + self.positions + self.repeats + NUMBER_BYTES
        return fixed + words * (HASH_BYTES + row + len(self.weighted))

    def words_within(self, budget: int, more_word_bytes: int = 0) -> int:
        return max(0, (budget - self.nbytes(0)) // (self.nbytes(1) - self.nbytes(0) + more_word_bytes))


@dataclass
class Student:
    """The fields of `EncoderSchema` before rounding, with weights as logarithms.

    :ivar log_weights: a row for each known word and a last one for unknown words; a column for each side.
    """

    shape: Shape
    hashes: NDArray[np.uint32]
    words: Floats
    grams: Floats
    log_weights: Floats
    log_positions: Floats
    log_repeats: Floats
    gram_norm: float = 1.0

    @classmethod
    def random(cls, shape: Shape, hashes: NDArray[np.uint32], generator: np.random.Generator) -> Self:
        """Rows of length 1 and weights of 1. Rows are in the order of the sorted hashes: see `rows_of`."""
        vocabulary = np.unique(hashes)
        return cls(
            shape,
            vocabulary,
            unit_rows(generator.standard_normal((len(vocabulary), shape.meaning_width), np.float32)),
            unit_rows(generator.standard_normal((shape.grams, shape.meaning_width), np.float32)),
            np.zeros((len(vocabulary) + 1, 2), np.float32),
            np.zeros(shape.positions, np.float32),
            np.zeros(shape.repeats, np.float32),
        )

    @classmethod
    def unpack(cls, encoder: Encoder) -> Self:
        schema = encoder.schema
        stored = (schema.document_weights.data, schema.query_weights.data)
        shape = Shape(
            precision="ternary" if schema.words.dtype == "ternary" else "int8",
            meaning_width=schema.meaning_width,
            sketch_width=schema.sketch_width,
            grams=schema.grams.shape[0],
            weighted=tuple(side for side in (DOCUMENT, QUERY) if stored[side]),
            positions=schema.positions.shape[0],
            repeats=schema.repeats.shape[0],
        )
        log_weights = np.zeros((schema.hashes.shape[0] + 1, 2), np.float32)
        for side in shape.weighted:
            log_weights[:-1, side] = _log_weights(stored[side])
        log_weights[-1] = np.log([schema.unknown_document_weight, schema.unknown_query_weight])
        words = _rows(schema.words, schema.word_scales) * schema.word_step
        grams = _rows(schema.grams, schema.gram_scales)
        grams /= row_norms(grams).mean() if grams.any() else 1
        curves = _log_weights(schema.positions.data), _log_weights(schema.repeats.data)
        return cls(shape, schema.hashes.to_array(), words, grams, log_weights, *curves, schema.gram_norm)

    def scaled(self, factor: float) -> Self:
        """With every meaning this much longer, beside a spelling's length of 1."""
        return replace(self, words=self.words * factor, gram_norm=self.gram_norm * factor)

    def rows_of(self, hashes: NDArray[np.uint32]) -> NDArray[np.intp]:
        """Each word's row, or -1, which in `log_weights` is the row of unknown words."""
        return np.where(np.isin(hashes, self.hashes), np.searchsorted(self.hashes, hashes), -1)

    def with_vocabulary(self, hashes: NDArray[np.uint32]) -> Self:
        """Knowing exactly these words. New ones have zero rows, and an unknown word's weights."""
        vocabulary = np.unique(hashes)
        rows = np.append(self.rows_of(vocabulary), -1)
        words = np.pad(self.words, [(0, 1), (0, 0)])[rows[:-1]]
        return replace(self, hashes=vocabulary, words=words, log_weights=self.log_weights[rows])


def row_norms(rows: Floats) -> Floats:
    """As a column. A zero row gets a tiny norm, so that it can be divided by."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows) + np.float32(1e-20))[:, None])


def unit_rows(rows: Floats) -> Floats:
    return rows / row_norms(rows)


def _rows(codes: Tensor, scales: Tensor) -> Floats:
    return np.asarray(codes.to_array() * scales.to_array()[:, None].astype(np.float32))


def _log_weights(stored: bytes) -> Floats:
    return np.log(np.maximum(np.frombuffer(stored, np.uint8), 0.25, dtype=np.float32) / UNIT_WEIGHT)
