"""The encoder's reading of bytes, as ONNX operators: words, their hashes and their n-gram buckets."""

from typing import NamedTuple

import numpy as np

from runtime.encoder.text_kernel import MAX_TEXT_WORDS
from runtime.onnx.graph import Value
from runtime.text.hashing_kernel import MAX_WORD_BYTES, MIX_MULTIPLIERS, WORD_MULTIPLIER

SPACE = ord(" ")
PADDED_BYTES = MAX_WORD_BYTES + 2
_MODULUS = 2**32


class Words(NamedTuple):
    """The words of a batch of texts: every mention of one, in order, and each distinct word once.

    Each text ends with a mention of the empty word, which keeps every tensor from being empty.
    """

    text: Value  # for each mention: which text has it
    word: Value  # and which distinct word it is
    ends: Value  # for each text: its last mention
    hash: Value  # for each distinct word
    is_real: Value
    padded: Value  # " word ", then zeros

    @property
    def starts(self) -> Value:
        return self.ends.graph.concat([[0], self.ends.columns(0, -1) + 1])

    def openings(self, length: int) -> Value:
        """A row for each text: its first words, filled out with the empty one."""
        return self.word[(self.starts.unsqueeze([1]) + np.arange(length)).at_most(self.ends.unsqueeze([1]))]

    def by_text(self, text: Value, word: Value, amounts: Value) -> Value:
        """The sums of `amounts`, with a row for each text and a column for each distinct word."""
        graph, rows, columns = text.graph, self.ends.size(0), self.hash.size(0)
        sums = graph.scatter_sum([rows * columns], text * columns + word, amounts, axis=0)
        return sums.reshape(graph.concat([rows, columns]))


def split_words(texts: Value) -> Words:
    """`texts` is a matrix of normalised bytes, each row filled out with zeros."""
    graph = texts.graph
    rows = texts.to(np.int32).pad_columns(1, MAX_WORD_BYTES + 1)
    is_letter = rows > np.int32(SPACE)
    begins = is_letter.columns(1, -MAX_WORD_BYTES) & ~is_letter.columns(0, -MAX_WORD_BYTES - 1)
    begins = begins & (begins.to(np.int32).cumsum() <= np.int32(MAX_TEXT_WORDS))
    width = begins.size(1)
    starts = (begins | graph.count_to(width).equals(width - 1)).nonzero()
    text = starts // width

    first_byte = starts + text * (MAX_WORD_BYTES + 1) + 1
    window = rows.reshape([-1])[first_byte.unsqueeze([1]) + np.arange(MAX_WORD_BYTES)]
    letters = (window > np.int32(SPACE)).all_so_far().where(window, np.int32(0)).to(np.int64)
    powers = [pow(WORD_MULTIPLIER, place + 1, _MODULUS) for place in range(MAX_WORD_BYTES)]
    hashes = (letters * powers).sum() % _MODULUS
    is_real = letters.take_columns(0) > 0

    _, firsts, word = graph.op_with_outputs("Unique", 3, is_real.where(hashes, _MODULUS))
    padded = _between_spaces(letters[firsts])
    return Words(text, word, (~is_real).nonzero(), hashes[firsts], is_real[firsts], padded)


def _between_spaces(letters: Value) -> Value:
    shifted = letters.pad_columns(1, 1)
    is_blank = shifted.equals(0)
    return (is_blank & (is_blank.to(np.int64).cumsum() <= 2)).where(SPACE, shifted)


def grams(padded: Value, shapes: list[tuple[int, ...]]) -> tuple[Value, Value]:
    """The code of each n-gram of each word, and whether the word is long enough to have it.

    A shape lists the offsets of an n-gram's bytes: (0, 2) is a pair with one byte between.
    """
    codes, present = [], []
    for shape in shapes:
        count = PADDED_BYTES - shape[-1]
        first, *rest = (padded.columns(offset, offset + count) for offset in shape)
        codes.append(sum((column * 256**place for place, column in enumerate(rest, 1)), first))
        present.append(rest[-1] > 0)
    return padded.graph.concat(codes), padded.graph.concat(present)


def bucket(code: Value, buckets: int) -> Value:
    mixed = code * MIX_MULTIPLIERS[0] % _MODULUS
    mixed = (mixed ^ mixed // 2**15) * MIX_MULTIPLIERS[1] % _MODULUS
    return mixed * buckets // _MODULUS
