"""The training loop of every encoder: each query must pick its document out of a batch."""

import copy
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse import csr_array

from trainer.encoder.bags import Bags, Ints
from trainer.encoder.learner import Learner
from trainer.encoder.losses import MASKED, contrastive_loss, softmax
from trainer.encoder.student import Floats, Student
from trainer.job.plan import Settings, Share
from trainer.job.progress import progress

# A batch is made of runs of this many pairs from one topic, which are each other's hard negatives.
RUN = 64
NO_ANSWER = -1
# In a menu, "no answer" is one more document, at this cosine from every query.
NO_ANSWER_COSINE = 0.25
MENU_NEGATIVES = 256


class Schedule(Settings):
    """How to fit. docs/encoder.md describes each field."""

    passes: int = Field(default=3, ge=1, le=1000)
    batch: int = Field(default=512, ge=2, le=8192)
    weight_rate: Share = 0.1
    damping: float = Field(default=0.0, ge=0, le=1e6)
    temperature: float = Field(default=0.07, ge=0.01, le=1)
    dropout: float = Field(default=0.1, ge=0, le=0.9)
    teacher_pull: float = Field(default=1.0, ge=0, le=1000)
    teacher_ranking: float = Field(default=1.0, ge=0, le=1000)
    teacher_temperature: float = Field(default=0.05, ge=0.01, le=1)


@dataclass(frozen=True, kw_only=True)
class Pairs:
    """What a student learns from. Queries and documents are numbers of texts in `bags`.

    :ivar groups: the documents of one group's pairs are no negatives for any query of that group.
    :ivar topics: pairs of one topic are batched together.
    :ivar repeats: how often a pass uses the pair, on average.
    :ivar menu_size: if the first so many texts are a fixed menu, each batch is also ranked against a sample
        of them, they keep all their words, and a document may be NO_ANSWER.
    :ivar targets: the teacher's unit vectors.
    :ivar target_rows: for each text of `bags`, its row of `targets`, or -1.
    :ivar negatives: for each pair, a row of wrong documents that join its batch, filled up with -1.
    :ivar offsets: given a batch's pairs and documents, what other signals will add to their cosines. The
        student then learns what those signals miss.
    """

    bags: Bags
    queries: Ints
    documents: Ints
    groups: Ints
    topics: Ints
    repeats: NDArray[np.floating]
    menu_size: int = 0
    targets: NDArray[np.floating] | None = None
    target_rows: Ints | None = None
    negatives: Ints | None = None
    offsets: Callable[[Ints, Ints], Floats] | None = None


def fit(
    start: Student,
    pairs: Pairs,
    schedule: Schedule,
    seed: int,
    *,
    rate: float,
    straight_through: float = 0.0,
    max_norm: float | None = None,
) -> tuple[Student, list[float]]:
    """A trained copy of `start`, and the mean loss of each pass.

    :param straight_through: the share of the steps, at the end, that see rows as the file will round them.
    :param max_norm: the greatest length of a word's row.
    """
    student, generator = copy.deepcopy(start), np.random.default_rng(seed)
    learner = Learner(student, pairs.bags, max_norm, schedule.damping)
    answered = pairs.documents != NO_ANSWER
    answers = csr_array(
        (answered, (pairs.groups, pairs.documents.clip(0))), (pairs.groups.max() + 1, len(pairs.bags))
    )
    curve = []
    for number in range(schedule.passes):
        batches, losses = _batches(pairs, schedule.batch, generator), []
        for done, batch in enumerate(progress(batches, f"Pass {number + 1} of {schedule.passes}")):
            left = 1 - (number + done / len(batches)) / schedule.passes
            learner.straight_through = left <= straight_through
            negatives = generator.choice(pairs.menu_size, min(pairs.menu_size, MENU_NEGATIVES), replace=False)
            if pairs.negatives is not None:
                negatives = np.setdiff1d(np.append(negatives, pairs.negatives[batch]), -1)
            documents = np.union1d(pairs.documents[batch[answered[batch]]], negatives)
            texts = np.concatenate([pairs.queries[batch], documents])
            dropout = schedule.dropout * (texts >= pairs.menu_size)
            forward = learner.forward(pairs.bags.select(texts).with_dropout(dropout, generator), len(batch))
            own = pairs.documents[batch, None] == documents
            mask = (answers[pairs.groups[batch]][:, documents].toarray() & ~own) * np.float32(MASKED)
            if pairs.offsets:
                mask += pairs.offsets(batch, documents)
            loss, gradient = _loss(forward.vectors, own, mask, _targets(pairs, texts), pairs, schedule)
            pace = min(1.0, 2 * left)
            learner.step(forward, gradient, pace * rate, pace * schedule.weight_rate)
            losses.append(loss)
        curve.append(float(np.mean(losses)))
    return student, curve


def _batches(pairs: Pairs, size: int, generator: np.random.Generator) -> list[Ints]:
    uses = (pairs.repeats + generator.random(len(pairs.repeats))).astype(int)
    drawn = generator.permutation(np.repeat(np.arange(len(uses)), uses))
    runs = np.array_split(drawn[np.argsort(pairs.topics[drawn], kind="stable")], -(-len(drawn) // RUN))
    mixed = np.concatenate([runs[run] for run in generator.permutation(len(runs))])
    return np.array_split(mixed, -(-len(drawn) // size))


def _targets(pairs: Pairs, texts: Ints) -> Floats | None:
    """The teacher's vectors for these texts, with zeros where it was not asked."""
    if pairs.targets is None or pairs.target_rows is None:
        return None
    rows = pairs.target_rows[texts]
    return pairs.targets[rows].astype(np.float32) * (rows >= 0)[:, None]


def _loss(
    vectors: Floats,
    own: NDArray[np.bool_],
    mask: Floats,
    targets: Floats | None,
    pairs: Pairs,
    schedule: Schedule,
) -> tuple[float, Floats]:
    """:param own: each query's own document. `mask` hides its other right answers."""
    wanted = own.astype(np.float32)
    if targets is not None and schedule.teacher_ranking:
        queries, documents = np.split(targets, [len(own)])
        cosines = queries @ documents.T + mask + ~documents.any(axis=1) * np.float32(MASKED)
        weights = queries.any(axis=1, keepdims=True) * np.float32(schedule.teacher_ranking)
        wanted += weights * softmax(cosines, schedule.teacher_temperature)
    no_answer = NO_ANSWER_COSINE if pairs.menu_size else MASKED
    loss, gradient = contrastive_loss(vectors, wanted, mask, no_answer, schedule.temperature)
    if targets is not None and schedule.teacher_pull:
        meaning = slice(targets.shape[1])
        loss += schedule.teacher_pull * (1 - float(np.vdot(vectors[:, meaning], targets)) / len(vectors))
        gradient[:, meaning] -= schedule.teacher_pull * targets
    return loss, gradient
