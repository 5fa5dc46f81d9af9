# mypy: no-warn-return-any
"""A query's words, and the pieces to look up: the whole, each word and each pair run together."""

from __future__ import annotations

import cython
from cython.cimports.runtime.encoder.words_kernel import WordTable
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.labels.letters_kernel import Letters
from cython.cimports.runtime.labels.structs import (
    MAX_TERM,
    MAX_WORDS,
    Code,
    Letter,
    Piece,
    is_digit,
    is_vowel,
)
from cython.cimports.runtime.text.hashing_kernel import hash_word

from runtime.kernels.buffers import Pointer, zeros
from runtime.labels.characters import MARKS

SHORT_WORD = 3
# Whole words that are more often the start of another: whoever types "not" is on the way to Notifications.
FUNCTION_WORDS = frozenset(
    ("and", "are", "for", "not", "per", "the", "via", "con", "das", "del", "der", "des", "les")
)
FIRST_MARK, LAST_MARK = ord(min(MARKS)), ord(max(MARKS))
ONE = 1


class LabelQuery:
    """Word `i` is `codes[starts[i]:starts[i + 1]]`. Words past MAX_WORDS are left out, and set `is_cut`.

    `is_telling`: the last word is no mere start, so a label that has it whole is likelier meant.
    """

    def __init__(self) -> None:
        self.letters, self.pieces = Letters(), Records(cython.sizeof(Piece))
        self.codes, self.starts = zeros("I", MAX_WORDS * MAX_TERM), zeros("i", MAX_WORDS + 1)
        self.hashes, self.word_count = zeros("I", MAX_WORDS), 0

    def read(self, text: str) -> int:
        self.real_words = self.pieces.size = self.longest_word = self.has_short_word = 0
        self.letters.read(text)
        self._split(self.letters.first, self.letters.size)
        self.characters, self.text_hash, self.is_open = len(text), hash(text), not text.endswith(" ")
        self.has_folder = "/" in text or "\\" in text
        for word in range(self.word_count):
            self.longest_word = max(self.longest_word, self.word_length(word))
            self.hashes[word] = self._hash(word)
        if self.word_count:
            self._add_piece(0, self.word_count)
            last, length = self.codes[self.starts[self.word_count] - 1], self.word_length(self.word_count - 1)
            self.is_telling = (
                length >= SHORT_WORD or FIRST_MARK <= last & Code.CHARACTER <= LAST_MARK
            ) and not last & Code.UNSPACED
            if length == SHORT_WORD and text[len(text) - SHORT_WORD :].lower() in FUNCTION_WORDS:
                self.is_telling = False
        for word in range(self.word_count if self.word_count > 1 else 0):
            if self.word_count > max(2, word + 1) and (not self.has_folder or self._is_glued(word + 1)):
                self._add_piece(word, word + 2)
            # One syllable of a longer run says too little: 수정 is not 정수.
            if not (self._is_glued(word) or self._is_glued(word + 1)):
                self._add_piece(word, word + 1)
        return 0

    def find_real_words(self, table: WordTable) -> bool:
        """Those that the model knows, unless they have no vowel, as "msgs". Say whether it knows them all."""
        known = 0
        for word in range(self.word_count):
            if table.find(self.hashes[word]) >= 0:
                known += 1
                for i in range(self.starts[word], self.starts[word + 1]):
                    self.real_words |= ONE << word if is_vowel(self.codes[i]) else 0
        return 0 < known == self.word_count

    def _hash(self, word: int) -> int:
        """As a model has it, or 0 unless it is in ASCII."""
        letters, length, bits = [0] * 64, self.word_length(word), 0
        for i in range(length):
            letters[i] = code = self.codes[self.starts[word] + i] & Code.CHARACTER
            bits |= code
        return hash_word(letters, length) if bits < 128 else 0

    def piece(self, number: int) -> Piece:
        return cython.cast("Piece*", self.pieces.data) + number

    def word_length(self, word: int) -> int:
        return self.starts[word + 1] - self.starts[word]

    def _split(self, letters: Pointer[Letter], count: int) -> None:
        """Unlike a name, a query is not split at capitals and digits: phrases match those as they are."""
        self.word_count = self.all_words = self.numbers = i = 0
        while i < count and self.word_count < MAX_WORDS:
            code = self.codes[i] = letters[i].code
            i += 1
            if is_digit(code):
                self.numbers |= ONE << self.word_count
            ends = code & Code.BEFORE_GAP or (
                code & Code.ENDS_WORD and (code | letters[i].code) & Code.UNSPACED
            )
            if ends or i - self.starts[self.word_count] == MAX_TERM:
                self.all_words |= ONE << self.word_count
                self.word_count += 1
                self.starts[self.word_count] = i
        self.is_cut = i < count

    def _add_piece(self, first: int, stop: int) -> int:
        offset, length = self.starts[first], self.starts[stop] - self.starts[first]
        if length <= MAX_TERM:
            codes, words = cython.address(self.codes[offset]), (ONE << stop) - (ONE << first)
            is_open = self.is_open and stop == self.word_count
            is_short = length <= SHORT_WORD < self.longest_word and not codes[0] & Code.UNSPACED
            cython.cast("Piece*", self.pieces.push(1))[0] = Piece(
                codes, length, offset, words, is_open, is_short
            )
            self.has_short_word |= is_short
        return 0

    def _is_glued(self, word: int) -> bool:
        """Whether the word and the one before it are syllables of one run."""
        if not 0 < word < self.word_count:
            return False
        before, after = self.codes[self.starts[word] - 1], self.codes[self.starts[word]]
        return before & after & Code.UNSPACED and not before & Code.BEFORE_GAP
