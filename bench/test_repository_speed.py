"""`riido code` beside semble, and the miner, as whole processes on Debian's golang-1.19-src.

apt-get install golang-1.19-src && pytest -s bench/test_repository_speed.py
"""

import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bench.common import print_table
from bench.hint_peers import static_model

TREE = Path(os.environ.get("RIIDO_BENCH_TREE", "/usr/share/go-1.19"))
MODEL = os.environ.get("RIIDO_BENCH_MODEL", "code")
QUERY = "where are retries handled"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """A copy, so that a file can be edited."""
    if not TREE.is_dir():
        pytest.skip(f"needs {TREE}")
    copy = shutil.copytree(TREE, tmp_path_factory.mktemp("tree") / "go", symlinks=True)
    time.sleep(2)  # Files newer than this are read again by every search.
    return copy


def timed(command, rounds=1):
    """Median seconds on the clock, and of CPU in the command and its workers."""
    walls, cpus = [], []
    for _ in range(rounds):
        started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        walls.append(time.perf_counter() - started)
        cpus.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(walls), statistics.median(cpus)


@pytest.mark.parametrize("tool", ["riido", "semble"])
def test_search(tool, tree, tmp_path, monkeypatch):
    if tool == "riido":
        command = [
            sys.executable,
            "-m",
            "runtime.cli.main",
            "code",
            QUERY,
            tree,
            "--model",
            MODEL,
            "--unverified",
        ]
    else:
        static_model().save_pretrained(tmp_path / "table")
        monkeypatch.setenv("SEMBLE_MODEL_NAME", str(tmp_path / "table"))
        command = [Path(sys.executable).with_name("semble"), "search", QUERY, tree]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    rounds = 11 if tool == "riido" else 1
    rows = [("first index", *timed(command)), ("repeat query", *timed(command, rounds))]
    with open(tree / "src/net/http/client.go", "a") as file:
        file.write(f"\nfunc addedFor{tool}() {{}}\n")
    rows.append(("query after an edit", *timed(command, rounds)))
    print_table([tool, "seconds", "CPU seconds"], rows)
    size = sum(file.stat().st_size for file in (tmp_path / "cache").rglob("*") if file.is_file())
    print(f"cache: {size / 1e6:.0f} MB")


def test_mine(tree, tmp_path):
    seconds = timed([sys.executable, "-m", "trainer.cli", "mine", tree, "-o", tmp_path / "pairs"])
    pairs = (tmp_path / "pairs/queries.jsonl").read_bytes().count(b"\n")
    print_table(["pairs", "seconds", "CPU seconds"], [(pairs, *seconds)])
