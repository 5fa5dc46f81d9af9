"""A search result."""

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:  # importing `typing` would slow the command's start
    from typing import NamedTuple

    class Hit(NamedTuple):
        id: str
        score: float
else:
    Hit = namedtuple("Hit", ["id", "score"])
