# mypy: disable-error-code="attr-defined"
"""A query's words, and the pieces to look up: the whole, each word and each pair run together."""

import cython
from cython.cimports.runtime.labels.layout import (
    BEFORE_GAP,
    ENDS_WORD,
    MAX_TERM,
    MAX_WORDS,
    UNSPACED,
    Letter,
    Piece,
)
from cython.cimports.runtime.labels.letters_kernel import read_letters
from cython.cimports.runtime.labels.pile_kernel import Pile
from cython.cimports.runtime.labels.slips_kernel import is_digit

SHORT_WORD = cython.declare(cython.int, 3)


@cython.final
@cython.cclass
class Query:
    """Word `i` is `codes[starts[i]:starts[i + 1]]`. Words past MAX_WORDS are left out, and set `is_cut`."""

    def __init__(self) -> None:
        self.letters = Pile(cython.sizeof(Letter))
        self.codes = Pile(cython.sizeof(cython.uint))
        self.codes.push(MAX_WORDS * MAX_TERM)

    def read(self, text: str) -> cython.int:
        self.letters.size = 0
        count: cython.int = read_letters(text, self.letters)
        self._split(cython.cast(cython.pointer[Letter], self.letters.data), count)
        self.characters, self.text_hash = len(text), hash(text)
        self.is_open = not text.endswith(" ")
        self.piece_count = self.longest_word = self.has_short_word = 0
        word: cython.int
        for word in range(self.word_count):
            self.longest_word = max(self.longest_word, self.starts[word + 1] - self.starts[word])
        if self.word_count:
            self._add_piece(0, self.word_count)
        for word in range(self.word_count if self.word_count > 1 else 0):
            if self.word_count > max(2, word + 1):
                self._add_piece(word, word + 2)
            # One syllable of a longer run says too little: 수정 is not 정수.
            if not (self._is_glued(word) or self._is_glued(word + 1)):
                self._add_piece(word, word + 1)
        return 0

    def _split(self, letters: cython.pointer[Letter], count: cython.int) -> cython.void:
        """Unlike a name, a query is not split at capitals and digits: phrases match those as they are."""
        codes: cython.p_uint = cython.cast(cython.p_uint, self.codes.data)
        self.word_count = self.starts[0] = self.all_words = self.numbers = 0
        i: cython.int = 0
        while i < count and self.word_count < MAX_WORDS:
            code: cython.uint = letters[i].code
            bit: cython.uint = cython.cast(cython.uint, 1) << self.word_count
            codes[i] = code
            i += 1
            if is_digit(code):
                self.numbers |= bit
            is_full: cython.bint = i - self.starts[self.word_count] == MAX_TERM
            if is_full or code & BEFORE_GAP or (code & ENDS_WORD and (code | letters[i].code) & UNSPACED):
                self.all_words |= bit
                self.word_count += 1
                self.starts[self.word_count] = i
        self.is_cut = i < count

    def _add_piece(self, first: cython.int, stop: cython.int) -> cython.void:
        offset: cython.int = self.starts[first]
        length: cython.int = self.starts[stop] - offset
        if length <= MAX_TERM:
            one: cython.ulonglong = 1
            words: cython.uint = (one << stop) - (one << first)
            codes: cython.p_uint = cython.cast(cython.p_uint, self.codes.data) + offset
            is_open: cython.bint = self.is_open and stop == self.word_count
            is_short: cython.bint = length <= SHORT_WORD < self.longest_word and not codes[0] & UNSPACED
            self.pieces[self.piece_count] = Piece(codes, length, offset, words, is_open, is_short)
            self.piece_count += 1
            self.has_short_word |= is_short

    def _is_glued(self, word: cython.int) -> cython.bint:
        """Whether the word and the one before it are syllables of one run."""
        if not 0 < word < self.word_count:
            return False
        seam: cython.p_uint = cython.cast(cython.p_uint, self.codes.data) + self.starts[word] - 1
        return seam[0] & seam[1] & UNSPACED and not seam[0] & BEFORE_GAP
