"""Learns which side of a pair of opposites each word takes.

The teacher puts opposites side by side, but what little parts them is systematic. A discriminant finds those
directions, so that every word gets a side. Synonyms then pull each other together, and antonyms push apart.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array, diags_array

from formats.encoder import POLARITY_STEP, POLARITY_WIDTH
from formats.tensor import Tensor, ternary_row_bytes
from trainer.encoder.bags import Ints, hashes_of
from trainer.encoder.packing import quantise
from trainer.encoder.student import Floats, Student, row_norms, unit_rows
from trainer.encoder.teacher import Teacher
from trainer.job.task import Body
from trainer.recipes.label_relations import (
    by_gerund,
    by_particle,
    by_prefix,
    forms,
    phrasal_verbs,
    prefix_swaps,
)
from trainer.recipes.label_sources.wordnet import Relations, WordPairs

WORD_BYTES, FIXED_BYTES = ternary_row_bytes(POLARITY_WIDTH) + 1, 4 * POLARITY_WIDTH
MAX_WORDS, INFLECTED_WORDS = 31_000, 7_000  # rarer ones take no side, or their forms take none
# "Don't" is read as "don t".
NEGATIONS = ("no", "not", "never", "without", "dont", "t", "un", "de", "dis", "non")
# Alternatives are antonyms if their sides are already this far apart, and they share few translations.
OPPOSED, MAX_SHARED = -0.1, 0.12
# Common words, and above all those of interfaces, choose the directions.
COMMON_RANK, INTERFACE_WEIGHT = 1500, 4.0
RIDGE, STEPS, INERTIA, REPULSION = 0.3, 3, 0.3, 2.0
# How much of the side of `unmute` is the reverse of that of `mute`.
MIRROR = 0.8
# `stop` and `cancel` point only half-way along the negation, and must still turn the next word round.
NEGATION_GAIN = 2.0
NOUN_WEIGHT, VERB_WEIGHT = 0.25, 0.9
UNKNOWN_NOUN = 0.6  # the share of noun senses in a word that WordNet lacks


class WordGraph:
    """Words with their unit vectors, between which pairs make symmetric, weighted edges."""

    def __init__(self, words: Sequence[str], vectors: Floats) -> None:
        self.words, self.vectors = words, vectors
        self.numbers = {word: number for number, word in enumerate(words)}

    def rows(self, pairs: WordPairs) -> Ints:
        """The first words' numbers above the second words', of the pairs that it has."""
        return np.array([[self.numbers[word] for word in pair] for pair in self._known(pairs)]).T

    def edges(self, pairs: WordPairs, strength: Callable[[Floats, Floats], Any]) -> Any:
        """:param strength: of the pairs' weights and cosines, which are low for rare senses and accidents."""
        left, right = self.rows(pairs)
        cosines = np.einsum("ij,ij->i", self.vectors[left], self.vectors[right]).clip(min=0)
        weights = strength(np.array([pairs[pair] for pair in self._known(pairs)], np.float32), cosines)
        edges = csr_array((weights.astype(np.float32), (left, right)), (len(self.words),) * 2)
        return edges.maximum(edges.T)

    def _known(self, pairs: WordPairs) -> list[tuple[str, str]]:
        return [
            (one, other)
            for one, other in pairs
            if one != other and one in self.numbers and other in self.numbers
        ]


@dataclass(frozen=True)
class PolarityEvidence:
    """:ivar relations: WordNet's, `paraphrases` as "translation", and `alternatives` as "alternative"."""

    relations: Relations
    noun_shares: dict[str, float]


