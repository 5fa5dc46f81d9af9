"""Fits the mixing factors to held-out text, by AdaGrad on their logarithms."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from formats.ngram import FACTOR_VALUES, FACTORS_PER_ROW, GROUP_ROWS
from formats.tensor import Tensor
from runtime.ngram.mixer_kernel import ADAPTIVE_ROWS, FIXED_ROWS
from runtime.ngram.reader_kernel import Reader
from runtime.ngram.table_kernel import Table
from trainer.ngram.gradient_kernel import accumulate

Floats = NDArray[np.float32]

BATCH_BYTES = 4096
RATE = 0.15
DAMPING = 4.0
# A short text is read up to this many times, to make up this many bytes.
MAX_PASSES, WANTED_BYTES = 4, 400_000
# Where fitting starts, for the table, the online cache and the phrases.
STARTS = ((0.5, 3.0, 1.5, 1.0, 1.0), (3.0, 2.0, 1.5, 1.0, 1.0), (3.0, 1.0, 1.0, 1.0, 1.0))


def constant_factors(adapt: bool, concentration: float) -> Tensor:
    """One concentration at every order, with no discounts to speak of."""
    factors = np.zeros((ADAPTIVE_ROWS if adapt else FIXED_ROWS, FACTORS_PER_ROW), np.float32)
    factors[:, 0] = 1
    for rows in _first_groups(factors):
        rows[:, 0] = concentration
    return _encode(factors)


def fit_factors(
    table: Table, texts: Sequence[bytes], bases: Sequence[Floats], adapt: bool, max_rows: int
) -> Tensor:
    """Only the `max_rows` rows that matter most leave their start, which keeps a small model small."""
    factors = np.ones((ADAPTIVE_ROWS if adapt else FIXED_ROWS, FACTORS_PER_ROW), np.float32)
    for rows, values in zip(_first_groups(factors), STARTS, strict=False):
        rows[:] = values
    start = factors.copy()
    gradient, squares = np.zeros_like(factors), np.full_like(factors, DAMPING)
    for _ in range(min(max(WANTED_BYTES // sum(map(len, texts)), 1), MAX_PASSES)):
        reader = Reader(table, factors.ravel(), adapt, sum(map(len, texts)))
        for text, base in zip(texts, bases, strict=True):
            for first in range(0, len(text), BATCH_BYTES):
                accumulate(reader, text[first : first + BATCH_BYTES], base[first:], gradient.ravel())
                squares += gradient * gradient
                factors *= np.exp(RATE * gradient / np.sqrt(squares))
                gradient[:] = 0
    effect = (np.sqrt(squares) * np.log(factors / start) ** 2).sum(axis=1)
    dropped = np.argsort(-effect, kind="stable")[max_rows:]
    factors[dropped] = start[dropped]
    return _encode(factors)


def _first_groups(factors: Floats) -> list[Floats]:
    """For each source, a group of rows of which every stage uses one."""
    sources = 3 if len(factors) == ADAPTIVE_ROWS else 1
    return [rows[:GROUP_ROWS] for rows in np.split(factors, sources)]


def _encode(factors: Floats) -> Tensor:
    codes = np.arange(-127, 128)
    values = np.array(FACTOR_VALUES)[codes]
    return Tensor.from_array("int8", codes[np.searchsorted((values[1:] + values[:-1]) / 2, factors)])
