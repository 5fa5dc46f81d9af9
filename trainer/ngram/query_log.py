"""What a model takes from a log's counted queries: a text for the n-grams, and the queries themselves."""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import accumulate, takewhile

from formats.ngram import QueryLog
from formats.tensor import Tensor

# This share of the lowest count goes from every query to the n-grams, which stand for all other queries.
DISCOUNT = 0.75
MAX_REPEATS = 20


def as_text(counts: Mapping[str, int]) -> Iterator[bytes]:
    """The text to count, shuffled so that any stretch of it is a fair sample of the queries.

    The n-grams predict new queries, which are less skewed than old ones, so a count enters by its root.
    """
    yield b"\n"
    for query in sorted(counts, key=lambda query: hashlib.sha256(query.encode()).digest()):
        yield (query.lower().encode() + b"\n") * min(round(counts[query] ** 0.5), MAX_REPEATS)


def pack_log(counts: Mapping[str, int], max_bytes: int) -> QueryLog:
    """As many of the most counted queries as fit."""
    ranked = sorted(counts, key=lambda query: -counts[query])
    sizes = accumulate(len(query.encode()) + 5 for query in ranked)
    fitting = len(list(takewhile(lambda size: size <= max_bytes, sizes)))
    queries = sorted(ranked[:fitting], key=str.lower)
    discount = DISCOUNT * min(counts.values())
    return QueryLog(
        "".join(query + "\n" for query in queries).encode(),
        Tensor.from_array("fp32", [counts[query] - discount for query in queries]),
        discount * fitting + sum(counts[query] for query in ranked[fitting:]),
    )
