"""Plans: a job's settings, each with a good default, read from TOML and hashed before fitting."""

import dataclasses
import hashlib
import json
import tomllib
import types
import typing
from dataclasses import dataclass
from typing import Any, Literal, Self

from formats.errors import InputError, brief
from formats.files import FilePath
from runtime.tables import read_text

MAX_NUMBER = 10**9


@dataclass(frozen=True, kw_only=True)
class Gates:
    """A plan's conditions for signing, mostly by metric. docs/training.md describes each field."""

    floors: dict[str, float] = dataclasses.field(default_factory=dict)
    ceilings: dict[str, float] = dataclasses.field(default_factory=dict)
    control: str | None = None
    margins: dict[str, float] = dataclasses.field(default_factory=dict)
    previous: str | None = None
    tolerances: dict[str, float] = dataclasses.field(default_factory=dict)
    max_bytes: int | None = None

    def __post_init__(self) -> None:
        if self.tolerances and not self.previous:
            raise InputError("plan.gates has tolerances but no previous model; name one as `previous`")
        if self.max_bytes is not None and self.max_bytes < 1:
            raise InputError(f"plan.gates.max_bytes is {self.max_bytes}; expected a size above 0")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What every kind's plan has. A kind adds its own fields, and checks them in `__post_init__`."""

    split_seed: int = 0
    validation_share: float = 0.2
    primary: str | None = None
    primary_seed: int | None = None
    gates: Gates = dataclasses.field(default_factory=Gates)

    def __post_init__(self) -> None:
        self.require("validation_share", 0 < self.validation_share < 1, "above 0 and below 1")

    @classmethod
    def read(cls, path: FilePath | None, **overrides: object) -> Self:
        """A plan from its file, if any. Overrides come from flags, where None means not given."""
        text = read_text(path) if path else ""
        try:
            fields = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"the plan {path} is not valid TOML: {error}") from None
        return _convert(
            fields | {name: value for name, value in overrides.items() if value is not None}, cls, "plan"
        )

    @property
    def digest(self) -> str:
        return digest_of(dataclasses.asdict(self))

    def require(self, field: str, holds: bool, expected: str) -> None:
        if not holds:
            raise InputError(f"plan.{field} is {brief(getattr(self, field))}; expected {expected}")


def digest_of(value: object) -> str:
    """The SHA-256 of plain values, whatever their layout was in a file."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _convert(value: Any, kind: Any, name: str) -> Any:
    """A TOML value as the annotated type: a dataclass, tuple, dict, Literal, optional or scalar."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return _convert(value, arguments[0], name)
    if origin is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_convert(item, arguments[0], name) for item in items)
    if origin is dict and isinstance(value, dict):
        return {key: _convert(item, arguments[1], f"{name}.{key}") for key, item in value.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind) and isinstance(value, dict):
        kinds = typing.get_type_hints(kind)
        if unknown := sorted(value.keys() - kinds.keys()):
            raise InputError(
                f"{name} has an unknown field {unknown[0]!r}; expected any of {', '.join(kinds)}"
            )
        return kind(**{key: _convert(item, kinds[key], f"{name}.{key}") for key, item in value.items()})
    if kind is float and type(value) in (int, float):
        if not abs(value) <= MAX_NUMBER:
            raise InputError(f"{name} is {brief(value)}; expected a number no larger than {MAX_NUMBER:,}")
        return float(value)
    if value in arguments if origin is Literal else type(value) is kind:
        return value
    expected = "one of " + ", ".join(map(str, arguments)) if origin is Literal else kind.__name__
    if origin is dict or dataclasses.is_dataclass(kind):
        expected = "a table"
    raise InputError(f"{name} is {brief(value)}; expected {expected}")
