"""Train the bundled label models: python -m trainer.recipes.label_models DATA -o FOLDER"""

import argparse
import random
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from trainer.encoder.student import DOCUMENT, QUERY, Floats, Shape, Student, unit_rows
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
from trainer.recipes.label_corpus import LabelCorpus, prepare
from trainer.recipes.label_polarity import PolarityEvidence
from trainer.recipes.label_rounding import rounded_together
from trainer.recipes.label_sources import LabelSources, wordnet
from trainer.recipes.label_sources.readers import SourceText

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
    :ivar whitening: from 0, which keeps the teacher's space, to 1, which gives its directions equal spread.
    :ivar seeds: how many fits to choose from. They differ mainly in how common words are rounded.
    :ivar forms: whether inflected forms repeat the rows of their words.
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
    whitening: float = 0.0
    seeds: int = 1
    forms: bool = False
    polarity: bool = False
    meaning_scale: float = 1.0
    meaning_gain: float = 1.0


_TIED: dict[str, Any] = {"weighted": (DOCUMENT, QUERY), "tied": True}
_SOFTWARE = {"icon": 3.0, "interface": 4.0, "program": 2.0}
RECIPES = {
    "labels": Recipe(
        budget=6_500_000,
        shape=Shape(meaning_width=192, sketch_width=32, grams=10_000, **_TIED),
        topics=_SOFTWARE | {"manual": 1, "word": 2, "sentence": 1.5, "chat": 0.6, "api": 2, "vocabulary": 2},
        wordings=(0.7, 0.1, 0.2),
        pairs=300_000,
        schedule=Schedule(
            passes=1, batch=384, weight_rate=0.1, dropout=0, teacher_pull=40, teacher_ranking=10
        ),
        rate=0.1,
        balance=6.0,
        gram_norm=5.0,
        whitening=0.45,
        seeds=3,
        forms=True,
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
        meaning_scale=0.7,  # so that 95% of synthetic typos find their word among 600 others
        meaning_gain=2.0,
    ),
}


def distil(
    corpus: LabelCorpus, recipe: Recipe, teacher: Teacher, room: int, seed: int
) -> tuple[Student, list[float]]:
    generator, shape = np.random.default_rng(seed), recipe.shape
    pairs = corpus.sample(recipe.topics, recipe.wordings, recipe.pairs, generator)
    texts = np.concatenate([pairs.queries[:PROJECTED_PAIRS], pairs.documents[:PROJECTED_PAIRS]])
    sample = texts % len(corpus.targets)
    targets = Projection(teacher, corpus.targets[sample], shape.meaning_width, generator)(corpus.targets)
    targets = _whitened(targets, targets[sample], recipe.whitening)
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

    student, curve = fit(student, pairs, recipe.schedule, seed, rate=recipe.rate)
    if shape.precision == "ternary":
        student = rounded_together(student, student.rows_of(hashes))
    return student.scaled(recipe.meaning_scale), curve


def _whitened(vectors: Floats, sample: Floats, share: float) -> Floats:
    """The teacher's widest directions tell topics apart. Narrowing them leaves more say to the details."""
    variances, axes = np.linalg.eigh(sample.T @ sample)
    return unit_rows(vectors @ (axes * variances ** (-share / 2)) @ axes.T)


def _vocabulary(corpus: LabelCorpus, pairs: Pairs, room: int) -> Ints:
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
        self,
        recipe: Recipe,
        entries: Sequence[SourceText],
        corpus: LabelCorpus,
        evidence: PolarityEvidence,
        teacher: Teacher,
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
        bases = corpus.bases if recipe.forms else {}
        fixed_bytes = CUTOFF_BYTES + GAIN_BYTES + label_polarity.FIXED_BYTES * recipe.polarity
        word_bytes = label_polarity.WORD_BYTES * recipe.polarity
        room = recipe.shape.words_within(recipe.budget - fixed_bytes, word_bytes)
        student, curve = distil(corpus, recipe, self._teacher, room - len(phrases) - len(bases), seed)
        student = _with_rows_for(student, phrases, bases)
        body = pack(student) | {"meaning_gain": recipe.meaning_gain}
        if recipe.polarity:
            body["polarity"] = label_polarity.learn(
                student, corpus.words, bases, self._evidence, self._teacher
            )
        return Fitted(body | calibrated(as_encoder(body), self._entries, corpus.words), curve)


def _with_rows_for(student: Student, phrases: Sequence[str], bases: Mapping[str, str]) -> Student:
    """A phrasal verb gets an empty row, which holds only its polarity, and a form the row of its base."""
    forms, known = hashes_of(map(str.encode, bases)), hashes_of(map(str.encode, bases.values()))
    is_new = (student.rows_of(forms) < 0) & (student.rows_of(known) >= 0)
    forms, known = forms[is_new], known[is_new]
    student = student.with_vocabulary(
        np.concatenate([student.hashes, forms, hashes_of(map(str.encode, phrases))])
    )
    for table in student.words, student.log_weights:
        table[student.rows_of(forms)] = table[student.rows_of(known)]
    return student


def is_held_out(entry: SourceText) -> bool:
    return entry.topic == "icon" and zlib.crc32(entry.label.encode()) % 40 == 0


def calibrated(encoder: Encoder, entries: Sequence[SourceText], words: Sequence[str]) -> Body:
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


def gather_evidence(sources: LabelSources, entries: Sequence[SourceText]) -> PolarityEvidence:
    files = sources.files("wordnet-base", wordnet.FILES)
    relations = wordnet.relations(files)
    relations["translation"] = label_relations.paraphrases(sources.translations(), relations)
    relations["alternative"] = label_relations.alternatives(entries)
    return PolarityEvidence(relations, wordnet.noun_shares(files))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has labels/ and text/translations/")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder for models and reports")
    parser.add_argument("--models", nargs="+", choices=RECIPES, default=list(RECIPES))
    parser.add_argument("--cache", type=Path, default=cache_folder("sources"))
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    sources, teacher = LabelSources(arguments.data / "text" / "translations", arguments.cache), Teacher()
    entries = sources.entries(arguments.data / "labels")
    corpus = prepare([entry for entry in entries if not is_held_out(entry)], sources.dictionary(), teacher)
    evidence = gather_evidence(sources, entries)
    for name in arguments.models:
        task = LabelTask(RECIPES[name], entries, corpus, evidence, teacher)
        outcome = run_job(task, arguments.output / f"{name}.riido", None)
        print(report.summary(outcome.report), end=f"\n\nWrote {outcome.path}\n\n")


if __name__ == "__main__":
    main()
