"""The n-gram model's speed beside its peers: pytest -s bench/test_ngram_speed.py --data FOLDER"""

import re
import shutil
import subprocess
import sys
import time
from statistics import quantiles

import pytest

import runtime
from bench import ngram_peers as peers
from bench.common import on_cores, print_table, race, whole_process
from bench.ngram_quality import completers, typed_part


@pytest.mark.skipif(not (shutil.which("lmplz") and shutil.which("zpaq")), reason="needs KenLM and zpaq")
@pytest.mark.parametrize("corpus", ["prose", "code"])
def test_training_loading_and_scoring(data, corpus, tmp_path):
    kenlm, path = peers.KenLM(tmp_path, corpus), tmp_path / f"{corpus}.riido"
    tokens = kenlm.tokens(peers.text_of(data, corpus, "train"))
    trainers = {
        "training, s": lambda: peers.train(
            tmp_path, corpus, data / "text" / corpus / "train.txt.zst", "--jobs", 1
        ),
        "lmplz": lambda: kenlm.train(tokens),
    }
    times = race(trainers, 1, warm=False)

    model, text = runtime.load(path, unverified=True), peers.text_of(data, corpus, "test")
    ids = kenlm.ids(text)
    zpaq = "zpaq " + re.search(r"v([\d.]+)", subprocess.run("zpaq", capture_output=True, text=True).stdout)[1]
    scorers = {"table, µs a byte": lambda: model.bits_per_byte(text), "KenLM": lambda: kenlm.bits(ids)}
    adapters = {
        "adapting, µs a byte": lambda: model.bits_per_byte(text, adapt=True),
        "compressing, µs a byte": lambda: model.compress(text),
        zpaq: lambda: peers.zpaq_size(tmp_path, text),
    }
    seconds = race(scorers, 3, warm=False) | race(adapters, 1, warm=False)
    times |= {name: 1e6 * taken / len(text) for name, taken in seconds.items()}
    pairs = zip([name for name in times if "," in name], ["lmplz", "KenLM", zpaq, zpaq], strict=True)
    rows = [(ours, times[ours], peer, times[peer], times[peer] / times[ours]) for ours, peer in pairs]
    print_table([corpus, "riido", "peer", "peer's", "ratio"], rows)

    loading = f"import runtime; runtime.load('{path}', public_key='riido/riido.pub')"
    status, taken, peak = sorted(
        whole_process(f'{sys.executable} -c "{loading}"', tmp_path) for _ in range(5)
    )[2]
    assert status == 0
    print(f"A process that verifies and loads it: {taken:.2f} s, {peak:.0f} MB at its peak")


def test_completion(data, tmp_path):
    lines = (data / "text/queries/test.txt").read_text("utf-8").splitlines()
    systems = completers(data, tmp_path)[1]
    milliseconds = {name: [] for name in systems}
    with on_cores(1):
        for prefix in sorted(set(map(typed_part, lines))):
            for name, complete in systems.items():
                start = time.perf_counter()
                complete(prefix)
                milliseconds[name].append(1e3 * (time.perf_counter() - start))
    rows = [(name, *quantiles(times, n=100)[49::49]) for name, times in milliseconds.items()]
    print_table(["Completion", "Median ms", "99th percentile ms"], rows)
