"""Finds where each function and its doc comment lie in a source file."""

import functools
import importlib
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from runtime.repo.languages import PYTHON, Language
from runtime.repo.walking import indent_before

_COMMENTS = frozenset({"comment", "line_comment", "block_comment"})
_ATTRIBUTES = frozenset({"attribute_item", "decorator"})
_CALLS = frozenset({"arguments", "parenthesized_expression"})
_MEMBER_LISTS = frozenset({"class_body", "field_declaration_list", "object", "statement_block"})
_MAX_CALLBACK_BYTES = 2000
_MAX_DEPTH = 40


class Function(NamedTuple):
    """Byte ranges of a function and of its doc comment, which may be before, inside or empty."""

    start: int
    end: int
    doc_start: int
    doc_end: int

    def doc(self, source: bytes) -> bytes:
        """The doc comment as written, markers included."""
        return source[self.doc_start : self.doc_end]

    def code(self, source: bytes) -> bytes:
        """The function without its doc comment."""
        if not self.start < self.doc_start < self.end:
            return source[self.start : self.end]
        return source[self.start : self.doc_start].rstrip() + source[self.doc_end : self.end]


def split_functions(source: bytes, language: Language) -> list[Function]:
    """The outermost functions and methods, in order. Those nested in them stay part of them."""
    tree = tree_sitter.Parser(_grammar(language)).parse(source)
    return list(_functions_in(tree.root_node, source, language, _MAX_DEPTH))


@functools.cache
def _grammar(language: Language) -> tree_sitter.Language:
    module = importlib.import_module(language.module)
    return tree_sitter.Language(getattr(module, language.entry_point)())


def _functions_in(scope: Node, source: bytes, language: Language, depth: int) -> Iterator[Function]:
    children = scope.named_children
    for position, node in enumerate(children):
        kind = node.type
        if kind in language.functions and not _is_module_body(node):
            yield _docstring_in(node) if language is PYTHON else _with_lead(node, children, position, source)
        elif depth and (kind in language.scopes or kind in language.functions):
            found = list(_functions_in(node, source, language, depth - 1))
            if len(found) != 1 or not _wraps(node, found[0], language):
                yield from found
            elif language is PYTHON:
                yield found[0]._replace(start=node.start_byte)
            else:
                yield _with_lead(node, children, position, source)


def _is_module_body(function: Node) -> bool:
    """Whether this is a long anonymous function passed to a call, as JavaScript modules are wrapped."""
    is_long = function.end_byte - function.start_byte > _MAX_CALLBACK_BYTES
    return is_long and function.parent is not None and function.parent.type in _CALLS


def _wraps(node: Node, function: Function, language: Language) -> bool:
    """Whether the node only introduces the function, rather than being a class or object around it."""
    if node.type not in language.wrappers:
        return False
    inner = node.descendant_for_byte_range(function.start, function.end)
    while inner is not None and inner != node:
        if inner.type in _MEMBER_LISTS:
            return False
        inner = inner.parent
    return True


def _docstring_in(function: Node) -> Function:
    body = function.child_by_field_name("body")
    first = body.named_child(0) if body and body.named_child_count else None
    if first and first.type == "expression_statement" and first.children[0].type == "string":
        return Function(function.start_byte, function.end_byte, first.start_byte, first.end_byte)
    return Function(function.start_byte, function.end_byte, function.end_byte, function.end_byte)


def _with_lead(node: Node, siblings: list[Node], position: int, source: bytes) -> Function:
    """The node with the attributes, and then the comments, that stand directly above it."""
    while position and siblings[position - 1].type in _ATTRIBUTES:
        position -= 1
    start = doc_start = siblings[position].start_byte
    while position and _leads_to(siblings[position - 1], doc_start, source):
        position -= 1
        doc_start = siblings[position].start_byte
        if source.startswith(b"/*", doc_start):
            break
    return Function(start, node.end_byte, doc_start, start)


def _leads_to(comment: Node, following: int, source: bytes) -> bool:
    if comment.type not in _COMMENTS:
        return False
    start = comment.start_byte
    # Some grammars count the line's end as part of the comment, so start one byte early.
    line_ends = source.count(b"\n", comment.end_byte - 1, following)
    return indent_before(source, start) is not None and line_ends <= 1 + source.startswith(b"/**", start)
