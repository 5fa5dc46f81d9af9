"""Pairs of a doc comment and its function, from the files of a source tree."""

import functools
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from typing import NamedTuple

from runtime.repo import walking
from runtime.repo.declarations import FUNCTION_KINDS
from runtime.repo.languages import language_of
from runtime.repo.passages import split
from runtime.repo.workers import map_files
from trainer.data.mining import comments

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


def minable_paths(root: str) -> list[str]:
    """The files under `root` that are in a known language and are not tests."""
    paths = sorted(path for path, _ in walking.walk(root) if not walking.is_test(path))
    return [path for path in paths if (language := language_of(path)) and language.grammar]


def mine_paths(root: str, paths: list[str], executor: Executor) -> list[Pair]:
    """The distinct pairs of these files, in an order that does not depend on the executor."""
    mined = map_files(functools.partial(_mine_path, root), paths, executor)
    return list(distinct(pair for pairs in mined for pair in pairs))


def _mine_path(root: str, path: str) -> list[Pair]:
    return list(mine_file(path, walking.read_source(root, path)))


def mine_file(path: str, source: bytes) -> Iterator[Pair]:
    """A pair for each function whose doc comment opens with a usable sentence."""
    language = language_of(path)
    if language is None or walking.is_generated(path, source):
        return
    for function in split(path, source).declarations:
        if function.kind not in FUNCTION_KINDS or function.doc_start == function.doc_end:
            continue
        doc = comments.without_markers(function.doc(source).decode(errors="replace"))[:MAX_DOC_CHARACTERS]
        query, code = comments.sentences(doc)[0], function.code(source)
        if len(code) <= MAX_CODE_BYTES and comments.is_query(query):
            place, text = f"{path}:{function.line}", code.decode(errors="replace")
            yield Pair(place, language.name, query, comments.plain(doc), text, function.name)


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
