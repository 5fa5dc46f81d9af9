# mypy: no-warn-return-any
"""Documents as runs of word ids."""

from __future__ import annotations

from collections.abc import Iterable

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.checks_kernel import check_indexes
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.varints_kernel import read_varints, write_varints
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from formats.errors import FormatError
from runtime.kernels.buffers import Pointer, untouched, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

ONES, MIXER = 0x0101010101010101, 0x9E3779B97F4A7C15


class Corpus:
    """The document in `slot` is `words[starts[slot]:starts[slot + 1]]`.

    :ivar is_packed: it is saved as varints. A restored document reaches `words` when `at` is first asked
        for it, so one thread at a time may read.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.count = vocabulary, 0
        self.words, self.starts = zeros("i", 64), zeros("q", 16)
        self.recent_words, self.recent_ids = zeros("Q", 4096), zeros("i", 4096)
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
        if last > len(self.words) or self.count + 2 > len(self.starts):
            with cython.gil:
                self.words, self.starts = reserved(self.words, last), reserved(self.starts, self.count + 2)
        while start < length and size < last:
            # Most words fit in eight bytes, where they are measured and looked up without a loop.
            eight, end = 0, start + 1
            if start + 8 <= length:
                memcpy(cython.address(eight), cython.address(letters[start]), 8)
            gaps = eight ^ (ONES * ord(" "))
            spaces = (gaps - ONES) & ~gaps & (ONES << 7)
            if spaces:
                before_space = ((spaces - 1) & ~spaces) >> 7
                end = start + (((before_space & ONES) * ONES) >> 56)
                self.words[size] = self._short_word(eight & before_space, end - start)
            else:
                while end < length and letters[end] != ord(" "):
                    end += 1
                self.words[size] = self.vocabulary.intern(cython.address(letters[start]), end - start)
            size, start = size + 1, end + 1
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

    def _short_word(self, word: int, length: int) -> int:
        place = (word * MIXER) >> 52
        if self.recent_words[place] != word:
            letters = cython.cast(cython.p_uchar, cython.address(word))
            self.recent_ids[place], self.recent_words[place] = self.vocabulary.intern(letters, length), word
        return self.recent_ids[place]
