"""Numbers that are written as text, with either decimal mark and any mark between thousands."""

import re
from collections.abc import Iterable

GROUPED_DIGITS = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[,. \xa0\u202f'’_])\d{3}((?P=mark)\d{3})*(?![\deE])")
DECIMAL = re.compile(r"[+-]?(\d{1,30}([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")


class Numeral(str):
    """A number as its sheet shows it, such as 50%, and its exact value."""

    value: float


def readings(text: str, whole: bool) -> dict[str, float]:
    """The text's value under each decimal mark that it allows. 1,250 has two values, and 0,750 has one.

    :param whole: it should be a whole number, which leaves 1,250 with one value too.
    """
    found = {}
    grouped = GROUPED_DIGITS.match(text)
    for mark, other in (".,", ",."):
        digits = text
        if grouped and grouped["mark"] != mark:
            digits = grouped[0].replace(grouped["mark"], "") + text[grouped.end() :]
        if other not in digits and DECIMAL.fullmatch(digits):
            found[mark] = float(digits.replace(",", "."))
    integers = {mark: value for mark, value in found.items() if value.is_integer()}
    return integers if whole and integers else found


def decimal_marks(texts: Iterable[str], whole: bool) -> set[str]:
    """The marks that some of these numbers cannot do without."""
    return {mark for text in texts if len(found := readings(text, whole)) == 1 for mark in found}
