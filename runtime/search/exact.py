"""What is certain, and so comes before any ranking: a place, a name's definition, text word for word."""

from __future__ import annotations

import re
from itertools import chain, islice, repeat, zip_longest

from runtime.search.literals import (
    MAX_SOURCES,
    MESSAGE_WORDS,
    occurrences,
    printers,
    prose_run,
    quotations,
    word_for_word,
)
from runtime.search.names import holds, identifier_keys, is_compound
from runtime.search.passages import Passages
from runtime.search.query import Name, looks_printed, name_in, names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from runtime.hints.ranking_kernel import RankerEngine
    from runtime.lexicon.model import Lexicon
    from runtime.search.passages import Definition, Found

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
_is_plain_words = re.compile(r"[A-Za-z][a-z]*+(?: (?:[A-Za-z][a-z]*+[0-9]?|[0-9])){3,}\??").fullmatch
_ARTICLE = re.compile(r" (?:an?|the)(?= )")


def exact_matches(passages: Passages) -> Iterator[Found]:
    """What belongs first, surest first. Some slots repeat. Texts are read only as slots are asked for."""
    query = passages.query
    if query.is_report:
        return
    if places := passages.places():
        yield from _exact(places)
        if " " not in query.bare and not query.is_quoted:
            return
    if query.is_quoted:
        yield from _exact(_of_quotation(passages))
    elif name := name_in(query.bare):
        yield from _of_name(passages, name)
    else:
        yield from _of_text(passages)


def is_plain_question(
    text: str, engine: RankerEngine, mask: bytearray | None, lexicon: Lexicon | None
) -> bool:
    """A quick proof that `exact_matches` finds nothing, among passages that lie in no file.

    Most queries are a few English words. `_of_text` makes only these three look-ups for them.
    """
    if not _is_plain_words(text):
        return False
    words = text.count(" ") + 1
    return not (
        engine.holding(text.partition(" ")[2], mask)
        or engine.sharing(text, prose_run(words), mask, MAX_SOURCES, Passages.prose_budget)
        or (
            words <= MAX_NAME_WORDS
            and (engine.declaring(_ARTICLE.sub("", text), mask) or (lexicon and lexicon.translate(text)))
        )
    )


def _exact(slots: Iterable[int]) -> Iterator[Found]:
    return zip(slots, repeat(True))


def _likely(slots: Iterable[int]) -> Iterator[Found]:
    return zip(islice(slots, MAX_LIKELY), repeat(False))


def _of_quotation(passages: Passages) -> Iterator[int]:
    """All that hold the quoted text, and of a name the definitions first."""
    phrase = passages.query.bare.strip()
    if name := name_in(phrase):
        agreement, definitions = _definitions(passages, name, _candidates(passages, name.text), True)
        # Backticks mark a name in prose, so `Pool.close` may be declared in other words.
        is_meant = passages.query.text.startswith("`") and agreement <= INNERMOST
        yield from (one.slot for one in definitions if is_meant or holds(passages.text(one.slot), phrase))
    if phrase:
        yield from _word_for_word(passages, phrase)


def _of_name(passages: Passages, name: Name) -> Iterator[Found]:
    """Its definitions, then all that hold it, and if none does, what it nearly is."""
    is_code = is_compound(name.text) or not name.written.isalpha()
    candidates = _candidates(passages, name.text)
    agreement, definitions = _definitions(passages, name, candidates, is_code)
    slots, modules = [one.slot for one in definitions], []
    if agreement == NOTHING or definitions[0].kind in ("variable", "key") or not passages.is_source(slots[0]):
        modules = passages.modules(name)[:MAX_LIKELY]
    holding: Iterable[int] = ()
    if is_code or definitions or passages.words_are_names:
        holding = (slot for slot in candidates if holds(passages.text(slot), name.text))
    if name.qualifiers:
        exact = chain(modules, _of_qualified(passages, name, agreement, definitions))
    else:
        named = (slot for slot in modules if holds(passages.text(slot), name.text))
        exact, holding = chain(named, slots, holding), ()
    is_held = False
    for slot in exact:
        is_held = True
        yield slot, True
    if not is_held:
        yield from _likely(modules or _nearly(passages, name, is_code, bool(candidates)))
    yield from zip(chain(modules, slots, holding), repeat(False))


def _of_qualified(
    passages: Passages, name: Name, agreement: int, definitions: list[Definition]
) -> Iterator[int]:
    """The definitions that belong to the qualifier, and all that hold the name with it."""
    written = _word_for_word(passages, name.written.partition("(")[0] or name.written)
    if agreement < CONTEXT or (agreement == CONTEXT and definitions[0].kind != "key"):
        # A test that sets `request.user` does not define it.
        yield from (one.slot for one in definitions if one.kind != "constant" or passages.is_source(one.slot))
        yield from written
        yield from (one.slot for one in definitions)
    elif first := list(islice(written, 1)):  # The qualifier may be a variable, as in `client.send`.
        yield from (one.slot for one in definitions[:2] if one.kind == "function")
        yield from chain(first, written)


