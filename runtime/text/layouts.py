"""What the same keys type under US QWERTY, Russian ЙЦУКЕН and Korean two-set keyboards."""

import unicodedata
from functools import cache

_RUSSIAN_KEYS = "`qwertyuiop[]asdfghjkl;'zxcvbnm,." + '~QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>'
_RUSSIAN = "ёйцукенгшщзхъфывапролджэячсмитьбю"
_KOREAN_KEYS = "qwertyuiopasdfghjklzxcvbnm" + "QWERTOP"
_KOREAN = "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ" + "ㅃㅉㄸㄲㅆㅒㅖ"
# The letters that take two keys.
_DOUBLES = {"ㅘ": "hk", "ㅙ": "ho", "ㅚ": "hl", "ㅝ": "nj", "ㅞ": "np", "ㅟ": "nl", "ㅢ": "ml"}
_DOUBLES |= {"ㄳ": "rt", "ㄵ": "sw", "ㄶ": "sg", "ㄺ": "fr", "ㄻ": "fa", "ㄼ": "fq", "ㄽ": "ft"}
_DOUBLES |= {"ㄾ": "fx", "ㄿ": "fv", "ㅀ": "fg", "ㅄ": "qt"}
# Unicode lists syllables by first consonant, in the order of these keys.
_INITIALS, _SYLLABLES_PER_INITIAL = "rRseEfaqQtTdwWczxvg", 588

_TO_RUSSIAN = str.maketrans(_RUSSIAN_KEYS, _RUSSIAN + _RUSSIAN.upper())
# Shift changes only seven keys.
_TO_KOREAN = str.maketrans(_KOREAN_KEYS.upper() + _KOREAN_KEYS, _KOREAN * 2)
_KEYS = dict(zip(_RUSSIAN + _RUSSIAN.upper() + _KOREAN, _RUSSIAN_KEYS + _KOREAN_KEYS, strict=True)) | _DOUBLES


class _ToKeys(dict[int, str]):
    """A table for `str.translate`. Syllables are added as they are met."""

    def __missing__(self, code: int) -> str:
        if not (0xAC00 <= code <= 0xD7A3 or 0x1100 <= code <= 0x11FF):
            raise LookupError
        keys = self[code] = "".join(map(_keys_of_jamo, unicodedata.normalize("NFD", chr(code))))
        return keys


def _keys_of_jamo(jamo: str) -> str:
    try:
        return _KEYS[unicodedata.lookup(f"HANGUL LETTER {unicodedata.name(jamo).rpartition(' ')[2]}")]
    except KeyError:  # an archaic one, which no keyboard has
        return jamo


_TO_KEYS = _ToKeys(str.maketrans(_KEYS))


def other_layouts(query: str) -> list[str]:
    """Russian and Korean for Latin keys, and Latin for either of those. Korean comes as loose letters."""
    readings = [
        query.translate(table) for table in ((_TO_RUSSIAN, _TO_KOREAN) if query.isascii() else (_TO_KEYS,))
    ]
    return [reading for reading in readings if reading != query]


def finished_syllables(last: str) -> list[str]:
    """What a Korean letter or syllable may become with more keys: ㅂ is on its way to 비, and 빔 to 비밀."""
    if not unicodedata.name(last, "").startswith("HANGUL"):
        return []
    keys = last.translate(_TO_KEYS)
    syllables = _syllables_from(keys[0])
    finished = [syllable for typed, syllable in syllables.items() if typed.startswith(keys)]
    if before := syllables.get(keys[:-1]):  # a last consonant may start the next syllable
        finished += [before + syllable for syllable in _syllables_from(keys[-1]).values()]
    return finished


@cache
def _syllables_from(key: str) -> dict[str, str]:
    """The syllables that start with a key, by their keys."""
    if key not in _INITIALS:
        return {}
    first = ord("가") + _INITIALS.index(key) * _SYLLABLES_PER_INITIAL
    return {_TO_KEYS[code]: chr(code) for code in range(first, first + _SYLLABLES_PER_INITIAL)}
