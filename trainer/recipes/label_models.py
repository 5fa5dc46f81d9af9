"""Train the bundled label models: python -m trainer.recipes.label_models data/labels pairs -o FOLDER"""

import argparse
import random
import zlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import platformdirs

from formats.fields import Fields
from runtime.encoder.features_kernel import word_hash
from runtime.encoder.model import Encoder
from trainer.data.dataset import Document
from trainer.encoder.fitting import Lessons, Schedule, fit
from trainer.encoder.packing import pack
from trainer.encoder.start import Projection, fit_grams
from trainer.encoder.student import DOCUMENT, QUERY, Floats, Shape, Student
from trainer.encoder.teacher import Teacher
from trainer.job import report
from trainer.job.plan import Plan, digest_of
from trainer.job.run import run_job
from trainer.job.task import Candidate, Check, Fitted, Scores, Task
from trainer.menu import judging
from trainer.menu.cutoff import calibrate
from trainer.menu.examples import Example, Menu, query_vectors
from trainer.menu.no_match import make_up
from trainer.menu.typos import variants
from trainer.recipes.label_lessons import Material, prepare
from trainer.recipes.label_sources import code_jargon, gather
from trainer.recipes.label_sources.readers import Entry

STRAYS = 1000
ANSWERED = 0.05


@dataclass(frozen=True, kw_only=True)
class Recipe(Plan):
    """How one model is made.

    :ivar topics: each topic's share of the pairs.
    :ivar wordings: the shares of the queries that are clean, misspelt and worded as a request.
    :ivar balance: the first length of a word's meaning, where its spelling has length 1.
    :ivar gram_norm: the same for a word that has no row.
    """

    budget: int
    shape: Shape
    topics: dict[str, float]
    wordings: tuple[float, float, float]
    pairs: int
    schedule: Schedule
    rate: float
    balance: float
    gram_norm: float
    straight_through: float = 0.3


RECIPES = {
    "labels": Recipe(
        budget=3_950_000,
        shape=Shape(meaning_width=224, sketch_width=32, grams=14_000, weighted=(DOCUMENT, QUERY)),
        topics={
            "icon": 3,
            "interface": 3,
            "program": 1,
            "word": 2,
            "sentence": 1,
            "manual": 0.2,
            "chat": 0.2,
            "vocabulary": 2,
        },
        wordings=(0.7, 0.1, 0.2),
        pairs=460_000,
        schedule=Schedule(
            passes=1, batch=384, weight_rate=0.2, dropout=0, teacher_pull=15, teacher_ranking=5
        ),
        rate=0.6,
        balance=3.0,
        gram_norm=2.5,
    ),
    "labels-32k": Recipe(
        budget=32_768,
        shape=Shape(precision="int8", meaning_width=24, sketch_width=232, weighted=(DOCUMENT, QUERY)),
        topics={"icon": 3, "interface": 3, "program": 1, "manual": 0.3, "sentence": 0.5},
        wordings=(0.6, 0.3, 0.1),
        pairs=300_000,
        schedule=Schedule(passes=1, batch=384, dropout=0, teacher_pull=0, teacher_ranking=5),
        rate=0.3,
        balance=1.0,
        gram_norm=0.5,
        straight_through=0.0,
    ),
}


def distil(material: Material, recipe: Recipe, teacher: Teacher) -> tuple[Student, list[float]]:
    generator, shape = np.random.default_rng(0), recipe.shape
    lessons = material.lessons(recipe.topics, recipe.wordings, recipe.pairs, generator)
    sample = np.concatenate([lessons.queries[:20_000] % len(material.targets), lessons.documents[:20_000]])
    targets = Projection(teacher, material.targets[sample], shape.meaning_width, generator)(material.targets)
    known = _vocabulary(material, lessons, shape.words_within(recipe.budget))
    words = [word.encode() for word in material.words]
    hashes = np.array([word_hash(words[number]) for number in known], np.uint32)
    student = Student.random(shape, hashes, generator)
    student.words[student.rows_of(hashes)] = recipe.balance * targets[known]
    student.gram_norm = recipe.gram_norm
    fit_grams(student, words, targets[: len(words)])
    if recipe.schedule.teacher_pull:
        lessons = replace(lessons, targets=targets)
    curve = fit(
        student,
        lessons,
        recipe.schedule,
        generator,
        rate=recipe.rate,
        straight_through=recipe.straight_through,
        tied_weights=True,
    )
    return student, curve


def _vocabulary(material: Material, lessons: Lessons, room: int) -> np.ndarray:
    """Which words get a row: the commonest in the sources or, if few fit, in the lessons."""
    if room > len(material.words) / 2:
        return np.arange(min(room, len(material.words)))
    bags = material.bags
    uses = bags.select(np.concatenate([lessons.queries, lessons.documents])).spread()
    return np.argsort(-uses[bags.ids[bags.starts[: len(material.words)]]], kind="stable")[:room]


class LabelTask(Task):
    """One bundled model. It is validated on icons that it never saw, each found by its keywords."""

    kind = "encoder"
    metric = judging.OVERALL
    compression_level = 19
    plan: Recipe

    def __init__(
        self, recipe: Recipe, entries: Sequence[Entry], material: Material, teacher: Teacher
    ) -> None:
        self.plan = recipe
        self.data_digest = digest_of([teacher.digest, entries])
        self._entries, self._material, self._teacher = entries, material, teacher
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
        student, curve = distil(self._material, self.plan, self._teacher)
        body = pack(student)
        return Fitted(
            body | calibrate(unrelated_cosines(Encoder(Fields(body, "encoder")), self._entries), ANSWERED),
            curve,
        )


def is_held_out(entry: Entry) -> bool:
    return entry.topic == "icon" and zlib.crc32(entry.label.encode()) % 40 == 0


def unrelated_cosines(encoder: Encoder, entries: Sequence[Entry]) -> Floats:
    """Of queries that are not about software, and the labels of programs and their interfaces."""
    rng = random.Random(0)
    software = (
        entry for entry in entries if entry.topic in ("interface", "program") and entry.label.count(" ") < 5
    )
    menu = Menu.of({entry.label: Document(entry.label) for entry in software})
    lone_words = make_up(menu, [Example("word")], None, STRAYS, 0)
    sentences = rng.sample([Example(entry.label) for entry in entries if entry.topic == "sentence"], STRAYS)
    return query_vectors(encoder, lone_words + sentences) @ encoder.encode(menu.texts).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("evaluation_sets", type=Path, help="BEIR folders whose judgements are left out")
    parser.add_argument("code_pairs", type=Path, help="the folder that trainer.recipes.code_sources wrote")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a folder for the models and reports"
    )
    parser.add_argument("--models", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--cache", type=Path, default=platformdirs.user_cache_path("riido") / "sources")
    arguments = parser.parse_args()
    entries = gather(arguments.evaluation_sets, arguments.cache) + code_jargon(arguments.code_pairs)
    teacher = Teacher()
    material = prepare([entry for entry in entries if not is_held_out(entry)], teacher)
    for name in arguments.models:
        outcome = run_job(
            LabelTask(RECIPES[name], entries, material, teacher), arguments.output / f"{name}.riido", None
        )
        print(report.summary(outcome.report))
        print(f"\nPin {outcome.path} in runtime/models/__init__.py: {outcome.report['sha256']}\n")


if __name__ == "__main__":
    main()
