"""Reading files under a size cap, and writing them by rename."""

from __future__ import annotations

import os

from formats.errors import FormatError, InputError, brief

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import BinaryIO

FilePath = str | os.PathLike[str]

PIECE_BYTES = 1 << 24


def checked_path(path: object, kind: str = "file") -> str:
    """A caller's path as a string. `open` would take a number for a descriptor, and close it."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    try:
        if isinstance(name, str) and name and b"\0" not in os.fsencode(name):
            return name
    except UnicodeEncodeError:
        pass
    raise InputError(f"found {brief(path)}; expected the path of a {kind}")


def read_at_most(stream: BinaryIO, count: int, expected: int = PIECE_BYTES) -> bytes:
    """Like `stream.read(count)`, but without reserving memory for bytes that are not there."""
    pieces = []
    while piece := stream.read(min(count, expected)):
        pieces.append(piece)
        count, expected = count - len(piece), PIECE_BYTES
    return b"".join(pieces)


def read_capped(path: FilePath, limit: int) -> bytes:
    """A whole file, read once. No more than `limit` + 1 bytes are ever read."""
    try:
        with open(checked_path(path), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            content = b"" if size > limit else read_at_most(file, limit + 1, size + 1)
    except OSError as error:
        raise InputError(f"cannot read {os.fspath(path)}: {reason(error)}") from None
    if size > limit or len(content) > limit:
        raise FormatError(f"{os.fspath(path)} is above the limit of {limit:,} bytes; is it the right file?")
    return content


def write_atomically(
    path: FilePath,
    content: bytes | Iterable[bytes | bytearray | memoryview],
    *,
    private: bool = False,
    replace: bool = True,
) -> None:
    """Write a whole file or leave `path` as it was.

    :param private: only the owner may read the file. A file that is replaced never gains permissions.
    :param replace: if false, an existing file is an error.
    """
    target = os.path.realpath(checked_path(path))
    temporary = os.path.join(os.path.dirname(target), f".riido-{os.urandom(8).hex()}.tmp")
    try:
        exists = os.path.exists(target)
        if exists and not os.path.isfile(target):
            raise InputError(f"cannot write {os.fspath(path)}: it exists and is not a regular file")
        mode = (0o600 if private else 0o666) & (os.stat(target).st_mode if exists else 0o666)
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        (os.replace if replace else os.link)(temporary, target)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {reason(error)}") from None
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)


def reason(error: Exception) -> str:
    """The system's words for an error, without its number and file name."""
    return getattr(error, "strerror", None) or str(error)
