# mypy: no-warn-return-any
"""The inverted index: every label and alias (a name), with the terms that it and its context hold.

A term is a word, or a phrase, which runs from one word on through the next few and so matches a query that
lacks spaces.
"""

from __future__ import annotations

import cython
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.labels.grid_kernel import BitGrid
from cython.cimports.runtime.labels.letters_kernel import Letters
from cython.cimports.runtime.labels.structs import (
    BLOCK,
    CLASSES,
    MAX_TERM,
    MAX_WORDS,
    Code,
    Field,
    Label,
    Location,
    Name,
    Posting,
    Trait,
    is_digit,
    is_vowel,
    pair_trait,
)
from cython.cimports.runtime.labels.terms_kernel import TermDictionary

from runtime.kernels.buffers import Pointer, zeros
from runtime.labels.spellings import file_stem, respelt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

NAME_PHRASE_WORDS = 8
CONTEXT_PHRASE_WORDS = 3
ONE = 1


class InvertedIndex:
    """`traits` has a row for each `Trait`, and a column for each name.

    `scripts` has the `layouts.script_bit` of each script but Latin that a name is written in, so that its
    keyboard is tried. One letter among others, as in "10 µm", does not count.
    """

    def __init__(self) -> None:
        self.labels, self.names = Records(cython.sizeof(Label)), Records(cython.sizeof(Name))
        self.codes, self.traits, self.places = Records(4), BitGrid(Trait.TRAITS, BLOCK), zeros("i", 1)
        self.words, self.phrases, self.scripts = TermDictionary(), TermDictionary(), 0
        self.is_posting = True
        self.letters = Letters()  # of the text being added

    def add(
        self, label: str, aliases: tuple[str, ...], context: str, place: int, popularity: float, rarity: float
    ) -> int:
        """Fill the next slot."""
        slot, first = self.labels.size, self.names.size
        self.places = reserved(self.places, slot + 1)
        self.places[slot] = place
        for alias in range(1 + len(aliases)):
            text = aliases[alias - 1] if alias else label
            self._add_name(text, text, alias)
            if other := respelt(text):
                self._add_name(other, text, alias)
        if context and self.is_posting:
            self.letters.read(context)
            self._post_words(first, Field.IN_CONTEXT, 0)
        cython.cast("Label*", self.labels.push(1))[0] = Label(
            popularity, rarity, first, self.names.size - first
        )
        return 0

    def sections(self) -> dict[str, object]:
        return self.words.sections("words") | self.phrases.sections("phrases")

    def restore(self, saved: Sections) -> None:
        """Adopt the terms of the labels that were added while `is_posting` was off."""
        self.words.restore(saved, "words", self.names.size)
        self.phrases.restore(saved, "phrases", self.names.size)
        self.is_posting = True

    def label(self, slot: int) -> Label:
        return cython.cast("Label*", self.labels.data) + slot

    def name(self, number: int) -> Name:
        return cython.cast("Name*", self.names.data) + number

    def codes_of(self, name: Name) -> Pointer[int]:
        """Its letters from `head` on."""
        return cython.cast("unsigned int*", self.codes.data) + name.first_code

    def _add_name(self, text: str, written: str, alias: int) -> int:
        letters, name = self.letters.read(text), cython.cast("Name*", self.names.push(1))
        count = self.letters.size
        name.slot, name.first_code, name.letters = self.labels.size, self.codes.size, count
        name.text_hash, name.characters, is_respelt = hash(written), len(text), text is not written
        name.alias, name.is_respelt, name.is_other = alias, is_respelt, is_respelt or alias > 0
        start, stop = file_stem(text) if "/" in text or "." in text or "\\" in text else (0, len(text))
        codes = cython.cast("unsigned int*", self.codes.room(count))
        place, scripts, name.is_even = 0, 0, not (is_respelt or start)
        for i in range(count):
            code = letters[i].code
            name.is_even &= letters[i].start == place == letters[i].stop - 1
            place += 2 if code & Code.BEFORE_GAP else 1
            name.has_digits |= is_digit(code)
            if 0x370 <= code & Code.CHARACTER < 0x3200 and not code & Code.IS_SYMBOL:
                script = ONE << ((code & Code.CHARACTER) >> 7) % 64
                self.scripts |= script if count == 1 else script & scripts
                scripts |= script
            if letters[i].start < start:
                name.head += 1
                continue
            codes[i - name.head] = code
            name.stem += letters[i].start < stop
        self.codes.size += count - name.head
        self._mark_traits(self.names.size - 1, codes, count - name.head)
        return self._post_words(self.names.size - 1, Field.IN_NAME, name.head) if self.is_posting else 0

    def _mark_traits(self, number: int, codes: Pointer[int], count: int) -> int:
        traits = self.traits.column(number)
        lanes, bit, classes = self.traits.lanes, ONE << number % 64, 0  # those of the word so far
        for i in range(count):
            traits[(Trait.HAS_LETTER + codes[i] % CLASSES) * lanes] |= bit
            if not classes:
                traits[(Trait.HAS_INITIAL + codes[i] % CLASSES) * lanes] |= bit
            earlier = ONE << codes[i - 1] % CLASSES if classes and is_vowel(codes[i]) else classes
            while earlier:
                traits[pair_trait(lowest_one(earlier), codes[i]) * lanes] |= bit
                earlier &= earlier - 1
            classes = 0 if codes[i] & Code.ENDS_WORD else classes | ONE << codes[i] % CLASSES
        return 0

    def _post_words(self, number: int, field: int, file_name: int) -> int:
        """Post `letters`. No phrase of a context has a gap, nor of a path but its folder and file name."""
        letters, count, codes = self.letters.first, self.letters.size, [0] * 64
        in_name, offset, word, is_glued = field == Field.IN_NAME, 0, 0, 0
        while offset < count:
            is_head, is_folder = in_name and offset == file_name, offset == 0 < file_name
            crosses_gaps = in_name and (is_head or is_folder or not file_name)
            most_words = MAX_TERM if is_folder else NAME_PHRASE_WORDS if in_name else CONTEXT_PHRASE_WORDS
            head = length = words = 0
            for i in range(min(count - offset, MAX_TERM)):
                codes[i] = letters[offset + i].code
                if codes[i] & Code.ENDS_WORD:
                    head, length, words = head or i + 1, i + 1, words + 1
                    if (
                        words == most_words
                        or (codes[i] & Code.BEFORE_GAP and not crosses_gaps)
                        or (is_folder and length >= file_name)
                    ):
                        break
            location = (
                offset << Location.OFFSET_SHIFT
                | word
                | Location.IS_HEAD * is_head
                | Location.GLUED_BEFORE * is_glued
            )
            is_glued = not codes[head - 1] & (Code.BEFORE_GAP | Code.UNSPACED)
            # A term's last letter always has a gap, so that what follows does not make it another term.
            codes[length - 1] |= Code.BEFORE_GAP
            if words > 1:
                self.phrases.post(codes, length, field, Posting(number, location))
            codes[head - 1] |= Code.BEFORE_GAP
            self.words.post(codes, head, field, Posting(number, location | Location.GLUED_AFTER * is_glued))
            word, offset = min(word + 1, MAX_WORDS), offset + head
        return 0
