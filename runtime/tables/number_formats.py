"""What a spreadsheet's format code, such as `00000`, `0%` or `mmm yyyy`, makes of a number."""

import math
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from runtime.tables.numbers import Numeral

# Codes that a file names by number alone. Dates that follow the reader's country are written year first.
BUILT_IN = {
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((20, 32, 34), "h:mm"),
    **dict.fromkeys((21, 33, 35), "h:mm:ss"),
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00;(#,##0.00)"),
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    48: "##0.0E+0",
    12: "# ?/?",
    13: "# ??/??",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    22: "yyyy-mm-dd h:mm",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
}
MAX_CODE_CHARACTERS = 255
TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE)
DATE_PART = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)]", re.IGNORECASE)
CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+\.?\d*)]")
COMPARISONS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
DIGITS = ("0", "#", "?")
SECONDS = {"h": 3600, "m": 60, "s": 1}
EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)


class NumberFormat:
    """A code has up to three sections: for positive numbers, negative ones and zero, or as each says."""

    def __init__(self, code: str, is_1904: bool = False) -> None:
        self._sections: list[list[str]] = [[]]
        for token in TOKEN.findall(code[:MAX_CODE_CHARACTERS] or "General"):
            if token == ";":
                self._sections.append([])
            else:
                self._sections[-1].append(token)
        self._sections = [tokens for tokens in self._sections[:3] if "@" not in tokens] or [["General"]]
        self._conditions = [CONDITION.search("".join(tokens)) for tokens in self._sections]
        self._are_dates = [any(map(DATE_PART.fullmatch, tokens)) for tokens in self._sections]
        self._is_1904 = is_1904

    def show(self, value: float) -> Numeral:
        if not math.isfinite(value):
            raise ValueError(f"a cell holds {value}")
        at = self._section_for(value)
        tokens = self._sections[at]
        if self._are_dates[at]:
            text = _date(tokens, value, self._is_1904) if 0 <= value < 2_900_000 else _general(value)
        else:
            has_sign = value < 0 and (at == 0 or any(self._conditions))
            text = "-" * has_sign + _number(tokens, abs(value)).strip()
        shown = Numeral(text or _general(value))  # a format that hides a number does not remove it
        shown.value = value
        return shown

    def _section_for(self, value: float) -> int:
        if not any(self._conditions):
            at = 0 if value > 0 else 1 if value < 0 else 2
            return at if at < len(self._sections) else 0
        for at, condition in enumerate(self._conditions):
            if not condition or any(COMPARISONS[sign](value, float(condition[2])) for sign in condition[1]):
                return at
        return 0


def _general(value: float) -> str:
    """A sheet keeps 15 digits, so 0.1 + 0.2 shows as 0.3. A long whole number may be an id, and stays."""
    return str(int(value)) if value.is_integer() and value < 1e21 else f"{value:.15g}"


def _literal(token: str) -> str:
    """Quoted text, an escaped character or a currency. Colours, conditions and padding show nothing."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return token if len(token) == 1 else {'"': token[1:-1], "\\": token[1]}.get(token[0], "")


def _number(tokens: list[str], value: float) -> str:
    if not any(token in DIGITS for token in tokens):
        return "".join(_general(value) if each.lower() == "general" else _literal(each) for each in tokens)
    if "/" in tokens and (fraction := re.search(r"([0#?]\W*? )?[0#?]+/([0#?]+|\d+)", "".join(tokens))):
        return _fraction(value, fraction[2], is_mixed=bool(fraction[1]))
    number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))
    for at, token in enumerate(tokens):
        if token.lower() in ("e+", "e-"):
            step = max(sum(each in DIGITS for each in _around_point(tokens[:at])[0]), 1)
            power = number.adjusted() // step * step if number else 0
            sign = "-" if power < 0 else token[1].strip("-")
            exponent = _fixed(tokens[at + 1 :], Decimal(abs(power)))
            return _fixed(tokens[:at], number.scaleb(-power)) + token[0] + sign + exponent
    return _fixed(tokens, number)


def _around_point(tokens: list[str]) -> tuple[list[str], list[str]]:
    point = tokens.index(".") if "." in tokens else len(tokens)
    return tokens[:point], tokens[point:]


def _fixed(tokens: list[str], number: Decimal) -> str:
    """Digits fill their places outwards from the point. A comma groups them, or after them means 1000s."""
    shape = "".join(token if token in (*DIGITS, ",", ".") else " " for token in tokens)
    thousands = sum(map(len, re.findall(r"(?<=[0#?]),++(?![0#?])", shape)))
    before, after = _around_point([token for token in tokens if token != ","])
    places = [token for token in after if token in DIGITS]
    rounded = EXACT.quantize(number.scaleb(-3 * thousands), Decimal(1).scaleb(-len(places)))
    whole, _, decimals = f"{rounded:f}".partition(".")
    slots = "".join(token for token in before if token in DIGITS)
    digits = list(whole.lstrip("0").zfill(len(slots.lstrip("#?"))))
    if re.search(r"[0#?],[0#?]", shape):
        digits[-4::-3] = [f"{digit}," for digit in digits[-4::-3]]
    # The first place takes every digit that the others leave.
    spare = max(len(digits) - len(slots) + 1, 0)
    fill = [""] * (len(slots) - len(digits) - 1 + spare) + ["".join(digits[:spare]), *digits[spare:]]
    fill += decimals.rstrip("0").ljust(len("".join(places).rstrip("#?")), "0")
    filling = iter(fill)
    pieces = before + ["#"] * (not slots) + after
    return "".join(next(filling, "") if token in DIGITS else _literal(token) for token in pieces)


def _fraction(value: float, denominator: str, *, is_mixed: bool) -> str:
    if denominator[0] in DIGITS:
        top, bottom = Fraction(value).limit_denominator(10 ** len(denominator) - 1).as_integer_ratio()
    else:
        top, bottom = round(Fraction(value) * int(denominator)), int(denominator)
    whole, top = divmod(top, bottom) if is_mixed else (0, top)
    return f"{whole or ''} {top}/{bottom}" if top else str(whole)


def _date(tokens: list[str], days: float, is_1904: bool) -> str:
    # Spreadsheets count a 29 February 1900, which never was.
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30 + (days < 60))
    decimals = tokens.count("0")
    seconds = round(days * 86_400, min(decimals, 3))
    moment = epoch + timedelta(seconds=seconds)
    names = [token.lower() for token in tokens]
    hour = (moment.hour - 1) % 12 + 1 if "am/pm" in names else moment.hour
    units = "".join(name.strip("[")[0] if DATE_PART.fullmatch(name) else " " for name in names)
    fraction = iter(f"{moment.microsecond:06}")
    named = {"mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A", "am/pm": "%p", "yy": "%y", "y": "%y"}
    pieces = []
    for at, (name, unit) in enumerate(zip(names, units, strict=True)):
        is_minute = units[:at].strip().endswith("h") or units[at + 1 :].strip().startswith("s")
        month = moment.minute if is_minute else moment.month
        if name in named:
            pieces.append(moment.strftime(named[name]))
        elif unit == " ":
            pieces.append(next(fraction, "0") if name == "0" else _literal(tokens[at]))
        elif name.startswith("["):
            pieces.append(f"{int(seconds // SECONDS[unit]):0{len(name) - 2}}")
        else:
            number = {"y": moment.year, "m": month, "d": moment.day, "h": hour, "s": moment.second}[unit]
            pieces.append(f"{number:0{min(len(name), 2)}}")
    return "".join(pieces)
