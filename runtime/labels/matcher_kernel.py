# mypy: no-warn-return-any
# build: wide
"""The order in which a query's readings are found and credited: the best first, the rest if needed."""

from __future__ import annotations

from cython.cimports.runtime.kernels.bits import lowest_one, prefetch
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.structs import LEVELS, Expansion, Field, MatchFlag, Stage

FREQUENT = 1000  # visible postings, past which a word only adds to the names that a rarer word has found
LARGE = 1000  # labels, among which unlikely typos are only looked for if likely ones find nothing
MIN_CONTEXT_PREFIX = 3
MIN_SURE_TYPO = 5  # letters
LIKELY_TYPO = 8  # the cost of a wrong vowel
ONE = 1


class Matcher:
    def __init__(self, found: Accumulators) -> None:
        self.found = found
        self.index, self.query, self.expander = self.found.index, self.found.query, self.found.expander

    def match_exact(self, wanted: int, visible_count: int) -> int:
        """Names with the very letters typed. If `wanted` are then complete, nothing else can pass them."""
        self.found.clear()
        self.expander.clear()
        for i in range(self.query.pieces.size):
            self.expander.find_exact(self.query.piece(i))
            if i == 0 and self.found.credit_completions(wanted):
                return 0
        if self.query.word_count > 1:
            self._find_frequent_words(visible_count < self.index.labels.size)
        self._credit_levels(0, LEVELS, Field.IN_NAME, Stage.MAJOR)
        return self._credit_levels(0, LEVELS, Field.IN_NAME, Stage.MINOR)

    def match_fuzzy(self, typos: int, may_contract: bool, visible_count: int) -> int:
        """Go on to contexts, typos, infixes and abbreviations."""
        self._credit_levels(0, LEVELS, Field.IN_CONTEXT, Stage.MAJOR)
        self.expander.typos = typos
        if visible_count > LARGE and self._is_one_slip_away():
            return 0
        # If a word is nowhere to be found, the typo is there, and not in those that are known.
        settled = self.found.frequent | (self.found.known if self._lost_words() else 0)
        for i in range(self.query.pieces.size):
            piece = self.query.piece(i)
            if piece.words & ~settled:
                self.expander.find_fuzzy(piece, not piece.words & ~self.found.known)
        self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_NAME, Stage.MAJOR)
        self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_CONTEXT, Stage.MAJOR)
        lost = self._lost_words()
        if lost and not lost & (lost - 1):
            for i in range(self.query.pieces.size):
                if self.query.piece(i).words == lost:
                    self.expander.find_lost(self.query.piece(i))
            self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_NAME, Stage.MAJOR)
        self._credit_levels(0, 2 * LEVELS, Field.IN_NAME, Stage.MINOR)
        self._credit_levels(0, 2 * LEVELS, Field.IN_CONTEXT, Stage.MINOR)
        if self.found.abbreviation.read(may_contract) and not self._has_likely_typo():
            self._credit_abbreviations()
        return 0

    def _find_frequent_words(self, is_filtered: bool) -> None:
        """All but the rarest word that is not short: a name with every word has that one."""
        counts, expansions = [0] * 32, self.expander.expansion(0)
        for number in range(self.expander.expansions.size):
            piece, count = expansions[number].piece, 0
            for field in range(2):
                count += (
                    self._count_visible(expansions + number, field)
                    if is_filtered
                    else expansions[number].posting_counts[field]
                )
            if not piece.words & (piece.words - 1):
                counts[lowest_one(piece.words)] += count
        rarest = -1
        for i in range(self.query.pieces.size):
            piece, word = self.query.piece(i), lowest_one(self.query.piece(i).words)
            if (
                piece.words == ONE << word
                and counts[word]
                and not piece.is_short
                and (rarest < 0 or counts[word] < counts[rarest])
            ):
                rarest = word
        for word in range(self.query.word_count if rarest >= 0 else 0):
            if counts[word] > FREQUENT and word != rarest:
                self.found.frequent |= ONE << word
                self.found.frequencies[word] = counts[word]

    def _count_visible(self, expansion: Expansion, field: int) -> int:
        names, count = self.index.name(0), 0
        for i in range(expansion.posting_counts[field]):
            count += self.found.visible[names[expansion.postings[field][i].name].slot]
        return count

    def _is_one_slip_away(self) -> bool:
        """Whether a label has the query, with one likely typo in each word that no label has."""
        lost = self._lost_words()
        if (
            not lost
            or lost & self.query.real_words
            or self.query.starts[self.query.word_count] <= MIN_SURE_TYPO
        ):
            return False
        for i in range(self.query.pieces.size):
            words = self.query.piece(i).words
            if words & lost and not words & (words - 1):
                self.expander.find_likely(self.query.piece(i))
        self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_NAME, Stage.MAJOR)
        self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_NAME, Stage.MINOR)
        return self._has_likely_typo()

    def _lost_words(self) -> int:
        """A mask of the query's words that no label has so far."""
        lost = 0
        for word in range(self.query.word_count):
            lost |= 0 if self.found.frequencies[word] else ONE << word
        return lost

    def _has_likely_typo(self) -> bool:
        """Whether typos explain a query too well for that to be chance. A longer one may have more."""
        held, spare = self.found.of(0), self.query.starts[self.query.word_count] - MIN_SURE_TYPO
        for i in range(self.found.touched_count if spare >= 0 else 0):
            each = held + self.found.touched[i]
            is_misspelt = each.flags & ~MatchFlag.INFLECTED == MatchFlag.MISSPELT and not each.in_context
            if each.found == self.query.all_words and is_misspelt and each.cost <= LIKELY_TYPO + 2 * spare:
                return True
        return False

    def _credit_abbreviations(self) -> int:
        names = self.found.abbreviation.sift(self.index)
        for i in range(self.found.abbreviation.names.size):
            prefetch(self.index.codes_of(self.index.name(names[i])))
            prefetch(self.found.of(names[i]))
        for i in range(self.found.abbreviation.names.size):
            self.found.credit_abbreviation(names[i])
        return 0

    def _credit_levels(self, first: int, stop: int, field: int, stage: int) -> int:
        if stage == Stage.MINOR and not (self.query.has_short_word or self.found.frequent):
            return 0
        expansions, in_name = self.expander.expansion(0), field == Field.IN_NAME
        level = self.expander.next_level(first)
        while level < stop:
            number = self.expander.firsts[level]
            while number >= 0:
                expansion = expansions + number
                if expansion.posting_counts[field] and (in_name or _suits_context(expansion)):
                    is_minor = expansion.piece.is_short and (
                        expansion.flags > MatchFlag.INFLECTED or not in_name
                    )
                    is_minor |= not expansion.piece.words & ~self.found.frequent
                    if is_minor == (stage == Stage.MINOR):
                        self.found.credit(number, expansion, field, stage)
                number = expansion.following
            level = self.expander.next_level(level + 1)
        return 0


def _suits_context(expansion: Expansion) -> bool:
    """Contexts have so many words that a loose match would be found in most."""
    if expansion.flags & MatchFlag.UNFINISHED:
        return expansion.flags <= MatchFlag.CLEAN and expansion.length >= MIN_CONTEXT_PREFIX
    return not expansion.flags & (MatchFlag.FAR_FETCHED | MatchFlag.REAL_WORD | MatchFlag.INSIDE)
