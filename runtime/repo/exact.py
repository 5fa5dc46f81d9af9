"""What is certain in a repository, and so comes first: a place, a name's definition, text word for word."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate

from runtime.hints.exact import (
    KEY,
    MAX_RUNS,
    MAX_SOURCES,
    MENTION,
    MESSAGE_WORDS,
    looks_printed,
    mentions,
    parse_name,
    printed_words,
    quotations,
    sources_of,
    verbatim,
    word_runs,
)
from runtime.hints.names import identifier_keys
from runtime.repo.index import declared_token, module_token, spelt_token
from runtime.repo.queries import is_compound
from runtime.repo.ranking import Ranking, Spot

MAX_EXACT = 5  # of each sort, so that a page keeps room for what is ranked
MAX_READ_FILES = 30
MAX_HOLDERS = 300
RUN_BUDGET = 3000  # files that are looked through for the runs of a query's words, the rarest runs first
DEFINITION_ORDER = ("type", "function", "module", "constant", "prototype", "variable", "extension")
# What the qualifiers of a name agree with. Less is surer.
CONTAINER, INNERMOST, PATH, NOTHING = range(4)


def exact_spots(ranking: Ranking) -> list[Spot]:
    query, places = ranking.query, _places(ranking)
    if places and " " not in query.bare:
        return places
    found = next(filter(None, _answers(ranking)), [])
    return places + list(dict.fromkeys(found))[:MAX_EXACT]


def _answers(ranking: Ranking) -> Iterator[list[Spot]]:
    """Each way of reading the query, the likeliest first."""
    query = ranking.query
    if named := parse_name(query.bare):
        definitions, are_sure = _definitions(ranking, *named)
        yield definitions if are_sure else _modules(ranking, *named) + definitions
        yield _mentions(ranking, named[1])
        yield _spelt(ranking)
        if query.is_quoted or is_compound(query.bare):  # a part of a longer name
            yield _verbatim(ranking, query.bare, True)
        return
    is_prose = re.fullmatch(r"\w[\w\s'?.,-]*", query.bare)
    literal = _verbatim(ranking, query.bare, query.is_quoted or not is_prose)
    if literal and (query.is_quoted or ranking.is_welcome(literal[0][0])):
        yield literal
    yield _messages(ranking) + literal  # A test or a manual may hold the message with its blanks filled in.
    yield _spelt(ranking)
    if is_prose and len(query.bare.split()) < MESSAGE_WORDS:  # a short message that is a whole string
        spots = (spot for quote in "\"'" for spot in _verbatim(ranking, quote + query.bare + quote, True))
        yield [spot for spot in spots if ranking.is_welcome(spot[0])]


def _places(ranking: Ranking) -> list[Spot]:
    """The files that the query is the name of, and each line that it points to."""
    whole, found = ranking.query.bare.replace("\\", "/"), []
    for place in sorted(ranking.query.places, key=ranking.is_foreign):
        if place.line or place.path == whole:
            files = _best_first(ranking, ranking.files_at(place))[: 1 if " " in whole else MAX_EXACT]
            # `makefile` may be a word, but `Makefile` is the file.
            is_path = "." in place.path or place.line
            found += [
                (file, place.line) for file in files if is_path or ranking.path(file).endswith(place.path)
            ]
    if " " in whole:  # A frame past the end of a file is in a namesake of it.
        found = [(file, line) for file, line in found if line <= ranking.open(file).source.count(b"\n") + 1]
    found.sort(key=lambda place: not ranking.is_welcome(place[0]))
    return [(file, ranking.open(file).passage_at(line)) for file, line in found[:MAX_EXACT]]


def _definitions(ranking: Ranking, qualifiers: list[str], name: str) -> tuple[list[Spot], bool]:
    """Those that the parser found, a file at a time, and whether they are surely what is meant."""
    # Of thousands that declare `String`, those that know the qualifier are the ones worth opening.
    knowing = set(ranking.files_with(identifier_keys(qualifiers[-1]))) if qualifiers else set()
    files = _best_first(ranking, ranking.files_with(declared_token(name)))
    files.sort(key=lambda file: file not in knowing)
    found = []
    for rank, file in enumerate(files[:MAX_READ_FILES]):
        turns = Counter[int]()
        symbols = [one for one in ranking.open(file).declaring(name) if one.kind in DEFINITION_ORDER]
        for symbol in sorted(symbols, key=lambda one: DEFINITION_ORDER.index(one.kind)):
            agreement = _agreement(qualifiers, symbol.container, ranking.path(file))
            order = (turns[agreement], DEFINITION_ORDER.index(symbol.kind), rank)
            # `reply.send` is the method of `Reply`, although a test gives a `reply` one too.
            grade = (max(agreement, INNERMOST), not ranking.is_welcome(file), agreement)
            found.append((grade, order, file, symbol))
            turns[agreement] += 1
    surest = min(found)[0] if found else (NOTHING, True, NOTHING)
    kept = [(file, symbol) for grade, _, file, symbol in sorted(found) if grade == surest]
    spots = [(file, ranking.open(file).open_definition(symbol)) for file, symbol in kept[:MAX_EXACT]]
    if not qualifiers or surest[0] != NOTHING:
        return spots, bool(kept) and kept[0][1].kind != "variable" and not surest[1]
    # A qualifier that no definition has may be a variable, as in `client.send`, or the prefix of a key.
    is_method = bool(kept) and kept[0][1].kind == "function"
    return spots[: 2 * is_method] + _verbatim(ranking, ranking.query.bare, True) + spots, False


def _modules(ranking: Ranking, qualifiers: list[str], name: str) -> list[Spot]:
    """The source files that go by a name, as `tornado/ioloop.py` does by `tornado.ioloop`."""
    files = _best_first(ranking, filter(ranking.is_welcome, ranking.files_with(module_token(name))))
    inside = [file for file in files if not qualifiers or qualifiers[-1] in ranking.path(file).split("/")]
    return [(file, ranking.best.get(file, (0.0, 0))[1]) for file in inside[:MAX_EXACT]]


def _agreement(qualifiers: list[str], container: str, path: str) -> int:
    around = re.findall(r"[\w$]+", container)
    if not qualifiers or around[-len(qualifiers) :] == qualifiers:
        return CONTAINER
    key = identifier_keys(qualifiers[-1])
    if around and identifier_keys(around[-1]) == key:
        return INNERMOST
    return PATH if key in identifier_keys(f"{container} {path}").split() else NOTHING


def _mentions(ranking: Ranking, name: str) -> list[Spot]:
    """Each file's line that looks most like a declaration. A plain word counts only in such a line."""
    is_code = is_compound(name) or ranking.query.is_quoted or not name.isalpha()
    holders = min((ranking.files_with(key) for key in identifier_keys(name).split()), key=len, default=[])
    found = []
    for rank, file in enumerate(_best_first(ranking, holders)[:MAX_READ_FILES]):
        text, is_welcome = ranking.open(file).source.decode(errors="replace"), ranking.is_welcome(file)
        grade, offset = min(mentions(text, name), default=(MENTION, -1))
        if offset >= 0 and (is_code or (grade < KEY and is_welcome)):
            found.append((not is_welcome, grade, rank, file, 1 + text.count("\n", 0, offset)))
    return [(file, ranking.open(file).passage_at(line)) for *_, file, line in sorted(found)[:MAX_EXACT]]


