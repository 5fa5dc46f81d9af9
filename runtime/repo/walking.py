"""Lists and reads the files of a source tree that are worth searching and safe to copy."""

import codecs
import errno
import os
import re
from collections.abc import Callable, Collection, Iterator
from pathlib import PurePath
from typing import NamedTuple

from formats.errors import InputError
from formats.files import FilePath, checked_path, reason
from runtime.repo import git, ignoring, secrets
from runtime.repo.languages import language_of
from runtime.repo.sections import notebook_text

MAX_FILE_BYTES = 1_000_000
MAX_SOURCE_BYTES = 10_000_000  # for code and manuals, where a large file is seldom a dump
MAX_NOTEBOOK_BYTES = 50_000_000  # Most of one is outputs, which are dropped.
MAX_DEPTH = 100
RULE_FILES = ignoring.RULE_FILES
UNREADABLE = "it could not be read"

Watch = Callable[[str, bool], object]

_SKIPPED_NAMES = secrets.FOLDERS | {
    ".git",
    ".bzr",
    ".hg",
    ".jj",
    ".svn",
    "__pycache__",
    "node_modules",
    ".ipynb_checkpoints",
}
_GITS_FOLDERS = {"branches", "hooks", "info", "lfs", "logs", "modules", "objects", "refs", "worktrees"}
_ENVIRONMENT_NAMES = {"pyvenv.cfg", "bin", "etc", "include", "lib", "lib64", "scripts", "share"}
# These say nothing about the file, and would strike every other one too.
_SHORTAGES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)
_SAMPLE_BYTES = 8192  # of a file that is too large, to tell whether it is text
_EMPTY_NOTEBOOK = re.compile(rb'"cells":\s*\[\s*\]')
_MAX_INDENT_BYTES = 200
_MAX_STRAY_NULS = 16  # Source may hold a few in its strings. Video that ends in `.ts` holds thousands.
_NAME_SURROGATE = 0x20000000  # Set in the tag of a Windows reparse point that leads elsewhere.


class _Folder(NamedTuple):
    path: str
    prefix: str
    rules: ignoring.Rules
    is_whole: bool  # whether all that is in it is wanted
    is_gits: bool = False  # a Git folder or a part of one, which is entered only for the work trees in it
    is_environment: bool = False  # a part of a virtual environment, entered only for its tracked files


class _Listing(NamedTuple):
    """A folder's entries, and those of them that are searched unless a rule hides them, by name."""

    folder: _Folder
    entries: dict[str, os.DirEntry[str]]
    files: list[os.DirEntry[str]]
    folders: list[os.DirEntry[str]]


def resolve_root(folder: FilePath) -> str:
    """The absolute path of a folder that a user named."""
    # An agent's settings, like a program, pass `~` as it is written.
    path = os.path.expanduser(checked_path(folder, "folder"))
    if not os.path.isdir(path):
        raise InputError(f"{os.fspath(folder)!r} is not a folder; name the top of a source tree")
    return os.path.realpath(path)


def path_below(root: str, path: FilePath) -> str | None:
    """A user's path as a walk spells it, whatever links lead there. None if it is outside the root."""
    try:
        real = os.path.join(os.path.realpath(os.path.join(root, os.path.expanduser(path))), "")
    except (OSError, ValueError):
        return None
    prefix = os.path.join(root, "")
    is_inside = os.path.normcase(real).startswith(os.path.normcase(prefix))
    return real[len(prefix) : -1].replace(os.sep, "/") if is_inside else None


def walk(
    root: str, watch: Watch | None = None, only: Collection[str] | None = None
) -> Iterator[tuple[str, os.stat_result]]:
    """Yield each file's path below `root`, with forward slashes, and its status, the shallowest first.

    Links are never followed: what they point to is either listed under its own name, or outside. A folder
    that may not be listed is yielded like a file, so that `read` gives the reason.

    :param watch: is told of each folder before it is listed, and of each other file that decides what is
        listed, with its absolute path and whether it is a folder.
    :param only: paths of files and folders to which the walk is confined.
    """
    root = resolve_root(root)
    outer, rule_files = ignoring.rules_above(root)
    for file in rule_files:
        if watch:
            watch(file, False)
    trees: set[ignoring.WorkTree] = set()
    on_the_way = {path[: end.start()] for path in only or () for end in re.finditer("/|$", path)}
    level = [_Folder(root, "", outer, only is None or "" in only, _is_in_git_folder(root))]
    for _ in range(MAX_DEPTH):
        listings = []
        for folder in level:
            if watch:
                watch(folder.path, True)
            try:
                entries = _entries(folder.path)
            except OSError as error:
                if not folder.prefix or not isinstance(error, PermissionError):
                    raise InputError(f"cannot list {folder.path}: {reason(error)}") from None
                yield folder.prefix[:-1], os.lstat(folder.path)
                continue
            if folder.prefix and _is_foreign(folder, entries, root):
                continue
            is_gits = (folder.is_gits and ".git" not in entries) or git.is_git_folder(folder.path, entries)
            folder = folder._replace(rules=folder.rules.entering(folder.path, entries), is_gits=is_gits)
            for name in RULE_FILES:
                if watch and name in entries:  # It may be a link, or have another name elsewhere.
                    watch(entries[name].path, False)
            if watch and folder.rules.tree not in trees:
                trees.add(folder.rules.tree)
                for file in folder.rules.tree.settings_files():
                    watch(file, False)
            listings.append(_listing(folder, entries, on_the_way))
        ignored = ignoring.ignored([(one.folder.rules, one.files, one.folders) for one in listings])
        level = []
        for folder, entries, files, folders in listings:
            for entry in files:
                if entry.path not in ignored and (status := _status(entry)) and status.st_size:
                    yield folder.prefix + entry.name, status
            for entry in folders:
                if entry.path not in ignored and (status := _status(entry)) and not _is_junction(status):
                    path = folder.prefix + entry.name
                    is_whole = folder.is_whole or path in (only or ())
                    inside = (folder.is_gits, _is_environment(folder, entry.name, entries))
                    level.append(_Folder(entry.path, f"{path}/", folder.rules, is_whole, *inside))


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as listing:
            return {entry.name: entry for entry in listing}
    except (FileNotFoundError, NotADirectoryError):
        return {}


