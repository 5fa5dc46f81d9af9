"""Fitting a student to pairs: each query must pick its document out of a batch."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from formats.errors import InputError
from trainer.encoder.bags import Bags, Ints
from trainer.encoder.learner import Learner
from trainer.encoder.losses import HIDDEN, cross_entropy, pull, softmax, through_cosines
from trainer.encoder.student import Floats, Student
from trainer.job.progress import progress

# A batch is made of runs of this many pairs from one topic, which are each other's hard negatives.
RUN = 64
_RANGES = {
    "passes": (1, 1000),
    "batch": (2, 8192),
    "weight_rate": (0, 1),
    "temperature": (0.01, 1),
    "dropout": (0, 0.9),
    "teacher_pull": (0, 1000),
    "teacher_ranking": (0, 1000),
    "teacher_temperature": (0.01, 1),
}


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How to fit. docs/encoder.md describes each field."""

    passes: int = 3
    batch: int = 512
    weight_rate: float = 0.1
    temperature: float = 0.07
    dropout: float = 0.1
    teacher_pull: float = 1.0
    teacher_ranking: float = 1.0
    teacher_temperature: float = 0.05

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise InputError(f"plan.schedule.{name} is {getattr(self, name)}; expected {low} to {high}")


@dataclass(frozen=True, kw_only=True)
class Lessons:
    """Pairs of texts in `bags`; every array but the last two has an entry for each pair.

    :ivar groups: pairs of one group may answer each other, so they are never each other's negatives.
    :ivar topics: pairs of one topic are batched together.
    :ivar chances: how often the pair is used in one pass, on average.
    :ivar targets: the teacher's unit vectors, in the student's space.
    :ivar target_rows: for each text of `bags`, its row of `targets`, or -1.
    """

    bags: Bags
    queries: Ints
    documents: Ints
    groups: Ints
    topics: Ints
    chances: NDArray[np.floating]
    targets: NDArray[np.floating] | None = None
    target_rows: Ints | None = None


def fit(
    student: Student,
    lessons: Lessons,
    schedule: Schedule,
    generator: np.random.Generator,
    *,
    rate: float,
    straight_through: float = 0.0,
    tied_weights: bool = False,
) -> list[float]:
    """Train in place, and return the mean loss of each pass.

    :param straight_through: the share of the steps, at the end, that see rows as the file will round them.
    :param tied_weights: whether a word weighs the same in a query and in a document.
    """
    learner = Learner(student, lessons.bags, tied_weights=tied_weights)
    curve = []
    for number in range(schedule.passes):
        batches, losses = _batches(lessons, schedule.batch, generator), []
        for done, pairs in enumerate(progress(batches, f"Pass {number + 1} of {schedule.passes}")):
            left = 1 - (number + done / len(batches)) / schedule.passes
            learner.straight_through = left <= straight_through
            texts = np.concatenate([lessons.queries[pairs], lessons.documents[pairs]])
            forward = learner.forward(
                lessons.bags.select(texts).thinned(schedule.dropout, generator), len(pairs)
            )
            loss, gradient = _loss(
                forward.vectors, _targets(lessons, texts), _hidden(lessons, pairs), schedule
            )
            pace = min(1.0, 2 * left)
            learner.step(forward, gradient, pace * rate, pace * schedule.weight_rate)
            losses.append(loss)
        curve.append(float(np.mean(losses)))
    return curve


def _batches(lessons: Lessons, size: int, generator: np.random.Generator) -> list[Ints]:
    uses = (lessons.chances + generator.random(len(lessons.chances))).astype(int)
    pairs = generator.permutation(np.repeat(np.arange(len(uses)), uses))
    runs = np.array_split(pairs[np.argsort(lessons.topics[pairs], kind="stable")], -(-len(pairs) // RUN))
    mixed = np.concatenate([runs[run] for run in generator.permutation(len(runs))])
    return np.array_split(mixed, -(-len(pairs) // size))


def _targets(lessons: Lessons, texts: Ints) -> Floats | None:
    """The teacher's vectors for these texts, with zeros where it was not asked."""
    if lessons.targets is None or lessons.target_rows is None:
        return None
    rows = lessons.target_rows[texts]
    return lessons.targets[rows].astype(np.float32) * (rows >= 0)[:, None]


def _hidden(lessons: Lessons, pairs: Ints) -> Floats:
    """What to add to a batch's cosines so that another right answer is no negative."""
    groups, queries = lessons.groups[pairs], lessons.queries[pairs]
    related = (groups[:, None] == groups) | (queries[:, None] == queries)
    np.fill_diagonal(related, False)
    return related * np.float32(HIDDEN)


def _loss(
    vectors: Floats, targets: Floats | None, hidden: Floats, schedule: Schedule
) -> tuple[float, Floats]:
    queries, documents = np.split(vectors, 2)
    wanted = np.eye(len(queries), dtype=np.float32)
    if targets is not None and schedule.teacher_ranking:
        asked, offered = np.split(targets, 2)
        opinion = asked @ offered.T + hidden + ~offered.any(axis=1) * np.float32(HIDDEN)
        shares = asked.any(axis=1, keepdims=True) * np.float32(schedule.teacher_ranking)
        wanted += shares * softmax(opinion, schedule.teacher_temperature)
    loss, of_cosines = cross_entropy(queries @ documents.T + hidden, wanted, schedule.temperature)
    gradient = through_cosines(of_cosines, queries, documents)
    if targets is not None and schedule.teacher_pull:
        meaning = slice(targets.shape[1])
        distance, of_distance = pull(vectors[:, meaning], targets)
        loss += schedule.teacher_pull * distance
        gradient[:, meaning] += schedule.teacher_pull * of_distance
    return loss, gradient
