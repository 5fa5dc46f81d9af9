"""Pairs of a doc comment and its function, from the files of a source tree."""

import functools
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from typing import NamedTuple

from runtime.repo import kinds, walking
from runtime.repo.declarations import FUNCTION_KINDS
from runtime.repo.languages import language_of
from runtime.repo.passages import split
from trainer.data.mining import comments

SHARD_FILES = 100
MAX_CODE_BYTES = 4096
MAX_DOC_CHARACTERS = 1000


class Pair(NamedTuple):
    """A piece of code and what its authors say that it does."""

    place: str
    language: str
    query: str
    doc: str
    code: str
    name: str = ""


class Mined(NamedTuple):
    """:ivar failures: each file that could not be parsed, and why."""

    pairs: list[Pair]
    failures: dict[str, str]


def minable_paths(root: str) -> list[str]:
    """The files under `root` that are in a programming language, and are not tests."""
    paths = sorted(path for path, _ in walking.walk(root) if not kinds.is_test(path))
    return [path for path in paths if (language := language_of(path)) and language.content == "source"]


def mine_paths(root: str, paths: list[str], executor: Executor) -> Mined:
    """The distinct pairs of these files, in an order that does not depend on the executor."""
    # Paths travel in shards, since not every executor batches tasks.
    shards = [paths[start : start + SHARD_FILES] for start in range(0, len(paths), SHARD_FILES)]
    files = [file for shard in executor.map(functools.partial(_mine_shard, root), shards) for file in shard]
    failures = {path: reason for file in files for path, reason in file.failures.items()}
    return Mined(list(distinct(pair for file in files for pair in file.pairs)), failures)


def _mine_shard(root: str, paths: list[str]) -> list[Mined]:
    return [mine_file(path, walking.read_source(root, path)) for path in paths]


def mine_file(path: str, source: bytes) -> Mined:
    """A pair for each function whose doc comment opens with a usable sentence."""
    language = language_of(path)
    if language is None or kinds.is_generated(path, source):
        return Mined([], {})
    if language.grammar is None:
        return Mined([], {path: f"there is no grammar for {language.name}"})
    passages, declarations, failure = split(path, source)
    # A function inside a short one is part of it, and has no passage of its own.
    shown = [declarations[number] for number in sorted({passage.declaration for passage in passages} - {-1})]
    pairs = []
    for function in shown:
        if function.kind not in FUNCTION_KINDS or function.doc_start == function.doc_end:
            continue
        doc = comments.without_markers(function.doc(source).decode(errors="replace"))[:MAX_DOC_CHARACTERS]
        query, code = comments.sentences(doc)[0], function.code(source)
        if len(code) <= MAX_CODE_BYTES and comments.is_query(query):
            place, text = f"{path}:{function.line}", code.decode(errors="replace")
            pairs.append(Pair(place, language.name, query, comments.without_markup(doc), text, function.name))
    return Mined(pairs, {path: failure} if failure else {})


def fingerprint(text: str) -> str:
    """What is left of a text when its spacing and letter case are set aside."""
    return "".join(text.lower().split())


def distinct(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """The first pair for each query and for each piece of code, so that a query has one answer."""
    seen: set[str] = set()
    for pair in pairs:
        keys = {fingerprint(pair.query), fingerprint(pair.code)}
        if seen.isdisjoint(keys):
            seen |= keys
            yield pair
