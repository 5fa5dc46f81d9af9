"""The settings of an n-gram job."""

from dataclasses import dataclass

from formats.container import MAX_FILE_BYTES
from trainer.job.plan import Plan

MIN_BUDGET = 5000
MIN_NEURAL_BUDGET = 700_000


@dataclass(frozen=True, kw_only=True)
class NgramPlan(Plan):
    budget: int = MAX_FILE_BYTES
    held_out_bytes: int = 1_000_000  # or `validation_share` of the text, if that is less
    concentration: float | None = None  # one for every order, instead of fitted factors
    log: bool = False
    min_count: int = 5
    neural: bool = False
    neural_steps: int = 2000  # of 1,024 bytes each

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(
            "budget", MIN_BUDGET <= self.budget <= MAX_FILE_BYTES, f"{MIN_BUDGET:,} to {MAX_FILE_BYTES:,}"
        )
        self.require("held_out_bytes", 1 <= self.held_out_bytes <= 20_000_000, "1 to 20,000,000")
        self.require(
            "concentration", self.concentration is None or 0.01 <= self.concentration <= 200, "0.01 to 200"
        )
        self.require("min_count", self.min_count >= 1, "1 or more")
        self.require("neural_steps", 1 <= self.neural_steps <= 1_000_000, "1 to 1,000,000")
        if self.neural:
            self.require("log", not self.log, "false, as a neural base is for plain text")
            self.require(
                "budget", self.budget >= MIN_NEURAL_BUDGET, f"{MIN_NEURAL_BUDGET:,} or more for a neural base"
            )
