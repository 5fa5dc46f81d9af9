"""Strict, bounded reading of msgpack maps."""

from __future__ import annotations

import math

import msgpack

from formats.errors import FormatError, brief
from formats.tensor import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Sequence
    from typing import Any

MAX_ITEMS = 256
MAX_CONTAINERS = 10_000
MAX_NOTE_DEPTH = 8


def unpack_map(raw: bytes | memoryview, name: str) -> Fields:
    """Parse one small map. Nesting multiplies the per-container limits, so containers are counted too."""
    containers = 0

    def counted(container: object) -> object:
        nonlocal containers
        containers += 1
        if containers > MAX_CONTAINERS:
            raise ValueError(f"more than {MAX_CONTAINERS} maps and lists")
        return container

    def without_duplicates(given: Iterable[tuple[object, object]]) -> object:
        pairs = list(given)  # msgpack's pure-Python form gives a generator
        mapping = dict(pairs)
        if len(mapping) != len(pairs):
            raise ValueError("a duplicate key")
        return counted(mapping)

    def refuse_extension(code: int, data: bytes) -> None:
        raise ValueError("an extension type")

    try:
        value = msgpack.unpackb(
            raw,
            object_pairs_hook=without_duplicates,
            list_hook=counted,
            ext_hook=refuse_extension,
            max_array_len=MAX_ITEMS,
            max_map_len=MAX_ITEMS,
            max_ext_len=0,
        )
    except ValueError as error:
        raise FormatError(f"{name} is not valid msgpack: {str(error) or type(error).__name__}") from None
    return Fields(value, name)


class Fields:
    """A map read field by field, with exact types. `finish` refuses any field that nobody asked for."""

    def __init__(self, value: object, name: str) -> None:
        if type(value) is not dict:
            raise FormatError(f"{name} is {type(value).__name__}; expected a map")
        self._unread = dict(value)
        self._children: list[Fields] = []
        self._name = name

    def __contains__(self, key: str) -> bool:
        return key in self._unread

    def keys(self) -> list[str]:
        """The unread fields that are named by text."""
        return [key for key in self._unread if type(key) is str]

    def take(self, key: str, kind: type) -> Any:
        if key not in self._unread:
            raise FormatError(f"{self._name} has no field {key!r}")
        value = self._unread.pop(key)
        if type(value) is not kind:
            raise self.refusal(key, type(value).__name__, kind.__name__)
        return value

    def integer(self, key: str, low: int, high: int) -> int:
        return int(self._within(key, self.take(key, int), low, high))

    def number(self, key: str, low: float = -1e30, high: float = 1e30) -> float:
        return float(self._within(key, self.take(key, float), low, high))

    def flag(self, key: str) -> bool:
        return bool(self.take(key, bool))

    def text(self, key: str, choices: Collection[str] | None = None) -> str:
        value: str = self.take(key, str)
        if choices is not None and value not in choices:
            raise self.refusal(key, brief(value), "one of " + ", ".join(choices))
        return value

    def texts(self, key: str) -> list[str]:
        values: list[str] = self.take(key, list)
        if any(type(value) is not str for value in values):
            raise self.refusal(key, "a mixed list", "a list of text")
        return values

    def map(self, key: str) -> Fields:
        self._children.append(Fields(self.take(key, dict), f"{self._name}.{key}"))
        return self._children[-1]

    def named_numbers(self, key: str) -> dict[str, float]:
        """An optional map of coefficients, by the name of their feature."""
        if key not in self:
            return {}
        numbers = self.map(key)
        return {name: numbers.number(name, -1e6, 1e6) for name in numbers.keys()}  # noqa: SIM118

    def tensor(self, key: str, dtypes: str | Collection[str], shape: Sequence[int | None]) -> Tensor:
        """A tensor of one of `dtypes`. None in `shape` stands for any size."""
        fields = self.map(key)
        dtype = fields.text("dtype", [dtypes] if isinstance(dtypes, str) else dtypes)
        tensor = Tensor(dtype, fields.take("shape", list), fields.take("data", bytes))
        if len(tensor.shape) != len(shape) or any(
            wanted not in (None, found) for wanted, found in zip(shape, tensor.shape, strict=True)
        ):
            raise self.refusal(key, f"of shape {tensor.shape}", str(tuple(shape)).replace("None", "any"))
        return tensor

    def notes(self, key: str) -> dict[str, Any]:
        """A map of free-form values that JSON could hold."""
        notes: dict[str, Any] = self.take(key, dict)
        if not _is_plain(notes, MAX_NOTE_DEPTH):
            raise self.refusal(key, "not plain", f"text and finite numbers, {MAX_NOTE_DEPTH} levels at most")
        return notes

    def finish(self) -> None:
        if self._unread:
            raise FormatError(f"{self._name} has an unknown field {brief(next(iter(self._unread)))}")
        for child in self._children:
            child.finish()

    def refusal(self, key: str, found: str, expected: str) -> FormatError:
        return FormatError(f"{self._name}.{key} is {found}; expected {expected}")

    def _within(self, key: str, value: Any, low: float, high: float) -> Any:
        if not low <= value <= high:
            raise self.refusal(key, str(value), f"{low} to {high}")
        return value


def _is_plain(value: object, depth: int) -> bool:
    if isinstance(value, dict):
        return all(type(key) is str for key in value) and _is_plain(list(value.values()), depth)
    if isinstance(value, list):
        return depth > 0 and all(_is_plain(item, depth - 1) for item in value)
    if isinstance(value, float):
        return math.isfinite(value)
    return value is None or isinstance(value, str | int)
