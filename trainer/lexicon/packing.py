"""A language's entries as the table of a model file, and back."""

from collections import Counter
from collections.abc import Mapping
from itertools import compress
from typing import NamedTuple

import numpy as np

from formats.errors import InputError
from formats.fields import Fields
from formats.lexicon import COST_STEPS, FULL_WEIGHT, MAX_ENGLISH_WORDS, LexiconTable, Reversals
from formats.tensor import Tensor
from runtime.lexicon.language import LexiconLanguage

DTYPES = {"costs": "uint8", "counts": "uint8", "targets": "uint16", "weights": "uint8"}


class UnitEntry(NamedTuple):
    """A unit's cost in nats, and the weights of its English words, best first."""

    cost: float
    english: Mapping[bytes, float] = {}


Entries = dict[bytes, UnitEntry]


def pack(entries: Entries, *, unspaced: bool, reversals: Reversals | None = None) -> LexiconTable:
    return updated(_table(unspaced, [], [], dict.fromkeys(DTYPES, ()), reversals), entries)


def updated(table: LexiconTable, entries: Entries, reversals: Reversals | None = None) -> LexiconTable:
    """A table's other rows, and then these entries. It keeps its reversals unless others are given."""
    old_units, units = table.units.split(b"\n")[:-1], sorted(entries)
    targets = [target for unit in units for target in entries[unit].english.items()]
    english = table.english.split(b"\n")[:-1]
    uses = Counter(word for word, _ in targets)
    english += sorted(uses.keys() - set(english), key=lambda word: (-uses[word], word))
    if len(english) > MAX_ENGLISH_WORDS:
        raise InputError(f"the texts use {len(english):,} English words; the limit is {MAX_ENGLISH_WORDS:,}")
    numbers = {word: number for number, word in enumerate(english)}
    added = {
        "costs": np.clip(np.round([entries[unit].cost * COST_STEPS for unit in units]), 1, 255),
        "counts": [len(entries[unit].english) for unit in units],
        "targets": [numbers[word] for word, _ in targets],
        "weights": np.clip(np.round([weight * FULL_WEIGHT for _, weight in targets]), 1, FULL_WEIGHT),
    }
    rows = np.array([unit not in entries for unit in old_units], bool)
    rows_of_targets = np.repeat(rows, table.counts.to_array())
    kept = {"costs": rows, "counts": rows, "targets": rows_of_targets, "weights": rows_of_targets}
    columns = {name: np.append(getattr(table, name).to_array()[kept[name]], added[name]) for name in DTYPES}
    return _table(
        table.unspaced, [*compress(old_units, rows), *units], english, columns, reversals or table.reversals
    )


def unpack(language: LexiconLanguage) -> Entries:
    costs = language.table.costs.data
    return {
        unit: UnitEntry(costs[row] / COST_STEPS, dict(language.english_of(row)))
        for row, unit in enumerate(language.units.units.words())
    }


def _table(
    unspaced: bool,
    units: list[bytes],
    english: list[bytes],
    columns: Mapping[str, object],
    reversals: Reversals | None,
) -> LexiconTable:
    lines = {"units": b"\n".join([*units, b""]), "english": b"\n".join([*english, b""])}
    tensors = {name: Tensor.from_array(DTYPES[name], values).to_map() for name, values in columns.items()}
    optional = {"reversals": reversals.to_map()} if reversals else {}
    return LexiconTable(Fields({"unspaced": unspaced} | lines | tensors | optional, "table"))