def _spelt(ranking: Ranking) -> list[Spot]:
    """Functions and types whose name is the whole query in another style, as "send a mail" is `sendMail`."""
    key = ranking.query.as_identifier
    files = _best_first(ranking, filter(ranking.is_welcome, ranking.files_with(spelt_token(key))))
    return [
        (file, ranking.open(file).open_definition(symbol))
        for file in files[:MAX_EXACT]
        for symbol in ranking.open(file).symbols
        if symbol.kind in ("type", "function") and identifier_keys(symbol.name) == key
    ]


def _verbatim(ranking: Ranking, text: str, is_quoted: bool) -> list[Spot]:
    words = text.split()
    if "\n" in text or not (is_quoted or len(words) >= MESSAGE_WORDS):
        return []
    # An escape such as \n joins itself to the word after it.
    inner = " ".join(words[1:]) if len(words) > MESSAGE_WORDS else text
    holders = _by_file(ranking, ranking.engine.passages.holding(inner, ranking.mask, MAX_HOLDERS))
    found = []
    for rank, file in enumerate(_best_first(ranking, holders)[:MAX_READ_FILES]):
        is_welcome = ranking.is_welcome(file)
        # A few words in a test or a translation are as likely there by chance.
        for passage in (
            holders[file][:MAX_EXACT] if is_quoted or is_welcome or len(words) > MESSAGE_WORDS else ()
        ):
            if graded := min(verbatim(ranking.open(file).text(passage), text, is_quoted), default=None):
                in_other_case, outside_string = graded[0]
                found.append((in_other_case, not is_welcome, outside_string, rank, file, passage))
    return [(file, passage) for *_, file, passage in sorted(found)]


