"""Synthetic misspellings: noise to train on, and variants of labels to judge by."""

import math
import random
import string
from collections import defaultdict
from collections.abc import Iterable, Sequence

from runtime.labels.edits_kernel import KEY_ROWS
from trainer.menu.examples import Example

# Shorter words are one typo from too many others.
MIN_LETTERS = 4

_KEYS = {key: (row, keys.index(key) + row / 2) for row, keys in enumerate(KEY_ROWS) for key in keys}
_NEIGHBOURS = {key: [near for near in _KEYS if 0 < math.dist(_KEYS[key], _KEYS[near]) < 1.5] for key in _KEYS}
_VOWELS = "aeiou"


def _with_typo(rest: str, rng: random.Random) -> str:
    """What remains of a word, with its first letter dropped, doubled, swapped, missed or guessed."""
    near_key = rng.choice(_NEIGHBOURS.get(rest[0], string.ascii_lowercase))
    vowel = rng.choice(_VOWELS) if rest[0] in _VOWELS else rest[0]
    return rng.choice(
        [rest[1:], rest[0] + rest, rest[1::-1] + rest[2:], near_key + rest[1:], vowel + rest[1:]]
    )


def misspell(text: str, rng: random.Random) -> str:
    """A text with one typo in one word, or the same text if no word is long enough."""
    words = text.split()
    places = [place for place, word in enumerate(words) if len(word) >= MIN_LETTERS and word.isalpha()]
    if places:
        place = rng.choice(places)
        word = words[place]
        while words[place] == word:
            letter = rng.randrange(len(word))
            words[place] = word[:letter] + _with_typo(word[letter:], rng)
    return " ".join(words)


def variants(labels: Sequence[str], chosen: Iterable[int], count: int, seed: int) -> list[Example]:
    """Up to `count` misspellings of each chosen label.

    One that equals a label, or is a single typo from two, has no one right answer and is dropped.
    """
    rng, labels = random.Random(seed), [label.lower() for label in labels]
    sources = {misspell(labels[number], rng): labels[number] for number in chosen for _ in range(count)}
    wanted = {deletion for variant in sources for deletion in deletions(variant)}
    near = defaultdict(set)
    for number, label in enumerate(labels):
        for deletion in deletions(label) & wanted:
            near[deletion].add(number)
    found = []
    for variant, source in sources.items():
        answers = {number for deletion in deletions(variant) for number in near.get(deletion, ())}
        if variant != source and {labels[number] for number in answers} == {source}:
            found.append(Example(variant, tuple(sorted(answers))))
    return found


def deletions(text: str) -> set[str]:
    """Texts that are one typo apart always share one of these."""
    return {text[:place] + text[place + 1 :] for place in range(len(text) + 1)}
