"""The scorer of `.hbin` models: a weight for each hashed pair of a query term and a document term."""

import math
from array import array
from collections.abc import Sequence
from itertools import pairwise

from formats.hbin import DIMENSION
from runtime.kernels.buffers import zeros
from runtime.text.tokens import plain_tokens

MAX_DOCUMENTS = 256
MAX_BYTES = 4096
MAX_WORDS = 64
FNV_OFFSET = 14695981039346656037
FNV_PRIME = 1099511628211


def hbin_scores(weights: list[float], query: str, texts: list[str]) -> list[float] | None:
    """A score for each text, or None if the request is outside what these models were made for."""
    if len(texts) > MAX_DOCUMENTS:
        return None
    if any(len(text.encode("utf-8", "surrogatepass")) > MAX_BYTES for text in (query, *texts)):
        return None
    asked, *documents = (plain_tokens(text).split() for text in (query, *texts))
    if not asked or any(len(words) > MAX_WORDS for words in (asked, *documents)):
        return None
    table = array("d", weights)
    starts = array("Q", [_fnv(FNV_OFFSET, term + b"\0") for term in _terms(asked)])
    return [
        _pair_score(table, starts, _terms(words)) + weights[0] * (len({*asked} & {*words}) / len({*asked}))
        for words in documents
    ]


def _terms(words: list[bytes]) -> list[bytes]:
    return words + [left + b"_" + right for left, right in pairwise(words)]


def _pair_score(weights: Sequence[float], starts: Sequence[int], terms: list[bytes]) -> float:
    features, unit = zeros("d", DIMENSION), 1 / math.sqrt(max(len(starts) * len(terms), 1))
    for term in terms:
        for i in range(len(starts)):
            code = _fnv(starts[i], term)
            features[1 + code % 8191] += -unit if code >> 63 else unit
    score = 0.0
    for i in range(1, len(features)):  # in this order, so that ties round as in the Go tool
        score += weights[i] * features[i]
    return score


def _fnv(state: int, term: bytes) -> int:
    for letter in term:
        state = (state ^ letter) * FNV_PRIME
    return state
