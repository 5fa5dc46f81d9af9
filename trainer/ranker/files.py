"""Fitting the coefficients that order a repository's files, and the job that does so from its history."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from formats.errors import InputError
from runtime.hints.ranker import FILE_FEATURES, Ranker
from runtime.loading import resolve
from runtime.repo.repository import Repository, file_coefficients
from trainer.data.metrics import rank_metrics
from trainer.job.checks import BUNDLED
from trainer.job.plan import digest_of
from trainer.job.progress import progress
from trainer.job.task import Body, Candidate, Fitted, Scores, Task
from trainer.ranker.listwise import Listing, fit
from trainer.ranker.plan import HistoryPlan
from trainer.ranker.questions import Question, ndcg, ranks_of

HISTORY = "history.jsonl"
BM25 = "BM25 of files"
MAX_COMMITS = 3000  # of each split, the newest


def listings(repository: Repository, questions: Iterable[Question], weight: float = 1.0) -> list[Listing]:
    """A listing for each answer that a search finds. Those of one question share its weight."""
    found = []
    for question in questions:
        paths, features = repository.file_features(question.text)
        rows = np.array(features, np.float64)[: len(paths) * len(FILE_FEATURES)].reshape(
            -1, len(FILE_FEATURES)
        )
        is_right = np.isin(paths, [target.path for target in question.targets])
        for row in rows[is_right]:
            among = np.vstack([row, rows[~is_right]])
            found.append(Listing(among, np.arange(len(among)) == 0, weight / is_right.sum()))
    return found


def fit_files(
    found: Sequence[Listing], prior: Mapping[str, float], penalty: float
) -> tuple[dict[str, float], list[float]]:
    """Coefficients by feature, and the loss after each step."""
    if not found:
        raise InputError("no search finds a file that its commit changed; mine the history again")
    return fit(found, FILE_FEATURES, prior, penalty, forgiveness=0.01)


class History(NamedTuple):
    """What `riido-train mine --history` wrote: the tree's folder, and its commits by split."""

    name: str
    root: str
    splits: dict[str, list[Question]]

    @classmethod
    def read(cls, folder: Path) -> "History":
        splits: dict[str, list[Question]] = {"train": [], "dev": [], "test": []}
        try:
            root = os.fspath(json.loads((folder / "source.json").read_bytes())["root"])
            for row in map(json.loads, filter(bytes.strip, (folder / HISTORY).read_bytes().splitlines())):
                if not row["relevant"]:
                    raise ValueError("a commit has no files")
                text = f"{row['query']}\n\n{row.get('body', '')}".strip()
                splits[row["split"]].append(Question.from_row(row | {"query": text[:10_000]}))
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(
                f"{folder} is not as `mine --history` wrote it ({error!r}); mine it again"
            ) from None
        if not Path(root).is_dir():
            raise InputError(f"{folder} was mined from {root}, which is gone; name its place in source.json")
        if not (splits["train"] and splits["dev"]):
            raise InputError(f"{folder} has too few commits to both fit and validate; mine a longer history")
        return cls(str(folder), root, {name: rows[:MAX_COMMITS] for name, rows in splits.items()})

    def digest(self, *splits: str) -> str:
        return digest_of(
            [
                [one.text, [target.path for target in one.targets]]
                for name in splits
                for one in self.splits[name]
            ]
        )


class Judge:
    """Searches trees for their commits. Models that rank passages alike share an index."""

    def __init__(self, histories: Sequence[History]) -> None:
        self._histories = histories
        self._repositories: dict[str, list[Repository]] = {}

    def repositories(self, model: Ranker) -> list[Repository]:
        key = digest_of([model.coefficients, model.floor, model.encoder and model.encoder.describe()])
        if key not in self._repositories:
            self._repositories[key] = [Repository(history.root, model) for history in self._histories]
        return self._repositories[key]

    def scores(self, model: Ranker, split: str, coefficients: dict[str, float] | None = None) -> Scores:
        if not any(history.splits[split] for history in self._histories):
            raise InputError(f"no commit is in the {split} split; mine a longer history")
        gains, ranks = [], []
        for history, repository in zip(self._histories, self.repositories(model), strict=True):
            repository.file_coefficients = coefficients or file_coefficients(model)
            for question in progress(history.splits[split], "Judging"):
                places = [match[:3] for match in repository.search(question.text)]
                gains.append(ndcg(question.targets, places))
                ranks.append(min(ranks_of(question.targets, places), default=np.inf))
        rows = {name: values for name, values in rank_metrics(ranks).items() if name != "pages"}
        return Scores({"ndcg@10": gains, **rows}, range(len(gains)))

    def controls(self, model: Ranker, split: str) -> dict[str, Scores]:
        bundled = Ranker.serving(resolve("code", ["ranker", "encoder"]))
        return {BUNDLED: self.scores(bundled, split), BM25: self.scores(model, split, {"bm25": 1.0})}


class FileRankerTask(Task):
    """Keeps all of `start` but its file coefficients."""

    kind = "ranker"
    metric = "ndcg@10"
    control = BM25
    compression_level = -5
    glossary = {"ndcg@10": "1 if the files that a commit changed lead the search for its message."}  # noqa: RUF012
    plan: HistoryPlan
    start: Ranker

    def __init__(self, plan: HistoryPlan, histories: Sequence[History], start: Ranker) -> None:
        plan.require("weights", len(plan.weights) in (0, len(histories)), "one for each DATA")
        self.plan, self.start, self._histories, self._judge = plan, start, histories, Judge(histories)
        self.data_digest = digest_of([history.digest("train", "dev") for history in histories])

    def candidates(self, executor: Executor) -> list[Candidate]:
        found, shares = [], self.plan.weights or [1.0] * len(self._histories)
        for history, repository, share in zip(
            self._histories, self._judge.repositories(self.start), shares, strict=True
        ):
            commits = history.splits["train"]
            found += listings(repository, progress(commits, "Features"), share / len(commits))
        fitting = partial(_fitted, self.start.to_map(), found, file_coefficients(self.start))
        return [Candidate(f"files, pull {one:g}", partial(fitting, one)) for one in self.plan.pulls]

    def judge(self, model: Ranker, split: str) -> Scores:
        return self._judge.scores(model, split)

    def controls(self, split: str) -> dict[str, Scores]:
        return self._judge.controls(self.start, split)

    def remarks(self, shipped: Ranker) -> list[str]:
        counts = [
            sum(len(history.splits[split]) for history in self._histories) for split in ("train", "dev")
        ]
        return ["It was fitted to {:,} commits, and validated on {:,} newer ones.".format(*counts)]

    def reserve_digests(self) -> dict[str, str]:
        return {history.name: history.digest("test") for history in self._histories}


def _fitted(body: Body, found: list[Listing], prior: dict[str, float], penalty: float) -> Fitted:
    coefficients, curve = fit_files(found, prior, penalty)
    return Fitted(body | {"files": coefficients}, curve)
