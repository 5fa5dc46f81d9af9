# mypy: no-warn-return-any
"""The lines of a file that hold a word, as `grep -nw` finds them."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memchr, memcmp

from runtime.kernels.buffers import Pointer

MAX_LINE_MENTIONS = 20  # that are listed for one line, which may be a whole bundle

_COMMONEST_LAST = b"zqjxkwvybhgfmpu_cdlnroisate "


def lines_holding(source: bytes, word: bytes) -> list[tuple[int, int, int, list[int]]]:
    """For each line: its number, its first byte and its end, and where in the source the word starts."""
    text, letters, size, length = (
        cython.cast(cython.p_char, source),
        cython.cast(cython.p_char, word),
        len(source),
        len(word),
    )
    anchor, start, first, end, line = _rarest(word), -1, 0, -1, 1
    lines, mentions = [], []  # type: (list[tuple[int, int, int, list[int]]], list[int])
    while (start := _find(text, start + 1 + anchor, size, letters[anchor]) - anchor) + length <= size:
        if (
            memcmp(text + start, letters, length)
            or _is_word_character(source, start - 1, True)
            or _is_word_character(source, start + length, False)
        ):
            continue
        if start > end:
            line += _line_ends(text, first, start)
            first, end, mentions = start, _find(text, start, size, 10), []
            while first and text[first - 1] != 10:
                first -= 1
            lines.append((line, first, end, mentions))
        if len(mentions) < MAX_LINE_MENTIONS:
            mentions.append(start)
    return lines


def _rarest(word: bytes) -> int:
    """The offset of the byte at which `memchr` will stop least often."""
    best, least = 0, len(_COMMONEST_LAST)
    for offset, byte in enumerate(word):
        if (rank := _COMMONEST_LAST.find(byte)) < least:
            best, least = offset, rank
    return best


def _find(text: Pointer[int], start: int, stop: int, byte: int) -> int:
    """`stop` if it is not there."""
    found = (
        cython.cast(cython.p_char, memchr(text + start, byte, stop - start)) if start < stop else cython.NULL
    )
    return found - text if found else stop


def _line_ends(text: Pointer[int], start: int, stop: int) -> int:
    count = 0
    for i in range(start, stop):
        count += text[i] == 10
    return count


def _is_word_character(source: bytes, position: int, ends_there: bool) -> bool:
    """Whether the character that starts or ends with this byte is a letter, a digit or an underscore."""
    if not 0 <= position < len(source):
        return False
    byte = cython.cast(cython.p_uchar, source)[position]
    if byte < 128:
        return 97 <= byte | 32 <= 122 or 48 <= byte <= 57 or byte == 95
    if ends_there:
        before = source[max(position - 3, 0) : position + 1].decode("utf-8", "replace")
        return before[len(before) - 1].isalnum()
    return source[position : position + 4].decode("utf-8", "replace")[0].isalnum()
