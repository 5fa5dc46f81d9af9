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

    def __init__(self, figure, passes=True, bundled=0.5, rows=40):
        self.start, self._figure, self._passes = runtime.load("labels-32k"), figure, passes
        self._bundled, self._rows = bundled, rows

    def candidates(self, executor):
        return [Candidate("rate 1", lambda: Fitted(self.start.to_map() | {"cutoff": 0.125}, [3, 2, 1]))]

    def judge(self, model, split):
        figure = self._figure if model.to_map()["cutoff"] == 0.125 else 0.5
        curves = {"cutoff": {"cutoff": [0, 1], "found": [1, 0], "false": [1, 0.5]}}
        return Scores({"top-1": [figure] * self._rows}, range(self._rows), {"cutoff": 0.25}, curves)

    def controls(self, split):
        return {BUNDLED: Scores({"top-1": [self._bundled] * self._rows}, range(self._rows), {"cutoff": 0.25})}

    def checks(self, model, scores):
        fails = not self._passes and scores.figures()["top-1"] != 0.5
        return [Check("coverage", 0.1 if fails else 0.9, 0.4, note="widened from 0.5")]


def outcome_of(task, folder, **options):
    summary = report.summary(run_job(task, folder / "a.riido", None, **options).report)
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
    assert why in page.partition("<h2>")[0] and "verdict no" in page


def test_the_headline_the_verdict_and_the_chart_have_one_measure(tmp_path):
    lines, page = outcome_of(Scripted(0.625), tmp_path)
    assert lines[:2] == [
        "Ship it: it beats the bundled model by more than chance.",
        "On 40 validation rows that it was not trained on, top-1 is 0.625, against 0.500 for the bundled "
        "model: +0.125 [+0.125, +0.125].",
    ]
    top = page.partition("<h2>")[0]
    assert "verdict yes" in top and "<span>0.625</span>" in top and "starting model" not in top
    for text in ("How often it is right.", "Widened from 0.5", "chosen: 0.25", "share of queries"):
        assert text in page


@pytest.mark.parametrize(
    ("settings", "headline"),
    [({"rows": 4}, "There are too few rows to tell"), ({"bundled": 0.75}, "Use it only where the bundled")],
)
def test_a_doubtful_gain_is_not_green(tmp_path, settings, headline):
    lines, page = outcome_of(Scripted(0.625, **settings), tmp_path)
    assert lines[0].startswith(headline) and "verdict unsure" in page


def test_a_model_from_nothing_must_equal_what_the_user_has(tmp_path):
    task = Scripted(0.25)
    fitted = task.candidates(None)[0].fit()
    task.candidates = lambda _: [Candidate("rate 1", lambda: fitted)]
    baseline, task.start = task.start, None
    summary = run_job(task, tmp_path / "a.riido", None, baseline=baseline).report
    assert summary["verdict"][0].startswith('Not signed: the model failed the check "top-1 against bundled')
    assert not (tmp_path / "a.riido").exists()


def test_figures_of_another_fit_than_the_shipped_one_say_so(tmp_path):
    task = Scripted(0.625)
    assert report.REFITTED_NOTE not in "".join(outcome_of(task, tmp_path)[0])
    task.finish = lambda chosen, model, executor: model.to_map() | {"cutoff_growth": 0.5}
    assert report.REFITTED_NOTE in "".join(outcome_of(task, tmp_path)[0])
