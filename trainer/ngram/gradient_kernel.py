"""The gradient of a text's log-likelihood in the logarithms of the mixing factors."""

from typing import Any

import cython
from cython.cimports.runtime.ngram.reader_kernel import Reader
from cython.cimports.runtime.ngram.structs import CONCENTRATION, FACTORS, RECENCY, Factors, Stage


def accumulate(reader: Reader, text: bytes, bases: Any, gradient: Any) -> None:
    """Read on through `text`, adding to `gradient`, which is laid out like the factors."""
    with cython.nogil:
        for position in range(len(text)):
            posterior = reader.read(text[position], bases[position])
            upstream = 1 / posterior
            for index in range(reader.mixer.size - 1, -1, -1):
                stage = reader.mixer.stages + index
                upstream *= stage.scale
                slopes = _slopes(stage, text[position], posterior, upstream)
                for row in range(reader.mixer.rows_per_stage):
                    sums = cython.address(gradient[stage.rows[row] * FACTORS])
                    for factor in range(FACTORS):
                        sums[factor] += slopes.at[factor]
                upstream *= stage.passed
                posterior = stage.prior
                if upstream * posterior < 1e-3:  # the shorter contexts had no say in this byte
                    break


def _slopes(stage: Stage, byte: int, posterior: float, upstream: float) -> Factors:
    context, slopes = stage.context, stage.factors
    slopes.at[CONCENTRATION] *= upstream * (stage.prior - posterior)
    slopes.at[RECENCY] = upstream * ((byte == context.latest) - posterior) * stage.recency
    slopes.at[1], slopes.at[2] = context.ones, context.twos
    slopes.at[3] = context.degree - context.ones - context.twos
    for count in range(1, 4):
        discount = stage.discounts[count]
        gain = slopes.at[count] * stage.prior - (min(context.count, 3) == count)
        slopes.at[count] = upstream * gain * discount * (1 - discount / count)
    return slopes
