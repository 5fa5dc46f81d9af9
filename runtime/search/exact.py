"""What is certain, and so comes before any ranking: a place, a name's definition, text word for word."""

from __future__ import annotations

import re

from runtime.search.literals import MESSAGE_WORDS, occurrences, printers, quotations
from runtime.search.names import identifier_keys, is_compound, mentions
from runtime.search.query import looks_printed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from runtime.search.passages import Definition, Passages
    from runtime.search.query import Name

MAX_LIKELY = 5  # of what is only likely to be meant, so that a page keeps room for what is ranked
MAX_NAME_WORDS = 7
DEFINITION_ORDER = (
    "type",
    "function",
    "module",
    "block",
    "constant",
    "prototype",
    "variable",
    "key",
    "extension",
)
# What the qualifiers of a name agree with. Less is surer.
CONTAINER, INNERMOST, CONTEXT, NOTHING = range(4)

_is_prose = re.compile(r"\w[\w\s'?.,-]*").fullmatch
_ARTICLE = re.compile(r" (?:an?|the)(?= )")


def exact_matches(passages: Passages) -> Iterator[int]:
    """The slots that belong first, surest first. Some repeat. Texts are read only as slots are asked for."""
    query = passages.query
    if query.is_report:
        return
    places = passages.places()
    yield from places
    if places and " " not in query.bare:
        return
    name = query.as_name()
    yield from _of_name(passages, name) if name else _of_text(passages)


def _of_name(passages: Passages, name: Name) -> Iterator[int]:
    """Its definitions, and then all that hold it."""
    query = passages.query
    is_code = query.is_quoted or is_compound(name.text) or not query.bare.isalpha()
    holding = passages.best_first(passages.engine.holding(name.text, passages.mask))
    agreement, definitions = _surest(passages, name, passages.definitions(name))
    if agreement > INNERMOST:
        recognised = [
            one
            for one in passages.recognised(name, holding[: passages.batch])
            if is_code or (one.kind != "key" and passages.is_source(one.slot))
        ]
        agreement, definitions = _surest(passages, name, definitions + recognised)
    slots = [one.slot for one in definitions]
    if agreement == NOTHING or definitions[0].kind in ("variable", "key") or not passages.is_source(slots[0]):
        yield from passages.modules(name)[:MAX_LIKELY]
    if name.qualifiers and agreement == NOTHING:
        # A qualifier that no definition has may be a variable, as in `client.send`, or the prefix of a key.
        yield from (one.slot for one in definitions[:2] if one.kind == "function")
        yield from _verbatim(passages, query.bare, True)
    yield from slots
    is_held = False
    for slot in holding if is_code or definitions else ():
        if next(mentions(passages.text(slot), name.text), None) is not None:
            is_held = True
            yield slot
    if not (is_held or query.is_quoted):
        yield from _spelt_otherwise(passages) or (_verbatim(passages, query.bare, True) if is_code else ())


def _surest(passages: Passages, name: Name, definitions: list[Definition]) -> tuple[int, list[Definition]]:
    """Those that agree best with the name's qualifiers, types before values, and what they agree with."""

    def grade(one: Definition) -> tuple[int, bool, int]:
        agreement = _agreement(name.qualifiers, one)
        # `reply.send` is the method of `Reply`, although a test gives a `reply` one too.
        return max(agreement, INNERMOST), not passages.is_source(one.slot), agreement

    def order(one: Definition) -> tuple[int, int, bool]:
        signature = passages.text(one.slot).partition(")")[0] if name.parameters else ""
        missing = len(set(name.parameters) - set(re.findall(r"\w+", signature)))
        return missing, DEFINITION_ORDER.index(one.kind), one.is_bare

    grades = list(map(grade, definitions))
    best = min(grades, default=(NOTHING, True, NOTHING))
    return best[2], sorted(
        (one for one, its in zip(definitions, grades, strict=True) if its == best), key=order
    )


def _agreement(qualifiers: list[str], definition: Definition) -> int:
    if not qualifiers:
        return CONTAINER
    around, key = re.findall(r"[\w$]+", definition.container), identifier_keys(qualifiers[-1])
    if around[-len(qualifiers) :] == qualifiers:
        return CONTAINER
    if around and identifier_keys(around[-1]) == key:
        return INNERMOST
    return (
        CONTEXT if key in identifier_keys(f"{definition.container} {definition.context}").split() else NOTHING
    )


def _of_text(passages: Passages) -> Iterable[int]:
    """The likeliest reading that finds anything."""
    query = passages.query
    if query.is_quoted:
        return _verbatim(passages, query.bare, True)
    is_code, words = not _is_prose(query.bare), query.bare.count(" ") + 1
    is_phrase = is_code or words >= MESSAGE_WORDS
    literal = next(_verbatim_batches(passages, query.bare, is_code), []) if is_phrase else []
    if literal and passages.is_source(literal[0]):
        return literal[:MAX_LIKELY]
    # A test or a manual may hold a message with its blanks filled in.
    found = _messages(passages) + literal or (_spelt_otherwise(passages) if words <= MAX_NAME_WORDS else [])
    if not (found or is_phrase):  # a short message that is a whole string
        strings = (slot for quote in "\"'" for slot in _verbatim(passages, quote + query.bare + quote, True))
        found = list(filter(passages.is_source, strings))
    return found[:MAX_LIKELY]


def _messages(passages: Passages) -> list[int]:
    """The source of a message that the query quotes, or holds with its blanks filled in."""
    found, text = printers(passages), passages.query.text
    for quotation in quotations(text, MESSAGE_WORDS - 1) if looks_printed(text) else ():
        slots = next(_verbatim_batches(passages, quotation, True), [])
        found += filter(passages.is_source, slots) if len(slots) <= MAX_LIKELY else ()
    return found


def _spelt_otherwise(passages: Passages) -> list[int]:
    """Functions and types whose name is the whole query in another style, as "send a mail" is `sendMail`."""
    slots = passages.engine.declaring(_ARTICLE.sub("", passages.query.english), passages.mask)
    return slots and passages.best_first(
        slot for slot in slots if passages.is_source(slot) and is_compound(passages.name_of(slot))
    )


def _verbatim(passages: Passages, phrase: str, is_code: bool) -> Iterator[int]:
    return (slot for batch in _verbatim_batches(passages, phrase, is_code) for slot in batch)


def _verbatim_batches(passages: Passages, phrase: str, is_code: bool) -> Iterator[list[int]]:
    """All that hold a phrase: in its own letter case first, and source code and strings before the rest."""
    words = phrase.split()
    # An escape such as \n joins itself to the word after it.
    inner = phrase.partition(" ")[2] if len(words) > MESSAGE_WORDS else phrase
    holding = passages.engine.holding(inner, passages.mask)
    if holding and not is_code and len(words) <= MESSAGE_WORDS:  # In a test, so few may be there by chance.
        holding = list(filter(passages.is_source, holding))
    holding = holding and passages.best_first(holding)
    for start in range(0, len(holding), passages.batch):
        graded = {}
        for slot in holding[start : start + passages.batch]:
            if found := min(occurrences(passages.text(slot), phrase, is_code), default=None):
                graded[slot] = found[0], not passages.is_source(slot), found[1]
        if graded:
            yield sorted(graded, key=graded.__getitem__)
