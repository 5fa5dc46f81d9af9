"""Train the bundled label models: python -m trainer.recipes.label_models DATA -o FOLDER"""

import argparse
import random
import zlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from runtime.encoder.model import Encoder
from runtime.folders import cache_folder
from trainer.data.dataset import Document
from trainer.encoder.bags import Ints, hashes_of
from trainer.encoder.cutoff import EVERYDAY_WORDS
from trainer.encoder.fitting import Pairs, Schedule, fit
from trainer.encoder.packing import as_encoder, pack
from trainer.encoder.start import Projection, fit_grams
from trainer.encoder.student import DOCUMENT, QUERY, Shape, Student
from trainer.encoder.teacher import Teacher
from trainer.job import report
from trainer.job.plan import Plan, digest_of
from trainer.job.run import run_job
from trainer.job.task import Body, Candidate, Check, Fitted, Scores, Task
from trainer.menu import judging
from trainer.menu.cutoffs import CUTOFF_BYTES, NoMatch, cutoff_fields
from trainer.menu.examples import Example, Menu
from trainer.menu.typos import variants
from trainer.recipes import label_polarity, label_relations
from trainer.recipes.label_corpus import Corpus, prepare
from trainer.recipes.label_polarity import Evidence
from trainer.recipes.label_sources import Sources, wordnet
from trainer.recipes.label_sources.readers import Entry

PROJECTED_PAIRS = 20_000
# The share of unrelated queries that get a suggestion, by their length. People mean short ones loosely.
ANSWERED = (0.2, 0.24, 0.2, 0.12, 0.025, 0.01, 0.005)
NO_MATCH_QUERIES, NO_MATCH_MENU = 1000, 600
COMMON_WORDS = 15_000
GAIN_BYTES = 4


