"""A gate's plan."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from formats.gate import MAX_DEPTH, MAX_HELPER_DEPTH
from trainer.job.plan import OneOrMore, Plan

FeatureSet = Literal["names", "all"]


def _share(budget: float) -> float:
    if not 0 < budget <= 1:
        raise ValueError(f"is {budget:g}; expected a share above 0 and at most 1, such as 0.3")
    return budget


class GatePlan(Plan):
    """docs/gate.md describes each field."""

    call_budget: Annotated[float, AfterValidator(_share)] = 0.3
    top_ten_credit: float = Field(default=2.0, ge=0, le=1000)
    depths: OneOrMore[Annotated[int, Field(ge=1, le=MAX_DEPTH)]] = (1, 2, 3, 4)
    leaf_sizes: OneOrMore[Annotated[int, Field(ge=1, le=1_000_000)]] = (16, 64)
    feature_sets: OneOrMore[FeatureSet] = ("names", "all")
    interleave: bool = False
    helper_depth: int = Field(default=100, ge=2, le=MAX_HELPER_DEPTH)
