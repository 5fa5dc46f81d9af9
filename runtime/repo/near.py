"""The declared names and file names that a query nearly is, from label search's typo-tolerant index."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from runtime.repo.entries import SourceFile
from runtime.repo.index import FileEngine, declared_token, file_token
from runtime.repo.tree import Tree

if TYPE_CHECKING:
    from runtime.labels.index import LabelIndex

MIN_CHARACTERS, MAX_CHARACTERS = 3, 120
MAX_NAMES = 5
_LOOKED_AT = 100  # Some belong to files that have gone, or that a filter leaves out.
_MATCHES = ("exact", "prefix", "words", "typo")


class _Names:
    """Names of one sort. It is built when a query first needs it, and follows the files that are added."""

    def __init__(self, names_of: Callable[[Tree, int], Iterable[str]], token: Callable[[str], bytes]) -> None:
        self._names_of, self._token = names_of, token
        self._indexes: WeakKeyDictionary[FileEngine, tuple[LabelIndex, int]] = WeakKeyDictionary()

    def near(self, tree: Tree, text: str) -> list[str]:
        """Those that match in the best way that any does."""
        if not MIN_CHARACTERS <= len(text) <= MAX_CHARACTERS or not text.isprintable():
            return []
        hits = [
            hit
            for hit in self._index(tree).search(text, _LOOKED_AT)
            if hit.match in _MATCHES and tree.files_with(self._token(hit.label))
        ]
        return [hit.label for hit in hits if hit.match == hits[0].match][:MAX_NAMES]

    def _index(self, tree: Tree) -> LabelIndex:
        from runtime.labels.index import LabelIndex

        index, known = self._indexes.get(tree.engine) or (LabelIndex(model=None), 0)
        records = tree.files.records
        names = {
            name
            for file in range(known, len(records))
            if records[file]
            for name in self._names_of(tree, file)
        }
        index.add(
            sorted(one for one in names if len(one) <= MAX_CHARACTERS and one.isprintable() and one.strip())
        )
        self._indexes[tree.engine] = index, len(records)
        return index


def _declared_in(tree: Tree, file: int) -> Iterable[str]:
    declarations = SourceFile(tree.root, tree.files.records[file]).declarations
    return (name for name, kind, *_ in declarations if kind != "section" and " " not in name)


_DECLARED = _Names(_declared_in, declared_token)
_FILES = _Names(lambda tree, file: [tree.path(file).rpartition("/")[2]], file_token)

declared_names = _DECLARED.near


def files(tree: Tree, text: str) -> list[int]:
    """Those whose name is nearly the end of a path. The ones in its folders come first."""
    *folders, name = re.split(r"[/\\]", re.sub(r"(?::\d+)+$", "", text))
    found = [file for near in _FILES.near(tree, name) for file in tree.files_with(file_token(near))]
    return sorted(
        found, key=lambda file: (-len({*folders} & {*tree.path(file).split("/")}), not tree.is_source(file))
    )
