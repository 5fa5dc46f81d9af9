"""What a summary and a report say first."""

import pytest

import runtime
from trainer.job import report
from trainer.job.checks import BUNDLED
from trainer.job.plan import Plan
from trainer.job.run import run_job
from trainer.job.task import Candidate, Check, Fitted, Scores, Task


class Scripted(Task):
    """A start that scores 0.5, and one candidate, which is known by its cutoff."""

    kind, metric, data_digest, plan = "encoder", "top-1", "", Plan()
    glossary = {"top-1": "How often it is right."}  # noqa: RUF012

    def __init__(self, figure, passes=True):
        self.start, self._figure, self._passes = runtime.load("labels-32k"), figure, passes

    def candidates(self, executor):
        return [Candidate("rate 1", lambda: Fitted(self.start.to_map() | {"cutoff": 0.125}, [3, 2, 1]))]

    def judge(self, model, split):
        figure = self._figure if model.to_map()["cutoff"] == 0.125 else 0.5
        curves = {"cutoff": {"cutoff": [0, 1], "found": [1, 0], "false": [1, 0.5]}}
        return Scores({"top-1": [figure] * 4}, range(4), {"cutoff": 0.25}, curves)

    def controls(self, split):
        return {BUNDLED: Scores({"top-1": [0.75] * 4}, range(4))}

    def checks(self, model, scores):
        fails = not self._passes and scores.figures()["top-1"] != 0.5
        return [Check("coverage", 0.1 if fails else 0.9, 0.4, note="widened from 0.5")]


def outcome_of(task, folder):
    summary = report.summary(run_job(task, folder / "a.riido", None).report)
    return summary.splitlines(), (folder / "a.report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("figure", "passes", "why"),
    [
        (0.25, True, "scored top-1 0.250 on validation, against its 0.500"),
        (0.9, False, "0.1, needs at least 0.4 (widened from 0.5)"),
    ],
)
def test_a_job_that_gained_nothing_says_so_first_and_why(tmp_path, figure, passes, why):
    lines, page = outcome_of(Scripted(figure, passes), tmp_path)
    assert lines[0].startswith("Training gained nothing") and why in lines[0]
    assert why in page.partition("<h2>")[0] and "passed every check" not in page


def test_the_bundled_model_stands_beside_the_new_one(tmp_path):
    lines, page = outcome_of(Scripted(0.625), tmp_path)
    assert (
        lines[0]
        == "On validation, top-1 is 0.625, against the bundled model's 0.750: -0.125 [-0.125, -0.125]."
    )
    for text in (
        "0.750: -0.125",
        "How often it is right.",
        "Widened from 0.5",
        "chosen: 0.25",
        "share of queries",
    ):
        assert text in page
