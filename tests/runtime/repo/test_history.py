"""A search learns from the repository's own commits, and does without them."""

import os
import subprocess
from pathlib import Path

import pytest

from runtime import Repository
from runtime.repo import history
from runtime.repo.features import FILE_FEATURES

TWINS = {
    f"app/{name}.py": "def export(rows):\n    return write(rows)\n" for name in ("alpha", "beta", "gamma")
}
QUERY = "export drops the timezone of a date"


def git(folder, *arguments, author="Ann Example"):
    line = ["git", "-c", f"user.name={author}", "-c", "user.email=ann@example.com", *arguments]
    return subprocess.run(line, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(root, path, message, **options):
    with open(root / path, "a") as file:
        file.write("\n")
    git(root, "commit", "-am", message, **options)


@pytest.fixture
def root(tree):
    root = tree(TWINS)
    git(root, "init", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    commit(root, "app/beta.py", "Keep the timezone of dates")
    commit(root, "app/alpha.py", "Quote cells that hold a comma")
    return root


def first(repository, query=QUERY):
    return repository.search(query)[0].path


def column(repository, feature):
    tree, ranking = repository.measure(QUERY)
    values = ranking.file_rows[FILE_FEATURES.index(feature) :: len(FILE_FEATURES)]
    return {tree.path(file): value for file, value in zip(ranking.files, values, strict=True) if value}


def cached():
    return b"".join(file.read_bytes() for file in Path(os.environ["XDG_CACHE_HOME"]).rglob("*.history"))


def test_the_file_that_like_commits_changed_leads(root, model):
    assert first(Repository(root, model)) == "app/beta.py"
    assert first(Repository(root, model), "export breaks cells with a comma") == "app/alpha.py"
    assert first(Repository(root / "app", model)) == "beta.py"


@pytest.mark.parametrize("packs", [False, True])
def test_new_commits_and_other_branches_are_followed(root, model, packs):
    repository, query = Repository(root, model), "export loses the byte order mark"
    repository.search(query)
    commit(root, "app/gamma.py", "Write a byte order mark")
    if packs:
        git(root, "pack-refs", "--all")
    assert first(repository, query) == "app/gamma.py"
    git(root, "reset", "--soft", "HEAD~1")
    assert column(repository, "changes").keys() == {"app/alpha.py", "app/beta.py"}
    git(root, "checkout", "--force", "--detach", "HEAD~1")
    assert column(repository, "changes").keys() == {"app/beta.py"}


def test_a_later_process_reads_the_cache_and_not_git(root, model, monkeypatch):
    before = Repository(root, model).search(QUERY)
    monkeypatch.setattr(history.commits, "newest", None)
    assert Repository(root, model).search(QUERY) == before


def test_a_damaged_cache_is_made_again(root, model):
    before = Repository(root, model).search(QUERY)
    [file] = Path(os.environ["XDG_CACHE_HOME"]).rglob("*.history")
    file.write_bytes(file.read_bytes()[:-9])
    assert Repository(root, model).search(QUERY) == before


def test_without_a_cache_nothing_is_written(root, model):
    assert first(Repository(root, model, cache=False)) == "app/beta.py"
    assert list(Path(os.environ["XDG_CACHE_HOME"]).rglob("*.*")) == []


def test_a_moved_file_keeps_its_commits(root, model):
    git(root, "mv", "app", "lib")
    assert first(Repository(root, model)) == "lib/beta.py"


def test_a_shallow_clone_an_empty_repository_and_a_plain_folder_need_none(root, model, tmp_path):
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "shallow")
    for name in ("plain", "empty"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.py").write_text(TWINS["app/alpha.py"])
    git(tmp_path / "empty", "init")
    for name in ("shallow", "plain", "empty"):
        repository = Repository(tmp_path / name, model)
        assert repository.search("export rows") and column(repository, "changes") == {}


def test_only_the_newest_commits_are_read(root, model, monkeypatch):
    monkeypatch.setattr(history, "MAX_COMMITS", 1)
    assert column(Repository(root, model), "changes").keys() == {"app/alpha.py"}


@pytest.mark.parametrize(
    "message",
    [
        "Round totals\n\nSigned-off-by: Zelda Quixote <zq@mail-host.example>",
        "Round totals\n\nCo-authored-by: Zelda Quixote <zq@mail-host.example>",
        "Round totals for zq@mail-host.example",
        "Round totals\n\nThanks to Zelda\nQuixote for the report.",
        "Round totals, as Yorick Wumpus asked",
        "Round totals (from Yorick Wumpus)",
    ],
)
def test_no_name_or_address_is_kept(root, model, message):
    commit(root, "app/gamma.py", "Start on totals", author="Yorick Wumpus")
    repository = Repository(root, model)
    repository.search(QUERY)
    commit(root, "app/gamma.py", message)
    repository.search(QUERY)
    kept = cached().lower()
    assert b"round totals" in kept
    assert not [
        word
        for word in (b"zelda", b"quixote", b"zq@", b"mail-host", b"yorick", b"wumpus", b"ann@")
        if word in kept
    ]
