"""The names that a catalog declares, and the words that a declaration shares with a query."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import strstr

from runtime.hints.names import declared_name

KEY_LETTERS = cython.declare(cython.Py_ssize_t, 3)
OPENING_BYTES = cython.declare(cython.Py_ssize_t, 80)


@cython.final
@cython.cclass
class Names:
    """Each slot's declared name, filed under its first letters."""

    names: list[str]
    lowered: list[str]
    slots_by_key: dict[str, list[int]]

    def __init__(self) -> None:
        self.names, self.lowered, self.slots_by_key = [], [], {}

    def append(self, texts: list[str]) -> None:
        for text in texts:
            name: str = declared_name(text)
            lowered: str = name.lower()
            if name:
                self.slots_by_key.setdefault(lowered[:KEY_LETTERS], []).append(len(self.names))
            self.names.append(name)
            self.lowered.append(lowered)

    def starting_like(self, word: str) -> dict[int, bool]:
        """The slots whose names start with `word` in any case, and whether each is exactly that."""
        start: str = word.lower()
        found = {}
        slot: cython.Py_ssize_t
        for slot in self.slots_by_key.get(start[:KEY_LETTERS], ()):
            lowered: str = self.lowered[slot]
            if lowered.startswith(start):
                found[slot] = self.names[slot] == word
        return found


def count_words(tokens: bytes, words: list[bytes], asked_whole: set[bytes]) -> tuple[int, int]:
    """Of the `words` that lie within `tokens`: how many BM25 missed, and how many are in the opening.

    BM25 finds a word only if it is a whole token of both the text and the query.
    """
    text: cython.p_const_char = tokens
    missed: cython.int = 0
    in_opening: cython.int = 0
    word: bytes
    for word in words:
        found: cython.p_const_char = strstr(text, word)
        if found:
            in_opening += found - text + len(word) < OPENING_BYTES
            while found and not (
                (found == text or (found - 1)[0] == ord(" ")) and _ends_token(found[len(word)])
            ):
                found = strstr(found + 1, word)
            missed += not found or word not in asked_whole
    return missed, in_opening


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _ends_token(letter: cython.uchar) -> cython.bint:
    return letter <= ord(" ")  # a space, or the zero that ends all bytes
