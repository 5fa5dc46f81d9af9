"""The first stage of the bundled `code` model's encoder, from the pairs that `code_sources` gathers.

python -m trainer.recipes.code_encoder pairs -o first.riido
"""

import argparse
import random
import zlib
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from trainer.data.dataset import Dataset, Document, JudgedQuery
from trainer.encoder.bags import Bags, Ints
from trainer.encoder.fitting import Pairs, Schedule
from trainer.encoder.plan import EncoderPlan, Rounding
from trainer.encoder.start import Projection, fresh_student
from trainer.encoder.student import Shape, Student
from trainer.encoder.task import EncoderTask
from trainer.encoder.teacher import DEFAULT_TEACHER
from trainer.job import report
from trainer.job.plan import digest_of
from trainer.job.run import run_job
from trainer.recipes.code_queries import LIBRARY_KINDS, as_search, without_name
from trainer.recipes.code_sources import SourcedPair, read_pairs

CODE_CHARACTERS = 1500
DOC_CHARACTERS = 400
SNIPPET_CHARACTERS = 160
HELD_OUT_FILES = 100  # one in this many
SCHEDULE = Schedule(passes=2, teacher_pull=10.0, teacher_ranking=1.5)


class CodePlan(EncoderPlan):
    """The teacher is slow, so it reads only the library pairs and the more general half of the rest.

    :ivar taught: the most pairs of that half that it reads in one language.
    :ivar code_words: the size of the vocabulary, before the teacher's whole words are added.
    :ivar snippets: how many short pieces of Python the teacher reads too.
    :ivar language_repeats: how often a pass uses a pair in these languages; once in any other.
    """

    budget: int | None = 7_800_000
    width: int | None = 384
    teacher: str | None = DEFAULT_TEACHER
    rates: tuple[float, ...] = (0.27,)
    roundings: tuple[Rounding, ...] = ("straight_through",)
    schedule: Schedule = SCHEDULE
    grams: int = 8192
    code_words: int = 38_000
    taught: int = 65_000
    snippets: int = 28_000
    search_share: float = 0.55
    name_share: float = 0.22
    library_repeats: float = 2.0
    language_repeats: dict[str, float] = Field(default={"python": 1.5, "go": 2.0})


class Views(NamedTuple):
    """The ways in which one pair is shown."""

    sentence: str
    search: str
    code: str
    name: str
    nameless: str  # the code with its doc text, and without its name

    @classmethod
    def of(cls, pair: SourcedPair, generator: random.Random) -> "Views":
        name = pair.name
        sentence, code = without_name(pair.query, name), pair.code[:CODE_CHARACTERS]
        signature, _, body = code.partition("\n")
        nameless = f"{signature}\n{pair.doc[:DOC_CHARACTERS]}\n{body}".replace(name, " ") if name else ""
        return cls(sentence, as_search(sentence, pair, generator), code, name, nameless)


SENTENCE, SEARCH, CODE, NAME, NAMELESS = range(len(Views._fields))


