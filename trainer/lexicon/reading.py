"""An app's translations: gettext catalogs, JSON locale files beside their English one, and tables."""

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polib

from formats.errors import InputError
from formats.files import read_capped
from runtime.tables import MAX_FILE_BYTES, TableOptions, decode, read_json, read_rows
from trainer.lexicon.locales import split_locale
from trainer.lexicon.messages import without_mnemonics, wordings

# Language codes and names, as a table's heading may give them.
LANGUAGE_HEADINGS = (
    *("ar", "de", "es", "fr", "hi", "it", "ja", "ko", "nl", "pl", "pt", "ru", "th", "tr", "uk", "vi", "zh"),
    *("chinese", "french", "german", "italian", "japanese", "korean", "portuguese", "russian", "spanish"),
    *("한국어", "日本語", "中文", "deutsch", "español", "français", "русский"),
)
COLUMNS = {
    "text": ("term", "jargon", "word", "translation", "target", "msgstr", *LANGUAGE_HEADINGS),
    "english": ("en", "en-us", "meaning", "source", "msgid", "영어", "英語", "英文"),
}
_CHARSET = re.compile(rb'^(?:msgstr )?\s*".*?Content-Type:[^"\\]*charset=(?!CHARSET)([\w.:-]+)', re.I | re.M)
# Text to gettext, but line ends to polib.
_OTHER_LINE_ENDS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")


class Translations(NamedTuple):
    """Texts beside their English, and their language if the file names it."""

    language: str | None
    messages: list[tuple[str, str]]


def read_translations(paths: Sequence[Path], options: TableOptions) -> list[Translations]:
    documents = {path: read_json(path) for path in paths if path.suffix.lower() in (".json", ".arb")}
    locales = {path: tree for path, tree in documents.items() if isinstance(tree, dict)}
    english = [path for path in locales if (_declared(locales[path]) or _language_in(path)) == "en"]
    if english and len(english) == len(locales):
        raise InputError(f"{english[0]} is an English locale file; name its translation too, such as ko.json")
    found = []
    for path in paths:
        if path in english:
            continue
        if path in locales:
            language, messages = _locale_file(path, _partner(path, english), locales)
        elif path.suffix.lower() == ".po":
            language, messages = _catalog(path, options.encoding)
        else:
            language, messages = _table(path, options)
        if not any(text and source and text != source for text, source in messages):
            raise InputError(f"{path} holds no translated text that has an English original")
        found.append(Translations(language, [pair for message in messages for pair in wordings(*message)]))
    return list(map(_english_second, found))


def _locale_file(path: Path, partner: Path, locales: Mapping[Path, dict[str, Any]]) -> Translations:
    # An ARB file's keys that start with @ hold notes for translators.
    texts, source = (
        {key: text for key, text in flattened(locales[each]) if not key.startswith(".@")}
        for each in (path, partner)
    )
    messages = [without_mnemonics(text, source[key]) for key, text in texts.items() if key in source]
    named = _language_in(path.parent / "_" if path.name == partner.name else path)
    return Translations(_declared(locales[path]) or named, messages)


def _table(path: Path, options: TableOptions) -> Translations:
    pairs = [(row.text("text"), row.text("english")) for row in read_rows(path, COLUMNS, options=options)]
    # In a glossary, an underscore on one side alone is part of a term, such as user_id.
    return Translations(
        None, [without_mnemonics(*pair) if all("_" in side for side in pair) else pair for pair in pairs]
    )


def _english_second(found: Translations) -> Translations:
    """An app that is written in another language has that for its source, and English for a translation."""
    ours, theirs = (sum(text.isascii() for text in side) for side in zip(*found.messages, strict=True))
    is_reversed = found.language == "en" or ours > len(found.messages) / 2 > theirs
    return Translations(None, [(text, source) for source, text in found.messages]) if is_reversed else found


def flattened(tree: object) -> Iterator[tuple[str, str]]:
    """Each text of a locale file, by its dotted key."""
    pending = [("", tree)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, str):
            yield key, value
        elif isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            pending += reversed([(f"{key}.{name}", item) for name, item in items])


def _catalog(path: Path, encoding: str | None) -> Translations:
    """Its translated entries: not the fuzzy or obsolete ones."""
    content = read_capped(path, MAX_FILE_BYTES)
    text = _OTHER_LINE_ENDS.sub(" ", _decoded(content, path, encoding))
    try:
        catalog = polib.pofile(f"\n{text}", encoding="utf-8")  # so that it is never taken for a file's name
    except (OSError, ValueError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise InputError(
            f"{path} is not a gettext catalog" + (f": see line {int(line[1]) - 1}" if line else "")
        ) from None
    messages = []
    for entry in catalog.translated_entries():
        forms = [entry.msgstr_plural[number] for number in sorted(entry.msgstr_plural)] or [entry.msgstr]
        messages += [
            without_mnemonics(form, entry.msgid_plural if number else entry.msgid)
            for number, form in enumerate(forms)
        ]
    named = re.match(r"[a-z]{2,3}(?![a-z])", catalog.metadata.get("Language", ""))
    return Translations(named[0] if named else _language_in(path), messages)


def _decoded(content: bytes, path: Path, encoding: str | None) -> str:
    """A catalog's header names its encoding, unless an editor has since marked the file as Unicode."""
    declared = None if content.startswith(codecs.BOM_UTF8) else _CHARSET.search(content)
    if not declared:
        return decode(content, str(path), encoding)
    try:
        return content.decode(declared[1].decode())
    except (LookupError, UnicodeError):
        if encoding:
            return decode(content, str(path), encoding)
        raise InputError(
            f"{path} is not {declared[1].decode()} text, as its header says; correct the header's charset"
        ) from None


def _declared(tree: dict[str, Any]) -> str | None:
    return split_locale(str(tree.get("@@locale", "")))[1]


def _language_in(path: Path) -> str | None:
    """As in ko.json, app_pt-BR.arb, ko/common.json or ko/LC_MESSAGES/app.po."""
    folders = [name for name in path.parent.parts if name != "LC_MESSAGES"]
    codes = [code for name in (path.stem, *folders[-1:]) if (code := split_locale(name)[1])]
    return "en" if "en" in codes else next(iter(codes), None)


def _partner(path: Path, english: list[Path]) -> Path:
    """The English file whose path is most like this one's, locales apart."""

    def likeness(other: Path) -> tuple[bool, bool]:
        ours, theirs = (
            [split_locale(name)[0] for name in each.with_suffix("").parts] for each in (path, other)
        )
        return ours[-1] == theirs[-1], ours == theirs

    best = max(map(likeness, english), default=None)
    partners = [other for other in english if likeness(other) == best]
    if len(partners) > 1:
        partners = [other for other in partners if other.name == path.name]
    if len(partners) != 1 or (len(english) > 1 and not likeness(partners[0])[0]):
        raise InputError(
            f"{path} needs one English locale file beside it; name it too, as en.json or en/{path.name}"
        )
    return partners[0]
