"""The judged searches that label suggestions are fitted to and measured on."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from trainer.data.beir import BeirFolder
from trainer.recipes.files import json_lines

LABEL_SETS = ("real-typos", "prefixes", "settings", "apps", "clinc150", "banking77")
FOODS = "usda-foods"
APP_MENUS = (
    "audacity-commands", "blocknote-slash", "inkscape-menus", "jupyterlab-commands", "lomiri-settings",
    "wordpress-blocks",
)  # fmt: skip
VERBS = (
    "turn off", "turn on", "hide", "show", "add", "delete", "new", "change", "stop", "open", "copy", "no",
)  # fmt: skip
KEYWORDS, UNRELATED = "keywords", "unrelated"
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
    searches = [
        Search(query.text, frozenset(query.relevant), frozenset(query.menu) if query.menu else None)
        for query in folder.queries(split)
        if query.relevant
    ]
    return SearchSet(path.name, kind, _items_in(path / "corpus.jsonl"), some(searches, MAX_SEARCHES))


def catalogs(data: Path) -> Iterator[SearchSet]:
    """Each of `DATA/catalogs`, with its authors' keywords if it has any."""
    for path in sorted(filter(Path.is_dir, (data / "catalogs").iterdir())):
        if (path / "queries.jsonl").exists():
            yield judged_set(path, KEYWORDS, "test")
        else:
            yield SearchSet(path.name, KEYWORDS, _items_in(path / "corpus.jsonl"), [])


def unrelated_sets(catalogs: Sequence[SearchSet]) -> Iterator[SearchSet]:
    """Names of foods, searched for in the menus of apps."""
    foods = next(one for one in catalogs if one.catalog == FOODS)
    names = {item["label"].partition(",")[0].lower() for item in foods.items}
    searches = [Search(text) for text in sorted(names | {search.text for search in foods.searches})]
    for one in catalogs:
        if one.catalog in APP_MENUS:
            yield one._replace(kind=UNRELATED, searches=some(searches, 400))
            chance = random.Random(0)
            commands = [Search(f"{chance.choice(VERBS)} {search.text}") for search in some(searches, 100)]
            yield one._replace(kind="unrelated command", searches=commands)


def stray_sets(data: Path, sets: Sequence[SearchSet]) -> Iterator[SearchSet]:
    """Sentences with no answer: CLINC150's out-of-scope ones, among its intents and a desktop's commands."""
    folder = BeirFolder(data / "labels/clinc150")
    searches = [
        Search(query.text)
        for split in ("train", "dev")
        for query in folder.queries(split)
        if not query.relevant
    ]
    for one in sets:
        if one.kind in ("clinc150", "real-typos"):
            yield one._replace(kind="stray", searches=searches)


def label_sets(data: Path) -> Iterator[SearchSet]:
    """The dev splits of `DATA/labels`, and each category of the palette."""
    for name in LABEL_SETS:
        yield judged_set(data / "labels" / name, name, "dev")
    for language in ("en", "ko", "ja"):
        items = [
            {"id": row["id"], "label": row[language]}
            for row in json_lines(data / "labels/palette/commands.jsonl")
        ]
        kinds = defaultdict(list)
        for row in json_lines(data / "labels/palette/queries.jsonl"):
            if row["language"] == language:
                kind = (
                    row["category"]
                    if language == "en"
                    else f"foreign {'palette' if row['relevant'] else 'none'}"
                )
                kinds[kind].append(Search(row["query"], frozenset(row["relevant"])))
        yield from (SearchSet("palette", kind, items, searches) for kind, searches in kinds.items())
    for path in sorted(filter(Path.is_dir, (data / "labels/settings-translated").iterdir())):
        translated = judged_set(path, "foreign settings", "dev")
        yield translated
        yield translated._replace(items=_items_in(path / "corpus-english.jsonl"))


def _items_in(path: Path) -> list[dict[str, Any]]:
    return [{"id": row["_id"], "label": row["title"], "context": row["text"]} for row in json_lines(path)]


def some(searches: list[Search], most: int) -> list[Search]:
    return searches if len(searches) <= most else random.Random(0).sample(searches, most)
