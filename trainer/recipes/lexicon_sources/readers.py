"""Turns the files of each source into messages. Those with the same key translate each other."""

import json
import re
from collections.abc import Callable, Iterator

from trainer.lexicon.reading import flattened
from trainer.recipes.label_sources.readers import gettext_messages, pak_strings

Messages = Iterator[tuple[object, str, str]]  # key, locale, text
Reader = Callable[[bytes, str, str], Messages]  # of a file's content, locale and folder

LOCALE = r"(?:de|es|fr|ja|ko|ru|zh)(?:[-_](?i:de|es|fr|jp|kr|ru|cn|hans|hans_cn|tw))?"
_JS_STRING = r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')"""


def _gettext(content: bytes, locale: str, folder: str) -> Messages:
    for english, text in gettext_messages(content):
        key = ("gettext", english, text)
        yield from ((key, "en", english), (key, locale, text))


def _locale_file(content: bytes, locale: str, folder: str) -> Messages:
    return (((folder, key), locale, text) for key, text in flattened(json.loads(content)))


def _editor(content: bytes, locale: str, folder: str) -> Messages:
    """English stands in numbered `localize` calls, and each translation in an array, an item to a line."""
    if locale == "en":
        for number, double, single in re.findall(rf"localize2?\(\s*(\d+),\s*{_JS_STRING}", content.decode()):
            yield ("editor", int(number)), locale, double or single
    else:
        for number, line in enumerate(content.decode().split("\n")[1:]):
            if text := re.match(rf"\t{_JS_STRING}", line):
                yield ("editor", number), locale, text[1] or ""


def _compiler(content: bytes, locale: str, folder: str) -> Messages:
    if locale == "en":
        found = re.findall(r'diag\(\d+, [^,]+, "(\w+)", "((?:[^"\\]|\\.)*)"', content.decode())
    else:
        found = json.loads(content).items()
    return ((("compiler", key), locale, text) for key, text in found)


def _browser(content: bytes, locale: str, folder: str) -> Messages:
    return ((("browser", number), locale, text) for number, text in pak_strings(content))


def _emoji(content: bytes, locale: str, folder: str) -> Messages:
    """Each symbol's name, and its keywords as one more text."""
    for symbol, attributes, text in re.findall(r'<annotation cp="(.+?)"(.*?)>(.+?)<', content.decode()):
        yield ("emoji", symbol, "tts" in attributes), locale, text


GETTEXT: tuple[str, Reader] = (rf"/{LOCALE}/LC_MESSAGES/[^/]+\.mo", _gettext)

# By the start of a package's name: which of its files to read, and how. Others hold gettext catalogs.
READERS: dict[str, tuple[str, Reader]] = {
    "@codingame/monaco-vscode-api": (r"/vscode/src/.*\.js", _editor),
    "@codingame/monaco-vscode-language-pack": (r"/main\.i18n\.json\.js", _editor),
    "typescript": (rf"/lib/_tsc\.js|/{LOCALE}/diagnosticMessages\.generated\.json", _compiler),
    "home": (rf"/translations/(?:[\w-]+/)?(?:en|{LOCALE})(?:-[0-9a-f]{{32}})?\.json", _locale_file),
    "chromium": (rf"/locales/(?:en-US|{LOCALE})\.pak", _browser),
    "unicode-cldr-core": (rf"/annotations/(?:en|{LOCALE})\.xml", _emoji),
}
