"""Cyrillic and Greek in Latin letters as they sound, and kana from the Latin keys that type them."""

import re
import unicodedata
from functools import cache

_SOUNDS = (
    "аa бb вv гg дd еe ёe жzh зz иi йy кk лl мm нn оo пp рr сs тt уu фf хkh цts чch шsh щshch ъ ыy ь "
    "эe юyu яya іi їyi єye ґg ўu ђdj јj љlj њnj ћc џdz ѓgj ќkj ѕdz "
    "αa άa βv γg δd εe έe ζz ηi ήi θth ιi ίi ϊi ΐi κk λl μm νn ξx οo όo πp ρr σs ςs τt υy ύy ϋy φf "
    "χch ψps ωo ώo"
)
LATIN = {sound[0]: sound[1:] for sound in _SOUNDS.split()} | {"ου": "ou", "ού": "ou"}

# Unicode names kana in the Kunrei system. These are Hepburn's spellings, and the keys' own.
_HEPBURN = {"shi": "si", "chi": "ti", "tsu": "tu", "fu": "hu", "ji": "zi"}
_PALATALS = {"sh": "si", "ch": "ti", "j": "zi"} | {f"{key}y": f"{key}i" for key in "kgsztnhbpmr"}
_KEYS = re.compile(
    r"n(?:'|n(?![aiueoy])|(?![aiueoy]))|m(?=[bp])|([^aiueo\W])(?=\1)|t(?=ch)|[a-z]{0,2}?[aiueo]|-"
)


def kana(keys: str) -> str:
    """As an input method writes them, less the keys of an unfinished last syllable; "" if they spell none."""
    text = _KEYS.sub(_syllable, keys.lower())
    text = re.sub(r"(?<=[ぁ-ー])[b-df-hj-np-tv-z]{1,2}\Z", "", text)
    return "" if re.search("[a-z]", text) else text


def _syllable(match: re.Match[str]) -> str:
    keys = match[0]
    if keys[-1] in "aiueo":
        return _syllables().get(keys, keys)
    return "ー" if keys == "-" else "ん" if keys[0] in "nm" else "っ"


@cache
def _syllables() -> dict[str, str]:
    named = {
        unicodedata.name(chr(code)).removeprefix("HIRAGANA LETTER ").lower(): chr(code)
        for code in range(0x3041, 0x3094)
    }
    small = {vowel: named.get(f"small y{vowel}") or named[f"small {vowel}"] for vowel in "aiueo"}
    palatal = {
        keys + vowel: named[first] + small[vowel] for keys, first in _PALATALS.items() for vowel in "aueo"
    }
    foreign = {f"f{vowel}": named["hu"] + named[f"small {vowel}"] for vowel in "aieo"}
    return named | palatal | foreign | {keys: named[name] for keys, name in _HEPBURN.items()}
