"""The runtime's rule in NumPy with its gradients, and the optimiser that follows them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from runtime.text.hashing_kernel import gram_buckets, word_sketch
from trainer.encoder.bags import Bags, Ints
from trainer.encoder.packing import MAX_LOG_WEIGHT, rounded
from trainer.encoder.student import DOCUMENT, QUERY, Floats, Student, row_norms, unit_rows

# The curves have few values, so this many of a batch's words tell their gradient well enough.
CURVE_SAMPLE = 2048
CURVE_RATE = 0.1


@dataclass(frozen=True)
class Forward:
    """A batch's unit `vectors`, and what it takes to go back from them."""

    vectors: Floats
    norms: Floats
    bags: Bags
    sides: Ints
    mixing: Any  # texts by the batch's distinct words
    rows: Ints  # of the known words, which come first
    word_vectors: Floats
    spelling: Any  # unknown words by `buckets`
    buckets: Ints
    gram_norms: Floats


class Learner:
    """Trains a student, in place, on selections from one set of bags: `forward`, then `step`, with Adagrad.

    :param damping: the squared gradient that every row begins with, so that a rare word moves little.
    :ivar straight_through: whether `forward` uses the rows as the file would round them.
    """

    def __init__(
        self, student: Student, bags: Bags, max_norm: float | None = None, damping: float = 0.0
    ) -> None:
        self.student = student
        self.straight_through = False
        self._max_norm = max_norm
        self._rows = student.rows_of(bags.hashes)
        self._spelling = spelling_matrix(bags.words, student.shape.grams)
        width = student.shape.sketch_width
        sketches = np.frombuffer(b"".join(word_sketch(word, width) for word in bags.words), np.int8)
        self._sketches = sketches.reshape(len(bags.words), width)
        self._words, self._grams = _Adagrad(student.words, damping), _Adagrad(student.grams, damping)
        self._weights = [_Adagrad(student.log_weights[:, side, None], damping) for side in (DOCUMENT, QUERY)]
        self._positions = _Adagrad(student.log_positions[:, None])
        self._repeats = _Adagrad(student.log_repeats[:, None])

    def forward(self, bags: Bags, queries: int) -> Forward:
        """Encode texts, of which the first `queries` are queries and the rest documents."""
        student, width = self.student, self.student.shape.meaning_width
        used = np.flatnonzero(bags.spread())
        used = used[np.argsort(self._rows[used] < 0, kind="stable")]
        known = np.count_nonzero(self._rows[used] >= 0)
        rows = self._rows[used[:known]]

        spelling = self._spelling[used[known:]]
        buckets, columns = np.unique(spelling.indices, return_inverse=True)
        spelling = csr_array((spelling.data, columns, spelling.indptr), (len(used) - known, len(buckets)))
        gram_sums = spelling @ self._read(student.grams, buckets)
        gram_norms = row_norms(gram_sums)
        word_vectors = np.empty((len(used), width + student.shape.sketch_width), np.float32)
        word_vectors[:known, :width] = self._read(student.words, rows)
        word_vectors[known:, :width] = gram_sums * (student.gram_norm / gram_norms)
        word_vectors[:, width:] = unit_rows(self._sketches[used].astype(np.float32))

        sides = np.where(np.arange(len(bags.ids)) < bags.starts[queries], QUERY, DOCUMENT)
        places, repeats = self._curve_points(bags)
        log_weights = student.log_weights[self._rows[bags.ids], sides] + student.log_repeats[repeats]
        log_weights += student.log_positions[places] * (sides == DOCUMENT)
        column_of = np.zeros(len(bags.words), np.int32)
        column_of[used] = np.arange(len(used))
        mixing = csr_array((np.exp(log_weights), column_of[bags.ids], bags.starts), (len(bags), len(used)))
        sums = mixing @ word_vectors
        norms = row_norms(sums)
        return Forward(
            sums / norms, norms, bags, sides, mixing, rows, word_vectors, spelling, buckets, gram_norms
        )

    def step(self, forward: Forward, gradient: Floats, rate: float, weight_rate: float) -> None:
        """Descend, given the loss's gradient for `forward.vectors`. A row's first step has length `rate`."""
        words, width, known = self.student.words, self.student.shape.meaning_width, len(forward.rows)
        of_sums = _through_norm(gradient, forward.vectors, forward.norms)
        of_words = forward.mixing.T @ of_sums
        if weight_rate:
            self._step_weights(forward, of_sums, of_words, weight_rate)
            self._step_curves(forward, of_sums, weight_rate * CURVE_RATE)
        self._words.step(forward.rows, of_words[:known, :width], rate)
        if self._max_norm:
            words[forward.rows] *= np.minimum(1, self._max_norm / row_norms(words[forward.rows]))
        directions = forward.word_vectors[known:, :width] / self.student.gram_norm
        of_grams = _through_norm(of_words[known:, :width], directions, forward.gram_norms)
        self._grams.step(forward.buckets, forward.spelling.T @ of_grams, rate)

    def _step_weights(self, forward: Forward, of_sums: Floats, of_words: Floats, rate: float) -> None:
        both = np.einsum("ij,ij->i", of_words, forward.word_vectors)
        entries = np.flatnonzero(forward.sides == QUERY)
        in_queries = np.bincount(
            forward.mixing.indices[entries], _of_entries(forward, of_sums, entries), len(both)
        )
        known = len(forward.rows)
        for side, slopes in ((DOCUMENT, both - in_queries), (QUERY, in_queries)):
            slopes = both if self.student.shape.tied else slopes
            count = known if side in self.student.shape.weighted else 0
            rows = np.append(forward.rows[:count], -1)
            self._weights[side].step(rows, np.append(slopes[:count], slopes[known:].sum())[:, None], rate)
        np.minimum(self.student.log_weights, MAX_LOG_WEIGHT, out=self.student.log_weights)

    def _step_curves(self, forward: Forward, of_sums: Floats, rate: float) -> None:
        bags, shape = forward.bags, self.student.shape
        if shape.positions == shape.repeats == 1:
            return
        # Whole texts, as the slopes of one text's words add up to zero.
        entries = np.flatnonzero(bags.owners % (len(bags.ids) // CURVE_SAMPLE + 1) == 0)
        slopes = _of_entries(forward, of_sums, entries)
        places, repeats = (points[entries] for points in self._curve_points(bags))
        # Later positions move in ever wider bands, which keeps the curve smooth.
        bands = (2 * np.log2(1 + np.arange(shape.positions))).astype(int)
        of_bands = np.bincount(bands[places], slopes * (forward.sides[entries] == DOCUMENT), bands[-1] + 1)
        self._positions.step(slice(None), of_bands[bands, None], rate)
        self._repeats.step(slice(None), np.bincount(repeats, slopes, shape.repeats)[:, None], rate)

    def _curve_points(self, bags: Bags) -> tuple[Ints, Ints]:
        shape = self.student.shape
        return np.minimum(bags.places, shape.positions - 1), np.minimum(bags.counts, shape.repeats) - 1

    def _read(self, table: Floats, rows: Ints) -> Floats:
        return rounded(table[rows], self.student.shape.precision) if self.straight_through else table[rows]


class _Adagrad:
    """Steps that shrink with the gradients that a row has had. One number a row is all that it keeps."""

    def __init__(self, table: Floats, damping: float = 0.0) -> None:
        self._table = table
        self._squares = np.full(len(table), max(damping, 1e-6), np.float32)

    def step(self, rows: Ints | slice, gradient: Any, rate: float) -> None:
        self._squares[rows] += np.einsum("ij,ij->i", gradient, gradient)
        self._table[rows] -= gradient * (rate / np.sqrt(self._squares[rows]))[:, None]


def spelling_matrix(words: list[bytes], grams: int) -> Any:
    """How often each word has each row of a character table."""
    buckets = [gram_buckets(word, grams) for word in words]
    starts = np.cumsum([0, *map(len, buckets)])
    columns = np.fromiter((bucket for found in buckets for bucket in found), np.int32)
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), grams))


def _through_norm(gradient: Floats, units: Floats, norms: Floats) -> Floats:
    """The gradient for vectors, given that for their unit vectors. A zero vector gets none."""
    along = np.einsum("ij,ij->i", gradient, units)[:, None]
    return np.asarray((gradient - along * units) * ((norms > 1e-8) / norms))


def _of_entries(forward: Forward, of_sums: Floats, entries: Ints) -> Floats:
    """The gradient for the logarithms of some entries of the mixing matrix."""
    words = forward.word_vectors[forward.mixing.indices[entries]]
    return np.asarray(
        np.einsum("ij,ij->i", of_sums[forward.bags.owners[entries]], words) * forward.mixing.data[entries]
    )
