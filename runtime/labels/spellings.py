"""Other ways to write a name or to type a query, and the part of a path that is its file's name."""

import re
import unicodedata
from itertools import pairwise

from runtime.text.han import pinyin
from runtime.text.layouts import other_layouts

SWAPS = {"&": " and ", "and": "&", "ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "\u0308": "e"}
NUMERALS = {"i": 1, "v": 5, "x": 10, "l": 50}
RESPELT = re.compile(
    r"[&äöüøåÄÖÜØÅⅠ-Ⅻ]|\u0308(?<=[aouAOU].)|(?<= )(?:[Aa]nd(?= )|"
    r"(?=[IVX]|L[IVX]|[ivx]{2})(?ai:(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3}))(?![\w'’-]))"
)
# Quicker than RESPELT to rule a text out.
MAY_BE_RESPELT = re.compile(r"[^\0-%'-\x7f]| (?:[Aa]nd |[IVXLivx]+\b)").search
HAN, KANA = re.compile("[\u4e00-\u9fff]"), re.compile("[ぁ-ヺ]")
# The keys of a syllable that a Japanese input method has not yet turned into kana.
PENDING_KEYS = re.compile(r"(?<=[ぁ-ー\u4e00-\u9fff])[b-df-hj-np-tv-zｂ-ｄｆ-ｈｊ-ｎｐ-ｔｖ-ｚ]{1,3}\Z")


def respelt(name: str) -> str:
    """As people may also type it, or "": `Öl & Gas II` is `oel and Gas 2`, and `设置` is `SheZhi`."""
    if not MAY_BE_RESPELT(name):
        return ""
    text = "".join(_respelt_parts(name)) if HAN.search(name) else RESPELT.sub(_swap, name)
    return "" if text == name else text


def original_spans(name: str, spans: tuple[tuple[int, int], ...]) -> tuple[tuple[int, int], ...]:
    """From ranges of `respelt(name)` to ranges of `name`."""
    found: list[tuple[int, int]] = []
    start, is_marked = 0, False
    for place, part in enumerate(_respelt_parts(name)):
        if part:
            is_marked = any(first < start + len(part) and start < stop for first, stop in spans)
        if is_marked:
            found.append((found.pop()[0] if found and found[-1][1] == place else place, place + 1))
        start += len(part)
    return tuple(found)


def retypings(query: str, with_layouts: bool) -> list[str]:
    """What a query may stand for, if no name has it as typed."""
    others = [RESPELT.sub(_swap, query)] if MAY_BE_RESPELT(query) else []
    if not query.isascii():
        others.append(PENDING_KEYS.sub("", query))
    return [other for other in others if other != query] + (other_layouts(query) if with_layouts else [])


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
    written = match[0].lower()
    if not written or written in SWAPS:
        return SWAPS.get(written, "")
    values = [NUMERALS[letter] for letter in unicodedata.normalize("NFKC", written)]
    return str(sum(-value if value < after else value for value, after in pairwise([*values, 0])))
