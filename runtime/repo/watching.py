"""Learns from Linux which paths have changed, which spares a search the look at every file.

inotify queues an event before the call that caused it returns, so reading the queue misses no finished edit.
"""

import contextlib
import os
import re
import select
import weakref
from collections import defaultdict

from inotify_simple import INotify, flags

from runtime.repo import git, walking

# Elsewhere, as on NFS or a folder shared with a virtual machine, an edit need not pass through this kernel.
LOCAL_FILE_SYSTEMS = {"bcachefs", "btrfs", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}

_NAME_EVENTS = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO
_EDIT_EVENTS = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB
_DECIDE_FOR_A_FOLDER = {*walking.RULE_FILES, *git.FOLDER_MARKS, "HEAD", ".git", "pyvenv.cfg"}
_MOUNTS = "/proc/self/mounts"
_MAX_LINKS = 40


class NotLocalError(OSError):
    """Edits may not pass through this kernel."""


class Watcher:
    """Follows the folders that walks tell it of. Raises OSError where it cannot be trusted or had.

    :ivar folders: the path of each folder that it has been told of.
    :ivar is_complete: false once a folder could not be watched, as when the system's limit is met.
    """

    def __init__(self, root: str) -> None:
        # The table of mounts signals each change to whoever has it open.
        self._mount_signal, table = select.poll(), os.open(_MOUNTS, os.O_RDONLY)
        weakref.finalize(self, os.close, table)
        self._mount_signal.register(table, select.POLLPRI)
        self._mounts = _mounts(root)
        if not _is_local(root):
            raise NotLocalError(root)
        self._root, self._inotify, self.is_complete = root, INotify(nonblocking=True), True
        self._prefix = os.path.join(root, "")
        self._mounted = {place[len(self._prefix) : -1] for place, _ in self._mounts}
        self._identity = self._identify()
        # By watch. A watch is on an inode, to which links and mounts may give several paths.
        self._paths: defaultdict[int, set[str]] = defaultdict(set)
        self._path_of_inode: dict[int, str] = {}
        self.folders: set[str] = set()
        self._rule_files: set[tuple[int, str]] = set()

    def watch(self, path: str, is_folder: bool) -> None:
        """For `walking.walk`."""
        if is_folder:
            prefix = os.path.join(path, "").removeprefix(self._prefix)
            self._paths[self._add(path, _NAME_EVENTS | _EDIT_EVENTS)].add(prefix)
            self.folders.add(prefix[:-1])
            return
        if os.path.isfile(path):
            self._rule_files.add((self._add(path, _EDIT_EVENTS), ""))
        for _ in range(_MAX_LINKS):
            place = path
            while not os.path.isdir(os.path.dirname(place)):
                place = os.path.dirname(place)
            folder, name = os.path.split(place)
            self._rule_files.add((self._add(folder, _NAME_EVENTS), name))
            if not os.path.islink(place):
                break
            path = os.path.join(folder, os.readlink(place))

    def watch_file(self, path: str, status: os.stat_result) -> None:
        """A folder hears only of edits made through it, so a file with a second name needs its own watch."""
        if status.st_nlink > 1 or path in self._mounted:
            names = {path, self._path_of_inode.get(status.st_ino, path)}
            self._paths[self._add(self._prefix + path, _EDIT_EVENTS)] |= names
        self._path_of_inode[status.st_ino] = path

    def changed(self) -> set[str] | None:
        """The files and folders that may have changed since the last call. None means that any may have."""
        if self._identify() != self._identity or (
            self._mount_signal.poll(0) and _mounts(self._root) != self._mounts
        ):
            self.is_complete = False
            return None
        paths: set[str] = set()
        for watch, mask, _, name in self._inotify.read(0):
            if mask & (flags.Q_OVERFLOW | flags.UNMOUNT) or (watch, name) in self._rule_files:
                return None
            for path in self._paths.get(watch, ()):
                paths.add((path + name * (name not in _DECIDE_FOR_A_FOLDER)).rstrip("/"))
            if mask & flags.IGNORED:
                self._paths.pop(watch, None)
        return None if "" in paths else paths

    def _add(self, path: str, events: int) -> int:
        """The watch's number, or 0, which no event has."""
        try:
            return int(self._inotify.add_watch(path, events | flags.MASK_ADD))
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            pass  # The walk cannot read it either, and the folder above reports a change to that.
        except OSError:
            self.is_complete = False
        return 0

    def _identify(self) -> tuple[object, ...]:
        """Changes if another folder takes the root's name, or in a forked child, which shares the queue."""
        with contextlib.suppress(OSError):
            return os.getpid(), *os.stat(self._root)[1:3]
        return ()


def _is_local(root: str) -> bool:
    return all(kind in LOCAL_FILE_SYSTEMS for _, kind in _mounts(root))


def _mounts(root: str) -> list[tuple[str, str]]:
    """The place, with a slash after it, and file system of the root's mount and of each one below it."""
    with open(_MOUNTS, errors="surrogateescape") as table:
        mounts = [(os.path.join(_unescaped(row[1]), ""), row[2]) for row in map(str.split, table)]
    root = os.path.join(root, "")
    above = sorted((one for one in mounts if root.startswith(one[0])), key=lambda one: len(one[0]))
    return (above[-1:] or [("", "")]) + [one for one in mounts if one[0].startswith(root) and one[0] != root]


def _unescaped(place: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place)
