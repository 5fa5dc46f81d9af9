"""The path of every search for code."""

from __future__ import annotations

from runtime.search.exact import exact_matches
from runtime.search.query import ParsedQuery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from runtime.lexicon.model import Lexicon
    from runtime.search.passages import Found, Passages


def search(
    text: str, lexicon: Lexicon | None, gather: Callable[[ParsedQuery], Passages]
) -> Iterator[tuple[int, float, bool]]:
    """Each passage's slot and score, best first, and whether it holds what was asked for."""
    query = ParsedQuery(text, lexicon)
    candidates = gather(query)
    scored = candidates.scored()
    return _exact_first(exact_matches(candidates), scored)


def _exact_first(
    exact: Iterable[Found], scored: Iterable[tuple[int, float]]
) -> Iterator[tuple[int, float, bool]]:
    """An exact match takes the score of the passage whose turn it was, so scores never rise."""
    shown: set[int] = set()
    waiting = iter(scored)
    turn, score = next(waiting, (None, 0.0))
    for slot, is_exact in exact:
        if slot not in shown:
            shown.add(slot)
            yield slot, score, is_exact
            while turn in shown:
                turn, score = next(waiting, (None, score))
    if turn is not None:
        yield turn, score, False
    for slot, score in waiting:
        if slot not in shown:
            yield slot, score, False
