"""Label search beside its peers: `python -m bench.labels_quality DATA --split dev`."""

import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from statistics import fmean

import runtime
from bench.common import print_table, quality_arguments, versioned
from bench.label_peers import RapidFuzz, SymSpellBm25, Tantivy
from trainer.data.beir import BeirFolder
from trainer.recipes.files import json_lines

# Sets of misspelt or unfinished labels run with the defaults; sets that need meaning keep every suggestion.
CUTOFFS = {"real-typos": None, "prefixes": None, "settings": 0, "apps": 0, "clinc150": 0, "banking77": 0}
CATEGORIES = ["reworded", "synonym", "opposite", "none"]
MODELS = ["labels", "labels-32k", None]
PEERS = {
    versioned("symspellpy", "bm25s"): SymSpellBm25,
    versioned("tantivy"): Tantivy,
    versioned("rapidfuzz"): RapidFuzz,
}


class Ours:
    def __init__(self, items, model, cutoff):
        self.index, self.cutoff = runtime.LabelIndex(items, model), cutoff

    def search(self, query):
        return [hit.id for hit in self.index.search(query, cutoff=self.cutoff)]


def items_of(documents, ids=None):
    return [
        {"id": key, "label": documents[key].title, "context": documents[key].text} for key in ids or documents
    ]


def ndcg_at_5(found, relevant):
    gains = [1 / math.log2(place + 2) for place in range(5)]
    return sum(gain for gain, key in zip(gains, found, strict=False) if key in relevant) / sum(
        gains[: len(relevant)]
    )


def answers(build, documents, queries):
    engines = {menu: build(items_of(documents, menu)) for menu in {query.menu for query in queries}}
    return [(engines[query.menu].search(query.text), query.relevant) for query in queries]


def top_1(pairs):
    return fmean(bool(found) and found[0] in relevant for found, relevant in pairs if relevant)


def ranking_row(build, documents, queries):
    pairs = answers(build, documents, [query for query in queries if query.relevant])
    return f"{top_1(pairs):.3f} / {fmean(ndcg_at_5(*pair) for pair in pairs):.3f}"


def print_no_match_table(data, split, models):
    """How often CLINC150's out-of-scope queries get an answer from menus of many sizes."""
    clinc = BeirFolder(data / "labels/clinc150")
    queries = clinc.queries(split)
    strays = [query.text for query in queries if not query.relevant]
    commands = items_of(BeirFolder(data / "labels/real-typos").documents)
    rows = []
    for name, model in models.items():
        pairs = answers(partial(Ours, model=model, cutoff=None), clinc.documents, queries)
        menus = [commands[:5], commands[:50], items_of(clinc.documents), commands]
        answered = [fmean(map(bool, runtime.LabelIndex(menu, model).search_many(strays))) for menu in menus]
        rows.append([name, *answered, top_1(pairs)])
    print_table(["answered", "5 labels", "50", "150 intents", "4,043", "in-scope top-1"], rows)


def palette_shares(folder: Path, indexes: Mapping[str, runtime.LabelIndex], limit: int = 10) -> list[float]:
    """Each category's share that is right, given an index for each language. For `none`, right is no hit."""
    right = {category: [] for category in CATEGORIES}
    for query in json_lines(folder / "queries.jsonl"):
        if query["language"] in indexes:
            hits = indexes[query["language"]].search(query["query"], limit)
            right[query["category"]].append(
                hits[0].id in query["relevant"] if hits else not query["relevant"]
            )
    return list(map(fmean, right.values()))


def print_defaults_table(data, split, models):
    """The English palette, alone and with its translations as aliases, and the settings panels."""
    palette, settings, rows = data / "labels/palette", BeirFolder(data / "labels/settings"), []
    commands = json_lines(palette / "commands.jsonl")
    for name, model in models.items():
        row = [name]
        for languages in (), ("ko", "ja"):
            items = [
                {"id": each["id"], "label": each["en"], "aliases": [each[other] for other in languages]}
                for each in commands
            ]
            shares = palette_shares(palette, {"en": runtime.LabelIndex(items, model)})
            row.append(" / ".join(f"{share:.2f}" for share in shares))
        pairs = answers(partial(Ours, model=model, cutoff=None), settings.documents, settings.queries(split))
        rows.append([*row, top_1(pairs)])
    print_table([" / ".join(CATEGORIES), "palette", "palette, aliased", "settings, top-1"], rows)


def main():
    arguments = quality_arguments(__doc__).parse_args()
    models = {f"LabelIndex, {name or 'no model'}": name and runtime.load(name) for name in MODELS}
    rows = {name: [name] for name in [*models, *PEERS]}
    for set_name, cutoff in CUTOFFS.items():
        folder = BeirFolder(arguments.data / "labels" / set_name)
        builders = {name: partial(Ours, model=model, cutoff=cutoff) for name, model in models.items()} | PEERS
        for name, build in builders.items():
            rows[name].append(ranking_row(build, folder.documents, folder.queries(arguments.split)))
    print_table(["top-1 / nDCG@5", *CUTOFFS], rows.values())
    print_defaults_table(arguments.data, arguments.split, models)
    print_no_match_table(arguments.data, arguments.split, models)


if __name__ == "__main__":
    main()
