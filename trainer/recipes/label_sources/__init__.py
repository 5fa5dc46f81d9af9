"""The training text of the bundled label models, from permissively licensed packages."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from formats.errors import InputError
from trainer.data.beir import BeirFolder
from trainer.menu.examples import plain
from trainer.recipes.label_sources import wordnet
from trainer.recipes.label_sources.dictionary import SCOWL_FILES, Dictionary
from trainer.recipes.label_sources.readers import (
    GETTEXT_APPS,
    MANUALS,
    READERS,
    SourceText,
    gettext_messages,
    pak_strings,
    without_markup,
)
from trainer.recipes.sources import PinnedPackages, translated_rows

PINS = Path(__file__).with_name("pins.toml")
MAX_WORDS = 24
# Of one API, so that no single service's jargon prevails.
MAX_MEMBERS = 40_000
_TRANSLATED_TOPICS = {"android": "interface", "tldr": "program", "massive": "chat"}


class LabelSources(PinnedPackages):
    """The pinned packages, fetched into `cache`, and a folder of sentences beside their translations."""

    def __init__(self, translations: Path, cache: Path) -> None:
        self._translations = sorted(translations.glob("*.jsonl.zst"))
        if not self._translations:
            raise InputError(f"found no *.jsonl.zst in {translations}; name the folder of translations")
        super().__init__(PINS, cache)

    def entries(self, evaluation_sets: Path) -> list[SourceText]:
        """Every distinct entry, normalised, less what the BEIR folders in `evaluation_sets` judge."""
        return without_judged(self._read(), evaluation_sets)

    def dictionary(self) -> Dictionary:
        return Dictionary.read(self.files("scowl", SCOWL_FILES), self.files("wordnet-base", wordnet.FILES))

    def translations(self) -> dict[str, set[tuple[str, str]]]:
        """For each language, the interfaces' English strings beside their translations."""
        found: dict[str, set[tuple[str, str]]] = defaultdict(set)
        packs = {Path(path).stem: pack for path, pack in self.files("chromium-l10n", r"/[a-zA-Z-]+\.pak")}
        english = dict(pak_strings(packs["en-GB"]))
        for locale, pack in packs.items():
            found[locale.split("-")[0]] |= {(english.get(key, ""), text) for key, text in pak_strings(pack)}
        for name in GETTEXT_APPS:
            for path, catalog in self.files(name, r"/LC_MESSAGES/[^/]+\.mo"):
                language = Path(path).parents[1].name.split("_")[0]
                found[language].update(gettext_messages(catalog))
        return {
            language: {(plain(without_markup(ours)), plain(without_markup(theirs))) for ours, theirs in pairs}
            for language, pairs in found.items()
        }

    def _read(self) -> Iterator[SourceText]:
        for name in self._archives:
            pattern, reader = READERS.get(name, MANUALS)
            entries = [entry for _, content in self.files(name, pattern) for entry in reader(content)]
            yield from _sample(entries) if entries and entries[0].topic == "api" else entries
        for path in self._translations:
            for row in translated_rows(path):
                yield SourceText(_TRANSLATED_TOPICS[row["source"]], re.sub(r"[][]", "", row["english"]))


def without_judged(entries: Iterable[SourceText], evaluation_sets: Path) -> list[SourceText]:
    judged = _judged_pairs(evaluation_sets)
    phrases = {query for query, _ in judged if query.count(" ") > 1}
    kept: dict[SourceText, None] = {}
    for entry in entries:
        label, context = plain(entry.label), plain(entry.context)
        keywords = tuple(
            keyword
            for keyword in dict.fromkeys(map(plain, entry.keywords))
            if keyword not in ("", label) and keyword not in phrases and (keyword, label) not in judged
        )
        if label and label not in phrases and max(label.count(" "), context.count(" ")) < MAX_WORDS:
            kept[SourceText(entry.topic, label, context, keywords)] = None
    return list(kept)


def _sample(members: list[SourceText]) -> list[SourceText]:
    distinct = {member.context: member for member in members}.values()
    return sorted(distinct, key=lambda member: zlib.crc32(member.context.encode()))[:MAX_MEMBERS]


def _judged_pairs(evaluation_sets: Path) -> set[tuple[str, str]]:
    """Each query beside its answer, and a no-match query beside nothing."""
    folders = [BeirFolder(corpus.parent) for corpus in sorted(evaluation_sets.glob("*/corpus.jsonl"))]
    if not folders:
        raise InputError(f"found no */corpus.jsonl in {evaluation_sets}; name the folder of evaluation sets")
    return {
        (plain(query.text), plain(label))
        for folder in folders
        for split in ("dev", "test")
        for query in folder.queries(split)
        for label in [folder.documents[answer].title for answer in query.relevant] or [""]
    }
