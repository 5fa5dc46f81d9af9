"""Mines one package's archive."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from runtime.repo import kinds
from runtime.repo.languages import language_of
from trainer.data.mining.pairs import Pair, mine_file
from trainer.recipes.code_sources import examples, licences
from trainer.recipes.code_sources.packages import read_files

_MANUAL = re.compile(r"/_sources/.*\.txt$|\.rst$")
_RELEASE_NOTES = re.compile(r"whatsnew|release|change|history|c-api", re.IGNORECASE)
# Bundles and other copies of code that the package also has as source, and tables of system calls.
_COPY = re.compile(
    r"^package/(?:build|dist|cjs|esm|fp|locale)/(?!types)|\.d\.[cm]ts$|\.cjs$|/(?:static|extern\w*|zsys\w*)\b"
)
_MEASURED_PROJECT = re.compile(
    r"etcd|containerd|docker|moby|(?:^|/)(?:aeson|axios|axum|circe|click|curl|dapper|ecto|include/fmt|gin|gson|monolog|rack"
    r"|requests|vapor|zls|zod)/",
    re.IGNORECASE,
)
_STACK_OVERFLOW = re.compile(r"stack ?(?:overflow|exchange)", re.IGNORECASE)


class MinedPackage(NamedTuple):
    licence: str
    pairs: list[tuple[str, Pair]]


def mine_archive(archive: Path) -> MinedPackage:
    """The licence that an archive declares, and the kind and content of every pair in it."""
    licence = ""
    pairs: list[tuple[str, Pair]] = []
    for path, content in read_files(archive, lambda path: _is_wanted(path, archive)):
        if licences.is_metadata(path):
            licence = licences.declared(path, content)
        elif not licences.has_restrictive_header(content):
            pairs += _pairs_in(path, content.replace(b"\r\n", b"\n"))
    # Code that credits Stack Overflow is under that site's terms, whatever its package declares.
    return MinedPackage(
        licence, [(kind, pair) for kind, pair in pairs if not _STACK_OVERFLOW.search(pair.doc + pair.code)]
    )


def _is_wanted(path: str, archive: Path) -> bool:
    if licences.is_metadata(path):
        return True
    if _MANUAL.search(path):
        return not _RELEASE_NOTES.search(path) and "python" in archive.name
    language = language_of(path)
    if language is None or language.grammar is None or "/html/" in path:
        return False
    # Wheels carry other projects' scripts and headers, which their licence may not cover.
    if archive.suffix == ".whl" and language.name not in ("python", "zig"):
        return False
    return kinds.kind_of(path, b"") not in ("test", "generated") and not (
        _COPY.search(path) or _MEASURED_PROJECT.search(path)
    )


def _pairs_in(path: str, content: bytes) -> Iterator[tuple[str, Pair]]:
    text = content.decode(errors="replace")
    if _MANUAL.search(path):
        yield from examples.from_manual(path, text)
        return
    yield from (("function", pair) for pair in mine_file(path, content).pairs)
    if path.endswith((".py", ".pyi")) and not kinds.is_generated(path, content):
        yield from examples.from_docstrings(path, text)
        yield from examples.from_steps(path, text)
