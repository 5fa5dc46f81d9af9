"""Finds declarations in a tree-sitter tree, by the roles that a language gives to its node types."""

import functools
import importlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import tree_sitter
from tree_sitter import Node

from runtime.repo.declarations import FUNCTION_KINDS, Declaration
from runtime.repo.languages import Grammar, language_of

_COMMENTS = frozenset({"comment", "line_comment", "block_comment"})
_COMMENT_PARTS = frozenset({"doc_comment", "inner_doc_comment_marker", "outer_doc_comment_marker"})
_CALLS = frozenset({"arguments", "parenthesized_expression"})
# Without a body, these only mention a name.
_MENTIONS = frozenset({"class_specifier", "struct_specifier", "mod_item"})
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?:<.*>|\[.*\])", re.DOTALL)
_QUALIFIER = re.compile(r"\s*(?:\.prototype\.|::|[.:\\])\s*")
_MAX_CALLBACK_BYTES = 2000
_MAX_GAP_BYTES = 400
_MAX_NAME_BYTES = 200
_MAX_DEPTH = 40


class _Found:
    """A declaration while its name and extent are still being settled. A bare block has no kind."""

    def __init__(self, kind: str, node: Node) -> None:
        self.kind = kind
        self.start, self.end = node.start_byte, node.end_byte
        self.name, self.name_start = "", self.start
        self.members: list[_Found] = []
        self.docstring: Node | None = None


def declarations_in(path: str, source: bytes) -> Iterator[Declaration]:
    """Those inside a function stay part of it. Untrusted source belongs in `parsing.parse`."""
    language = language_of(path)
    assert language and language.grammar
    root = _parser(language.grammar).parse(source).root_node
    reader = _Reader(language.grammar, source, root)
    return reader.flatten(reader.members(root, _MAX_DEPTH), [])


@functools.cache
def _parser(grammar: Grammar) -> tree_sitter.Parser:
    module = importlib.import_module(grammar.module)
    return tree_sitter.Parser(tree_sitter.Language(getattr(module, grammar.entry_point)()))


class _Reader:
    def __init__(self, grammar: Grammar, source: bytes, root: Node) -> None:
        self._grammar = grammar
        self._source = source
        self._root = root
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]

    def members(self, scope: Node, depth: int) -> list[_Found]:
        """What is declared directly inside a node."""
        found: list[_Found] = []
        attributes: list[Node] = []
        for node in scope.named_children if depth else ():
            role = self._grammar.roles.get(node.type)
            if role == "attribute":
                attributes.append(node)
                continue
            if role:
                declared = self._read(node, role, depth - 1)
                if attributes and len(declared) == 1 and declared[0].start == node.start_byte:
                    declared[0].start = attributes[0].start_byte
                found += declared
            attributes = []
        return found

    def _read(self, node: Node, role: str, depth: int) -> list[_Found]:
        if role in FUNCTION_KINDS and not _is_module_body(node):
            return [self._named(role, node)]
        if node.type in _MENTIONS and not node.child_by_field_name("body"):
            return []
        members = self.members(node, depth)
        if role == "scope" or role in FUNCTION_KINDS:
            return members
        if role == "block":
            found = _Found("", node)
            found.members = members
            return [found] if members else []
        if role == "wrapper":
            return _widened(members, node)
        found = self._named(role, node)
        if role != "binding":
            found.members = members
            return [found]
        # A name that is bound to one function or nameless type is that function's or type's.
        if len(members) == 1 and (
            members[0].kind in FUNCTION_KINDS or (members[0].kind and not members[0].name)
        ):
            if found.name:
                members[0].name, members[0].name_start = found.name, found.name_start
            return _widened(members, node)
        return members

    def _named(self, kind: str, node: Node) -> _Found:
        found = _Found(kind, node)
        if name := _name_of(node, self._grammar.name_fields.get(node.type, _NAME_FIELDS)):
            found.name, found.name_start = self._text(name), name.start_byte
        if receiver := node.child_by_field_name("receiver"):
            owner = _TYPE_ARGUMENTS.sub("", self._text(receiver)).strip("()").replace("*", " ").split()
            found.name = ".".join([*owner[-1:], found.name])
        if self._grammar.docstring:
            found.docstring = _docstring_in(node, self._grammar.docstring)
        return found

    def _text(self, node: Node) -> str:
        start = node.start_byte
        return self._source[start : min(node.end_byte, start + _MAX_NAME_BYTES)].decode(errors="replace")

    def flatten(self, members: list[_Found], outer: list[str]) -> Iterator[Declaration]:
        for found in members:
            name = _TYPE_ARGUMENTS.sub("", found.name).strip("'\"`")
            names = [*outer, *filter(None, _QUALIFIER.split(name))]
            if name or found.kind in FUNCTION_KINDS:
                yield Declaration(
                    names[-1] if len(names) > len(outer) else "",
                    found.kind,
                    ".".join(names[: max(len(names) - 1, len(outer))]),
                    bisect_right(self._line_starts, found.name_start),
                    bisect_right(self._line_starts, found.end - 1),
                    found.start,
                    found.end,
                    *self._doc_range(found),
                )
            yield from self.flatten(found.members, names)

    def _doc_range(self, found: _Found) -> tuple[int, int]:
        if found.docstring:
            return found.docstring.start_byte, found.docstring.end_byte
        start = found.start
        while not self._grammar.docstring and (comment := self._comment_above(start)) is not None:
            start = comment
            if self._source.startswith(b"/*", start):
                break
        return start, found.start

    def _comment_above(self, position: int) -> int | None:
        """The start of a comment that begins a line, and ends directly above this position."""
        first = max(position - _MAX_GAP_BYTES, 0)
        end = first + len(self._source[first:position].rstrip())
        # Grammars hang comments on various nodes, so they are looked up by place.
        node = self._root.named_descendant_for_byte_range(end - 1, end) if end else None
        while node and node.type in _COMMENT_PARTS:
            node = node.parent
        if node is None or node.type not in _COMMENTS or node.start_byte >= position:
            return None
        start = node.start_byte
        line_start = self._line_starts[bisect_right(self._line_starts, start) - 1]
        is_near = self._source.count(b"\n", end, position) <= 1 + self._source.startswith(b"/**", start)
        return start if is_near and not self._source[line_start:start].strip() else None


def _widened(members: list[_Found], wrapper: Node) -> list[_Found]:
    """A wrapper of one declaration belongs to it."""
    if len(members) == 1:
        members[0].start, members[0].end = wrapper.start_byte, wrapper.end_byte
    return members


def _name_of(node: Node, fields: tuple[str, ...]) -> Node | None:
    name = next(filter(None, map(node.child_by_field_name, fields)), None)
    # In C, a name lies at the bottom of its pointers, arrays and parameter lists.
    while name and name.type.endswith("_declarator") and name.named_child_count:
        name = name.child_by_field_name("declarator") or name.named_children[-1]
    return name


def _is_module_body(function: Node) -> bool:
    """Whether this is a long anonymous function passed to a call, as JavaScript modules are wrapped."""
    is_long = function.end_byte - function.start_byte > _MAX_CALLBACK_BYTES
    return is_long and function.parent is not None and function.parent.type in _CALLS


def _docstring_in(node: Node, string: str) -> Node | None:
    body = node.child_by_field_name("body")
    first = body.named_child(0) if body and body.named_child_count else None
    is_string = first and first.type == "expression_statement" and first.children[0].type == string
    return first if is_string else None
