"""How label search reads one character: the models' folding, keeping what tells labels apart.

Control characters in a replacement are notes to `Letters`; folded text never contains any.
"""

import string
import unicodedata

from runtime.text import folding, roles
from runtime.text.han import simplified
from runtime.text.normaliser_kernel import Normaliser

ACCENTS = 27  # notes 1 to 27 tell which accent the letter before them had
DECORATION = "\x1c"  # belongs to the letter before it, and changes nothing
SYMBOL = "\x1d"  # the next letter is a word by itself
SYLLABLE = "\x1e"  # the next letter starts a word in a script without spaces

NAME_SIGNS = "+#%&@$"
# Respelt text has punctuation as letters of its own: Unicode keeps these 32 for a program's inner use.
MARKS = "".join(map(chr, range(0xFDD0, 0xFDF0)))
AS_MARKS, FROM_MARKS = str.maketrans(string.punctuation, MARKS), str.maketrans(MARKS, string.punctuation)
TATWEEL = "\u0640"  # only stretches an Arabic word
# Letters that differ between Arabic, Persian and Urdu keyboards, or that people write for each other, and
# Hebrew's final forms.
VARIANTS = str.maketrans(
    "\u0643\u06aa\u064a\u0649\u06d2\u0629\u06c1\u06c3\u06be\u06d5\u0671" + "ךםןףץ",
    "\u06a9" * 2 + "\u06cc" * 3 + "\u0647" * 5 + "\u0627" + "כמנפצ",
)
SKIN_TONES = range(0x1F3FB, 0x1F400)
# Hangul is matched as the keys that type it, so a half-typed syllable is a prefix like any other.
# fmt: off
JAMO_KEYS = {
    "WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I", "YI": "EU-I",
}
# fmt: on


def describe(character: str) -> tuple[int, str]:
    if character in MARKS:
        return roles.CASELESS, character
    role, folded = folding.describe(character)
    if role == roles.IGNORED or character == TATWEEL or ord(character) in SKIN_TONES:
        return roles.CASELESS, _accent(character) if unicodedata.combining(character) else DECORATION
    if role == roles.SEPARATOR:
        return _describe_sign(unicodedata.normalize("NFKC", character))
    if unicodedata.decomposition(character).startswith("<fraction>"):
        return roles.ALONE, folded.replace(" ", "/")
    if character.isdecimal():  # of any script
        return roles.DIGIT, str(unicodedata.decimal(character))
    if unicodedata.category(character) == "So" and not folded[0].isalnum():
        return roles.CASELESS, SYMBOL + character
    if folding.is_unspaced(character) or "HANGUL" in unicodedata.name(character, ""):
        plain = "".join(map(simplified, folded))
        return roles.CASELESS, _syllables(character, plain) + ("" if plain == folded else _accent(character))
    folded = folded.translate(VARIANTS)
    if not character.isascii() and folded != unicodedata.normalize("NFKC", character).lower():
        folded += _accent(unicodedata.normalize("NFD", character.lower())[-1])
    return role, folded


def _describe_sign(sign: str) -> tuple[int, str]:
    if sign in (".", ":", ",", "/"):
        return roles.CASELESS, sign  # `Letters` keeps these only as in .NET, 1.5, 16:9, 2,5 and 1/2
    is_rare_sign = len(sign) == 1 and not sign.isascii() and unicodedata.category(sign) in ("Sc", "Sm")
    return (roles.CASELESS, SYMBOL + sign) if sign in NAME_SIGNS or is_rare_sign else (roles.SEPARATOR, "")


def _accent(mark: str) -> str:
    return chr(1 + ord(mark) % ACCENTS)


def _syllables(character: str, folded: str) -> str:
    """Decomposed, so that text means the same whether or not its marks and jamo came composed."""
    written = ""
    for part in unicodedata.normalize("NFD", folded):
        name = unicodedata.name(part, "")
        continues = unicodedata.category(part)[0] == "M" or name.startswith(("HANGUL JUNG", "HANGUL JONG"))
        if not continues or unicodedata.name(character, "").startswith("HANGUL LETTER"):
            written += SYLLABLE
        written += _jamo_keys(part, name) if name.startswith("HANGUL") else _as_hiragana(part)
    return written


def _jamo_keys(jamo: str, name: str) -> str:
    sound = name.rpartition(" ")[2]
    try:
        return "".join(
            unicodedata.lookup(f"HANGUL LETTER {key}") for key in JAMO_KEYS.get(sound, sound).split("-")
        )
    except KeyError:  # an archaic jamo, which no keyboard has
        return jamo


def _as_hiragana(character: str) -> str:
    """Input methods show hiragana until a word is converted, so katakana must match it."""
    return chr(ord(character) - 0x60) if "ァ" <= character <= "ヶ" else character


def _describe_punctuation(character: str) -> tuple[int, str]:
    visible = unicodedata.category(character)[0] in "PS"
    return (roles.CASELESS, SYMBOL + character) if visible else (roles.SEPARATOR, "")


spell = Normaliser(describe, keep_plurals=True)
spell_punctuation = Normaliser(_describe_punctuation)  # for a text that has nothing else, such as "?"
