"""The plan for fitting an encoder to pairs, and the shape that suits a budget."""

from dataclasses import dataclass, field
from typing import Literal

from formats.container import MAX_FILE_BYTES
from formats.encoder import MAX_WIDTH, WIDTH_STEP
from trainer.encoder.fitting import Schedule
from trainer.encoder.student import DOCUMENT, QUERY, Precision, Shape
from trainer.job.plan import Plan

Rounding = Literal["after", "straight_through"]

MIN_BUDGET = 4096
MAX_BUDGET = MAX_FILE_BYTES - 100_000
DEFAULT_BUDGET = 4_000_000
# Up to this budget, tables are int8 and spelling is left to the sketch, which costs no bytes.
SMALL_BUDGET = 65_536
GRAM_SHARE = 0.2
MAX_GRAMS = 16_384


@dataclass(frozen=True, kw_only=True)
class EncoderPlan(Plan):
    """docs/encoder.md describes each field."""

    budget: int | None = None
    precision: Precision | None = None
    width: int | None = None
    teacher: str | None = None
    min_word_spread: int = 5
    rates: tuple[float, ...] = (0.1, 0.3)
    roundings: tuple[Rounding, ...] = ("after",)
    seeds: tuple[int, ...] = (1729,)
    schedule: Schedule = field(default_factory=Schedule)

    def __post_init__(self) -> None:
        super().__post_init__()
        budget, width = self.budget, self.width
        self.require(
            "budget",
            budget is None or MIN_BUDGET <= budget <= MAX_BUDGET,
            f"{MIN_BUDGET} to {MAX_BUDGET} bytes",
        )
        fits = width is None or (0 < width <= MAX_WIDTH and width % WIDTH_STEP == 0)
        self.require("width", fits, f"a multiple of {WIDTH_STEP} up to {MAX_WIDTH}")
        self.require("min_word_spread", self.min_word_spread >= 1, "1 or more")
        self.require(
            "rates",
            bool(self.rates) and all(0 < rate <= 10 for rate in self.rates),
            "one or more numbers above 0, up to 10",
        )
        self.require("roundings", bool(self.roundings), "at least one way of rounding")
        self.require("seeds", bool(self.seeds) and min(self.seeds) >= 0, "one or more whole numbers from 0")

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
