# mypy: no-warn-return-any
"""A log's queries, searched where they lie in one buffer."""

from collections.abc import Sequence

import cython
from cython.cimports.libc.string import memcmp
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary

from runtime.kernels.buffers import zeros


class Lines:
    """Sorted lines of UTF-8, each ended by a newline, and the set of their words."""

    def __init__(self, text: bytes) -> None:
        self.text, self.letters = text, cython.cast(cython.p_const_uchar, text)
        self.starts, self.size = zeros("i", text.count(b"\n") + 1), 0
        self.words = Vocabulary()
        letters, word = self.letters, 0
        for end in range(len(text)):
            if letters[end] == ord(" ") or letters[end] == ord("\n"):
                self.words.intern(letters + word, end - word)
                word = end + 1
            if letters[end] == ord("\n"):
                self.size += 1
                self.starts[self.size] = end + 1

    def line(self, place: int) -> str:
        return self.text[self.starts[place] : self.starts[place + 1] - 1].decode()

    def starting_with(self, prefix: str) -> range:
        letters = prefix.encode(errors="replace")
        return range(self._bisect(letters), self._bisect(letters + b"\xff"))

    def place_of(self, line: str) -> int | None:
        place = self._bisect(line.encode(errors="replace"))
        return place if place < self.size and self.line(place) == line else None

    def has_word(self, word: str) -> bool:
        letters = word.encode()
        return self.words.find(letters, len(letters)) >= 0

    def _bisect(self, key: bytes) -> int:
        """The first line that is not below `key`."""
        letters, low, high = key, 0, self.size
        while low < high:
            middle = (low + high) // 2
            length = self.starts[middle + 1] - self.starts[middle] - 1
            order = memcmp(self.letters + self.starts[middle], letters, min(length, len(key)))
            if order < 0 or (order == 0 and length < len(key)):
                low = middle + 1
            else:
                high = middle
        return low


def most_counted(counts: Sequence[float], start: int, stop: int, limit: int) -> tuple[list[int], float]:
    """The places of the highest counts from `start` to `stop`, and the sum of all of them."""
    best = TopK()
    best.reserve(limit)
    total = 0.0
    with cython.nogil:
        best.reset(limit, 0)
        for place in range(start, stop):
            total += counts[place]
            if counts[place] > best.floor:
                best.offer(counts[place], place, place)
        best.sort()
    return [best.slot(place) for place in range(best.size)], total
