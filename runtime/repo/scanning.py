"""Finds every occurrence of a text. The index only tells which files need not be read."""

import re
from bisect import bisect_right

from runtime.repo.entries import KINDS, Extent, SourceFile
from runtime.repo.passages import WORD
from runtime.repo.tree import Tree
from runtime.search.names import identifier_keys

MAX_KEYS = 50  # of a long text, which narrow the files enough

_IS_GENERATED = bytes(kind == KINDS["generated"] for kind in range(256))


def files_holding(tree: Tree, phrase: str) -> set[int]:
    """All files that hold a phrase from the start of a word to the end of one, and some that do not."""
    keys, files_with = identifier_keys(phrase).split()[:MAX_KEYS], tree.engine.measurer.files_with
    if not keys:
        return {file for file, kind in enumerate(tree.kinds) if kind}
    # An escape such as \n joins itself to the word after it.
    found = {file for escape in (b"", b"n", b"r", b"t") for file in files_with(escape + keys[0])}
    for key in keys[1:]:
        found.intersection_update(files_with(key))
    return {file for file in found if tree.kinds[file]} | _generated_files(tree, phrase)


def _generated_files(tree: Tree, phrase: str) -> set[int]:
    """Their identifiers are not indexed, but their passages are, which have every line with a `WORD`."""
    generated = tree.kinds.translate(_IS_GENERATED)
    if 1 not in generated:
        return set()
    line = max(phrase.split("\n"), key=len)
    if not WORD.search(line.encode(errors="replace")):
        return {file for file, is_generated in enumerate(generated) if is_generated}
    return set(map(tree.layout.file, tree.engine.passages.holding(line, tree.layout.mask(generated))))


def extents_of(file: SourceFile, pattern: re.Pattern[str]) -> dict[int, Extent]:
    """For each passage in or after which a pattern matches, the first such match."""
    if not file.ranges:
        return {}
    text, starts = file.source.decode(errors="surrogateescape"), [one[0] for one in file.ranges]
    extents: dict[int, Extent] = {}
    counted = start = 0
    for match in pattern.finditer(text):
        start, counted = start + _size(text[counted : match.start()]), match.start()
        passage, end = max(bisect_right(starts, start) - 1, 0), start + _size(match[0])
        if passage not in extents:
            is_inside = starts[passage] <= start and end <= file.ranges[passage][1]
            extents[passage] = (start, end) if is_inside else _lines_around(file.source, start, end)
    return extents


def _lines_around(source: bytes, start: int, end: int) -> Extent:
    stop = source.find(b"\n", end)
    return source.rfind(b"\n", 0, start) + 1, stop if stop >= 0 else len(source)


def _size(text: str) -> int:
    return len(text.encode(errors="surrogateescape"))
