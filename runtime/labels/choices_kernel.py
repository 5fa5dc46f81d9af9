"""What one user picked before, by what they had typed."""

from collections.abc import Mapping

from formats.errors import InputError, brief
from runtime.text.folding import composed
from runtime.text.layouts import korean_keys


def chosen_after(query: str, choices: Mapping[str, str]) -> list[tuple[str, int]]:
    """The ids that bear on a query, the likeliest last, each with how many letters more had been typed."""
    if not isinstance(choices, Mapping):
        raise InputError(f"choices is {brief(choices)}; expected a dict from what was typed to the id picked")
    query, chosen = _plain(query), []
    picks, first = choices if type(choices) is dict else dict(choices), ord(query[0]) if query else 0
    for typed, picked in picks.items():
        if not (isinstance(typed, str) and isinstance(picked, str)):
            raise InputError(f"choices maps {brief(typed)} to {brief(picked)}; expected a string and an id")
        if type(typed) is str and _starts_otherwise(typed, first):
            continue
        typed = _plain(typed)
        if query and typed and (typed.startswith(query) or query.startswith(typed)):
            chosen.append((picked, len(typed) - len(query)))
    # The very query, then the nearest that is longer, then the nearest that is shorter; of equals, the later.
    return sorted(chosen, key=_nearness)


def _nearness(choice: tuple[str, int]) -> tuple[bool, int]:
    return choice[1] >= 0, -abs(choice[1])


def _starts_otherwise(typed: str, first: int) -> bool:
    """Rules out most choices, far quicker than `_plain` reads them."""
    own = ord(typed[0]) | 32 if typed else 0  # in lower case
    return ord("a") <= own <= ord("z") and own != first and first < 128


def _plain(text: str) -> str:
    text = " ".join(text.casefold().split())
    return text if text.isascii() else korean_keys(composed(text))
