# mypy: no-warn-return-any
"""The best few of many scored slots. Of equal scores, the one with the earlier place wins."""

from runtime.kernels.buffers import zeros


class TopK:
    """A heap with its worst entry on top. Scores below `floor` cannot enter, so callers may skip them.

    Use: `reserve` (with the GIL), `reset`, `offer` each, `sort`, then read `size`, `slot(i)` and `scores[i]`.
    """

    def __init__(self) -> None:
        self.scores, self.keys = zeros("d", 16), zeros("q", 16)

    def reserve(self, limit: int) -> int:
        if limit > self.scores.shape[0]:
            self.scores, self.keys = zeros("d", limit), zeros("q", limit)
        return 0

    def reset(self, limit: int, floor: float) -> None:
        self.size, self.limit, self.floor = 0, limit, floor

    def offer(self, score: float, place: int, slot: int) -> None:
        if not score >= self.floor or self.limit == 0:
            return
        key = place << 32 | slot
        if self.size < self.limit:
            index = self.size
            while index:
                parent = (index - 1) >> 1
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

    def sort(self) -> None:
        """Best first. Nothing may be offered afterwards."""
        for last in range(self.size - 1, 0, -1):
            score, key = self.scores[last], self.keys[last]
            self.scores[last], self.keys[last] = self.scores[0], self.keys[0]
            self._sink(0, last, score, key)

    def slot(self, index: int) -> int:
        return self.keys[index] & 0x7FFFFFFF

    def _sink(self, index: int, size: int, score: float, key: int) -> None:
        child = 2 * index + 1
        while child < size:
            right = child + 1
            if right < size:
                child += _worse(self.scores[right], self.keys[right], self.scores[child], self.keys[child])
            if not _worse(self.scores[child], self.keys[child], score, key):
                break
            self.scores[index], self.keys[index] = self.scores[child], self.keys[child]
            index, child = child, 2 * child + 1
        self.scores[index], self.keys[index] = score, key


def _worse(score: float, key: int, other_score: float, other_key: int) -> int:
    return (score < other_score) | ((score == other_score) & (key > other_key))  # no branch
