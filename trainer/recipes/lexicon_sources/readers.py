"""Turns the files of each source into messages. Those with the same key translate each other."""

import json
import re
import struct
from collections.abc import Callable, Iterator
from itertools import pairwise

import polib

from trainer.lexicon.reading import flattened

Messages = Iterator[tuple[object, str, str]]  # key, locale, text
Reader = Callable[[bytes, str, str], Messages]  # of a file's content, locale and folder

LOCALE = r"(?:de|es|fr|ja|ko|ru|zh)(?:[-_](?i:de|es|fr|jp|kr|ru|cn|hans|hans_cn|tw))?"
_JS_STRING = r"""(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')"""
_PAK_HEADER = struct.Struct("<IIHH")
_PAK_ENTRY = struct.Struct("<HI")


def _gettext(content: bytes, locale: str, folder: str) -> Messages:
    for entry in polib.mofile(content):  # type: ignore[call-overload]
        key = ("gettext", entry.msgid, entry.msgstr)
        yield from ((key, "en", entry.msgid), (key, locale, entry.msgstr))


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
    """A version 5 resource pack: a table of ids and offsets, one more than its strings, then the strings."""
    count = _PAK_HEADER.unpack_from(content)[2] + 1
    table = content[_PAK_HEADER.size : _PAK_HEADER.size + count * _PAK_ENTRY.size]
    for (number, start), (_, end) in pairwise(_PAK_ENTRY.iter_unpack(table)):
        text = content[start:end].decode(errors="replace")
        if not re.search("[{\ufffd]", text):  # plural rules and packed resources
            yield ("browser", number), locale, text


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
