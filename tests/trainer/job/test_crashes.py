"""A job that dies, or fills the disk, loses nothing."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pytest

import runtime
from trainer.cli import main
from trainer.job import checkpoints
from trainer.job.publishing import publishing
from trainer.ranker import task

OLD = {"model": b"old", "signature": b"of old", "receipt": b"for old"}
NEW = {"model": b"new", "signature": b"of new", "report": b"on new"}


def publish(folder, files):
    with publishing(folder / "model", dict.fromkeys(OLD | NEW) | files):
        pass


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def before_each_change(monkeypatch, action):
    def guarded(function):
        return lambda *arguments, **options: (action(), function(*arguments, **options))[1]

    for name in ("replace", "link", "symlink", "unlink", "mkdir", "rmdir", "fsync"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


@pytest.mark.parametrize("old", [OLD, {}])
def test_at_any_instant_the_files_are_all_old_or_all_new_and_the_next_run_recovers(tmp_path, old):
    folder, states, copying = tmp_path / "out", [], []
    folder.mkdir()
    publish(folder, old)

    def snapshot():
        if not copying:
            copying.append(True)
            states.append(shutil.copytree(folder, tmp_path / str(len(states)), symlinks=True))
            copying.clear()

    with pytest.MonkeyPatch.context() as patch:
        before_each_change(patch, snapshot)
        publish(folder, NEW)
    seen = [contents(state) for state in states]
    assert [files for files, _ in itertools.groupby(seen)] == [old, NEW]
    for state in states:
        publish(state, OLD)
        assert contents(state) == OLD and len(os.listdir(state)) == 3
        assert not any(path.is_symlink() for path in state.iterdir())


@pytest.mark.parametrize("failing", ["fsync", "link", "symlink"])
def test_a_full_disk_leaves_the_old_files(tmp_path, monkeypatch, failing):
    publish(tmp_path, OLD)

    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, failing, full)
    with pytest.raises(runtime.InputError, match=f"cannot write {tmp_path}/model: No space"):
        publish(tmp_path, NEW)
    assert contents(tmp_path) == OLD and len(os.listdir(tmp_path)) == 3


def test_a_file_system_without_links_works_and_permissions_never_widen(tmp_path, monkeypatch):
    publish(tmp_path, OLD)
    (tmp_path / "model").chmod(0o600)

    def unsupported(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(os, "symlink", unsupported)
    publish(tmp_path, NEW)
    assert contents(tmp_path) == NEW and (tmp_path / "model").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("damaged", [False, True])
def test_an_interrupted_job_reuses_its_sound_steps(beir, tmp_path, monkeypatch, capsys, damaged):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(checkpoints, "COSTLY_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "BYTES_PER_SECOND", 1e30)
    main(["keygen"])
    command = ["ranker", str(beir(1)), "--from", "none", "--mode", "int8", "--jobs", "1", "-o"]
    assert main([*command, "whole.riido"]) == 0

    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(task.RankerTask, "controls", interrupt)
        assert main([*command, "resumed.riido"]) == 130
    cache = Path(os.environ["XDG_CACHE_HOME"], "riido", "jobs")
    steps = list(cache.glob("*/*"))
    assert (
        steps and not any(step.stat().st_mode & 0o077 for step in steps) and not list(Path().glob("resumed*"))
    )
    if damaged:
        for step in steps:
            step.write_bytes(step.read_bytes()[:-1])
    else:
        monkeypatch.setattr(task, "collect", interrupt)
        monkeypatch.setattr("trainer.ranker.fitting.Loss", interrupt)
    assert main([*command, "resumed.riido"]) == 0
    assert ("Resumed" in capsys.readouterr().out) != damaged
    assert Path("resumed.riido").read_bytes() == Path("whole.riido").read_bytes() and not list(
        cache.iterdir()
    )


def test_publishing_works_where_a_link_to_a_folder_cannot_be_replaced(tmp_path, monkeypatch):
    def as_on_windows(source, target, replace=os.replace):
        if os.path.isdir(target):
            raise PermissionError
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    for files in OLD, NEW:
        publish(tmp_path, files)
        assert contents(tmp_path) == files and len(os.listdir(tmp_path)) == 3