def learn(
    student: Student,
    ranked: Sequence[str],
    bases: Mapping[str, str],
    evidence: PolarityEvidence,
    teacher: Teacher,
) -> Body:
    """The `polarity` field for a student that has rows for the commonest words and the phrasal verbs."""
    relations, nouns = evidence.relations, evidence.noun_shares
    words = [word for word in ranked[:MAX_WORDS] if word.isascii() and word.isalpha()]
    words += phrasal_verbs(relations)
    vectors = teacher.embed(words).astype(np.float32)
    graph = WordGraph(words, unit_rows(vectors - vectors.mean(axis=0)))
    first = dict(zip(words, _sides(graph, relations), strict=True))
    opposed = {
        pair: weight
        for pair, weight in relations["alternative"].items()
        if all(word in first for word in pair) and first[pair[0]] @ first[pair[1]] < OPPOSED
        if relations["translation"].get(pair, 0) < MAX_SHARED
    }
    sides = _sides(graph, relations | {"antonym": opposed | relations["antonym"]})

    # To negate is to go the way that `un-` and `off` go.
    prefixed, particled = graph.rows(by_prefix(words, [("", "un")])), graph.rows(by_particle(words))
    negation = sum((sides[after] - sides[before]).mean(axis=0) for before, after in (prefixed, particled))
    negation /= np.linalg.norm(negation)
    # The teacher takes every `un-` for a loss, although `unmute` is a gain.
    plain, negated = prefixed
    sides[negated] = (1 - MIRROR) * sides[negated] - MIRROR * sides[plain]

    # A command's side is in its verb. Its object is the same on both sides.
    shares = np.array([nouns.get(word, nouns.get(word.removesuffix("s"), UNKNOWN_NOUN)) for word in words])
    shares[negated] = 0
    sides *= (NOUN_WEIGHT + VERB_WEIGHT * np.sqrt(1 - shares))[:, None]

    # The dictionary has `blocking` as a noun, but `stop blocking` is about the verb.
    verbs, gerunds = graph.rows(by_gerund(words))
    sides[gerunds] = sides[verbs]

    table = np.zeros((len(student.hashes) + 1, POLARITY_WIDTH), np.float32)  # and a row for unknown words
    table[student.rows_of(hashes_of(map(str.encode, words)))] = sides
    inflected = {
        form: base for form, base in bases.items() if graph.numbers.get(base, MAX_WORDS) < INFLECTED_WORDS
    }
    table[student.rows_of(hashes_of(map(str.encode, inflected)))] = sides[
        [graph.numbers[base] for base in inflected.values()]
    ]
    table[student.rows_of(hashes_of(map(str.encode, NEGATIONS)))] = negation
    codes, scales = quantise(table[:-1], "ternary")
    return {
        "rows": Tensor.from_array("ternary", codes).to_map(),
        "scales": Tensor.from_array("uint8", np.rint(scales.ravel() / POLARITY_STEP).clip(max=255)).to_map(),
        "negation": Tensor.from_array("fp32", NEGATION_GAIN * negation).to_map(),
    }


def _sides(graph: WordGraph, relations: Relations) -> Floats:
    """A row for each word, of nearly length 1 where it has a clear side."""
    words, edges = graph.words, graph.edges
    swapped = by_particle(words) | by_prefix(words, prefix_swaps(words, relations["antonym"]))
    # `design` and `sign` only look like opposites, and their cosine tells. `un-` seldom deceives.
    affixed = edges(swapped, lambda _, cosines: cosines > 0.5)
    affixed = affixed.maximum(edges(by_prefix(words, [("", "un")]), lambda _, cosines: cosines > 0.2))
    sure = edges(relations["antonym"], lambda weights, _: np.sqrt(weights)) + 0.8 * affixed
    antonyms = sure + 0.5 * edges(relations["antonym's synonym"], np.multiply)
    translated = edges(relations["translation"], lambda weights, cosines: weights * (cosines + 0.2))
    synonyms = (
        4 * translated
        + edges(forms(words), lambda _, cosines: cosines > 0.5)
        + edges(relations["synonym"], np.multiply)
        + 0.5 * edges(relations["similar"], np.multiply)
        + 0.3 * edges(relations["noun synonym"], np.multiply)
    )
    synonyms -= synonyms * (sure > 0)

    commonness = 1 / (1 + np.arange(len(words)) / COMMON_RANK)
    weights = diags_array(0.1 + commonness + INTERFACE_WEIGHT * (translated.sum(axis=1) > 0))
    first = graph.vectors @ _axes(graph.vectors, weights @ antonyms @ weights, weights @ synonyms @ weights)
    polar = antonyms.sum(axis=1) > 0.5
    rows = first = first / np.median(row_norms(first[polar]))
    signed = synonyms - REPULSION * antonyms
    degrees = abs(signed).sum(axis=1)[:, None] + 0.5
    for _ in range(STEPS):
        rows = INERTIA * rows + (1 - INERTIA) * (signed @ rows + first / 4) / degrees
        rows /= row_norms(rows) + np.median(row_norms(rows[polar])) / 2
    # Columns of equal spread lose the least to rounding.
    rotation = np.linalg.qr(np.random.default_rng(0).standard_normal((POLARITY_WIDTH, POLARITY_WIDTH)))[0]
    return np.asarray(rows @ rotation, np.float32)


def _axes(vectors: Floats, antonyms: Any, synonyms: Any) -> Floats:
    """The directions along which antonyms lie most apart, about zero, and synonyms least."""

    def scatter(edges: Any, sign: int) -> Any:
        return vectors.T @ (edges.sum(axis=1)[:, None] * vectors + sign * (edges @ vectors)) / edges.sum()

    noise = scatter(antonyms, 1) + scatter(synonyms, -1)
    noise += RIDGE * np.trace(noise) / len(noise) * np.eye(len(noise))
    ratios, axes = eigh(scatter(antonyms, -1), noise)
    return np.asarray((axes * ratios)[:, -POLARITY_WIDTH:], np.float32)
