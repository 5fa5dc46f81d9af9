"""Label search in seven languages, with the lexicon and without. `repository_quality` has their questions."""

import json
from functools import partial
from pathlib import Path
from statistics import fmean

import runtime
from bench.common import print_table, quality_arguments
from trainer.data.beir import BeirFolder

LANGUAGES = ["ko", "ja", "zh", "de", "es", "fr", "ru"]
MENUS = {"same language": "corpus.jsonl", "English menu": "corpus-english.jsonl"}
CATEGORIES = ["reworded", "synonym", "opposite", "none"]
ENGLISH_SETS = ["real-typos", "menu-typos", "settings", "apps", "clinc150", "banking77"]


def rows_of(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def settings_top_1(build, folder: Path, corpus: str, split: str) -> float:
    items = {
        row["_id"]: {"id": row["_id"], "label": row["title"], "context": row["text"]}
        for row in rows_of(folder / corpus)
    }
    queries = BeirFolder(folder).queries(split)
    indexes = {menu: build([items[key] for key in menu]) for menu in {query.menu for query in queries}}
    return fmean(
        any(hit.id in query.relevant for hit in indexes[query.menu].search(query.text, 1, cutoff=0))
        for query in queries
    )


def palette_row(build, folder: Path) -> list[float]:
    """The share that is right, in Korean and Japanese together. For `none`, right is no hit."""
    commands = rows_of(folder / "commands.jsonl")
    indexes = {
        name: build([{"id": row["id"], "label": row[name]} for row in commands]) for name in ("ko", "ja")
    }
    right = {category: [] for category in CATEGORIES}
    for query in rows_of(folder / "queries.jsonl"):
        if query["language"] in indexes:
            hits = indexes[query["language"]].search(query["query"], 1)
            right[query["category"]].append(
                hits[0].id in query["relevant"] if hits else not query["relevant"]
            )
    return [fmean(right[category]) for category in CATEGORIES]


def main() -> None:
    arguments = quality_arguments(__doc__).parse_args()
    labels, model, lexicon = arguments.data / "labels", runtime.load("labels"), runtime.load("lexicon")
    builders = {
        "with the lexicon": partial(runtime.LabelIndex, model=model, lexicon=lexicon),
        "without": partial(runtime.LabelIndex, model=model, lexicon=None),
    }
    rows = []
    for menu, corpus in MENUS.items():
        for name, build in builders.items():
            folders = [labels / "settings-translated" / language for language in LANGUAGES]
            shares = [settings_top_1(build, folder, corpus, arguments.split) for folder in folders]
            rows.append([f"{menu}, {name}", fmean(shares), *shares])
    print_table(["settings-translated, top-1", "mean", *LANGUAGES], rows)
    print_table(
        ["palette", *CATEGORIES],
        [[name, *palette_row(build, labels / "palette")] for name, build in builders.items()],
    )
    english = [BeirFolder(labels / name).queries(arguments.split) for name in ENGLISH_SETS]
    shares = [fmean(bool(lexicon.translate(query.text)) for query in queries) for queries in english]
    print_table(["queries", *ENGLISH_SETS], [["taken for foreign", *shares]])


if __name__ == "__main__":
    main()
