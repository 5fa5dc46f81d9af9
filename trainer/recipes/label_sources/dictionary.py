"""General English: how common each word is, by SCOWL, and what it means, by WordNet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self

from trainer.menu.examples import plain
from trainer.recipes.label_sources import wordnet

# Its ordinary words, without names or abbreviations.
SCOWL_FILES = r"/(?:english|american|british)-words\.[1-7]\d"
# A label is most often a thing, and seldom one person or place.
NOT_NOUN_WEIGHT, NAME_WEIGHT = 0.5, 0.3
# Endings, each with what it replaces. The forms of a verb or an adjective go by WordNet's letter for it.
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))
_FORMS = {
    "v": (("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", "e"), ("er", ""), ("ier", "y"), ("est", "e"), ("est", ""), ("iest", "y")),
}
_OF_ADJECTIVES = (("ly", ""), ("ily", "y"), ("ly", "le"), ("ally", ""), ("ness", ""), ("iness", "y"))


@dataclass(frozen=True)
class Dictionary:
    """All texts are normalised.

    :ivar sizes: the smallest spelling dictionary that has each word, from 10 for the commonest to 70.
    :ivar senses: each word's definitions, with how likely it is to be meant so.
    :ivar irregular: the base of a form such as `geese` or `stopped`.
    :ivar parts: each word with each of its parts of speech.
    """

    sizes: dict[str, int] = field(default_factory=dict)
    senses: dict[str, dict[str, float]] = field(default_factory=dict)
    irregular: dict[str, str] = field(default_factory=dict)
    parts: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def read(cls, scowl: Iterable[tuple[str, bytes]], wordnet_files: list[tuple[str, bytes]]) -> Self:
        sizes: dict[str, int] = {}
        for path, content in sorted(scowl, key=lambda file: file[0][-2:], reverse=True):
            sizes |= dict.fromkeys(filter(str.isalpha, map(plain, content.decode().split())), int(path[-2:]))
        synsets, weights = wordnet.read(wordnet_files)
        definitions = {key: plain(synset.definition) for key, synset in synsets.items()}
        senses: dict[str, dict[str, float]] = {}
        for (word, key), weight in weights.items():
            is_name = any(symbol == "@i" for symbol, _, _ in synsets[key].pointers)
            kind = NOT_NOUN_WEIGHT if key[0] != "n" else NAME_WEIGHT if is_name else 1
            senses.setdefault(plain(word), {})[definitions[key]] = kind * weight**2
        parts = frozenset((word, key[0]) for word, key in weights)
        return cls(sizes, senses, wordnet.irregular_forms(wordnet_files), parts)

    def bases_of(self, word: str) -> Iterator[str]:
        """What it may be a form of, the likeliest first. A word with senses of its own is no inflection."""
        if word not in self.senses:
            if word in self.irregular:
                yield self.irregular[word]
            for part, endings in _FORMS.items():
                yield from (base for base in _stripped(word, endings) if (base, part) in self.parts)
            if word in self.sizes:  # `redis` and `https` are no plurals
                yield from _stripped(word, _PLURALS)
        if len(self.senses.get(word, ())) < 2:  # `witness` and `fitness` are more than qualities
            yield from (base for base in _stripped(word, _OF_ADJECTIVES) if (base, "a") in self.parts)


def _stripped(word: str, endings: Iterable[tuple[str, str]]) -> list[str]:
    return [word.removesuffix(ending) + plain_end for ending, plain_end in endings if word.endswith(ending)]
