"""The bundled ranker's text graph beside the runtime, each reordering the same 30 candidates."""

from statistics import fmean

import numpy as np

import runtime
from bench.common import print_table, quality_arguments
from bench.hints_quality import SETS
from runtime.export import text_ranker
from runtime.onnx.session import one_thread_session
from trainer.data.beir import BeirFolder
from trainer.data.metrics import first_rank

CANDIDATES = 30


def reciprocal_ranks(folder, split, ranker, session):
    """For each query: the runtime's and the graph's on the runtime's candidates, then on BM25's."""
    texts = {key: document.whole for key, document in folder.documents.items()}
    index, bm25 = runtime.HintIndex(texts, ranker), runtime.HintIndex(texts, None)
    for query in folder.queries(split):
        row = []
        for finder in (index, bm25):
            keys = [hit.id for hit in finder.search(query.text, limit=CANDIDATES)]
            if not set(keys) & set(query.relevant):
                row += [0, 0]
                continue
            [scores] = session.run(None, text_ranker.inputs(ranker, query.text, [texts[key] for key in keys]))
            by_graph = [keys[at] for at in np.argsort(-scores, kind="stable")]
            by_runtime = keys if finder is index else index.rank(query.text, allow=keys)
            row += [1 / first_rank(order, query.relevant) for order in (by_runtime, by_graph)]
        yield row


def measure(data, split, ranker):
    session = one_thread_session(text_ranker.build(ranker).to_bytes({}))
    rows = []
    for name, (folders, queries) in SETS.items():
        sets = (BeirFolder(data / "hints" / folder, queries) for folder in folders)
        ranks = [row for each in sets for row in reciprocal_ranks(each, split, ranker, session)]
        rows.append((name, *map(fmean, zip(*ranks, strict=True))))
    print_table([f"{split} MRR", "runtime, its own 30", "graph", "runtime, BM25's 30", "graph"], rows)


if __name__ == "__main__":
    arguments = quality_arguments(__doc__).parse_args()
    measure(arguments.data, arguments.split, runtime.load("code"))
