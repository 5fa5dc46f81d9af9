"""Han characters as people type them: simplified, or as pinyin.

`models/han.txt` has three sections, a blank line apart: a line of characters above a line of their simplified
forms; each syllable with the characters that are usually read so; and words that are read another way.
"""

import os
from functools import cache

from runtime import models

MAX_WORD_CHARACTERS = 4


def simplified(character: str) -> str:
    """The simplified Chinese form of a traditional or Japanese character, or else the character itself."""
    return character.translate(_simplified()) if _is_han(character) else character


def pinyin(text: str) -> list[str]:
    """For each character, its syllable in lower case without a tone and with ü as v; "" unless it is Han."""
    syllables = [_syllable(character) if _is_han(character) else "" for character in text]
    if not any(syllables):
        return syllables
    plain, words, start = text.translate(_simplified()), _words(), 0
    while start < len(text):
        spans = (plain[start : start + size] for size in range(MAX_WORD_CHARACTERS, 1, -1))
        word = next((span for span in spans if span in words), None)
        if word:
            syllables[start : start + len(word)] = words[word].split()
        start += len(word) if word else 1
    return syllables


def _is_han(character: str) -> bool:
    return "\u4e00" <= character <= "\u9fff"


@cache
def _sections() -> list[str]:
    with open(os.path.join(os.path.dirname(models.__file__), "han.txt"), encoding="utf-8") as file:
        return file.read().split("\n\n")


@cache
def _simplified() -> dict[int, int]:
    originals, forms = _sections()[0].split("\n")
    return str.maketrans(originals, forms)


@cache
def _syllable(character: str) -> str:
    lines = _sections()[1]
    place = lines.find(character)
    return lines[lines.rfind("\n", 0, place) + 1 : lines.rfind(" ", 0, place)] if place >= 0 else ""


@cache
def _words() -> dict[str, str]:
    return dict(line.split(" ", 1) for line in _sections()[2].splitlines())
