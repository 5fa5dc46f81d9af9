"""Where training starts: the first values of a new model's rows, or of an adapted model's new words."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import diags_array
from scipy.sparse.linalg import LinearOperator, cg

from trainer.encoder.bags import Bags, Ints, hashes_of
from trainer.encoder.learner import spelling_matrix
from trainer.encoder.student import DOCUMENT, Floats, Shape, Student, row_norms, unit_rows
from trainer.encoder.teacher import Teacher

# A word found in this share of the texts starts at about 0.7 of a rare word's length.
COMMON_SHARE = 0.01
GRAM_RIDGE = 2.0
GRAM_ITERATIONS = 12
# Shorter rows turn further in a step of training.
GRAM_LENGTH = 0.3


def principal_axes(covariance: NDArray[np.floating], width: int, generator: np.random.Generator) -> Floats:
    """Rotated at random: columns of equal spread lose the least to rounding, and to a search by signs."""
    axes = np.linalg.eigh(covariance)[1][:, -width:]
    rotation = np.linalg.qr(generator.standard_normal((width, width)))[0]
    return np.asarray(axes @ rotation[: axes.shape[1]], np.float32)


class Projection:
    """A teacher's space, centred on a sample of its vectors and turned to the student's width."""

    def __init__(
        self, teacher: Teacher, sample: NDArray[np.floating], width: int, generator: np.random.Generator
    ) -> None:
        self._teacher = teacher
        self._centre = sample.mean(axis=0, dtype=np.float32)
        centred = sample - self._centre
        self._matrix = principal_axes(centred.T @ centred, width, generator)

    def __call__(self, vectors: NDArray[np.floating]) -> Floats:
        return unit_rows((vectors.astype(np.float32) - self._centre) @ self._matrix)

    def words(self, words: list[bytes]) -> Floats:
        """The teacher's unit vectors for lone words, which have a centre of their own."""
        vectors = self._teacher.embed([word.decode(errors="ignore") for word in words]).astype(np.float32)
        return unit_rows((vectors - vectors.mean(axis=0)) @ self._matrix)


def fresh_student(
    shape: Shape,
    words: list[bytes],
    bags: Bags,
    projection: Projection | None,
    generator: np.random.Generator,
) -> Student:
    """Rows from the teacher, or random ones, which match words exactly. Words common in `bags` are light."""
    hashes = hashes_of(words)
    student = Student.random(shape, hashes, generator)
    if projection and len(words) > 1:
        vectors = projection.words(words)
        student.words[student.rows_of(hashes)] = vectors
        fit_grams(student, words, vectors)
    student.grams *= GRAM_LENGTH
    rows = student.rows_of(bags.hashes)
    rarity = np.sqrt(COMMON_SHARE / (COMMON_SHARE + bags.spread() / len(bags)))
    student.words[rows[rows >= 0]] *= rarity[rows >= 0, None]
    student.log_repeats[:] = 0.3 * np.log1p(np.arange(shape.repeats))
    student.log_positions[:] = -0.25 * np.log1p(np.arange(shape.positions) / 4)
    return student


def extended(student: Student, bags: Bags, new: Ints) -> Student:
    """A copy with rows for these words of `bags`, which begin as what the words meant while unknown."""
    grown = student.with_vocabulary(np.concatenate([student.hashes, bags.hashes[new]]))
    spelt = spelling_matrix([bags.words[word] for word in new], student.shape.grams) @ student.grams
    rows = grown.rows_of(bags.hashes[new])
    grown.words[rows] = student.gram_norm * unit_rows(spelt)
    if DOCUMENT not in student.shape.weighted:  # then the row's length is the weight
        weights = grown.log_weights[rows, DOCUMENT, None]
        grown.words[rows] *= np.exp(weights)
        grown.log_weights[rows] -= weights
    return grown


def fit_grams(student: Student, words: list[bytes], vectors: Floats) -> None:
    """Make the character table add up, for each of these words, to about its unit vector."""
    spelling = spelling_matrix(words, student.shape.grams)
    if not spelling.nnz:
        return
    size, width = student.grams.size, student.shape.meaning_width

    # Ridge regression, with all columns as one unknown, so that an iteration is two sparse products.
    def normal(flat: Floats) -> Floats:
        return np.asarray((spelling.T @ (spelling @ flat.reshape(-1, width))).ravel() + GRAM_RIDGE * flat)

    system = LinearOperator((size, size), normal, dtype=np.float32)
    scaling = diags_array(np.repeat(1 / (spelling.sum(axis=0) + GRAM_RIDGE), width))
    solution, _ = cg(system, (spelling.T @ vectors).ravel(), M=scaling, maxiter=GRAM_ITERATIONS)
    table = solution.reshape(-1, width)
    # A bucket that no word reached stays random, so that a word made of such still matches itself.
    reached = np.unique(spelling.indices)
    student.grams[reached] = table[reached] / row_norms(table[reached]).mean()
