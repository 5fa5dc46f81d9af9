"""A catalog's labels in searchable form: their letters, meanings, fields and popularity."""

from __future__ import annotations

from collections.abc import Sequence
from math import log
from typing import TYPE_CHECKING, Any

from runtime.labels.embeddings_kernel import Embeddings
from runtime.labels.entries_kernel import LabelEntry
from runtime.labels.fields_kernel import FieldIndex
from runtime.labels.inverted_kernel import InvertedIndex
from runtime.labels.searcher_kernel import Searchers

if TYPE_CHECKING:
    from formats.saved_index import Sections
    from runtime.encoder.model import Encoder
    from runtime.labels.synonyms import Synonyms
    from runtime.lexicon.model import Lexicon
    from runtime.ngram.model import NgramModel

LAYOUT = 4  # of `sections`, and of all that decides what they hold, such as `characters` and `spellings`
NO_RARITY = -1.0
HALF_RARE = 10.0  # the negative log probability at which a label's rarity is one half
MIN_WEIGHT, MAX_WEIGHT = 1e-15, 1e15  # weights beyond these are alike


class LabelEngine:
    """:ivar present: a byte for each slot, cleared when its label is removed.
    :ivar widened: by slot, the entries that synonyms have added to.
    """

    def __init__(
        self,
        synonyms: Synonyms | None,
        model: Encoder | None,
        prior: NgramModel | None,
        lexicon: Lexicon | None,
    ) -> None:
        self._synonyms = synonyms
        self.widened: dict[int, LabelEntry] = {}
        self.present, self.fields = bytearray(), FieldIndex()
        self._embeddings = Embeddings(model, lexicon) if model else None
        self._index, self._prior = InvertedIndex(), prior
        self.searchers = Searchers(self._index, self._embeddings, self.widened)

    def append(self, records: list[LabelEntry], places: Sequence[int]) -> None:
        records = self._widen(records)
        if self._embeddings:
            for slot, (label, aliases, context, _, _) in enumerate(records, len(self.present)):
                self._embeddings.add(label, aliases, context, places[slot])
        self._add_names(records, places)

    def discard(self, slot: int) -> None:
        self.present[slot] = False
        self.widened.pop(slot, None)

    def sections(self) -> dict[str, Any]:
        return self._index.sections() | (self._embeddings.sections() if self._embeddings else {})

    def restore(self, saved: Sections, records: list[LabelEntry], places: Sequence[int]) -> None:
        """Names are read again, which is as quick as checking saved ones."""
        records, self._index.is_posting = self._widen(records), False
        self._add_names(records, places)
        self._index.restore(saved)
        if self._embeddings:
            self._embeddings.restore(saved, records)

    def _widen(self, records: list[LabelEntry]) -> list[LabelEntry]:
        if self._synonyms is None:
            return records
        widened = list(map(self._synonyms.widened, records))
        for slot, (new, old) in enumerate(zip(widened, records, strict=True), len(self.present)):
            if new is not old:
                self.widened[slot] = new
        return widened

    def _add_names(self, records: list[LabelEntry], places: Sequence[int]) -> None:
        add, prior = self._index.add, self._prior
        for slot, (label, aliases, context, weight, fields) in enumerate(records, len(self.present)):
            rarity = _rarity(prior, label) if prior else NO_RARITY
            add(label, aliases, context, places[slot], 0 if weight == 1 else popularity(weight), rarity)
            if fields:
                self.fields.add(slot, fields)
        self.present += b"\1" * len(records)


def popularity(weight: float) -> float:
    return log(min(max(weight, MIN_WEIGHT), MAX_WEIGHT))


def _rarity(prior: NgramModel, label: str) -> float:
    surprise = -prior.log_probability(label)
    return surprise / (surprise + HALF_RARE)
