"""The plan for fitting an encoder to pairs, and the shape that suits a budget."""

from typing import Annotated, Literal

from pydantic import Field

from formats.container import MAX_FILE_BYTES
from formats.encoder import MAX_WIDTH, WIDTH_STEP
from trainer.encoder.fitting import Schedule
from trainer.encoder.student import DOCUMENT, QUERY, Precision, Shape
from trainer.job.plan import OneOrMore, Plan, Seed

Rounding = Literal["after", "straight_through"]
MAX_BUDGET = MAX_FILE_BYTES - 100_000
Budget = Annotated[int, Field(ge=4096, le=MAX_BUDGET)]

DEFAULT_BUDGET = 4_000_000
# Up to this budget, tables are int8 and spelling is left to the sketch, which costs no bytes.
SMALL_BUDGET = 65_536
GRAM_SHARE = 0.2
MAX_GRAMS = 16_384


class EncoderPlan(Plan):
    """docs/encoder.md describes each field."""

    budget: Budget | None = None
    precision: Precision | None = None
    width: int | None = Field(default=None, gt=0, le=MAX_WIDTH, multiple_of=WIDTH_STEP)
    teacher: str | None = None
    min_word_spread: int = Field(default=5, ge=1)
    rates: OneOrMore[Annotated[float, Field(gt=0, le=10)]] = (0.1, 0.3)
    roundings: OneOrMore[Rounding] = ("after",)
    seeds: OneOrMore[Seed] = (1729,)
    schedule: Schedule = Schedule()

    def fresh_shape(self) -> Shape:
        """The shape of a model that starts from nothing."""
        budget = self.budget or DEFAULT_BUDGET
        if budget <= SMALL_BUDGET:
            width = self.width or 24
            return Shape(
                precision=self.precision or "int8",
                meaning_width=width,
                sketch_width=min(MAX_WIDTH - width, 104),
                weighted=(DOCUMENT, QUERY),
                positions=32,
                repeats=4,
            )
        width = self.width or (256 if budget >= DEFAULT_BUDGET // 8 else 128)
        precision = self.precision or "ternary"
        rows = Shape(precision=precision, meaning_width=width).words_within(budget)
        grams = min(int(GRAM_SHARE * rows), MAX_GRAMS)
        return Shape(precision=precision, meaning_width=width, grams=grams, positions=128, repeats=8)
