"""Finds declarations in a tree-sitter tree, by the roles that a language gives to its node types."""

import functools
import importlib
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

import tree_sitter
from tree_sitter import Node, Parser

from runtime.repo.declarations import FUNCTION_KINDS, VALUE_KINDS, Declaration, LineIndex
from runtime.repo.grammar import Grammar
from runtime.repo.languages import language_of
from runtime.repo.recovery import blanked, repaired

Reader = Callable[[bytes], tuple[list[Declaration], int]]

# The fields in which grammars usually put a name.
_NAME_FIELDS = ("name", "declarator", "left", "key", "property")
_BOUND_KINDS = {"constant": "constant", "variable": "variable", "binding": "variable", "alias": "type"}

_KEYWORD = re.compile(rb"""(@?\w+)[\s(:]*("[^"\n]*|'[^'\n]*|[\w.?!-]*)""")
# An import, or a short name for another module's member, repeats what is declared elsewhere.
_IMPORT = re.compile(rb"(\w+) = (?:(?:await )?(?:require|@?import)\b|\w[\w.]*\.\1;?$)", re.MULTILINE)
_CONSTANT = re.compile(rb"(?:[a-z]+ ){0,3}const(?:expr)? [\w ]+[:=]")
# Most bodies declare nothing, which this tells more quickly than their nodes do.
_MAY_NEST = re.compile(rb"def |function|fn |=>|class ")
_VALUE_NAME = re.compile(r"(?!_$)[\w$#'\"][\w$.:'-]*[?!=]?")
_NOT_IN_NAME = re.compile(r"(?<=\w)(?:<.*>|\[.*\])|\.prototype\b|^(?:module\.)?exports\b|^this\.", re.DOTALL)
_QUALIFIER = re.compile(r"\s*(?:::|[.:\\])\s*(?=[\w$~#])")
_MAX_CALLBACK_BYTES = 2000
_MAX_GAP_BYTES = 400
_MAX_NAME_BYTES = 200
_MAX_DEPTH = 60


class _Found:
    """A declaration while its name and extent are still being settled. A bare block has no kind."""

    def __init__(self, kind: str, node: Node, members: "list[_Found] | None" = None) -> None:
        self.kind = kind
        self.start, self.end = node.start_byte, node.end_byte
        self.name, self.name_start = "", self.start
        self.members = members or []
        self.docstring: Node | None = None


def declarations_in(path: str, source: bytes) -> tuple[list[Declaration], int]:
    """Those found, and the line of the first syntax error or 0. Untrusted source belongs in `parsing`."""
    language = language_of(path, source)
    assert language
    if language.reader:
        module, _, function = language.reader.partition(":")
        read: Reader = getattr(importlib.import_module(f"runtime.repo.{module}"), function)
        return read(source)
    assert language.grammar
    grammar = language.grammar
    masked = _as_parsed(source, grammar)
    reader = _Reader(grammar, source, masked)
    found, line = reader.declarations(), error_line(reader.root, source)
    if not line:
        return found, 0
    parser = reader.parser
    mended = repaired(source, masked, reader.root, lambda code: parses(parser, grammar.prologue + code))
    if mended != masked:
        found = _merged(found, _Reader(grammar, source, mended).declarations(), source, mended)
    if grammar.fallback:
        found = sorted([*found, *_unread(grammar, source, found)], key=lambda each: each.start)
    return found, line


def _unread(grammar: Grammar, source: bytes, found: list[Declaration]) -> Iterator[Declaration]:
    """What the fallback finds on lines where the grammar found nothing."""
    lines, known = LineIndex(source), {each.line for each in found}
    for match in re.finditer(grammar.fallback, source):
        if lines.number(match.start("name")) not in known:
            kind = next(group for group, text in match.groupdict().items() if text)
            name = match["name"].translate(None, grammar.name_quotes).decode(errors="replace")
            start, end = match.start(), match.start() + len(match[0].rstrip())
            yield lines.declaration(name.split("."), kind, start, end, start)


def error_line(root: Node, source: bytes) -> int:
    """The line of a tree's first syntax error, or 0."""
    node = root
    while damaged := next((child for child in node.children if child.has_error), None):
        node = damaged
    return source.count(b"\n", 0, node.start_byte) + 1 if root.has_error else 0