def _nearly(passages: Passages, name: Name, is_code: bool, has_known_words: bool) -> list[int]:
    """What a name that nothing holds may stand for: another style of it, a longer name, or a slip."""
    if name.qualifiers and (files := passages.near_files(name.written)):
        return files
    found = _spelt_otherwise(passages)
    if not found and is_code:
        found = list(islice(_verbatim(passages, name.written, True), MAX_LIKELY))
    # A plain word is left to the ranking if the code has its stem, or if it is of another language.
    if found or (not is_code and (has_known_words or not name.text.isascii())):
        return found
    graded = []
    for text in passages.near_names(name.text):
        for owner in [
            name.qualifiers,
            *([near] for one in name.qualifiers[-1:] for near in passages.near_names(one)),
        ]:
            near = Name(text, owner, text, name.parameters)
            graded.append(_surest(passages, near, passages.definitions(near)))
    graded.sort(key=lambda one: one[0])
    return [one.slot for _, definitions in graded for one in definitions] or passages.near_files(name.written)


def _candidates(passages: Passages, phrase: str) -> list[int]:
    """Those that have a phrase's words in a row, in the model's order."""
    slots = passages.engine.holding(phrase, passages.mask)
    return slots and passages.best_first(slots)


def _definitions(
    passages: Passages, name: Name, candidates: list[int], is_code: bool
) -> tuple[int, list[Definition]]:
    """The surest of those that the index knows or, failing that, of those that patterns find."""
    known = passages.definitions(name)
    agreement, definitions = _surest(passages, name, known)
    if agreement <= INNERMOST:
        return agreement, definitions
    owned = {one.slot for one in known if one.container}  # A type that these only mention is no owner.
    recognised = [
        one
        for one in passages.recognised(name, passages.may_declare(candidates))
        if (one.container or one.slot not in owned)
        and (is_code or (one.kind != "key" and passages.is_source(one.slot)))
    ]
    return _surest(passages, name, definitions + recognised)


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


def _of_text(passages: Passages) -> Iterable[Found]:
    """The likeliest reading that finds anything."""
    query = passages.query
    if uses := passages.uses():
        return _exact(uses)
    is_code, words = not _is_prose(query.bare), query.bare.count(" ") + 1
    is_phrase = is_code or words >= MESSAGE_WORDS
    batches = _verbatim_batches(passages, query.bare, is_code) if is_phrase else iter(())
    first: list[int] = next(batches, [])
    literal = _as_written(passages, chain(first, chain.from_iterable(batches))) if first else ()
    if (is_code or " OR " in query.bare) and (names := names_in(query.bare)):
        return chain(literal, _in_turns([_of_name(passages, name) for name in names]))
    if first and passages.is_source(first[0]):
        return literal
    if "\n" in query.bare and not first and (swept := [*passages.sweep(query.bare)]):
        return _exact(swept)
    # A test or a manual may hold a message or a route with its blanks filled in.
    found = (passages.routes() if is_code else []) or _messages(passages)
    if not (found or first) and words <= MAX_NAME_WORDS:
        found = _spelt_otherwise(passages) or (passages.near_files(query.bare) if words == 1 else [])
    if not (found or is_phrase):  # a short message that is a whole string
        strings = (slot for quote in "\"'" for slot in _verbatim(passages, quote + query.bare + quote, True))
        return _as_written(passages, filter(passages.is_source, strings))
    return chain(_likely(found), literal) if found else literal


def _as_written(passages: Passages, slots: Iterable[int]) -> Iterator[Found]:
    """All that have the query in its own letter case, and a few that have it in another."""
    pattern, others = word_for_word(passages.query.bare), 0
    for slot in slots:
        is_exact = pattern.search(passages.text(slot)) is not None
        others += not is_exact
        if is_exact or others <= MAX_LIKELY:
            yield slot, is_exact


def _in_turns(lists: list[Iterator[Found]]) -> Iterator[Found]:
    """The exact matches of several names, one of each at a time, and then the others."""
    others = []
    for found in filter(None, chain.from_iterable(zip_longest(*lists))):
        if found[1]:
            yield found
        else:
            others.append(found)
    yield from others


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


def _word_for_word(passages: Passages, phrase: str) -> Iterator[int]:
    """All that hold a phrase exactly, however many they are and wherever it stands."""
    pattern = word_for_word(phrase)
    yield from (slot for slot in _verbatim(passages, phrase, True) if pattern.search(passages.text(slot)))
    yield from passages.sweep(phrase)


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
