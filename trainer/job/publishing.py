"""Replacing several files of a folder as one, so that a model never lies beside another's signature.

A rename replaces one file only. So each name first becomes a link through `current`, which points to the
old files; one rename turns `current` to the new files; then the links give way to the files themselves.
Wherever a process dies, the names read as all old or all new, and the next run tidies up.
"""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock

from formats.errors import InputError
from formats.files import reason, write_atomically
from runtime.folders import cache_folder
from trainer.job.plan import digest_of


@contextmanager
def publishing(anchor: Path, files: Mapping[str, bytes | None]) -> Iterator[None]:
    """Write `files` beside `anchor`; None deletes one. The block runs once all that needs space is done."""
    stage = anchor.with_name(f".{anchor.name}.publishing")
    try:
        with _lock(stage):
            _settle(stage)
            try:
                linked = _prepare(stage, files)
                yield
                (_switch if linked else _move_one_by_one)(stage, files)
            finally:
                _settle(stage)
    except OSError as error:
        raise InputError(f"cannot write {anchor}: {reason(error)}") from None


def _lock(stage: Path) -> AbstractContextManager[object]:
    """Jobs that write the same files take turns. A read-only home is no reason to lose a model."""
    folder = cache_folder("locks")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(folder / digest_of(os.path.realpath(stage))).acquire()
    except OSError:
        return nullcontext()


def _prepare(stage: Path, files: Mapping[str, bytes | None]) -> bool:
    """Stage the files and the links. False if the file system cannot make or switch them."""
    for part in ("old", "new", "links"):
        (stage / part).mkdir(parents=True)
    existing = [name for name in files if (stage.parent / name).exists()]
    for name in existing:
        if not (stage.parent / name).is_file():
            raise InputError(f"cannot write {stage.parent / name}: it exists and is not a regular file")
    for name, content in files.items():
        if content is not None:
            _stage(content, stage / "new" / name, stage.parent / name)
    try:
        for name in existing:
            os.link(os.path.realpath(stage.parent / name), stage / "old" / name)
        for name in files:
            (stage / "links" / name).symlink_to(Path(stage.name, "current", name))
        for _ in range(2):  # Windows can make this link, but not rename another onto it
            (stage / "next").symlink_to("old", target_is_directory=True)
            os.replace(stage / "next", stage / "current")
        (stage / "next").symlink_to("new", target_is_directory=True)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    return True


def _stage(content: bytes, path: Path, replaced: Path) -> None:
    try:
        write_atomically(path, content, private=True)
    except InputError as error:
        raise InputError(str(error).replace(str(path), str(replaced))) from None
    # A new folder shows what the umask allows, and a file that is replaced never gains permissions.
    path.chmod(0o666 & path.parent.stat().st_mode & (replaced.stat().st_mode if replaced.exists() else 0o666))


def _switch(stage: Path, files: Mapping[str, bytes | None]) -> None:
    for name in files:
        os.replace(stage / "links" / name, stage.parent / name)
    os.replace(stage / "next", stage / "current")


def _move_one_by_one(stage: Path, files: Mapping[str, bytes | None]) -> None:
    """The other old files go before the first is replaced, so it may be left alone but never mismatched."""
    first, *others = files
    for name in others:
        (stage.parent / name).unlink(missing_ok=True)
    for name in (first, *others):
        if files[name] is not None:
            os.replace(stage / "new" / name, stage.parent / name)


def _settle(stage: Path) -> None:
    """Put the files that links lead to in those links' places, and delete the stage."""
    if not stage.exists():
        return
    for link in list(stage.parent.iterdir()):
        staged = Path(stage.name, "current", link.name)
        if link.is_symlink() and link.readlink() == staged:
            if link.exists():
                os.replace(stage.parent / staged, link)
            else:
                link.unlink()
    shutil.rmtree(stage)
