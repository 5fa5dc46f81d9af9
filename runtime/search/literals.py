"""Text that stands in the code word for word, or that a string of the code prints."""

from __future__ import annotations

import re

from runtime.search.query import looks_printed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from runtime.search.passages import Passages

# Unquoted text needs this many words in a string of the code, and the second number anywhere else.
MESSAGE_WORDS, SENTENCE_WORDS = 3, 6
MAX_SHORT_WORDS = 20  # Such a query may be a message of two words, if it looks printed.
MAX_SOURCES = 20  # A run of words that more passages hold singles none out.
MAX_READ_SOURCES = 100
RUN_BUDGET = 10_000  # passages that are looked through for the runs of a query's words
MAX_CLAUSES_CHARACTERS = 2000
MAX_QUOTATIONS = 5
QUOTES = "\"'`"

# `re` compiles these when they are first used, which for most queries is never.
_STRING = (
    r""""((?:[^"\\\n]|\\.){12,400}+)"|'((?:[^'\\\n]|\\.){12,400}+)'|`((?:\$\{[^{}]*+|[^`\n]){12,400}+)`"""
)
_PLACEHOLDER = r"%[-+#\d.l]*+[a-zA-Z]|[$#]?\{[^{}]*+\}|\\\([^()]*+\)|\$\w++|\\."
_LETTER = "[A-Za-z0-9_À-ÖØ-öø-ɏΆ-ԯ]"  # Latin, Greek and Cyrillic. Others may put no spaces between words.
_QUOTATION = r"""(?<!\w)(["'`])([^\n]{1,400}?)\1(?!\w)"""


def occurrences(text: str, phrase: str, is_code: bool) -> Iterator[tuple[bool, bool]]:
    """Each place where a phrase stands, and not by chance: whether in other case, and outside a string.

    :param is_code: it is quoted or has punctuation, so it is not there by chance wherever it stands.
    """
    words = phrase.split()
    for match in re.finditer(r"\s+".join(map(re.escape, words)), text, re.IGNORECASE):
        before = text[max(match.start() - 400, 0) : match.start()].rpartition("\n")[2]
        in_string, is_same = any(before.count(quote) % 2 for quote in QUOTES), match[0].split() == words
        if (
            is_code
            or len(words) >= SENTENCE_WORDS
            or (in_string and (is_same or len(words) > MESSAGE_WORDS))
            or (is_same and not before.strip() and text.startswith(" {", match.end()))  # a block's head
        ):
            yield not is_same, not in_string


def word_for_word(phrase: str) -> re.Pattern[str]:
    """Matches a phrase in its own letter case, with any spacing, but not from or to the middle of a word."""
    first, *others = map(re.escape, phrase.split())
    pattern, letter = first, _LETTER
    if re.match(letter, phrase):  # Looking back only after the first word lets `re` skip to that word.
        pattern += rf"(?:(?<!{letter}{first})|(?<=\\[nrt]{first}))"
    pattern += "".join(rf"\s+{word}" for word in others)
    return re.compile(pattern + f"(?!{letter})" * bool(re.match(letter, phrase[-1])))


def quotations(query: str, least_words: int) -> list[str]:
    texts = [text for _, text in re.findall(_QUOTATION, query) if len(text.split()) >= least_words]
    return texts[:MAX_QUOTATIONS]


def prose_run(words: int) -> int:
    """How many of a plain question's words must stand in a row in a string that prints it."""
    return MESSAGE_WORDS + (words > MESSAGE_WORDS + 1)


def printers(passages: Passages) -> list[int]:
    """The source code whose strings print part of the query, the longest such string first."""
    query, budget = passages.query, RUN_BUDGET
    output, spaces = query.text, query.text.count(" ")
    is_printed = query.subject == output and looks_printed(output) is not None
    if query.subject != output:  # Of a long text, only the lines that a program may have printed.
        output, sizes = "\n".join(filter(looks_printed, output.splitlines())), [MESSAGE_WORDS]
    elif is_printed:
        sizes = [MESSAGE_WORDS, 2] if spaces < MAX_SHORT_WORDS else [MESSAGE_WORDS]
    elif spaces >= MESSAGE_WORDS:
        sizes, budget = [prose_run(spaces + 1)], passages.prose_budget
    else:
        return []
    # Tests that expect a message may outnumber its source many times.
    mask, slots = passages.source_mask(), []
    for size in sizes:
        slots += passages.engine.sharing(output, size, mask, MAX_SOURCES, budget)
    # A question, or a long text, may hold a few words by chance.
    least, counts = MESSAGE_WORDS + (not is_printed), {}
    for slot in slots and list(dict.fromkeys(slots))[:MAX_READ_SOURCES]:
        if (count := _printed_words(passages.text(slot), query.text)) >= least:
            counts[slot] = count
    return sorted(passages.best_first(counts), key=counts.__getitem__, reverse=True) if counts else []


def _printed_words(text: str, output: str) -> int:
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
    return most


def _fills_clause(template: str, output: str) -> bool:
    """Whether a message has as many words as a line, or as some parts of it between colons."""

    def clauses(text: str) -> list[int]:
        return [len(part.split()) for part in re.split(r": |\n", re.sub(_QUOTATION, "_", text))]

    own, all_clauses = clauses(template.removeprefix("_: ").removesuffix(": _")), clauses(output)
    return any(all_clauses[start : start + len(own)] == own for start in range(len(all_clauses)))
