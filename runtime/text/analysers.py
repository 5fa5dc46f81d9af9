"""How a model reads text. Its `feature_version` names one of these, and a version never changes."""

from __future__ import annotations

import unicodedata
from functools import cached_property, partial

from runtime.text import folding, roles
from runtime.text.normaliser_kernel import Normaliser

TYPE_CHECKING = False
if TYPE_CHECKING:
    from Stemmer import Stemmer


class Analyser:
    """Folds and splits text into words, and stems them. Each part is made when first used."""

    def __init__(self, version: int, *, unspaced: int, tail_bytes: int = 0) -> None:
        self.version, self._unspaced, self._tail_bytes = version, unspaced, tail_bytes

    @cached_property
    def normalise(self) -> Normaliser:
        """Lower-case words joined by single spaces, as UTF-8: `parseHTTPRéponse` is `parse http reponse`."""
        describe = partial(folding.describe, unspaced=self._unspaced)
        return Normaliser(
            describe, keep_plurals=True, compose=folding.with_joined_marks, tail_bytes=self._tail_bytes
        )

    @cached_property
    def stemmer(self) -> Stemmer:
        """Its `stemWord` and `stemWords` take normalised words. They hold the GIL, so threads share it."""
        from Stemmer import Stemmer

        return Stemmer("english", 0)

    @cached_property
    def key(self) -> str:
        """All that decides which words a text has. Whatever keeps analysed text is keyed by it."""
        from Stemmer import version

        return f"analyser {self.version}, Unicode {unicodedata.unidata_version}, stemmer {version()}"


ANALYSERS = {
    1: Analyser(1, unspaced=roles.ALONE),
    # Pairs keep the order of characters. A hash reads a word's first 32 bytes, so its last 32 follow it.
    2: Analyser(2, unspaced=roles.PAIRED, tail_bytes=32),
}
NEWEST = ANALYSERS[max(ANALYSERS)]
