"""Plans: a job's settings, each with a good default, read from TOML and hashed before fitting."""

import hashlib
import json
import tomllib
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from formats.errors import InputError, brief
from formats.files import FilePath
from runtime.tables import read_text

Item = TypeVar("Item")

Number = Annotated[float, Field(ge=-1e9, le=1e9)]
Positive = Annotated[float, Field(gt=0, le=1e9)]
Share = Annotated[float, Field(ge=0, le=1)]
Seed = Annotated[int, Field(ge=0)]
# A list, or one value in its place.
Several = Annotated[
    tuple[Item, ...],
    BeforeValidator(lambda given: (*given,) if isinstance(given, list | tuple) else (given,)),
]
OneOrMore = Annotated[Several[Item], Field(min_length=1)]


class Settings(BaseModel):
    """A plan, or a table in one."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid", defer_build=True)

    def __getstate__(self) -> dict[Any, Any]:
        # A step is found by its pickled arguments, and a set's order differs between processes.
        return super().__getstate__() | {"__pydantic_fields_set__": set()}


class PlanChecks(Settings):
    """The checks that a plan adds, mostly by metric. docs/training.md describes each field."""

    floors: dict[str, Number] = {}
    ceilings: dict[str, Number] = {}
    control: str | None = None
    margins: dict[str, Number] = {}
    previous: str | None = None
    tolerances: dict[str, Number] = {}
    max_bytes: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _tolerances_need_previous(self) -> Self:
        if self.tolerances and not self.previous:
            raise ValueError("has tolerances but no previous model; name one as `previous`")
        return self


class Plan(Settings):
    """What every kind's plan has. A kind adds its own fields."""

    split_seed: int = 0
    validation_share: float = Field(default=0.2, gt=0, lt=1)
    primary: str | None = None
    primary_seed: int | None = None
    checks: PlanChecks = PlanChecks()

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InputError(_problem(type(self), error)) from None

    @classmethod
    def read(cls, path: FilePath | None, **overrides: object) -> Self:
        """A plan from its file, if any. Overrides come from flags, where None means not given."""
        text = read_text(path) if path else ""
        try:
            fields = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the plan {path} is not valid TOML: {error}") from None
        if "gates" in fields and "checks" not in fields:  # the table's other documented name
            fields["checks"] = fields.pop("gates")
        return cls(**fields | {name: value for name, value in overrides.items() if value is not None})

    @property
    def digest(self) -> str:
        return digest_of(self.model_dump())

    def has_room_for(self, learned_bytes: int, file_bytes: int) -> bool:
        """Whether a model of this size is within `checks.max_bytes`, and the `budget` of a kind with one."""
        budget = getattr(self, "budget", None) or learned_bytes
        return learned_bytes <= budget and file_bytes <= (self.checks.max_bytes or file_bytes)

    def require(self, field: str, holds: bool, expected: str) -> None:
        """For a condition that depends on more than the plan."""
        if not holds:
            raise InputError(f"plan.{field} is {brief(getattr(self, field))}; expected {expected}")


def digest_of(value: object) -> str:
    """The SHA-256 of plain values, whatever their layout was in a file."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _problem(table: Any, error: ValidationError) -> str:
    fault = error.errors()[0]
    path = [part for part in fault["loc"] if isinstance(part, str)]
    name = ".".join(["plan", *path])
    if fault["type"] == "value_error":
        return f"{name} {fault['ctx']['error']}"
    if fault["type"] == "extra_forbidden":
        for part in path[:-1]:
            table = table.model_fields[part].annotation
        known = ", ".join(table.model_fields)
        return f"{name.rpartition('.')[0]} has an unknown field {brief(path[-1])}; expected any of {known}"
    is_table = fault["type"] in ("dict_type", "model_type")
    expected = "expected a table" if is_table else fault["msg"].replace("Input should be", "it should be")
    return f"{name} is {brief(fault['input'])}; {expected}"
