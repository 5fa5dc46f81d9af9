"""Train the bundled label models: python -m trainer.recipes.label_models data/labels pairs -o FOLDER"""

import argparse
import random
import zlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from runtime.encoder.model import Encoder
from runtime.folders import cache_folder
from trainer.data.dataset import Document
from trainer.encoder.bags import Ints, hashes_of
from trainer.encoder.cutoff import calibrate
from trainer.encoder.fitting import Pairs, Schedule, fit
from trainer.encoder.packing import as_encoder, pack
from trainer.encoder.start import Projection, fit_grams
from trainer.encoder.student import DOCUMENT, QUERY, Floats, Shape, Student
from trainer.encoder.teacher import Teacher
from trainer.job import report
from trainer.job.plan import Plan, digest_of
from trainer.job.run import run_job
from trainer.job.task import Candidate, Check, Fitted, Scores, Task
from trainer.menu import judging
from trainer.menu.examples import Example, Menu, query_vectors
from trainer.menu.no_match import make_up
from trainer.menu.typos import variants
from trainer.recipes.label_corpus import Corpus, prepare
from trainer.recipes.label_sources import code_jargon, gather
from trainer.recipes.label_sources.readers import Entry

PROJECTED_PAIRS = 20_000
# The cutoff lets this share of this many unrelated words, and as many sentences, have a suggestion.
ANSWERED, NO_MATCH = 0.05, 1000


class Recipe(Plan):
    """How one model is made.

    :ivar topics: each topic's share of the pairs.
    :ivar wordings: the shares of the queries that are clean, misspelt and worded as a request.
    :ivar balance: the first length of a word's meaning, where its spelling has length 1.
    :ivar gram_norm: the length of an unknown word's meaning.
    :ivar meaning_scale: what all meanings are multiplied by at the end, to favour spelling.
    :ivar meaning_gain: what label search multiplies them by again, since it has a speller of its own.
    """

    budget: int
    shape: Shape
    topics: dict[str, float]
    wordings: tuple[float, float, float]
    pairs: int
    schedule: Schedule
    rate: float
    balance: float
    gram_norm: float = 1.0
    straight_through: float = 0.0
    meaning_scale: float = 1.0
    meaning_gain: float = 1.0


_TIED: dict[str, Any] = {"weighted": (DOCUMENT, QUERY), "tied": True}
_SOFTWARE = {"icon": 3.0, "interface": 3.0, "program": 1.0}
RECIPES = {
    "labels": Recipe(
        budget=3_950_000,
        shape=Shape(meaning_width=224, sketch_width=32, grams=14_000, **_TIED),
        topics=_SOFTWARE | {"manual": 1, "word": 2, "sentence": 1.5, "chat": 0.2, "vocabulary": 2},
        wordings=(0.7, 0.1, 0.2),
        pairs=600_000,
        schedule=Schedule(
            passes=1, batch=384, weight_rate=0.15, dropout=0, teacher_pull=40, teacher_ranking=10
        ),
        rate=0.45,
        balance=3.0,
        gram_norm=2.5,
        straight_through=0.3,
    ),
    # Nearly all bytes go to the character table. With word rows, a typo of a word that has one would be
    # nearer to its plural that has none.
    "labels-32k": Recipe(
        budget=32_768,
        shape=Shape(precision="int8", meaning_width=24, sketch_width=232, grams=1230, **_TIED),
        topics=_SOFTWARE | {"manual": 2, "sentence": 0.5, "chat": 0.1},
        wordings=(0.8, 0.1, 0.1),
        pairs=300_000,
        schedule=Schedule(
            passes=1, batch=384, weight_rate=0.06, dropout=0, teacher_pull=0, teacher_ranking=20
        ),
        rate=0.4,
        balance=0.8,
        meaning_scale=0.7,
        meaning_gain=2.0,
    ),
}


def distil(corpus: Corpus, recipe: Recipe, teacher: Teacher) -> tuple[Student, list[float]]:
    generator, shape = np.random.default_rng(0), recipe.shape
    pairs = corpus.sample(recipe.topics, recipe.wordings, recipe.pairs, generator)
    texts = np.concatenate([pairs.queries[:PROJECTED_PAIRS], pairs.documents[:PROJECTED_PAIRS]])
    sample = corpus.targets[texts % len(corpus.targets)]
    targets = Projection(teacher, sample, shape.meaning_width, generator)(corpus.targets)
    if recipe.schedule.teacher_pull:  # Otherwise the teacher ranks with all of its columns.
        pairs = replace(pairs, targets=targets)

    words = [word.encode() for word in corpus.words]
    known = _vocabulary(corpus, pairs, shape.words_within(recipe.budget))
    hashes = hashes_of(words[number] for number in known)
    student = Student.random(shape, hashes, generator)
    student.words[student.rows_of(hashes)] = recipe.balance * targets[known]
    student.gram_norm = recipe.gram_norm
    spelt = _vocabulary(corpus, pairs, len(known) + 2 * shape.grams)
    fit_grams(student, [words[number] for number in spelt], targets[spelt])

    student, curve = fit(
        student, pairs, recipe.schedule, 0, rate=recipe.rate, straight_through=recipe.straight_through
    )
    return student.scaled(recipe.meaning_scale), curve


