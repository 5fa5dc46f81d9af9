"""Lists and reads the files of a source tree that are worth searching and safe to copy."""

import codecs
import os
import re
from collections.abc import Iterator

from formats.errors import InputError
from runtime.repo import ignoring, secrets

MAX_FILE_BYTES = 1_000_000

_SKIPPED_NAMES = secrets.FOLDERS | {".git", ".hg", ".svn", "__pycache__", "node_modules"}
_TEST_PATH = re.compile(
    r"(?:^|/)(?:tests?|testdata|__tests__|specs?|fixtures)/|(?:^|/)(?:test_|conftest\.|tests?\.)[^/]*$"
    r"|(?:[._-](?:test|spec|unittest)|[a-z]Tests?)\.\w+$"
)
_GENERATED_PATH = re.compile(
    r"(?:^|/)_?(?:vendor|vendored|third_party)/|(?:\.min\.\w+|\.pb\.\w+|_pb2\.py|[.-]lock(?:\.\w+)?|go\.sum)$"
)
_GENERATED_MARK = re.compile(
    rb"DO NOT EDIT|@generated|(?i:auto-?generated (?:by|file|from)|(?:file|code) (?:is|was) "
    rb"(?:auto(?:matically)?[ -]?)?generated)"
)
_HEADER_BYTES = 1500
_MAX_INDENT_BYTES = 200


def resolve_root(folder: str | os.PathLike[str]) -> str:
    """The absolute path of a folder that a user named."""
    if not os.path.isdir(folder):
        raise InputError(f"{os.fspath(folder)!r} is not a folder; name the top of a source tree")
    return os.path.realpath(folder)


def walk(root: str) -> Iterator[tuple[str, os.stat_result]]:
    """Yield each file's path below `root`, with forward slashes, and its status, in a fixed order.

    Links are never followed: what they point to is either listed under its own name, or outside.
    """
    root = resolve_root(root)
    pending = [(root, "", ignoring.inherited_by(root))]
    while pending:
        folder, prefix, rules = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing if not entry.is_symlink()}
            if ".gitignore" in entries:
                rules = ignoring.with_file(rules, folder, entries[".gitignore"].path)
        except OSError:
            continue
        if prefix and "pyvenv.cfg" in entries:
            continue
        for name in sorted(entries.keys() - _SKIPPED_NAMES):
            entry = entries[name]
            is_folder = entry.is_dir()
            if rules and rules.ignores(entry.path, is_folder):
                continue
            if is_folder:
                pending.append((entry.path, f"{prefix}{name}/", rules))
            elif entry.is_file() and not secrets.has_secret_name(name):
                try:
                    status = entry.stat()
                except OSError:
                    continue
                if 0 < status.st_size <= MAX_FILE_BYTES:
                    yield prefix + name, status


def read_source(root: str, path: str) -> bytes:
    """A listed file with plain line ends; empty if it is binary, holds a key or has gone."""
    try:
        with open(os.path.join(root, path), "rb") as stream:
            content = stream.read(MAX_FILE_BYTES)
    except OSError:
        return b""
    if b"\0" in content or secrets.holds_private_key(content):
        return b""
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def indent_before(source: bytes, position: int) -> bytes | None:
    """The blank start of a line up to `position`, or None if other text stands there."""
    before = source[max(position - _MAX_INDENT_BYTES, 0) : position].rpartition(b"\n")[2]
    return None if before.strip() else before


def is_test(path: str) -> bool:
    """Whether the path follows one of the usual conventions for tests."""
    return _TEST_PATH.search(path) is not None


def is_generated(path: str, source: bytes) -> bool:
    """Whether a tool wrote the file or copied it in from another project."""
    return bool(_GENERATED_PATH.search(path) or _GENERATED_MARK.search(source, 0, _HEADER_BYTES))
