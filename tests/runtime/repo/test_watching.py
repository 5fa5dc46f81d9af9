"""A warm search sees every change without looking at every file."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from runtime import Repository
from runtime.repo import walking

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")


@pytest.fixture
def walks(monkeypatch):
    """The `only` of each walk."""
    asked, walk = [], walking.walk
    monkeypatch.setattr(
        walking, "walk", lambda root, watch, only: asked.append(only) or walk(root, watch, only)
    )
    monkeypatch.setattr("runtime.repo.watching._is_local", lambda root: True)
    return asked


def found(repository):
    return {match.path: match.text for match in repository.search("giraffe", 200)}


def test_an_edit_or_a_save_by_rename_needs_no_walk(tree, model, walks):
    root = tree({"a/b.py": "def apple(): pass"})
    repository = Repository(root, model)
    assert found(repository) == {}
    tree({"a/b.py": "giraffe = 1"})
    assert found(repository) == {"a/b.py": "giraffe = 1"}
    tree({"a/b.tmp": "giraffe = 2"})
    os.replace(root / "a/b.tmp", root / "a/b.py")
    assert found(repository) == {"a/b.py": "giraffe = 2"}
    tree({"a/c.py": "giraffe = 3"})
    assert len(found(repository)) == 2
    assert walks == [None, ["a/c.py"]]


def test_any_changes_leave_what_a_walk_finds(tree, model, walks, tmp_path):
    root, draw = tree({"keep.txt": "kept"}), random.Random(1)
    repository, folders = Repository(root, model), ["a", "b", "a/c", "b/c"]
    for step in range(120):
        folder, other = (root / name for name in draw.sample(folders, 2))
        file, change = folder / f"{draw.randrange(3)}.txt", draw.randrange(9)
        folder.mkdir(parents=True, exist_ok=True)
        if change == 0:
            shutil.rmtree(folder)
        elif change == 1 and not other.exists() and other.parent.exists() and other.parent != folder:
            folder.rename(other)
        elif change == 2:
            folder.rename(tmp_path / f"away{step}")
        elif change == 3:
            (folder / ".ignore").write_text(draw.choice(["c/", "1.txt", "#"]))
        else:
            file.unlink(missing_ok=True)
            file.symlink_to(root / "keep.txt") if change == 4 else file.write_text(
                f"giraffe {step}" * (change > 5)
            )
        if draw.random() < 0.6:
            texts = {path: (root / path).read_text() for path, _ in walking.walk(str(root), None, None)}
            assert found(repository) == {path: text for path, text in texts.items() if "giraffe" in text}


def test_a_change_to_gits_own_rules_is_seen(tree, model, walks):
    root = tree({"a.py": "giraffe = 1"})
    subprocess.run(["git", "init", "-q", root], check=True)
    repository = Repository(root, model)
    assert found(repository)
    tree({".git/info/exclude": "a.py"})
    assert not found(repository)


@pytest.mark.parametrize("edited", ["a/x.py", "b/x.py"])
@pytest.mark.parametrize("is_linked_late", [False, True])
def test_an_edit_is_seen_under_each_hard_link(tree, model, walks, edited, is_linked_late):
    root = tree({"a/x.py": "apple = 1", "b/y.py": "pear = 1"})
    repository = Repository(root, model)
    if is_linked_late:
        found(repository)
    os.link(root / "a/x.py", root / "b/x.py")
    found(repository)
    (root / edited).write_text("giraffe = 1")
    assert set(found(repository)) == {"a/x.py", "b/x.py"}
    assert walks.count(None) == 1


def test_edits_through_links_from_outside_are_seen(tree, model, walks, tmp_path):
    root = tree({"a.py": "apple = 1"})
    os.link(root / "a.py", tmp_path / "twin.py")
    (root / ".ignore").symlink_to(tmp_path / "rules")
    repository = Repository(root, model)
    assert not found(repository)
    (tmp_path / "twin.py").write_text("giraffe = 1")
    assert found(repository)
    for rules in ("a.py", "b.py"):
        (tmp_path / "rules").write_text(rules)
        assert bool(found(repository)) == (rules == "b.py")


def test_a_mounted_file_is_watched_itself(tree, model, walks, tmp_path, monkeypatch):
    root = tree({"a.py": "apple = 1"})
    monkeypatch.setattr("runtime.repo.watching._mounts", lambda _: [(f"{root}/a.py/", "ext4")])
    repository = Repository(root, model)
    assert not found(repository)
    os.link(root / "a.py", tmp_path / "host.py")  # Like a mount's source, it is unknown to the folder.
    (tmp_path / "host.py").write_text("giraffe = 1")
    assert found(repository)


@pytest.mark.parametrize("file", [".ignore", ".gitignore", ".git/info/exclude"])
def test_rules_that_appear_above_the_folder_are_seen(tree, model, walks, file):
    root = tree({"src/deep/a.py": "giraffe = 1"})
    repository = Repository(root / "src/deep", model)
    assert found(repository)
    if file != ".ignore":
        subprocess.run(["git", "init", "-q", root], check=True)
    tree({file: "a.py"})
    assert not found(repository)


def test_another_folder_may_take_the_roots_name(tree, model, walks, tmp_path):
    root = tree({"a.py": "giraffe = 1"})
    repository = Repository(root, model)
    assert found(repository)
    root.rename(tmp_path / "old")
    for name in ("b.py", "c.py"):
        tree({name: "giraffe = 2"})
    assert set(found(repository)) == {"b.py", "c.py"}


def test_past_the_systems_limit_every_search_walks(tree, model, walks, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    repository = Repository(tree({"a.py": "apple = 1"}), model)
    assert not found(repository)
    tree({"a.py": "giraffe = 1"})
    assert found(repository)


def test_an_interrupted_search_loses_no_edit(tree, model, walks, monkeypatch):
    repository = Repository(tree({"a.py": "apple = 1"}), model)
    found(repository)
    tree({"a.py": "giraffe = 1"})
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(walking, "read", lambda *_: 1 / 0)
        found(repository)
    assert found(repository)
