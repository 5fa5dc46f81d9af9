"""Fitting a student to a menu: each query, clean or misspelt, must pick its label, or pick none."""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from trainer.encoder.bags import Bags
from trainer.encoder.learner import Learner
from trainer.encoder.losses import cross_entropy, through_cosines
from trainer.encoder.student import Floats, Student, row_norms
from trainer.job.progress import progress
from trainer.menu.examples import Example, Menu
from trainer.menu.plan import MenuPlan
from trainer.menu.typos import misspell

BATCH = 512
# In a larger menu, a batch is ranked against its own answers and this many other labels.
RIVALS = 256
MIN_STEPS = 100
# A pass counts no more examples than this, so time does not grow with the data.
MAX_PASS = 20_000
NOISY_EXAMPLES = 5000
CURVE_POINTS = 10

RATE = 0.15
WEIGHT_RATE = 0.1
TEMPERATURE = 0.06
DROPOUT = 0.15
# "No match" is one more label, at this cosine from every query.
NO_MATCH_COSINE = 0.25
# The share of the steps, at the end, that see the rows as the file will round them.
ROUNDED_SHARE = 0.7
# Of a batch: examples, misspelt examples, misspelt labels, labels, and made-up no-match queries.
SHARES = (0.89, 0.02, 0.04, 0.01, 0.04)


@dataclass(frozen=True)
class Course:
    """Everything that a student is shown. Texts in `bags` are the menu's, then the queries.

    :ivar answers: queries by labels, with a last column for no match.
    :ivar chances: how likely each query is to be drawn.
    """

    bags: Bags
    answers: Any
    chances: NDArray[np.float64]
    steps: int


def course_of(
    menu: Menu,
    examples: Sequence[Example],
    variants: Sequence[Example],
    strays: Sequence[Example],
    plan: MenuPlan,
) -> Course:
    rng = random.Random(plan.seed)
    size = len(menu.labels)
    # An example that is just its label is left clean: some labels' variants are kept for judging.
    worded = [example for example in examples if example.text != menu.labels[example.answers[0]]]
    drawn = rng.choices(worded, k=NOISY_EXAMPLES) if worded else []
    noisy = [Example(misspell(example.text, rng), example.answers) for example in drawn]
    names = [Example(label, (number,)) for number, label in enumerate(menu.labels)]
    parts = zip((examples, noisy, variants, names, strays), SHARES, strict=True)
    queries, chances = zip(
        *((query, share / len(part)) for part, share in parts for query in part), strict=True
    )
    cells = [(row, answer) for row, query in enumerate(queries) for answer in query.answers or [size]]
    return Course(
        Bags.of([*menu.texts, *(query.text for query in queries)]),
        csr_array((np.ones(len(cells), np.float32), np.array(cells).T), (len(queries), size + 1)),
        np.array(chances) / sum(chances),
        max(MIN_STEPS, round(plan.passes * min(len(examples) + size, MAX_PASS) / BATCH)),
    )


def fit(start: Student, course: Course, balance: float, seed: int) -> tuple[Student, list[float]]:
    """A trained copy and its losses. A word's meaning is held to `balance` times its spelling's length."""
    generator = np.random.default_rng(seed)
    student = copy.deepcopy(start)
    student.words *= balance
    student.gram_norm *= balance
    learner = Learner(student, course.bags, tied_weights=True)
    size = course.answers.shape[1] - 1
    batches = generator.choice(len(course.chances), (course.steps, BATCH), p=course.chances)
    losses = []
    for step, batch in enumerate(progress(batches, "Training")):
        left = 1 - step / course.steps
        learner.straight_through = left <= ROUNDED_SHARE
        answers = course.answers[batch]
        shown = np.union1d(answers.indices, [size, *generator.choice(size, min(size, RIVALS), replace=False)])
        # Half of the queries are read as labels are, since `encode` does so unless told otherwise.
        asked = learner.forward(course.bags.select(size + batch).thinned(DROPOUT, generator), BATCH // 2)
        offered = learner.forward(course.bags.select(shown[:-1]))
        loss, gradients = _loss(asked.vectors, offered.vectors, answers[:, shown].toarray())
        pace = min(1.0, 2 * left)
        for forward, gradient in zip((asked, offered), np.split(gradients, [BATCH]), strict=True):
            learner.step(forward, gradient, pace * RATE * balance, pace * WEIGHT_RATE)
            rows = forward.rows[forward.rows >= 0]
            student.words[rows] *= np.minimum(1, balance / row_norms(student.words[rows]))
        losses.append(loss)
    return student, [float(part.mean()) for part in np.array_split(losses, CURVE_POINTS)]


def _loss(queries: Floats, labels: Floats, answers: Floats) -> tuple[float, Floats]:
    cosines = np.pad(queries @ labels.T, [(0, 0), (0, 1)], constant_values=NO_MATCH_COSINE)
    loss, slopes = cross_entropy(cosines, answers / answers.sum(axis=1, keepdims=True), TEMPERATURE)
    return loss, through_cosines(slopes[:, :-1], queries, labels)
