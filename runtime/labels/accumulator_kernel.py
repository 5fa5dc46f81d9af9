# build: wide
"""Term-at-a-time matching: credits each visible name with the expansions that it holds, best first.

A word of the query counts once for a name, and a word of the name serves one word of the query.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.runtime.kernels.bits import lowest_one
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.labels.expansion_kernel import Expander
from cython.cimports.runtime.labels.inverted_kernel import InvertedIndex, is_initial
from cython.cimports.runtime.labels.query_kernel import Query
from cython.cimports.runtime.labels.structs import (
    LEVELS,
    MAX_WORDS,
    Accumulator,
    Claim,
    Expansion,
    Field,
    Flaw,
    Posting,
    Stage,
)

from runtime.kernels.buffers import Pointer, zeros

GLUED = 2  # the cost of matching only one part of a camelCase word
MIN_CONTEXT_PREFIX = 3
ONE = 1


class Accumulators:
    """After `gather`, `touched` lists the names whose accumulators are in use.

    `complete` labels have all the query's words, `known` words were found whole somewhere, and
    `frequencies[i]` names have word `i`. Hidden labels count for none of these.
    """

    def __init__(self, index: InvertedIndex, query: Query) -> None:
        self.index, self.query, self.expander = index, query, Expander(index, query)
        self.accumulators, self.claims = Records(cython.sizeof(Accumulator)), Records(cython.sizeof(Claim))
        self.touched, self.frequencies = zeros("i", 1), zeros("i", MAX_WORDS)
        self.completions, self.marks = TopK(), Records(1)
        self.touched_count = self.complete = self.known = 0

    def prepare(self, visible: Pointer[int], wanted: int) -> int:
        self.visible, self.touched = visible, reserved(self.touched, self.index.names.size)
        self.accumulators.push(self.index.names.size - self.accumulators.size)
        return self.completions.reserve(wanted)

    def gather(self, wanted: int, typos: int) -> int:
        """Stops as soon as nothing more could reach the `wanted` best."""
        for i in range(self.touched_count):
            self.of(self.touched[i])[0] = Accumulator(0, 0, 0, 0, 0, 0, 0, 0, 0)
        for i in range(MAX_WORDS):
            self.frequencies[i] = 0
        self.touched_count = self.complete = self.known = 0
        self.claims.size = 1  # claim 0 stands for none
        self.expander.clear(typos)
        for i in range(self.query.pieces.size):
            self.expander.find_exact(self.query.piece(i))
            if i == 0 and self._has_enough_completions(wanted):
                return self._credit_levels(0, LEVELS, Field.IN_NAME, Stage.COMPLETIONS)
        self._credit_levels(0, LEVELS, Field.IN_NAME, Stage.MAJOR)
        self._credit_levels(0, LEVELS, Field.IN_NAME, Stage.MINOR)
        if self.complete >= wanted:
            return 0
        self._credit_levels(0, LEVELS, Field.IN_CONTEXT, Stage.MAJOR)
        for i in range(self.query.pieces.size):
            self.expander.find_fuzzy(self.query.piece(i), not self.query.piece(i).words & ~self.known)
        self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_NAME, Stage.MAJOR)
        self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_CONTEXT, Stage.MAJOR)
        if lost := self._lone_lost_word():
            for i in range(self.query.pieces.size):
                if self.query.piece(i).words == lost:
                    self.expander.find_lost(self.query.piece(i))
            self._credit_levels(LEVELS, 2 * LEVELS, Field.IN_NAME, Stage.MAJOR)
        self._credit_levels(0, 2 * LEVELS, Field.IN_NAME, Stage.MINOR)
        return self._credit_levels(0, 2 * LEVELS, Field.IN_CONTEXT, Stage.MINOR)

    def of(self, name: int) -> Accumulator:
        return cython.cast("Accumulator*", self.accumulators.data) + name

    def spans(self, name: int) -> tuple[tuple[int, int], ...]:
        """The claimed letters, as ordered ranges of the name's original text that do not touch."""
        letters, count = self.index.letter(self.index.name(name).first_letter), self.index.name(name).letters
        self.marks.size = 0
        is_matched, number = cython.cast("char*", self.marks.push(count)), self.of(name).last_claim
        while number:
            claim = cython.cast("Claim*", self.claims.data) + number
            expansion, number = self.expander.expansion(claim.expansion), claim.before.last_claim
            left, i = expansion.length, claim.offset
            while left:
                if not expansion.flaws & Flaw.INITIALS or is_initial(letters, i):
                    is_matched[i], left = True, left - 1
                i += 1
        spans, start, stop = [], 0, 0
        for i in range(count):
            if is_matched[i]:
                if letters[i].start > stop:
                    if stop:
                        spans.append((start, stop))
                    start = letters[i].start
                stop = letters[i].stop
        if stop:
            spans.append((start, stop))
        return tuple(spans)

    def _lone_lost_word(self) -> int:
        """The mask of the query's word that no label has, if there is just one."""
        lost = 0
        for word in range(self.query.word_count):
            lost |= 0 if self.frequencies[word] else ONE << word
        return 0 if lost & (lost - 1) else lost

    def _has_enough_completions(self, wanted: int) -> bool:
        """Whether that many labels begin with the query. The least obscure are then the `completions`."""
        names, expansions = self.index.name(0), self.expander.expansion(0)
        self.completions.reset(wanted, -INFINITY)
        for number in range(self.expander.expansions.size):
            expansion = expansions + number
            if (
                expansion.cost
                or expansion.flaws > Flaw.UNFINISHED
                or expansion.piece.words != self.query.all_words
            ):
                continue
            for i in range(expansion.posting_counts[0]):
                posting = expansion.postings[0] + i
                if posting.offset == 0 and self.visible[posting.slot]:
                    name = names + posting.name
                    if -name.obscurity > self.completions.floor and not name.is_alias:
                        self.completions.offer(-name.obscurity, 0, 0)
        return self.completions.size == wanted and not self.query.is_cut

    def _credit_levels(self, first: int, stop: int, field: int, stage: int) -> int:
        if stage == Stage.MINOR and not self.query.has_short_word:
            return 0
        expansions, in_name = self.expander.expansion(0), field == Field.IN_NAME
        for level in range(first, stop):
            number = self.expander.firsts[level]
            while number >= 0:
                expansion = expansions + number
                is_minor = expansion.piece.is_short and (expansion.flaws != 0 or not in_name)
                is_due = is_minor == (stage == Stage.MINOR) and (in_name or _suits_context(expansion))
                if is_due and expansion.posting_counts[field]:
                    self._credit(number, expansion, field, stage)
                number = expansion.following
        return 0

    def _credit(self, number: int, expansion: Expansion, field: int, stage: int) -> int:
        names, asked, holders = self.index.name(0), expansion.piece.words, 0
        self.claims.room(expansion.posting_counts[field])
        for i in range(expansion.posting_counts[field]):
            posting = expansion.postings[field][i]
            if not self.visible[posting.slot]:
                continue
            name, held = names + posting.name, self.of(posting.name)
            if stage == Stage.MINOR and not held.found:
                holders += 1
                continue
            if stage == Stage.COMPLETIONS and (
                posting.offset
                or (-name.obscurity < self.completions.floor and name.letters > expansion.length)
            ):
                continue
            found = held.found
            if field == Field.IN_NAME:
                self._claim(held, number, expansion, posting)
            elif asked & ~found:
                held.in_context |= asked & ~found
                _enter(held, expansion, expansion.cost)
            if not found:
                self.touched[self.touched_count] = posting.name
                self.touched_count += 1
            if not expansion.flaws:
                self.known |= asked
            holders += 1 if held.found & ~found else 0
            if found != held.found == self.query.all_words and held.flaws <= Flaw.UNFINISHED:
                self.complete += not (name.is_alias or held.in_context or self.query.is_cut)
        while asked:
            self.frequencies[lowest_one(asked)] += holders
            asked &= asked - 1
        return 0

    def _claim(self, held: Accumulator, number: int, expansion: Expansion, posting: Posting) -> None:
        """Give the expansion the letters of the name at the posting, unless a better one has them."""
        claims, piece, before = cython.cast("Claim*", self.claims.data), expansion.piece, held[0]
        offset = posting.offset + expansion.skipped
        drift = abs(offset - piece.offset)
        is_part = posting.glued_before or (posting.glued_after and expansion.flaws == Flaw.MISSPELT)
        cost = expansion.cost + (GLUED if is_part else 0)
        if before.found and before.found != piece.words and not before.found & ~piece.words:
            before = Accumulator(0, 0, 0, 0, 0, 0, 0, 0, 0)  # "work flwo" is all of Workflow, not its start
        elif before.last_claim and not expansion.flaws & Flaw.INITIALS:
            last = claims + before.last_claim
            if cython.cast("Expansion*", self.expander.expansions.data)[last.expansion].piece == piece:
                # Of two readings of one piece, take the cheaper, then the nearer to its place in the query.
                saving, nearer = (
                    before.cost - last.before.cost - cost,
                    abs(last.offset - piece.offset) - drift,
                )
                if (
                    saving or nearer or last.offset - offset
                ) > 0 and before.in_context == last.before.in_context:
                    before = last.before
        taking = ((ONE << expansion.words) - 1) << posting.word
        if not piece.words & ~before.found or (taking and not taking & ~before.taken):
            return

        claims[self.claims.size] = Claim(number, offset, before)
        held[0] = before
        held.last_claim = self.claims.size
        self.claims.size += 1
        _enter(held, expansion, cost)
        held.taken |= taking
        held.drift = max(held.drift, min(drift, 255))
        held.letters += expansion.length
        counted = piece.words & before.found
        while counted:
            held.letters -= self.query.word_length(lowest_one(counted))
            counted &= counted - 1


def _enter(held: Accumulator, expansion: Expansion, cost: int) -> None:
    held.rough |= expansion.piece.words & ~held.found if expansion.flaws else 0
    held.found |= expansion.piece.words
    held.flaws |= expansion.flaws
    held.cost += cost


def _suits_context(expansion: Expansion) -> bool:
    """Contexts have so many words that a loose match would be found in most."""
    if expansion.flaws & Flaw.UNFINISHED:
        return expansion.flaws == Flaw.UNFINISHED and expansion.length >= MIN_CONTEXT_PREFIX
    return not expansion.flaws & (Flaw.DOUBTFUL | Flaw.INSIDE)
