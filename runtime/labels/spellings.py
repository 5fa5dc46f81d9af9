"""Other ways to write a name or to type a query, and the part of a path that is its file's name."""

import re
import string
import unicodedata
from itertools import pairwise, product

from runtime.labels.characters import AS_MARKS
from runtime.text.han import pinyin
from runtime.text.layouts import as_latin, in_scripts
from runtime.text.romanisation import LATIN

# fmt: off
PLURALS = (  # the endings of a singular and its plural
    ("", "s"), ("s", "ses"), ("x", "xes"), ("z", "zes"), ("h", "hes"), ("o", "oes"), ("y", "ies"),
    ("f", "ves"), ("fe", "ves"), ("man", "men"), ("child", "children"), ("person", "people"),
)
ONES = (
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
ORDINALS = {1: "first", 2: "second", 3: "third", 5: "fifth", 8: "eighth", 9: "ninth", 12: "twelfth"}
# fmt: on
MIN_SINGULAR = 3  # letters
NUMBERS = {
    word: value
    for value, cardinal in zip([*range(1, 20), *range(20, 100, 10)], ONES + TENS, strict=True)
    for word in (cardinal, ORDINALS.get(value) or cardinal.replace("ty", "tie") + "th")
}
SWAPS = {"&": " and ", "and": "&", "ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "\u0308": "e"}
NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50}

MARK = r"[!-/:-@\[-`{-~]"
MARKS = (  # punctuation that is part of a name
    rf"(?<=[(\[{{]){MARK}{{1,8}}(?=[)\]}}])"  # in brackets: (??)
    rf"|(?<!\S)(?:{MARK}{{2,8}}(?<![)\]}}])|[?*=!~^<])(?!\S)"  # standing alone: <=>
    rf"|(?<![^\s(])[:;<=!*~^\\-]{MARK}{{0,3}}(?:(?=\w)|(?<=[()]))"  # before a word or a mouth: :P, --force
)
_UNITS = "|".join(word for word, value in NUMBERS.items() if value < 10)
SPELLINGS = {  # `_swap` says what each kind becomes
    "marks": MARKS,
    "swap": r"[&äöüøåÄÖÜØÅ]|\u0308(?<=[aouAOU].)|(?<= )[Aa]nd(?= )",
    "sound": r"(?i:ο[υύ])|[Ά-ώЀ-ґ]",
    "roman": r"[Ⅰ-Ⅻ]|(?<= )(?=[IVX]|L[IVX]|[ivx]{2})(?ai:(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3}))(?![\w'’-])",
    "number": rf"\b(?=[efnostEFNOST])(?ai:(?:{'|'.join(TENS)})[ -](?:{_UNITS})|{'|'.join(NUMBERS)})\b",
    "suffix": r"(?<=\d)(?:(?ai:st|nd|rd|th)|[ºª])\b",
    "thousands": r"(?<![\d.,])[1-9]\d{0,2}(?:[,.']\d{3})+(?![.,]?\d)",
    "phone": r"(?<![\d.,])(?=(?:[ ()-]{0,2}\d){7})\d+(?:[ ()-]{1,2}\d+)+",
}
_KINDS = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in SPELLINGS.items())
# Each starts by ruling out most places, at which its alternatives are then not tried.
RESPELT = re.compile(rf"(?!(?<=[A-Za-z])[A-Za-z]| )(?:{_KINDS})")
HAS_MARKS = re.compile(rf"(?={MARK})(?:{MARKS})").search
IS_ALL_MARKS = re.compile(rf"\s*{MARK}+\s*").fullmatch
# Quicker than RESPELT to rule a text out: its words, and anything else that may begin one of SPELLINGS.
_ROMAN = product(("", "l", "xl"), ("", "x", "xx", "xxx"), ("", "v", "iv", "ix"), ("", "i", "ii", "iii"))
RESPELT_WORDS = frozenset([*NUMBERS, "and", *map("".join, _ROMAN)])
_TO_SPACES = str.maketrans(dict.fromkeys(string.punctuation, " "))
_HAS_SIGNS = re.compile(rf"[^\0-%'-\x7f]|\d(?:[ ,.'()-]{{1,2}}\d|[snrtSNRT])|[ (\[{{]{MARK}|^{MARK}").search
HAN, KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[ぁ-ヺ]")
# The keys of a syllable that a Japanese input method has not yet turned into kana.
PENDING_KEYS = re.compile(r"(?<=[ぁ-ー\u4e00-\u9fff])[b-df-hj-np-tv-zｂ-ｄｆ-ｈｊ-ｎｐ-ｔｖ-ｚ]{1,3}\Z")


