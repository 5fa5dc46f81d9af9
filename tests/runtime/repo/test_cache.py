"""What a folder takes from the caches of its relatives, and what a cache keeps."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from formats import saved_index
from runtime import Repository
from runtime.repo import commits, compact, parsing

WORDS = [
    "retry",
    "request",
    "socket",
    "parse",
    "ledger",
    "invoice",
    "refund",
    "timeout",
    "header",
    "cookie",
    "session",
    "token",
    "queue",
]
QUERIES = [
    "retry a request",
    "refund_ledger",
    '"socket timeout"',
    "fix the cookie header\n\nsession_queue fails",
]
SECRET = "hunterzwoelf"


pytestmark = pytest.mark.usefixtures("settled")


@pytest.fixture
def parsed(monkeypatch):
    paths, parse = [], parsing.parse
    monkeypatch.setattr(parsing, "parse", lambda files: paths.extend(dict(files)) or parse(files))
    return paths


def git(folder, *arguments):
    line = ["git", "-c", "user.name=Ann", "-c", "user.email=ann@example.com", *arguments]
    subprocess.run(line, cwd=folder, check=True, capture_output=True)


def module(draw):
    return "".join(
        f"def {'_'.join(draw.sample(WORDS, 2))}():\n    # {' '.join(draw.choices(WORDS, k=9))}\n    pass\n"
        for _ in range(draw.randrange(1, 40))
    )


@pytest.fixture
def root(tree, model):
    """A repository that has been searched."""
    draw = random.Random(1)
    files = {f"{folder}/m{number}.py": module(draw) for folder in ("app", "tests") for number in range(8)}
    root = tree(files | {"app/conf.py": f"PASSWORD = '{SECRET}'\n"})
    git(root, "init", "-b", "main")
    for path in [*files, "app/conf.py"]:
        git(root, "add", path)
        git(root, "commit", "-m", f"Fix the {draw.choice(WORDS[:3])}")
    Repository(root, model).search("retry")
    return root


@pytest.fixture
def twin(root, tmp_path_factory):
    twin = tmp_path_factory.mktemp("twin")
    git(root, "worktree", "add", "--detach", twin)
    return twin


def answers(folder, model, **options):
    repository = Repository(folder, model, **options)
    return [repository.search(query, 50) for query in QUERIES], repository.references("retry_request")


def cache_files():
    return set(Path(os.environ["XDG_CACHE_HOME"]).rglob("*.index"))


def holding_the_secret():
    def holds(file):
        sections = compact.decompressed(saved_index.read(file)[1])._sections.values()
        return any(SECRET.encode() in bytes(section) for section in sections)

    return set(filter(holds, cache_files()))


@pytest.mark.parametrize("compressed", [range(0), range(1, 1 << 22)])
def test_a_saved_index_answers_as_a_new_one_does(root, model, monkeypatch, compressed):
    monkeypatch.setattr(compact, "COMPRESSED_BYTES", compressed)
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    draw = random.Random(2)
    for step in range(4):
        assert answers(root, model) == answers(root, model) == answers(root, model, cache=False)
        (root / f"app/m{step}.py").write_text(module(draw) * 30)


def test_a_second_work_tree_reads_only_what_differs(root, twin, model, parsed, monkeypatch):
    read, messages = [], commits.messages
    monkeypatch.setattr(
        commits, "messages", lambda top, ids, *rest: read.extend(ids) or messages(top, ids, *rest)
    )
    (twin / "app/m1.py").unlink()
    (twin / "app/a.py").write_text((twin / "app/m2.py").read_text())
    git(twin, "commit", "-am", "Fix the retry")
    found = answers(twin, model)
    assert (parsed, len(read)) == (["app/a.py"], 1)
    assert found == answers(twin, model) == answers(twin, model, cache=False)


@pytest.mark.parametrize("folder", ["app", "tests"])
def test_a_subfolder_parses_nothing(root, twin, model, parsed, monkeypatch, folder):
    with monkeypatch.context() as patch:
        patch.delattr(commits, "messages")
        found = [answers(top / folder, model) for top in (root, twin)]
    assert parsed == []
    assert found == [answers(root / folder, model, cache=False)] * 2


def test_a_plain_folder_lends_to_those_inside_it(tree, model, parsed):
    root = tree({"a/b.py": "def retry_request(): pass"})
    assert answers(root, model)[1] and answers(root / "a", model)[1]
    assert parsed == ["a/b.py"]


def test_a_file_that_is_generated_only_by_its_outer_path_is_parsed_inside_it(tree, model):
    root = tree({"vendor/lib/b.py": "def retry_request(): pass"})
    assert Repository(root, model).outline("vendor/lib/b.py") == []
    assert Repository(root / "vendor/lib", model).outline("b.py")[0].name == "retry_request"


@pytest.mark.parametrize("folder", ["", "app"])
@pytest.mark.parametrize("how", ["ignored", "missing"])
def test_nothing_is_borrowed_of_a_file_that_is_not_shown_here(root, twin, model, how, folder):
    (twin / ".ignore").write_text("conf.py") if how == "ignored" else (twin / "app/conf.py").unlink()
    before = cache_files()
    assert Repository(twin / folder, model).references(SECRET) == []
    assert holding_the_secret() <= before != cache_files()
    assert Repository(root, model).references(SECRET)


def test_a_hidden_file_leaves_the_cache_of_a_work_tree_that_is_gone(root, twin, model):
    answers(twin, model)
    assert len(holding_the_secret()) == 2
    git(root, "worktree", "remove", twin)
    (root / ".ignore").write_text("conf.py")
    answers(root, model)
    assert cache_files() and not holding_the_secret()


def test_a_damaged_relative_is_passed_over(root, twin, model):
    for file in Path(os.environ["XDG_CACHE_HOME"]).rglob("*.*"):
        file.write_bytes(file.read_bytes()[:-8] + b"damaged!")
    assert answers(twin, model) == answers(twin, model, cache=False)
