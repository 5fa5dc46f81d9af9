"""A catalog's labels in searchable form: their letters, their meanings and how much each is searched for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from runtime.encoder.model import Encoder
from runtime.labels.embeddings_kernel import Embeddings
from runtime.labels.entries_kernel import Entry
from runtime.labels.inverted_kernel import InvertedIndex
from runtime.labels.searcher_kernel import Searcher

if TYPE_CHECKING:
    from runtime.ngram.model import NgramModel

NO_RARITY = -1.0
HALF_RARE = 10.0  # the negative log probability at which a label's rarity is one half


class LabelEngine:
    """:ivar present: a byte for each slot, cleared when its label is removed."""

    def __init__(self, model: Encoder | None, prior: NgramModel | None) -> None:
        self.present = bytearray()
        self.idle_searchers: list[Searcher] = []
        self._embeddings = Embeddings(model) if model else None
        self._prior = prior
        self._index = InvertedIndex()

    def append(self, records: list[Entry], places: Sequence[int]) -> None:
        add = self._index.add
        for slot, (label, aliases, context) in enumerate(records, len(self.present)):
            add(
                label,
                aliases,
                context,
                places[slot],
                _rarity(self._prior, label) if self._prior else NO_RARITY,
            )
        if self._embeddings:
            self._embeddings.append(records)
        self.present += b"\1" * len(records)

    def discard(self, slot: int) -> None:
        self.present[slot] = False

    def sections(self) -> dict[str, Any]:
        return {}

    def restore(self, sections: object, records: list[Entry], places: Sequence[int]) -> None:
        self.append(records, places)

    def take_searcher(self) -> Searcher:
        """One that no other thread is using. Return it to `idle_searchers`."""
        try:
            return self.idle_searchers.pop()
        except IndexError:
            return Searcher(self._index, self._embeddings)


def _rarity(prior: NgramModel, label: str) -> float:
    surprise = -prior.log_probability(label)
    return surprise / (surprise + HALF_RARE)
