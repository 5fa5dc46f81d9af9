"""The judged searches that label suggestions are fitted to and measured on."""

import json
import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from trainer.data.beir import BeirFolder

OLDER_SETS = ("real-typos", "prefixes", "settings", "apps", "clinc150", "banking77")
MAX_SEARCHES = 1200  # of a set


class Search(NamedTuple):
    """With nothing `relevant`, the right answer is none. `among` is its menu, if not the whole catalog."""

    text: str
    relevant: frozenset[str] = frozenset()
    among: frozenset[str] | None = None


class SearchSet(NamedTuple):
    """:ivar catalog: sets of one catalog are held out together."""

    catalog: str
    kind: str
    items: list[dict[str, Any]]
    searches: list[Search]


def judged_set(path: Path, kind: str, split: str) -> SearchSet:
    folder = BeirFolder(path)
    items = [{"id": key, "label": one.title, "context": one.text} for key, one in folder.documents.items()]
    searches = [
        Search(query.text, frozenset(query.relevant), frozenset(query.menu) if query.menu else None)
        for query in folder.queries(split)
        if query.relevant
    ]
    return SearchSet(path.name, kind, items, some(searches, MAX_SEARCHES))


def older_sets(data: Path) -> Iterator[SearchSet]:
    """The dev splits of `DATA/labels`, and each category of the English palette."""
    for name in OLDER_SETS:
        yield judged_set(data / "labels" / name, name, "dev")
    items = [{"id": row["id"], "label": row["en"]} for row in rows_of(data / "labels/palette/commands.jsonl")]
    categories = defaultdict(list)
    for row in rows_of(data / "labels/palette/queries.jsonl"):
        if row["language"] == "en":
            categories[row["category"]].append(Search(row["query"], frozenset(row["relevant"])))
    for category, searches in categories.items():
        yield SearchSet("palette", category, items, searches)


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def some(searches: list[Search], most: int) -> list[Search]:
    return searches if len(searches) <= most else random.Random(0).sample(searches, most)
