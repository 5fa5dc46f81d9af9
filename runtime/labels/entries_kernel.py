"""The items that a `LabelIndex` takes, checked and in one shape."""

from collections.abc import Iterable, Mapping
from typing import Any

from formats.errors import InputError, brief

Item = str | Mapping[str, Any]
Entry = tuple[str, tuple[str, ...], str]  # label, aliases, context

MAX_CHARACTERS = 100_000
FIELDS = frozenset(("id", "label", "aliases", "context"))


def entries_by_id(items: Iterable[Item] | Item) -> dict[str, Entry]:
    """Of items with one id, the last is kept at the place of the first."""
    if isinstance(items, str | Mapping):
        items = [items]
    elif isinstance(items, bytes) or not isinstance(items, Iterable):
        raise InputError(f"the items are {brief(items)}; expected a list of strings or dicts")
    entries = {}
    for item in items:
        item_id, entry = checked_item(item)
        entries[item_id] = entry
    return entries


def checked_item(item: Item) -> tuple[str, Entry]:
    if isinstance(item, str):
        label = _checked_text(item, "label", item)
        return label, (label, (), "")
    if (
        not (type(item) is dict or isinstance(item, Mapping))
        or "label" not in item
        or not FIELDS.issuperset(item)
    ):
        found = f"has the keys {brief(list(item))}" if isinstance(item, Mapping) else f"is {brief(item)}"
        raise InputError(
            f"an item {found}; expected a string, or a dict with label and optionally id, aliases and context"
        )
    label = _checked_text(item["label"], "label", item)
    item_id = _checked_text(item.get("id", label), "id", item)
    aliases = item.get("aliases")
    if aliases is None or (isinstance(aliases, str) and not aliases):
        aliases = ()
    elif isinstance(aliases, str) or not isinstance(aliases, Iterable):
        raise InputError(f"the aliases of {brief(item_id)} are {brief(aliases)}; expected a list of strings")
    else:
        aliases = tuple([_checked_text(alias, "alias", item) for alias in aliases])
    return item_id, (label, aliases, _checked_text(item.get("context") or "", "context", item))


def _checked_text(text: object, field: str, item: Item) -> str:
    if not isinstance(text, str):
        raise InputError(f"the {field} of {brief(item)} is {brief(text)}; expected a string")
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"the {field} of {brief(item)} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
        )
    return text if type(text) is str else str.__str__(text)  # kernels refuse subclasses, such as NumPy's
