"""Finds the keys of YAML, TOML and JSON, and the blocks of Terraform, each with the path that leads to it."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from tree_sitter import Node

from runtime.repo.declarations import Declaration, LineIndex
from runtime.repo.recovery import blanked, repaired
from runtime.repo.syntax import error_line, parser_of, parses

# A table of data has keys without end, so only the outer ones are kept, and long lists stay closed.
MAX_KEYS = 1000
MAX_LIST_ITEMS = 100

_MAX_NAME_BYTES = 200
_PAIRS = ("pair", "block_mapping_pair", "flow_pair")
_MAPPINGS = ("object", "inline_table", "block_mapping", "flow_mapping")
_LISTS = ("array", "block_sequence", "flow_sequence")
_WRAPPERS = ("document", "block_node", "flow_node", "block_sequence_item", "expression", "collection_value")
_NAMING_KEYS = ("name", "id")
_ADDRESSES = {"resource": [], "variable": ["var"]}  # as Terraform's expressions write them
_DOTTED = re.compile(r"[\w-]+(?:\.[^\W\d][\w-]*)+")
_INDENT = re.compile(rb"[ \t]*+")
_COMMENT = re.compile(rb"[ \t]*+(?:#|//)")
_COMMENT_OR_BLANK = re.compile(rb"[ \t]*+(?:#.*)?\n?")
_TEMPLATE_LINE = re.compile(rb"^ *(?:\{\{.*\}\}|\{%.*%\}|<%.*%>) *$", re.MULTILINE)
_TEMPLATE_VALUE = re.compile(rb"\{\{.{0,500}?\}\}")
_TRAILING_COMMA = re.compile(rb",(?=(?:\s|//.*+)*+[\]}])")
# The grammar knows neither an exponent's plus sign, nor what Python writes for a number that is not finite.
_ODD_NUMBER = re.compile(rb"(?<=[\s:,\[])-?(?:[\d.]++[eE]\+\d++|NaN|Infinity)(?=\s*+[,\]}])")


class _Key(NamedTuple):
    """:ivar path: its name, after those of any levels that it skips, as `tool.ruff` does."""

    path: list[str]
    node: Node
    value: Node | None
    kind: str = "key"


_KeysIn = Callable[[Node], Iterable[_Key]]


def yaml(source: bytes) -> tuple[list[Declaration], int]:
    """Templates, such as Helm's, are read as if they were filled in."""
    masked = _TEMPLATE_LINE.sub(lambda line: blanked(line[0]), source)
    masked = _TEMPLATE_VALUE.sub(lambda value: b"_" * len(value[0]), masked)
    return _read("tree_sitter_yaml", source, masked, _documents, _data_keys)


def toml(source: bytes) -> tuple[list[Declaration], int]:
    return _read("tree_sitter_toml", source, source, _tables, _data_keys)


def json(source: bytes) -> tuple[list[Declaration], int]:
    """Comments and trailing commas are allowed. A file that is a list holds records, and declares nothing."""
    if re.match(rb"\s*\[", source):
        return [], 0
    masked = _ODD_NUMBER.sub(lambda number: b"1" * len(number[0]), _TRAILING_COMMA.sub(b" ", source))
    return _read("tree_sitter_json", source, masked, _pairs, _data_keys, repair=False)


def terraform(source: bytes) -> tuple[list[Declaration], int]:
    return _read("tree_sitter_hcl", source, source, _blocks, _arguments)


def _read(
    grammar: str, source: bytes, masked: bytes, outermost: _KeysIn, inner: _KeysIn, repair: bool = True
) -> tuple[list[Declaration], int]:
    """Level by level, so that a value is opened only if all of its keys fit."""
    parser = parser_of(grammar)
    root = parser.parse(masked).root_node
    damaged_line = error_line(root, source)
    if damaged_line and repair:
        root = parser.parse(repaired(source, masked, root, lambda text: parses(parser, text))).root_node
    lines, found = LineIndex(source), list[Declaration]()
    waiting = deque([(list[str](), root, outermost)])
    while waiting and len(found) < MAX_KEYS:
        outer, value, keys_in = waiting.popleft()
        keys = list(keys_in(value))
        for key in keys if len(found) + len(keys) <= MAX_KEYS else ():
            path = outer + key.path
            found.append(lines.declaration(path, key.kind, *_extent(source, lines, key.node)))
            if key.value:
                waiting.append((path, key.value, inner))
    return sorted(found, key=lambda each: (each.start, -each.end)), damaged_line


