"""The encoder model: texts in, unit vectors out."""

from __future__ import annotations

from functools import cached_property

from formats.encoder import EncoderSchema
from runtime.encoder.polarity_kernel import Polarity
from runtime.encoder.words_kernel import WordTable
from runtime.model import Model

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from numpy import float32
    from numpy.typing import NDArray

    from formats.fields import Fields


class Encoder(Model):
    """Word and character tables that place texts of like meaning or spelling close together.

    :ivar width: the length of a vector.
    :ivar nbytes: every learned byte, vocabulary included.
    :ivar table: what the kernels read.
    :ivar label_table: the same for label search, where meaning may count for more.
    :ivar polarity: what tells a text from its opposite, if the model has that.
    """

    kind = "encoder"

    def __init__(self, body: Fields) -> None:
        self.schema = EncoderSchema(body)
        self.table = WordTable(self.schema)
        gain = self.schema.meaning_gain
        self.label_table = self.table if gain == 1 else WordTable(self.schema, gain)
        self.polarity = Polarity(self.schema.polarity, self.table) if self.schema.polarity else None
        self.taught = frozenset(self.schema.taught.view()) if self.schema.taught else None
        self.width = self.schema.width
        self.nbytes = self.schema.nbytes
        short = self.schema.short_cutoffs.view() if self.schema.short_cutoffs else ()
        self._cutoffs = dict(enumerate(zip(short[::2], short[1::2], strict=True), 1))

    def encode(self, texts: Iterable[str], *, query: bool = False) -> NDArray[float32]:
        """One float32 row of length 1 for each text; a text without words gives zeros.

        :param query: weigh words as in a search query, where "how to" counts for little.
        """
        return self._encoding(texts, bool(query))

    @cached_property
    def _encoding(self) -> Callable[[Iterable[str], bool], NDArray[float32]]:
        from runtime.encoder.encoding_kernel import Encoding  # and NumPy with it

        return Encoding(self.table, self.analyser.normalise)

    def cutoff(self, items: int, words: int = 0) -> float:
        """The calibrated score below which the nearest of this many items is probably unrelated.

        :param words: the query's length. A label model has a cutoff for each short one.
        """
        cutoff, growth = self._cutoffs.get(words) or (self.schema.cutoff, self.schema.cutoff_growth)
        return float(1 - (1 - cutoff) / max(items, 1) ** growth)

    def to_map(self) -> dict[str, object]:
        return self.schema.to_map()

    def describe(self) -> dict[str, object]:
        return {
            "precision": self.schema.words.dtype,
            "words": self.schema.words.shape[0],
            "character rows": self.schema.grams.shape[0],
            "meaning width": self.schema.meaning_width,
            "sketch width": self.schema.sketch_width,
            "learned bytes": self.nbytes,
        }
