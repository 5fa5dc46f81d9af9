"""Draws quality against latency, for code search and for misspelt labels."""

from pathlib import Path
from statistics import fmean

import matplotlib.pyplot as plt

import runtime
from bench import hint_peers, labels_quality
from bench.common import each, print_table, quality_arguments, race, versioned
from trainer.data.beir import BeirFolder
from trainer.data.metrics import first_rank

TIMED_QUERIES = 200
MARKERS = "os^Dv"


def code_searches(documents):
    """For each system: its search as users call it, and how to read ids from what that returns."""
    ids, texts = list(documents), [document.whole for document in documents.values()]

    def ours(model):
        return runtime.HintIndex(zip(ids, texts, strict=True), model).search, lambda hits: [
            hit.id for hit in hits
        ]

    return {
        "riido, code": ours("code"),
        "riido, BM25": ours(None),
        versioned("bm25s"): (
            hint_peers.bm25s_numba(texts),
            lambda found: [ids[row] for row in found.documents[0]],
        ),
        versioned("tantivy"): (
            hint_peers.tantivy_bm25(texts),
            lambda found: [ids[address.doc] for _, address in found.hits],
        ),
        "MiniLM-L6-v2": (hint_peers.minilm(texts), lambda rows: [ids[row] for row in rows]),
    }


def label_searches(documents):
    items = labels_quality.items_of(documents)
    ours = runtime.LabelIndex(items).search, lambda hits: [hit.id for hit in hits]
    return {"riido, labels": ours} | {
        name: (build(items).search, list) for name, build in labels_quality.PEERS.items()
    }


def draw(axes, folder, split, build):
    beir = BeirFolder(folder)
    searches, queries = build(beir.documents), beir.queries(split)
    timed = [query.text for query in queries[:TIMED_QUERIES]]
    seconds = race({name: each(search, timed) for name, (search, _) in searches.items()}, 3)
    rows = []
    for name, (search, read) in searches.items():
        quality = fmean(1 / first_rank(read(search(query.text)), query.relevant) for query in queries)
        microseconds = seconds[name] / len(timed) * 1e6
        colour = "#0b6e4f" if name.startswith("riido") else "#777"
        axes.scatter(microseconds, quality, s=60, color=colour, marker=MARKERS[len(rows)], label=name)
        rows.append((name, quality, round(microseconds)))
    axes.set(xscale="log", xlabel="microseconds a query", ylabel="MRR@10", title=f"{folder.name}, {split}")
    axes.margins(0.18)
    axes.set_xlim(left=min(10, axes.get_xlim()[0]), right=max(1000, axes.get_xlim()[1]))
    axes.tick_params(which="minor", labelbottom=False)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.legend(fontsize="small")
    print_table([folder.name, "MRR@10", "µs a query"], rows)


def main():
    parser = quality_arguments(__doc__)
    parser.add_argument("-o", "--output", type=Path, default=Path("docs/tradeoffs.png"))
    arguments = parser.parse_args()
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    draw(left, arguments.data / "hints/cosqa", arguments.split, code_searches)
    draw(right, arguments.data / "labels/real-typos", arguments.split, label_searches)
    figure.savefig(arguments.output, dpi=110)


if __name__ == "__main__":
    main()
