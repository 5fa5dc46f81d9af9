# mypy: no-warn-return-any
"""What is measured of a suggestion. `features.pxd` lists the features."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import fabs, logf, sqrt
from cython.cimports.runtime.encoder.polarity_kernel import agreement
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.features import LetterFeatures, MeaningFeatures
from cython.cimports.runtime.labels.similarity_kernel import Comparer
from cython.cimports.runtime.labels.structs import (
    MAX_TOKENS,
    MAX_WORDS,
    Code,
    ComparedWord,
    Kind,
    LetterScore,
    MatchFlag,
    is_vowel,
)

from runtime.kernels.buffers import Pointer, zeros

LONG_WORD = 5.0  # a shorter word weighs less
TELLING = 4  # fewer letters than this often match by chance
RARE_FREQUENCY = 3  # a word is rare in this many names, or in one of each hundred
COMMAND_WORDS = 4  # a longer query is more and more a sentence
MIN_PART = 3  # letters of each part of a compound
MAX_COMPARED = 128  # letters of a name that are searched for resemblances
SHARED_WORD = 0.6  # the cosine at which two words count as one, which lets in another form of it
NEARLY_ALL = 0.9  # of a text's weight, which leaves room for a word such as "as"
ONE = 1

NO_LETTERS = cython.declare(LetterFeatures)  # zeros
NO_MEANING = cython.declare(MeaningFeatures)
# Python sees a struct as a dict, so its fields name the features.
LETTER_FEATURES = tuple(cython.cast(object, NO_LETTERS))
FEATURES = LETTER_FEATURES + tuple(cython.cast(object, NO_MEANING))


class FeatureReader:
    def __init__(self, found: Accumulators, comparer: Comparer) -> None:
        self.found, self.comparer, self.weights = found, comparer, zeros("f", MAX_WORDS)
        self.index, self.query = self.found.index, self.found.query

    def prepare(self, visible_count: int) -> None:
        """Share the query's weight among its words: more to long ones, and to those that few labels have."""
        self.rare_words, self.unique_words, total = 0, 0, 0.0
        for word in range(self.query.word_count - 1, -1, -1):
            frequency = self.found.frequencies[word]
            self.weights[word] = logf(2 + visible_count / (frequency + 1.0)) * min(
                self.query.word_length(word), LONG_WORD
            )
            self.rare_words = self.rare_words << 1 | (frequency <= max(RARE_FREQUENCY, visible_count // 100))
            self.unique_words = self.unique_words << 1 | (frequency == 1)
            total += self.weights[word]
        for word in range(self.query.word_count):
            self.weights[word] /= total
        self.naming_words = 0
        for i in range(
            self.found.touched_count if self.unique_words and not self.found.has_clean_match else 0
        ):
            if self._is_named(self.found.touched[i]):
                self.naming_words |= self.found.of(self.found.touched[i]).found

    def of_letters(self, match: LetterScore) -> LetterFeatures:
        held, name, out = self.found.of(match.name), self.index.name(match.name), NO_LETTERS
        popularity = self.found.popularity(name.slot)
        out.popularity, out.certain_popularity = popularity / 1000, popularity * match.is_certain
        out.other_number = name.has_digits and self.query.numbers & ~held.found != 0
        if not held.found:
            return out
        coverage = min(1.0, (held.letters - held.folder_letters) / max(1.0, name.stem))
        likeness = 0 if held.flags & MatchFlag.FORBIDDEN else max(0.0, 1 - held.cost / 100.0)
        out.words = self.share(held.found & ~(held.rough | held.in_context))
        out.rough_words = self.share(held.rough) * likeness
        out.context_words = self.share(held.in_context & ~held.rough)
        share = out.words + out.rough_words / 2 + out.context_words
        out.covering_words = share * coverage
        out.name_in_query = (1 - share) * coverage * coverage * (likeness / 2 if held.rough else 1)
        out.rare_words = self.share(held.found & self.rare_words & ~(held.rough | held.in_context))
        if match.kind >= Kind.TYPO:
            out.correction = match.is_certain and held.flags & MatchFlag.REAL_WORD != 0
            out.nonword_correction = match.is_certain - out.correction
        else:
            out.named = self._is_named(match.name)
        return out

    def add_resemblances(self, number: int, out: LetterFeatures) -> None:
        """Between the name's words that nothing has claimed and the query's long words that it lacks."""
        held, name = self.found.of(number), self.index.name(number)
        codes, taken = self.index.codes_of(name), 0 if name.head else held.taken
        lacking = self.query.all_words & ~(held.found & ~held.in_context) & ~self.query.numbers
        start, unexplained, compounds, shortened = 0, 0, 0, 0
        for stop in range(1, min(name.letters - name.head, MAX_COMPARED) + 1 if lacking else 0):
            if not codes[stop - 1] & Code.ENDS_WORD:
                continue
            own, size, left, before = codes + start, stop - start, 0 if taken & 1 else lacking, shortened
            while left:
                word, left = lowest_one(left), left & (left - 1)
                typed, length = (
                    cython.address(self.query.codes[self.query.starts[word]]),
                    self.query.word_length(word),
                )
                if MIN_PART <= size <= length - MIN_PART and (
                    _begins(own, size, typed) or _begins(own, size, typed + length - size)
                ):
                    compounds |= ONE << word
                if (
                    before == shortened
                    and not shortened >> word & 1
                    and _abbreviates(own, size, typed, length)
                ):
                    shortened |= ONE << word
            unexplained += not taken & 1 and before == shortened
            start, taken = stop, taken >> 1
        out.compounds = self.share(compounds)
        if held.found and shortened and not unexplained:
            out.shortened = 1 if shortened == lacking else self.share(shortened) / 2

    def of_meaning(self, number: int, letters: LetterFeatures) -> MeaningFeatures:
        """Of a row of the embeddings."""
        row, out = self.comparer.embeddings.row(number), NO_MEANING
        self.comparer.compare(row)
        out.cosine = cosine = self.comparer.embeddings.vectors.cosine(number, self.comparer.query.vector)
        out.cosine_squared = cosine * fabs(cosine)
        out.words_cosine = cosine * (letters.words + letters.rough_words / 2 + letters.context_words)
        out.context_cosine = cosine if row.context.size else 0
        out.translated = cosine if row.is_translated and not self.comparer.query.is_translated else 0
        out.foreign, out.foreign_cosine = (
            self.comparer.query.is_translated,
            cosine * self.comparer.query.is_translated,
        )
        if self.comparer.asked_count and self.comparer.own_count:
            self._add_words(0 if letters.named else self.naming_words, cython.address(out))
            self._add_sides(number, cython.address(out))
            out.unknown_corrected = out.unknown_asked * letters.nonword_correction
            # In a sentence, the last word and the sides that words take say little of what is asked for.
            sentence = min(max(self.comparer.asked_count - COMMAND_WORDS, 0) / 3.0, 1)
            out.sentence_shared = sentence * out.shared
            out.last_asked, out.rest_agreed = (
                (1 - sentence) * out.last_asked,
                (1 - sentence) * out.rest_agreed,
            )
            out.switched, out.negated = (1 - sentence) * out.switched, (1 - sentence) * out.negated
        return out

    def share(self, words: int) -> float:
        """Of the query's weight, in a mask of its words."""
        total = 0.0
        while words:
            total, words = total + self.weights[lowest_one(words)], words & (words - 1)
        return total

    def _is_named(self, number: int) -> bool:
        """Whether the query holds the whole name, whose words no other name has."""
        held = self.found.of(number)
        if held.found & ~self.unique_words or held.rough or held.in_context:
            return False
        return held.letters >= max(TELLING, self.index.name(number).letters)

    def _add_words(self, elsewhere: int, out: MeaningFeatures) -> None:
        """`elsewhere` is a mask of the query's words that name another label."""
        asked, own = cython.address(self.comparer.asked[0]), cython.address(self.comparer.own[0])
        is_aligned = self.comparer.asked_count == self.query.word_count  # the letters see the same words
        spread, own_shared, total = 1.0, 0.0, 1e-9
        for i in range(self.comparer.asked_count):
            mass, nearness = asked[i].mass, _saturated(max(asked[i].nearest, asked[i].in_context))
            out.asked += mass * nearness
            out.rare_asked += (self.weights[i] if is_aligned else mass) * nearness
            out.displaced += self.weights[i] * nearness if is_aligned and elsewhere >> i & 1 else 0
            out.shared += mass * (asked[i].nearest > SHARED_WORD)
            out.unknown_asked += mass * asked[i].is_unknown
            out.last_asked, spread = asked[i].nearest, spread - mass * mass
        for j in range(self.comparer.own_count):
            out.own += sqrt(own[j].mass) * _saturated(own[j].nearest)
            out.unknown_own += own[j].mass * own[j].is_unknown * out.cosine
            own_shared, total = (
                own_shared + own[j].mass * (own[j].nearest > SHARED_WORD),
                total + sqrt(own[j].mass),
            )
        out.own, out.length = out.own / total, logf(self.comparer.own_count)
        out.long_own, out.long_length = spread * out.own, spread * out.length
        if min(out.shared, own_shared) >= NEARLY_ALL:
            out.remainder = out.cosine  # or a label with one word amiss would beat the one that has none
        elif out.shared:
            out.remainder = out.cosine * self._remainder()

    def _add_sides(self, number: int, out: MeaningFeatures) -> None:
        asked, own = cython.address(self.comparer.asked[0]), cython.address(self.comparer.own[0])
        row, side = self.comparer.embeddings.row(number), cython.address(self.comparer.query.side[0])
        label = self.comparer.embeddings.row(self.comparer.embeddings.first_rows[row.slot])
        agreed = agreement(side, row.polarity) or agreement(side, label.polarity)  # an alias may take no side
        out.agreed, out.opposed = out.cosine * max(0, agreed), out.cosine * max(0, -agreed)
        out.remainder *= 1 - max(0, -agreed)  # opposites are near, but no credit is due for that
        out.undone = self.comparer.query.undone == own[0].hash
        out.negated = self._negation_of(own[0].hash)
        if row.undone:
            out.undoing, out.displaced = self._negation_of(row.undone), 0
            for j in range(1, self.comparer.own_count):  # "turn off lock screen" is not Unlock room
                out.undoing *= 1 - own[j].mass * (own[j].nearest <= SHARED_WORD)
        if out.shared:
            sides = _rest_side(asked, self.comparer.asked_count) * _rest_side(own, self.comparer.own_count)
            out.rest_agreed, out.switched = min(out.shared, 0.5) * sides, self._switched()
            out.switched_back = out.switched * max(0, -agreed)

    def _negation_of(self, verb: int) -> float:
        """If the query has the word of this hash: from 0 to 1, how much another of its words negates."""
        has_verb, negation = False, 0.0
        for i in range(self.comparer.asked_count):
            if self.comparer.query.is_form_of(self.comparer.asked[i].hash, verb):
                has_verb = True
            elif self.comparer.asked[i].negation > 0:
                negation = max(negation, _sidedness(self.comparer.asked[i].negation))
        return negation if has_verb else 0

    def _switched(self) -> float:
        asked, own = cython.address(self.comparer.asked[0]), cython.address(self.comparer.own[0])
        switch, asked_found, asked_total, own_found, own_total = 0.0, 0.0, 1e-9, 0.0, 1e-9
        for i in range(self.comparer.asked_count):
            mass = asked[i].mass
            if asked[i].nearest < NEARLY_ALL:
                sidedness = _sidedness(asked[i].negation)
                if i == 0 and self.comparer.asked_count > 2:  # "turn" belongs to "off"
                    sidedness = max(sidedness, _sidedness(asked[1].negation))
                switch, mass = max(switch, sidedness), mass * (1 - sidedness)
            asked_found, asked_total = asked_found + mass * asked[i].nearest, asked_total + mass
        for j in range(1, self.comparer.own_count):
            own_found, own_total = own_found + own[j].mass * own[j].nearest, own_total + own[j].mass
        same = switch * asked_found / asked_total * own_found / own_total
        return min(max(10 * (same - NEARLY_ALL) + 0.5, 0), 1)  # a near thing is another thing

    def _remainder(self) -> float:
        """With "issue" in common, "find an issue" turns on how near "find" is to Search, or to Create."""
        asked, own = cython.address(self.comparer.asked[0]), cython.address(self.comparer.own[0])
        found, total = 0.0, 1e-9
        for i in range(self.comparer.asked_count):
            for j in range(0 if asked[i].nearest > SHARED_WORD else self.comparer.own_count):
                mass = 0 if own[j].nearest > SHARED_WORD else asked[i].mass * own[j].mass
                found, total = found + mass * self.comparer.cosines[MAX_TOKENS * i + j], total + mass
        return found / total


def _saturated(cosine: float) -> float:
    """A word of like meaning says nearly as much as the word itself."""
    return cosine * (2 - cosine)


def _sidedness(negation: float) -> float:
    """From 0 for a word that takes no side to 1 for one such as "on" or "hide"."""
    return min(max((fabs(negation) - 0.25) / 0.2, 0), 1)


def _rest_side(words: Pointer[ComparedWord], count: int) -> float:
    """From -1 to 1: how much a text's words negate, of those that the other text lacks."""
    total, before = 0.0, 0.0
    for i in range(count):
        negation = words[i].negation if words[i].nearest < NEARLY_ALL else 0
        twice = max(min(before, negation), 0)  # "stop hiding" shows: -1, not 2
        total, before = total + negation - 3 * twice, negation
    return min(max(total, -1), 1)


def _begins(part: Pointer[int], size: int, word: Pointer[int]) -> bool:
    common = 0
    while common < size and not (part[common] ^ word[common]) & Code.CHARACTER:
        common += 1
    return common == size


def _abbreviates(short_word: Pointer[int], size: int, word: Pointer[int], length: int) -> bool:
    """Its letters are the word's in order, and are its start, its consonants, or end as it does."""
    if not (2 <= size <= length - 2 and _begins(short_word, 1, word)):
        return False
    matched = vowels = 0
    for i in range(length):
        if matched < size and not (short_word[matched] ^ word[i]) & Code.CHARACTER:
            vowels, matched = vowels + (matched > 0 and is_vowel(word[i])), matched + 1
    is_start = _begins(short_word, size, word)
    return matched == size and (
        is_start or not vowels or not (short_word[size - 1] ^ word[length - 1]) & Code.CHARACTER
    )
