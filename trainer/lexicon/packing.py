"""A language's entries as the table of a model file, and back."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from formats.errors import InputError
from formats.fields import Fields
from formats.lexicon import COST_STEPS, FULL_WEIGHT, MAX_ENGLISH_WORDS, Table
from formats.tensor import Tensor
from runtime.lexicon.language import Language


class Entry(NamedTuple):
    """A unit's cost in nats, and the weights of its English words, best first."""

    cost: float
    english: Mapping[bytes, float] = {}


Entries = dict[bytes, Entry]


def pack(entries: Entries, *, unspaced: bool) -> Table:
    units = sorted(entries)
    targets = [target for unit in units for target in entries[unit].english.items()]
    uses = Counter(word for word, _ in targets)
    if len(uses) > MAX_ENGLISH_WORDS:
        raise InputError(f"the texts use {len(uses):,} English words; the limit is {MAX_ENGLISH_WORDS:,}")
    numbers = {word: number for number, word in enumerate(sorted(uses, key=lambda word: (-uses[word], word)))}
    costs = np.array([entries[unit].cost for unit in units])
    weights = np.array([weight for _, weight in targets])
    tensors = {
        "costs": Tensor.from_array("uint8", np.clip(np.round(costs * COST_STEPS), 1, 255)),
        "counts": Tensor.from_array("uint8", [len(entries[unit].english) for unit in units]),
        "targets": Tensor.from_array("uint16", [numbers[word] for word, _ in targets]),
        "weights": Tensor.from_array("uint8", np.clip(np.round(weights * FULL_WEIGHT), 1, FULL_WEIGHT)),
    }
    lines = {"units": b"\n".join([*units, b""]), "english": b"\n".join([*numbers, b""])}
    body = {"unspaced": unspaced, **lines, **{name: tensor.to_map() for name, tensor in tensors.items()}}
    return Table(Fields(body, "table"))


def unpack(language: Language) -> Entries:
    costs = language.table.costs.data
    return {
        unit: Entry(costs[row] / COST_STEPS, dict(language.english_of(row)))
        for row, unit in enumerate(language.units.units.words())
    }
