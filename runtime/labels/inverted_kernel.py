"""The inverted index: every label and alias (a name), with the terms that it and its context hold.

A term is a word; a phrase, which runs from one word on through the next few and so matches a query that
lacks spaces; or the initials of a name.
"""

from __future__ import annotations

import cython
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.labels.letters_kernel import read_letters
from cython.cimports.runtime.labels.structs import (
    MAX_TERM,
    MAX_WORDS,
    Code,
    Field,
    Label,
    Letter,
    Name,
    Posting,
    is_digit,
)
from cython.cimports.runtime.labels.terms_kernel import TermDictionary

from runtime.kernels.buffers import Pointer, zeros

NAME_PHRASE_WORDS = 8
CONTEXT_PHRASE_WORDS = 3  # and only across words with no gap between them
MAX_INITIALS = 12


class InvertedIndex:
    def __init__(self) -> None:
        self.labels, self.names = Records(cython.sizeof(Label)), Records(cython.sizeof(Name))
        self.letters, self.places = Records(cython.sizeof(Letter)), zeros("i", 1)
        self.words, self.phrases, self.initials = TermDictionary(), TermDictionary(), TermDictionary()
        self.codes = zeros("I", MAX_TERM)  # of the term being posted

    def add(self, label: str, aliases: tuple[str, ...], context: str, place: int, rarity: float) -> int:
        """Fill the next slot. `rarity` is from 0 for the most searched to 1, or negative if unknown."""
        slot, name = self.labels.size, self.names.size
        self.labels.push(1)
        self.label(slot)[0] = Label(name, 1 + len(aliases), rarity)
        self.places = reserved(self.places, slot + 1)
        self.places[slot] = place
        self._add_name(label, slot, False, rarity)
        for alias in aliases:
            self._add_name(alias, slot, True, rarity)
        if context:
            kept = self.letters.size
            count = read_letters(context, self.letters)
            self._post_words(
                self.letter(kept), count, Field.IN_CONTEXT, Posting(name, slot, 0, 0, False, False)
            )
            self.letters.size = kept
        return 0

    def label(self, slot: int) -> Label:
        return cython.cast("Label*", self.labels.data) + slot

    def name(self, number: int) -> Name:
        return cython.cast("Name*", self.names.data) + number

    def letter(self, number: int) -> Letter:
        return cython.cast("Letter*", self.letters.data) + number

    def _add_name(self, text: str, slot: int, is_alias: bool, rarity: float) -> int:
        posting, first = Posting(self.names.size, slot, 0, 0, False, False), self.letters.size
        count = read_letters(text, self.letters)
        name, letters = cython.cast("Name*", self.names.push(1)), self.letter(first)
        name[0] = Name(
            slot, first, count, len(text), hash(text), rarity if rarity >= 0 else count, is_alias, False
        )
        self._post_words(letters, count, Field.IN_NAME, posting)
        initials = 0
        for i in range(count):
            name.has_digits |= is_digit(letters[i].code)
            if initials < MAX_INITIALS and is_initial(letters, i):
                self.codes[initials] = letters[i].code & Code.CHARACTER
                initials += 1
        if initials > 1:
            self.codes[initials - 1] |= Code.ENDS_WORD
            self.initials.post(cython.address(self.codes[0]), initials, Field.IN_NAME, posting)
        return 0

    def _post_words(self, letters: Pointer[Letter], count: int, field: int, posting: Posting) -> int:
        codes = cython.address(self.codes[0])
        most_words = NAME_PHRASE_WORDS if field == Field.IN_NAME else CONTEXT_PHRASE_WORDS
        while posting.offset < count:
            head = length = words = 0
            for i in range(min(count - posting.offset, MAX_TERM)):
                codes[i] = letters[posting.offset + i].code
                if codes[i] & Code.ENDS_WORD:
                    head, length, words = head or i + 1, i + 1, words + 1
                    if words == most_words or (field == Field.IN_CONTEXT and codes[i] & Code.BEFORE_GAP):
                        break
            posting.glued_before, posting.glued_after = posting.glued_after, False
            is_glued = not codes[head - 1] & (Code.BEFORE_GAP | Code.UNSPACED)
            # A term's last letter always has a gap, so that what follows does not make it another term.
            codes[length - 1] |= Code.BEFORE_GAP
            if words > 1:
                self.phrases.post(codes, length, field, posting)
            codes[head - 1] |= Code.BEFORE_GAP
            posting.glued_after = is_glued
            self.words.post(codes, head, field, posting)
            posting.word = min(posting.word + 1, MAX_WORDS)
            posting.offset += head
        return 0


def is_initial(letters: Pointer[Letter], i: int) -> bool:
    return (i == 0 or letters[i - 1].code & Code.ENDS_WORD) and not letters[i].code & Code.IS_SYMBOL