def _merged(
    first: list[Declaration], second: list[Declaration], source: bytes, mended: bytes
) -> list[Declaration]:
    """The reading after a repair, with what the first found in the blanked lines; unless it is the poorer."""
    known = {(each.line, each.name) for each in second}
    starts = [each.start for each in second] + [len(mended)]
    merged = list(second)
    for each in first:
        if (each.line, each.name) not in known and mended[each.start : each.start + 1].isspace():
            limit = starts[bisect_right(starts, each.start)]
            end = each.start + len(source[each.start : min(each.end, limit)].rstrip())
            end_line = each.end_line - source.count(b"\n", end, each.end - 1)
            if end_line >= each.line:  # or it has lost its name, and was misread
                merged.append(each._replace(end=end, end_line=end_line))
    merged.sort(key=lambda each: each.start)
    return max(merged, first, key=lambda found: sum(each.kind not in VALUE_KINDS for each in found))


def _as_parsed(source: bytes, grammar: Grammar) -> bytes:
    """The source as the grammar can read it, with every byte in its place."""
    if grammar.one_line_body:
        source = re.sub(grammar.one_line_body, lambda line: line[0].replace(b" }", b"\n}"), source)
    if grammar.terminator:
        source = re.sub(grammar.terminator, lambda end: b";".ljust(len(end[0])), source)
    return re.sub(grammar.mask, _blanked, source) if grammar.mask else source


def _blanked(match: re.Match[bytes]) -> bytes:
    start, end = (place - match.start() for place in match.span(match.lastindex or 0))
    return match[0][:start] + blanked(match[0][start:end]) + match[0][end:]


@functools.cache
def parser_of(module: str, entry_point: str = "language") -> Parser:
    return Parser(tree_sitter.Language(getattr(importlib.import_module(module), entry_point)()))


def parses(parser: Parser, code: bytes) -> bool:
    return not parser.parse(code).root_node.has_error


