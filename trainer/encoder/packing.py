"""Rounding a student to the tables of a model file."""

import numpy as np
from numpy.typing import NDArray

from formats.encoder import FACTOR_RANGE, UNIT_WEIGHT
from formats.fields import Fields
from formats.tensor import Tensor
from runtime.encoder.model import Encoder
from trainer.encoder.student import DOCUMENT, QUERY, Floats, Precision, Student, row_norms
from trainer.job.task import Body

# For normal values, zeroing those below this share of the root mean square loses the least.
TERNARY_THRESHOLD = 0.612
MAX_BYTE = 255
MAX_LOG_WEIGHT = float(np.log(MAX_BYTE / UNIT_WEIGHT))


def quantise(rows: Floats, precision: Precision) -> tuple[Floats, Floats]:
    """Whole-numbered codes, and a column of scales that keep each row's length."""
    norms = row_norms(rows)
    if precision == "ternary":
        threshold = norms * np.float32(TERNARY_THRESHOLD / max(rows.shape[1], 1) ** 0.5)
        codes = ((rows > threshold).view(np.int8) - (rows < -threshold).view(np.int8)).astype(np.float32)
    else:
        codes = np.rint(rows * (127 / np.abs(rows).max(axis=1, keepdims=True, initial=1e-20)))
    return codes, norms / row_norms(codes).clip(min=1)


def rounded(rows: Floats, precision: Precision) -> Floats:
    """The rows as a file would hold them."""
    codes, scales = quantise(rows, precision)
    codes *= scales
    return codes


def pack(student: Student) -> Body:
    """The body of a model file, with its cutoff yet to be calibrated."""
    shape = student.shape
    words, word_scales = quantise(student.words, shape.precision)
    grams, gram_scales = quantise(student.grams, shape.precision)
    weights = np.exp(student.log_weights)
    known = {
        side: weights[:-1, side] if side in shape.weighted else np.empty(0) for side in (DOCUMENT, QUERY)
    }
    positions, repeats = np.exp(student.log_positions), np.exp(student.log_repeats)
    word_step = _factor(_step(word_scales))
    return {
        "hashes": Tensor.from_array("uint32", student.hashes).to_map(),
        "words": Tensor.from_array(shape.precision, words).to_map(),
        "word_scales": _bytes(word_scales, word_step),
        "document_weights": _bytes(known[DOCUMENT], 1 / UNIT_WEIGHT),
        "query_weights": _bytes(known[QUERY], 1 / UNIT_WEIGHT),
        "grams": Tensor.from_array(shape.precision, grams).to_map(),
        "gram_scales": _bytes(gram_scales, _step(gram_scales)),
        "positions": _bytes(positions, _step(positions)),
        "repeats": _bytes(repeats, _step(repeats)),
        "sketch_width": shape.sketch_width,
        "word_step": word_step,
        "gram_norm": _factor(student.gram_norm),
        "unknown_document_weight": _factor(weights[-1, DOCUMENT]),
        "unknown_query_weight": _factor(weights[-1, QUERY]),
        "cutoff": 0.0,
        "cutoff_growth": 0.0,
    }


def as_encoder(body: Body) -> Encoder:
    return Encoder(Fields(body, "encoder"))


def _step(values: NDArray[np.floating]) -> float:
    return float(values.max(initial=1e-20)) / MAX_BYTE


def _bytes(values: NDArray[np.floating], step: float) -> dict[str, object]:
    return Tensor.from_array("uint8", np.rint(values.ravel() / step).clip(1, MAX_BYTE)).to_map()


def _factor(value: float) -> float:
    low, high = FACTOR_RANGE
    return min(max(float(np.float32(value)), low), high)
