"""The n-gram model's speed beside KenLM and zpaq: pytest -s bench/test_ngram_speed.py --data FOLDER"""

import shutil
import sys

import pytest

import runtime
from bench import ngram_peers as peers
from bench.common import print_table, race

LOAD = """
import re, sys, time
start = time.process_time()
import runtime
runtime.load(sys.argv[1], public_key=sys.argv[2])
print(time.process_time() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


@pytest.mark.skipif(not (shutil.which("lmplz") and shutil.which("zpaq")), reason="needs KenLM and zpaq")
@pytest.mark.parametrize("corpus", ["prose", "code"])
def test_training_loading_and_scoring(data, corpus, tmp_path):
    kenlm = peers.KenLM(tmp_path, corpus)
    tokens = kenlm.tokens(peers.text_of(data, corpus, "train"))
    start = peers.cpu_seconds()
    kenlm.train(tokens)
    between = peers.cpu_seconds()
    path = peers.train(tmp_path, corpus, data / "text" / corpus / "train.txt.zst", "--jobs", 1)
    rows = [("training, s", peers.cpu_seconds() - between, "KenLM", between - start)]

    model, text = runtime.load(path, unverified=True), peers.text_of(data, corpus, "test")
    ids = kenlm.ids(text)
    runners = {
        "table": lambda: model.bits_per_byte(text),
        "KenLM": lambda: kenlm.bits(ids),
        "adapting": lambda: model.bits_per_byte(text, adapt=True),
        "zpaq -m5": lambda: peers.zpaq_size(tmp_path, text),
        "compress": lambda: model.compress(text),
    }
    seconds = race(runners, rounds=2, clock=peers.cpu_seconds)
    for ours, peer in (("table", "KenLM"), ("adapting", "zpaq -m5"), ("compress", "zpaq -m5")):
        rows.append(
            (f"{ours}, µs a byte", 1e6 * seconds[ours] / len(text), peer, 1e6 * seconds[peer] / len(text))
        )
    print_table([corpus, "riido", "peer", "peer's", "ratio"], [(*row, row[3] / row[1]) for row in rows])

    key = next(tmp_path.glob("riido/*.pub"))
    loads = sorted(peers.call(sys.executable, "-c", LOAD, path, key).stdout.split() for _ in range(5))
    load_seconds, kibibytes = map(float, loads[2])
    print(f"Importing, verifying and loading: {load_seconds:.2f} s, {kibibytes * 1024e-6:.0f} MB at peak")