class _Reader:
    def __init__(self, grammar: Grammar, source: bytes, masked: bytes) -> None:
        self._grammar = grammar
        self._unmasked = source
        self._source = masked
        self.parser = parser_of(grammar.module, grammar.entry_point)
        self.root = self.parser.parse(self._source).root_node
        self._lines = LineIndex(source)
        self._not_doc = re.compile(grammar.not_doc)

    def declarations(self) -> list[Declaration]:
        return list(self.flatten(self.members(self.root, _MAX_DEPTH), []))

    def members(self, scope: Node, depth: int) -> list[_Found]:
        """What is declared directly inside a node."""
        roles, by_keyword = self._grammar.roles, self._grammar.by_keyword
        found: list[_Found] = []
        lead_start = doc = None
        for node in scope.named_children if depth else ():
            key = node.type
            role = roles.get(self._keyword_of(node) if key in by_keyword else key)
            if role in ("attribute", "doc"):
                lead_start = node.start_byte if lead_start is None else lead_start
                doc = doc or (node if role == "doc" else None)
                continue
            if role and role != "ignored" and (declared := self._read(node, role, depth - 1)):
                first = declared[0]
                if lead_start is not None and first.start == node.start_byte:
                    first.start, first.docstring = lead_start, doc
                if role == "clause" and found and first.name in ("", found[-1].name) and not doc:
                    found[-1].end = first.end
                else:
                    found += declared
            if key not in self._grammar.comments:
                lead_start = doc = None
        return found

    def _starts_line(self, position: int) -> bool:
        line_start = self._lines.start(position)
        return position - line_start <= _MAX_GAP_BYTES and not self._source[line_start:position].strip()

    def _keyword_of(self, node: Node) -> str:
        """The entry of the roles that a node's first word has, or else its type."""
        word = _KEYWORD.match(self._source, (node.child_by_field_name("declaration_kind") or node).start_byte)
        key = f"={word[1].decode()}" if word else ""
        return key if key in self._grammar.roles else node.type

    def _read(self, node: Node, role: str, depth: int) -> list[_Found]:
        if role in ("function", "prototype", "clause"):
            return self._function("prototype" if role == "prototype" else "function", node, depth)
        if node.type in self._grammar.needs_body and not node.child_by_field_name("body"):
            return []
        if role == "group" and node.parent and node.parent.is_error:
            return []
        members = self.members(node, depth)
        if role in ("scope", "group"):
            return members
        if role == "block":
            return [_Found("", node, members)] if members else []
        if role == "wrapper":
            return _widened(members, node)
        if role == "enumeration":
            names = [self._called("constant", name, name) for name in node.children_by_field_name("name")]
            return sorted(members + names, key=lambda found: found.start)
        if role in _BOUND_KINDS:
            return self._binding(role, node, members)
        found = self._named(role, node)
        found.members = members
        return [found]

    def _function(self, kind: str, node: Node, depth: int) -> list[_Found]:
        found = self._named(kind, node)
        body = node.child_by_field_name("body")
        is_scope = body and self._grammar.roles.get(body.type, "group") != "group"
        if not (body and is_scope and _MAY_NEST.search(self._source, *body.byte_range)):
            return [found]
        inner = self.members(body, depth)
        caller = node.parent
        if caller and caller.type in self._grammar.calls and _is_module_body(found, inner, caller):
            return [_Found("", node, inner if caller.type != "arguments" else _without_locals(inner))]
        found.members = [member for member in _without_locals(inner) if member.name or member.members]
        return [found]

    def _binding(self, role: str, node: Node, members: list[_Found]) -> list[_Found]:
        found = self._named(_BOUND_KINDS[role], node)
        only = members[0] if len(members) == 1 else None
        if only and only.kind in ("function", "prototype", "type"):
            _widened(members, node)
            if only.kind == "type" and only.name and found.name not in ("", only.name):
                return [only, found]  # `typedef struct tag {...} name`
            if found.name:
                only.name, only.name_start = found.name, found.name_start
            only.kind = "type" if found.kind == "type" else only.kind
            return members
        if not _VALUE_NAME.fullmatch(found.name) or (role == "binding" and not members):
            return members
        if _IMPORT.match(self._source, found.name_start):
            return []
        found.members = members
        others = [*node.children_by_field_name("name"), *node.children_by_field_name("declarator")][1:]
        return [found, *(self._called(found.kind, node, name) for name in others)]

    def _named(self, kind: str, node: Node) -> _Found:
        key = self._keyword_of(node) if node.type in self._grammar.by_keyword else node.type
        path = self._grammar.name_paths.get(key)
        usual = filter(None, map(node.child_by_field_name, _NAME_FIELDS))
        found = self._called(kind, node, _follow(node, path) if path else next(usual, None))
        word = _KEYWORD.match(self._source, node.start_byte) if key != node.type else None
        if word and not node.child_by_field_name("declaration_kind"):
            found.name, found.name_start = word[2].decode(errors="replace"), word.start(2)
        elif kind == "function" and (receiver := node.child_by_field_name("receiver")):
            owner = _NOT_IN_NAME.sub("", self._text(receiver)).strip("()").replace("*", " ").split()
            found.name = ".".join([*owner[-1:], found.name])
        if self._grammar.docstring:
            found.docstring = _docstring_in(node, self._grammar.docstring)
        return found

    def _called(self, kind: str, node: Node, name: Node | None) -> _Found:
        found = _Found(kind, node)
        # In C, a name lies at the bottom of its pointers, arrays and parameter lists.
        while name and name.type.endswith("_declarator") and name.named_child_count:
            name = name.child_by_field_name("declarator") or name.named_children[-1]
        if name:
            found.name, found.name_start = self._text(name), name.start_byte
        return found

    def _text(self, node: Node) -> str:
        start = node.start_byte
        text = self._source[start : min(node.end_byte, start + _MAX_NAME_BYTES)]
        return text.translate(None, self._grammar.name_quotes).decode(errors="replace")

    def flatten(self, members: list[_Found], outer: list[str]) -> Iterator[Declaration]:
        for found in members:
            own = _parts_of(found.name)
            if own or found.kind in FUNCTION_KINDS:
                name = own[-1] if own else ""
                end = found.end - self._source.endswith(b"\n", found.start, found.end)
                yield Declaration(
                    name,
                    self._kind_of(found, name),
                    ".".join(outer + own[:-1]),
                    self._lines.number(found.name_start),
                    self._lines.number(end - 1),
                    self._with_masked_lead(found.start),
                    end,
                    *self._doc_range(found),
                )
            if found.members:
                yield from self.flatten(found.members, outer + own)

    def _kind_of(self, found: _Found, name: str) -> str:
        if found.kind == "variable" and (name.isupper() or _CONSTANT.match(self._source, found.start)):
            return "constant"
        # A Python stub, such as an overload, has three dots for a body.
        is_stub = found.kind == "function" and self._source.endswith(b"...", found.start, found.end)
        return "prototype" if is_stub else found.kind

    def _with_masked_lead(self, start: int) -> int:
        """A macro that was masked at the start of a declaration's line belongs to it."""
        if self._source is self._unmasked or not self._starts_line(start):
            return start
        line_start = self._lines.start(start)
        return start - len(self._unmasked[line_start:start].lstrip())

    def _doc_range(self, found: _Found) -> tuple[int, int]:
        if found.docstring:
            return found.docstring.start_byte, found.docstring.end_byte
        start = found.start
        while not self._grammar.docstring and (comment := self._comment_above(start)) is not None:
            start = comment
            if self._source.startswith(b"/*", start):
                break
        end = self._with_masked_lead(found.start)
        return min(start, end), end

    def _comment_above(self, position: int) -> int | None:
        """The start of a comment that begins a line, and ends directly above this position."""
        comments = self._grammar.comments
        first = max(position - _MAX_GAP_BYTES, 0)
        end = first + len(self._source[first:position].rstrip())
        # Grammars hang comments on various nodes, so they are looked up by place.
        node = self.root.named_descendant_for_byte_range(end - 1, end) if end else None
        if node and node.type not in comments and "comment" in node.type:  # a part of one, such as its text
            node = node.parent
        if node is None or node.type not in comments or self._not_doc.match(self._source, node.start_byte):
            return None
        start = node.start_byte
        is_near = self._source.count(b"\n", end, position) <= 1 + self._source.startswith(b"/**", start)
        return start if is_near and self._starts_line(start) else None


