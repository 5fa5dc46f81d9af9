"""What is certain, and so comes before any ranking: a name's definition, and text word for word."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

# Text that more documents hold than this singles nothing out.
MAX_HOLDERS = 1000
MAX_MENTIONS = 300  # of a name, that are looked at in one text
# Unquoted text needs this many words in a string of the code, and the second number anywhere else.
MESSAGE_WORDS, SENTENCE_WORDS = 3, 6
# Of a query that looks printed: the runs of words that are looked up, and the texts whose strings are tried.
MAX_RUNS, MAX_SOURCES = 100, 20
MAX_SHORT_WORDS = 20  # Such a query may be a message of two words, so each pair is looked up too.
MAX_CLAUSES_CHARACTERS = 2000
MAX_QUOTATIONS = MAX_QUOTED = 5  # in a query; the texts that hold one
QUOTES = "\"'`"
# How surely a mention of a name defines it. Less is surer.
DECLARATION, CONSTANT, KEY, MENTION = range(4)

# `re` compiles these when they are first used, which for most queries is never.
_NAME = (
    r"(?:(?:class|def|fn|func|function|interface|struct|type) (?=\w*[A-Z_])|[@\\])?"
    r"(?:(?:[\w.-]*+/)*+([\w-]++)\.[a-z]++::)?"  # the file in a test's id
    r"((?:[\w$]++(?:\.|::?|#|->|\\))*+)"
    r"([#~]?[\w$]++(?:-++\w++)*+[?!']?)(?:\([^()]*+\)|\[[^][]*+\]|/\d)?"
)
# What traces and manuals put around a name's parts: a Go package's address, `(*Server).`, `<T as Read>::`,
# type arguments, and the `$` of `Class::$field`.
_DECORATION = (
    r"^[\w-]++\.\w++/(?:[\w.-]++/)*+|\(\*?(\w++)\)(?=\.)|^<&?([\w:]++)[^()]*>(?=::)|<[\w, ]*+>|(?<=::)\$"
)
_KEYWORD = (
    r"\b(?:class|object|module|interface|trait|protocol|record|type|alias|data|newtype|macro_rules!|def\w*"
    r"|TABLE|VIEW|FUNCTION|PROCEDURE|function|func|fun|fn|sub|proc|(struct|enum|union))"
    r"[ \t*]+(?:\([^()]*\)\s*|<[^<>]*>\s*)?(?:[\w.]+[.:])?$"
)
_EXPORT = r"\n(?:pub use [\w:]++|export (?=\{))(?:\{[\w\s,:]*+)?\Z"  # of what is defined elsewhere
_STATEMENT = r"\s*(?:return|new|await|throw|import|use|from|else|if|while|for)\b"
_TYPES = rf"(?!{_STATEMENT})\s*(?:[\w.<>\[\],:?]+[ \t*&]+)*"
_BODY = r"\s*(?:<[^<>()]*>)?\((?:[^()]|\([^()]*\))*+\)[\w\s,.<>\[\]|&:*?]*+(?:\{|=>)"
_VALUE = r"\s*(?:\[\w*\]\s*)?(?::[^=;()\n]*| [\w.]+ )?:?=(?![=>~])"
_FUNCTION_VALUE = r"\s*(?:async\s*)?(?:function\b|func\b|lambda\b|(?:\([^()]*\)[^=\n]*|\w+\s*)=>)"
_STRING = (
    r""""((?:[^"\\\n]|\\.){12,400}+)"|'((?:[^'\\\n]|\\.){12,400}+)'|`((?:\$\{[^{}]*+|[^`\n]){12,400}+)`"""
)
_PLACEHOLDER = r"%[-+#\d.l]*+[a-zA-Z]|[$#]?\{[^{}]*+\}|\\\([^()]*+\)|\$\w++|\\."
_QUOTATION = r"""(?<!\w)(["'`])([^\n]{1,400}?)\1(?!\w)"""
looks_printed = re.compile(r"""[:'"`/=]|\d\d""").search


