"""Mines one repository for commit messages, and the functions that they changed as those stood before."""

import functools
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from runtime.repo import kinds
from runtime.repo.commits import Message
from runtime.repo.declarations import FUNCTION_KINDS
from runtime.repo.languages import language_of
from runtime.repo.passages import split
from trainer.data.mining.commits import Change, CommitLog, Patch, is_query
from trainer.data.mining.history import MAX_CHANGED_FILES
from trainer.recipes.code_sources import licences

NEWEST_COMMITS = 12_000
MAX_SOURCE_FILES = 2
MAX_EDITED_PASSAGES = 4
# Parsing takes most of the time, and a longer file gives no more pairs.
MAX_FILE_BYTES = 100_000
NEIGHBOURS = 12
MAX_WRITTEN_BYTES = 1500

_SHARD_COMMITS = 120
_LICENCE_FILES = (
    "LICENSE",
    "LICENSE.txt",
    "LICENSE.md",
    "LICENSE.rst",
    "LICENSE-APACHE",
    "MIT-LICENSE",
    "COPYING",
)
_FAULT = re.compile(
    r"\b(?:fix\w*|bugs?|crash\w*|errors?|fail\w*|incorrect\w*|wrong\w*|regression|broken|exception|leak\w*"
    r"|instead of|(?:does|do|did|should|would)(?: not|n't))\b",
    re.IGNORECASE,
)
# These say how the code is written, not how it behaves.
_TIDYING = re.compile(
    r"\b(?:typos?|spelling|docs?|docstrings?|javadocs?|documentation|comments?|lint\w*|flake8?|pep ?8|pylint"
    r"|clippy|style|whitespace|refactor\w*|clean ?ups?|renam\w+|unused|polish\w*|simplif\w+|tests?|review"
    r"|chore|type (?:hints|annotations)|typing)\b",
    re.IGNORECASE,
)
_COPY = re.compile(r"(?:^|/)(?:_?extern\w*|deps|packages/(?:requests|rich)|static|3rdparty|lapack_lite)/")


class Function(NamedTuple):
    """A function, or the part of a long one that a search would show."""

    path: str
    text: str


class Fix(NamedTuple):
    """A commit's message and functions.

    :ivar neighbours: a sample of the functions that it left alone in the same files.
    :ivar notes: what it added to a changelog, which describes the fault as a user met it.
    :ivar tests: what it added to tests, which resembles the example in a bug report.
    """

    commit: str
    subject: str
    body: str
    edited: list[Function]
    neighbours: list[Function]
    notes: str = ""
    tests: str = ""


def licences_at(log: CommitLog, revisions: list[str]) -> list[str]:
    """The permissive licence of each revision, or nothing: a project may have begun under other terms."""
    blobs = log.blobs_at([f"{revision}:{name}" for revision in revisions for name in _LICENCE_FILES])
    distinct = sorted(set(blobs) - {""})
    texts = (text.decode(errors="replace") for text in log.read(distinct))
    named = dict(zip(distinct, map(licences.identify, texts), strict=True))
    rows = zip(*[iter(blobs)] * len(_LICENCE_FILES), strict=True)
    return [next(filter(None, map(named.get, row)), "") for row in rows]


def mine_clone(clone: Path, revision: str, count: int) -> list[Fix]:
    """The `count` commits up to `revision` that read most like bug reports and edit a few functions."""
    log = CommitLog(str(clone))
    messages = {
        message.subject.lower(): message
        for message in log.messages(revision, NEWEST_COMMITS)
        if message.parent and is_query(message) and not _TIDYING.search(message.subject)
    }
    return list(
        islice(_fixes(log, sorted(messages.values(), key=_likeness_to_a_report, reverse=True)), count)
    )


def _likeness_to_a_report(message: Message) -> int:
    """Higher for a message that speaks of a fault, and says more."""
    words = len(message.subject.split()) + len(message.body.split())
    return min(words, 40) + 20 * bool(_FAULT.search(message.subject)) + 10 * bool(_FAULT.search(message.body))


