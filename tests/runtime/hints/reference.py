"""Every feature of a ranker, computed slowly and plainly from its definition in `features_kernel`."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np

from runtime.search.names import declared_name, identifier_keys
from tests.runtime.encoder.test_encoder import naive_word

OPENING, FADING, HEAVIEST = 40, 0.015, 32


def bucket(trigram, bits):
    return (int.from_bytes(trigram, "big") * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - bits)


def spelling_likeness(word, other):
    def bits(word):
        padded = b"\0\0" + word[:24]
        return {bucket(padded[start : start + 3], 7) for start in range(len(word) > 1, len(padded) - 2)}

    return len(bits(word) & bits(other)) ** 2 / (len(bits(word)) * len(bits(other)))


def trigram_vector(weighted_words):
    vector = np.zeros(4096)
    for word, weight in weighted_words:
        padded = b"\0" + word[:24] + b"\0"
        for start in range(len(padded) - 2):
            vector[bucket(padded[start : start + 3], 12)] += weight
    return vector / (np.linalg.norm(vector) or 1)


class Reference:
    def __init__(self, texts, ranker):
        self.encoder, self.stem = ranker.encoder, ranker.analyser.stemmer.stemWord
        self.split = lambda text: ranker.analyser.normalise(text).split()
        self.texts, self.names = texts, [declared_name(text) for text in texts]
        self.words, self.name_words = [*map(self.split, texts)], [*map(self.split, self.names)]
        both = [
            [*map(self.stem, words + name)] for words, name in zip(self.words, self.name_words, strict=True)
        ]
        self.holders = Counter(stem for stems in both for stem in set(stems))
        self.mentions = Counter(stem for stems in both for stem in stems)

    def rarity(self, word):
        holders = self.holders[self.stem(word)]
        return math.log(1 + (len(self.texts) - holders + 0.5) / (holders + 0.5))

    def importance(self, word):
        stem = self.stem(word)
        burstiness = min((self.mentions[stem] + 2.4) / (self.holders[stem] + 2), 2.5) / 2
        vector, _, query_weight = naive_word(self.encoder.schema, word)
        return (np.linalg.norm(vector) * query_weight * burstiness) ** 0.75

    def same_stem(self, word, other):
        return self.stem(word) == self.stem(other)

    def spelt(self, word, other):
        return 1 if self.same_stem(word, other) else spelling_likeness(word, other)

    def meant(self, word, other):
        if self.same_stem(word, other):
            return 1
        left, right = self.ternary(word), self.ternary(other)
        return math.sqrt(max(left @ right, 0) / (math.sqrt((left @ left) * (right @ right)) or 1))

    def ternary(self, word):
        meaning = naive_word(self.encoder.schema, word)[0][: self.encoder.schema.meaning_width]
        codes = np.round(meaning / (abs(meaning).max() or 1) * 127)
        return np.sign(codes) * (abs(codes) > int(0.6 * math.sqrt(np.mean(codes**2))))

    def bm25(self, asked, slot):
        counts = Counter(map(self.stem, self.words[slot] + 2 * self.name_words[slot]))
        norm = 1.2 * (0.25 + 0.75 * len(self.words[slot]) / np.mean([*map(len, self.words)]))
        return sum(
            share * 2.2 * counts[self.stem(word)] / (counts[self.stem(word)] + norm) for word, share in asked
        )

    def features(self, query, slot):
        tokens, words, name = self.split(query), self.words[slot], self.name_words[slot]
        firsts = {}
        for word in tokens:
            firsts.setdefault(self.stem(word) if self.holders[self.stem(word)] else word, word)
        weights = {word: self.importance(word) * self.rarity(word) for word in firsts.values()}
        assert len(weights) <= HEAVIEST
        asked = [(word, weight / sum(weights.values())) for word, weight in weights.items()]
        stems, query_stems, opening = [*map(self.stem, words)], [*map(self.stem, tokens)], words[:OPENING]

        def query_in(others, likeness, fading):
            return sum(
                share
                * max(
                    (likeness(word, other) / (1 + fading * at) for at, other in enumerate(others)), default=0
                )
                for word, share in asked
            )

        def name_in_query(likeness):
            best = [max((likeness(word, other) for other in weights), default=0) for word in name]
            return np.average(best, weights=[*map(self.rarity, name)]) if name else 0

        mentions = [
            (
                word,
                (math.sqrt(earlier + 1) - math.sqrt(earlier)) / (1 + FADING * at) * self.rarity(word) ** 0.5,
            )
            for at, word in enumerate(opening)
            for earlier in [opening[:at].count(word)]
        ]
        wanted = [(word, self.importance(word) * self.rarity(word) ** 0.5) for word in weights]
        keys, key = identifier_keys(query).split(), b"".join(name)
        is_named = key in keys and (len(name) > 1 or len(keys) == 1)
        has_subject = len(keys) > 1 and keys[1].endswith(b"s")
        same_case = self.names[slot][:1].isupper() == query[:1].isupper()
        pair_starts = {first for first, second in set(pairwise(query_stems)) & set(pairwise(stems))}
        vectors = self.encoder.encode([query], query=True)[0], self.encoder.encode([self.texts[slot]])[0]
        return {
            "bm25": self.bm25(asked, slot),
            "coverage": sum(share for word, share in asked if self.stem(word) in stems),
            "word_pairs": len(pair_starts) / max(len(tokens) - 1, 1),
            "name_precision": sum(self.stem(word) in query_stems for word in name) / max(len(name), 1),
            "names_identifier": int(is_named),
            "leads_with_name": int(keys[:1] == [key] and (is_named or has_subject) and same_case),
            "trigrams": trigram_vector(mentions) @ trigram_vector(wanted),
            "query_spelt_in_opening": query_in(opening, self.spelt, FADING),
            "name_spelt_in_query": name_in_query(self.spelt),
            "length": math.log(1 + len(words)) / 8,
            "shortness": 12 / (12 + len(words)),
            "cosine": np.dot(*vectors),
            "query_meant_in_opening": query_in(opening, self.meant, FADING),
            "query_meant_in_name": query_in(name, self.meant, 0),
            "name_meant_in_query": name_in_query(self.meant),
        }
