# mypy: no-warn-return-any
"""What each label and each alias means: one vector for all of it, and one for each word."""

from __future__ import annotations

from array import array

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.encoder.items_kernel import ItemVectors
from cython.cimports.runtime.encoder.words_kernel import WordVectors
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.meaning_kernel import Meaning
from cython.cimports.runtime.labels.structs import MAX_TOKENS, Row, Run, Token

from formats.errors import FormatError
from runtime.encoder.model import Encoder
from runtime.kernels.buffers import Pointer, zeros
from runtime.labels.entries_kernel import LabelEntry
from runtime.labels.spellings import file_stem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections
    from runtime.lexicon.model import Lexicon

# A context weighs as its words do, so it speaks for a name such as "Krita", up to this many times the label.
MAX_CONTEXT_WEIGHT = 2.5
FOREIGN_ITEM = 5.0  # the log odds that a label is not English, if its context is not


class Embeddings:
    """The rows of a slot, from `first_rows[slot]` on, are its label with its context, then each alias."""

    def __init__(self, model: Encoder, lexicon: Lexicon | None) -> None:
        self.model, self.lexicon, self.size = model, lexicon, 0
        self.vectors, self.words = ItemVectors(model.width), WordVectors(model.label_table)
        self.rows, self.tokens = Records(cython.sizeof(Row)), Records(cython.sizeof(Token))
        self.first_rows, self.places, self.vocabulary = zeros("i", 1), zeros("i", 1), Vocabulary()
        self.name, self.context = Meaning(model, lexicon), Meaning(model, lexicon)
        self.last_context, self.last_about = "", Run(0, 0)  # neighbours often share one

    def add(self, label: str, aliases: tuple[str, ...], context: str, place: int) -> int:
        """Fill the next slot."""
        file_name = file_stem(label)[0] if "/" in label or "\\" in label else 0
        if file_name:  # its folders say what it is about
            label, context = label[file_name:], f"{label[:file_name]} {context}"
        if context and context != self.last_context:
            self.last_about, self.last_context = self._read(self.context, context, 0), context
        about = self.last_about if context else Run(0, 0)
        own = self._read(self.name, label, FOREIGN_ITEM if context and self.context.is_translated else 0)
        if context:
            norm = self.name.norm()
            self.name.vector.blend(
                self.context.vector, min(MAX_CONTEXT_WEIGHT, self.context.norm() / norm) if norm else 1
            )
        self._add_row(own, about, place)
        for alias in aliases:
            self._add_row(self._read(self.name, alias, 0), about, place)
        self.size += 1
        self.first_rows = reserved(self.first_rows, self.size + 1)
        self.first_rows[self.size] = self.rows.size
        return 0

    def row(self, number: int) -> Row:
        return cython.cast("Row*", self.rows.data) + number

    def sections(self) -> dict[str, object]:
        records = {"rows": self.rows.section(), "tokens": self.tokens.section()}
        return (
            self.vectors.sections()
            | self.vocabulary.sections("meanings")
            | records
            | {"tokens.size": array("i", [self.tokens.size])}
        )

    def restore(self, saved: Sections, entries: list[LabelEntry]) -> None:
        """In place of adding these, which take the first places."""
        self.size, self.first_rows = len(entries), zeros("i", len(entries) + 1)
        for slot in range(self.size):
            self.first_rows[slot + 1] = self.first_rows[slot] + 1 + len(entries[slot][1])
        count = self.first_rows[self.size]
        self.rows.restore(saved, "rows", count)
        self.tokens.restore(saved, "tokens", saved.take("tokens.size", "i", 1)[0])
        self.vectors.restore(saved, count)
        self.vocabulary.restore(saved, "meanings")
        self.words.catch_up(self.vocabulary)
        self.places, faults = zeros("i", count + 1), 0
        for slot in range(self.size):
            for number in range(self.first_rows[slot], self.first_rows[slot + 1]):
                self.places[number] = self.row(number).slot = slot
                faults += self._is_damaged(self.row(number).own) + self._is_damaged(self.row(number).context)
        if faults:
            raise FormatError("section 'rows' names words that it does not hold")

    def tokens_of(self, run: Run) -> Pointer[Token]:
        return cython.cast("Token*", self.tokens.data) + run.start

    def _read(self, meaning: Meaning, text: str, odds: float) -> Run:
        meaning.analyse(text, odds)
        meaning.embed_label(self.vocabulary, self.words)
        run = Run(self.tokens.size, meaning.tokens.size)
        memcpy(self.tokens.push(run.size), meaning.tokens.data, run.size * self.tokens.item_bytes)
        return run

    def _add_row(self, own: Run, context: Run, place: int) -> int:
        number, row = self.rows.size, cython.cast("Row*", self.rows.push(1))
        row.slot, row.own, row.context, row.is_translated = self.size, own, context, self.name.is_translated
        row.undone = self.name.undone
        memcpy(row.polarity, cython.address(self.name.side[0]), len(self.name.side))
        self.places = reserved(self.places, number + 1)
        self.places[number] = place
        self.vectors.resize(number + 1)
        self.vectors.put(number, self.name.vector)
        return 0

    def _is_damaged(self, run: Run) -> bool:
        if not (0 <= run.size <= 2 * MAX_TOKENS and 0 <= run.start <= self.tokens.size - run.size):
            return True
        for i in range(run.size):  # noqa: SIM110
            if not 0 <= self.tokens_of(run)[i].word < self.words.size:
                return True
        return False
