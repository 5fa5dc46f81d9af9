"""An encoder's share of the training job, on pairs from an open catalog such as a repository."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from formats.errors import InputError
from runtime.encoder.model import Encoder
from trainer.data.dataset import Dataset
from trainer.encoder.bags import Bags, Ints
from trainer.encoder.cutoff import EVERYDAY_WORDS, best_scores, calibrate
from trainer.encoder.fitting import Pairs, Schedule, fit
from trainer.encoder.packing import as_encoder, pack
from trainer.encoder.plan import DEFAULT_BUDGET, MAX_BUDGET, EncoderPlan
from trainer.encoder.start import Projection, extended, fresh_student
from trainer.encoder.student import Student
from trainer.encoder.teacher import Teacher
from trainer.job.plan import digest_of
from trainer.job.task import Candidate, Check, Fitted, Scores, Task
from trainer.ranker import judging

# Without a budget, a starting model may grow by this share, for new words.
GROWTH = 0.1
# The share of the steps, at the end, that see rounded rows.
STRAIGHT_THROUGH = {"after": 0.0, "straight_through": 0.4}
MIN_NO_MATCH = 200
CALIBRATION_TEXTS = 2000
NO_MATCH_ANSWERED = 0.05


class EncoderTask(Task):
    """:param start: the model to adapt, whose shape is kept. It is a candidate too."""

    kind = "encoder"
    metric = "mrr"
    control = judging.OVERLAP
    plan: EncoderPlan
    start: Encoder | None

    def __init__(self, plan: EncoderPlan, datasets: Sequence[Dataset], start: Encoder | None) -> None:
        self.plan, self.start = plan, start
        self._datasets = judging.affordable(datasets)
        self._budget = plan.budget or DEFAULT_BUDGET
        if start:
            self._budget = plan.budget or max(min(int(start.nbytes * (1 + GROWTH)), MAX_BUDGET), start.nbytes)
            _check_start(start, plan, self._budget)
        self._teacher = Teacher(plan.teacher) if plan.teacher else None
        self.data_digest = digest_of(
            [self._teacher and self._teacher.digest, *(data.digest for data in datasets)]
        )

    def candidates(self, executor: Executor) -> list[Candidate]:
        if self._teacher:
            self._teacher.executor = executor
        generator = np.random.default_rng(self.plan.seeds[0])
        student, pairs = self.prepare(generator)
        # A starting model's axes are not the teacher's, so only the teacher's rankings can be used.
        schedule = self.plan.schedule.model_copy(update={"teacher_pull": 0.0} if self.start else {})
        run = partial(_fit, student, pairs, schedule, *self._no_match(generator))
        return [
            Candidate(f"rate {rate:g}, rounding {rounding}", partial(run, rate, rounding, seed), seed)
            for rate, rounding, seed in product(self.plan.rates, self.plan.roundings, self.plan.seeds)
        ]

    def prepare(self, generator: np.random.Generator) -> tuple[Student, Pairs]:
        """The student before training, and what it learns from."""
        texts, pairs = _pairs(self._datasets)
        spread = _word_spread(pairs)
        common = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread >= self.plan.min_word_spread)]
        start = Student.unpack(self.start) if self.start else None
        shape = start.shape if start else self.plan.fresh_shape()
        projection = None
        if self._teacher:
            vectors = self._teacher.embed(texts)
            projection = Projection(self._teacher, vectors, shape.meaning_width, generator)
            pairs = replace(pairs, targets=projection(vectors), target_rows=np.arange(len(texts)))
        room = shape.words_within(self._budget)
        if start:
            new = common[start.rows_of(pairs.bags.hashes[common]) < 0][: room - len(start.hashes)]
            return extended(start, pairs.bags, new), pairs
        words = [pairs.bags.words[word] for word in common[:room]]
        return fresh_student(shape, words, pairs.bags, projection, generator), pairs

    def judge(self, model: Encoder, split: str) -> Scores:
        return judging.judge(judging.model_system(model), self._datasets, split)

    def controls(self, split: str) -> dict[str, Scores]:
        return judging.controls(self._datasets, split)

    def test_digests(self) -> dict[str, str]:
        return {dataset.name: dataset.test_digest for dataset in self._datasets}

    def checks(self, model: Encoder, scores: Scores) -> list[Check]:
        return [Check("learned bytes", model.nbytes, self._budget, at_least=False)]

    def _no_match(self, generator: np.random.Generator) -> tuple[list[str], list[str]]:
        """No-match queries, made up to a number with everyday words, and documents to try them on."""
        documents = [document.whole for data in self._datasets for document in data.documents.values()]
        documents = [documents[row] for row in generator.permutation(len(documents))[:CALIBRATION_TEXTS]]
        queries = [query for data in self._datasets for query in data.train]
        used = set(Bags.of([*documents, *(query.text for query in queries if query.relevant)]).words)
        unused = [word for word in EVERYDAY_WORDS if word.encode() not in used] or EVERYDAY_WORDS
        made_up = [" ".join(generator.choice(unused, 1 + number % 3)) for number in range(MIN_NO_MATCH)]
        given = [query.text for query in queries if query.is_no_match][:CALIBRATION_TEXTS]
        return given + made_up[len(given) :], documents


def _fit(
    start: Student,
    pairs: Pairs,
    schedule: Schedule,
    no_match: list[str],
    documents: list[str],
    rate: float,
    rounding: str,
    seed: int,
) -> Fitted:
    student, curve = fit(start, pairs, schedule, seed, rate=rate, straight_through=STRAIGHT_THROUGH[rounding])
    encoder = as_encoder(body := pack(student))
    cosines = encoder.encode(no_match, query=True) @ encoder.encode(documents).T
    best = best_scores(lambda among: cosines[:, among].max(axis=1), len(documents))
    return Fitted(body | calibrate(best, NO_MATCH_ANSWERED)._asdict(), curve)


def _pairs(datasets: Sequence[Dataset]) -> tuple[list[str], Pairs]:
    """Every training query with each of its relevant documents, and the distinct texts among them."""
    texts: dict[str, int] = {}
    rows = [
        [texts.setdefault(text, len(texts)) for text in (query.text, data.documents[document].whole)]
        + [number]
        for number, data in enumerate(datasets)
        for query in data.train
        for document in query.relevant
    ]
    if len(rows) < 2:
        raise InputError(f"{len(rows)} pairs are left for training; an encoder needs at least 2, so add more")
    queries, documents, topics = np.array(rows).T
    bags, once = Bags.of(texts), np.ones(len(rows))
    return list(texts), Pairs(
        bags=bags, queries=queries, documents=documents, groups=queries, topics=topics, repeats=once
    )


def _word_spread(pairs: Pairs) -> Ints:
    """How many pairs have each word, where pairs that share a document, or a query, count as one.

    A secret in one document stays rare however many queries lead to it, and the other way round.
    """
    both = pairs.bags.select(np.concatenate([pairs.queries, pairs.documents]))
    return np.minimum(both.spread(np.tile(pairs.queries, 2)), both.spread(np.tile(pairs.documents, 2)))


def _check_start(start: Encoder, plan: EncoderPlan, budget: int) -> None:
    schema = start.schema
    for name, found, fits in (
        ("budget", f"{start.nbytes:,} learned bytes", start.nbytes <= budget),
        ("precision", f"{schema.words.dtype} tables", plan.precision in (None, schema.words.dtype)),
        ("width", f"width {schema.meaning_width}", plan.width in (None, schema.meaning_width)),
    ):
        plan.require(name, fits, f"one that suits the starting model, which has {found}; or pass --from none")
