"""The job that fits the order of a repository's passages to its own commits."""

import json
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from formats.errors import InputError
from runtime.hints.ranker import Ranker
from runtime.loading import resolve
from runtime.repo.ranking import Coefficients
from runtime.repo.repository import Repository, coefficients_of
from trainer.data.metrics import rank_metrics
from trainer.job.checks import BUNDLED
from trainer.job.plan import digest_of
from trainer.job.progress import progress
from trainer.job.task import Body, Candidate, Fitted, Scores, Task
from trainer.ranker.plan import HistoryPlan
from trainer.ranker.questions import Question, ndcg, ranks_of
from trainer.ranker.repository_fitting import Observation, fit_repository, observe
from trainer.ranker.revisions import at_revisions

HISTORY = "history.jsonl"
BM25 = "BM25 of files"
MAX_COMMITS = {"train": 1000, "dev": 300, "test": 300}  # the newest. Each costs a checkout and an update.

BY_BM25: Coefficients = {
    "shortlist": {"bm25": 1.0},
    "files": {"bm25": 1.0},
    "functions": {"relative_bm25": 1.0},
    "results": {"file": 1.0, "repeats": -10.0},
}


class MinedHistory(NamedTuple):
    """What `riido-train mine --history` wrote: the tree's folder, and its commits by split."""

    name: str
    root: str
    splits: dict[str, list[Question]]

    @classmethod
    def read(cls, folder: Path) -> "MinedHistory":
        splits: dict[str, list[Question]] = {split: [] for split in MAX_COMMITS}
        try:
            root = os.fspath(json.loads((folder / "source.json").read_bytes())["root"])
            for row in map(json.loads, filter(bytes.strip, (folder / HISTORY).read_bytes().splitlines())):
                if not row["relevant"]:
                    raise ValueError("a commit has no files")
                text = f"{row['query']}\n\n{row.get('body', '')}".strip()
                question = Question.from_row(row | {"query": text[:10_000]})
                # A commit that only adds files has no answer in its parent's tree.
                splits[row["split"]] += [question] * bool(question.edits or not question.revision)
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{folder} is not as `mine --history` wrote it ({error!r}); mine it again"
            ) from None
        if not Path(root).is_dir():
            raise InputError(f"{folder} was mined from {root}, which is gone; name its place in source.json")
        if not (splits["train"] and splits["dev"]):
            raise InputError(f"{folder} has too few commits to both fit and validate; mine a longer history")
        return cls(str(folder), root, {name: rows[: MAX_COMMITS[name]] for name, rows in splits.items()})

    def digest(self, *splits: str) -> str:
        return digest_of(
            [
                [one.text, [target.path for target in one.targets]]
                for name in splits
                for one in self.splits[name]
            ]
        )

    def searches(self, split: str, model: Ranker, title: str) -> Iterable[tuple[Repository, Question]]:
        return progress(
            at_revisions(Path(self.root), self.splits[split], model), title, len(self.splits[split])
        )


def judge(
    histories: Sequence[MinedHistory], model: Ranker, split: str, coefficients: Coefficients | None = None
) -> Scores:
    """Search each commit's parent for its message."""
    gains, ranks = [], []
    for history in histories:
        for repository, question in history.searches(split, model, "Judging"):
            repository.coefficients = coefficients or repository.coefficients
            places = [match[:3] for match in repository.search(question.text)]
            gains.append(ndcg(question.targets, places))
            ranks.append(min(ranks_of(question.targets, places), default=np.inf))
    if not gains:
        raise InputError(f"no commit is in the {split} split; mine a longer history")
    rows = {name: values for name, values in rank_metrics(ranks).items() if name != "pages"}
    return Scores({"ndcg@10": gains, **rows}, range(len(gains)))


def controls(histories: Sequence[MinedHistory], model: Ranker, split: str) -> dict[str, Scores]:
    bundled = Ranker.serving(resolve("code", ["ranker", "encoder"]))
    return {BUNDLED: judge(histories, bundled, split), BM25: judge(histories, model, split, BY_BM25)}


class HistoryTask(Task):
    """Keeps all of `start` but the coefficients that order a repository."""

    kind = "ranker"
    metric = "ndcg@10"
    control = BM25
    compression_level = -5
    glossary = {"ndcg@10": "1 if the functions that a commit changed lead the search for its message."}  # noqa: RUF012
    plan: HistoryPlan
    start: Ranker

    def __init__(self, plan: HistoryPlan, histories: Sequence[MinedHistory], start: Ranker) -> None:
        plan.require("weights", len(plan.weights) in (0, len(histories)), "one for each DATA")
        self.plan, self.start, self._histories = plan, start, histories
        self.data_digest = digest_of([history.digest("train", "dev") for history in histories])

    def candidates(self, executor: Executor) -> list[Candidate]:
        seen, shares = [], self.plan.weights or [1.0] * len(self._histories)
        for history, share in zip(self._histories, shares, strict=True):
            found = [
                one
                for search in history.searches("train", self.start, "Features")
                if (one := observe(*search))
            ]
            seen += [one._replace(weight=share / len(found)) for one in found]
        fitting = partial(_fitted, self.start.to_map(), seen, coefficients_of(self.start))
        return [Candidate(f"files, pull {one:g}", partial(fitting, one)) for one in self.plan.pulls]

    def judge(self, model: Ranker, split: str) -> Scores:
        return judge(self._histories, model, split)

    def controls(self, split: str) -> dict[str, Scores]:
        return controls(self._histories, self.start, split)

    def remarks(self, shipped: Ranker) -> list[str]:
        counts = [
            sum(len(history.splits[split]) for history in self._histories) for split in ("train", "dev")
        ]
        return ["It was fitted to {:,} commits, and validated on {:,} newer ones.".format(*counts)]

    def test_digests(self) -> dict[str, str]:
        return {history.name: history.digest("test") for history in self._histories}


def _fitted(body: Body, seen: list[Observation], start: Coefficients, penalty: float) -> Fitted:
    coefficients, curve = fit_repository(seen, start, start, penalty)
    return Fitted(body | dict(coefficients), curve)
