"""`encode` beside model2vec: pytest -s bench/test_encoder_speed.py --data FOLDER"""

from functools import partial

import runtime
from bench.common import print_table, race
from bench.hint_peers import static_model
from trainer.data.beir import BeirFolder


def test_encode(data):
    cosqa = BeirFolder(data / "hints/cosqa")
    work = {
        "500 queries, one at a time": [[query.text] for query in cosqa.queries("dev")],
        "6,267 functions at once": [[document.whole for document in cosqa.documents.values()]],
    }
    encoders = {
        "code": runtime.load("code").encoder.encode,
        "model2vec": partial(static_model().encode, use_multiprocessing=False),
    }
    rows = []
    for name, calls in work.items():
        seconds = race(
            {system: partial(run_all, encode, calls) for system, encode in encoders.items()}, rounds=3
        )
        ours, theirs = seconds.values()
        rows.append((name, ours * 1e3, theirs * 1e3, f"{theirs / ours:.1f}x"))
    print_table(["encode", "code ms", "model2vec ms", "ratio"], rows)


def run_all(encode, calls):
    for texts in calls:
        encode(texts)
