"""The encoder's reading of bytes, as ONNX operators: words, their hashes and their n-gram buckets."""

from typing import NamedTuple

import numpy as np

from runtime.encoder.text_kernel import MAX_TEXT_WORDS
from runtime.onnx_graph import Value
from runtime.text.hashing_kernel import MAX_WORD_BYTES, MIX_MULTIPLIERS, WORD_MULTIPLIER

SPACE = ord(" ")
PADDED_BYTES = MAX_WORD_BYTES + 2
_MODULUS = 2**32


class Words(NamedTuple):
    """The distinct words of a batch of texts, one a row, in order of first appearance.

    Each text ends with an empty word, which marks its end and keeps every tensor from being empty.
    """

    text: Value  # which text has it
    place: Value  # how many distinct words come before it there
    occurrences: Value
    is_real: Value
    hash: Value
    padded: Value  # " word ", then zeros


def split_words(texts: Value) -> Words:
    """`texts` is a matrix of normalised bytes, each row filled out with zeros."""
    graph = texts.graph
    rows = texts.to(np.int32).pad_columns(1, MAX_WORD_BYTES + 1)
    is_letter = rows > np.int32(SPACE)
    begins = is_letter.columns(1, -MAX_WORD_BYTES) & ~is_letter.columns(0, -MAX_WORD_BYTES - 1)
    begins = begins & (begins.to(np.int32).cumsum() <= np.int32(MAX_TEXT_WORDS))
    width = begins.size(1)
    is_end = graph.op("Range", 0, width[0], 1).equals(width - 1)
    starts = (begins | is_end).nonzero()
    text = starts // width

    first_byte = starts + text * (MAX_WORD_BYTES + 1) + 1
    window = rows.reshape([-1])[first_byte.unsqueeze([1]) + np.arange(MAX_WORD_BYTES)].to(np.int64)
    letters = (window <= SPACE).to(np.int64).cumsum().equals(0).where(window, 0)
    powers = [pow(WORD_MULTIPLIER, place + 1, _MODULUS) for place in range(MAX_WORD_BYTES)]
    hashes = (letters * powers).sum() % _MODULUS
    is_real = letters.take_columns(0) > 0

    keys = text * (2 * _MODULUS) + is_real.where(hashes, _MODULUS)
    _, firsts, _, occurrences = graph.op_with_outputs("Unique", 4, keys, sorted=0)
    text, is_real = text[firsts], is_real[firsts]
    text_starts = graph.concat([[0], (~is_real).nonzero() + 1])
    place = graph.op("Range", 0, firsts.size(0)[0], 1) - text_starts[text]
    return Words(text, place, occurrences, is_real, hashes[firsts], _between_spaces(letters[firsts]))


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
