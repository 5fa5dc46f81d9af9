"""Rounds a table to ternary so that each word keeps its cosines with its neighbours.

Plain rounding moves every cosine by about 0.05, which is what parts a search's best labels. Only cosines
with near words decide a search, so the error is pushed into the directions that those words do not use.
"""

from dataclasses import replace

import numpy as np

from trainer.encoder.bags import Ints
from trainer.encoder.packing import quantise
from trainer.encoder.student import Floats, Student, row_norms, unit_rows

# A word's neighbours are the nearest of the commonest words, since most labels are made of those.
COMMON_WORDS, NEIGHBOURS = 6000, 200
ROUNDED_WORDS = 30_000  # rarer ones are rounded plainly
# What an error counts for in any direction, beside 1 along each neighbour.
RIDGE = 1.0
# Plain rounding shrinks cosines to 0.83 of their size. Neighbours can have about half of that back.
SHRINK = 0.92
BLOCK, SWEEPS = 250, 2


def rounded_together(student: Student, ranked: Ints) -> Student:
    """:param ranked: its rows, the commonest first."""
    ranked = ranked[:ROUNDED_WORDS]
    exact = unit_rows(student.words[ranked])
    codes = quantise(exact, "ternary")[0]
    for first in range(0, len(ranked), BLOCK):
        block = slice(first, first + BLOCK)
        cosines = exact[block] @ exact[:COMMON_WORDS].T
        np.fill_diagonal(cosines[:, first:], -1)
        near = np.argpartition(cosines, -NEIGHBOURS)[:, -NEIGHBOURS:]
        wanted = np.take_along_axis(cosines, near, axis=1)
        neighbours = unit_rows(codes[:COMMON_WORDS])[near]
        codes[block] = _descend(codes[block], exact[block], neighbours, wanted)
    words = student.words.copy()
    words[ranked] = unit_rows(codes) * row_norms(words[ranked])
    return replace(student, words=words)


def _descend(codes: Floats, exact: Floats, neighbours: Floats, wanted: Floats) -> Floats:
    """Coordinate descent on the squared errors of each word's cosines.

    :param neighbours: words by neighbours by columns, as they are rounded so far.
    """
    steps = 1 / row_norms(codes)
    columns = np.ascontiguousarray(neighbours.transpose(2, 0, 1))
    curvatures = np.einsum("cwn,cwn->cw", columns, columns) + RIDGE
    # In units of a code, and long enough for its projection on the rounded row to be that row.
    aims = exact / (steps**2 * np.einsum("wc,wc->w", codes, exact)[:, None])
    wanted = wanted * SHRINK / steps
    errors = np.einsum("wnc,wc->wn", neighbours, codes) - wanted
    for _ in range(SWEEPS):
        for column, values in enumerate(columns):
            old = codes[:, column]
            slopes = np.einsum("wn,wn->w", values, errors) + RIDGE * (old - aims[:, column])
            new = np.rint(old - slopes / curvatures[column]).clip(-1, 1)
            errors += (new - old)[:, None] * values
            codes[:, column] = new
    return codes
