"""Finds the declarations of Protobuf and GraphQL, whose tree-sitter grammars have no wheels.

Without comments, strings and arguments, both are only declarations and the braces around their members.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from runtime.repo.declarations import Declaration, LineIndex
from runtime.repo.recovery import blanked

_STRING = rb'''"(?:[^"\\\n]|\\.)*+"'''
_ARGUMENTS = re.compile(rb"\((?:[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+(?:\[[^\[\]]*+\][^\[\]]*+)*+\]")
_GAP = re.compile(rb"[ \t]*+\n?[ \t]*+")
_INDENT = re.compile(rb"^[ \t]*\Z", re.MULTILINE)
_OUTERMOST = re.compile(rb"^(?:message|service|enum|type|input|interface) +\w", re.MULTILINE)
_MAX_INDENT = 100
_MAX_DEPTH = 60


class _Schema(NamedTuple):
    """:ivar bodies: what may be declared in the braces after each keyword, and at the top, under "".

    Each pattern has the group `name`, and may have `keyword`, by which `kinds` goes.
    """

    text: re.Pattern[bytes]
    bodies: dict[str, re.Pattern[bytes]]
    kinds: dict[str, str]


def _or_brace(declaration: bytes) -> re.Pattern[bytes]:
    return re.compile(rb"[{}]|" + declaration, re.VERBOSE)


_NOTHING = _or_brace(rb"(?!)")
_MESSAGE = _or_brace(
    rb"""\b (?:option|reserved|syntax|edition)\s[^;{}]*+
    | (?<![\w.]) (?: (?P<keyword>message|enum|service|extend|oneof|rpc) \s++
        | (?:(?:optional|required|repeated)\s++)? (?:map\s*<[^<>]*+>\s*+|[\w.]++\s++) (?=\w++\s*+=) )
    (?P<name>[\w.]++) (?:\s*+=\s*\w++)?"""
)
_PROTOBUF = _Schema(
    re.compile(rb"//.*|/\*(?s:.*?)(?:\*/|\Z)|%b|%b" % (_STRING, _STRING.replace(b'"', b"'"))),
    dict.fromkeys(("", "message", "service", "extend", "oneof"), _MESSAGE)
    | {"enum": _or_brace(rb"\b option\s[^;{}]*+ | \b(?P<name>\w++) \s*+=")},
    {"extend": "extension", "oneof": "variable", "rpc": "function"},
)
_FIELDS = _or_brace(rb"(?<![\w@])(?P<name>\w++) \s*+:")
_GRAPHQL = _Schema(
    re.compile(rb'#.*|"""(?s:\\"""|.)*?(?:"""|\Z)|' + _STRING),
    {
        "": _or_brace(
            rb"""\b schema \b | (?<![\w@]) (?P<extend>extend\s++)?
            (?P<keyword>type|interface|input|enum|union|scalar|directive|query|mutation|subscription|fragment)
            \s++ @?(?P<name>\w++)"""
        ),
        "enum": _or_brace(rb"(?<![\w@])(?P<name>\w++)"),
        **dict.fromkeys(("type", "interface", "input"), _FIELDS),
    },
    dict.fromkeys(("directive", "query", "mutation", "subscription", "fragment"), "function"),
)


def protobuf(source: bytes) -> tuple[list[Declaration], int]:
    return _read(_PROTOBUF, source), 0


def graphql(source: bytes) -> tuple[list[Declaration], int]:
    return _read(_GRAPHQL, source), 0


class _Head(NamedTuple):
    path: list[str]
    kind: str
    start: int


class _Body(NamedTuple):
    """What stands in a pair of braces, and the start of the declaration that they belong to, or -1."""

    keyword: str
    path: list[str]
    owner: int


_UNNAMED = _Body("{", [], -1)


def _read(schema: _Schema, source: bytes) -> list[Declaration]:
    bare = schema.text.sub(lambda text: blanked(text[0]), source)
    code = _ARGUMENTS.sub(lambda arguments: blanked(arguments[0]), bare)
    lines, docs = LineIndex(source), _docs(schema, source)
    # Reading starts afresh at each unindented type, so that a missing brace costs nothing after it.
    starts = [0, *(match.start() for match in _OUTERMOST.finditer(code)), len(code)]
    found = []
    for first, last in pairwise(starts):
        heads, ends = _scan(schema, code, first, last)
        for path, kind, start in heads:
            end = start + len(bare[start : ends.get(start, last)].rstrip())
            found.append(lines.declaration(path, kind, start, end, docs.get(start, start)))
    return found


def _scan(schema: _Schema, code: bytes, position: int, stop: int) -> tuple[list[_Head], dict[int, int]]:
    """Declarations, and the end of each by its start: its closing brace, or else whatever comes next."""
    heads: list[_Head] = []
    ends: dict[int, int] = {}
    around, coming = [_Body("", [], -1)], _UNNAMED
    while match := schema.bodies.get(around[-1].keyword, _NOTHING).search(code, position, stop):
        position, groups = match.end(), match.groupdict()
        if match[0] == b"{":
            around.append(coming if len(around) < _MAX_DEPTH else _UNNAMED)
        else:
            ends[coming.owner] = match.start()
        coming = _UNNAMED
        if match[0] == b"}" and len(around) > 1:
            ends[around.pop().owner] = position
        elif groups.get("name"):
            keyword, outer = (groups.get("keyword") or b"").decode(), around[-1]
            member = "constant" if outer.keyword == "enum" else "variable"
            kind = "extension" if groups.get("extend") else schema.kinds.get(keyword, "type")
            path = outer.path + groups["name"].decode().strip(".").split(".")
            heads.append(_Head(path, kind if keyword else member, match.start()))
            # The fields of a `oneof` are its message's.
            coming = _Body(keyword or "{", outer.path if keyword == "oneof" else path, match.start())
    return heads, ends


def _docs(schema: _Schema, source: bytes) -> dict[int, int]:
    """Where each run of comments or descriptions on lines of their own starts, by what follows it."""
    starts: dict[int, int] = {}
    for text in schema.text.finditer(source):
        start, gap = text.start(), _GAP.match(source, text.end())
        if gap and (start in starts or _INDENT.search(source, max(start - _MAX_INDENT, 0), start)):
            starts[gap.end()] = starts.get(start, start)
    return starts
