"""The plan for fitting an encoder to a menu."""

from dataclasses import dataclass

from trainer.encoder.plan import MAX_BUDGET, MIN_BUDGET
from trainer.encoder.student import Precision
from trainer.job.plan import Plan


@dataclass(frozen=True, kw_only=True)
class MenuPlan(Plan):
    """docs/menus.md describes each field."""

    budget: int = 32_768
    precision: Precision = "ternary"
    balances: tuple[float, ...] = (4.0, 1.5, 0.5)
    passes: float = 20
    seed: int = 1729
    min_coverage: float = 0.5
    max_no_match: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("budget", MIN_BUDGET <= self.budget <= MAX_BUDGET, f"{MIN_BUDGET} to {MAX_BUDGET} bytes")
        balanced = bool(self.balances) and all(0.1 <= balance <= 100 for balance in self.balances)
        self.require("balances", balanced, "one or more numbers from 0.1 to 100")
        self.require("passes", 0 < self.passes <= 1000, "above 0, up to 1000")
        self.require("seed", self.seed >= 0, "a whole number from 0")
        for floor in ("min_coverage", "max_no_match"):
            self.require(floor, 0 <= getattr(self, floor) <= 1, "a share from 0 to 1")
