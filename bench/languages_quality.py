"""Label search in seven languages, with the lexicon and without. `repository_quality` has their questions."""

import csv
from functools import partial
from pathlib import Path
from statistics import fmean

import runtime
from bench.common import print_table, quality_arguments
from bench.labels_quality import CATEGORIES, palette_shares
from trainer.data.beir import BeirFolder
from trainer.recipes.files import json_lines

LANGUAGES = ["ko", "ja", "zh", "de", "es", "fr", "ru"]
MENUS = {"same language": "corpus.jsonl", "English menu": "corpus-english.jsonl"}
NEGATIONS, NEGATED = Path(__file__).parents[1] / "tests/cases/negations.tsv", ["ja", "ko", "de"]
ENGLISH_SETS = ["real-typos", "menu-typos", "settings", "apps", "clinc150", "banking77"]


def settings_top_1(build, folder: Path, corpus: str, split: str) -> float:
    items = {
        row["_id"]: {"id": row["_id"], "label": row["title"], "context": row["text"]}
        for row in json_lines(folder / corpus)
    }
    queries = BeirFolder(folder).queries(split)
    indexes = {menu: build([items[key] for key in menu]) for menu in {query.menu for query in queries}}
    return fmean(
        any(hit.id in query.relevant for hit in indexes[query.menu].search(query.text, 1, cutoff=0))
        for query in queries
    )


def palette_row(build, folder: Path) -> list[float]:
    """Korean and Japanese together."""
    commands = json_lines(folder / "commands.jsonl")
    indexes = {
        name: build([{"id": row["id"], "label": row[name]} for row in commands]) for name in ("ko", "ja")
    }
    return palette_shares(folder, indexes, limit=1)


def negation_shares(index_of) -> list[float]:
    """For each language, the right first hits for commands and then for their reverses, which alternate."""
    with NEGATIONS.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    index = index_of([row["label"] for row in rows])
    return [
        fmean(
            any(hit.label == row["label"] for hit in index.search(query, 1))
            for row in rows[side::2]
            for query in row[language].split(",")
        )
        for language in NEGATED
        for side in (0, 1)
    ]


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
    print_table(
        ["negations", *(f"{language}, {side}" for language in NEGATED for side in ("command", "reverse"))],
        [[name, *negation_shares(build)] for name, build in builders.items()],
    )
    english = [BeirFolder(labels / name).queries(arguments.split) for name in ENGLISH_SETS]
    shares = [fmean(bool(lexicon.translate(query.text)) for query in queries) for queries in english]
    print_table(["queries", *ENGLISH_SETS], [["taken for foreign", *shares]])


if __name__ == "__main__":
    main()
