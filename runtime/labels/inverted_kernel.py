# mypy: no-warn-return-any
"""The inverted index: every label and alias (a name), with the terms that it and its context hold.

A term is a word, or a phrase, which runs from one word on through the next few and so matches a query that
lacks spaces.
"""

from __future__ import annotations

import cython
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.labels.letters_kernel import read_letters
from cython.cimports.runtime.labels.structs import (
    CLASSES,
    MAX_TERM,
    MAX_WORDS,
    Code,
    Field,
    Label,
    Letter,
    Location,
    Name,
    Posting,
    is_digit,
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
    """A name's signature has a bit for each class of letter in it, and above those one for each initial.

    `scripts` has the `layouts.script_bit` of each letter that is not Latin, so that its keyboard is tried.
    """

    def __init__(self) -> None:
        self.labels, self.names = Records(cython.sizeof(Label)), Records(cython.sizeof(Name))
        self.codes, self.signatures, self.places = Records(4), Records(8), zeros("i", 1)
        self.words, self.phrases, self.scripts = TermDictionary(), TermDictionary(), 0
        self.is_posting = True
        self.letters = Records(cython.sizeof(Letter))  # of the text being added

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
            read_letters(context, self.letters)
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
        count, name = read_letters(text, self.letters), cython.cast("Name*", self.names.push(1))
        name.slot, name.first_code, name.letters = self.labels.size, self.codes.size, count
        name.text_hash, name.characters, is_respelt = hash(written), len(text), text is not written
        name.alias, name.is_respelt, name.is_other = alias, is_respelt, is_respelt or alias > 0
        start, stop = file_stem(text) if "/" in text or "." in text or "\\" in text else (0, len(text))
        letters, codes = (
            cython.cast("Letter*", self.letters.data),
            cython.cast("unsigned int*", self.codes.room(count)),
        )
        signature = 0
        for i in range(count):
            code = letters[i].code
            name.has_digits |= is_digit(code)
            if 0x370 <= code & Code.CHARACTER < 0x3200 and not code & Code.IS_SYMBOL:
                self.scripts |= ONE << ((code & Code.CHARACTER) >> 7) % 64
            if letters[i].start < start:
                name.head += 1
                continue
            codes[i - name.head] = code
            name.stem += letters[i].start < stop
            signature |= ONE << code % CLASSES
            if i == name.head or letters[i - 1].code & Code.ENDS_WORD:
                signature |= ONE << CLASSES + code % CLASSES
        self.codes.size += count - name.head
        cython.cast("unsigned long long*", self.signatures.push(1))[0] = signature
        return self._post_words(self.names.size - 1, Field.IN_NAME, name.head) if self.is_posting else 0

    def _post_words(self, number: int, field: int, file_name: int) -> int:
        """Post `letters`. No phrase of a context has a gap, nor of a path but its folder and file name."""
        letters, count, codes = cython.cast("Letter*", self.letters.data), self.letters.size, [0] * 64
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
