"""Chooses how much of the trie a file can hold."""

from collections.abc import Callable

from formats import container
from formats.ngram import NgramBody, QueryLog, Trie
from trainer.ngram.trie_kernel import TrieBuilder

COMPRESSION_LEVEL = 1
# A loaded entry takes 4 bytes, so this keeps the largest model under 100 MB of memory.
MAX_ENTRIES = 13_000_000
# Room for the provenance and evaluation figures, which are written later.
NOTES_BYTES = 1500


def capacity(budget: int, log: QueryLog | None) -> int:
    """More entries than `budget` bytes can hold, or as many as memory allows beside the log's queries."""
    return min(2 * budget, MAX_ENTRIES - (len(log.lines) if log else 0))


def factor_bytes(budget: int) -> int:
    """The room that is set aside for fitted factors."""
    return min(budget // 8, 200_000)


def prune(builder: TrieBuilder, budget: int, body_with: Callable[[Trie], NgramBody]) -> NgramBody:
    """The body with the most contexts that packs within `budget`, or else with the fewest."""
    entries = builder.sizes()
    threshold = builder.threshold
    while True:
        body = body_with(builder.trie(threshold))
        size = NOTES_BYTES + len(container.pack("ngram", 1, body.to_map(), level=COMPRESSION_LEVEL))
        if size <= budget or entries[threshold] == entries[-1]:
            return body
        wanted = max(entries[threshold] * budget / size, entries[-1])
        threshold = next(higher for higher in range(threshold + 1, len(entries)) if entries[higher] <= wanted)
