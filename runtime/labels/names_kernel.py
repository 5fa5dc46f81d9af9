"""The lexical index: every label and alias, with the terms that it and its context hold.

A term is a word; a phrase, which runs from one word on through the next few and so matches a query that
lacks spaces; or the initials of a name.
"""

import cython
from cython.cimports.runtime.labels.layout import (
    BEFORE_GAP,
    CHARACTER,
    ENDS_WORD,
    IN_CONTEXT,
    IN_NAME,
    IS_SYMBOL,
    MAX_TERM,
    MAX_WORDS,
    UNSPACED,
    Label,
    Letter,
    Name,
    Posting,
)
from cython.cimports.runtime.labels.letters_kernel import read_letters
from cython.cimports.runtime.labels.lexicon_kernel import Lexicon
from cython.cimports.runtime.labels.pile_kernel import Pile
from cython.cimports.runtime.labels.slips_kernel import is_digit

NAME_PHRASE_WORDS = cython.declare(cython.int, 8)
CONTEXT_PHRASE_WORDS = cython.declare(cython.int, 3)  # and only across words with no gap between them
MAX_INITIALS = cython.declare(cython.int, 12)


@cython.final
@cython.cclass
class Names:
    def __init__(self) -> None:
        self.records = Pile(cython.sizeof(Name))
        self.letters = Pile(cython.sizeof(Letter))
        self.labels = Pile(cython.sizeof(Label))
        self.places = Pile(cython.sizeof(cython.int))
        self.words, self.phrases, self.initials = Lexicon(), Lexicon(), Lexicon()

    def add(
        self, label: str, aliases: tuple[str, ...], context: str, place: cython.int, rarity: cython.float
    ) -> None:
        """Fill the next slot. `rarity` is from 0 for the most searched to 1, or negative if unknown."""
        slot: cython.int = self.labels.size
        name: cython.int = self._add_name(label, slot, False, rarity)
        cython.cast(cython.pointer[Label], self.labels.push(1))[0] = Label(name, 1 + len(aliases), rarity)
        cython.cast(cython.p_int, self.places.push(1))[0] = place
        for alias in aliases:
            self._add_name(alias, slot, True, rarity)
        if context:
            kept: cython.Py_ssize_t = self.letters.size
            count: cython.int = read_letters(context, self.letters)
            self._post_words(
                cython.cast(cython.pointer[Letter], self.letters.data) + kept, count, IN_CONTEXT, name
            )
            self.letters.size = kept

    def _add_name(
        self, text: str, slot: cython.int, is_alias: cython.bint, rarity: cython.float
    ) -> cython.int:
        name: cython.int = self.records.size
        first: cython.int = self.letters.size
        count: cython.int = read_letters(text, self.letters)
        record: cython.pointer[Name] = cython.cast(cython.pointer[Name], self.records.push(1))
        record[0] = Name(
            slot, first, count, len(text), hash(text), rarity if rarity >= 0 else count, is_alias, False
        )
        letters: cython.pointer[Letter] = cython.cast(cython.pointer[Letter], self.letters.data) + first
        i: cython.int
        for i in range(count):
            record.has_digits |= is_digit(letters[i].code)
        self._post_words(letters, count, IN_NAME, name)
        self._post_initials(letters, count, name)
        return name

    def _post_words(
        self, letters: cython.pointer[Letter], count: cython.int, field: cython.int, name: cython.int
    ) -> cython.int:
        codes = cython.declare(cython.uint[MAX_TERM])
        most_words: cython.int = NAME_PHRASE_WORDS if field == IN_NAME else CONTEXT_PHRASE_WORDS
        posting: Posting = self._first_posting(name)
        while posting.offset < count:
            head: cython.int = 0
            length: cython.int = 0
            words: cython.int = 0
            i: cython.int
            for i in range(min(count - posting.offset, MAX_TERM)):
                codes[i] = letters[posting.offset + i].code
                if codes[i] & ENDS_WORD:
                    head, length, words = head or i + 1, i + 1, words + 1
                    if words == most_words or (field == IN_CONTEXT and codes[i] & BEFORE_GAP):
                        break
            posting.glued_before, posting.glued_after = posting.glued_after, False
            is_glued: cython.bint = not codes[head - 1] & (BEFORE_GAP | UNSPACED)
            # A term's last letter always has a gap, so that what follows does not make it another term.
            codes[length - 1] |= BEFORE_GAP
            if words > 1:
                self.phrases.post(codes, length, field, posting)
            codes[head - 1] |= BEFORE_GAP
            posting.glued_after = is_glued
            self.words.post(codes, head, field, posting)
            posting.word = min(posting.word + 1, MAX_WORDS)
            posting.offset += head
        return 0

    def _post_initials(
        self, letters: cython.pointer[Letter], count: cython.int, name: cython.int
    ) -> cython.int:
        codes = cython.declare(cython.uint[MAX_TERM])
        length: cython.int = 0
        i: cython.int
        for i in range(count):
            if length < MAX_INITIALS and is_initial(letters, i):
                codes[length] = letters[i].code & CHARACTER
                length += 1
        if length > 1:
            codes[length - 1] |= ENDS_WORD
            self.initials.post(codes, length, IN_NAME, self._first_posting(name))
        return 0

    def _first_posting(self, name: cython.int) -> Posting:
        slot: cython.int = cython.cast(cython.pointer[Name], self.records.data)[name].slot
        return Posting(name, slot, 0, 0, False, False)


def is_initial(letters: cython.pointer[Letter], i: cython.int) -> cython.bint:
    return (i == 0 or letters[i - 1].code & ENDS_WORD) and not letters[i].code & IS_SYMBOL