def _parts_of(name: str) -> list[str]:
    """`Cache<T>::evict` is `Cache` and `evict`. A quoted name, as a test may have, stays whole."""
    if name.startswith(("'", '"', "`")):
        return [name.strip("'\"`")]
    if name.startswith("("):  # an operator
        return [name.strip("()")] if name.strip("()") else []
    return [part for part in _QUALIFIER.split(" ".join(_NOT_IN_NAME.sub("", name).split())) if part]


def _widened(members: list[_Found], wrapper: Node) -> list[_Found]:
    """A wrapper of one declaration belongs to it."""
    if len(members) == 1:
        members[0].start, members[0].end = wrapper.start_byte, wrapper.end_byte
    return members


def _without_locals(members: list[_Found]) -> list[_Found]:
    for member in members:
        member.members = member.members if member.kind == "type" else _without_locals(member.members)
    return [member for member in members if member.members or member.kind not in ("", *VALUE_KINDS)]


def _is_module_body(function: _Found, inner: list[_Found], caller: Node) -> bool:
    """Whether a function in a call only wraps other functions, as it does around a JavaScript module."""
    functions = _without_locals([member for member in inner if member.kind not in VALUE_KINDS])
    if caller.type != "arguments" or function.end - function.start > _MAX_CALLBACK_BYTES:
        return bool(functions)
    named = sum(member.end - member.start for member in functions if member.name or member.members)
    return 3 * named > function.end - function.start


def _follow(node: Node, path: list[str]) -> Node | None:
    for step in path:
        child = node.child_by_field_name(step) or next(
            (each for each in node.children if each.type == step), None
        )
        if child is None:
            return None
        node = child
    return node


def _docstring_in(node: Node, string: str) -> Node | None:
    body = node.child_by_field_name("body")
    first = body.named_child(0) if body and body.named_child_count else None
    is_string = first and first.type == "expression_statement" and first.children[0].type == string
    return first if is_string else None
