"""A failure is reported and never remembered, and what is hidden stays hidden."""

import builtins
import errno
import os
import signal
import threading
from pathlib import Path

import pytest

from runtime import InputError, Repository
from runtime.repo import locking, parsing, tracking, walking

PAY = "def refund_order():\n    pass\n"


pytestmark = pytest.mark.usefixtures("settled")


def names(repository):
    return [match.name for match in repository.search("refund_order")]


def fail(patch, owner, function, name, code):
    real = getattr(owner, function)

    def failing(path, *arguments, **options):
        if str(path).endswith(name):
            raise OSError(code, os.strerror(code))
        return real(path, *arguments, **options)

    patch.setattr(owner, function, failing)


def test_large_source_is_searched_and_other_text_is_reported(tree, model):
    padding = ("# " + "." * 997 + "\n") * 1100
    files = {"pay.py": padding + PAY, "data.json": padding, "huge.py": padding * 10, "bad.ipynb": "{"}
    unnamed = {"film.mp4": b"\0" * 2_000_000, "secrets.json": padding, "new.ipynb": '{"cells": []}'}
    repository = Repository(tree(files | unnamed), model)
    assert names(repository) == ["refund_order"]
    assert repository.skipped() == [
        ("bad.ipynb", "it could not be parsed as a notebook"),
        ("data.json", "it is too large: the limit is 1,000,000 bytes"),
        ("huge.py", "it is too large: the limit is 10,000,000 bytes"),
    ]
    with pytest.raises(InputError, match="too large"):
        repository.outline("huge.py")
    tree({"data.json": "{}"})
    assert "data.json" not in dict(repository.skipped())


@pytest.mark.parametrize("code", [errno.EACCES, errno.EIO])
def test_an_unreadable_file_is_reported_and_tried_again(tree, model, monkeypatch, code):
    path = "shop/pay.py"
    root = tree({path: PAY, "other.py": "x = 1"})
    running = Repository(root, model)
    with monkeypatch.context() as patch:
        fail(patch, builtins, "open", path, code)
        assert running.skipped() == [(path, f"it could not be read: {os.strerror(code)}")]
    for repository in (Repository(root, model), running):
        assert (names(repository), repository.skipped()) == (["refund_order"], [])


def test_a_closed_folder_is_reported(tree, model, monkeypatch):
    root = tree({"shop/pay.py": PAY})
    repository = Repository(root, model)
    with monkeypatch.context() as patch:
        fail(patch, os, "scandir", "shop", errno.EACCES)
        fail(patch, builtins, "open", "shop", errno.EACCES)
        assert repository.skipped() == [("shop", "it could not be read: Permission denied")]
    (root / "shop").chmod(0o700)
    assert (names(repository), repository.skipped()) == (["refund_order"], [])


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize(
    "target", [(builtins, "open", "pay.py"), (builtins, "open", ".ignore"), (os, "scandir", "shop")]
)
def test_a_lack_of_descriptors_is_an_error_that_leaves_no_trace(tree, model, monkeypatch, target, is_warm):
    root = tree({"shop/pay.py": PAY, "shop/old.py": PAY, ".ignore": "old.py"})
    repository = Repository(root, model)
    if is_warm:
        names(repository)
        (root / ".ignore").touch()
    with monkeypatch.context() as patch, pytest.raises(InputError, match="Too many open files"):
        fail(patch, *target, errno.EMFILE)
        names(repository)
    assert names(repository) == ["refund_order"]


@pytest.mark.parametrize("kills", [1, 2])
def test_a_killed_parser_is_not_remembered(tree, model, monkeypatch, kills):
    ask, doomed = parsing._Helper.ask, [signal.SIGTERM] * kills

    def ask_the_dead(helper, *file):
        if doomed:
            helper._process.send_signal(doomed.pop())
        return ask(helper, *file)

    monkeypatch.setattr(parsing._Helper, "ask", ask_the_dead)
    root = tree({"pay.py": PAY})
    running = Repository(root, model)
    assert running.skipped() == [("pay.py", parsing.KILLED)] * (kills - 1)
    assert names(Repository(root, model)) == names(running) == ["refund_order"]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("patience", [0, 5])
def test_a_child_forked_during_a_search_can_search(tree, model, monkeypatch, patience):
    monkeypatch.setattr(locking, "MAX_FORK_WAIT_SECONDS", patience)
    repository = Repository(tree({"pay.py": PAY}), model)
    names(repository)
    tree({"pay.py": PAY + "\n"})
    read, inside = walking.read, threading.Event()

    def slow_read(*file):
        if not inside.is_set():
            inside.set()
            threading.Event().wait(0.3)
        return read(*file)

    monkeypatch.setattr(walking, "read", slow_read)
    thread = threading.Thread(target=names, args=[repository])
    thread.start()
    inside.wait()
    if not (child := os.fork()):
        try:
            signal.alarm(30)
            os._exit(names(repository) != ["refund_order"])
        finally:
            os._exit(2)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize("how", ["ignored", "given a key", "renamed"])
def test_a_file_that_becomes_hidden_leaves_every_cache(tree, model, monkeypatch, how, is_warm):
    def cached():
        files = Path(os.environ["XDG_CACHE_HOME"]).rglob("*.index")
        return sum(b"hunterzwoelf" in file.read_bytes() for file in files)

    secret = "PASSWORD = 'hunterzwoelf'\n"
    root = tree({"shop/conf.py": secret, "shop/pay.py": PAY * 200})
    running = Repository(root, model)
    for repository in (running, Repository(root / "shop", model), Repository(root, model, lexicon=None)):
        names(repository)
    assert cached() == 3
    if how == "renamed":
        (root / "shop/conf.py").rename(root / "shop/.env")
    else:
        monkeypatch.setattr(tracking, "SMALL_TREE_BYTES", 0)
        key = "# AGE-SECRET-KEY-1" + "Q" * 58
        tree({".ignore": "conf.py"} if how == "ignored" else {"shop/conf.py": secret + key})
    names(running if is_warm else Repository(root, model))
    assert cached() == 0


def test_absolute_paths_work_through_a_link(tree, model, tmp_path):
    root = tree({"private/pay.py": PAY})
    (tmp_path / "link").symlink_to(root)
    (tmp_path / "inner").symlink_to(root / "private")
    repository = Repository(tmp_path / "link", model)
    for folder in (root / "private", tmp_path / "link/private", tmp_path / "inner"):
        assert repository.search("refund_order", paths=f"{folder}/*.py")
        assert not repository.search("refund_order", paths=f"!{folder}")
        assert repository.outline(folder / "pay.py")


@pytest.mark.parametrize("path", ["D:\\shop\\pay.py", "../pay.py", "pay\0.py"])
def test_a_path_outside_the_folder_gets_our_error(tree, model, path):
    with pytest.raises(InputError, match="not a searched file"):
        Repository(tree({"pay.py": PAY}), model).outline(path)
