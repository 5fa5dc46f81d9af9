"""The second stage of the `code` encoder: it learns which functions a bug report leads to.

python -m trainer.recipes.code_tuning pairs commits --from first.riido -o code-encoder.riido
"""

import argparse
import posixpath
import random
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from runtime.encoder.model import Encoder
from runtime.hints.ranker import Ranker
from runtime.loading import load, resolve
from trainer.encoder.bags import Bags, Ints
from trainer.encoder.fitting import Pairs, Schedule
from trainer.encoder.learner import Learner
from trainer.encoder.student import DOCUMENT, QUERY, Floats, Student
from trainer.job import report
from trainer.job.plan import digest_of
from trainer.job.run import run_job
from trainer.recipes.code_commits import read_fixes
from trainer.recipes.code_commits.mining import Fix, Function
from trainer.recipes.code_encoder import CodeEncoderTask, CodePlan
from trainer.recipes.code_sources import SourcedPair, read_pairs

SCHEDULE = Schedule(
    passes=2, batch=128, weight_rate=0.3, damping=15, temperature=0.12, teacher_pull=9, teacher_ranking=0
)
BM25_K1, BM25_B = 1.2, 0.75
_SHARD_TEXTS = 10_000


class TuningPlan(CodePlan):
    """The first stage is the teacher, on a sample of its own pairs, so that it forgets little.

    :ivar replayed: the size of that sample.
    :ivar replay_share: how often a pass uses each of them, as a share of how often the first stage did.
    :ivar negatives: how many of a commit's neighbouring functions join its batch.
    :ivar keyword_offset: what the batch's best BM25 score adds to a cosine.
    :ivar length_offset: what the logarithm of a function's lines adds.
    :ivar file_offset: what lying in a file that the commit changed adds.
    """

    width: int | None = None
    teacher: str | None = None
    rates: tuple[float, ...] = (0.3,)
    schedule: Schedule = SCHEDULE
    replayed: int = 120_000
    replay_share: float = 0.2
    negatives: int = 6
    keyword_offset: float = 0.45
    length_offset: float = 0.07
    file_offset: float = 0.36


@dataclass(frozen=True)
class Offsets:
    """What a search knows without the encoder: keywords, a function's length, and the likely file.

    :ivar log_lines: for each text.
    :ivar first: the first pair that is a commit's. Those before it have only keywords.
    """

    plan: TuningPlan
    pairs: Pairs
    log_lines: Floats
    first: int

    def __call__(self, batch: Ints, documents: Ints) -> Floats:
        pairs, plan = self.pairs, self.plan
        assert pairs.negatives is not None
        scores = bm25(pairs.bags.select(pairs.queries[batch]), pairs.bags.select(documents))
        offsets = plan.keyword_offset * scores / scores.max(axis=1, keepdims=True).clip(1e-9)
        commits = batch[batch >= self.first]
        same_file = np.column_stack([pairs.documents[commits], pairs.negatives[commits]])
        in_file = (same_file[:, :, None] == documents).any(axis=1)
        offsets[batch >= self.first] += (
            plan.length_offset * self.log_lines[documents] + plan.file_offset * in_file
        )
        return np.asarray(offsets)


def bm25(queries: Bags, documents: Bags) -> Floats:
    """Each query's score for each document, where these documents are the whole collection."""
    frequencies, words = documents.spread(), len(documents.words)
    rarities = np.log1p((len(documents) - frequencies[queries.ids] + 0.5) / (frequencies[queries.ids] + 0.5))
    lengths = np.bincount(documents.owners, documents.counts, len(documents))
    saturation = BM25_K1 * (1 - BM25_B + BM25_B * lengths / lengths.mean())[documents.owners]
    asked = rarities * (1 + np.log(queries.counts)), queries.ids, queries.starts
    held = documents.counts / (documents.counts + saturation), documents.ids, documents.starts
    scores = csr_array(asked, (len(queries), words)) @ csr_array(held, (len(documents), words)).T
    return np.asarray(scores.toarray(), np.float32)


