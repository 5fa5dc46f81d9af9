"""Pairs of a commit's message and the code that it changed, as that code stands today."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from formats.errors import InputError
from runtime.repo import git, kinds, secrets, walking
from runtime.repo.passages import split
from trainer.data.mining import comments

MAX_COMMITS = 10_000
# A message that covers more than this says little about any one file.
MAX_SOURCE_FILES = 3
MAX_CHANGED_FILES = 20
MAX_BODY_CHARACTERS = 2000

_MIN_LINE_BYTES = 8
_SHARD_COMMITS = 500
_CHORE = re.compile(
    r"revert\b|(?:fixup|squash)!|merge (?:branch|pull)|(?:\S+: )?(?:bump|release|wip)\b", re.I
)
_REFERENCE = re.compile(r"\s*\(#\d+\)")
# Trailers such as `Signed-off-by:` name people, not code.
_TRAILER = re.compile(r"^(?:\w+(?:-\w+)+: .*|.*\w@\w+\.\w.*)\n?", re.MULTILINE)
_CHANGE = re.compile(rb"(?:([0-9a-f]{40,})|R\d*\0([^\0]+)\0([^\0]+)|[A-Z]\0([^\0]+))\0")
_PATCH_LINE = re.compile(rb"^(?:([0-9a-f]{40,})$|(?:\+|@@[^@\n]*@@)(.*))", re.MULTILINE)


class Commit(NamedTuple):
    """:ivar passages: the changed code that can still be found, by its `path:line`."""

    subject: str
    body: str
    paths: list[str]
    passages: dict[str, str]


class History:
    """The commits of a folder. Only Git's plumbing is used, which starts no diff driver or signature check.

    :ivar failures: each changed file that could not be parsed, and why.
    """

    def __init__(self, root: str) -> None:
        top = git.find_top(root)
        if top is None:
            raise InputError(f"{root} is not in a Git repository; --history needs its commits")
        self._root, self._top = root, top
        self._passages_of = functools.cache(self._read_passages)
        self.failures: dict[str, str] = {}

    def commits(self) -> list[Commit]:
        """Those that describe a change to a few source files, the newest first."""
        messages = dict(self._messages())
        changed = {key: paths for key, paths in self._changed_sources(list(messages)) if messages[key]}
        commits: dict[str, Commit] = {}
        for key, lines in self._added_lines(list(changed)):
            subject, _, body = messages[key].partition("\n")
            passages = dict(found for path in changed[key] for found in self._changed_passage(path, lines))
            commits.setdefault(subject.lower(), Commit(subject, body, changed[key], passages))
        return list(commits.values())

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        output = git.run(self._top, git.folders_of(self._top)[0], *arguments, stdin=stdin)
        if output is None:
            raise InputError(
                f"Git cannot read the history of {self._top}; check that Git is installed, and that the "
                "repository has commits and is no partial clone"
            )
        return output

    def _messages(self) -> Iterator[tuple[bytes, str]]:
        """Each commit's name and message, which is empty if it could not stand for a search."""
        options = ["--no-merges", f"--max-count={MAX_COMMITS}", "--encoding=UTF-8", "--format=%s%n%b%x00"]
        for record in self._git("rev-list", *options, "HEAD", "--").split(b"\0")[:-1]:
            header, subject, body = record.lstrip().decode(errors="replace").split("\n", 2)
            subject, body = _REFERENCE.sub("", subject), _TRAILER.sub("", body[:MAX_BODY_CHARACTERS]).strip()
            is_query = comments.is_query(subject) and not _CHORE.match(subject)
            is_usable = is_query and not secrets.holds_private_key(record)
            yield header.removeprefix("commit ").encode(), f"{subject}\n{body}" if is_usable else ""

    def _diffs(self, keys: list[bytes], *options: str) -> Iterator[bytes]:
        folder = os.path.relpath(self._root, self._top).replace(os.sep, "/")
        within = [] if folder == "." else [f"--relative={folder}/"]
        for start in range(0, len(keys), _SHARD_COMMITS):
            shard = b"".join(key + b"\n" for key in keys[start : start + _SHARD_COMMITS])
            yield self._git("diff-tree", "--stdin", "--root", "-r", "-M", *within, *options, stdin=shard)

    def _changed_sources(self, keys: list[bytes]) -> Iterator[tuple[bytes, list[str]]]:
        """The source files of each small commit, under the names that they have today."""
        searched = {path for path, _ in walking.walk(self._root)}
        renamed: dict[bytes, bytes] = {}
        changes: dict[bytes, list[str]] = {}
        for key, old, new, path in _CHANGE.findall(b"".join(self._diffs(keys, "-z", "--name-status"))):
            if key:
                paths = changes[key] = []
                continue
            today = renamed.get(new or path, new or path)
            paths.append(os.fsdecode(today))
            if old:
                renamed[old] = today
        for key, paths in changes.items():
            if len(paths) <= MAX_CHANGED_FILES:
                sources = [path for path in paths if path in searched and self._passages_of(path)]
                if 0 < len(sources) <= MAX_SOURCE_FILES:
                    yield key, sources

    def _added_lines(self, keys: list[bytes]) -> Iterator[tuple[bytes, set[bytes]]]:
        """The lines that each commit wrote, and the heads of the functions that it wrote them in."""
        for patches in self._diffs(keys, "-U0", "--no-ext-diff", "--no-textconv"):
            added: dict[bytes, set[bytes]] = {}
            for key, line in _PATCH_LINE.findall(patches):
                if key:
                    lines = added[key] = set()
                elif len(line := line.strip()) >= _MIN_LINE_BYTES:
                    lines.add(line)
            yield from added.items()

    def _changed_passage(self, path: str, added: set[bytes]) -> list[tuple[str, str]]:
        """The passage that holds most of these lines, if any does."""
        passages = self._passages_of(path)
        counts = Counter({passage: len(lines & added) for passage, lines in passages.items()})
        return [passage for passage, count in counts.most_common(1) if count]

    def _read_passages(self, path: str) -> dict[tuple[str, str], set[bytes]]:
        """The place and text of each passage of a source file, with its lines; none for other files."""
        source = walking.read_source(self._root, path)
        if kinds.kind_of(path, source) not in ("source", "header"):
            return {}
        passages, _, failure = split(path, source)
        if failure:
            self.failures[path] = failure
        found, line, counted_to = {}, 1, 0
        for start, end, _ in passages:
            line, counted_to = line + source.count(b"\n", counted_to, start), start
            text = source[start:end]
            found[f"{path}:{line}", text.decode(errors="replace")] = set(map(bytes.strip, text.split(b"\n")))
        return found
