"""What the lexicon adds to a menu in another language: its words' meanings, and its everyday words."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from runtime.encoder.model import Encoder
from runtime.lexicon.model import Lexicon
from trainer.encoder.bags import Bags, hashes_of
from trainer.encoder.cutoff import EVERYDAY_WORDS
from trainer.encoder.packing import as_encoder, pack
from trainer.encoder.student import QUERY, Student
from trainer.lexicon.packing import UnitEntry, unpack

# A language counts if this share of a menu's texts are in it.
MIN_SHARE = 0.2
SAMPLE = 1000


@dataclass(frozen=True)
class Languages:
    """:ivar units: the lexicon's entries for the foreign languages that a menu's texts are in."""

    has_english: bool
    units: list[tuple[bytes, UnitEntry]]

    @classmethod
    def of(cls, texts: Sequence[str], lexicon: Lexicon) -> Self:
        readings = [lexicon.read(text) for text in texts[:: len(texts) // SAMPLE + 1]]
        counts = Counter(reading[0] if reading else "" for reading in readings)
        used = [name for name, count in counts.items() if count >= MIN_SHARE * len(readings)]
        units = [unit for name in used if name for unit in unpack(lexicon.language(name)).items()]
        return cls("" in used or not units, units)

    def everyday_words(self) -> list[str]:
        english = set(map(str.encode, EVERYDAY_WORDS))
        foreign = [unit.decode() for unit, entry in self.units if next(iter(entry.english), b"") in english]
        return foreign + EVERYDAY_WORDS * self.has_english


def with_foreign_words(general: Encoder, languages: Languages, texts: Sequence[str]) -> Encoder:
    """A foreign word means what the lexicon's units that hold it mean in English, on average."""
    units = languages.units
    source = Student.unpack(general) if units else None
    if source is None or not len(source.hashes):
        return general
    links = [
        (number, *english) for number, (_, entry) in enumerate(units) for english in entry.english.items()
    ]
    numbers, words, weights = map(np.array, zip(*links, strict=True))
    rows = source.rows_of(hashes_of(words.tolist()))
    weights = weights * (rows >= 0) * np.exp(source.log_weights[rows, QUERY])
    meanings = csr_array((weights, (numbers, rows.clip(0))), (len(units), len(source.hashes))) @ source.words

    # The analyser cuts a unit of an unspaced script into several words, which share its meaning.
    bags = Bags.of(unit.decode() for unit, _ in units)
    chances = np.array([math.exp(-entry.cost / 2) for _, entry in units])[bags.owners]
    shares = chances / np.bincount(bags.ids, chances)[bags.ids] / np.sqrt(bags.lengths[bags.owners])
    foreign = csr_array((shares, (bags.ids, bags.owners)), (len(bags.words), len(units))) @ meanings

    english = source.hashes if languages.has_english else np.intersect1d(source.hashes, Bags.of(texts).hashes)
    student = source.with_vocabulary(np.append(english, bags.hashes))
    new = source.rows_of(bags.hashes) < 0
    student.words[student.rows_of(bags.hashes[new])] = foreign[new]
    student.log_weights[student.rows_of(bags.hashes[new])] = 0
    return as_encoder(pack(student))