class CodeTuningTask(CodeEncoderTask):
    plan: TuningPlan

    def __init__(
        self, plan: TuningPlan, pairs: list[SourcedPair], fixes: Mapping[str, list[Fix]], first: Encoder
    ) -> None:
        super().__init__(plan, random.Random(plan.seeds[0]).sample(pairs, min(len(pairs), plan.replayed)))
        self._fixes, self._first = fixes, first
        self.data_digest = digest_of([self.data_digest, zlib.crc32(first.schema.words.data), fixes])

    def prepare(self, generator: np.random.Generator) -> tuple[Student, Pairs]:
        student = Student.unpack(self._first)
        # With a weight of its own, a word can become lighter in code without its row being rounded anew.
        student.shape = replace(student.shape, weighted=(DOCUMENT, QUERY))
        texts: dict[str, int] = {}
        rows, shares = zip(*self._rows(texts), strict=True)
        groups, topics, queries, documents, *negatives = np.array(rows).T
        old = self._training_pairs(texts)
        start = len(old.bags) - len(texts)
        targets, target_rows = _vectors(student, old)
        neighbours = np.stack(negatives, axis=1)
        pairs = Pairs(
            bags=old.bags,
            queries=np.append(old.queries, start + queries),
            documents=np.append(old.documents, start + documents),
            groups=np.append(old.groups, old.groups.max() + 1 + groups),
            topics=np.append(old.topics, old.topics.max() + 1 + topics),
            repeats=np.append(self.plan.replay_share * old.repeats, shares),
            targets=targets,
            target_rows=target_rows,
            negatives=np.pad(
                np.where(neighbours < 0, -1, start + neighbours),
                [(len(old.queries), 0), (0, 0)],
                constant_values=-1,
            ),
        )
        log_lines = np.pad(np.log([max(text.count("\n"), 1) for text in texts], dtype=np.float32), (start, 0))
        return student, replace(pairs, offsets=Offsets(self.plan, pairs, log_lines, len(old.queries)))

    def _rows(self, texts: dict[str, int]) -> Iterator[tuple[list[int], float]]:
        """Each pair's commit, repository, query, document and negatives, and its share of the commit.

        :param texts: is filled with the texts, and their numbers.
        """
        generator, count = random.Random(self.plan.seeds[0]), self.plan.negatives
        fixes = ((topic, fix) for topic, found in enumerate(self._fixes.values()) for fix in found)
        for group, (topic, fix) in enumerate(fixes):
            for query in (queries := _queries(fix)):
                for function in fix.edited:
                    wrong = generator.sample(fix.neighbours, min(len(fix.neighbours), count))
                    shown = [query, *map(_as_indexed, [function, *wrong])]
                    numbers = [texts.setdefault(text, len(texts)) for text in shown]
                    yield (
                        [group, topic, *numbers] + [-1] * (count - len(wrong)),
                        1 / len(queries) / len(fix.edited),
                    )


def _queries(fix: Fix) -> list[str]:
    """As a report's title, as its text, and as a text with an example."""
    text = f"{fix.subject}\n{fix.body}\n{fix.notes}"
    return [fix.subject, text, f"{text}\n{fix.tests}"]


def _as_indexed(function: Function) -> str:
    return f"{function.text}\n{posixpath.splitext(function.path)[0]}"


def _vectors(student: Student, pairs: Pairs) -> tuple[NDArray[np.float16], Ints]:
    """The student's vectors for the texts of these pairs, and each text's row of them, or -1."""
    learner, vectors = Learner(student, pairs.bags), []
    queries, documents = np.unique(pairs.queries), np.unique(pairs.documents)
    for texts in (queries, documents):
        for shard in np.array_split(texts, len(texts) // _SHARD_TEXTS + 1):
            forward = learner.forward(pairs.bags.select(shard), len(shard) if texts is queries else 0)
            vectors.append(forward.vectors.astype(np.float16))
    rows = np.full(len(pairs.bags), -1)
    rows[np.append(queries, documents)] = np.arange(len(queries) + len(documents))
    return np.concatenate(vectors), rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="the folder that trainer.recipes.code_sources wrote")
    parser.add_argument("commits", type=Path, help="the folder that trainer.recipes.code_commits wrote")
    parser.add_argument("--from", dest="first", required=True, help="the code_encoder recipe's file")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--plan", type=Path, help="settings in place of the bundled model's")
    arguments = parser.parse_args()
    first = Ranker.serving(resolve(load(arguments.first, unverified=True), ["ranker", "encoder"])).encoder
    if first is None:
        parser.error(f"{arguments.first} has no encoder")
    plan = TuningPlan.read(arguments.plan)
    task = CodeTuningTask(plan, read_pairs(arguments.pairs), read_fixes(arguments.commits), first)
    print(report.summary(run_job(task, arguments.output, None).report))


if __name__ == "__main__":
    main()
