"""The lexicon model: text in another language in, weighted English words out."""

from __future__ import annotations

import hashlib
from functools import lru_cache, partial

from formats import container
from formats.errors import FormatError, InputError, TrustError, brief
from formats.files import read_capped
from formats.lexicon import COST_STEPS, FULL_WEIGHT, JARGON, LexiconSchema, LexiconTable
from runtime import models
from runtime.lexicon.cues_kernel import Cues, has_accents, profile_cost, scripts_of, without_ascii
from runtime.model import Model, check_digest
from runtime.text import folding, roles
from runtime.text.normaliser_kernel import Normaliser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from formats.fields import Fields
    from runtime.lexicon.language import LexiconLanguage, Pieces, Term

GLOSS_WEIGHT = FULL_WEIGHT // 3
PROFILE_MARGIN = 10 * COST_STEPS
SAMPLE_BYTES = 150  # of a long text, to choose its language by
# Log odds that Latin letters are not English: what is enough, and what an accent adds.
ENOUGH_ODDS, ACCENT_ODDS = 3, 4

# As an analyser reads text, but a run of an unspaced script stays whole, for its language to split.
words_of = Normaliser(
    partial(folding.describe, unspaced=roles.JOINED), keep_plurals=True, compose=folding.with_joined_marks
)


class Lexicon(Model):
    """Carries words of other languages to English. A language is made ready when a text first needs it."""

    kind = "lexicon"
    feature_version = 1

    def __init__(self, body: Fields) -> None:
        self.schema = LexiconSchema(body)
        self._cues = Cues(self.schema.cues)
        scripts = {name: scripts_of(script) for name, script in self.schema.scripts.items()}
        self._latin = [name for name, script in scripts.items() if not script and name != JARGON]
        self._jargon = [JARGON] if JARGON in scripts else []
        self._written_in = lru_cache(256)(partial(_written_in, scripts))
        self._languages: dict[str, LexiconLanguage] = {}

    def translate(self, text: str, prior: float = 0.0) -> list[Term]:
        """The text's words or pieces, each with up to four English words and their weights; [] for English.

        A weight is the chance that an English writer would have used the word. Particles and articles are
        left out. A name in Latin letters stands for itself, and an unknown foreign word for nothing.

        :param prior: log odds that the text is not English. At 3, a foreign word that resembles an English
            one is enough; at 5, so is any word that is not known to be English.
        """
        reading = self.read(text, prior)
        if reading is None:
            return []
        name, words, pieces = reading
        return self.language(name).terms(words, pieces)

    def gloss(self, text: str) -> str:
        """The likely English of a long text's foreign words. Text in plain ASCII has none."""
        if text.isascii():
            return ""
        words = without_ascii(words_of(text))
        if names := self._written_in(scripts_of(words)):
            sample = words[:SAMPLE_BYTES]
            name = (
                names[0]
                if len(names) == 1
                else min(names, key=lambda name: self.language(name).units.split(sample)[0])
            )
            return self.language(name).units.gloss(words, GLOSS_WEIGHT).decode().rstrip()
        # Line by line, so that code does not outweigh its comments.
        readings = filter(None, map(self.read, text.splitlines() if has_accents(text) else ()))
        glosses = (self.language(name).units.gloss(words, GLOSS_WEIGHT) for name, words, _ in readings)
        return b"".join(glosses).decode().rstrip()

    def read(self, text: str, prior: float = 0.0) -> tuple[str, bytes, Pieces] | None:
        """The language that best explains the text, its words and their pieces; None for English."""
        if not isinstance(text, str):
            raise InputError(f"the text is {brief(text)}; expected a string")
        words, is_ascii = words_of(text), text.isascii()
        names = () if is_ascii else self._written_in(scripts_of(words))
        if not names:
            odds = prior + self._cues.odds(words) + (0 if is_ascii else ACCENT_ODDS * has_accents(text))
            names = self._latin if odds >= ENOUGH_ODDS and self._latin else self._jargon
        best, least = None, 0
        for name in self._likeliest(names, words) if len(names) > 1 else names:
            cost, pieces = self.language(name).units.split(words)
            if (best is None or cost < least) and (self.schema.scripts[name] or _has_unit(pieces)):
                best, least = (name, words, pieces), cost
        return best

    def _likeliest(self, names: Sequence[str], words: bytes) -> Sequence[str]:
        """Spares loading the tables of languages that a text's letters rule out."""
        profiles = self.schema.profiles
        if not profiles.keys() >= set(names):
            return names
        costs = [profile_cost(words, profiles[name]) for name in names]
        limit = min(costs) + PROFILE_MARGIN
        return [name for name, cost in zip(names, costs, strict=True) if cost <= limit]

    def language(self, name: str) -> LexiconLanguage:
        if name not in self._languages:
            from runtime.lexicon.language import LexiconLanguage

            self._languages[name] = LexiconLanguage(self.table(name))
        return self._languages[name]

    def table(self, name: str) -> LexiconTable:
        """A language's table. The bundled lexicon keeps each in a file of its own, pinned by its digest."""
        table = self.schema.tables[name]
        return _bundled_table(name, table) if isinstance(table, str) else table

    def to_map(self) -> dict[str, object]:
        return self.schema.to_map()

    def describe(self) -> dict[str, object]:
        units = {name: self.table(name).size for name in self.schema.tables}
        return {"units": units, "cues": self.schema.cues.shape[0]}


def _bundled_table(name: str, pin: str) -> LexiconTable:
    path = models.path_of(f"lexicon-{name}")
    file = read_capped(path, container.MAX_FILE_BYTES)
    try:
        check_digest(hashlib.sha256(file).hexdigest(), pin)
    except TrustError as error:
        raise TrustError(f"{path}: {error}") from None
    table = Lexicon.from_envelope(container.unpack(file)).schema.tables.get(name, "")
    if isinstance(table, str):
        raise FormatError(f"the bundled file lexicon-{name} has no table; install riido-hints again")
    return table


def _has_unit(pieces: Pieces) -> bool:
    return any(unit >= 0 for _, _, unit in pieces)


def _written_in(scripts: dict[str, int], found: int) -> list[str]:
    """The languages that have most of the scripts found, Latin aside."""
    shared = {name: (script & found).bit_count() for name, script in scripts.items()}
    most = max(shared.values())
    return [name for name, count in shared.items() if count == most > 0]
