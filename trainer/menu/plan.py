"""The plan for fitting an encoder to a menu."""

from typing import Annotated

from pydantic import Field

from trainer.encoder.plan import Budget
from trainer.encoder.student import Precision
from trainer.job.plan import OneOrMore, Plan, Positive, Seed, Share

# Of a model that is not adapted from another, unless the plan says.
COMPACT_BUDGET = 32_768


class MenuPlan(Plan):
    """docs/menus.md describes each field."""

    budget: Budget | None = None
    l2_penalties: OneOrMore[Positive] = (0.3, 10.0)
    precision: Precision = "ternary"
    balances: OneOrMore[Annotated[float, Field(ge=0.1, le=100)]] = (4.0, 1.5, 0.5)
    passes: float = Field(default=20, gt=0, le=1000)
    seed: Seed = 1729
    min_coverage: Share = 0.0
    max_no_match: Share = 0.1
