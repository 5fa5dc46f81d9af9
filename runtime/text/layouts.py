"""What the keys of a US keyboard type under other scripts' layouts."""

import re
import unicodedata
from functools import cache

from runtime.text.romanisation import kana

_US = "`1234567890-=qwertyuiop[]\\asdfghjkl;'zxcvbnm,./"
_US_SHIFTED = '~!@#$%^&*()_+QWERTYUIOP{}|ASDFGHJKL:"ZXCVBNM<>?'
# As xkeyboard-config has them. Those of a script without capitals go on with the shifted keys.
_LAYOUTS = {
    "Russian": "ё1234567890-=йцукенгшщзхъ\\фывапролджэячсмитьбю.",
    "Ukrainian": "'1234567890-=йцукенгшщзхїґфівапролджєячсмитьбю.",
    "Greek": "`1234567890-=;ςερτυθιοπ[]\\ασδφγηξκλ;'ζχψωβνμ,./",
    "Hebrew": ";1234567890-=/'קראטוןםפ][\\שדגכעיחלךף,זסבהנמצתץ.",
    "Arabic": "ذ1234567890-=ضصثقفغعهخحجد\\شسيبلاتنمكطئءؤرﻻىةوزظ",
    "Persian": "`۱۲۳۴۵۶۷۸۹۰-=ضصثقفغعهخحجچ\\شسیبلاتنمکگظطزرذدپو./",
    "Armenian": "՝ֆձ֊,։՞․՛)օէղճփբսմուկըթծց»ջվգեանիտհպրժդչյզլքխշռ",
    "Georgian": "„1234567890-=ქწერტყუიოპ[]\\ასდფგჰჯკლ;'ზხცვბნმ,./"
    + '“!@#$%^&*()_+QჭEღთYUIOP{}|AშDFGHჟKL:"ძXჩVBNM<>?',
    "Hindi": "ॊ१२३४५६७८९०-ृौैाीूबहगदजड़ॉोे्िुपरकतचटॆंमनवलस,.य" + "ऒऍॅ#$%^&*()ःऋऔऐआईऊभङघधझढञऑओएअइउफऱखथछठऎँण",
    "Thai": "_ๅ/-ภถุึคตจขชๆไำพะัีรนยบลฃฟหกดเ้่าสวงผปแอิืทมใฝ" + '%+๑๒๓๔ู฿๕๖๗๘๙๐"ฎฑธํ๊ณฯญฐ,ฅฤฆฏโฌ็๋ษศซ.()ฉฮฺ์?ฒฬฦ',
}
_LAM_ALEF = "لا"  # one key of the Arabic layout, or two
_KOREAN_KEYS = "qwertyuiopasdfghjklzxcvbnm" + "QWERTOP"
_KOREAN = "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ" + "ㅃㅉㄸㄲㅆㅒㅖ"
# The letters that take two keys.
_DOUBLES = {"ㅘ": "hk", "ㅙ": "ho", "ㅚ": "hl", "ㅝ": "nj", "ㅞ": "np", "ㅟ": "nl", "ㅢ": "ml"}
_DOUBLES |= {"ㄳ": "rt", "ㄵ": "sw", "ㄶ": "sg", "ㄺ": "fr", "ㄻ": "fa", "ㄼ": "fq", "ㄽ": "ft"}
_DOUBLES |= {"ㄾ": "fx", "ㄿ": "fv", "ㅀ": "fg", "ㅄ": "qt"}
# Unicode lists syllables by first consonant, in the order of these keys.
_INITIALS, _SYLLABLES_PER_INITIAL = "rRseEfaqQtTdwWczxvg", 588

# The keys of one syllable: a consonant, a vowel, and the consonants that no vowel follows.
_SYLLABLE = re.compile(
    "[rRseEfaqQtTdwWczxvg](?:h[kol]?|n[jpl]?|ml?|[koiOjpuPybl])(?:[rRsefaqtTdwczxvg](?![hnmkoiOjpuPybl])){0,2}"
)

