"""`Repository.references` beside grep and ripgrep, on the tree that RIIDO_BENCH_TREE names.

apt-get install golang-1.19-src ripgrep && pytest -s bench/test_references_speed.py
"""

import functools
import os
import random
import subprocess
from pathlib import Path

import pytest

import runtime
from bench.common import ALL_CORES, each, print_race, race
from bench.repository_peers import ripgrep_version

TREE = Path(os.environ.get("RIIDO_BENCH_TREE", "/usr/share/go-1.19"))
NAMES = 20


def output(*words):
    # The C locale is grep's fastest.
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.run(words, cwd=TREE, env=environment, capture_output=True).stdout


def declared_names(repository):
    """Functions and types of source code, drawn at random."""
    draw, names = random.Random(0), set()
    paths = sorted({one.path for one in repository.references("return", content="code")})
    for path in draw.sample(paths, min(len(paths), 200)):
        names.update(one.name for one in repository.outline(path) if one.kind in ("function", "type"))
    return draw.sample(sorted(filter(str.isidentifier, names)), NAMES)


def test_references(tmp_path, monkeypatch):
    if not TREE.is_dir():
        pytest.skip(f"needs {TREE}")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    repository = runtime.Repository(TREE)
    names = declared_names(repository)
    grep = output("grep", "--version").decode().partition("\n")[0]
    runners = {
        "Repository.references": each(repository.references, names),
        grep: each(functools.partial(output, "grep", "-rnwFI", "--exclude-dir=.git", "-e"), names),
        ripgrep_version(): each(lambda name: output("rg", "-nwF", "-e", name, "."), names),
    }
    print_race("every line that holds a declared name, ms", race(runners, 3, cores=ALL_CORES), 1e3 / NAMES)
