"""What each character is to a word, and its form without case, accent or compatibility variant."""

import re
import unicodedata

from runtime.text import roles

# Letters that Unicode does not decompose, as people type them without their keyboard.
SPELT_OUT = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "þ": "th", "ł": "l", "ı": "i", "ħ": "h"}
)
# Marks that people leave out: Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and
# variation selectors. Other marks, such as Indic vowel signs and kana voicing, tell words apart.
OPTIONAL_MARKS = (
    (0x0300, 0x036F),
    (0x0591, 0x05C7),
    (0x064B, 0x065F),
    (0x1AB0, 0x1AFF),
    (0x1DC0, 0x1DFF),
    (0x20D0, 0x20FF),
    (0xFE00, 0xFE2F),
    (0xE0100, 0xE01EF),
)
# Scripts that do not put spaces between words, or join particles to them: Thai and Lao, Myanmar, Khmer,
# kana, Han and Hangul.
UNSPACED = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x9FFF),
    (0xAC00, 0xD7FF),
    (0xF900, 0xFAFF),
    (0xFF66, 0xFFDC),
    (0x20000, 0x3FFFF),
)
MARK_RUN = r"(?<=[^\w\0-\u02ff])([^\w\0-\u02ff]{30})"  # or of symbols, where a cut does no harm
ZERO_WIDTH_SPACE = "\u200b"
HALF_WIDTH_KANA = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF66, 0xFFA0)}
CASE_ROLES = {"Lu": roles.UPPER, "Lt": roles.UPPER, "Ll": roles.LOWER, "Nd": roles.DIGIT}


def describe(character: str, unspaced: int = roles.ALONE) -> tuple[int, str]:
    """A character's role and folded form. `unspaced` is the role of scripts that do not space their words."""
    category = unicodedata.category(character)
    if character.isascii():  # asked for at every start
        return CASE_ROLES.get(category, roles.SEPARATOR), character.lower()
    if (category == "Cf" and character != ZERO_WIDTH_SPACE) or _is_optional_mark(character):
        return roles.IGNORED, ""
    if category[0] not in "LMN" and category != "So":
        return roles.SEPARATOR, ""
    folded = _fold(character)
    if not folded:
        return (roles.ALONE, character) if category == "So" else (roles.SEPARATOR, "")
    # A sign such as ™ or ½ folds to letters or digits, which must not join the word before it.
    if category in ("So", "No"):
        return roles.ALONE, folded
    if is_unspaced(character):
        return unspaced, folded
    return CASE_ROLES.get(category, roles.CASELESS), folded


def is_unspaced(character: str) -> bool:
    return _within(character, UNSPACED)


def _fold(character: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    kept = "".join(
        part if unicodedata.category(part)[0] in "LMN" else " "
        for part in parts
        if not _is_optional_mark(part)
    )
    return unicodedata.normalize("NFC", " ".join(kept.translate(SPELT_OUT).split()))


def _is_optional_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" and _within(character, OPTIONAL_MARKS)


def _within(character: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(first <= ord(character) <= last for first, last in ranges)


def with_joined_marks(text: str) -> str:
    """The text with each mark, half-width voicing included, composed with its letter."""
    return composed(text.translate(HALF_WIDTH_KANA) if "\uff9e" in text or "\uff9f" in text else text)


def composed(text: str) -> str:
    """NFC, in linear time. Sorting a run of marks is quadratic, so a run is taken 30 marks at a time."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join(unicodedata.normalize("NFC", part) for part in re.split(MARK_RUN, text))
