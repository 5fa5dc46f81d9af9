"""Synthetic misspellings: noise to train on, and variants of labels to judge by."""

import random
import string
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from trainer.menu.examples import Example

# Shorter words are one slip from too many others.
MIN_LETTERS = 4

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {
    key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)
}
_NEIGHBOURS = {
    key: [
        other
        for other, (y, x) in _KEYS.items()
        if other != key and abs(y - row) <= 1 and abs(x - column) <= 1
    ]
    for key, (row, column) in _KEYS.items()
}
_VOWELS = "aeiou"


def _drop(rest: str, rng: random.Random) -> str:
    return rest[1:]


def _double(rest: str, rng: random.Random) -> str:
    return rest[0] + rest


def _swap(rest: str, rng: random.Random) -> str:
    return rest[1::-1] + rest[2:]


def _miss_key(rest: str, rng: random.Random) -> str:
    return rng.choice(_NEIGHBOURS.get(rest[0], string.ascii_lowercase)) + rest[1:]


def _guess_vowel(rest: str, rng: random.Random) -> str:
    return rng.choice(_VOWELS) + rest[1:] if rest[0] in _VOWELS else rest


# Each changes the start of what remains of a word.
_SLIPS: tuple[Callable[[str, random.Random], str], ...] = (_drop, _double, _swap, _miss_key, _guess_vowel)


def misspell(text: str, rng: random.Random) -> str:
    """A normalised text with one slip in one word, or the same text if no word is long enough."""
    words = text.split()
    places = [place for place, word in enumerate(words) if len(word) >= MIN_LETTERS and word.isalpha()]
    if places:
        place = rng.choice(places)
        word = words[place]
        while words[place] == word:
            letter = rng.randrange(len(word))
            words[place] = word[:letter] + rng.choice(_SLIPS)(word[letter:], rng)
    return " ".join(words)


def variants(labels: Sequence[str], chosen: Iterable[int], count: int, seed: int) -> list[Example]:
    """Up to `count` misspellings of each chosen label.

    One that equals a label, or is a single slip from two, has no one right answer and is dropped.
    """
    rng = random.Random(seed)
    sources = {misspell(labels[number], rng): labels[number] for number in chosen for _ in range(count)}
    wanted = {shortening for variant in sources for shortening in shortenings(variant)}
    near = defaultdict(set)
    for number, label in enumerate(labels):
        for shortening in shortenings(label) & wanted:
            near[shortening].add(number)
    found = []
    for variant, source in sources.items():
        answers = {number for shortening in shortenings(variant) for number in near.get(shortening, ())}
        if variant != source and {labels[number] for number in answers} == {source}:
            found.append(Example(variant, tuple(sorted(answers))))
    return found


def shortenings(text: str) -> set[str]:
    """Texts that are one slip apart always share one of these."""
    return {text[:place] + text[place + 1 :] for place in range(len(text) + 1)}
