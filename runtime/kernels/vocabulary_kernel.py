"""Words, as bytes, numbered densely in the order of their first appearance."""

from __future__ import annotations

from array import array

import cython
from cython.cimports.libc.string import memcmp, memcpy

from formats.errors import FormatError, InputError
from runtime.kernels.buffers import grown, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

MAX_LETTERS = cython.declare(cython.Py_ssize_t, 2**31 - 1)


@cython.final
@cython.cclass
class Vocabulary:
    """Word `i` is `letters[starts[i]:starts[i + 1]]`. A table entry is its hash, then `i + 1`."""

    def __init__(self) -> None:
        self.size = 0
        self.letters = zeros("B", 256)
        self.starts = zeros("i", 32)
        self.table = zeros("Q", 64)
        self.seed = hash("vocabulary") & 0xFFFFFFFF  # differs between processes, so no input is always slow

    def __len__(self) -> int:
        return self.size

    def add(self, word: bytes) -> int:
        return self.intern(word, len(word))

    def get(self, word: bytes) -> int:
        """The word's id, or -1."""
        return self.find(word, len(word))

    def words(self, first: int = 0) -> list[bytes]:
        """The words from id `first` on."""
        letters: cython.p_char = cython.cast(cython.p_char, cython.address(self.letters[0]))
        words = []
        word: cython.int
        for word in range(first, self.size):
            words.append(letters[self.starts[word] : self.starts[word + 1]])
        return words

    def sections(self, name: str) -> dict[str, object]:
        """The table is saved too, since filling it again would be the slowest part of opening an index."""
        return {
            f"{name}.letters": memoryview(self.letters)[: self.starts[self.size] + 1],
            f"{name}.starts": memoryview(self.starts)[: self.size + 1],
            f"{name}.table": self.table,
            f"{name}.seed": array("Q", [self.seed]),
        }

    def restore(self, saved: Sections, name: str) -> None:
        starts: cython.int[::1] = saved.take(f"{name}.starts", "i")
        table: cython.ulonglong[::1] = saved.take(f"{name}.table", "Q")
        size: cython.Py_ssize_t = starts.shape[0] - 1
        capacity: cython.Py_ssize_t = table.shape[0]
        damaged: cython.bint = size < 0 or capacity < max(64, 2 * size) or capacity & (capacity - 1) != 0
        filled: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        for i in range(size):
            damaged |= starts[i] > starts[i + 1]
        for i in range(capacity):
            number: cython.Py_ssize_t = table[i] & 0x7FFFFFFF
            filled += table[i] != 0
            damaged |= (number > size) | ((number == 0) & (table[i] != 0))
        if damaged or filled != size or starts[0] != 0:
            raise FormatError(f"the vocabulary of section {name!r} is damaged")
        self.letters = saved.take(f"{name}.letters", "B", starts[size] + cython.cast(cython.Py_ssize_t, 1))
        self.seed = saved.take(f"{name}.seed", "Q", 1)[0]
        self.starts, self.table, self.size = starts, table, size

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def letters_of(self, word: cython.int) -> cython.p_const_uchar:
        return cython.address(self.letters[self.starts[word]])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def length_of(self, word: cython.int) -> cython.Py_ssize_t:
        return self.starts[word + 1] - self.starts[word]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, word: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.int:
        entry: cython.ulonglong = self.table[self._probe(word, length, self._hash(word, length))]
        return cython.cast(cython.int, entry & 0x7FFFFFFF) - 1

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def intern(self, word: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.int:
        code: cython.uint = self._hash(word, length)
        place: cython.Py_ssize_t = self._probe(word, length, code)
        if self.table[place]:
            return cython.cast(cython.int, self.table[place] & 0x7FFFFFFF) - 1
        end: cython.Py_ssize_t = self.starts[self.size] + length
        if end > MAX_LETTERS:
            raise InputError("the distinct words add up to more than 2 GiB; divide the catalog")
        if end >= self.letters.shape[0]:
            self.letters = grown(self.letters, end + 1)
        if self.size + 2 > self.starts.shape[0]:
            self.starts = grown(self.starts, self.size + 2)
        memcpy(cython.address(self.letters[end - length]), word, length)
        self.size += 1
        self.starts[self.size] = cython.cast(cython.int, end)
        self.table[place] = cython.cast(cython.ulonglong, code) << 32 | self.size
        if self.size > self.table.shape[0] // 2:
            self._rehash(self.table.shape[0] * 2)
        return self.size - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _hash(self, word: cython.p_const_uchar, length: cython.Py_ssize_t) -> cython.uint:
        mixer: cython.ulonglong = 0x9E3779B97F4A7C15
        state: cython.ulonglong = self.seed
        i: cython.Py_ssize_t
        eight: cython.ulonglong = 0
        for i in range(length // 8):
            memcpy(cython.address(eight), word + 8 * i, 8)
            state = (state ^ eight) * mixer
            state ^= state >> 32
        for i in range(length - length % 8, length):
            state = (state ^ word[i]) * mixer
        return cython.cast(cython.uint, state >> 32)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _probe(
        self, word: cython.p_const_uchar, length: cython.Py_ssize_t, code: cython.uint
    ) -> cython.Py_ssize_t:
        """The table place that holds the word, or the empty one where it belongs."""
        mask: cython.Py_ssize_t = self.table.shape[0] - 1
        place: cython.Py_ssize_t = code & mask
        while self.table[place]:
            if self.table[place] >> 32 == code:
                following: cython.Py_ssize_t = self.table[place] & 0x7FFFFFFF
                start: cython.Py_ssize_t = self.starts[following - 1]
                if self.starts[following] - start == length:
                    same: cython.Py_ssize_t = 0
                    while same + 8 <= length and not memcmp(
                        cython.address(self.letters[start + same]), word + same, 8
                    ):
                        same += 8
                    while same < length and self.letters[start + same] == word[same]:
                        same += 1
                    if same == length:
                        break
            place = (place + 1) & mask
        return place

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _rehash(self, capacity: cython.Py_ssize_t) -> cython.int:
        table: cython.ulonglong[::1] = zeros("Q", capacity)
        old: cython.Py_ssize_t
        for old in range(self.table.shape[0]):
            if self.table[old]:
                place: cython.Py_ssize_t = (self.table[old] >> 32) & (capacity - 1)
                while table[place]:
                    place = (place + 1) & (capacity - 1)
                table[place] = self.table[old]
        self.table = table
        return 0
