"""One language of a lexicon: its words in, terms out."""

from __future__ import annotations

from formats.lexicon import FULL_WEIGHT
from runtime.lexicon.units_kernel import UNKNOWN, Units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.lexicon import Table

    English = tuple[tuple[bytes, float], ...]
    Term = tuple[bytes, English]
    Pieces = list[tuple[int, int, int]]


class Language:
    def __init__(self, table: Table) -> None:
        self.table, self.units = table, Units(table)
        self._targets, self._english = table.targets.view(), table.english.split(b"\n")
        self._translations: dict[int, English] = {}

    def english_of(self, unit: int) -> English:
        """A unit's English words and their weights, best first. A particle or an article has none."""
        if unit not in self._translations:
            rows = range(self.units.first_targets[unit], self.units.first_targets[unit + 1])
            weights = self.table.weights.data
            self._translations[unit] = tuple(
                (self._english[self._targets[row]], weights[row] / FULL_WEIGHT) for row in rows
            )
        return self._translations[unit]

    def terms(self, words: bytes, pieces: Pieces) -> list[Term]:
        terms: list[Term] = []
        unknown_stop = -1
        for start, stop, unit in pieces:
            source = words[start:stop]
            if unit != UNKNOWN:
                if english := self._translations.get(unit) or self.english_of(unit):
                    terms.append((source, english))
            elif source.isascii():
                terms.append((source, ((source, 1.0),)))
            else:  # unknown characters that touch are one unknown word
                terms.append((terms.pop()[0] + source if start == unknown_stop else source, ()))
                unknown_stop = stop
        return terms