class Recipe(Plan):
    """How one model is made.

    :ivar topics: each topic's share of the pairs.
    :ivar wordings: the shares of the queries that are clean, misspelt and worded as a request.
    :ivar balance: the first length of a word's meaning, where its spelling has length 1.
    :ivar gram_norm: the length of an unknown word's meaning.
    :ivar seeds: how many fits to choose from. They differ mainly in how common words are rounded.
    :ivar polarity: whether it tells opposites apart.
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
    seeds: int = 1
    polarity: bool = False
    meaning_scale: float = 1.0
    meaning_gain: float = 1.0


_TIED: dict[str, Any] = {"weighted": (DOCUMENT, QUERY), "tied": True}
_SOFTWARE = {"icon": 3.0, "interface": 4.0, "program": 2.0}
RECIPES = {
    "labels": Recipe(
        budget=3_990_000,
        shape=Shape(meaning_width=192, sketch_width=32, grams=12_000, **_TIED),
        topics=_SOFTWARE | {"manual": 1, "word": 2, "sentence": 1.5, "chat": 0.6, "api": 2, "vocabulary": 2},
        wordings=(0.7, 0.1, 0.2),
        pairs=300_000,
        schedule=Schedule(
            passes=1, batch=384, weight_rate=0.1, dropout=0, teacher_pull=40, teacher_ranking=10
        ),
        rate=0.1,
        balance=6.0,
        gram_norm=5.0,
        straight_through=0.3,
        seeds=5,
        polarity=True,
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


def distil(
    corpus: Corpus, recipe: Recipe, teacher: Teacher, room: int, seed: int
) -> tuple[Student, list[float]]:
    generator, shape = np.random.default_rng(seed), recipe.shape
    pairs = corpus.sample(recipe.topics, recipe.wordings, recipe.pairs, generator)
    texts = np.concatenate([pairs.queries[:PROJECTED_PAIRS], pairs.documents[:PROJECTED_PAIRS]])
    sample = corpus.targets[texts % len(corpus.targets)]
    targets = Projection(teacher, sample, shape.meaning_width, generator)(corpus.targets)
    if recipe.schedule.teacher_pull:  # Otherwise the teacher ranks with all of its columns.
        pairs = replace(pairs, targets=targets)

    words = [word.encode() for word in corpus.words]
    known = _vocabulary(corpus, pairs, room)
    hashes = hashes_of(words[number] for number in known)
    student = Student.random(shape, hashes, generator)
    student.words[student.rows_of(hashes)] = recipe.balance * targets[known]
    student.gram_norm = recipe.gram_norm
    spelt = _vocabulary(corpus, pairs, len(known) + 2 * shape.grams)
    fit_grams(student, [words[number] for number in spelt], targets[spelt])

    student, curve = fit(
        student, pairs, recipe.schedule, seed, rate=recipe.rate, straight_through=recipe.straight_through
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
    metric = judging.MEANING
    glossary = judging.GLOSSARY
    compression_level = 19
    plan: Recipe

    def __init__(
        self, recipe: Recipe, entries: Sequence[Entry], corpus: Corpus, evidence: Evidence, teacher: Teacher
    ) -> None:
        self.plan = recipe
        self.data_digest = digest_of([teacher.digest, entries])
        self._entries, self._corpus, self._evidence, self._teacher = entries, corpus, evidence, teacher
        icons = [entry for entry in entries if is_held_out(entry)]
        self._menu = Menu.of({icon.label: Document(icon.label) for icon in icons})
        answers = defaultdict(set)
        for icon in icons:
            for keyword in icon.keywords:
                answers[keyword].add(self._menu.numbers[icon.label])
        self._examples = [Example(keyword, tuple(sorted(found))) for keyword, found in answers.items()]

    def candidates(self, executor: Executor) -> list[Candidate]:
        return [Candidate("distilled", partial(self._fit, seed), seed) for seed in range(self.plan.seeds)]

    def judge(self, model: Encoder, split: str) -> Scores:
        labels = self._menu.labels
        misspelt = variants(labels, range(len(labels)), 4, 0)
        return judging.judge(model, self._menu, self._examples, {judging.SPELLING: misspelt})

    def controls(self, split: str) -> dict[str, Scores]:
        return {}

    def checks(self, model: Encoder, scores: Scores) -> list[Check]:
        return [Check("learned bytes", model.nbytes, self.plan.budget, at_least=False)]

    def _fit(self, seed: int) -> Fitted:
        recipe, corpus = self.plan, self._corpus
        phrases = label_relations.phrasal_verbs(self._evidence.relations) if recipe.polarity else []
        fixed_bytes = CUTOFF_BYTES + GAIN_BYTES + label_polarity.FIXED_BYTES * recipe.polarity
        word_bytes = label_polarity.WORD_BYTES * recipe.polarity
        room = recipe.shape.words_within(recipe.budget - fixed_bytes, word_bytes)
        student, curve = distil(corpus, recipe, self._teacher, room - len(phrases), seed)
        student = student.with_vocabulary(np.append(student.hashes, hashes_of(map(str.encode, phrases))))
        body = pack(student) | {"meaning_gain": recipe.meaning_gain}
        if recipe.polarity:
            body["polarity"] = label_polarity.learn(student, corpus.words, self._evidence, self._teacher)
        return Fitted(body | calibrated(as_encoder(body), self._entries, corpus.words), curve)


def is_held_out(entry: Entry) -> bool:
    return entry.topic == "icon" and zlib.crc32(entry.label.encode()) % 40 == 0


def calibrated(encoder: Encoder, entries: Sequence[Entry], words: Sequence[str]) -> Body:
    """The cutoffs for queries that are not about software, among labels of programs' interfaces."""
    rng, common = random.Random(0), set(words[:COMMON_WORDS])

    def some(count: int, topics: Sequence[str], lengths: range) -> list[str]:
        labels = (entry.label for entry in entries if entry.topic in topics)
        fitting = {
            label for label in labels if len(label.split()) in lengths and common >= set(label.split())
        }
        return rng.sample(sorted(fitting), min(count, len(fitting)))

    menu = Menu.of({label: Document(label) for label in some(NO_MATCH_MENU, ["interface"], range(1, 4))})
    queries = [*EVERYDAY_WORDS, *some(NO_MATCH_QUERIES, ["word"], range(2, 4))]
    queries += some(2 * NO_MATCH_QUERIES, ["sentence", "chat"], range(3, 12))
    unrelated = [
        Example(query) for query in queries if not any(f" {name} " in f" {query} " for name in menu.labels)
    ]
    return cutoff_fields(encoder, menu, [NoMatch(unrelated, ANSWERED)])


def gather_evidence(sources: Sources, entries: Sequence[Entry]) -> Evidence:
    files = sources.files("wordnet-base", wordnet.FILES)
    relations = wordnet.relations(files)
    relations["translation"] = label_relations.paraphrases(sources.translations(), relations)
    relations["alternative"] = label_relations.alternatives(entries)
    return Evidence(relations, wordnet.noun_shares(files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has labels/ and text/translations/")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for models and reports")
    parser.add_argument("--models", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--cache", type=Path, default=cache_folder("sources"))
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    sources, teacher = Sources(arguments.data / "text" / "translations", arguments.cache), Teacher()
    entries = sources.entries(arguments.data / "labels")
    corpus = prepare([entry for entry in entries if not is_held_out(entry)], teacher)
    evidence = gather_evidence(sources, entries)
    for name in arguments.models:
        task = LabelTask(RECIPES[name], entries, corpus, evidence, teacher)
        outcome = run_job(task, arguments.output / f"{name}.riido", None)
        print(report.summary(outcome.report), end=f"\n\nWrote {outcome.path}\n\n")


if __name__ == "__main__":
    main()
