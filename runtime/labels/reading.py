"""A user's list of labels: lines of text, a table, or JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from formats.errors import brief
from formats.files import FilePath
from runtime.tables import AS_SAVED, Every, Row, TableOptions, read_rows
from runtime.tables.rows import heading_key

LABEL = {"label": ("title", "name", "text")}
OTHER_COLUMNS = {
    "id": ("key",),
    "aliases": Every(("alias", "keywords", "synonyms")),
    "context": ("description", "text", "summary"),
    "weight": ("popularity",),
}
LIST_SEPARATOR = r"[,;|\n]"
ROLES = (*LABEL, *OTHER_COLUMNS, "fields")


def read_items(
    path: FilePath, options: TableOptions = AS_SAVED, fields: Iterable[str] = ()
) -> list[dict[str, Any]]:
    """Items for a `LabelIndex`. Without an id a label is its own, numbered if other rows have it too.

    :param fields: the headings of the columns to read as fields, beside a JSON `fields` object.
    """
    items: list[dict[str, Any]] = []
    seen: set[tuple[object, ...]] = set()
    uses: Counter[str] = Counter()
    for row in read_rows(path, LABEL, {**OTHER_COLUMNS, "fields": Every(fields)}, options):
        given_id, label, aliases, context, weight, pairs = cells = (
            row.text("id"),
            row.text("label"),
            _aliases(row),
            row.text("context"),
            _weight(row),
            _fields(row),
        )
        if not label and any(cells):
            raise row.refusal("the label is blank; fill it in or delete the row")
        if not label or cells in seen:
            continue
        seen.add(cells)
        item_id = given_id or label
        while item_id in uses:
            if given_id:
                raise row.refusal(f"the id {brief(item_id)} is already used; expected a unique one")
            uses[label] += 1
            item_id = f"{label} ({uses[label]})"
        uses[item_id] = 1
        items.append(
            {
                "id": item_id,
                "label": label,
                "aliases": aliases,
                "context": context,
                "weight": weight,
                "fields": dict(pairs),
            }
        )
    return items


def _weight(row: Row) -> float | None:
    if not row.text("weight"):
        return None
    if row.number("weight") < 0:
        raise row.refusal(f"weight is {row.text('weight')}; expected a number from 0")
    return row.number("weight")


def _fields(row: Row) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """Names are keys and values are text, as a command line gives them. A cell counts whole and in parts."""
    cells = dict(row.cells.get("fields", {}))
    for heading in [heading for heading in cells if isinstance(cells[heading], dict)]:
        cells |= cells.pop(heading)
    return tuple(
        (heading_key(name), tuple(_as_text(value) for value in _values(cell) if value is not None))
        for name, cell in cells.items()
        if cell not in (None, "")
    )


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return (value if isinstance(value, str) else json.dumps(value)).strip()


def _values(cell: object) -> list[Any]:
    if isinstance(cell, str):
        return list(dict.fromkeys([cell, *re.split(LIST_SEPARATOR, cell)]))
    return cell if isinstance(cell, list) else [cell]


def _aliases(row: Row) -> tuple[str, ...]:
    aliases: list[str] = []
    for heading, cell in row.cells.get("aliases", {}).items():
        if isinstance(cell, dict) or (
            isinstance(cell, list) and not all(isinstance(one, str) for one in cell)
        ):
            raise row.refusal(f"{heading} is {brief(cell)}; expected a list of strings")
        aliases += (
            cell if isinstance(cell, list) else re.split(LIST_SEPARATOR, "" if cell is None else str(cell))
        )
    return tuple(filter(None, map(str.strip, aliases)))
