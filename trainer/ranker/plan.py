"""A ranker's plan."""

from typing import Literal

from pydantic import Field

from trainer.job.plan import OneOrMore, Plan, Positive, Seed, Several

Mode = Literal["fp32", "int8", "ternary_ptq", "ternary_ste"]


class RankerPlan(Plan):
    """docs/training.md describes each field."""

    modes: OneOrMore[Mode] = ("fp32", "int8", "ternary_ptq", "ternary_ste")
    objective: Literal["both", "listwise", "pairs"] = "both"
    pair_weight: Positive = 0.25
    weights: Several[Positive] = ()
    length_features: bool = True
    pulls: OneOrMore[Positive] = (0.01, 1.0)
    depth: int = Field(default=60, ge=2, le=10_000)
    seeds: OneOrMore[Seed] = (1729,)
    rates: OneOrMore[Positive] = (0.2,)
    steps: int = Field(default=200, ge=1, le=1_000_000)


class HistoryPlan(Plan):
    """Commit messages are not quite questions, so a fit to them is held close to where it starts."""

    weights: Several[Positive] = ()
    pulls: OneOrMore[Positive] = (10.0, 100.0)
