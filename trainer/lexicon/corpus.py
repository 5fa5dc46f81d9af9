"""Translated messages as pairs of plain sentences."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from runtime.lexicon.model import words_of

MAX_ENGLISH_WORDS = 24
MAX_TEXT_BYTES = 300
MAX_MESSAGE_CHARACTERS = 2000

# What a message holds besides its words: placeholders, markup, links and the marks of shortcut keys.
_MARKUP = re.compile(
    r"""%(?:\(\w+\)|\d+\$)?[-#\d.*l]*[a-zA-Z@]? | \{\{?[^{}]*\}\}? | \$\d | \$\([\w~-]+\) | </?[a-zA-Z][^<>]*>
      | \w+://\S+ | \]\([^()]*\) | \([&_]+\w\) | &\#?\w+; | \\[nt]""",
    re.VERBOSE,
)
_SENTENCE_END = re.compile(r"(?<=[.?!:])\s+|(?<=[。？！：])|\s*\n\s*\n")


class SentencePair(NamedTuple):
    """A sentence and its English, each as a lexicon reads it."""

    words: bytes
    english: bytes


def sentence_pairs(messages: Iterable[tuple[str, str]]) -> list[SentencePair]:
    """The distinct pairs in these texts and their English. One that was left untranslated gives none."""
    pairs = (
        SentencePair(words_of(text), words_of(english))
        for message in messages
        for text, english in _parts(*message)
    )
    return [pair for pair in dict.fromkeys(pairs) if _is_usable(pair)]


def _parts(text: str, english: str) -> Iterator[tuple[str, str]]:
    """Sentence by sentence where both sides have as many, since short pairs align best."""
    if max(len(text), len(english)) <= MAX_MESSAGE_CHARACTERS:
        ours, theirs = _sentences(text), _sentences(english)
        yield from (
            zip(ours, theirs, strict=True)
            if len(ours) == len(theirs)
            else [(" ".join(ours), " ".join(theirs))]
        )


def _sentences(message: str) -> list[str]:
    return [part for part in _SENTENCE_END.split(_MARKUP.sub(" ", message).replace("&", "")) if part.strip()]


def _is_usable(pair: SentencePair) -> bool:
    is_short = len(pair.words) <= MAX_TEXT_BYTES and pair.english.count(b" ") < MAX_ENGLISH_WORDS
    return is_short and b"" != pair.words != pair.english != b""
