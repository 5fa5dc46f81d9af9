"""A ranker's plan."""

from dataclasses import dataclass
from typing import Literal

from trainer.job.plan import Plan

Mode = Literal["fp32", "int8", "ternary_ptq", "ternary_ste"]


@dataclass(frozen=True, kw_only=True)
class RankerPlan(Plan):
    """docs/training.md describes each field."""

    modes: tuple[Mode, ...] = ("fp32", "int8", "ternary_ptq", "ternary_ste")
    objective: Literal["both", "listwise", "pairs"] = "both"
    pair_weight: float = 0.25
    weights: tuple[float, ...] = ()
    length_features: bool = True
    pulls: tuple[float, ...] = (0.01, 1.0)
    depth: int = 60
    seeds: tuple[int, ...] = (1729,)
    rates: tuple[float, ...] = (0.2,)
    steps: int = 200

    def __post_init__(self) -> None:
        super().__post_init__()
        for field in ("pulls", "rates"):
            values = getattr(self, field)
            self.require(field, bool(values) and min(values) > 0, "one or more numbers above 0")
        self.require("weights", all(weight > 0 for weight in self.weights), "numbers above 0")
        self.require("modes", bool(self.modes), "at least one mode")
        self.require("seeds", bool(self.seeds) and min(self.seeds) >= 0, "one or more whole numbers from 0")
        self.require("pair_weight", self.pair_weight > 0, "a number above 0")
        self.require("depth", 2 <= self.depth <= 10_000, "2 to 10,000")
        self.require("steps", 1 <= self.steps <= 1_000_000, "1 to 1,000,000")
