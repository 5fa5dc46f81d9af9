"""The few lines of a match that show why it was found."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from runtime.hints.names import declared_name
from runtime.repo.searching import Match
from runtime.text.analysers import NEWEST

SNIPPET_LINES = 4
LINE_CHARACTERS = 160
_LEAD_CHARACTERS = 40
# Only for display: the ranker learns for itself which words carry nothing.
_DULL_WORDS = frozenset(
    b"a an and are do does for how in is it of on or that the to we what where which with".split()
)


class Line(NamedTuple):
    """`spans` are the character ranges of `text` that hold a word of the query."""

    number: int
    text: str
    spans: list[tuple[int, int]]


def snippet(match: Match, query: str) -> list[Line]:
    """The line that declares the passage's name, and those with the most query words, in order."""
    stemmer, normalise = NEWEST.stemmer, NEWEST.normalise
    wanted = set(stemmer.stemWords([word for word in normalise(query).split() if word not in _DULL_WORDS]))
    name = declared_name(match.text)
    lines, worth = [], {}
    for number, text in enumerate(textwrap.dedent(match.text).expandtabs(4).split("\n"), match.start_line):
        stems = {
            span: stem for word, span in _words_and_spans(text) if (stem := stemmer.stemWord(word)) in wanted
        }
        if text.strip():
            lines.append(_clipped(Line(number, text.rstrip(), list(stems))))
            worth[number] = len(set(stems.values()))
        if name and declared_name(text) == name:
            worth[number], name = len(wanted) + 1, ""
    return sorted(sorted(lines, key=lambda line: -worth[line.number])[:SNIPPET_LINES])


def _words_and_spans(text: str) -> Iterator[tuple[bytes, tuple[int, int]]]:
    words, origins = NEWEST.normalise.with_origins(text)
    for word in re.finditer(rb"[^ ]+", words):
        yield word[0], (origins[word.start()], origins[word.end() - 1] + 1)


def _clipped(line: Line) -> Line:
    if len(line.text) <= LINE_CHARACTERS:
        return line
    first = max(line.spans[0][0] - _LEAD_CHARACTERS, 0) if line.spans else 0
    stop = first + LINE_CHARACTERS
    lead = "…" * (first > 0)
    text = lead + line.text[first:stop] + "…" * (stop < len(line.text))
    shift = len(lead) - first
    return Line(line.number, text, [(start + shift, end + shift) for start, end in line.spans if end <= stop])
