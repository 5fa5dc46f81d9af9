# mypy: disable-error-code="attr-defined"
"""Documents as runs of word ids."""

from __future__ import annotations

from collections.abc import Iterable

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from formats.errors import FormatError
from runtime.kernels.buffers import grown, zeros
from runtime.kernels.checks_kernel import check_indexes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections


@cython.final
@cython.cclass
class Corpus:
    """The document in `slot` is `words[starts[slot]:starts[slot + 1]]`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.count = 0
        self.words = zeros("i", 64)
        self.starts = zeros("q", 16)

    def append(self, texts: Iterable[bytes]) -> None:
        """Add documents, each given as words joined by single spaces."""
        for text in texts:
            self._append(text)

    def sections(self, name: str) -> dict[str, object]:
        return {
            f"{name}.words": memoryview(self.words)[: self.starts[self.count]],
            f"{name}.starts": memoryview(self.starts)[: self.count + 1],
        }

    def restore(self, saved: Sections, name: str, count: cython.Py_ssize_t) -> None:
        self.count = count
        self.starts = saved.take(f"{name}.starts", "q", count + 1)
        self.words = saved.take(f"{name}.words", "i", self.starts[count])
        check_indexes(self.words, self.vocabulary.size, name)
        slot: cython.Py_ssize_t
        for slot in range(count):
            if not 0 <= self.starts[slot] <= self.starts[slot + 1]:
                raise FormatError(f"the documents of section {name!r} are out of order")

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def at(self, slot: cython.Py_ssize_t) -> cython.p_const_int:
        return cython.address(self.words[self.starts[slot]]) if self.length(slot) else cython.NULL

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def length(self, slot: cython.Py_ssize_t) -> cython.Py_ssize_t:
        return self.starts[slot + 1] - self.starts[slot]

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _append(self, text: bytes) -> cython.int:
        letters: cython.p_const_uchar = text
        length: cython.Py_ssize_t = len(text)
        size: cython.Py_ssize_t = self.starts[self.count]
        if size + length // 2 + 1 > self.words.shape[0]:
            self.words = grown(self.words, size + length // 2 + 1)
        if self.count + 2 > self.starts.shape[0]:
            self.starts = grown(self.starts, self.count + 2)
        start: cython.Py_ssize_t = 0
        while start < length:
            # Most words fit in eight bytes, where they are measured and looked up without a loop.
            ones: cython.ulonglong = 0x0101010101010101
            eight: cython.ulonglong = 0
            if start + 8 <= length:
                memcpy(cython.address(eight), letters + start, 8)
            gaps: cython.ulonglong = eight ^ (ones * 32)
            spaces: cython.ulonglong = (gaps - ones) & ~gaps & (ones << 7)
            end: cython.Py_ssize_t = start + 1
            if spaces:
                before_space: cython.ulonglong = ((spaces - 1) & ~spaces) >> 7
                end = start + (((before_space & ones) * ones) >> 56)
                self.words[size] = self._short_word(eight & before_space, end - start)
            else:
                while letters[end] > ord(" "):  # bytes end with a zero
                    end += 1
                self.words[size] = self.vocabulary.intern(letters + start, end - start)
            size += 1
            start = end + 1
        self.count += 1
        self.starts[self.count] = size
        return 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1, check=False)
    def _short_word(self, word: cython.ulonglong, length: cython.Py_ssize_t) -> cython.int:
        place: cython.Py_ssize_t = (word * cython.cast(cython.ulonglong, 0x9E3779B97F4A7C15)) >> 52
        if self.recent_words[place] != word:
            self.recent_ids[place] = self.vocabulary.intern(
                cython.cast(cython.p_uchar, cython.address(word)), length
            )
            self.recent_words[place] = word
        return self.recent_ids[place]
