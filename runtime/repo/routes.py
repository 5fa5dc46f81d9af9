"""The code that serves a URL's path, however each side writes or fills in its parameters."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from runtime.repo.tree import Tree

MAX_SEGMENTS = 20
MAX_READ = 300  # passages, of those that have most of the path's words

# `re` compiles these when they are first used, which for most queries is never.
_URL = r"(?:(?i:get|head|post|put|patch|delete) +)?(?:https?://[^/\s]++)?([\w-]*+/[^\s?#]*+)(?:[?#]\S*+)?"
_STRING = r"""["'`](?:[A-Z]++ )?\^?([^"'`\s]{2,200}+)["'`]"""
_PARAMETER = r"[:*{<\[(]|\$[\w{]|#\{|%[sdv]"


def serving(tree: Tree, query: str, best_first: Callable[[Iterable[int]], list[int]]) -> list[int]:
    """The passages whose route agrees with most of the path. A route may be mounted below a prefix."""
    url = re.fullmatch(_URL, query)
    wanted = _segments(url[1]) if url else []
    if not 0 < len(wanted) <= MAX_SEGMENTS:
        return []
    words = Counter(
        slot
        for word in set(filter(None, wanted))
        for slot in tree.engine.passages.holding(word, tree.source_mask)
    )
    grades = {}
    for slot, _ in words.most_common(MAX_READ):
        routes = (_segments(string) for string in re.findall(_STRING, tree.text(slot)) if "/" in string)
        grades[slot] = max((_agreement(route, wanted) for route in routes), default=(0, 0))
    for file, kind in enumerate(tree.kinds):  # Some frameworks route by folders, as `teams/[id]/page.tsx`.
        if kind and "[" in tree.path(file) and (slots := tree.layout.passages(file)):
            route = re.sub(
                r"^(?:.*?/)?(?:app|pages|routes)/|\([^/]*\)/|(?:/\+?(?:page|route|server|index))?\.\w+$",
                "",
                tree.path(file),
            )
            grades[slots.start] = max(grades.get(slots.start, (0, 0)), _agreement(_segments(route), wanted))
    best = max(grades.values(), default=(0, 0))
    return best_first(slot for slot, grade in grades.items() if grade == best) if best[0] else []


def _segments(path: str) -> list[str]:
    """A parameter is an empty string."""
    parts = re.sub(r"\([^()]*\)", "*", path.removesuffix("$")).split("/")
    return ["" if re.match(_PARAMETER, part) else part for part in parts if part]


def _agreement(route: list[str], wanted: list[str]) -> tuple[int, int]:
    """If a route fits the end of a path: how many words they share, and how many segments it has."""
    if len(route) > len(wanted) or any(
        own not in ("", asked) for own, asked in zip(route[::-1], wanted[::-1], strict=False)
    ):
        return 0, 0
    return sum(map(bool, route)), len(route)
