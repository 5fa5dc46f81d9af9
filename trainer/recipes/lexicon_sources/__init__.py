"""The translations that the bundled lexicon learns from, out of permissively licensed packages."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import zstandard

from trainer.recipes.code_sources import packages
from trainer.recipes.label_sources import licensed_files
from trainer.recipes.lexicon_sources.readers import GETTEXT, LOCALE, READERS

PINS = Path(__file__).with_name("pins.toml")
LANGUAGES = ("de", "es", "fr", "ja", "ko", "ru", "zh")


class Sources:
    """The pinned packages, fetched into `cache`."""

    def __init__(self, cache: Path) -> None:
        fetched = packages.fetch(packages.pinned(PINS), cache)
        self._archives = {package.name: archive for package, archive in fetched.items()}

    def translations(self, folder: Path) -> dict[str, list[tuple[str, str]]]:
        """For each language, its texts beside their English: the packages', and those in `folder`."""
        messages: defaultdict[object, dict[str, str]] = defaultdict(dict)
        for name in self._archives:
            pattern, reader = next((how for start, how in READERS.items() if name.startswith(start)), GETTEXT)
            for path, content in self.files(name, pattern):
                for key, locale, text in reader(content, _locale(f"{name}/{path}"), path.rpartition("/")[0]):
                    messages[key][locale] = text
        pairs = {language: list(_rows(folder / f"{language}.jsonl.zst")) for language in LANGUAGES}
        for texts in messages.values():
            if english := texts.pop("en", None):
                for locale, text in texts.items():
                    pairs[locale[:2]].append((text, english))
        return pairs

    def files(self, name: str, pattern: str) -> list[tuple[str, bytes]]:
        return licensed_files(name, self._archives[name], pattern)


def _locale(path: str) -> str:
    found = re.search(rf"(?:/|pack-)({LOCALE})(?:[/.]|-[0-9a-f]{{32}})", path)
    return found[1] if found else "en"


def _rows(path: Path) -> Iterator[tuple[str, str]]:
    with zstandard.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            yield row["text"], row["english"]