def _extent(source: bytes, lines: LineIndex, node: Node) -> tuple[int, int, int]:
    """Its start, its end and the start of the comments above it, which grammars hang on the key before."""
    start, end = node.byte_range
    while (last := lines.start(end - 1)) > start and _COMMENT_OR_BLANK.fullmatch(source, last, end):
        end = last
    end -= source.endswith(b"\n", start, end)
    doc_start, top = start, lines.start(start)
    if _INDENT.fullmatch(source, top, start):
        while top and _COMMENT.match(source, above := lines.start(top - 1)):
            doc_start = top = above
    return start, end, doc_start


def _documents(stream: Node) -> Iterator[_Key]:
    """A Kubernetes object goes by its kind and name, since a file may hold many with the same keys."""
    for document in stream.named_children:
        keys = list(_data_keys(document))
        values = {key.path[-1]: key.value for key in keys}
        metadata = values.get("metadata")
        kind, name = _text(values.get("kind")), _own_name(_data_keys(metadata)) if metadata else ""
        yield from [_Key([kind, name], _unwrapped(document), document, "block")] if kind and name else keys


def _tables(document: Node) -> Iterator[_Key]:
    for node in document.named_children:
        if node.type in ("table", "table_array_element"):
            yield _Key(_path(node.named_children[0]), node, node)
    yield from _pairs(document)


def _data_keys(value: Node) -> Iterator[_Key]:
    """A list's item goes by its own name, if it has one. Otherwise its keys count as the list's."""
    value = _unwrapped(value)
    if value.type not in _LISTS:
        yield from _pairs(value)
    elif value.named_child_count <= MAX_LIST_ITEMS:
        for item in value.named_children:
            keys = list(_pairs(_unwrapped(item)))
            yield from [_Key([name], item, item)] if (name := _own_name(keys)) else keys


def _pairs(mapping: Node) -> Iterator[_Key]:
    for pair in mapping.named_children:
        if pair.type in _PAIRS and pair.named_child_count:
            key, *rest = (child for child in pair.named_children if child.type != "comment")
            if (path := _path(key))[-1] not in ("", "<<"):  # YAML's merge
                yield _Key(path, pair, rest[-1] if rest else None)
        elif pair.is_error or pair.type in _MAPPINGS:
            yield from _pairs(pair)


def _own_name(keys: Iterable[_Key]) -> str:
    names = {key.path[-1]: key.value for key in keys if key.path[-1] in _NAMING_KEYS}
    return next((name for key in _NAMING_KEYS if (name := _text(names.get(key)))), "")


def _blocks(file: Node) -> Iterator[_Key]:
    for key in (key for body in file.named_children for key in _arguments(body)):
        word, *labels = key.path
        if key.node.type != "block":
            yield key
        elif word == "locals" and key.value:
            for local in _arguments(key.value):
                yield local._replace(path=["local", *local.path], kind="constant")
        else:
            yield key._replace(path=_ADDRESSES.get(word, [word]) + labels or [word], kind="block")


def _arguments(body: Node) -> Iterator[_Key]:
    for node in _unwrapped(body).named_children:
        parts = node.named_children
        if node.type == "block":
            path = [_text(part) for part in parts if part.type in ("identifier", "string_lit")]
            yield _Key(path, node, next((part for part in parts if part.type == "body"), None))
        elif node.type in ("attribute", "object_elem") and (name := _text(parts[0])):
            yield _Key([name], node, parts[-1])


def _unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and (inner := [one for one in node.named_children if one.type != "comment"]):
        node = inner[-1]  # after any anchor or tag
    return node


def _path(key: Node) -> list[str]:
    """`server.port` is the same path, whether it is written as one key or as two."""
    if key.type == "dotted_key":
        return [name for part in key.named_children for name in _path(part)]
    name = _text(key)
    return name.split(".") if _DOTTED.fullmatch(name) else [name]


def _text(scalar: Node | None) -> str:
    """Empty for anything that is no name, such as a list, a long text or a template's blank."""
    if scalar is None or scalar.end_byte - scalar.start_byte > _MAX_NAME_BYTES:
        return ""
    scalar = _unwrapped(scalar)
    text = (scalar.text or b"").decode(errors="replace").strip("\"'")
    is_name = scalar.type not in (*_MAPPINGS, *_LISTS) and "\n" not in text and "_____" not in text
    return text if is_name else ""
