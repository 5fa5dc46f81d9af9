"""Texts as bags of words, cut as the runtime cuts them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from runtime.encoder.text_kernel import MAX_TEXT_WORDS
from runtime.text import normalise
from runtime.text.hashing_kernel import MAX_WORD_BYTES, word_hash

Ints = NDArray[np.integer]


@dataclass(frozen=True)
class Bags:
    """Each text's distinct words in order of first appearance, with their counts.

    :ivar words: the vocabulary, which all selections from these bags share; `hashes` are its keys.
    :ivar starts: text `i` owns the entries `starts[i]:starts[i + 1]` of `ids` and `counts`.
    """

    words: list[bytes]
    hashes: NDArray[np.uint32]
    starts: Ints
    ids: Ints
    counts: Ints

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        vocabulary: dict[bytes, int] = {}
        ids: list[int] = []
        counts: list[int] = []
        starts = [0]
        for text in texts:
            bag = Counter([word[:MAX_WORD_BYTES] for word in normalise(text).split()[:MAX_TEXT_WORDS]])
            ids += [vocabulary.setdefault(word, len(vocabulary)) for word in bag]
            counts += bag.values()
            starts.append(len(ids))
        words = list(vocabulary)
        return cls(
            words, hashes_of(words), np.array(starts), np.array(ids, np.int32), np.array(counts, np.int16)
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Ints:
        return np.diff(self.starts)

    @property
    def owners(self) -> Ints:
        """The text of each entry."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def places(self) -> Ints:
        """Each entry's place among its text's distinct words."""
        return np.arange(len(self.ids)) - np.repeat(self.starts[:-1], self.lengths)

    def select(self, texts: ArrayLike) -> Self:
        rows = np.asarray(texts, np.int64)
        lengths = self.starts[rows + 1] - self.starts[rows]
        starts = np.concatenate([[0], np.cumsum(lengths)])
        entries = np.arange(starts[-1]) + np.repeat(self.starts[rows] - starts[:-1], lengths)
        return replace(self, starts=starts, ids=self.ids[entries], counts=self.counts[entries])

    def with_dropout(self, shares: NDArray[np.floating], generator: np.random.Generator) -> Self:
        """The same texts, each with about its share of its words dropped; none is left empty."""
        owners = self.owners
        kept = generator.random(len(owners)) >= shares[owners]
        kept |= (np.bincount(owners, kept, len(self)) == 0)[owners]
        starts = np.concatenate([[0], np.cumsum(kept)])[self.starts]
        return replace(self, starts=starts, ids=self.ids[kept], counts=self.counts[kept])

    def spread(self, groups: ArrayLike | None = None) -> Ints:
        """For each word, how many texts have it, or how many groups (numbered from 0) do."""
        if groups is None:
            return np.bincount(self.ids, minlength=len(self.words))
        usage = csr_array((np.ones(len(self.ids), bool), (np.asarray(groups)[self.owners], self.ids)))
        return np.bincount(usage.indices, minlength=len(self.words))


def hashes_of(words: Iterable[bytes]) -> NDArray[np.uint32]:
    return np.fromiter(map(word_hash, words), np.uint32)
