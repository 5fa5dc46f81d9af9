"""Reads WordNet: its synsets, and its synonyms and antonyms as weighted pairs of words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

FILES = r"/(?:(?:data|index)\.\w+|\w+\.exc)"

# How strongly each pair of words stands in a relation, and the same for each kind of relation.
WordPairs = dict[tuple[str, str], float]
Relations = dict[str, WordPairs]


class Synset(NamedTuple):
    """:ivar pointers: each is a symbol, the other synset's key, and the places of the two words, if any."""

    key: str
    words: list[str]
    pointers: list[tuple[str, str, str]]
    gloss: str

    @property
    def definition(self) -> str:
        return self.gloss.partition('; "')[0]


def synsets(content: bytes) -> Iterator[Synset]:
    for line in content.decode().splitlines():
        fields, _, gloss = line.partition(" | ")
        if gloss:
            offset, _, kind, count, *rest = fields.split()
            end = 2 * int(count, 16)
            words = [re.sub(r"\(\w+\)", "", word).replace("_", " ") for word in rest[:end:2]]
            pointers = [rest[first : first + 4] for first in range(end + 1, end + 4 * int(rest[end]), 4)]
            links = [(symbol, _key(part, other), places) for symbol, other, part, places in pointers]
            yield Synset(_key(kind, offset), words, links, gloss)


def read(files: Iterable[tuple[str, bytes]]) -> tuple[dict[str, Synset], dict[tuple[str, str], float]]:
    """The synsets by their keys, and the weight of each word's senses, which is lower for a rarer one."""
    senses: dict[str, Synset] = {}
    weights: dict[tuple[str, str], float] = {}
    for path, content in files:
        if "/data." in path:
            senses |= {synset.key: synset for synset in synsets(content)}
        elif "/index." in path:
            weights |= _sense_weights(content)
    return senses, weights


def irregular_forms(files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    lines = (
        line for path, content in files if path.endswith(".exc") for line in content.decode().splitlines()
    )
    return {form: base for form, base, *_ in map(str.split, lines)}


def relations(files: Iterable[tuple[str, bytes]]) -> Relations:
    """A pair counts for less the rarer the senses are that it joins."""
    senses, weights = read(files)
    found: Relations = defaultdict(dict)

    def relate(kind: str, one: Synset, other: Synset, pairs: Iterable[tuple[str, str]] | None = None) -> None:
        for ours, theirs in pairs or product(one.words, other.words):
            pair = ours.lower(), theirs.lower()
            weight = weights[pair[0], one.key] * weights[pair[1], other.key]
            found[kind][pair] = max(found[kind].get(pair, 0), weight)

    for synset in senses.values():
        relate("noun synonym" if synset.key[0] == "n" else "synonym", synset, synset)
        for symbol, key, places in synset.pointers:
            other = senses[key]
            if symbol == "!":
                pair = synset.words[int(places[:2], 16) - 1], other.words[int(places[2:], 16) - 1]
                relate("antonym", synset, other, [pair])
                relate("antonym's synonym", synset, other)
            elif symbol == "&" or (symbol == "@" and key[0] == "v"):  # a similar adjective, or a broader verb
                relate("similar", synset, other)
    return found


def noun_shares(files: Iterable[tuple[str, bytes]]) -> dict[str, float]:
    """How many of each word's senses are nouns."""
    senses = [sense for path, content in files if "/index." in path for sense in _sense_weights(content)]
    nouns = Counter(word for word, key in senses if key[0] == "n")
    return {word: nouns[word] / count for word, count in Counter(word for word, _ in senses).items()}


def _sense_weights(index: bytes) -> dict[tuple[str, str], float]:
    """An index lists each word's senses, the commonest first."""
    lines = (line.split() for line in index.decode().splitlines() if not line.startswith(" "))
    return {
        (word.replace("_", " "), _key(part, offset)): rank**-0.5
        for word, part, count, *rest in lines
        for rank, offset in enumerate(rest[-int(count) :], 1)
    }


def _key(part_of_speech: str, offset: str) -> str:
    return part_of_speech.replace("s", "a") + offset
