"""The translations that the bundled lexicon learns from, out of permissively licensed packages."""

import re
from collections import defaultdict
from pathlib import Path

from trainer.recipes.lexicon_sources.readers import GETTEXT, LOCALE, READERS
from trainer.recipes.sources import PinnedPackages, translated_rows

PINS = Path(__file__).with_name("pins.toml")
LANGUAGES = ("de", "es", "fr", "ja", "ko", "ru", "zh")


class LexiconSources(PinnedPackages):
    def __init__(self, cache: Path) -> None:
        super().__init__(PINS, cache)

    def translations(self, folder: Path) -> dict[str, list[tuple[str, str]]]:
        """For each language, its texts beside their English: the packages', and those in `folder`."""
        messages: defaultdict[object, dict[str, str]] = defaultdict(dict)
        for name in self._archives:
            pattern, reader = next((how for start, how in READERS.items() if name.startswith(start)), GETTEXT)
            for path, content in self.files(name, pattern):
                for key, locale, text in reader(content, _locale(f"{name}/{path}"), path.rpartition("/")[0]):
                    messages[key][locale] = text
        pairs = {
            name: [(row["text"], row["english"]) for row in translated_rows(folder / f"{name}.jsonl.zst")]
            for name in LANGUAGES
        }
        for texts in messages.values():
            if english := texts.pop("en", None):
                for locale, text in texts.items():
                    pairs[locale[:2]].append((text, english))
        return pairs


def _locale(path: str) -> str:
    found = re.search(rf"(?:/|pack-)({LOCALE})(?:[/.]|-[0-9a-f]{{32}})", path)
    return found[1] if found else "en"
