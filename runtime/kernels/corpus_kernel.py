# mypy: no-warn-return-any
"""Documents as runs of word ids."""

from __future__ import annotations

from collections.abc import Iterable

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.checks_kernel import check_indexes
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from formats.errors import FormatError
from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

ONES, MIXER = 0x0101010101010101, 0x9E3779B97F4A7C15


class Corpus:
    """The document in `slot` is `words[starts[slot]:starts[slot + 1]]`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.count = vocabulary, 0
        self.words, self.starts = zeros("i", 64), zeros("q", 16)
        self.recent_words, self.recent_ids = zeros("Q", 4096), zeros("i", 4096)

    def append(self, texts: Iterable[bytes]) -> None:
        """Add documents, each given as words joined by single spaces."""
        for text in texts:
            self.read(text, len(text), len(text))

    def sections(self, name: str) -> dict[str, object]:
        return {
            f"{name}.words": memoryview(self.words)[: self.starts[self.count]],
            f"{name}.starts": memoryview(self.starts)[: self.count + 1],
        }

    def restore(self, saved: Sections, name: str, count: int) -> None:
        self.count, self.starts = count, saved.take(f"{name}.starts", "q", count + 1)
        self.words = saved.take(f"{name}.words", "i", self.starts[self.count])
        check_indexes(self.words, self.vocabulary.size, name)
        for slot in range(self.count):
            if not 0 <= self.starts[slot] <= self.starts[slot + 1]:
                raise FormatError(f"the documents of section {name!r} are out of order")

    def at(self, slot: int) -> Pointer[int]:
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

    def _short_word(self, word: int, length: int) -> int:
        place = (word * MIXER) >> 52
        if self.recent_words[place] != word:
            letters = cython.cast(cython.p_uchar, cython.address(word))
            self.recent_ids[place], self.recent_words[place] = self.vocabulary.intern(letters, length), word
        return self.recent_ids[place]
