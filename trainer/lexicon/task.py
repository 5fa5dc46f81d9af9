"""A lexicon's share of the training job."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial

from pydantic import field_validator

from formats.errors import InputError
from formats.lexicon import is_language_name
from runtime.lexicon.model import Lexicon
from runtime.loading import resolve
from trainer.job.checks import BUNDLED
from trainer.job.plan import Plan, digest_of
from trainer.job.task import Body, Candidate, Check, Scores, Task
from trainer.lexicon.corpus import SentencePair, sentence_pairs
from trainer.lexicon.entries import FILLERS
from trainer.lexicon.evidence import stem_of
from trainer.lexicon.fitting import fit, languages_of
from trainer.lexicon.reading import Translations

TEST_SHARE = 0.1
# Held-out texts may lose this much to the starting lexicon, if there are enough of them to tell.
TOLERANCE, ENOUGH_ROWS = 0.05, 30
MAX_JUDGED_ROWS = 2000
GLOSSARY = {
    "taught": "How closely the lexicon's words match the English of texts that it learned from, as a cosine.",
    "held out": "The same for texts that it has not seen.",
}

Row = tuple[str, SentencePair]  # a language, and a pair in it


class LexiconPlan(Plan):
    """docs/lexicon.md describes each field."""

    language: str | None = None

    @field_validator("language")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not is_language_name(name):
            raise ValueError("is not a language's name; expected one such as ko, or en for jargon")
        return name and name.lower().partition("-")[0]


class LexiconTask(Task):
    """A term that occurs once cannot be held out and also learned, so what ships is fitted on every row.

    :param keeps_test_set: keep a test split out of even that fit.
    """

    kind = "lexicon"
    metric = "taught"
    control = "untranslated"
    glossary = GLOSSARY
    plan: LexiconPlan
    start: Lexicon | None

    def __init__(
        self,
        plan: LexiconPlan,
        files: Sequence[Translations],
        start: Lexicon | None,
        *,
        keeps_test_set: bool = False,
    ) -> None:
        self.plan, self.start = plan, start
        rows: dict[Row, None] = {}
        for file in files:
            pairs, named = sentence_pairs(file.messages), plan.language or file.language
            rows |= dict.fromkeys(
                zip([named] * len(pairs) if named else languages_of(pairs, start), pairs, strict=True)
            )
        if len(rows) <= keeps_test_set:
            raise InputError(
                f"found {len(rows)} translations that have words and are at most a sentence long; add more"
            )
        ordered = sorted(rows, key=lambda row: (digest_of([plan.split_seed, row[1].english.decode()]), row))
        tested = math.ceil(TEST_SHARE * len(rows)) * keeps_test_set
        held_out = min(tested + math.ceil(plan.validation_share * len(rows)), len(rows) - 1)
        self._rows = {
            "test": ordered[:tested],
            "dev": ordered[tested:held_out] or ordered[tested:],  # a lone row stands for both
            "shipped": ordered[tested:],
            "train": ordered[held_out:],
        }
        self.data_digest = digest_of(repr(ordered[tested:]))

    def candidates(self, executor: Executor) -> list[Candidate]:
        return [Candidate("aligned words", partial(fit, _by_language(self._rows["train"]), self.start))]

    def judge(self, model: Lexicon, split: str) -> Scores:
        return self._scores(partial(_translated, model), split)

    def controls(self, split: str) -> dict[str, Scores]:
        bundled = self.judge(resolve("lexicon", ["lexicon"]), split)
        return {"untranslated": self._scores(_as_written, split), BUNDLED: bundled}

    def checks(self, model: Lexicon, scores: Scores) -> list[Check]:
        if not self.start or len(self._rows["dev"]) < ENOUGH_ROWS:
            return []
        bar = self.judge(self.start, "dev").figures()["held out"] - TOLERANCE
        return [Check("held out against starting model", scores.figures()["held out"], round(bar, 6))]

    def finish(self, chosen: Candidate, model: Lexicon, executor: Executor) -> Body:
        return executor.submit(fit, _by_language(self._rows["shipped"]), self.start).result().body

    def test_digests(self) -> dict[str, str]:
        return {"translations": digest_of(repr(self._rows["test"]))}

    def _scores(self, english_of: Callable[[bytes], list[tuple[bytes, float]]], split: str) -> Scores:
        held_out, taught = (
            [
                _likeness(english_of(pair.words), pair.english)
                for _, pair in self._rows[name][:MAX_JUDGED_ROWS]
            ]
            for name in (split, "train")
        )
        groups = [pair.english for _, pair in self._rows[split][:MAX_JUDGED_ROWS]]
        return Scores({"held out": held_out}, groups, {"taught": sum(taught) / len(taught)})


def _by_language(rows: Sequence[Row]) -> dict[str, list[SentencePair]]:
    corpora: dict[str, list[SentencePair]] = {}
    for language, pair in rows:
        corpora.setdefault(language, []).append(pair)
    return corpora


def _translated(model: Lexicon, words: bytes) -> list[tuple[bytes, float]]:
    terms = model.translate(words.decode())
    return [target for _, english in terms for target in english] if terms else _as_written(words)


def _as_written(words: bytes) -> list[tuple[bytes, float]]:
    return [(word, 1.0) for word in words.split()]


def _likeness(found: list[tuple[bytes, float]], english: bytes) -> float:
    """The cosine of the weighted stems found and the stems of the true English."""
    weights = {
        stem_of(word): weight for word, weight in sorted(found, key=lambda x: x[1]) if word not in FILLERS
    }
    wanted = {stem_of(word) for word in english.split() if word not in FILLERS}
    shared = sum(weights.get(word, 0.0) for word in sorted(wanted))
    return shared and shared / math.sqrt(len(wanted) * sum(weight**2 for weight in weights.values()))
