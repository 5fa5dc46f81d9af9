"""A gate's plan."""

from dataclasses import dataclass
from typing import Literal

from formats.gate import MAX_DEPTH, MAX_HELPER_DEPTH
from trainer.job.plan import Plan

FeatureSet = Literal["names", "all"]


@dataclass(frozen=True, kw_only=True)
class GatePlan(Plan):
    """docs/gate.md describes each field."""

    call_budget: float = 0.3
    top_ten_credit: float = 2.0
    depths: tuple[int, ...] = (1, 2, 3, 4)
    leaf_sizes: tuple[int, ...] = (16, 64)
    feature_sets: tuple[FeatureSet, ...] = ("names", "all")
    interleave: bool = False
    helper_depth: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("call_budget", 0 < self.call_budget <= 1, "a share above 0 and at most 1, such as 0.3")
        self.require("top_ten_credit", 0 <= self.top_ten_credit <= 1000, "0 to 1,000 pages")
        depths_fit = bool(self.depths) and all(1 <= depth <= MAX_DEPTH for depth in self.depths)
        self.require("depths", depths_fit, f"one or more depths from 1 to {MAX_DEPTH}")
        sizes_fit = bool(self.leaf_sizes) and all(1 <= size <= 1_000_000 for size in self.leaf_sizes)
        self.require("leaf_sizes", sizes_fit, "one or more sizes from 1 to 1,000,000")
        self.require("feature_sets", bool(self.feature_sets), "names, all, or both")
        self.require("helper_depth", 2 <= self.helper_depth <= MAX_HELPER_DEPTH, "2 to 1,000,000")