def respelt(name: str) -> str:
    """As people may also type it, or "": `Öl & Gas II` is `oel and Gas 2`, and `设置` is `SheZhi`."""
    if not may_be_respelt(name):
        return ""
    text = "".join(_respelt_parts(name)) if HAN.search(name) else RESPELT.sub(_swap, name)
    return "" if text == name else text


def original_spans(name: str, spans: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
    """From ranges of `respelt(name)` to ranges of `name`."""
    found: list[tuple[int, int]] = []
    start, is_marked, marked = 0, False, {place for span in spans for place in range(*span)}
    for place, part in enumerate(_respelt_parts(name)):
        if part:
            is_marked = start in marked or (
                len(part) > 1 and not marked.isdisjoint(range(start, start + len(part)))
            )
        if is_marked:
            found.append((found.pop()[0] if found and found[-1][1] == place else place, place + 1))
        start += len(part)
    return tuple(found)


def may_be_respelt(text: str) -> bool:
    if text.isascii() and text.replace(" ", "").isalpha():
        return not RESPELT_WORDS.isdisjoint(text.lower().split())
    return bool(_HAS_SIGNS(text)) or not RESPELT_WORDS.isdisjoint(text.lower().translate(_TO_SPACES).split())


def with_marks(query: str) -> str:
    """The query as a respelt name has it, if it has punctuation that may be part of a name; or else ""."""
    if IS_ALL_MARKS(query):
        return query.translate(AS_MARKS)
    return RESPELT.sub(_swap, query) if HAS_MARKS(query) else ""


def retypings(query: str, scripts: int) -> list[str]:
    """What a query may stand for, if no name has it as typed. `scripts` are those whose layouts to try."""
    others = []
    if may_be_respelt(query):
        other = RESPELT.sub(_swap, query)
        others.append(f"{other} " if other[-1:].isdigit() > query[-1].isdigit() else other)  # "two" is not 20
    if not query.isascii():
        others += [PENDING_KEYS.sub("", query), *as_latin(query)]
    elif scripts:
        others += in_scripts(query, scripts)
    return [other for other in others if other != query]


def other_numbers(word: str) -> list[str]:
    """The singulars and plurals that an English word in lower case may have."""
    pairs = [(word, word.removesuffix(one) + many) for one, many in PLURALS if word.endswith(one)]
    pairs += [(word.removesuffix(many) + one, word) for one, many in PLURALS if word.endswith(many)]
    return [
        one if many == word else many
        for one, many in pairs
        if len(one) >= MIN_SINGULAR and not many.endswith("ss")
    ]


def file_stem(name: str) -> tuple[int, int]:
    """The range of a path that holds its file's name, without the extension. Of other text, all."""
    path = name.replace("\\", "/").rstrip("/")
    start = path.rfind("/") + 1
    dot = path.rfind(".", start + 1)
    has_extension = dot > 0 and path[dot + 1 :].isalnum() and not path[dot + 1 :].isdigit()
    is_title = path[:1].isalpha() and not path[:1].islower()  # as Play/Pause and 재생/정지 are
    is_plain = " " not in path and not is_title
    if " /" in path or "/ " in path or not (has_extension or is_plain or path.count("/") > 1):
        return 0, len(name)
    return start, dot if has_extension else len(name)


def _respelt_parts(name: str) -> list[str]:
    """One for each character. The first of several that change together stands for them all."""
    parts = list(name)
    if HAN.search(name) and not KANA.search(name):
        for place, (sound, following) in enumerate(pairwise([*pinyin(name), ""])):
            if sound:
                parts[place] = sound.title() + ("" if following else " ")
    for match in RESPELT.finditer(name):
        if match[0]:
            parts[match.start() : match.end()] = _swap(match), *[""] * (len(match[0]) - 1)
    return parts


def _swap(match: re.Match[str]) -> str:
    kind, written = match.lastgroup, match[0].lower()
    if kind == "marks":
        return written.translate(AS_MARKS)
    if kind == "swap":
        return SWAPS[written]
    if kind == "sound":
        return LATIN.get(written, written)
    if kind in ("thousands", "phone"):
        return "".join(filter(str.isdigit, written))
    if kind == "number":
        return str(sum(NUMBERS[word] for word in re.split("[ -]", written)))
    if kind == "suffix" or not written:
        return ""
    values = [NUMERALS[letter] for letter in unicodedata.normalize("NFKC", written)]
    return str(sum(-value if value < after else value for value, after in pairwise([*values, 0])))
