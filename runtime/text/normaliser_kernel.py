# mypy: no-warn-return-any
"""Text to words joined by single spaces, driven by a table that is filled one character at a time.

A table entry, from its low byte: the role and two flags, the replacement's length, and then the replacement
itself if it is short, or else its offset in `replacements`. Zero means not yet described.
"""

from __future__ import annotations

from array import array

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4, PyUnicode_AsUCS4Copy, PyUnicode_AsUTF8AndSize
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.text.structs import (
    ALONE,
    DIGIT,
    IGNORED,
    IN_WORD,
    INLINE_BYTES,
    JOINED,
    LOWER,
    PAIRED,
    ROLE,
    SEPARATOR,
    SIMPLE,
    UPPER,
    PyCFunction_GetFunction,
)

from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The method's own C function. Through the limited API, calling it by name costs as much as reading a label.
is_ascii = PyCFunction_GetFunction("".isascii)


class Normaliser:
    """Applies `describe`, which gives a character's role (see `roles`) and the text that replaces it.

    A word starts at a capital that follows a lower-case letter or a digit, and at the last capital of
    a run that a lower-case letter follows. With `keep_plurals`, that letter is not a final "s" (URLs).

    Two steps apply only to text that is not ASCII, and not when origins are asked for. `compose` first
    rewrites it. And a word of over `tail_bytes` that is not ASCII is followed by its end, of that length.
    """

    def __init__(
        self,
        describe: Callable[[str], tuple[int, str]],
        *,
        keep_plurals: bool = False,
        compose: Callable[[str], str] = str,
        tail_bytes: int = 0,
    ) -> None:
        self.describe, self.compose = describe, compose
        self.keep_plurals, self.tail_bytes = keep_plurals, tail_bytes
        # `entries` moves as it grows, under the GIL. Its first buffer stays, for threads without the GIL.
        self.entries = self.ascii_entries = zeros("Q", 128)
        self.replacements = bytearray()
        for code in range(128):
            self._learn(code)

    def __call__(self, text: str) -> bytes:
        return self.words(text)

    def with_origins(self, text: str) -> tuple[bytes, array[int]]:
        """The words, and for each of their bytes the index of the character that it came from."""
        words, numbers = Records(1), Records(4)
        origins = cython.cast(cython.p_char, self.write_traced(text, words, numbers))
        return words.data[: words.size], array("i", origins[: 4 * words.size])

    def words(self, text: str) -> bytes:
        letters = ascii_letters(text)
        if not letters:
            text = self.compose(text)
        codes = cython.NULL if letters else cython.cast(cython.p_uint, PyUnicode_AsUCS4Copy(text))
        out, count = cython.NULL, len(text)
        try:
            room = ascii_room(count) if letters else self._room(codes, count)
            out = cython.cast(cython.p_uchar, PyMem_Malloc(room))
            if not out:
                raise MemoryError
            if letters:
                return out[: self.write_ascii(letters, count, out)]
            entries = cython.address(self.entries[0])
            size = _write(entries, self.replacements, self.keep_plurals, codes, count, out, cython.NULL)
            if self.tail_bytes and _longest_word(out, size) > self.tail_bytes:
                return _with_tails(out[:size], self.tail_bytes)
            return out[:size]
        finally:
            PyMem_Free(codes)
            PyMem_Free(out)

    def write_ascii(self, text: Pointer[int], count: int, out: Pointer[int]) -> int:
        """Write the words of `ascii_letters` to `out`, which has `ascii_room`, and give their length."""
        entries = cython.address(self.ascii_entries[0])
        return _write(entries, cython.NULL, self.keep_plurals, text, count, out, cython.NULL)

    def write_traced(self, text: str, words: Records, numbers: Records) -> Pointer[int]:
        """`with_origins` for a kernel. A zero follows the `words`, and the origins lie in `numbers`."""
        count, words.size, numbers.size = len(text), 0, 0
        PyUnicode_AsUCS4(text, cython.cast("Py_UCS4*", numbers.room(count)), count, False)
        room = self._room(cython.cast(cython.p_uint, numbers.data), count)
        codes = cython.cast(cython.p_uint, numbers.room(count + room))
        out = cython.cast(cython.p_uchar, words.room(room))
        entries, origins = cython.address(self.entries[0]), cython.cast(cython.p_int, codes + count)
        words.size = _write(entries, self.replacements, self.keep_plurals, codes, count, out, origins)
        out[words.size] = 0
        return origins

    def _room(self, codes: Pointer[int], count: int) -> int:
        """Describe any new characters, and bound the output's size by a multiple of four."""
        room = ascii_room(count)
        for i in range(count):
            if codes[i] >= 128:
                if codes[i] >= self.entries.shape[0] or not self.entries[codes[i]]:
                    self._learn(codes[i])
                room += 4 * (self.entries[codes[i]] >> 8 & 0xFF)  # alone, and in two pairs
        return room

    def _learn(self, code: int) -> int:
        role, text = self.describe(chr(code))
        replacement = b" " if role == SEPARATOR else text.encode()
        if len(replacement) > (2 if code < 128 else 255):
            raise ValueError(f"the replacement of {chr(code)!r} is too long")
        if len(replacement) > INLINE_BYTES:
            payload = len(self.replacements)
            self.replacements += replacement
        else:
            payload = int.from_bytes(replacement, "little")
        flags = (SIMPLE if len(replacement) == 1 and role < UPPER else 0) | (
            0 if role == SEPARATOR else IN_WORD
        )
        self.entries = reserved(self.entries, code + 1)
        self.entries[code] = payload << 16 | len(replacement) << 8 | flags | role
        return 0


