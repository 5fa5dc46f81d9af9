"""Learns from Linux which paths have changed, which spares a search the look at every file.

inotify queues an event before the call that caused it returns, so reading the queue misses no finished edit.
"""

import contextlib
import os
import re

from inotify_simple import INotify, flags

from runtime.repo import walking

# Elsewhere, as on NFS or a folder shared with a virtual machine, an edit need not pass through this kernel.
LOCAL_FILE_SYSTEMS = {"bcachefs", "btrfs", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"}

_EVENTS = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.CREATE | flags.DELETE
_EVENTS |= flags.MOVED_FROM | flags.MOVED_TO
_DECIDE_FOR_A_FOLDER = {*walking.RULE_FILES, ".git", "pyvenv.cfg"}


class Watcher:
    """Follows the folders that walks tell it of. Raises OSError where it cannot be trusted or had.

    :ivar folders: the path of each folder that it has been told of.
    :ivar is_complete: false once a folder could not be watched, as when the system's limit is met.
    """

    def __init__(self, root: str) -> None:
        if not _is_local(root):
            raise OSError("not a local file system")
        self._root, self._inotify, self.is_complete = root, INotify(nonblocking=True), True
        self._identity = self._identify()
        self._prefixes: dict[int, str] = {}  # by watch
        self.folders: set[str] = set()
        self._rule_files: set[tuple[int, str]] = set()

    def watch(self, path: str, is_folder: bool) -> None:
        """For `walking.walk`."""
        try:
            if is_folder:
                prefix = os.path.join(path, "").removeprefix(os.path.join(self._root, ""))
                self._prefixes[self._inotify.add_watch(path, _EVENTS)] = prefix
                self.folders.add(prefix[:-1])
                return
            for place in {path, os.path.realpath(path)}:
                while not os.path.isdir(os.path.dirname(place)):
                    place = os.path.dirname(place)
                folder, name = os.path.split(place)
                self._rule_files.add((self._inotify.add_watch(folder, _EVENTS), name))
        except (FileNotFoundError, PermissionError):
            pass  # The walk cannot read it either, and the folder above reports a change to that.
        except OSError:
            self.is_complete = False

    def changed(self) -> set[str] | None:
        """The files and folders that may have changed since the last call. None means that any may have."""
        if self._identify() != self._identity:
            self.is_complete = False
            return None
        paths = set()
        for watch, mask, _, name in self._inotify.read(0):
            if mask & (flags.Q_OVERFLOW | flags.UNMOUNT) or (watch, name) in self._rule_files:
                return None
            if watch in self._prefixes:
                paths.add((self._prefixes[watch] + name * (name not in _DECIDE_FOR_A_FOLDER)).rstrip("/"))
        return None if "" in paths else paths

    def _identify(self) -> tuple[object, ...]:
        """Changes if another folder takes the root's name, or in a forked child, which shares the queue."""
        with contextlib.suppress(OSError):
            return os.getpid(), *os.stat(self._root)[1:3]
        return ()


def _is_local(root: str) -> bool:
    """Whether the file system that holds the root is local, and so is each one mounted below it."""
    with open("/proc/self/mounts", errors="surrogateescape") as table:
        kinds = {os.path.join(_unescaped(row[1]), ""): row[2] for row in map(str.split, table)}
    root = os.path.join(root, "")
    holder = max(filter(root.startswith, kinds), key=len, default=root)
    below = [place for place in kinds if place.startswith(root)]
    return all(kinds.get(place) in LOCAL_FILE_SYSTEMS for place in [holder, *below])


def _unescaped(place: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), place)
