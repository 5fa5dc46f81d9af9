"""Two orders as one."""

from collections.abc import Iterable


def interleave(first: Iterable[int], second: Iterable[int]) -> list[int]:
    """The orders take turns, each giving its next entry that is not yet out. `first` starts."""
    merged: dict[int, None] = {}
    turns = [iter(first), iter(second)]
    while turns:
        order = turns.pop(0)
        for entry in order:
            if entry not in merged:
                merged[entry] = None
                turns.append(order)
                break
    return list(merged)
