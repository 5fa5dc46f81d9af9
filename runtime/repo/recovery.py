"""Keeps a syntax error from costing the declarations around it.

A grammar that meets syntax it does not know may misread the rest of the file. Indentation still shows
the structure, in any language. So each block is parsed alone, between the lines that
enclose it, down to the lines at fault. Those are blanked, or as little of them as will do.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, zip_longest

from tree_sitter import Node

_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_CLOSER = rb"[)\]}]|(?:end|fi|done|esac)\b(?! *[=:])"
_CONTINUATION = rb"%b|[{>]|(?:else|elif|elsif|elseif|except|catch|finally|rescue|ensure|where)\b" % _CLOSER
# Comments, directives and labels stand at any indentation.
_NEUTRAL = rb"#(?!\[)|<\?php|//|--|/\*.*\*/ *$|<<|(?:public|private|protected)(?:[ \w]*:)? *$"
_LINE = re.compile(rb"^([ \t]*+)(?!%b)(?=\S)(?:(%b)|(%b))?.*\n?" % (_NEUTRAL, _CLOSER, _CONTINUATION), re.M)
_LEAD = re.compile(rb"\s*(?:@|#\[|\[.*\]\s*$|template\b)")
_OPENS = re.compile(rb"\{[ \t]*(?://.*)?$", re.MULTILINE)
# Comments and strings, of which those of several lines may be indented in any way. One that is never
# closed is not matched, and those of one line are matched only to pass over them.
_TEXT = re.compile(
    rb"""(?<!\S)/\* (?:(?!\s/\*).){0,20000}? \*/ | \{-[\s|] .{0,20000}? -\} | (?<!\S)(?://|\#[ ]|--[ ]) [^\n]*
    | (\"{3}|'{3}|`) .{0,20000}? \1 | \br(\#+)" .{0,20000}? "\2 | \[\[\n .{0,20000}? \]\]
    | @"(?:[^"]|""){0,20000}+"
    | (?<![\w)])<<[<~-]?['"]?([A-Z_]{2,}+) .{0,20000}? \n[ \t]*\3(?=[;,)]*\n)
    | "(?:[^"\\\n]|\\.){0,2000}+" | '(?:[^'\\\n]|\\.){0,2000}+'""",
    re.DOTALL | re.VERBOSE,
)
# What a line can do without, and still declare its name: in the order in which they are tried.
_DISPENSABLE = [
    re.compile(pattern)
    for pattern in (
        rb"(?s)(?<=\()(.+)(?=\))",
        rb"(?<=\{)(.+)(?=\})",
        rb"\s(=.*?);?\n",
        rb"(?<=\w)(<.+>|\[.+\])",
        rb"(?:\)|\w(?= ?:| extends| implements))([^(){}\n]*\w[^(){}\n]*?)[{:;]?\n",
        rb"(?:^|(?<=\s))([@#]?\w++(?:\([^()]*\))?)(?=\s+[\w@]+[\s*&]+\w)",
        rb"\A\s*([@#\[].*)\n(?=.)",  # an annotation
        rb"\A\[.*\]\n(.+)",  # the line under what only looks like one, as a TOML table does
    )
]
_FLAT_BODIES = re.compile("namespace|preproc|linkage|^declaration_list")
_MAX_TRIES = 4  # of each pattern
_MAX_HEAD_BYTES = 2000
_MAX_DEPTH = 12
_MAX_FLAT_BLOCKS = 2000
# Ordinary repairs take far less. These stay well within the limits of `parsing`.
_BASE_SECONDS = 0.2
_SECONDS_A_BYTE = 1e-6


def blanked(text: bytes) -> bytes:
    """Spaces, on the same lines."""
    return text.translate(_BLANKS)


def repaired(source: bytes, masked: bytes, root: Node, parses: Callable[[bytes], bool]) -> bytes:
    """The masked source, less what keeps its grammar from reading the rest. Every byte keeps its place."""
    if not _may_spill(masked, root):
        return masked
    repair = _Repair(masked, root, parses)
    repair.blocks(_blocks(source), b"", b"", _MAX_DEPTH)
    return bytes(repair.text)


def _may_spill(source: bytes, root: Node) -> bool:
    """Whether an error may reach past its own statement. Most do not, and need no repair."""
    damaged = [root]
    while damaged:
        node = damaged.pop()
        if node.is_error and source.find(b"\n", node.start_byte, node.end_byte + 1) >= 0:
            return True
        if (node.is_missing and node.type != ";") or (node != root and _outruns_indent(source, node)):
            return True
        damaged += (child for child in node.children if child.has_error)
    return False


def _outruns_indent(source: bytes, node: Node) -> bool:
    """Whether a damaged node runs on into what, by its indentation, follows it."""
    if _FLAT_BODIES.search(node.type):
        return False
    lines = _LINE.finditer(source, source.rfind(b"\n", 0, node.start_byte) + 1, node.end_byte)
    first = next(lines, None)
    return bool(first and any(len(line[1]) <= len(first[1]) and line.lastindex == 1 for line in lines))


@dataclass
class _Block:
    """A line, the deeper ones under it, and those of its own depth that continue or close it."""

    start: int
    end: int
    indent: int
    inner: "list[_Block]" = field(default_factory=list)
    is_closed: bool = False


def _blocks(source: bytes) -> list[_Block]:
    source = _TEXT.sub(lambda text: text[0].replace(b"\n", b" "), source)
    around = [_Block(0, 0, -1)]
    for line in _LINE.finditer(source):
        indent, (start, end) = len(line[1]), line.span()
        while around[-1].indent > indent:
            around.pop()
        last = around[-1]
        if last.indent < indent:
            around.append(_Block(start, end, indent))
            last.inner.append(around[-1])
        elif line.lastindex != 1:  # It closes or continues the last.
            if line[2] and (last.is_closed or not last.inner):
                around[-1] = _closed_by(line, around[-2].inner)
            around[-1].is_closed = bool(line[2]) and not _OPENS.search(line[0])
        elif last.inner or not _is_lead(source, last):
            around[-1] = _Block(start, end, indent)
            around[-2].inner.append(around[-1])
        for block in around:
            block.end = end
    return around[0].inner


