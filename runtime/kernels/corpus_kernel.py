# mypy: no-warn-return-any
"""Documents as runs of word ids."""

from __future__ import annotations

from collections.abc import Iterable

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.bits import as_bits, lowest_one
from cython.cimports.runtime.kernels.checks_kernel import check_indexes
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.varints_kernel import read_varints, write_varints
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from formats.errors import FormatError
from runtime.kernels.buffers import Pointer, aligned, untouched, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

ONE, MIXER = 1, 0x9E3779B97F4A7C15
SHORT_WORD = 12  # bytes, which fit beside a word's id in two 64-bit numbers
MAX_RECENT = 1 << 14  # short words that are kept at hand
MASKS = [int.from_bytes(b"\xff" * min(count, 8), "little") for count in range(13)]  # of so many bytes


class Corpus:
    """The document in `slot` is `words[starts[slot]:starts[slot + 1]]`.

    :ivar is_packed: it is saved as varints. A restored document reaches `words` when `at` is first asked
        for it, so one thread at a time may read.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.count = vocabulary, 0
        self.words, self.starts = zeros("i", 64), zeros("q", 16)
        self.recent = zeros("Q", 2 * 64)
        self.is_packed, self.packed_count = False, 0

    def append(self, texts: Iterable[bytes]) -> None:
        """Add documents, each given as words joined by single spaces."""
        for text in texts:
            self.read(text, len(text), len(text))

    def sections(self, name: str) -> dict[str, object]:
        starts = {f"{name}.starts": memoryview(self.starts)[: self.count + 1]}
        if self.is_packed:
            return self._packed_sections(name) | starts
        return {f"{name}.words": memoryview(self.words)[: self.starts[self.count]], **starts}

    def restore(self, saved: Sections, name: str, count: int) -> None:
        self.count, self.starts = count, saved.take(f"{name}.starts", "q", count + 1)
        for slot in range(self.count):
            if not 0 <= self.starts[slot] <= self.starts[slot + 1]:
                raise FormatError(f"the documents of section {name!r} are out of order")
        if self.is_packed:
            self._restore_packed(saved, name)
        else:
            self.words = saved.take(f"{name}.words", "i", self.starts[self.count])
            check_indexes(self.words, self.vocabulary.size, name)

    def at(self, slot: int) -> Pointer[int]:
        if slot < self.packed_count and not self.is_unpacked[slot]:
            self._unpack(slot)
        return cython.address(self.words[self.starts[slot]]) if self.length(slot) else cython.NULL

    def length(self, slot: int) -> int:
        return self.starts[slot + 1] - self.starts[slot]

    def read(self, letters: Pointer[int] | bytes, length: int, most: int) -> int:
        """Add one document, of its first `most` words."""
        size, start = self.starts[self.count], 0
        last = size + min(length // 2 + 1, most)
        if last >= len(self.words) or self.count + 2 > len(self.starts):
            with cython.gil:
                self.words, self.starts = (
                    reserved(self.words, last + 1),
                    reserved(self.starts, self.count + 2),
                )
        if len(self.recent) < 2 * min(2 * self.vocabulary.size, MAX_RECENT):
            with cython.gil:
                self.recent = aligned("Q", 2 * min(4 * len(self.recent), MAX_RECENT))
        words, first = cython.address(self.words[0]), 0
        while first <= length and size < last:
            ends = _word_ends(letters, first, length)
            while ends and size < last and start < length:
                end, ends = first + lowest_one(ends), ends & (ends - 1)
                words[size] = self._id_of(cython.address(letters[start]), end - start, length - start)
                size, start = size + 1, end + 1
            first += 64
        self.count += 1
        self.starts[self.count] = size
        return 0

    def _packed_sections(self, name: str) -> dict[str, object]:
        packed, starts = Records(1), zeros("q", self.count)
        for slot in range(self.count):
            starts[slot] = packed.size
            write_varints(packed, self.at(slot), self.length(slot), False)
        return {f"{name}.packed": packed.section(), f"{name}.packed_starts": starts}

    def _restore_packed(self, saved: Sections, name: str) -> int:
        self.packed, size = Records(1), self.starts[self.count]
        self.packed.adopt(saved.take(f"{name}.packed", "B"))
        self.packed_starts = saved.take(f"{name}.packed_starts", "q", self.count)
        is_sound = 0 <= size <= self.packed.size and (size == 0 or self.vocabulary.size > 0)
        for slot in range(self.count):
            is_sound &= self.packed_starts[slot] >= 0
        if not is_sound:
            raise FormatError(f"the documents of section {name!r} lie outside it")
        # Spare room costs nothing, and saves an update from copying the rest.
        self.words = untouched("i", 2 * size + 1, is_sparse=True)
        self.packed_count, self.is_unpacked = self.count, zeros("B", self.count)
        return 0

    def _unpack(self, slot: int) -> None:
        words, most = cython.address(self.words[self.starts[slot]]), self.vocabulary.size - 1
        read_varints(self.packed, self.packed_starts[slot], words, self.length(slot), False, most)
        self.is_unpacked[slot] = True

    def _id_of(self, word: Pointer[int], length: int, readable: int) -> int:
        """An entry of `recent` is a short word's first eight bytes, and then its other bytes above its id."""
        if length > SHORT_WORD:
            return self.vocabulary.intern(word, length)
        padded, letters, low, high = [0] * 16, word, 0, 0
        if readable < 16:
            letters = cython.cast(cython.p_uchar, memcpy(padded, word, length))
        memcpy(cython.address(low), letters, 8)
        memcpy(cython.address(high), letters + 8, 8)
        low, high = low & MASKS[length], (high & MASKS[max(length - 8, 0)]) << 32
        entry = cython.address(self.recent[((low + high) * MIXER >> 48) * 2 & (len(self.recent) - 1)])
        if entry[0] ^ low | (entry[1] ^ high) >> 32:
            entry[1] = high | self.vocabulary.intern(word, length)
            entry[0] = low
        return entry[1] & 0x7FFFFFFF


def _word_ends(letters: Pointer[int] | bytes, first: int, length: int) -> int:
    """A bit for each of the 64 places from `first` on that has a space, or is the text's end."""
    flags, count = [0] * 64, min(length - first, 64)
    for i in range(count):
        flags[i] = letters[first + i] == ord(" ")
    return as_bits(flags) | (ONE << count if count < 64 else 0)
