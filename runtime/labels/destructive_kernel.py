# mypy: no-warn-return-any
"""A destructive command is not suggested for its verb alone: `delete project` is not Delete account."""

from __future__ import annotations

from array import array

from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.similarity_kernel import Comparer

from runtime.text.hashing_kernel import word_hash

_VERBS = b"delete remove erase destroy discard drop wipe purge clear reset revoke uninstall"
_VERBS += b" terminate kill ban cancel"
VERBS = array("I", map(word_hash, _VERBS.split()))
NEAR = 0.45  # the cosine of two words for the same thing
WEIGHTY = 0.1  # the share of a text that a word must be to name a thing, as "my" and "this" are not
SMALL_WORD = 3
ONE = 1


def shares_only_verb(found: Accumulators, name: int) -> bool:
    """By letters: the name has such a verb of the query and goes on, but has none of its other long words."""
    held, verbs, things = found.of(name), 0, 0
    for word in range(found.query.word_count):
        if _is_destructive(found.query.hashes[word]):
            verbs |= ONE << word
        elif found.query.word_length(word) > SMALL_WORD:
            things |= ONE << word
    is_longer = held.letters < found.index.name(name).letters
    return (
        held.found & verbs != 0
        and held.found != found.query.all_words
        and not held.found & things
        and is_longer
    )


def means_only_verb(comparer: Comparer) -> bool:
    """By meaning, for the row just compared: both texts name a thing beside the verb, and not the same."""
    verb, nearest = -1, 0.0
    for j in range(comparer.own_count):
        nearest = max(nearest, comparer.own[j].nearest)
    if nearest < NEAR:
        return False
    for j in range(comparer.own_count - 1, -1, -1):
        verb = j if _is_destructive(comparer.own[j].hash) else verb
    if verb < 0 or comparer.own[verb].nearest < NEAR or comparer.own[verb].mass > 1 - WEIGHTY:
        return False
    things = 0
    for i in range(comparer.asked_count):
        asked = comparer.asked[i]
        if asked.mass >= WEIGHTY and not (asked.partner == verb and asked.nearest >= NEAR):
            things += 1
            if max(asked.nearest, asked.in_context) >= NEAR:
                return False
    return things > 0


def _is_destructive(word: int) -> bool:
    count = 0
    for i in range(len(VERBS)):
        count += VERBS[i] == word
    return count > 0
