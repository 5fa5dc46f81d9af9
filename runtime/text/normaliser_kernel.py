"""Text to words joined by single spaces, driven by a table that is filled one character at a time."""

from array import array
from collections.abc import Callable

import cython
from cython.cimports.cpython.mem import PyMem_Free, PyMem_Malloc
from cython.cimports.cpython.unicode import PyUnicode_AsUCS4Copy, PyUnicode_GetLength

from runtime.kernels.buffers import grown, zeros
from runtime.text import roles

SEPARATOR = cython.declare(cython.uint, roles.SEPARATOR)
LOWER = cython.declare(cython.uint, roles.LOWER)
DIGIT = cython.declare(cython.uint, roles.DIGIT)
UPPER = cython.declare(cython.uint, roles.UPPER)
ALONE = cython.declare(cython.uint, roles.ALONE)
IGNORED = cython.declare(cython.uint, roles.IGNORED)

# A table entry, from the low bits: the role (3), "simple" (1), the replacement's length (8), and the
# replacement itself if it is simple or else its offset in `replacements`. Zero means not yet described.
ROLE = cython.declare(cython.uint, 7)
SIMPLE = cython.declare(cython.uint, 8)
SPACE = cython.declare(cython.uchar, 32)


@cython.final
@cython.cclass
class Normaliser:
    """Applies `describe`, which gives a character's role (see `roles`) and the text that replaces it.

    A word starts at a capital that follows a lower-case letter or a digit, and at the last capital of
    a run that a lower-case letter follows. With `keep_plurals`, that letter is not a final "s" (URLs).
    """

    describe: object
    keep_plurals: cython.bint
    entries: cython.ulonglong[::1]
    replacements: cython.uchar[::1]
    replacement_bytes: cython.Py_ssize_t

    def __init__(self, describe: Callable[[str], tuple[int, str]], *, keep_plurals: bool = False) -> None:
        self.describe = describe
        self.keep_plurals = keep_plurals
        self.entries = zeros("Q", 128)
        self.replacements = zeros("B", 256)
        for code in range(128):
            self._learn(code)

    def __call__(self, text: object) -> bytes:
        return self._normalise(text, False)

    def with_origins(self, text: object) -> tuple[bytes, object]:
        """The words, and for each of their bytes the index of the character that it came from."""
        words, origins = self._normalise(text, True)
        return words, array("i", origins)

    def with_packed_origins(self, text: object) -> tuple[bytes, bytes]:
        """The same for a kernel, with the origins as the bytes of C integers."""
        return self._normalise(text, True)

    @cython.cfunc
    def _normalise(self, text: object, with_origins: cython.bint) -> object:
        count: cython.Py_ssize_t = PyUnicode_GetLength(text)
        codes: cython.p_uint = cython.cast(cython.p_uint, PyUnicode_AsUCS4Copy(text))
        out: cython.p_char = cython.NULL
        try:
            room: cython.Py_ssize_t = self._room(codes, count)
            out = cython.cast(cython.p_char, PyMem_Malloc(room * (5 if with_origins else 1)))
            if not out:
                raise MemoryError
            if not with_origins:
                return out[: self._write(codes, count, out, cython.NULL)]
            size: cython.Py_ssize_t = self._write(codes, count, out, cython.cast(cython.p_int, out + room))
            return out[:size], out[room : room + 4 * size]
        finally:
            PyMem_Free(codes)
            PyMem_Free(out)

    @cython.cfunc
    def _room(self, codes: cython.p_uint, count: cython.Py_ssize_t) -> cython.Py_ssize_t:
        """Describe any new characters, and bound the output's size by a multiple of four."""
        room: cython.Py_ssize_t = 4 * count + 4
        bits: cython.uint = 0
        i: cython.Py_ssize_t
        for i in range(count):
            bits |= codes[i]
        if bits >= 128:
            for i in range(count):
                if codes[i] >= self.entries.shape[0] or not self.entries[codes[i]]:
                    self._learn(codes[i])
                room += (self.entries[codes[i]] >> 4) & 0xFC
                room += 4
        return room

    @cython.cfunc
    def _learn(self, code: cython.uint) -> cython.int:
        role, text = self.describe(chr(code))  # type: ignore[operator]
        replacement: bytes = b" " if role == SEPARATOR else text.encode()
        length: cython.Py_ssize_t = len(replacement)
        if length > (2 if code < 128 else 255):
            raise ValueError(f"the replacement of {chr(code)!r} is too long")
        if code >= self.entries.shape[0]:
            self.entries = grown(self.entries, code + 1)
        if length == 1 and role not in (UPPER, ALONE, IGNORED):
            self.entries[code] = replacement[0] << 12 | length << 4 | SIMPLE | role
            return 0
        offset: cython.Py_ssize_t = self.replacement_bytes
        self.replacement_bytes += length
        if self.replacement_bytes > self.replacements.shape[0]:
            self.replacements = grown(self.replacements, self.replacement_bytes)
        i: cython.Py_ssize_t
        for i in range(length):
            self.replacements[offset + i] = replacement[i]
        self.entries[code] = cython.cast(cython.ulonglong, offset) << 12 | length << 4 | role
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _write(
        self, codes: cython.p_uint, count: cython.Py_ssize_t, out: cython.p_char, origins: cython.p_int
    ) -> cython.Py_ssize_t:
        entries: cython.p_ulonglong = cython.address(self.entries[0])
        # The compiler would read module constants again after every byte written.
        separator, role_bits, simple = SEPARATOR, ROLE, SIMPLE
        previous: cython.uint = separator
        size: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        byte: cython.Py_ssize_t
        for i in range(count):
            entry: cython.ulonglong = entries[codes[i]]
            role: cython.uint = entry & role_bits
            if entry & simple:
                # No branch on word ends, which the processor cannot predict: a repeated space is overwritten.
                out[size] = entry >> 12
                if origins:
                    origins[size] = i
                size += ((role ^ separator) | (previous ^ separator)) != 0
                previous = role
            elif role != IGNORED:
                first: cython.Py_ssize_t = size
                if previous != separator and self._starts_word(previous, codes, i, count):
                    out[size] = SPACE
                    size += 1
                offset: cython.Py_ssize_t = entry >> 12
                length: cython.Py_ssize_t = (entry >> 4) & 0xFF
                for byte in range(offset, offset + length):
                    out[size] = self.replacements[byte]
                    size += 1
                previous = role
                if role == ALONE:
                    out[size] = SPACE
                    size += 1
                    previous = separator
                if origins:
                    for byte in range(first, size):
                        origins[byte] = i
        return size - (size > 0 and previous == separator)

    @cython.cfunc
    @cython.exceptval(check=False)
    def _starts_word(
        self, previous: cython.uint, codes: cython.p_uint, i: cython.Py_ssize_t, count: cython.Py_ssize_t
    ) -> cython.bint:
        role: cython.uint = self.entries[codes[i]] & ROLE
        if role != UPPER:
            return role == ALONE
        if previous != UPPER:
            return previous in (LOWER, DIGIT)
        if i + 1 == count or self.entries[codes[i + 1]] & ROLE != LOWER:
            return False
        word_ends: cython.bint = i + 2 == count or self.entries[codes[i + 2]] & ROLE != LOWER
        return not (self.keep_plurals and word_ends and codes[i + 1] == ord("s"))