def _is_lead(source: bytes, block: _Block) -> bool:
    """Whether it ends with an annotation, or the like, of the next line."""
    return bool(_LEAD.match(source, source.rfind(b"\n", 0, block.end - 1) + 1, block.end))


def _closed_by(line: re.Match[bytes], siblings: list[_Block]) -> _Block:
    """A closer's block, where the body is not indented, as a namespace's often is not; or else its own."""
    for number in reversed(range(max(len(siblings) - _MAX_FLAT_BLOCKS, 0), len(siblings))):
        block = siblings[number]
        is_open = not block.inner and not block.is_closed
        if is_open and line[2] == b"}" and _OPENS.search(line.string, block.start, block.end):
            block.inner, siblings[number + 1 :] = siblings[number + 1 :], []
            return block
    siblings.append(_Block(*line.span(), len(line[1])))
    return siblings[-1]


class _Repair:
    """`before` and `after` are the lines that enclose a block, without its siblings."""

    def __init__(self, source: bytes, root: Node, parses: Callable[[bytes], bool]) -> None:
        self.text = bytearray(source)
        self._root, self._parses = root, parses
        self._deadline = time.process_time() + _BASE_SECONDS + _SECONDS_A_BYTE * len(source)

    def blocks(self, blocks: list[_Block], before: bytes, after: bytes, depth: int) -> None:
        sound_to = 0
        for block, following in zip_longest(blocks, blocks[1:]):
            if time.process_time() > self._deadline:
                return
            if block.end <= sound_to or self._was_read(block):
                continue
            if self._fits(before, block.start, block.end, after):
                continue
            # Two lines may be one statement, as a return type is with the name under it.
            if following and not block.inner and self._fits(before, block.start, following.end, after):
                sound_to = following.end
            elif not (depth and self._mend(block, before, after, depth)):
                self._blank(block.start, block.end)

    def _was_read(self, block: _Block) -> bool:
        """Whether the grammar already saw it as one sound piece."""
        start, end = block.start + block.indent, block.end - 1
        node = self._root.named_descendant_for_byte_range(start, end)
        return bool(node and node.start_byte == start and node.end_byte <= block.end and not node.has_error)

    def _mend(self, block: _Block, before: bytes, after: bytes, depth: int) -> bool:
        """Make its own lines parse, and then the blocks inside it."""
        inner = self._body(block, before, after)
        if inner is None:
            return False
        own = self._own_lines(block, inner)
        first = 0
        for last in range(1, len(own)):
            if last == len(inner) or _LINE.search(own[last]):
                head, foot = own[0] + _lines(own[1 : first + 1]), _lines(own[last:])
                self.blocks(inner[first:last], before + head, foot + after, depth - 1)
                first = last
        return True

    def _body(self, block: _Block, before: bytes, after: bytes) -> list[_Block] | None:
        """The blocks without which it parses, once mended. Its head may run on over deeper lines."""
        bodies = [block.inner]
        opening = _OPENS.search(self.text, block.start, min(block.end, block.start + _MAX_HEAD_BYTES))
        if opening and block.inner and block.inner[0].start < opening.start():
            bodies.append(_after(block.inner, opening.end()))
        # Some grammars know no empty body, so a block of it may have to stay.
        for body in [*bodies, bodies[-1][1:], bodies[-1][:-1]]:
            if body and self._parses(before + b"".join(self._own_lines(block, body)) + after):
                return body
        body = bodies[-1]
        head_end = min(body[0].start if body else block.end, block.start + _MAX_HEAD_BYTES)
        for start, filler in self._edits(block, head_end):
            span = slice(start, start + len(filler))
            kept, self.text[span] = self.text[span], filler
            if self._parses(before + b"".join(self._own_lines(block, body)) + after):
                return body
            self.text[span] = kept
        return None

    def _edits(self, block: _Block, head_end: int) -> Iterator[tuple[int, bytes]]:
        head = bytes(self.text[block.start : head_end])
        if block.inner and not block.is_closed and _OPENS.search(head):
            # A missing brace takes the place of the last line's end.
            block.inner[-1].end = min(block.inner[-1].end, block.end - 1)
            yield block.end - 1, b"}"
        for pattern in _DISPENSABLE:
            for part in islice(pattern.finditer(head), _MAX_TRIES):
                yield block.start + part.start(1), blanked(part[1])

    def _own_lines(self, block: _Block, body: list[_Block]) -> list[bytes]:
        """What stands before, between and after the blocks of its body."""
        edges = [block.start, *(edge for each in body for edge in (each.start, each.end)), block.end]
        return [bytes(self.text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def _fits(self, before: bytes, start: int, end: int, after: bytes) -> bool:
        return self._parses(before + self.text[start:end] + after)

    def _blank(self, start: int, end: int) -> None:
        self.text[start:end] = blanked(bytes(self.text[start:end]))


def _lines(parts: list[bytes]) -> bytes:
    """Those with code, so that the comments between a type's members are not parsed with each of them."""
    return b"".join(part for part in parts if _LINE.search(part))


def _after(blocks: list[_Block], position: int) -> list[_Block]:
    """The outermost blocks that start after a position."""
    return [
        each
        for block in blocks
        if block.end > position
        for each in ([block] if block.start >= position else _after(block.inner, position))
    ]
