# mypy: no-warn-return-any
"""Words, as bytes, numbered densely in the order of their first appearance."""

from __future__ import annotations

from array import array

import cython
from cython.cimports.libc.string import memcmp, memcpy
from cython.cimports.runtime.kernels.growth_kernel import reserved

from formats.errors import FormatError, InputError
from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

    Letters = Pointer[int] | bytes

MAX_LETTERS = 2**31 - 1
MIXER = 0x9E3779B97F4A7C15


class Vocabulary:
    """Word `i` is `letters[starts[i]:starts[i + 1]]`. A table entry is its hash, then `i + 1`."""

    def __init__(self) -> None:
        self.size = 0
        self.letters, self.starts, self.table = zeros("B", 256), zeros("i", 32), zeros("Q", 64)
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
        return [self.letters_of(word)[: self.length_of(word)] for word in range(first, self.size)]

    def sections(self, name: str) -> dict[str, object]:
        """The table is saved too, since filling it again would be the slowest part of opening an index."""
        return {
            f"{name}.letters": memoryview(self.letters)[: self.starts[self.size] + 1],
            f"{name}.starts": memoryview(self.starts)[: self.size + 1],
            f"{name}.table": self.table,
            f"{name}.seed": array("Q", [self.seed]),
        }

    def restore(self, saved: Sections, name: str) -> None:
        self.letters, self.starts = saved.take(f"{name}.letters", "B"), saved.take(f"{name}.starts", "i")
        self.table, self.seed = saved.take(f"{name}.table", "Q"), saved.take(f"{name}.seed", "Q", 1)[0]
        self.size = len(self.starts) - 1
        if not self._is_sound():
            raise FormatError(f"the vocabulary of section {name!r} is damaged")

    def letters_of(self, word: int) -> bytes:
        return cython.address(self.letters[self.starts[word]])

    def length_of(self, word: int) -> int:
        return self.starts[word + 1] - self.starts[word]

    def find(self, word: Letters, length: int) -> int:
        return _word(self.table[self._probe(word, length, self._hash(word, length))])

    def intern(self, word: Letters, length: int) -> int:
        code = self._hash(word, length)
        place = self._probe(word, length, code)
        if self.table[place]:
            return _word(self.table[place])
        end = self.starts[self.size] + length
        if end >= min(len(self.letters), MAX_LETTERS) or self.size + 2 > len(self.starts):
            with cython.gil:
                if end >= MAX_LETTERS:
                    raise InputError("the distinct words add up to more than 2 GiB; divide the catalog")
                self.letters, self.starts = (
                    reserved(self.letters, end + 1),
                    reserved(self.starts, self.size + 2),
                )
        memcpy(cython.address(self.letters[end - length]), word, length)
        self.size += 1
        self.starts[self.size] = end
        self.table[place] = code << 32 | self.size
        if self.size > len(self.table) // 2:
            with cython.gil:
                self._rehash(len(self.table) * 2)
        return self.size - 1

    def _hash(self, word: Letters, length: int) -> int:
        state, eight = self.seed, 0
        for i in range(length // 8):
            memcpy(cython.address(eight), cython.address(word[8 * i]), 8)
            state = (state ^ eight) * MIXER
            state ^= state >> 32
        for i in range(length - length % 8, length):
            state = (state ^ word[i]) * MIXER
        return state >> 32

    def _probe(self, word: Letters, length: int, code: int) -> int:
        """The table place that holds the word, or the empty one where it belongs."""
        mask = self.table.shape[0] - 1
        place = code & mask
        while self.table[place]:
            if self.table[place] >> 32 == code and self._is(_word(self.table[place]), word, length):
                break
            place = (place + 1) & mask
        return place

    def _is(self, known: int, word: Letters, length: int) -> bool:
        if self.length_of(known) != length:
            return False
        letters, same = self.letters_of(known), 0
        while same + 8 <= length and not memcmp(cython.address(letters[same]), cython.address(word[same]), 8):
            same += 8
        while same < length and letters[same] == word[same]:
            same += 1
        return same == length

    def _is_sound(self) -> bool:
        capacity = self.table.shape[0]
        if self.size < 0 or capacity < 64 or capacity // 2 < self.size or capacity & (capacity - 1):
            return False
        faults = filled = 0
        for i in range(self.size):
            faults += self.starts[i] > self.starts[i + 1]
        for i in range(capacity):
            used = self.table[i] != 0
            filled += used
            faults += used & ((_word(self.table[i]) < 0) | (_word(self.table[i]) >= self.size))
        fits = self.starts[0] == 0 and self.starts[self.size] == self.letters.shape[0] - 1
        return fits and filled == self.size and not faults

    def _rehash(self, capacity: int) -> int:
        old, self.table = self.table, zeros("Q", capacity)
        for i in range(old.shape[0]):
            if old[i]:
                place = (old[i] >> 32) & (capacity - 1)
                while self.table[place]:
                    place = (place + 1) & (capacity - 1)
                self.table[place] = old[i]
        return 0


def _word(entry: int) -> int:
    return (entry & 0x7FFFFFFF) - 1