class CodeEncoderTask(EncoderTask):
    plan: CodePlan

    def __init__(self, plan: CodePlan, pairs: list[SourcedPair]) -> None:
        super().__init__(plan, [_validation([pair for pair in pairs if _is_held_out(pair)])], None)
        self._pairs = [pair for pair in pairs if not _is_held_out(pair)]
        self._packages = np.unique([pair.package for pair in self._pairs], return_inverse=True)[1]
        self._languages = np.array([pair.language for pair in self._pairs])
        self._shows_library = np.array([pair.kind in LIBRARY_KINDS for pair in self._pairs])
        self.data_digest = digest_of([self.data_digest, self._pairs])

    def prepare(self, generator: np.random.Generator) -> tuple[Student, Pairs]:
        assert self._teacher and self.plan.width
        whole = Bags.of(f"{pair.query} {pair.code}" for pair in self._pairs)
        packages = whole.spread(self._packages)
        training = self._training_pairs()
        texts, target_rows = self._for_teacher(self._taught(whole, packages))
        vectors = self._teacher.embed(texts)
        projection = Projection(self._teacher, vectors[::5], self.plan.width, generator)
        training = replace(training, targets=projection(vectors).astype(np.float16), target_rows=target_rows)

        # Words that many packages use are worth more than those that one package repeats.
        best = np.argsort(-np.sqrt(whole.spread()) * packages, kind="stable")[: self.plan.code_words]
        english = [word.encode() for word in self._teacher.whole_words() if word.isalpha()]
        words = list(dict.fromkeys([*(whole.words[word] for word in best), *english]))
        shape = Shape(meaning_width=self.plan.width, grams=self.plan.grams, positions=128, repeats=8)
        return fresh_student(shape, words, whole, projection, generator), training

    def _training_pairs(self, more_texts: Iterable[str] = ()) -> Pairs:
        """Text `pair * 5 + view` of the bags is that view of that pair. `more_texts` follow those."""
        generator = random.Random(self.plan.seeds[0])
        views = (text for pair in self._pairs for text in Views.of(pair, generator))
        bags = Bags.of(chain(views, more_texts))
        texts = np.arange(len(self._pairs) * len(Views._fields)).reshape(len(self._pairs), -1)
        by_name = self.plan.name_share * (bags.lengths[texts[:, NAME]] > 1)
        shares = [
            (1 - by_name) * (1 - self.plan.search_share),
            (1 - by_name) * self.plan.search_share,
            by_name,
        ]
        repeats = np.where(self._shows_library, self.plan.library_repeats, 1.0)
        repeats *= [self.plan.language_repeats.get(pair.language, 1.0) for pair in self._pairs]
        return Pairs(
            bags=bags,
            queries=texts[:, [SENTENCE, SEARCH, NAME]].ravel(),
            documents=texts[:, [CODE, CODE, NAMELESS]].ravel(),
            groups=np.repeat(np.arange(len(texts)), len(shares)),
            topics=np.repeat(self._packages, len(shares)),
            repeats=(np.stack(shares, axis=1) * repeats[:, None]).ravel(),
        )

    def _taught(self, whole: Bags, packages: Ints) -> Ints:
        """The pairs that the teacher reads, those whose words the most packages use first."""
        breadth = np.bincount(whole.owners, np.log(packages)[whole.ids], len(whole)) / whole.lengths.clip(1)
        order = np.argsort(-breadth, kind="stable")
        languages = self._languages[order]
        chosen = self._shows_library[order]
        for language in np.unique(languages):
            places = np.flatnonzero(languages == language)
            chosen[places[: min(len(places) // 2, self.plan.taught)]] = True
        return np.asarray(order[chosen])

    def _for_teacher(self, taught: Ints) -> tuple[list[str], NDArray[np.int64]]:
        """What the teacher reads, and for each view the text whose vector it should get."""
        python = taught[self._languages[taught] == "python"]
        short = [pair for pair in python if len(self._pairs[pair].code) <= SNIPPET_CHARACTERS]
        del short[self.plan.snippets :]
        rows = np.full((len(self._pairs), len(Views._fields)), -1)
        rows[taught] = np.arange(len(taught))[:, None]
        rows[short, CODE] = len(taught) + np.arange(len(short))
        return [self._pairs[pair].query for pair in taught] + [
            self._pairs[pair].code for pair in short
        ], rows.ravel()


def _is_held_out(pair: SourcedPair) -> bool:
    file = pair.package + pair.place.rpartition(":")[0]
    return pair.kind == "function" and zlib.crc32(file.encode()) % HELD_OUT_FILES == 0


def _validation(pairs: list[SourcedPair]) -> Dataset:
    documents = {str(number): Document("", pair.code) for number, pair in enumerate(pairs)}
    queries = [
        JudgedQuery(without_name(pair.query, pair.name), (str(number),)) for number, pair in enumerate(pairs)
    ]
    return Dataset("held-out files", documents, [], queries)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="the folder that trainer.recipes.code_sources wrote")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--plan", type=Path, help="settings in place of the bundled model's")
    arguments = parser.parse_args()
    task = CodeEncoderTask(CodePlan.read(arguments.plan), read_pairs(arguments.pairs))
    print(report.summary(run_job(task, arguments.output, None).report))


if __name__ == "__main__":
    main()
