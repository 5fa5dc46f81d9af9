"""Finishing the last word of a foreign query from the lexicon's own words, so that it can be translated."""

from __future__ import annotations

from bisect import bisect_left
from functools import lru_cache
from typing import TYPE_CHECKING

from formats.lexicon import COST_STEPS
from runtime.text.layouts import korean_keys

if TYPE_CHECKING:
    from runtime.lexicon.language import LexiconLanguage
    from runtime.lexicon.model import Lexicon

UNFINISHED_COST = 3 * COST_STEPS  # what a longer word must beat the reading as typed by
MIN_KEYS, MAX_MISSING_KEYS = 4, 4
MAX_TRIED = 32


def finished(lexicon: Lexicon, text: str) -> str:
    """`터미` becomes `터미널`. A last word that reads well enough as it is stays."""
    reading = lexicon.read(text)
    if reading is None:
        return text
    language = lexicon.language(reading[0])
    before, _, last = reading[1].decode().rpartition(" ")
    typed, units = korean_keys(last), _units_by_keys(language)
    if len(typed) < (2 if language.table.unspaced and typed == last else MIN_KEYS):
        return text
    first = bisect_left(units, (typed,))
    longer = [
        (cost, word)
        for keys, cost, word in units[first : first + MAX_TRIED]
        if keys.startswith(typed) and len(keys) <= len(typed) + MAX_MISSING_KEYS
    ]
    if not longer or units[first][0] == typed:
        return text
    cost, word = min(longer)
    return f"{before} {word}" if cost + UNFINISHED_COST < language.units.split(last.encode())[0] else text


@lru_cache(16)
def _units_by_keys(language: LexiconLanguage) -> list[tuple[str, int, str]]:
    words = language.table.units.decode(errors="replace").split("\n")
    return sorted(zip(map(korean_keys, words), language.table.costs.data, words, strict=False))
