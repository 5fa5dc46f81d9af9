"""What a query says beyond its words: names, places, quoted text, and the kind of file that it asks for."""

import re
from functools import cached_property
from typing import NamedTuple

from runtime.hints.names import identifier_keys
from runtime.lexicon.model import Lexicon

MAX_CLUES = 40  # of each sort
SUBJECT_WORDS = 30
STOP_WORDS = frozenset(
    "a an and are do does for how in is it of on or that the to we what where which with".split()  # noqa: SIM905
)

_IDENTIFIER = re.compile(r"[^\W\d]\w*+", re.ASCII)
_COMPOUND = re.compile(r"[a-z\d][A-Z]|[^\W_]_++[^\W_]|[A-Z]{2}[a-z]{2}|^_")
_PLACE = re.compile(
    r"(?<![\w./\\@+$~-])([\w./\\@+$~-]++)" r'(?:(?:"?,? (?:on )?line |: ?line |[:(]|#L)(\d{1,9}))?'
)
_QUOTED = re.compile(r""""[^"]++"|'[^']++'|`[^`]++`|“[^”]++”""")
_ARTICLES = (b"a", b"an", b"the")
_PYTHON_TRACE = "Traceback (most recent call last)"
# For each kind of file: words that make it as welcome as source code, and words that ask for it instead.
_ASKING = {
    "test": (
        r"test(?:s|ed|ing)?|specs|fixtures?|mocks?",
        r"tests? (?:for|of|that|which|covering|about|cases?)|specs? for"
        r"|(?:which|what|unit|integration) tests?|^tests|tests\W*$|tested",
    ),
    "docs": (
        r"docs?|guides?|tutorials?|manual|install(?:ing|ation)?|contribut\w+"
        r"|licen[cs]e|how (?:to|do i|can i)",
        r"(?:docs?|guide|tutorial) (?:for|on|about)|^docs|the docs|docs\W*$|documentation|documented|readme",
    ),
    "example": (r"examples?|samples?|demos?|benchmarks?", r"(?:examples?|benchmarks?) (?:of|for|that)"),
    "changelog": (r"release[sd]?", r"changelog|release notes"),
    "data": (
        r"(?<!\.)ci|workflows?|ya?ml|toml|dockerfile|makefile|dependencies|translations"
        r"|(?:config\w*|settings|json|xml) files?",
        r"(?!)",
    ),
}
_MENTIONS, _REQUESTS = (
    re.compile("|".join(rf"\b(?P<{kind}>{words[column]})\b" for kind, words in _ASKING.items()))
    for column in (0, 1)
)


class Place(NamedTuple):
    """What may be a path, with forward slashes, and its line or 0."""

    path: str
    line: int


class ParsedQuery:
    """:ivar subject: what a pasted issue or trace is about, which counts most. Else the whole query.

    :ivar bare: the query without any quotes around it.
    :ivar english: the subject's likeliest English words if it is in another language, and else the subject.
    """

    def __init__(self, text: str, lexicon: Lexicon | None) -> None:
        self.text = self.subject = text.strip()
        if len(lines := self.text.splitlines()) > 1:
            if lines[0].startswith(_PYTHON_TRACE):
                lines.reverse()
            is_title = len(lines[0].split()) > 2
            self.subject = lines[0] if is_title else " ".join(" ".join(lines).split()[:SUBJECT_WORDS])
        terms = lexicon.translate(self.subject) if lexicon else []
        self.english = b" ".join(words[0][0] for _, words in terms if words).decode() or self.subject
        quoted = _QUOTED.fullmatch(self.text)
        self.is_quoted = quoted is not None
        self.bare = self.text[1:-1] if quoted else self.text

    @cached_property
    def identifiers(self) -> dict[str, bool]:
        """Words that are written as code or as a proper name, and whether each is of several parts."""
        words = _IDENTIFIER.findall(self.text)
        found = {
            word: is_compound(word)
            for number, word in enumerate(words)
            if is_compound(word) or (word[0].isupper() and (number or len(words) == 1))
        }
        return dict(list(found.items())[:MAX_CLUES])

    @cached_property
    def as_identifier(self) -> bytes:
        """The query's words joined as in a name, in lower case and without articles."""
        words = identifier_keys(self.english).split() if self.subject == self.text else []
        return b"".join(word for word in words if word not in _ARTICLES)

    @cached_property
    def places(self) -> list[Place]:
        """In a stack trace, the innermost frame of the first cause is first."""
        causes_first = "\n".join(reversed(self.bare.split("\nCaused by: ")))
        found = [
            Place(path.replace("\\", "/").rstrip("."), int(line or 0))
            for path, line in _PLACE.findall(causes_first)
            if "." in path.rstrip(".") or "/" in path or self.bare.partition(":")[0] == path
        ]
        return list(dict.fromkeys(reversed(found) if _PYTHON_TRACE in self.text else found))[: 5 * MAX_CLUES]

    def kinds_asked(self) -> tuple[set[str], bool]:
        """The kinds of file that are as welcome as source code, and whether they are wanted in its place."""
        subject = self.english.lower().replace("_", " ")
        mentioned = {str(found.lastgroup) for found in _MENTIONS.finditer(subject)}
        requested = {str(found.lastgroup) for found in _REQUESTS.finditer(subject)}
        return requested or mentioned, bool(requested)


def is_compound(word: str) -> bool:
    return _COMPOUND.search(word) is not None
