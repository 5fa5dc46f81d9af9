"""A catalog's labels in searchable form: their letters, their meanings and how much each is searched for."""

from typing import Any

from runtime.encoder.model import Encoder
from runtime.labels.entries_kernel import Entry
from runtime.labels.meanings_kernel import Meanings
from runtime.labels.names_kernel import Names
from runtime.labels.searcher_kernel import Searcher

NO_RARITY = -1.0
HALF_RARE = 10.0  # the negative log probability at which a label's rarity is one half


class LabelEngine:
    """:ivar present: a byte for each slot, cleared when its label is removed."""

    def __init__(self, model: Encoder | None, prior: Any) -> None:
        self.present = bytearray()
        self.idle_searchers: list[Searcher] = []
        self._meanings = Meanings(model.label_table, model.schema.fits_menu) if model else None
        self._prior = prior
        self._names = Names()

    def append(self, records: list[Entry], places: Any) -> None:
        add = self._names.add
        for slot, (label, aliases, context) in enumerate(records, len(self.present)):
            add(label, aliases, context, places[slot], self._rarity(label) if self._prior else NO_RARITY)
        if self._meanings:
            self._meanings.append(records)
        self.present += b"\1" * len(records)

    def discard(self, slot: int) -> None:
        self.present[slot] = False

    def sections(self) -> dict[str, Any]:
        return {}

    def restore(self, sections: object, records: list[Entry], places: Any) -> None:
        self.append(records, places)

    def take_searcher(self) -> Searcher:
        """One that no other thread is using. Return it to `idle_searchers`."""
        try:
            return self.idle_searchers.pop()
        except IndexError:
            return Searcher(self._names, self._meanings)

    def _rarity(self, label: str) -> float:
        surprise: float = -self._prior.log_probability(label)
        return surprise / (surprise + HALF_RARE)