def _vocabulary(corpus: Corpus, pairs: Pairs, room: int) -> Ints:
    """The numbers of the commonest words: in the sources or, if few are wanted, in the pairs."""
    count, bags = len(corpus.words), corpus.bags
    if room > count / 2:
        return np.arange(min(room, count))
    # Roots favour a word that many topics use over one that a single topic repeats.
    topics = pairs.topics // 2
    uses = np.sum(
        [np.cbrt(bags.select(pairs.documents[topics == topic]).spread()) for topic in np.unique(topics)],
        axis=0,
    )
    return np.argsort(-uses[bags.ids[bags.starts[:count]]], kind="stable")[:room]


class LabelTask(Task):
    """One bundled model. It is validated on icons that it never saw, each found by its keywords."""

    kind = "encoder"
    metric = judging.OVERALL
    compression_level = 19
    plan: Recipe

    def __init__(self, recipe: Recipe, entries: Sequence[Entry], corpus: Corpus, teacher: Teacher) -> None:
        self.plan = recipe
        self.data_digest = digest_of([teacher.digest, entries])
        self._entries, self._corpus, self._teacher = entries, corpus, teacher
        icons = [entry for entry in entries if is_held_out(entry)]
        self._menu = Menu.of({icon.label: Document(icon.label) for icon in icons})
        answers = defaultdict(set)
        for icon in icons:
            for keyword in icon.keywords:
                answers[keyword].add(self._menu.numbers[icon.label])
        self._examples = [Example(keyword, tuple(sorted(found))) for keyword, found in answers.items()]

    def candidates(self, executor: Executor) -> list[Candidate]:
        return [Candidate("distilled", self._fit)]

    def judge(self, model: Encoder, split: str) -> Scores:
        labels = self._menu.labels
        misspelt = variants(labels, range(len(labels)), 4, 0)
        return judging.judge(model, self._menu, self._examples, {judging.SPELLING: misspelt})

    def controls(self, split: str) -> dict[str, Scores]:
        return {}

    def checks(self, model: Encoder, scores: Scores) -> list[Check]:
        return [Check("learned bytes", model.nbytes, self.plan.budget, at_least=False)]

    def _fit(self) -> Fitted:
        student, curve = distil(self._corpus, self.plan, self._teacher)
        gain = self.plan.meaning_gain
        cosines = unrelated_cosines(as_encoder(pack(student.scaled(gain))), self._entries)
        return Fitted(pack(student) | calibrate(cosines, ANSWERED) | {"meaning_gain": gain}, curve)


def is_held_out(entry: Entry) -> bool:
    return entry.topic == "icon" and zlib.crc32(entry.label.encode()) % 40 == 0


def unrelated_cosines(encoder: Encoder, entries: Sequence[Entry]) -> Floats:
    """Of queries that are not about software, and the labels of programs and their interfaces."""
    rng = random.Random(0)
    software = (
        entry for entry in entries if entry.topic in ("interface", "program") and entry.label.count(" ") < 5
    )
    menu = Menu.of({entry.label: Document(entry.label) for entry in software})
    lone_words = make_up(menu, [Example("word")], None, NO_MATCH, 0)
    sentences = rng.sample([Example(entry.label) for entry in entries if entry.topic == "sentence"], NO_MATCH)
    return query_vectors(encoder, lone_words + sentences) @ encoder.encode(menu.texts).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evaluation_sets", type=Path, help="BEIR folders whose judgements are left out")
    parser.add_argument("code_pairs", type=Path, help="the folder that trainer.recipes.code_sources wrote")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a folder for the models and reports"
    )
    parser.add_argument("--models", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--cache", type=Path, default=cache_folder("sources"))
    arguments = parser.parse_args()
    entries = gather(arguments.evaluation_sets, arguments.cache) + code_jargon(arguments.code_pairs)
    teacher = Teacher()
    corpus = prepare([entry for entry in entries if not is_held_out(entry)], teacher)
    for name in arguments.models:
        outcome = run_job(
            LabelTask(RECIPES[name], entries, corpus, teacher), arguments.output / f"{name}.riido", None
        )
        print(report.summary(outcome.report))
        print(f"\nPin {outcome.path} in runtime/models/__init__.py: {outcome.report['sha256']}\n")


if __name__ == "__main__":
    main()