def _listing(folder: _Folder, entries: dict[str, os.DirEntry[str]], on_the_way: set[str]) -> _Listing:
    names = sorted(entries.keys() - _SKIPPED_NAMES)
    if not folder.is_whole:
        names = [name for name in names if folder.prefix + name in on_the_way]
    found = [entries[name] for name in names]
    if folder.is_gits:
        found = [one for one in found if one.is_dir() and one.name not in _GITS_FOLDERS]
    elif folder.is_environment or "pyvenv.cfg" in entries:
        tracked = folder.rules.tree.tracked
        found = [
            one for one in found if one.path in tracked or not _is_environment(folder, one.name, entries)
        ]
    is_secret = secrets.name_test(folder.prefix)
    files = [one for one in found if one.is_file(follow_symlinks=False) and not is_secret(one.name)]
    return _Listing(folder, entries, files, [one for one in found if one.is_dir(follow_symlinks=False)])


def _is_environment(folder: _Folder, name: str, names: Collection[str]) -> bool:
    """Whether a name is part of a virtual environment that was made in a folder of a repository's code."""
    if folder.is_environment or "pyvenv.cfg" not in names:
        return folder.is_environment
    tree = folder.rules.tree
    return name.lower() in _ENVIRONMENT_NAMES and (folder.path in tree.tracked or ".git" in names)


def _is_in_git_folder(root: str) -> bool:
    top = git.find_top(root) or ""
    return any(
        len(str(folder)) > len(top) and git.is_git_folder(str(folder)) for folder in PurePath(root).parents
    )


def _status(entry: os.DirEntry[str]) -> os.stat_result | None:
    """None for what has gone."""
    try:
        return entry.stat(follow_symlinks=False)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return None
    except OSError as error:
        raise InputError(f"cannot read {entry.path}: {reason(error)}") from None


def _is_junction(status: os.stat_result) -> bool:
    return bool(getattr(status, "st_reparse_tag", 0) & _NAME_SURROGATE)


def _is_foreign(folder: _Folder, names: Collection[str], root: str) -> bool:
    """Whether a folder is a virtual environment, or a second work tree of code that is searched anyway."""
    if ".git" not in names:
        return "pyvenv.cfg" in names and folder.path not in folder.rules.tree.tracked
    own, shared = git.folders_of(folder.path)
    main_tree, name = os.path.split(shared)
    is_inside = name == ".git" and os.path.join(main_tree, "").startswith(os.path.join(root, ""))
    # A bare repository has no files but those of its linked work trees.
    is_searched = is_inside and not git.is_bare(shared)
    around = folder.rules.tree
    return own != shared and (is_searched or (shared == around.shared_folder and bool(around.tracked)))


def read_source(root: str, path: str) -> bytes:
    """The text that `read` gives, for a caller that passes over what cannot be read."""
    return read(root, path)[0]


def read(root: str, path: str) -> tuple[bytes, str]:
    """A listed file's text in UTF-8 with plain line ends, or else the failure that kept it from being read.

    Both are empty if the file is binary, holds a key or has gone.
    """
    try:
        with open(os.path.join(root, path), "rb") as stream:
            size, limit = os.fstat(stream.fileno()).st_size, max_bytes(path)
            content = stream.read(size if size <= limit else _SAMPLE_BYTES)
    except (FileNotFoundError, NotADirectoryError):
        return b"", ""
    except OSError as error:
        if error.errno in _SHORTAGES:
            raise InputError(f"cannot read {path}: {reason(error)}") from None
        return b"", f"{UNREADABLE}: {reason(error)}"
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    if size > limit:
        return b"", "" if b"\0" in content else f"it is too large: the limit is {limit:,} bytes"
    if _is_notebook(path):
        text = notebook_text(content)
        if len(text) > MAX_SOURCE_BYTES:
            return b"", f"it is too large: the limit is {MAX_SOURCE_BYTES:,} bytes of cells"
        if not text and not _EMPTY_NOTEBOOK.search(content):
            return b"", "it could not be parsed as a notebook"
        content = text
    if b"\0" in content and language_of(path, content) and content.count(b"\0") <= _MAX_STRAY_NULS:
        content = content.replace(b"\0", b" ")
    if b"\0" in content or secrets.holds_private_key(content):
        return b"", ""
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n"), ""


def _is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def max_bytes(path: str) -> int:
    """The size up to which such a file is read."""
    if _is_notebook(path):
        return MAX_NOTEBOOK_BYTES
    language = language_of(path)
    return MAX_SOURCE_BYTES if language and language.content in ("source", "docs") else MAX_FILE_BYTES


def indent_before(source: bytes, position: int) -> bytes | None:
    """The blank start of a line up to `position`, or None if other text stands there."""
    before = source[max(position - _MAX_INDENT_BYTES, 0) : position].rpartition(b"\n")[2]
    return None if before.strip() else before
