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
    for typed, picked in choices.items():
        if not (isinstance(typed, str) and isinstance(picked, str)):
            raise InputError(f"choices maps {brief(typed)} to {brief(picked)}; expected a string and an id")
        typed = _plain(typed)
        if query and typed and (typed.startswith(query) or query.startswith(typed)):
            chosen.append((picked, len(typed) - len(query)))
    # The very query, then the nearest that is longer, then the nearest that is shorter; of equals, the later.
    return sorted(chosen, key=lambda choice: (choice[1] >= 0, -abs(choice[1])))


def _plain(text: str) -> str:
    text = " ".join(text.casefold().split())
    return text if text.isascii() else korean_keys(composed(text))