def _fixes(log: CommitLog, messages: list[Message]) -> Iterator[Fix]:
    for start in range(0, len(messages), _SHARD_COMMITS):
        shard = {message.commit: message for message in messages[start : start + _SHARD_COMMITS]}
        wanted = _small_commits(log, list(shard))
        blobs = [
            one.old_blob for changes in wanted.values() for one in changes if _role(one.path) == "source"
        ]
        sources = dict(zip(blobs, log.read(blobs), strict=True))
        for commit, patches in log.patches(wanted):
            if fix := _fix(shard[commit], patches, sources):
                yield fix


def _fix(message: Message, patches: dict[Change, Patch], sources: dict[str, bytes]) -> Fix | None:
    edited: list[Function] = []
    others: list[Function] = []
    written: dict[str, list[bytes]] = {"changelog": [], "test": []}
    for change, patch in patches.items():
        if (role := _role(change.path)) in written:
            written[role] += filter(None, map(bytes.strip, patch.written))
            continue
        for function, is_edited in _functions(change.path, sources[change.old_blob], set(patch.edited)):
            (edited if is_edited else others).append(function)
    if not 0 < len(edited) <= MAX_EDITED_PASSAGES:
        return None
    neighbours = random.Random(message.commit).sample(others, min(len(others), NEIGHBOURS))
    notes, tests = (
        b"\n".join(lines)[:MAX_WRITTEN_BYTES].decode(errors="ignore") for lines in written.values()
    )
    return Fix(message.commit, message.subject, message.body, edited, neighbours, notes, tests)


def _small_commits(log: CommitLog, commits: list[str]) -> dict[str, list[Change]]:
    """Those that are under a permissive licence and edit a few short source files, with what to read."""
    changed, sources = log.changes(commits, renames=False), {}
    for commit, changes in changed.items():
        found = [one for one in changes if _role(one.path) == "source"]
        is_small = len(changes) <= MAX_CHANGED_FILES and 0 < len(found) <= MAX_SOURCE_FILES
        if is_small and all(one.old_blob and one.blob for one in found):
            sources[commit] = [one.old_blob for one in found]
    blobs = [blob for found in sources.values() for blob in found]
    long = {blob for blob, size in zip(blobs, log.sizes(blobs), strict=True) if size > MAX_FILE_BYTES}
    return {
        commit: [one for one in changed[commit] if one.blob and _role(one.path)]
        for commit, licence in zip(sources, licences_at(log, list(sources)), strict=True)
        if licence and long.isdisjoint(sources[commit])
    }


@functools.lru_cache(maxsize=10_000)
def _role(path: str) -> str:
    """`source`, `test`, `changelog`, or nothing for a file that is not read."""
    kind, language = kinds.kind_of(path, b""), language_of(path)
    if _COPY.search(path):
        return ""
    if kind in ("source", "header"):
        return "source" if language and language.grammar else ""
    return kind if kind in ("test", "changelog") else ""


def _functions(path: str, source: bytes, lines: set[int]) -> Iterator[tuple[Function, bool]]:
    """The passages of functions that have one of these lines, and those of the other functions."""
    if kinds.is_generated(path, source) or licences.has_restrictive_header(source):
        return
    passages, declarations, _ = split(path, source)
    line, counted_to = 1, 0
    for start, end, number in passages:
        line, counted_to = line + source.count(b"\n", counted_to, start), start
        if number < 0 or (function := declarations[number]).kind not in FUNCTION_KINDS:
            continue
        text = source[start:end].decode(errors="replace")
        is_edited = not lines.isdisjoint(range(line, line + text.count("\n") + 1))
        if is_edited or lines.isdisjoint(range(function.line, function.end_line + 1)):
            yield Function(path, text), is_edited
