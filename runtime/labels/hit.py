"""What a label search returns."""

from typing import NamedTuple

# From the weakest kind of match to the strongest.
MATCHES = ("meaning", "partial", "context", "infix", "typo", "acronym", "words", "prefix", "alias", "exact")

Spans = tuple[tuple[int, int], ...]


class Hit(NamedTuple):
    """`label[start:stop]` was matched, for each `(start, stop)` in `spans`; or else `alias` was."""

    id: str
    label: str
    score: float
    match: str
    spans: Spans
    alias: str | None = None


class LabelExplanation(NamedTuple):
    """Why a label scores as it does. `match` is None when nothing speaks for it.

    :ivar text: the label or alias that matched best, which `spans` index.
    :ivar words: each word of the query, folded, and where it was found: "label", "label, roughly"
        (unfinished, misspelt or inside a word), "context" or "nowhere".
    :ivar cosine: how near the model finds the two meanings; None without a model.
    :ivar shown: whether a search with this cutoff, and no limit, returns the label.
    :ivar features: what was measured of a suggestion, by name. A direct match has none.
    """

    score: float
    match: str | None
    text: str
    spans: Spans
    words: tuple[tuple[str, str], ...]
    cosine: float | None
    cutoff: float
    shown: bool
    features: dict[str, float]
