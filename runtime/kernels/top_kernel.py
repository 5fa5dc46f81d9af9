"""The best few of many scored slots. Of equal scores, the one with the earlier place wins."""

import cython

from runtime.kernels.buffers import zeros


@cython.final
@cython.cclass
class TopK:
    """A heap with its worst entry on top. Scores below `floor` cannot enter, so callers may skip them.

    Use: `reserve` (with the GIL), `reset`, `offer` each, `sort`, then read `size`, `slot(i)` and `scores[i]`.
    """

    def __init__(self) -> None:
        self.scores = zeros("d", 16)
        self.keys = zeros("q", 16)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def reserve(self, limit: cython.Py_ssize_t) -> cython.int:
        if limit > self.scores.shape[0]:
            self.scores = zeros("d", limit)
            self.keys = zeros("q", limit)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reset(self, limit: cython.Py_ssize_t, floor: cython.double) -> cython.void:
        self.size = 0
        self.limit = limit
        self.floor = floor

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def offer(self, score: cython.double, place: cython.int, slot: cython.int) -> cython.void:
        if not score >= self.floor or self.limit == 0:
            return
        key: cython.longlong = cython.cast(cython.longlong, place) << 32 | slot
        if self.size < self.limit:
            index: cython.Py_ssize_t = self.size
            while index:
                parent: cython.Py_ssize_t = (index - 1) >> 1
                if not _worse(score, key, self.scores[parent], self.keys[parent]):
                    break
                self.scores[index], self.keys[index] = self.scores[parent], self.keys[parent]
                index = parent
            self.scores[index], self.keys[index] = score, key
            self.size += 1
        elif _worse(self.scores[0], self.keys[0], score, key):
            self._sink(0, self.size, score, key)
        if self.size == self.limit:
            self.floor = self.scores[0]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def sort(self) -> cython.void:
        """Best first. Nothing may be offered afterwards."""
        last: cython.Py_ssize_t
        for last in range(self.size - 1, 0, -1):
            score: cython.double = self.scores[last]
            key: cython.longlong = self.keys[last]
            self.scores[last], self.keys[last] = self.scores[0], self.keys[0]
            self._sink(0, last, score, key)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def slot(self, index: cython.Py_ssize_t) -> cython.int:
        return cython.cast(cython.int, self.keys[index] & 0x7FFFFFFF)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _sink(
        self, index: cython.Py_ssize_t, size: cython.Py_ssize_t, score: cython.double, key: cython.longlong
    ) -> cython.void:
        child: cython.Py_ssize_t = 2 * index + 1
        while child < size:
            if child + 1 < size:
                child += _worse(
                    self.scores[child + 1], self.keys[child + 1], self.scores[child], self.keys[child]
                )
            if not _worse(self.scores[child], self.keys[child], score, key):
                break
            self.scores[index], self.keys[index] = self.scores[child], self.keys[child]
            index, child = child, 2 * child + 1
        self.scores[index], self.keys[index] = score, key


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _worse(
    score: cython.double, key: cython.longlong, other_score: cython.double, other_key: cython.longlong
) -> cython.int:
    equal: cython.int = score == other_score
    return cython.cast(cython.int, score < other_score) | (equal & (key > other_key))