def ascii_letters(text: str) -> Any:
    """The text's own bytes, valid while it lives, or NULL unless it is ASCII."""
    if not is_ascii(text, None):
        return cython.NULL
    return cython.cast(cython.p_const_uchar, PyUnicode_AsUTF8AndSize(text, cython.NULL))


def ascii_room(count: int) -> int:
    """Each character may give two bytes and two spaces, and the last is written eight bytes wide."""
    return 4 * count + 8


def _write(
    entries: Pointer[int],
    replacements: Any,
    keep_plurals: bool,
    codes: Pointer[int],
    count: int,
    out: Pointer[int],
    origins: Pointer[int],
) -> int:
    previous, size = SEPARATOR, 0
    last = last_length = 0  # of the last character that was not simple
    run_next = -1  # the place at which a run of JOINED or PAIRED characters may go on
    i = 0
    while i < count:
        entry, before = entries[codes[i]], previous | (0 if previous == SEPARATOR else IN_WORD)
        while entry & SIMPLE:
            # No branch on word ends, which the processor cannot predict: a repeated space is overwritten.
            out[size] = entry >> 16
            if origins:
                origins[size] = i
            size += (entry | before) & IN_WORD != 0
            before, i = entry, i + 1
            if i == count:
                return size - (size > 0 and not before & IN_WORD)
            entry = entries[codes[i]]
        previous, role = before & ROLE, entry & ROLE
        if role == IGNORED:
            if run_next == i:
                run_next += 1
        else:
            first = size
            out[size] = ord(" ")
            size += previous != SEPARATOR and _starts_word(
                entries, keep_plurals, previous, codes + i, count - i
            )
            if role == JOINED and run_next == i:
                first = size = size - 1
            elif role == PAIRED and run_next == i:
                memcpy(out + size, out + last, last_length)
                if origins:
                    memcpy(origins + size, origins + last, 4 * last_length)
                first = size + last_length
                size = first + _replace(entry, replacements, out + first)
                out[size] = ord(" ")
                size += 1
            last, last_length = size, _replace(entry, replacements, out + size)
            size += last_length
            previous = role
            if role >= ALONE:
                out[size] = ord(" ")
                size += 1
                previous, run_next = SEPARATOR, i + 1 if role != ALONE else -1
            for byte in range(first, size if origins else 0):
                origins[byte] = i
        i += 1
    return size - (size > 0 and previous == SEPARATOR)


def _replace(entry: int, replacements: Any, out: Pointer[int]) -> int:
    """Write a character's replacement, and give its length."""
    payload, length = entry >> 16, entry >> 8 & 0xFF
    if length > INLINE_BYTES:
        memcpy(out, replacements + payload, length)
    else:
        memcpy(out, cython.address(payload), 8)
    return length


def _starts_word(
    entries: Pointer[int], keep_plurals: bool, previous: int, codes: Pointer[int], count: int
) -> bool:
    """Whether the first of `count` remaining characters does, after one of the role `previous`."""
    role = entries[codes[0]] & ROLE
    if role != UPPER:
        return bool(role == ALONE or role >= JOINED)
    if previous != UPPER:
        return previous in (LOWER, DIGIT)
    if count == 1 or entries[codes[1]] & ROLE != LOWER:
        return False
    if not keep_plurals or codes[1] != ord("s"):
        return True
    return count > 2 and entries[codes[2]] & ROLE == LOWER


def _longest_word(words: Pointer[int], size: int) -> int:
    longest = length = 0
    for i in range(size):
        length = (length + 1) * (words[i] != ord(" "))
        longest = max(longest, length)
    return longest


def _with_tails(words: bytes, tail_bytes: int) -> bytes:
    written = []
    for word in words.split():
        written.append(word)
        if len(word) > tail_bytes and not word.isascii():
            written.append(word[-tail_bytes:].decode(errors="ignore").encode())
    return b" ".join(written)
