"""A repository's passages, as the stages of a search ask for them."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from runtime.repo import near, references, routes
from runtime.repo.entries import Extent
from runtime.repo.index import declared_token, module_token
from runtime.repo.languages import is_outlined
from runtime.repo.ranking import Ranking
from runtime.repo.scanning import extents_of, files_holding
from runtime.repo.tree import Tree
from runtime.search.exact import DEFINITION_ORDER, MAX_LIKELY
from runtime.search.literals import RUN_BUDGET, word_for_word
from runtime.search.names import holds
from runtime.search.passages import Definition, Passages
from runtime.search.query import Name, ParsedQuery


class TreePassages(Passages):
    """:ivar extents: by slot, text that its result must show, which may reach outside the passage."""

    batch = 100  # Each may cost the reading of a file.
    prose_budget = RUN_BUDGET
    words_are_names = True

    def __init__(self, query: ParsedQuery, tree: Tree, ranking: Ranking, extents: dict[int, Extent]) -> None:
        super().__init__(query, tree.engine.passages, tree.mask)
        self._tree, self._ranking, self.extents = tree, ranking, extents

    def scored(self) -> Iterable[tuple[int, float]]:
        for slot, score in self._ranking.results():
            if parts := self._ranking.shown_parts.get(slot):
                self.extents.setdefault(slot, self._tree.extent(*parts))
            yield slot, score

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
                for file in self._best_files(tree.files_at(place))[: 1 if " " in whole else None]:
                    path = tree.path(file)
                    if place.line:  # A line past the end of a file is in a namesake, or another version.
                        is_meant = place.line <= tree.open(file).source.count(b"\n") + 1
                    else:  # `makefile` may be a word, but `Makefile` is the file.
                        is_meant = path.endswith(whole) or ("." in whole and not place.before)
                    found += [(file, place.line)] * is_meant
        found.sort(key=lambda place: not tree.is_source(place[0]))
        return [tree.slot_at(file, line) for file, line in found[: MAX_LIKELY if " " in whole else None]]

    def modules(self, name: Name) -> list[int]:
        """As `tornado/ioloop.py` goes by `tornado.ioloop`."""
        tree, folders = self._tree, set(name.qualifiers[-1:])
        files = self._best_files(filter(tree.is_source, tree.files_with(module_token(name.text))))
        return [
            self._passage_for(file, name.text)
            for file in files
            if folders.issubset(tree.path(file).split("/"))
        ]

    def sweep(self, phrase: str) -> Iterator[int]:
        tree, files = self._tree, files_holding(self._tree, phrase)
        for file in self._best_files(files):
            first_slot = tree.layout.passages(file).start
            for passage, extent in extents_of(tree.open(file), word_for_word(phrase)).items():
                self.extents[first_slot + passage] = extent
                yield first_slot + passage

    def uses(self) -> Iterable[int]:
        name = references.name_asked_about(self.query.bare)
        found = references.ranked(self._tree, [name]) if name else []
        found.sort(key=lambda one: one.role == "definition")
        tree, lines = self._tree, ((self._tree.files.slot_of[one.path], one.line) for one in found)
        slots = (tree.slot_at(file, line) for file, line in lines if tree.layout.passages(file))
        return slots if found else ()

    def routes(self) -> list[int]:
        return routes.serving(self._tree, self.query.bare, self.best_first)

    def near_names(self, text: str) -> list[str]:
        return near.declared_names(self._tree, text)

    def near_files(self, text: str) -> list[int]:
        return [self._passage_for(file) for file in near.files(self._tree, text)]

    def may_declare(self, slots: list[int]) -> list[int]:
        """Beyond the best, all source code that no grammar has read or that lies between declarations."""

        def is_unread(slot: int) -> bool:
            file, passage = self._tree.locate(slot)
            return not (is_outlined(file.entry.language) and file.ranges[passage][4] >= 0)

        return slots[: self.batch] + [
            one for one in slots[self.batch :] if self.is_source(one) and is_unread(one)
        ]

    def definitions(self, name: Name) -> list[Definition]:
        """Those that a grammar found."""
        tree, found = self._tree, []
        for file in self._best_files(tree.files_with(declared_token(name.text))):
            symbols = [one for one in tree.open(file).declaring(name.text) if one.kind in DEFINITION_ORDER]
            for turn, symbol in enumerate(sorted(symbols, key=lambda one: DEFINITION_ORDER.index(one.kind))):
                slot = tree.slot_at(file, symbol.start_line, name.text)
                is_short = symbol.kind == "type" and symbol.start_line == symbol.end_line
                is_bare = is_short and "{" not in self.text(slot)  # `} Ledger;` names a whole struct
                found.append(
                    (turn, Definition(slot, symbol.kind, symbol.container, tree.path(file), is_bare))
                )
        return [one for _, one in sorted(found, key=lambda one: one[0])]

    def _passage_for(self, file: int, name: str = "") -> int:
        """A file's best passage, or another if only that holds the name."""
        slots = self._tree.layout.passages(file)
        best = self._ranking.best_passages.get(file, slots.start)
        return next((slot for slot in (best, *slots) if not name or holds(self.text(slot), name)), best)

    def _best_files(self, files: Iterable[int]) -> list[int]:
        tree, scores = self._tree, self._ranking.file_scores
        return sorted(
            files, key=lambda file: (not tree.is_source(file), -scores.get(file, -math.inf), tree.path(file))
        )
