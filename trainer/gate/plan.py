"""A gate's plan."""

from typing import Annotated, Literal

from pydantic import Field

from formats.gate import MAX_DEPTH, MAX_HELPER_DEPTH
from trainer.job.plan import OneOrMore, Plan

FeatureSet = Literal["names", "all"]


class GatePlan(Plan):
    """docs/gate.md describes each field."""

    call_budget: float = Field(default=0.3, gt=0, le=1)
    top_ten_credit: float = Field(default=2.0, ge=0, le=1000)
    depths: OneOrMore[Annotated[int, Field(ge=1, le=MAX_DEPTH)]] = (1, 2, 3, 4)
    leaf_sizes: OneOrMore[Annotated[int, Field(ge=1, le=1_000_000)]] = (16, 64)
    feature_sets: OneOrMore[FeatureSet] = ("names", "all")
    interleave: bool = False
    helper_depth: int = Field(default=100, ge=2, le=MAX_HELPER_DEPTH)
