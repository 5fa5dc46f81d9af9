import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
COMMANDS = {"riido": "runtime.cli.main", "riido-hints": "runtime.cli.hints", "riido-train": "trainer.cli"}

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the user's keys or caches."""
    home = tmp_path_factory.mktemp("home")
    for variable in ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(home / variable.lower()))
    monkeypatch.delenv("RIIDO_PUBLIC_KEY", raising=False)
    monkeypatch.delenv("RIIDO_SECRET_KEY", raising=False)
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)  # A training job of an earlier test sets it.
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)


@pytest.fixture
def run():
    """Run one of our commands in a new process: `run("riido", "inspect", "code")`."""

    def run_command(command, *arguments, stdin="", cwd=None):
        line = [sys.executable, "-m", COMMANDS[command], *map(str, arguments)]
        result = subprocess.run(
            line, input=stdin, cwd=cwd, capture_output=True, encoding="utf-8", timeout=300
        )
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run_command


@pytest.fixture
def tree(tmp_path):
    """Write files into a new folder, or change them: `tree({"a/b.py": "text"})`. Returns the folder."""
    root = tmp_path / "tree"
    root.mkdir()

    def write(files):
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write


@pytest.fixture(scope="session")
def prose():
    """Made-up English with a skewed vocabulary and stock phrases: `prose(size, seed)`."""
    words = re.findall("[a-z]+", (ROOT / "LICENSE").read_text().lower())

    def write(size, seed=0):
        rng, text = random.Random(seed), ""
        while len(text) < size:
            start = rng.randrange(len(words))
            text += (
                " ".join(words[start : start + rng.randint(1, 6)])
                + rng.choice(["", "", "", ",", ".\n"])
                + " "
            )
        return text[:size].encode()

    return write


@pytest.fixture(scope="session")
def train_ngram(tmp_path_factory):
    """Train on files' contents in this process, and load the result: `train_ngram(text, budget=9000)`."""
    import runtime
    from trainer.job.run import run_job
    from trainer.ngram.plan import NgramPlan
    from trainer.ngram.task import NgramTask

    def train(*contents, suffix=".txt", shard_bytes=1 << 20, executor=None, **settings):
        folder = tmp_path_factory.mktemp("ngram")
        paths = [folder / f"{number}{suffix}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        task = NgramTask(paths, NgramPlan(**settings), folder, shard_bytes=shard_bytes)
        outcome = run_job(task, folder / "model.riido", None, executor=executor)
        assert outcome.passed
        return runtime.load(outcome.path, unverified=True)

    return train


@pytest.fixture(scope="session")
def repository():
    """Made-up Go, as `(documents, queries)`, where query `i` asks for document `i`: `repository(seed)`.

    Of every four queries, one names no function and has its words only inside an identifier.
    """

    def write(seed, size=160):
        rng = random.Random(seed)
        words = ["".join(rng.choices("bcdfghklmnprstvz", k=5)) for _ in range(3 * size)]
        documents, queries = {}, []
        for number in range(size):
            verb, noun, other = words[3 * number : 3 * number + 3]
            name = verb.title() + noun.title()
            documents[f"d{number}"] = f"func {name}(ctx Context) error {{ return {other}(ctx) }}"
            queries.append(f"{name} runs {other}" if number % 4 else f"will {verb} every {noun}")
        return documents, queries

    return write


@pytest.fixture
def beir(tmp_path, repository):
    """A `repository` as a BEIR folder whose last 40 queries are the test split: `beir(seed)`."""

    def write(seed):
        folder = tmp_path / f"repository-{seed}"
        (folder / "qrels").mkdir(parents=True)
        documents, queries = repository(seed)
        for name, rows in (("corpus", documents.items()), ("queries", enumerate(queries))):
            lines = (json.dumps({"_id": str(key), "text": text}) + "\n" for key, text in rows)
            (folder / f"{name}.jsonl").write_text("".join(lines))
        for split, numbers in (("dev", range(120)), ("test", range(120, 160))):
            rows = "".join(f"{number}\td{number}\t1\n" for number in numbers)
            (folder / "qrels" / f"{split}.tsv").write_text("query-id\tcorpus-id\tscore\n" + rows)
        return folder

    return write
