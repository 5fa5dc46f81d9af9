"""The language that a name such as `ui_ko`, `app_zh_Hant_TW` or `Korean` ends with."""

import re
from functools import cache

from babel import Locale, localedata
from babel.core import get_global

_TAG = re.compile(
    r"([a-z]+)(?:[_-](?P<script>[a-z]{4}))?(?:[_-]r?(?P<region>[a-z]{2}|\d{3}))?(?:@\w+)?", re.IGNORECASE
)


def split_locale(name: str) -> tuple[str, str | None]:
    """What stands before the name's locale, and the locale's language. The longest locale wins."""
    for word in re.finditer(r"(?<![^._ -])[A-Za-z]", name):
        tag = _TAG.fullmatch(name, word.start())
        if tag and (language := _languages().get(tag[1].lower())) and _fits(language, tag):
            return name[: word.start()], language
    return name, None


@cache
def _languages() -> dict[str, str]:
    """By code and English name. Most codes of three letters are also words, so they need a CLDR locale."""
    names = {str(code): str(name) for code, name in Locale("en").languages.items()}
    codes = [code for code in names if len(code) == 2 or (len(code) == 3 and localedata.exists(code))]
    return {names[code].lower(): code for code in codes if len(code) == 2} | {code: code for code in codes}


def _fits(language: str, tag: re.Match[str]) -> bool:
    """`pt_br` is Brazil's Portuguese, but `my_de` is German and not Germany's Burmese."""
    script, region = tag["script"], tag["region"]
    if script and script.title() not in Locale("en").scripts:
        return False
    if not region or not region.islower():
        return True
    spoken = get_global("territory_languages").get(region.upper(), {})
    return any(each.partition("_")[0] == language for each in spoken)
