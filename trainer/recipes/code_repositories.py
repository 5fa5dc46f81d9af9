"""The repositories that the `code` model's file coefficients are fitted and measured on."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from runtime.model import Model
from runtime.repo.repository import Repository
from trainer.ranker.files import fit_files, listings
from trainer.ranker.listwise import Listing
from trainer.ranker.questions import Question

# Definitions and strings are found by rule, and translations repeat the questions.
FITTED = ("architecture", "semantic", "symbol", "commit", "report")
PENALTY = 2.0


class QuestionSet(NamedTuple):
    repository: str
    name: str
    folder: Path
    questions: list[Question]


def question_sets(repos: Path, trees: Path) -> Iterator[QuestionSet]:
    """:param trees: holds each repository checked out twice, as NAME/revision and NAME/history_revision."""
    for source in sorted(repos.glob("*/source.json")):
        tree = trees / source.parent.name
        root = tree / "revision" / json.loads(source.read_bytes())["root"]
        for name, folder in [
            ("questions", root),
            ("translated", root),
            ("history", tree / "history_revision"),
        ]:
            rows = map(json.loads, source.with_name(f"{name}.jsonl").read_bytes().splitlines())
            yield QuestionSet(source.parent.name, name, folder, list(map(Question.from_row, rows)))


def listings_of(sets: Iterable[QuestionSet], model: Model) -> dict[str, list[Listing]]:
    """By repository."""
    found: dict[str, list[Listing]] = {}
    for one in sets:
        if questions := [question for question in one.questions if question.category in FITTED]:
            found.setdefault(one.repository, []).extend(listings(Repository(one.folder, model), questions))
    return found


def fit_sets(found: Mapping[str, list[Listing]]) -> dict[str, float]:
    return fit_files([listing for some in found.values() for listing in some], {}, PENALTY)[0]
