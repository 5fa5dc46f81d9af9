"""What is certain, and so comes before any ranking: a place, a name's definition, text word for word."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from runtime.hints.names import identifier_keys
from runtime.repo.index import declared_token, spelt_token
from runtime.repo.queries import is_compound
from runtime.repo.ranking import Ranking, Spot

MAX_EXACT = 5  # of each sort, so that a page keeps room for what is ranked
MAX_READ_FILES = 30
MAX_HOLDERS = 300
# Unquoted text needs this many words in a string of the code, and the second number anywhere else.
MESSAGE_WORDS, SENTENCE_WORDS = 3, 6

_DEFINITION_ORDER = ("type", "function", "module", "constant", "prototype", "variable", "extension")
# Lines that look like a declaration of NAME, the surest first, for what no parser has seen.
_DECLARING = (
    r"\b(?:class|struct|enum|interface|trait|typedef|type|alias|data|newtype|record|def\w*+|function|func|fun"
    r"|fn|sub|proc|macro|define|const|let|va[lr]|local|table|view)[ \t*]++(?:\w++[.:])?NAME",
    r"^(?:pub use|export) [^=(]*NAME",
    r"^\s*+(?:[\w.<>\[\],*&?]++[ \t*&]++)*?(?:self\.|this\.|[@$])?NAME\s*+(?::?=(?!=)|::? |\(\)\s*+\{)",
    r"^\s*+(?!return|new|await|throw|import|use|from|impl)(?:[\w.<>\[\],:?]++[ \t*&]++)+?NAME\s*+[(;{]",
)
_STRING = re.compile(r""""((?:[^"\\\n]|\\.){12,400}+)"|'((?:[^'\\\n]|\\.){12,400}+)'|`([^`\n]{12,400}+)`""")
_PLACEHOLDER = re.compile(r"%[-+#\d.l]*+[a-zA-Z]|[$#]?\{[^{}]*+\}|\\\([^()]*+\)|\$\w++|\\.")
_LIST_BREAK = re.compile(
    rb"(?:(?<=::\{)|(?<=export \{)|(?<=,))\n(?= +[\w, ]*(?:\n|$))"
)  # in a list of exports
_UNRELATED = 3  # a misfit
_LOOKS_PRINTED = re.compile(r"""[:'"\d/=]""")


def exact_spots(ranking: Ranking) -> Iterator[Spot]:
    query = ranking.query
    places = list(islice(_places(ranking), MAX_EXACT))
    if " " not in query.bare and places:
        yield from places
    elif query.name:
        yield from islice(_named(ranking, *query.name), MAX_EXACT)
    else:
        yield from places
        texts = (
            [*_verbatim(ranking, query.bare, query.is_quoted)] or [*_messages(ranking)] or [*_spelt(ranking)]
        )
        yield from texts[:MAX_EXACT]


def _places(ranking: Ranking) -> Iterator[Spot]:
    """A file that the query is the name of, and each line that it points to."""
    is_alone, spots = " " not in ranking.query.bare, []
    for place in ranking.query.places:
        if place.line or (is_alone and ranking.query.bare.replace("\\", "/") == place.path):
            for file in _best_first(ranking, ranking.files_at(place))[: MAX_EXACT if is_alone else 1]:
                if "." in place.path or place.line or ranking.files.ids[file].endswith(place.path):
                    spots.append((file, place.line))
    for file, line in sorted(spots, key=lambda spot: not ranking.is_welcome(spot[0])):
        yield file, ranking.open(file).passage_at(line)


