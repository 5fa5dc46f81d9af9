"""Finds pairs of words that take the same side or opposite ones, beyond those that WordNet lists."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, takewhile
from operator import eq

import numpy as np
from scipy.sparse import csr_array, diags_array, hstack

from runtime.text.analysers import NEWEST
from trainer.lexicon.alignment import Side, align
from trainer.recipes.label_corpus import CONTEXTS
from trainer.recipes.label_sources.readers import SourceText
from trainer.recipes.label_sources.wordnet import Relations, WordPairs

PARTICLES = {"on": "off", "in": "out", "up": "down"}
PHRASAL_VERB = re.compile(r"[a-z]+ (?:on|off|in|out|up|down|back|away|apart)\b")

MIN_STRINGS = 3000  # of a language
MAX_STRING_WORDS = 6
FOREIGN_LETTERS = 7  # the rest of a word is mostly its ending
MIN_LINK, MIN_OVERLAP = 0.2, 0.07
MAX_FRAME_WORDS, MAX_FILLERS = 8, 4
# A pair counts in full from this many alignments of its rarer word, or this many frames.
SURE_LINKS, SURE_FRAMES = 60, 4
MIN_PREFIX_PAIRS, MIN_ROOT = 3, 4


def phrasal_verbs(relations: Relations) -> list[str]:
    """WordNet's, and with each `on`, `in` or `up` its reverse, such as `sign out` for `sign in`."""
    found = {word for word, _ in relations["synonym"] if PHRASAL_VERB.fullmatch(word)}
    return sorted(found | {reverse for _, reverse in by_particle(found)})


def paraphrases(translations: Mapping[str, Iterable[tuple[str, str]]], relations: Relations) -> WordPairs:
    """How far two English words, or phrasal verbs, have the same translations. Opposites seldom do."""
    joined = set(phrasal_verbs(relations))

    def words_of(text: str) -> list[bytes]:
        text = PHRASAL_VERB.sub(lambda found: found[0].replace(" ", "_" if found[0] in joined else " "), text)
        return text.encode().split()

    numbers: dict[bytes, int] = {}
    tables = []
    for _, pairs in sorted(translations.items()):
        usable = sorted(filter(_is_alignable, pairs))
        if len(usable) >= MIN_STRINGS:
            english = Side([words_of(text) for text, _ in usable])
            foreign = Side([[word[:FOREIGN_LETTERS].encode() for word in text.split()] for _, text in usable])
            links = align(foreign, english, {})
            rows = np.array([numbers.setdefault(word, len(numbers)) for word in english.words])
            cells = rows[english.ids[links.english]], foreign.ids[links.foreign]
            tables.append(csr_array((links.by_foreign * (links.by_foreign > MIN_LINK), cells)))
    for table in tables:
        table.resize(len(numbers), table.shape[1])
    counts = hstack(tables).tocsr()
    uses = counts.sum(axis=1)
    roots = (diags_array(1 / uses.clip(min=1)) @ counts).sqrt()
    overlap = (roots @ roots.T).tocoo()  # the Bhattacharyya coefficient
    words, trust = [word.decode().replace("_", " ") for word in numbers], (uses / SURE_LINKS).clip(max=1)
    return {
        (words[one], words[other]): shared * min(trust[one], trust[other])
        for one, other, shared in zip(overlap.row, overlap.col, overlap.data, strict=True)
        if shared > MIN_OVERLAP
    }


def alternatives(entries: Iterable[SourceText]) -> WordPairs:
    """Words that fill the same gap in software's strings, as `pause` and `resume` do before `download`."""
    frames = defaultdict(set)
    texts = (text for entry in entries if entry.topic in CONTEXTS for text in (entry.label, entry.context))
    for words in map(str.split, texts):
        if 1 < len(words) <= MAX_FRAME_WORDS:
            for place, word in enumerate(words):
                frames[tuple(words[:place]), tuple(words[place + 1 :])].add(word)
    counts: WordPairs = defaultdict(float)
    for fillers in frames.values():
        if len(fillers) <= MAX_FILLERS:
            for pair in combinations(sorted(fillers), 2):
                counts[pair] += 1 / (len(fillers) - 1)
    return {pair: min(count / SURE_FRAMES, 1) for pair, count in counts.items() if count > 1}


def forms(words: Sequence[str]) -> WordPairs:
    """Words with one stem, such as `hide` and `hiding`, or `log out` and `logout`."""
    families = defaultdict(list)
    for word in words:
        families[NEWEST.stemmer.stemWord(word.replace(" ", ""))].append(word)
    return {(min(family, key=len), word): 1 for family in families.values() for word in family}


def by_gerund(words: Sequence[str]) -> WordPairs:
    """Each verb before the ways in which its `-ing` form may be spelt."""
    spellings = ((word, root + "ing") for word in words for root in (word.removesuffix("e"), word + word[-1]))
    return {
        (word, gerund): 1
        for word, gerund in spellings
        if NEWEST.stemmer.stemWord(word) == NEWEST.stemmer.stemWord(gerund)
    }


def by_particle(words: Iterable[str]) -> WordPairs:
    parts = (word.partition(" ") for word in words)
    return {(f"{verb} {end}", f"{verb} {PARTICLES[end]}"): 1 for verb, _, end in parts if end in PARTICLES}


def by_prefix(words: Sequence[str], swaps: Iterable[tuple[str, str]]) -> WordPairs:
    """Each word that starts with a swap's second prefix, after the same with its first."""
    return {
        (plain + word.removeprefix(negating), word): 1
        for plain, negating in swaps
        for word in words
        if word.startswith(negating) and len(word) > len(negating) + 2
    }


def prefix_swaps(words: Sequence[str], antonyms: WordPairs) -> list[tuple[str, str]]:
    """Prefixes that tell several antonyms apart, such as `ex` and `im`, or nothing and `dis`."""
    known, swaps = set(words), Counter[tuple[str, str]]()
    for one, other in antonyms:
        root = sum(takewhile(bool, map(eq, one[::-1], other[::-1])))
        if root >= MIN_ROOT and one[:-root] < other[:-root] and {one, other} <= known:
            swaps[one[:-root], other[:-root]] += 1
    return [swap for swap, count in swaps.items() if count >= MIN_PREFIX_PAIRS]


def _is_alignable(texts: tuple[str, str]) -> bool:
    return texts[0] != texts[1] and all(0 < len(text.split()) <= MAX_STRING_WORDS for text in texts)
