"""What a kind of model supplies to the job: its fitting and its metrics."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from formats.container import MAX_FILE_BYTES
from runtime.model import Model
from trainer.job.checkpoints import Checkpoints
from trainer.job.plan import Plan

Body = dict[str, Any]


@dataclass(frozen=True)
class Fitted:
    body: Body
    curve: Sequence[float] = ()  # the loss, at even steps through the fit
    folds: Sequence[Body] = ()  # if `body` has seen the validation rows: the same fit without each fold


@dataclass(frozen=True)
class Candidate:
    """One point of a plan's grid. `fit` can be pickled, and gives the same body wherever it runs."""

    name: str
    fit: Callable[[], Fitted]
    seed: int = 0


@dataclass(frozen=True)
class Scores:
    """Metrics of one system on one split.

    :ivar rows: for each metric that is a mean, its value on each row.
    :ivar groups: for each row, a label shared by the rows that are not independent of it.
    :ivar totals: metrics that are not means of rows. An `int` is shown as a count.
    :ivar curves: trade-offs to plot, each as named columns with the horizontal axis first.
    """

    rows: Mapping[str, ArrayLike]
    groups: Sequence[Any]
    totals: Mapping[str, float] = field(default_factory=dict)
    curves: Mapping[str, Mapping[str, Sequence[float]]] = field(default_factory=dict)

    def figures(self) -> dict[str, float]:
        means = {metric: np.mean(np.asarray(values)) for metric, values in self.rows.items()}
        return {
            metric: value if type(value) is int else round(float(value), 6)
            for metric, value in {**means, **self.totals}.items()
        }


@dataclass(frozen=True)
class Check:
    """A condition that a model must meet to be signed."""

    name: str
    value: float
    bound: float
    at_least: bool = True
    note: str = ""  # where the bound comes from, or what to do about a failure
    can_fail: bool = True  # if not, it shows nothing, and is not reported as a pass

    @property
    def outcome(self) -> str:
        """The value beside its bound, to three decimals unless more are needed to tell them apart."""
        if not self.can_fail:
            return f"{round(self.value, 3):,.12g}, but these rows are too few or too hard to fail it"
        decimals = 6 if round(self.value, 3) == round(self.bound, 3) else 3
        value, bound = (f"{round(number, decimals):,.12g}" for number in (self.value, self.bound))
        return f"{value}, needs {'at least' if self.at_least else 'at most'} {bound}"

    @property
    def passed(self) -> bool:
        return self.value >= self.bound if self.at_least else self.value <= self.bound


class Task(ABC):
    """One kind's share of a job, on one plan and its data. A split is "dev" (validation) or "test"."""

    kind: ClassVar[str]

    plan: Plan
    data_digest: str  # of what fitting and choosing read, and nothing of the test set
    metric: str  # what candidates are chosen by
    tie_breakers: Sequence[str] = ()  # and then these, in order
    least_metric: float = 0.0
    higher_is_better: bool = True
    contrary_metrics: Collection[str] = ("pages",)  # those that improve in the other direction
    control: str | None = None  # the control that a model must equal
    start: Model | None = None  # what the user has without this job
    start_competes: bool = True  # whether it is a candidate
    baseline: str | None = None  # the control that the user has without this job, if there is no start
    refits: bool = True  # whether a change that `finish` makes has learned from the validation rows
    max_file_bytes: int = MAX_FILE_BYTES
    compression_level: int = 9
    glossary: Mapping[str, str] = {}  # for the report: what each of the kind's own metrics and controls means
    row_name: str = "rows"
    curve_unit: str = "share of queries"  # what the series of a curve measure, if it has several
    curve_mark: str = "cutoff"  # the figure that says where on its curves a model stands
    checkpoints = Checkpoints()  # the job's, for costly steps that do not go through its executor

    @abstractmethod
    def candidates(self, executor: Executor) -> list[Candidate]:
        """The grid. Work that all candidates share is done here, on `executor` if it divides."""

    @abstractmethod
    def judge(self, model: Any, split: str) -> Scores:
        """Measure a model as the runtime loaded it from its file."""

    @abstractmethod
    def controls(self, split: str) -> dict[str, Scores]:
        """Simple systems on the same rows, and the bundled model if one does this job."""

    def matched_controls(self, scores: Scores, split: str) -> dict[str, Scores]:
        """Controls that are set to spend what the model spent."""
        return {}

    def judge_folds(self, models: Sequence[Any]) -> Scores:
        """Validation for a candidate with `Fitted.folds`: each model on the fold that it has not seen."""
        raise NotImplementedError

    def test_digests(self) -> dict[str, str]:
        """For receipts: each data set's name, and a digest of its test rows alone."""
        return {"this job": self.data_digest}

    def rises(self, metric: str) -> bool:
        """Whether more of a metric is better."""
        return self.higher_is_better != (metric in self.contrary_metrics)

    def allowed_loss(self, scores: Scores, baseline: Scores) -> float:
        """How far below its baseline a model may be on validation, for a gain that this cannot show."""
        return 0.0

    def checks(self, model: Any, scores: Scores) -> list[Check]:
        """The kind's own checks, on validation. A candidate that passes them beats any that does not."""
        return []

    def remarks(self, shipped: Any) -> list[str]:
        """Sentences about the finished model, for the top of its summary. They must quote no row."""
        return []

    def finish(self, chosen: Candidate, model: Any, executor: Executor) -> Body:
        """What ships, where the chosen candidate is completed, or fitted again on all rows."""
        return dict(model.to_map())