def _named(ranking: Ranking, qualifiers: list[str], name: str) -> list[Spot]:
    """A name's definitions. Without any, the lines that hold it."""
    found = []
    files = ranking.files_with(declared_token(name))
    # Of thousands that declare `String`, those that know the qualifier are the ones worth opening.
    knowing = set(ranking.files_with(identifier_keys(qualifiers[-1]))) if qualifiers else set()
    ordered = sorted(_best_first(ranking, files), key=lambda file: file not in knowing)
    for rank, file in enumerate(ordered[:MAX_READ_FILES]):
        for symbol in ranking.open(file).declaring(name):
            if symbol.kind in _DEFINITION_ORDER:
                misfit = _misfit(qualifiers, symbol.container, ranking.files.ids[file])
                order = (misfit, not ranking.is_welcome(file), _DEFINITION_ORDER.index(symbol.kind), rank)
                found.append((order, symbol.start_line, file, symbol))
    found.sort()
    # A qualifier that no definition has may be a variable, or the prefix of a key.
    is_unplaced = qualifiers and not (found and found[0][0][0] < _UNRELATED)
    if is_unplaced and (written := list(_verbatim(ranking, ranking.query.bare, True))):
        return written
    # Each file gets a turn before any gets a second.
    kept = [(file, symbol) for order, _, file, symbol in found if order[:2] == found[0][0][:2]][
        :MAX_READ_FILES
    ]
    turns = sorted(range(len(kept)), key=lambda one: any(file == kept[one][0] for file, _ in kept[:one]))
    spots = [(kept[one][0], ranking.open(kept[one][0]).definition(kept[one][1])) for one in turns[:MAX_EXACT]]
    return spots or _mentions(ranking, name) or [*_spelt(ranking)]


def _spelt(ranking: Ranking) -> Iterator[Spot]:
    """Functions and types whose name is the whole query in another style, as "send a mail" is `sendMail`."""
    key = ranking.query.as_identifier
    for file in _best_first(ranking, ranking.files_with(spelt_token(key)))[:MAX_EXACT]:
        for symbol in ranking.open(file).symbols if ranking.is_welcome(file) else ():
            if symbol.kind in ("type", "function") and identifier_keys(symbol.name) == key:
                yield file, ranking.open(file).definition(symbol)
                break


def _misfit(qualifiers: list[str], container: str, path: str) -> int:
    """0 if the qualifiers name the container, and more as they name only a part of it or of the path."""
    around = re.findall(r"[\w$]+", container)
    if not qualifiers or around[-len(qualifiers) :] == qualifiers:
        return 0
    key = identifier_keys(qualifiers[-1])
    if around and identifier_keys(around[-1]) == key:
        return 1
    return 2 if key in identifier_keys(f"{container} {path}").split() else _UNRELATED


def _mentions(ranking: Ranking, name: str) -> list[Spot]:
    """Each file's line that looks most like a declaration. A plain word counts only in such a line."""
    # The letters come first, so that a search skips to them.
    word = rf"{re.escape(name)}(?<![\w$]{re.escape(name)})(?![\w$])"
    patterns = [re.compile(pattern.replace("NAME", word).encode()) for pattern in _DECLARING]
    is_code = is_compound(name) or ranking.query.is_quoted or not name.isalpha()
    holders = min((ranking.files_with(key) for key in identifier_keys(name).split()), key=len, default=[])
    found = []
    for rank, file in enumerate(_best_first(ranking, holders)[:MAX_READ_FILES]):
        source = ranking.open(file).source
        lines = [
            (next((sort for sort, one in enumerate(patterns) if one.search(line)), len(patterns)), offset)
            for offset, line in islice(_lines_with(re.compile(word.encode()), source), MAX_HOLDERS)
        ]
        if lines and (is_code or (min(lines)[0] < len(patterns) and ranking.is_welcome(file))):
            found.append((not ranking.is_welcome(file), min(lines)[0], rank, file, min(lines)[1]))
    return [(file, ranking.open(file).passage_holding(offset)) for *_, file, offset in sorted(found)]