def exact_slots(
    query: str, engine: Any, texts: list[str], mask: bytearray | None, best: int | None
) -> list[int]:
    """The slots that belong first, in no order. `best` is the model's own first."""

    def holders(phrase: str) -> list[int]:
        slots = engine.holding(phrase, mask, MAX_HOLDERS + 1)
        return slots if len(slots) <= MAX_HOLDERS else []

    def holding(phrase: str, is_quoted: bool) -> list[int]:
        slots = holders(phrase) if is_quoted or phrase.count(" ") >= MESSAGE_WORDS - 1 else []
        return slots and _surest(
            (min(verbatim(texts[s], phrase, is_quoted), default=[None])[0], s) for s in slots
        )

    bare = query.strip()
    is_quoted = len(bare) > 2 and bare[0] == bare[-1] and bare[0] in QUOTES and bare[0] not in bare[1:-1]
    bare = bare[1:-1] if is_quoted else bare
    if " " not in bare and (named := parse_name(bare)):
        owner, name = named[0][-1] if named[0] else None, named[1]
        if best is not None and _fit(texts[best], owner, name) == (0, DECLARATION):
            return [best]
        if slots := _surest((_fit(texts[slot], owner, name), slot) for slot in holders(name)):
            return slots
    if slots := holding(bare, is_quoted):
        return slots
    if not looks_printed(query):
        return []
    sources = sources_of(word_runs(query)[:MAX_RUNS], engine, mask)
    printed = _surest((-printed_words(texts[slot], query) or None, slot) for slot in sources)
    quoted = (holding(text, True) for text in quotations(query, MESSAGE_WORDS + 1))
    return printed or next((slots for slots in quoted if 0 < len(slots) <= MAX_QUOTED), [])


def parse_name(query: str) -> tuple[list[str], str] | None:
    """If the query is one name, as `DiskCache.evict` is: its qualifiers, and the name itself."""
    found = re.fullmatch(_NAME, re.sub(_DECORATION, r"\1\2", query))
    return found and (re.findall(r"[\w$]+", f"{found[1] or ''} {found[2]}"), found[3])


def quotations(query: str, least_words: int) -> list[str]:
    texts = [text for _, text in re.findall(_QUOTATION, query) if len(text.split()) >= least_words]
    return texts[:MAX_QUOTATIONS]


def word_runs(query: str) -> list[str]:
    """Each few words in a row. A message that the query holds has one of them, whatever its blanks."""
    words = re.findall(r"\w+", query)
    is_short = len(words) <= MAX_SHORT_WORDS and looks_printed(query)
    return [
        " ".join(words[start : start + size])
        for size in (MESSAGE_WORDS, MESSAGE_WORDS - 1)[: 2 if is_short else 1]
        for start in range(len(words) - size + 1)
    ]


def sources_of(runs: Iterable[str], engine: Any, mask: bytearray | None) -> set[int]:
    """The slots that hold any of the runs that few do."""
    found = (engine.holding(run, mask, MAX_SOURCES) for run in runs)
    return {slot for slots in found if len(slots) < MAX_SOURCES for slot in slots}


def mentions(text: str, name: str) -> Iterator[tuple[int, int]]:
    """For each place where a name stands whole: how surely that defines it, and its offset."""
    end = 0
    for _ in range(MAX_MENTIONS):
        if (start := text.find(name, end)) < 0:
            return
        end = start + len(name)
        before, after = text[max(start - 160, 0) : start].rpartition("\n")[2], text[end : end + 400]
        if not re.search(r"[\w$]", before[-1:] + after[:1]):
            is_export = re.search(_EXPORT, text[max(start - 400, 0) : start])
            yield CONSTANT if is_export else _grade(before, name, after), start


