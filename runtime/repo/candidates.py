"""A repository's passages, as the stages of a search ask for them."""

import math
from collections import Counter
from collections.abc import Iterable

from runtime.repo.index import declared_token, module_token
from runtime.repo.ranking import Ranking
from runtime.repo.tree import Tree
from runtime.search.exact import DEFINITION_ORDER, MAX_LIKELY
from runtime.search.literals import RUN_BUDGET
from runtime.search.passages import Definition, Passages
from runtime.search.query import Name, ParsedQuery


class TreePassages(Passages):
    batch = 100  # Each may cost the reading of a file.
    prose_budget = RUN_BUDGET

    def __init__(self, query: ParsedQuery, tree: Tree, ranking: Ranking) -> None:
        super().__init__(query, tree.engine.passages, tree.mask)
        self._tree, self._ranking = tree, ranking

    def scored(self) -> Iterable[tuple[int, float]]:
        return self._ranking.results()

    def text(self, slot: int) -> str:
        return self._tree.text(slot)

    def name_of(self, slot: int) -> str:
        file, passage = self._tree.locate(slot)
        return file.symbol_of(passage).name

    def is_source(self, slot: int) -> bool:
        return self._tree.is_source(self._tree.layout.file(slot))

    def source_mask(self) -> bytearray:
        return self._tree.source_mask

    def best_first(self, slots: Iterable[int]) -> list[int]:
        """Source code first. Files take turns, so that a page shows several."""
        placed, file_of = sorted(slots), self._tree.layout.file
        scores = self.engine.scores(self.query.subject, placed)
        ranks = {file: rank for rank, file in enumerate(self._best_files(set(map(file_of, placed))))}
        turns, keys = Counter[int](), {}
        for _, slot in sorted(zip(scores, placed, strict=True), key=lambda one: -one[0]):
            file = file_of(slot)
            keys[slot] = not self._tree.is_source(file), turns[file], ranks[file]
            turns[file] += 1
        return sorted(placed, key=keys.__getitem__)

    def places(self) -> list[int]:
        """The files that the query is the name of, and each line that it points to."""
        tree, whole, found = self._tree, self.query.bare.replace("\\", "/"), []
        for place in sorted(self.query.places, key=tree.is_foreign):
            if place.line or place.before + place.path == whole:
                for file in self._best_files(tree.files_at(place))[: 1 if " " in whole else MAX_LIKELY]:
                    path = tree.path(file)
                    if place.line:  # A frame past the end of a file is in a namesake of it.
                        is_meant = " " not in whole or place.line <= tree.open(file).source.count(b"\n") + 1
                    else:  # `makefile` may be a word, but `Makefile` is the file.
                        is_meant = path.endswith(whole) or ("." in whole and not place.before)
                    found += [(file, place.line)] * is_meant
        found.sort(key=lambda place: not tree.is_source(place[0]))
        return [tree.slot_at(file, line) for file, line in found[:MAX_LIKELY]]

    def modules(self, name: Name) -> list[int]:
        """As `tornado/ioloop.py` goes by `tornado.ioloop`."""
        tree, folders = self._tree, set(name.qualifiers[-1:])
        files = self._best_files(filter(tree.is_source, tree.files_with(module_token(name.text))))
        return [
            self._ranking.best_passages.get(file, tree.layout.passages(file).start)
            for file in files
            if folders.issubset(tree.path(file).split("/"))
        ]

    def definitions(self, name: Name) -> list[Definition]:
        """Those that a grammar found. No file is read for them."""
        tree, found = self._tree, []
        for file in self._best_files(tree.files_with(declared_token(name.text))):
            symbols = [one for one in tree.open(file).declaring(name.text) if one.kind in DEFINITION_ORDER]
            for turn, symbol in enumerate(sorted(symbols, key=lambda one: DEFINITION_ORDER.index(one.kind))):
                slot, is_bare = (
                    tree.slot_at(file, symbol.start_line, name.text),
                    symbol.start_line == symbol.end_line,
                )
                is_bare = is_bare and symbol.kind == "type"
                found.append(
                    (turn, Definition(slot, symbol.kind, symbol.container, tree.path(file), is_bare))
                )
        return [one for _, one in sorted(found, key=lambda one: one[0])]

    def _best_files(self, files: Iterable[int]) -> list[int]:
        tree, scores = self._tree, self._ranking.file_scores
        return sorted(
            files, key=lambda file: (not tree.is_source(file), -scores.get(file, -math.inf), tree.path(file))
        )
