"""What callers hand to a `LabelIndex`, checked and in one shape: items, `where` and `boost`."""

from collections.abc import Collection, Iterable, Mapping
from math import inf
from numbers import Integral, Real
from typing import Any

from formats.errors import InputError, brief

Item = str | Mapping[str, Any]
Value = str | float
Fields = tuple[tuple[str, Value], ...]  # a pair for each value
LabelEntry = tuple[str, tuple[str, ...], str, float, Fields]  # label, aliases, context, weight, fields
Where = Mapping[str, Value | Collection[Value]]
Conditions = tuple[tuple[str, tuple[Value, ...]], ...]

MAX_CHARACTERS = LIMIT = 100_000
KEYS = frozenset(("id", "label", "aliases", "context", "weight", "fields"))
PLAIN_VALUES = frozenset((str, int, float, bool))


def entries_by_id(items: Iterable[Item] | Item) -> dict[str, LabelEntry]:
    """Of items with one id, the last is kept at the place of the first."""
    if isinstance(items, str) or isinstance(items, Mapping):  # noqa: SIM101 (Cython would lose an interrupt)
        return dict([_checked_item(items, {})])
    if isinstance(items, bytes) or not isinstance(items, Iterable):
        raise InputError(f"the items are {brief(items)}; expected a list of strings or dicts")
    entries: dict[str, LabelEntry] = {}
    shared: dict[Fields, Fields] = {}
    for position, item in enumerate(items):
        try:
            item_id, entry = _checked_item(item, shared)
        except InputError as error:
            raise InputError(f"item {position} (counting from 0), {brief(item)}: {error}") from None
        entries[item_id] = entry
    return entries


def columns_of(entries: list[LabelEntry]) -> list[Any]:
    """For saving: a list for each part of an entry. Most items have no aliases, and share their fields."""
    numbers: dict[Fields, int] = {}
    labels, aliases, contexts, weights, fields = zip(*entries, strict=True) if entries else [()] * 5
    numbered = [numbers.setdefault(pairs, len(numbers)) for pairs in fields]
    return [labels, [each or None for each in aliases], contexts, weights, numbered, list(numbers)]


def entries_of(columns: list[Any]) -> list[LabelEntry]:
    labels, aliases, contexts, weights, numbered, distinct = columns
    fields = [
        tuple([(_checked_text(name, "field"), _values(name, [value])[0]) for name, value in pairs])
        for pairs in distinct
    ]
    return [
        _checked_entry(label, others, context, weight, fields[number])
        for label, others, context, weight, number in zip(
            labels, aliases, contexts, weights, numbered, strict=True
        )
    ]


def conditions_of(where: Where, role: str = "where") -> Conditions:
    if type(where) is not dict and not isinstance(where, Mapping):
        raise InputError(f"{role} is {brief(where)}; expected a dict from a field's name to its values")
    return tuple(
        [(_checked_text(name, "field's name"), _values(name, values)) for name, values in where.items()]
    )


def checked_boosts(boost: Mapping[str, float]) -> dict[str, float]:
    if not isinstance(boost, Mapping):
        raise InputError(f"boost is {brief(boost)}; expected a dict from ids to numbers")
    return {_checked_text(key, "boosted id"): _checked_factor(by, "boost") for key, by in boost.items()}


def _checked_item(item: Any, shared: dict[Fields, Fields]) -> tuple[str, LabelEntry]:
    if isinstance(item, str):
        label = _checked_text(item, "label")
        return label, (label, (), "", 1.0, ())
    if (
        not (type(item) is dict or isinstance(item, Mapping))
        or "label" not in item
        or not KEYS.issuperset(item)
    ):
        found = f"the keys {brief(list(item))}" if isinstance(item, Mapping) else brief(item)
        raise InputError(
            f"found {found}; expected a string, or a dict with label and optionally id, aliases, context, "
            "weight and fields"
        )
    fields = item.get("fields")
    pairs: Fields = ()
    if fields is not None:
        if type(fields) is dict:
            fields = {name: values for name, values in fields.items() if values is not None}
        pairs = tuple([(name, value) for name, values in conditions_of(fields, "fields") for value in values])
        pairs = shared.setdefault(pairs, pairs)
    entry = _checked_entry(
        item["label"], item.get("aliases"), item.get("context") or "", item.get("weight"), pairs
    )
    return _checked_text(item.get("id", entry[0]), "id"), entry


def _checked_entry(label: Any, aliases: Any, context: Any, weight: Any, pairs: Fields) -> LabelEntry:
    if aliases is None or (isinstance(aliases, str) and not aliases):
        aliases = ()
    elif type(aliases) is not list and (isinstance(aliases, str) or not isinstance(aliases, Iterable)):
        raise InputError(f"the aliases are {brief(aliases)}; expected a list of strings")
    return (
        _checked_text(label, "label"),
        tuple([_checked_text(alias, "alias") for alias in aliases]),
        _checked_text(context, "context"),
        1.0 if weight is None else _checked_factor(weight, "weight"),
        pairs,
    )


def _checked_text(text: object, role: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"the {role} is {brief(text)}; expected a string")
    if len(text) > LIMIT:
        raise InputError(f"the {role} has {len(text):,} characters; the limit is {LIMIT:,}")
    return text if type(text) is str else str.__str__(text)  # kernels refuse subclasses, such as NumPy's


def _checked_factor(number: Any, role: str) -> float:
    is_number = type(number) in (int, float) or (hasattr(number, "__float__") and type(number) is not bool)
    try:
        if is_number and not isinstance(number, str) and 0 <= float(number) < inf:
            return float(number)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"the {role} is {brief(number)}; expected a number from 0")


def _values(name: str, values: Any) -> tuple[Value, ...]:
    if type(values) is str:
        return (values,)
    is_several = (
        isinstance(values, Collection)
        and not isinstance(values, (str, bytes))
        and not isinstance(values, Mapping)
    )
    values = tuple(values) if is_several else (values,)
    return (
        values
        if PLAIN_VALUES.issuperset(map(type, values))
        else tuple([_plain(name, value) for value in values])
    )


def _plain(name: str, value: Any) -> Value:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    raise InputError(f"the field {brief(name)} has {brief(value)}; expected strings, numbers or booleans")
