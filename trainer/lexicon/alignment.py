"""Word alignment: IBM model 1 in both directions, each trained on the links that the two agree on."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
Chances = NDArray[Any]

FREE_ROUNDS, AGREED_ROUNDS = 2, 5
# Damps the links of a rare word, which would otherwise claim every word of its sentences.
DAMPING = 0.5
NULL_DAMPING = 100  # keeps a short glossary from leaving all of its words unlinked
COGNATE_LETTERS = 4


class Side:
    """One language's sentences, as a single run of tokens.

    :ivar ids: for each token, its place in `words`.
    """

    def __init__(self, sentences: Sequence[Sequence[bytes]]) -> None:
        self.numbers: dict[bytes, int] = {}
        self.ids = np.array(
            [self.numbers.setdefault(word, len(self.numbers)) for words in sentences for word in words]
        )
        self.words = list(self.numbers)
        self.lengths = np.array([len(words) for words in sentences])
        self.sentences = np.repeat(np.arange(len(sentences)), self.lengths)


class Links(NamedTuple):
    """Each foreign token beside each English token of its pair, and their chances of picking each other."""

    foreign: Numbers
    english: Numbers
    by_foreign: Chances
    by_english: Chances


def align(foreign: Side, english: Side, known: Mapping[tuple[bytes, bytes], float]) -> Links:
    """:param known: links to count as seen, this many times, before the text."""
    repeats = english.lengths[foreign.sentences]
    left = np.repeat(np.arange(len(foreign.ids)), repeats)
    firsts = (np.cumsum(english.lengths) - english.lengths)[foreign.sentences]
    right = np.arange(len(left)) + np.repeat(firsts - (np.cumsum(repeats) - repeats), repeats)
    codes, cells = np.unique(foreign.ids[left] * len(english.words) + english.ids[right], return_inverse=True)
    foreign_words, english_words = np.divmod(codes, len(english.words))

    prior = _cognates(foreign, english, foreign_words, english_words)
    for (word, meaning), count in known.items():
        code = foreign.numbers[word] * len(english.words) + english.numbers.get(meaning, -1)
        cell = np.searchsorted(codes, code)
        if meaning in english.numbers and cell < len(codes) and codes[cell] == code:
            prior[cell] += count

    forth = _Direction(foreign.ids, left, cells, english_words, prior)
    back = _Direction(english.ids, right, cells, foreign_words, prior)
    by_foreign, by_english = forth.guess(), back.guess()
    for number in range(FREE_ROUNDS + AGREED_ROUNDS):
        if number < FREE_ROUNDS:
            counts = [np.bincount(cells, chances) for chances in (by_foreign, by_english)]
        else:
            counts = [np.bincount(cells, np.sqrt(by_foreign * by_english))] * 2
        by_foreign, by_english = forth.refit(counts[0]), back.refit(counts[1])
    return Links(left, right, by_foreign, by_english)


class _Direction:
    """Each token of one side picks a token of the other, or none."""

    def __init__(
        self, ids: Numbers, tokens: Numbers, cells: Numbers, picked: Numbers, prior: Chances
    ) -> None:
        self._ids, self._tokens, self._cells, self._picked, self._prior = ids, tokens, cells, picked, prior
        self._unlinked: Chances = np.bincount(ids) / len(ids)

    def guess(self) -> Chances:
        weights = (1 + self._prior)[self._cells]
        return np.asarray(weights / (1 + np.bincount(self._tokens, weights))[self._tokens])

    def refit(self, counts: Chances) -> Chances:
        counts = counts + self._prior
        weights = (counts / (np.bincount(self._picked, counts) + DAMPING)[self._picked])[self._cells]
        none = self._unlinked[self._ids]
        totals = np.bincount(self._tokens, weights) + none
        self._unlinked = np.bincount(self._ids, none / totals) + 1e-3
        self._unlinked /= self._unlinked.sum() + NULL_DAMPING
        return np.asarray(weights / totals[self._tokens])


def _cognates(foreign: Side, english: Side, foreign_words: Numbers, english_words: Numbers) -> Chances:
    ours, theirs = (np.array(side.words, f"S{COGNATE_LETTERS}") for side in (foreign, english))
    return np.asarray(ours[foreign_words] == theirs[english_words], np.float64)
