"""The gradient of a text's log-likelihood in the logarithms of the mixing factors."""

import cython
from cython.cimports.runtime.ngram.reader_kernel import Reader
from cython.cimports.runtime.ngram.structs import CONCENTRATION, FACTORS, RECENCY, Context, Stage


def accumulate(
    reader: Reader,
    text: cython.const[cython.uchar][::1],
    bases: cython.const[cython.float][::1],
    gradient: cython.float[::1],
) -> None:
    """Read on through `text`, adding to `gradient`, which is laid out like the factors."""
    position: cython.Py_ssize_t
    index: cython.int
    slopes = cython.declare(cython.float[FACTORS])
    row: cython.int
    factor: cython.int
    with cython.nogil:
        for position in range(text.shape[0]):
            posterior: cython.double = reader.read(text[position], bases[position])
            pull: cython.double = 1 / posterior
            for index in range(reader.mixer.size - 1, -1, -1):
                stage: cython.pointer[Stage] = cython.address(reader.mixer.stages[index])
                pull *= stage.scale
                _differentiate(stage, text[position], posterior, pull, slopes)
                for row in range(reader.mixer.rows_per_stage):
                    sums: cython.p_float = cython.address(gradient[stage.rows[row]])
                    for factor in range(FACTORS):
                        sums[factor] += slopes[factor]
                pull *= stage.passed
                posterior = stage.prior
                if pull * posterior < 1e-3:  # the shorter contexts had no say in this byte
                    break


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _differentiate(
    stage: cython.pointer[Stage],
    byte: cython.int,
    posterior: cython.double,
    pull: cython.double,
    slopes: cython.p_float,
) -> cython.void:
    context: cython.pointer[Context] = stage.context
    slopes[CONCENTRATION] = pull * (stage.prior - posterior) * stage.factors[CONCENTRATION]
    slopes[RECENCY] = pull * ((byte == context.latest) - posterior) * stage.recency
    slopes[1], slopes[2] = context.ones, context.twos
    slopes[3] = context.degree - context.ones - context.twos
    count: cython.int
    for count in range(1, 4):
        discount: cython.double = stage.discounts[count]
        gain: cython.double = slopes[count] * stage.prior - (min(context.count, 3) == count)
        slopes[count] = pull * gain * discount * (1 - discount / count)
