"""The settings of an n-gram job."""

from typing import Self

from pydantic import Field, model_validator

from formats.container import MAX_FILE_BYTES
from trainer.job.plan import Plan

MIN_NEURAL_BUDGET = 700_000


class NgramPlan(Plan):
    """docs/ngrams.md describes each field."""

    budget: int = Field(default=MAX_FILE_BYTES, ge=5000, le=MAX_FILE_BYTES)
    held_out_bytes: int = Field(default=1_000_000, ge=1, le=20_000_000)
    concentration: float | None = Field(default=None, ge=0.01, le=200)
    log: bool | None = None
    min_count: int = Field(default=5, ge=1)
    users: bool = True
    neural: bool = False
    neural_steps: int = Field(default=2000, ge=1, le=1_000_000)  # of 1,024 bytes each

    @model_validator(mode="after")
    def _neural_base_fits(self) -> Self:
        if self.neural and (self.log or self.budget < MIN_NEURAL_BUDGET):
            raise ValueError(
                f"has a neural base, which needs plain text and a budget of {MIN_NEURAL_BUDGET:,}"
            )
        return self
