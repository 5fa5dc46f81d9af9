"""A user's list of labels: lines of text, a table, or JSON."""

import re
from collections import Counter
from typing import Any

from formats.errors import brief
from formats.files import FilePath
from runtime.tables import AS_SAVED, Row, TableOptions, read_rows

LABEL = {"label": ("title", "name", "text")}
OTHER_COLUMNS = {
    "id": ("key",),
    "aliases": ("alias", "keywords", "synonyms"),
    "context": ("description", "text", "summary"),
}


def read_items(path: FilePath, options: TableOptions = AS_SAVED) -> list[dict[str, Any]]:
    """Items for a `LabelIndex`. Without an id a label is its own, numbered if other rows have it too."""
    items: list[dict[str, Any]] = []
    seen: set[tuple[object, ...]] = set()
    uses: Counter[str] = Counter()
    for row in read_rows(path, LABEL, OTHER_COLUMNS, options):
        given_id, label, aliases, context = fields = (
            row.text("id"),
            row.text("label"),
            _aliases(row),
            row.text("context"),
        )
        if not label and any(fields):
            raise row.refusal("the label is blank; fill it in or delete the row")
        if not label or fields in seen:
            continue
        seen.add(fields)
        item_id = given_id or label
        while item_id in uses:
            if given_id:
                raise row.refusal(f"the id {brief(item_id)} is already used; expected a unique one")
            uses[label] += 1
            item_id = f"{label} ({uses[label]})"
        uses[item_id] = 1
        items.append({"id": item_id, "label": label, "aliases": aliases, "context": context})
    return items


def _aliases(row: Row) -> tuple[str, ...]:
    aliases = row.cells.get("aliases")
    if not isinstance(aliases, list):
        aliases = re.split(r"[,;|\n]", row.text("aliases"))
    elif not all(isinstance(alias, str) for alias in aliases):
        raise row.refusal(f"aliases is {brief(aliases)}; expected a list of strings")
    return tuple(filter(None, map(str.strip, aliases)))
