"""Pairs of a commit's message and the text that it changed, as that text stands today."""

import functools
import os
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from formats.errors import InputError
from runtime.repo import git, kinds, walking
from runtime.repo.commits import Message
from runtime.repo.languages import language_of
from runtime.repo.passages import split
from trainer.data.mining.commits import Change, CommitLog, Patch, is_query

MAX_COMMITS = 10_000
# A message that covers more than this says little about any one file.
MAX_ANSWER_FILES = 3
MAX_CHANGED_FILES = 20

_MIN_LINE_BYTES = 8


class Commit(NamedTuple):
    """:ivar paths: the files that answer its message, under today's names.
    :ivar passages: the changed text that can still be found, by its `path:line`.
    :ivar revision: its parent, if it has one.
    :ivar edits: the lines that it removed or added after, by the paths and numbers of `revision`.
    """

    subject: str
    body: str
    paths: list[str]
    passages: dict[str, str]
    revision: str | None
    edits: dict[str, list[int]]


class HistoryMiner:
    """The commits of a folder, among the `count` newest of its repository.

    :ivar failures: each changed file that could not be parsed, and why.
    """

    def __init__(self, root: str, count: int = MAX_COMMITS) -> None:
        top = git.find_top(root)
        if top is None:
            raise InputError(f"{root} is not in a Git repository; --history needs its commits")
        self._root, self._count = root, count
        self._log = CommitLog(top, os.path.relpath(root, top).replace(os.sep, "/"))
        self._searched = {path for path, _ in walking.walk(root)}
        self._kind_of = functools.cache(self._read_kind)
        self._passages_of = functools.cache(self._read_passages)
        self.failures: dict[str, str] = {}

    def commits(self) -> list[Commit]:
        """Those that describe a change to a few files, the newest first."""
        messages = {message.commit: message for message in self._log.messages("HEAD", self._count)}
        answers = {
            key: found
            for key, changed in self._changed_files(list(messages))
            if is_query(messages[key]) and (found := self._answers(changed))
        }
        commits: dict[str, Commit] = {}
        for key, patches in self._log.patches({key: list(found) for key, found in answers.items()}):
            message = messages[key]
            commits.setdefault(message.subject.lower(), self._commit(message, answers[key], patches))
        return list(commits.values())

    def _changed_files(self, keys: list[str]) -> Iterator[tuple[str, dict[Change, str]]]:
        """The changes of each small commit, with the names that their files have today."""
        renamed: dict[str, str] = {}
        for key, changes in self._log.changes(keys).items():
            today = {change: renamed.get(change.path, change.path) for change in changes}
            renamed |= {change.old_path: path for change, path in today.items() if change.old_path != path}
            if len(changes) <= MAX_CHANGED_FILES:
                yield key, today

    def _answers(self, changed: dict[Change, str]) -> dict[Change, str]:
        """Its source files, since tests and notes only accompany those. If it changed none, the others."""
        sources = {one: path for one, path in changed.items() if self._kind_of(path) in ("source", "header")}
        found = {one: path for one, path in (sources or changed).items() if self._passages_of(path)}
        return found if len(found) <= MAX_ANSWER_FILES else {}

    def _commit(self, message: Message, answers: dict[Change, str], patches: dict[Change, Patch]) -> Commit:
        passages: dict[str, str] = {}
        edits = {}
        for change, patch in patches.items():
            written = {line for line in map(bytes.strip, patch.written) if len(line) >= _MIN_LINE_BYTES}
            passages |= dict(self._changed_passage(answers[change], written))
            if change.old_blob and patch.edited:
                edits[change.old_path] = sorted(set(patch.edited))
        return Commit(message.subject, message.body, list(answers.values()), passages, message.parent, edits)

    def _changed_passage(self, path: str, added: set[bytes]) -> list[tuple[str, str]]:
        """The passage that holds most of these lines, if any does."""
        passages = self._passages_of(path)
        counts = Counter({passage: len(lines & added) for passage, lines in passages.items()})
        return [passage for passage, count in counts.most_common(1) if count]

    def _read(self, path: str) -> bytes:
        return walking.read_source(self._root, path) if path in self._searched else b""

    def _read_kind(self, path: str) -> str | None:
        """None for a file that neither its text nor its name explains, such as an image."""
        source = self._read(path)
        return kinds.kind_of(path, source) if source or language_of(path) else None

    def _read_passages(self, path: str) -> dict[tuple[str, str], set[bytes]]:
        """The place and text of each passage of a searched file, with its lines."""
        source = self._read(path)
        passages, _, failure = split(path, source)
        if failure:
            self.failures[path] = failure
        found, line, counted_to = {}, 1, 0
        for start, end, _ in passages:
            line, counted_to = line + source.count(b"\n", counted_to, start), start
            text = source[start:end]
            found[f"{path}:{line}", text.decode(errors="replace")] = set(map(bytes.strip, text.split(b"\n")))
        return found