_MAY_BE_KOREAN = re.compile(rf"(?:{_SYLLABLE.pattern}|[^a-zA-Z])*").fullmatch
_IS_NOT_RUSSIAN = re.compile(r"[^аеёиоуыэюя ]{5}|[аеёиоуыэюя]{3}|\b[ыьъ]").search

# Shift changes only seven keys.
_TO_KOREAN = str.maketrans(_KOREAN_KEYS.upper() + _KOREAN_KEYS, _KOREAN * 2)
_KEYS = dict(zip(_KOREAN, _KOREAN_KEYS, strict=True)) | _DOUBLES


class _ToKeys(dict[int, str]):
    """A table for `str.translate`. Syllables are added as they are met."""

    def __missing__(self, code: int) -> str:
        if not (0xAC00 <= code <= 0xD7A3 or 0x1100 <= code <= 0x11FF):
            return chr(code)
        keys = self[code] = "".join(map(_keys_of_jamo, unicodedata.normalize("NFD", chr(code))))
        return keys


def _keys_of_jamo(jamo: str) -> str:
    try:
        return _KEYS[unicodedata.lookup(f"HANGUL LETTER {unicodedata.name(jamo).rpartition(' ')[2]}")]
    except KeyError:  # an archaic one, which no keyboard has
        return jamo


_TO_KEYS = _ToKeys({code: chr(code) for code in range(128)} | str.maketrans(_KEYS))


def script_bit(letter: str) -> int:
    """One of 64, shared by the letters of a block of Unicode."""
    return 1 << (ord(letter) >> 7) % 64


def as_latin(query: str) -> list[str]:
    """The US keys that type a query, under each layout that has all its letters."""
    plain = query.lower()
    readings = [korean_keys(query)]
    for letters, table, _ in _tables():
        if not letters.isdisjoint(plain):
            readings += [text.translate(table) for text in (plain.replace(_LAM_ALEF, "ﻻ"), plain)]
    return [reading for reading in dict.fromkeys(readings) if reading.isascii() and reading != query]


def in_scripts(keys: str, scripts: int) -> list[str]:
    """What US keys type in the scripts with these bits. Korean comes as loose letters."""
    readings = [keys.translate(table) for _, _, table in _tables() if scripts & script_bit(table[ord("k")])]
    readings += [keys.translate(_TO_KOREAN)] if scripts & script_bit("ㄱ") else []
    readings += [kana(keys)] if scripts & script_bit("あ") else []
    return [reading for reading in dict.fromkeys(readings) if reading and reading != keys]


def likely_words(keys: str) -> list[str]:
    """The Korean or Russian that US keys type, if it has the shape of that language's words."""
    words, russian = [], keys.translate(_tables()[0][2])
    if _MAY_BE_KOREAN(keys):
        korean = _SYLLABLE.sub(lambda match: _syllables_from(match[0][0]).get(match[0], match[0]), keys)
        words += [] if re.search("[a-zA-Z]", korean) else [korean]
    if russian.replace(" ", "").isalpha() and not _IS_NOT_RUSSIAN(russian):
        words.append(russian)
    return words


def korean_keys(text: str) -> str:
    return text.translate(_TO_KEYS)


@cache
def _tables() -> list[tuple[frozenset[str], dict[int, str], dict[int, str]]]:
    """For each layout: its own letters, and tables to the US keys and from them."""
    tables = []
    for row in _LAYOUTS.values():
        typed = dict(zip(_US + _US_SHIFTED, row if len(row) > len(_US) else row + row.upper(), strict=False))
        keys = {
            letter: key
            for key, letter in reversed(typed.items())
            if not (letter.isascii() and key in _US_SHIFTED)
        }
        own = frozenset(letter for letter in row if not letter.isascii())
        tables.append((own, str.maketrans(keys), str.maketrans(typed)))
    return tables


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
