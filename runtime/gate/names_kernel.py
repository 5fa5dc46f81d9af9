"""The names that a catalog declares, and the words that a declaration shares with a query."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import strchr, strstr

from runtime.hints.names import declared_name

KEY_LETTERS = cython.declare(cython.Py_ssize_t, 3)
OPENING_WORDS = cython.declare(cython.Py_ssize_t, 12)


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


def count_words(parts: bytes, tokens: bytes, words: set[bytes], asked_whole: set[bytes]) -> tuple[int, int]:
    """Of the `words` among a text's `parts`: how many BM25 missed, and how many are in the opening.

    `parts` has the text's identifiers split, and `tokens` has them whole. BM25 finds a word only if it is
    whole in both the text and the query.
    """
    opening_end: cython.p_const_char = parts
    for _ in range(OPENING_WORDS):
        if opening_end:
            opening_end = strchr(opening_end + (opening_end[0] != 0), ord(" "))
    missed: cython.int = 0
    in_opening: cython.int = 0
    word: bytes
    for word in words:
        found: cython.p_const_char = _find(parts, word, len(word))
        if found:
            in_opening += not opening_end or found < opening_end
            missed += word not in asked_whole or not _find(tokens, word, len(word))
    return missed, in_opening


@cython.cfunc
@cython.exceptval(check=False)
def _find(
    text: cython.p_const_char, word: cython.p_const_char, size: cython.Py_ssize_t
) -> cython.p_const_char:
    """Where `word` first stands alone in `text`, or null."""
    found: cython.p_const_char = strstr(text, word)
    while found and not ((found == text or (found - 1)[0] == ord(" ")) and found[size] in (0, ord(" "))):
        found = strstr(found + 1, word)
    return found