def _messages(ranking: Ranking) -> list[Spot]:
    """The source of a message that the query quotes, or holds with its blanks filled in."""
    query = ranking.query
    is_long = query.subject != query.text
    # Of a long text, only the lines that a program may have printed.
    runs = word_runs("\n".join(filter(looks_printed, query.text.splitlines())) if is_long else query.text)
    costs = {run: _holders_at_most(ranking, run) for run in runs[: 10 * MAX_RUNS]}
    rarest = sorted(filter(costs.get, costs), key=costs.__getitem__)[:MAX_RUNS]
    spent = accumulate(costs[run] for run in rarest)
    affordable = [run for run, total in zip(rarest, spent, strict=True) if total <= RUN_BUDGET]
    is_printed = not is_long and looks_printed(query.text)
    # Tests that expect a message may outnumber its source many times.
    slots = sources_of(affordable, ranking.engine.passages, ranking.welcome_mask()) if affordable else set()
    passages = _by_file(ranking, slots.union(list(ranking.hits)[: MAX_SOURCES if is_printed else MAX_EXACT]))
    words = {
        (file, passage): printed_words(ranking.open(file).text(passage), query.text)
        for file in _best_first(ranking, filter(ranking.is_welcome, passages))[:MAX_READ_FILES]
        for passage in passages[file]
    }
    # A question, or a long text, may hold a few words by chance.
    least = MESSAGE_WORDS + (not is_printed)
    found = sorted((spot for spot in words if words[spot] >= least), key=lambda spot: -words[spot])
    for quotation in quotations(query.text, least - 1):
        spots = _verbatim(ranking, quotation, True)
        found += [spot for spot in spots if ranking.is_welcome(spot[0])] if len(spots) <= MAX_EXACT else []
    return list(_first_of_each_file(found))


def _holders_at_most(ranking: Ranking, run: str) -> int:
    return min(map(ranking.scorer.count_with, identifier_keys(run).split()), default=0)


def _by_file(ranking: Ranking, slots: Iterable[int]) -> dict[int, list[int]]:
    passages: dict[int, list[int]] = {}
    for file, passage in map(ranking.scorer.locate, sorted(slots)):
        passages.setdefault(file, []).append(passage)
    return passages


def _first_of_each_file(spots: Iterable[Spot]) -> Iterator[Spot]:
    seen = set()
    for file, passage in spots:
        if file not in seen:
            seen.add(file)
            yield file, passage


def _best_first(ranking: Ranking, files: Iterable[int]) -> list[int]:
    """Those of the files that have any text."""

    def order(file: int) -> tuple[bool, float, str]:
        return not ranking.is_welcome(file), -ranking.best.get(file, (-math.inf,))[0], ranking.path(file)

    return sorted((file for file in files if ranking.files.records[file].passages), key=order)
