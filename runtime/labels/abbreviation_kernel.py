# mypy: no-warn-return-any
# build: wide
"""One alignment of a whole query to a name, for every way to shorten it.

Each letter of the query follows the one before it, starts a later word, or lies further on in the same word.
That covers `vsc`, `togsid`, `gcal`, `pr comments`, `msgs`, `a11y` and `ㅅㅈ`.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.kernels.bits import lowest_one, prefetch
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.labels.inverted_kernel import InvertedIndex
from cython.cimports.runtime.labels.query_kernel import LabelQuery
from cython.cimports.runtime.labels.structs import (
    BLOCK,
    CLASSES,
    Accumulator,
    Code,
    MatchFlag,
    Step,
    Trait,
    is_digit,
    is_vowel,
    pair_trait,
)

from runtime.kernels.buffers import Pointer, zeros

# Costs, on the scale of `edits_kernel`, since abbreviations compete with typos. Initials are spared BASE.
BASE = 10
LOOSE = 4  # more once anything is skipped, so that one typo is likelier
BASE_WITHOUT_VOWELS = 5  # of a query that can be no word
SKIPPED_WORD = 4
SKIPPED_SMALL_WORD = 1
LATE_START = 4
CONTRACTION = 2  # of each run of letters left out within a word
SKIPPED_CONSONANT = 1
STRAY_LETTER = 4  # one last letter after a long part may as well be a typo

SMALL_WORD = 3
MIN_CONTRACTED = 3
MIN_CLIPPED = 4
MAX_STEPS, MAX_LETTERS = 32, 128
PLACE_BITS, PLACE = 8, 255  # a cell of the table is a cost, then the place of the step before
NEVER = 1 << 24
ONE = 1
NO_READING = cython.declare(Accumulator)  # zeros


class Abbreviation:
    def __init__(self, query: LabelQuery) -> None:
        self.query, self.steps, self.names = query, Records(cython.sizeof(Step)), Records(4)
        self.table = zeros("i", MAX_STEPS * MAX_LETTERS)
        self.steps_of = zeros("Q", CLASSES)  # for each class of letter, a mask of the steps that have it
        self.steps.room(MAX_STEPS)

    def read(self, may_contract: bool) -> bool:
        """Whether the query may be an abbreviation."""
        letters = self.query.starts[self.query.word_count]
        if not 1 < letters <= MAX_STEPS:
            return False
        self.steps.size = 0
        memset(cython.address(self.steps_of[0]), 0, 8 * CLASSES)
        self.may_contract = may_contract and letters >= MIN_CONTRACTED
        for word in range(self.query.word_count):
            first, left_out = self.query.starts[word], self._numeronym(word)
            for i in range(first, self.query.starts[word + 1]):
                code = self.query.codes[i]
                if left_out and is_digit(code):
                    continue
                initial = Trait.HAS_INITIAL + code % CLASSES
                step = Step(code, word, 0, initial, initial, 0)
                if i > first and left_out:
                    step.left_out, step.trait = left_out, Trait.HAS_LETTER + code % CLASSES
                elif i > first:
                    step.trait = pair_trait(self.query.codes[i - 1], code)
                self.step(self.steps.size)[0] = step
                self.steps_of[code % CLASSES] |= ONE << self.steps.size
                self.steps.size += 1
        return True

    def step(self, number: int) -> Step:
        return cython.cast("Step*", self.steps.data) + number

    def sift(self, index: InvertedIndex) -> Pointer[int]:
        """The `names.size` names that have the traits which each step needs."""
        self.names.size, passing = 0, [0] * 8
        for block in range((index.names.size + 64 * BLOCK - 1) // (64 * BLOCK)):
            _sift_block(
                index.traits.bits + block * BLOCK, index.traits.lanes, self.step(0), self.steps.size, passing
            )
            names, count = cython.cast("int*", self.names.room(64 * BLOCK)), 0
            for lane in range(BLOCK):
                while passing[lane]:
                    names[count] = 64 * (block * BLOCK + lane) + lowest_one(passing[lane])
                    prefetch(index.name(names[count]))
                    count, passing[lane] = count + 1, passing[lane] & (passing[lane] - 1)
            self.names.size += count
        return cython.cast("int*", self.names.data)

    def align(self, codes: Pointer[int], count: int) -> Accumulator:
        """The cheapest reading, if there is one. Its letters are then at each step's `place`."""
        steps, size, count = self.step(0), self.steps.size, min(count, MAX_LETTERS)
        awaited = ONE  # the bit of the first step that has not been met in order
        for k in range(count):
            awaited += awaited & self.steps_of[codes[k] % CLASSES]
        if not awaited >> size:
            return NO_READING
        end = cost = 0
        for number in range(size):
            end = self._advance(number, codes, count)
            cost = self.table[number * MAX_LETTERS + end] >> PLACE_BITS if end >= 0 else NEVER
            if cost > 2 * size + 2:  # No later step makes it cheaper.
                return NO_READING
        for number in range(size - 1, -1, -1):
            steps[number].place, end = end, self.table[number * MAX_LETTERS + end] & PLACE
        return self._describe(codes, cost)

    def _numeronym(self, word: int) -> int:
        """The number in a word such as `i18n`, or 0."""
        codes, length = (
            cython.address(self.query.codes[self.query.starts[word]]),
            self.query.word_length(word),
        )
        if not 3 <= length <= 4 or is_digit(codes[0]) or is_digit(codes[length - 1]):
            return 0
        number = 0
        for i in range(1, length - 1):
            if not is_digit(codes[i]):
                return 0
            number = 10 * number + (codes[i] & Code.CHARACTER) - ord("0")
        return number if number > 2 else 0

    def _advance(self, number: int, codes: Pointer[int], count: int) -> int:
        """Fill one step's row of the table, and give the place of its cheapest cell, or -1."""
        step, row = self.step(number), cython.address(self.table[number * MAX_LETTERS])
        above = row - MAX_LETTERS if number else row
        is_joined = number > 0 and self.step(number - 1).word == step.word
        may_jump = not (is_joined and is_digit(step.code) and is_digit(self.step(number - 1).code))
        may_land = self.may_contract and not (
            is_vowel(step.code) or is_digit(step.code) or step.code & Code.UNSPACED
        )
        # The cheapest ways to start this word, to leave it, and to skip to this letter of it.
        entering, leaving, skipping = NEVER if number else 0, NEVER, NEVER
        start, best = 0, -1
        for k in range(count):
            before = (above[k - 1] & ~PLACE | k - 1) if number and k else NEVER
            if k and _may_cut(codes[k - 1], k - 1 == start):
                leaving = min(leaving, before)
            if k and codes[k - 1] & Code.ENDS_WORD:
                is_small = not (
                    k - start > SMALL_WORD or codes[start] & Code.UNSPACED or is_digit(codes[start])
                )
                skipped = (
                    0 if codes[start] & Code.IS_SYMBOL else SKIPPED_SMALL_WORD if is_small else SKIPPED_WORD
                )
                entering = min(leaving, entering + (skipped << PLACE_BITS))
                start, leaving, skipping, before = k, NEVER, NEVER, NEVER
            if (codes[k] ^ step.code) & Code.CHARACTER:
                row[k] = NEVER
            elif step.left_out:
                fits = codes[k] & Code.ENDS_WORD if k - start == step.left_out + 1 else 0
                row[k] = above[start] & ~PLACE | start if fits else NEVER
            elif k == start:
                row[k] = (
                    NEVER if not may_jump else entering if number else min(entering, LATE_START << PLACE_BITS)
                )
            else:
                row[k] = (
                    NEVER
                    if not is_joined
                    else min(before, skipping + (CONTRACTION << PLACE_BITS))
                    if may_land
                    else before
                )
            skipping = min(skipping, before)
            skipping = (
                NEVER
                if is_digit(codes[k])
                else skipping + (0 if is_vowel(codes[k]) else SKIPPED_CONSONANT << PLACE_BITS)
            )
            if row[k] < NEVER and (best < 0 or row[k] >> PLACE_BITS < row[best] >> PLACE_BITS):
                best = k
        return best

    def _describe(self, codes: Pointer[int], cost: int) -> Accumulator:
        steps, size = self.step(0), self.steps.size
        rough = part = last_part = vowels = 0
        flags = MatchFlag.ABBREVIATED | (MatchFlag.INITIALS if cost < LATE_START else 0)
        for number in range(size):
            place, word = steps[number].place, steps[number].word
            is_start = place == 0 or codes[place - 1] & Code.ENDS_WORD != 0
            follows = number > 0 and place == steps[number - 1].place + 1
            is_new_word = number == 0 or word != steps[number - 1].word
            if not is_start:
                flags &= ~MatchFlag.INITIALS
                flags |= 0 if follows or steps[number].left_out else MatchFlag.CONTRACTED
            if not (is_new_word or follows):
                rough |= ONE << word
            if (number + 1 == size or steps[number + 1].word != word) and not codes[place] & Code.ENDS_WORD:
                rough |= ONE << word
                flags |= MatchFlag.FAR_FETCHED if is_digit(codes[place]) else 0
            if is_start:
                part, last_part = 0, 0 if is_new_word else part
            part, vowels = part + 1, vowels | is_vowel(steps[number].code)
        last = steps + size - 1
        is_plural = last.code & Code.CHARACTER == ord("s") and codes[last.place] & Code.ENDS_WORD != 0
        if is_plural and size == part > MIN_CLIPPED and steps[size - 2].place == steps[0].place + size - 2:
            cost = 0  # "prefs" is as good as "pref"
        if flags & MatchFlag.CONTRACTED and vowels and 2 * cost > size + CONTRACTION:
            flags |= MatchFlag.FAR_FETCHED  # "chiken brest" is not Chicken broth, less sodium, ready to serve
        if not flags & MatchFlag.INITIALS:
            cost += ((BASE + LOOSE if cost else BASE) if vowels else BASE_WITHOUT_VOWELS) + (
                STRAY_LETTER if part == 1 and last_part > SMALL_WORD else 0
            )
            flags |= MatchFlag.REAL_WORD if rough and not rough & ~self.query.real_words else 0
        return Accumulator(self.query.all_words, rough, 0, 0, 0, size, 0, cost, flags, 0, 0, 0)


def _sift_block(
    traits: Pointer[int], lanes: int, steps: Pointer[Step], count: int, passing: Pointer[int]
) -> None:
    for half in range(2):  # as many lanes as a register holds
        left, part = [~(ONE - 1)] * 4, traits + half * BLOCK // 2
        for number in range(count):
            one, other = part + steps[number].trait * lanes, part + steps[number].other_trait * lanes
            for lane in range(BLOCK // 2):
                left[lane] &= one[lane] | other[lane]
        memcpy(passing + half * BLOCK // 2, left, 8 * BLOCK // 2)


def _may_cut(code: int, is_initial: bool) -> bool:
    """Whether a word may stop after this letter. A syllable shortens only to its first consonant."""
    if code & Code.ENDS_WORD:
        return True
    return (
        is_initial and 0x3131 <= code & Code.CHARACTER <= 0x314E
        if code & Code.UNSPACED
        else not is_digit(code)
    )
