"""The names that a catalog declares, and the words that a declaration shares with a query."""

from collections.abc import Iterable

from cython.cimports.libc.string import strchr, strstr

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

KEY_LETTERS = 3
OPENING_WORDS = 12


class Declarations:
    """Each slot's declared name, filed under its first letters."""

    def __init__(self) -> None:
        self.names, self.lowered = [], []  # type: list[str], list[str]
        self.slots_by_key = {}  # type: dict[str, list[int]]

    def append(self, names: Iterable[str]) -> None:
        for name in names:
            if name:
                self.slots_by_key.setdefault(name.lower()[:KEY_LETTERS], []).append(len(self.names))
            self.names.append(name)
            self.lowered.append(name.lower())

    def starting_like(self, word: str) -> dict[int, bool]:
        """The slots whose names start with `word` in any case, and whether each is exactly that."""
        start, found = word.lower(), {}
        for slot in self.slots_by_key.get(start[:KEY_LETTERS], ()):
            lowered = self.lowered[slot]
            if lowered.startswith(start):
                found[slot] = self.names[slot] == word
        return found


def count_words(parts: bytes, tokens: bytes, words: set[bytes], asked_whole: set[bytes]) -> tuple[int, int]:
    """Of the `words` among a text's `parts`: how many BM25 missed, and how many are in the opening.

    `parts` has the text's identifiers split, and `tokens` has them whole. BM25 finds a word only if it is
    whole in both the text and the query.
    """
    opening_end: Any = parts
    for _ in range(OPENING_WORDS):
        if opening_end:
            opening_end = strchr(opening_end + (opening_end[0] != 0), ord(" "))
    missed = in_opening = 0
    for word in words:
        found = _find(parts, word, len(word))
        if found:
            in_opening += not opening_end or found < opening_end
            missed += word not in asked_whole or not _find(tokens, word, len(word))
    return missed, in_opening


def _find(text: bytes, word: bytes, size: int) -> "Any":
    """Where `word` first stands alone in `text`, or null."""
    found = strstr(text, word)
    while found and not ((found == text or (found - 1)[0] == ord(" ")) and found[size] in (0, ord(" "))):
        found = strstr(found + 1, word)
    return found
