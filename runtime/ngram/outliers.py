"""The words that a second pass finds oddest."""

import heapq
import re
from collections.abc import Sequence
from typing import NamedTuple

WORD = re.compile(rb"[\w\x80-\xff]{1,80}")


class OddWord(NamedTuple):
    word: str
    line: int
    column: int
    oddness: float


def odd_words(text: bytes, oddness: Sequence[float], limit: int) -> list[OddWord]:
    """Oddest first. A word's first byte is left out, since even a common word is seldom certain to come."""
    spans = (match.span() for match in WORD.finditer(text))
    oddest = heapq.nlargest(limit, ((sum(oddness[start + 1 : end + 1]), start, end) for start, end in spans))
    words = []
    line, counted = 1, 0
    for total, start, end in sorted(oddest, key=lambda found: found[1]):
        line, counted = line + text.count(b"\n", counted, start), start
        before = text[text.rfind(b"\n", 0, start) + 1 : start].decode(errors="replace")
        words.append(OddWord(text[start:end].decode(errors="replace"), line, len(before) + 1, total))
    return sorted(words, key=lambda word: -word.oddness)
