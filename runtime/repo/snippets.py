"""The few lines of a match that show why it was found."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from runtime.repo.entries import Match
from runtime.repo.references import name_asked_about
from runtime.search.names import holds
from runtime.search.query import STOP_WORDS, ParsedQuery, names_in
from runtime.text.analysers import NEWEST

SNIPPET_LINES = 4
LINE_CHARACTERS = 160
_LEAD_CHARACTERS = 40
_COMMENT_MARKS = ("//", "/*", "*", "#", "--", "@")


class Line(NamedTuple):
    """`spans` are the character ranges of `text` that hold a word of the query."""

    number: int
    text: str
    spans: list[tuple[int, int]]


def snippet(match: Match, query: ParsedQuery) -> list[Line]:
    """The lines that the query points to, that declare the passage's name, and with most of its words."""
    wanted = _stems(query)
    pointed = {place.line for place in query.places if place.path.endswith(match.path.rpartition("/")[2])}
    texts = dict(enumerate(match.text.split("\n"), match.start_line))
    declaring = _declaring_line(texts, match.name)
    sought = _sought(query) if match.exact else []
    holding = {number for number, text in texts.items() if any(holds(text, one) for one in sought)}

    def worth(number: int) -> tuple[bool, bool, int]:
        stems = wanted.intersection(NEWEST.stemmer.stemWords(NEWEST.normalise(texts[number]).split()))
        is_literal = number in holding or query.bare in texts[number]
        return number in pointed or number == declaring, is_literal, len(stems)

    lines = [number for number, text in texts.items() if text.strip()]
    if holding - {declaring}:  # Beside a line that holds it, those with only some of its words are noise.
        lines = [number for number in lines if number in holding | pointed or number == declaring]
    best = sorted(lines, key=worth, reverse=True)
    return [
        clipped(_marked(number, texts[number].rstrip(), wanted)) for number in sorted(best[:SNIPPET_LINES])
    ]


@lru_cache(1)
def _sought(query: ParsedQuery) -> list[str]:
    """The names that the query asks for, or else its text."""
    names = [name] if (name := name_asked_about(query.bare)) else names_in(query.bare)
    return [name.text for name in names] if names and not query.is_quoted else [query.bare]


@lru_cache(1)
def _stems(query: ParsedQuery) -> frozenset[bytes]:
    words = NEWEST.normalise(f"{query.text} {query.english}").split()
    return frozenset(NEWEST.stemmer.stemWords([word for word in words if word.decode() not in STOP_WORDS]))


def _declaring_line(texts: dict[int, str], name: str) -> int | None:
    """The first line that holds the name, outside a comment if it can be."""
    holding = [number for number, text in texts.items() if name and name in text]
    return min(holding, key=lambda number: texts[number].lstrip().startswith(_COMMENT_MARKS), default=None)


def _marked(number: int, text: str, wanted: frozenset[bytes]) -> Line:
    return Line(
        number,
        text,
        [span for word, span in _words_and_spans(text) if NEWEST.stemmer.stemWord(word) in wanted],
    )


def _words_and_spans(text: str) -> Iterator[tuple[bytes, tuple[int, int]]]:
    words, origins = NEWEST.normalise.with_origins(text)
    for word in re.finditer(rb"[^ ]+", words):
        yield word[0], (origins[word.start()], origins[word.end() - 1] + 1)


def clipped(line: Line) -> Line:
    """A long line is cut around its first span."""
    if len(line.text) <= LINE_CHARACTERS:
        return line
    first = max(line.spans[0][0] - _LEAD_CHARACTERS, 0) if line.spans else 0
    stop = first + LINE_CHARACTERS
    lead = "…" * (first > 0)
    text = lead + line.text[first:stop] + "…" * (stop < len(line.text))
    shift = len(lead) - first
    return Line(line.number, text, [(start + shift, end + shift) for start, end in line.spans if end <= stop])
