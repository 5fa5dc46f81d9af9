"""What a query says beyond its words: a name, places, quoted text, and the line that it is about."""

from __future__ import annotations

import re
from functools import cached_property

from runtime.search.names import is_compound

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runtime.lexicon.model import Lexicon
    from runtime.search.places import Place

MAX_IDENTIFIERS = 60
MAX_NAME_CHARACTERS = 1000
SUBJECT_WORDS = 30
# A text of several lines with more words of prose than this tells a story. What it quotes is then a clue.
REPORT_WORDS = 20
STOP_WORDS = frozenset(
    "a an and are do does for how in is it of on or that the to we what where which with".split()  # noqa: SIM905
)

_CLOSING_QUOTES = {'"': '"', "'": "'", "`": "`", "“": "”"}
# `re` compiles these when they are first used, which for most queries is never.
_NAME = (
    r"(?:(?:class|def|fn|func|function|interface|struct|type) (?=\w*[A-Z_])|[@\\])?"
    r"(?:(?:[\w.-]*+/)*+([\w-]++)\.[a-z]++::)?"  # the file in a test's id
    r"((?:[\w$]++(?:\.|::?|#|->|\\))*+)"
    r"([#~]?[\w$]++(?:-++\w++)*+[?!']?)(?:\(([^()]*+)\)|\[[^][]*+\]|/\d)?"
)
# What traces and manuals put around a name's parts: a Go package's address, `(*Server).`, `<T as Read>::`,
# type arguments, and the `$` of `Class::$field`.
_DECORATION = (
    r"^[\w-]++\.\w++/(?:[\w.-]++/)*+|\(\*?(\w++)\)(?=\.)|^<&?([\w:]++)[^()]*>(?=::)|<[\w, ]*+>|(?<=::)\$"
)
_OUTPUT_LINE = r"^\s|[Ee]rror|[Ee]xception|Traceback|panic|[.:(]\w+[:(]\d|[(){};]\s*$|^\w++(?:\.\w++)++: "
looks_printed = re.compile(r"""[:'"`/=]|\d\d""").search


class Name:
    """As `DiskCache.evict(key)` gives it: the qualifier `DiskCache`, `evict`, and the parameter `key`."""

    def __init__(self, written: str, qualifiers: list[str], text: str, parameters: list[str]) -> None:
        self.written, self.qualifiers, self.text, self.parameters = written, qualifiers, text, parameters


def name_in(text: str) -> Name | None:
    """If the text is one name, in any language's notation."""
    if (text.count(" ") > 1 and "(" not in text and "<" not in text) or len(text) > MAX_NAME_CHARACTERS:
        return None
    found = re.fullmatch(_NAME, re.sub(_DECORATION, r"\1\2", text))
    if not found:
        return None
    qualifiers = re.findall(r"[\w$]+", f"{found[1] or ''} {found[2]}")
    return Name(text, qualifiers, found[3], re.findall(r"\w+", found[4] or ""))


def names_in(text: str) -> list[Name]:
    """If the text is one name, or several as a pattern for grep has them: `a|b`, `\\b(a\\|b)\\b`."""
    text = re.sub(r"^\\[b<](?=.*\\[b>]$)|\\[b>](?=$|\\?\|)|(?<=\|)\\[b<]", "", text)
    text = re.sub(r"^\\?\((?:\?:)?([^()]*?)\\?\)$", r"\1", text)
    parts = re.split(r"\\?\|| OR ", text)
    if len(parts) > MAX_IDENTIFIERS:
        return []
    names = [name_in(part.strip().replace("\\.", ".").removesuffix("\\(")) for part in parts]
    return list(filter(None, names)) if all(names) else []


class ParsedQuery:
    """Whatever only some searches need is worked out when one asks.

    :ivar subject: what a pasted issue or trace is about, which counts most. Else the whole query.
    :ivar bare: the query without any quotes around it.
    :ivar is_report: whether it is a longer text that may quote a trace or a message, as an issue does.
    """

    def __init__(self, text: str, lexicon: Lexicon | None) -> None:
        self.text = self.subject = self.bare = text = text.strip().strip("\ufeff\u200b").strip()
        self._lexicon, self.is_report = lexicon, False
        closing = _CLOSING_QUOTES.get(text[:1])
        self.is_quoted = closing is not None and len(text) > 2 and text.find(closing, 1) == len(text) - 1
        if self.is_quoted:
            self.bare = text[1:-1]
        elif "\n" in text:
            lines = text.splitlines()
            prose = (line for line in lines if not re.search(_OUTPUT_LINE, line))
            self.is_report = sum(len(line.split()) for line in prose) > REPORT_WORDS
            if lines[0].startswith("Traceback (most recent call last)"):
                lines.reverse()
            is_title = len(lines[0].split()) > 2
            self.subject = lines[0] if is_title else " ".join(" ".join(lines).split()[:SUBJECT_WORDS])

    @cached_property
    def english(self) -> str:
        """The subject's likeliest English words if it is in another language, and else the subject."""
        terms = self._lexicon.translate(self.subject) if self._lexicon else []
        return b" ".join(words[0][0] for _, words in terms if words).decode() or self.subject

    @cached_property
    def identifiers(self) -> dict[str, bool]:
        """Words that are written as code or as a proper name, and whether each is of several parts."""
        words = re.findall(r"[^\W\d]\w*+", self.text, re.ASCII)
        found = {}
        for word in dict.fromkeys(words):
            compound = is_compound(word)
            if compound or (word[0].isupper() and (word != words[0] or len(words) == 1)):
                found[word] = compound
                if len(found) == MAX_IDENTIFIERS:
                    break
        return found

    @cached_property
    def places(self) -> list[Place]:
        from runtime.search.places import places_in

        return places_in(self.bare)
