"""The questions, commits and issues that `code`'s order of a repository is fitted and measured on."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from runtime.model import Model
from runtime.repo.features import KIND_WORDS
from runtime.repo.kinds import kind_of
from runtime.repo.ranking import Coefficients
from runtime.repo.repository import MAX_QUERY_CHARACTERS, Repository
from trainer.data.mining.history import HistoryMiner
from trainer.ranker.questions import Question
from trainer.ranker.repository_fitting import Observation, fit_repository, observe
from trainer.ranker.revisions import at_revisions
from trainer.recipes.files import json_lines

# What a question of each category counts for. Definitions and strings are found by rule, and translations
# repeat the questions.
WEIGHTS = {
    "architecture": 3,
    "semantic": 3,
    "symbol": 1,
    "commit": 1,
    "report": 1,
    "issue": 2,
    "edit": 0.5,
    "other": 0.25,
}
PENALTY = 3.0
# Some kinds of file are too rare in these sets to say much. The fit starts from what is known of them.
_KIND_PRIOR = {"generated": -3.0, "translation": -4.0} | {
    f"{kind}.{name}": 2.0 for kind in KIND_WORDS for name in ("named", "framing")
}
PRIOR = {"shortlist": _KIND_PRIOR, "files": _KIND_PRIOR}
MAX_ISSUES = 25  # of one repository, so that none outweighs the rest
MINED_COMMITS, KEPT_COMMITS = 500, 40  # of one repository; to source code, and as many to other files


class QuestionSet(NamedTuple):
    repository: str
    name: str
    folder: Path
    questions: list[Question]

    def searches(self, model: Model) -> Iterator[tuple[Repository, Question]]:
        return at_revisions(self.folder, self.questions, model)


def question_sets(repos: Path, trees: Path) -> Iterator[QuestionSet]:
    """:param trees: holds each repository checked out twice, as NAME/revision and NAME/history_revision."""
    for source in sorted(repos.glob("*/source.json")):
        tree, about = trees / source.parent.name, json.loads(source.read_bytes())
        root = tree / "revision" / about["root"]
        for name, folder in [
            ("questions", root),
            ("translated", root),
            ("history", tree / "history_revision"),
        ]:
            rows = json_lines(source.with_name(f"{name}.jsonl"))
            yield QuestionSet(about["github"].lower(), name, folder, list(map(Question.from_row, rows)))


def commit_set(history: QuestionSet) -> QuestionSet:
    """Commits older than a `history` set's, to every kind of file, with the lines that they edited."""
    found: dict[str, list[Question]] = {"edit": [], "other": []}
    for commit in HistoryMiner(str(history.folder), MINED_COMMITS).commits():
        if commit.edits:
            is_code = any(kind_of(path, b"") in ("source", "header") for path in commit.edits)
            category = "edit" if is_code else "other"
            found[category].append(Question(commit.subject, (), category, commit.revision, commit.edits))
    return history._replace(
        name="commits", questions=[one for some in found.values() for one in some[:KEPT_COMMITS]]
    )


def issue_sets(file: Path, clones: Path, most: int | None = MAX_ISSUES) -> Iterator[QuestionSet]:
    """:param clones: holds each repository's clone as OWNER/NAME, in lower case. Any may be absent."""
    issues = defaultdict(list)
    for row in json_lines(file):
        edits = defaultdict(list, row.get("edits", {}))
        for path, _, name in (function.partition(":") for function in row.get("functions", ())):
            edits[path].append(name)
        text = row["text"][:MAX_QUERY_CHARACTERS]
        issues[row["repository"].lower()].append(Question(text, (), "issue", row["revision"], dict(edits)))
    for name, questions in issues.items():
        if (clones / name).is_dir():
            yield QuestionSet(name, "issues", clones / name, list(islice(questions, most)))


def fitted_sets(data: Path, trees: Path, clones: Path) -> list[QuestionSet]:
    """All that may be fitted on. The test split of the issues is not read."""
    questions = list(question_sets(data / "repos", trees))
    commits = [commit_set(one) for one in questions if one.name == "history"]
    return [*questions, *commits, *issue_sets(data / "issues" / "train.jsonl", clones)]


def observations(sets: Iterable[QuestionSet], model: Model) -> dict[str, list[Observation]]:
    """By repository."""
    found = defaultdict(list)
    for one in sets:
        fitted = one._replace(
            questions=[question for question in one.questions if question.category in WEIGHTS]
        )
        for repository, question in fitted.searches(model):
            if seen := observe(repository, question):
                found[one.repository].append(seen._replace(weight=WEIGHTS[question.category]))
    return found


def fit_observed(found: Iterable[list[Observation]], start: Coefficients) -> Coefficients:
    return fit_repository([one for some in found for one in some], start, PRIOR, PENALTY)[0]