def _verbatim(ranking: Ranking, text: str, is_quoted: bool) -> Iterator[Spot]:
    """Where the text stands word for word. Unless it was quoted, that must be unlikely to be chance."""
    words = text.split()
    is_syntax = not re.fullmatch(r"[\w\s'?.-]*", text)
    if not words or "\n" in text or not (is_quoted or is_syntax or len(words) >= MESSAGE_WORDS):
        return
    # An escape such as \n joins itself to the word beside it.
    inner = " ".join(words[1:]) if len(words) > MESSAGE_WORDS else text
    slots = ranking.engine.passages.holding(inner, ranking.mask, MAX_HOLDERS)
    pattern = re.compile(
        rb"\s+".join(re.escape(word.encode(errors="replace")) for word in words), re.IGNORECASE
    )
    passages: dict[int, list[int]] = {}
    for file, passage in map(ranking.scorer.locate, slots):
        passages.setdefault(file, []).append(passage)
    found = []
    for rank, file in enumerate(_best_first(ranking, passages)[:MAX_READ_FILES]):
        source, is_welcome = ranking.open(file).source, ranking.is_welcome(file)
        for passage in passages[file]:
            for match in islice(pattern.finditer(source, *ranking.open(file).ranges[passage][:2]), MAX_EXACT):
                before = source[source.rfind(b"\n", 0, match.start()) + 1 : match.start()]
                in_string = any(before.count(quote) % 2 for quote in b"\"'`")
                is_same = match[0] == text.encode(errors="replace")
                is_message = in_string and is_welcome and (is_same or len(words) > MESSAGE_WORDS)
                if is_quoted or is_message or len(words) >= SENTENCE_WORDS or (is_same and is_syntax):
                    found.append((not is_same, not is_welcome, not in_string, rank, match.start(), file))
    yield from dict.fromkeys(
        (file, ranking.open(file).passage_holding(start)) for *_, start, file in sorted(found)
    )


def _messages(ranking: Ranking) -> Iterator[Spot]:
    """The source of a message that the query quotes, or holds with its blanks filled in."""
    query = ranking.query
    if not _LOOKS_PRINTED.search(query.text):
        return
    found: list[tuple[int, int, Spot]] = []
    likely = [(file, passage) for file, (_, passage) in islice(ranking.best.items(), MAX_EXACT)]
    for file, passage in dict.fromkeys([*likely, *map(ranking.scorer.locate, islice(ranking.hits, 10))]):
        for string in (
            () if not ranking.is_welcome(file) else _STRING.findall(ranking.open(file).text(passage))
        ):
            pieces = [piece.strip() for piece in _PLACEHOLDER.split("".join(string))]
            words = sum(len(re.findall(r"(?<!\S)[^\W\d]{2,}", piece)) for piece in pieces)
            if words > MESSAGE_WORDS and all(piece in query.text for piece in pieces):
                found.append((-words, len(found), (file, passage)))
    yield from (spot for *_, spot in sorted(found))
    for quotation in query.quotations[:MAX_EXACT]:
        spots = list(_verbatim(ranking, quotation, True))
        if len(spots) <= MAX_EXACT:
            yield from (spot for spot in spots if ranking.is_welcome(spot[0]))


def _lines_with(pattern: re.Pattern[bytes], source: bytes) -> Iterator[tuple[int, bytes]]:
    """Each match's offset, and its line up to a length at which patterns stay quick."""
    for match in pattern.finditer(source):
        before = _LIST_BREAK.sub(b" ", source[max(match.start() - 160, 0) : match.start()]).rpartition(b"\n")[
            2
        ]
        yield match.start(), before + source[match.start() : match.end() + 40].partition(b"\n")[0]


def _best_first(ranking: Ranking, files: Iterable[int]) -> list[int]:
    """Those of the files that have any text."""

    def order(file: int) -> tuple[bool, float, str]:
        return not ranking.is_welcome(file), -ranking.best.get(file, (-math.inf,))[0], ranking.files.ids[file]

    return sorted((file for file in files if ranking.files.records[file].passages), key=order)
