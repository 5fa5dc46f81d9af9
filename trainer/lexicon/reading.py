"""An app's translations: gettext catalogs, JSON locale files beside their English one, and tables."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polib

from formats.errors import InputError
from formats.files import read_capped
from runtime.tables import MAX_FILE_BYTES, TableOptions, decode, read_json, read_rows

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
_LOCALE = re.compile(r"(?:^|[._-])([a-z]{2})(?:[-_][A-Za-z]{2,4})?$")


class Translations(NamedTuple):
    """Texts beside their English, and their language if the file names it."""

    language: str | None
    messages: list[tuple[str, str]]


def read_translations(paths: Sequence[Path], options: TableOptions) -> list[Translations]:
    documents = {path: read_json(path) for path in paths if path.suffix.lower() in (".json", ".arb")}
    locales = {path: dict(flattened(tree)) for path, tree in documents.items() if isinstance(tree, dict)}
    english = [path for path in locales if _language_in(path) == "en"]
    if english and len(english) == len(locales):
        raise InputError(f"{english[0]} is an English locale file; name its translation too, such as ko.json")
    found = []
    for path in paths:
        if path in english:
            continue
        if path in locales:
            partner = _partner(path, english)
            source = locales[partner]
            messages = [(text, source[key]) for key, text in locales[path].items() if key in source]
            found.append(
                Translations(_language_in(path.parent if path.name == partner.name else path), messages)
            )
        elif path.suffix.lower() == ".po":
            found.append(_catalog(path, options.encoding))
        else:
            rows = read_rows(path, COLUMNS, options=options)
            found.append(Translations(None, [(row.text("text"), row.text("english")) for row in rows]))
        if not any(text and source and text != source for text, source in found[-1].messages):
            raise InputError(f"{path} holds no translated text that has an English original")
    return list(map(_english_second, found))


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
    text = decode(read_capped(path, MAX_FILE_BYTES), str(path), encoding)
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
            (form, entry.msgid_plural if number else entry.msgid) for number, form in enumerate(forms)
        ]
    named = re.match(r"[a-z]{2,3}(?![a-z])", catalog.metadata.get("Language", ""))
    return Translations(named[0] if named else _language_in(path), messages)


def _language_in(path: Path) -> str | None:
    """As in ko.json, app_pt-BR.arb, ko/common.json or ko/LC_MESSAGES/app.po."""
    folders = [name for name in path.parent.parts if name != "LC_MESSAGES"]
    names = [path.stem.lower().replace("english", "en"), *folders[-1:]]
    codes = [found[1] for name in names if (found := _LOCALE.search(name))]
    return "en" if "en" in codes else next(iter(codes), None)


def _partner(path: Path, english: list[Path]) -> Path:
    partners = english if len(english) == 1 else [other for other in english if other.name == path.name]
    if len(partners) != 1:
        raise InputError(
            f"{path} needs one English locale file beside it; name it too, as en.json or en/{path.name}"
        )
    return partners[0]