def verbatim(text: str, phrase: str, is_quoted: bool) -> Iterator[tuple[tuple[bool, bool], int]]:
    """Where a phrase stands word for word and not by chance: a grade (less is surer), and the offset."""
    words = phrase.split()
    if not words or not (is_quoted or len(words) >= MESSAGE_WORDS):
        return
    for match in re.finditer(r"\s+".join(map(re.escape, words)), text, re.IGNORECASE):
        before = text[max(match.start() - 400, 0) : match.start()].rpartition("\n")[2]
        in_string, is_same = any(before.count(quote) % 2 for quote in QUOTES), match[0] == phrase
        if (
            is_quoted
            or len(words) >= SENTENCE_WORDS
            or (in_string and (is_same or len(words) > MESSAGE_WORDS))
            or (is_same and not before.strip() and text.startswith(" {", match.end()))  # a block's head
        ):
            yield (not is_same, not in_string), match.start()


def printed_words(text: str, output: str) -> int:
    """The words of the longest string in `text` that, with its blanks filled in, is part of `output`.

    A string that fills a clause of the output is less likely there by chance, and counts one word more.
    """
    most = 0
    for string in re.findall(_STRING, text):
        pieces = re.split(_PLACEHOLDER, "".join(string))
        if all(piece.strip() in output for piece in pieces):
            words = len(re.findall(r"(?<!\S)[^\W\d]{2,}", " ".join(pieces)))
            most = max(
                most, words + (words > 1 and _fills_clause("_".join(pieces), output[:MAX_CLAUSES_CHARACTERS]))
            )
    return most if most >= MESSAGE_WORDS else 0


def _fills_clause(template: str, output: str) -> bool:
    """Whether a message has as many words as a line, or as some parts of it between colons."""

    def clauses(text: str) -> list[int]:
        return [len(part.split()) for part in re.split(r": |\n", re.sub(_QUOTATION, "_", text))]

    own, all_clauses = clauses(template.removeprefix("_: ").removesuffix(": _")), clauses(output)
    return any(all_clauses[start : start + len(own)] == own for start in range(len(all_clauses)))


def _grade(before: str, name: str, after: str) -> int:
    if re.match(r"\s*(?://|#(?!\s*define)|/?\*|--)", before):
        return MENTION
    if keyword := re.search(_KEYWORD, before):
        if before.lstrip().startswith("#"):
            return CONSTANT
        is_used_as_type = keyword[1] and re.match(
            r"[ \t*&]*(?:\)|(?!extends|implements|where|final)\w)", after
        )
        return MENTION if is_used_as_type else DECLARATION
    if re.fullmatch(_TYPES + r"(?:\w+::)*", before) and re.match(_BODY, after):
        return DECLARATION
    value = re.fullmatch(_TYPES + r"(?:[\w.]+\.)?", before) and re.match(_VALUE, after)
    if value and re.match(_FUNCTION_VALUE, after[value.end() :]):
        return DECLARATION
    is_local = (
        before[:1].isspace() and not name[:1].isupper() and not re.search(r"\b(?:static|final)\b", before)
    )
    if value and not is_local:
        return CONSTANT
    return KEY if after.startswith(": ") and not before.strip() else MENTION


def _fit(text: str, owner: str | None, name: str) -> tuple[int, int] | None:
    """How well a text defines `owner.name`: 0 as the owner's, 1 if it mentions that, or 2; then a grade."""
    grade, start = min(mentions(text, name), default=(MENTION, 0))
    if grade >= KEY:
        return None
    near = [
        (kind == DECLARATION and offset < start) or (offset < start and "\n" not in text[offset:start])
        for kind, offset in mentions(text, owner or name)
    ]
    return 0 if owner is None or any(near) else 1 if near else 2, grade


def _surest(graded: Iterable[tuple[Any, int]]) -> list[int]:
    """The slots that share the least grade. None is no grade."""
    kept = [(grade, slot) for grade, slot in graded if grade is not None]
    least = min(kept)[0] if kept else None
    return [slot for grade, slot in kept if grade == least]
