# mypy: no-warn-return-any
# build: wide
"""Term-at-a-time matching: credits each visible name with the expansions that it holds, best first.

A word of the query counts once for a name, and a word of the name serves one word of the query.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.runtime.kernels.bits import lowest_one, prefetch
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.labels.abbreviation_kernel import Abbreviation
from cython.cimports.runtime.labels.expansion_kernel import Expander
from cython.cimports.runtime.labels.inverted_kernel import InvertedIndex
from cython.cimports.runtime.labels.query_kernel import LabelQuery
from cython.cimports.runtime.labels.structs import (
    MAX_WORDS,
    Accumulator,
    Claim,
    Expansion,
    Field,
    Fit,
    Location,
    MatchFlag,
    Name,
    Posting,
    Stage,
)

from runtime.kernels.buffers import Pointer, zeros

GLUED = 2  # the cost of matching only one part of a camelCase word
SEARCH_STEPS = 24  # postings that can be read in the time that it takes to search for one
AHEAD = 12  # postings whose names are being fetched
# What orders matches of like quality, on the scale of costs.
UNTYPED = 3.0  # a label hardly begun, or one that is never searched for
ELSEWHERE, UNFINISHED_WORD = 8.0, 20.0  # a `Fit` of WHOLE_WORDS, and of LONGER_WORD
FOLDER_LETTER = 0.001
LEEWAY = 3.5  # the most that a match past the start costs besides: for being glued, far and scattered
POPULARITY = 100.0  # times a weight's logarithm, so that a quarter more weight outdoes all the rest

ONE = 1
BLANK = Accumulator(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)


class Accumulators:
    """After matching, `touched` lists the names whose accumulators are in use.

    `complete` labels have all the query's words as typed, `known` words were found whole somewhere, and
    `frequencies[i]` names have word `i`, `frequent` words very many. Hidden labels count for none of these.
    """

    def __init__(self, index: InvertedIndex, query: LabelQuery) -> None:
        self.index, self.query = index, query
        self.expander, self.abbreviation, self.completions = (
            Expander(index, query),
            Abbreviation(query),
            TopK(),
        )
        self.accumulators, self.claims = Records(cython.sizeof(Accumulator)), Records(cython.sizeof(Claim))
        self.touched, self.frequencies = zeros("i", 1), zeros("i", MAX_WORDS)
        self.touched_count = self.complete = self.known = self.frequent = 0
        self.has_clean_match = False

    def prepare(self, visible: Pointer[int], boosts: Pointer[float], wanted: int) -> int:
        """Both are by slot. `boosts` is added to the labels' popularity, or is NULL."""
        self.visible, self.boosts = visible, boosts
        if self.accumulators.size < self.index.names.size:
            self.touched = reserved(self.touched, self.index.names.size)
            self.accumulators.push(self.index.names.size - self.accumulators.size)
        return self.completions.reserve(wanted)

    def clear(self) -> None:
        for i in range(self.touched_count):
            self.of(self.touched[i])[0] = BLANK
        for i in range(MAX_WORDS):
            self.frequencies[i] = 0
        self.touched_count = self.complete = self.known = self.frequent = self.has_clean_match = False
        self.claims.size = 1  # claim 0 stands for none

    def of(self, name: int) -> Accumulator:
        return cython.cast("Accumulator*", self.accumulators.data) + name

    def popularity(self, slot: int) -> float:
        return self.index.label(slot).popularity + (self.boosts[slot] if self.boosts else 0)

    def obscurity(self, name: Name, letters: int) -> float:
        """Lower for a weightier label, then for one that is more searched for or more fully typed."""
        rarity = self.index.label(name.slot).rarity
        untyped = rarity if rarity >= 0 else max(0.0, 1 - letters / max(1.0, name.stem))
        return (
            name.is_other
            + UNTYPED * untyped
            + FOLDER_LETTER * name.head
            - POPULARITY * self.popularity(name.slot)
        )

    def fit(self, flags: int, drift: int, is_in_folder: bool) -> int:
        if flags > MatchFlag.PLAIN:
            return Fit.LOOSE
        is_longer = flags & MatchFlag.UNFINISHED
        if drift:
            return Fit.WHOLE_WORDS if self.query.is_telling and not (is_longer or is_in_folder) else Fit.LOOSE
        return Fit.LONGER_WORD if is_longer and self.query.is_telling else Fit.START

    def mark(self, name: int, is_matched: Pointer[int]) -> None:
        """Set a byte for each of the name's letters that the query accounts for."""
        record, number = self.index.name(name), self.of(name).last_claim
        if self.of(name).flags & MatchFlag.ABBREVIATED:
            self.abbreviation.align(self.index.codes_of(record), record.letters - record.head)
            for i in range(self.abbreviation.steps.size):
                is_matched[record.head + self.abbreviation.step(i).place] = True
        while number:
            claim = cython.cast("Claim*", self.claims.data) + number
            stop = claim.offset + self.expander.expansion(claim.expansion).length
            for i in range(claim.offset, min(stop, record.letters)):
                is_matched[i] = True
            number = claim.before.last_claim

    def credit(self, number: int, expansion: Expansion, field: int, stage: int) -> int:
        postings, count, asked = (
            expansion.postings[field],
            expansion.posting_counts[field],
            expansion.piece.words,
        )
        names, held, frequency = self.index.name(0), self.of(0), 0
        self.claims.room(count)
        if not expansion.flags and not asked & ~self.frequent:
            self.known |= asked
        if asked & ~self.frequent or count < SEARCH_STEPS * self.touched_count:
            for i in range(count):
                name, ahead = postings[i].name, postings[min(i + AHEAD, count - 1)].name
                prefetch(held + ahead)
                prefetch(names + ahead)
                if held[name].found or (stage == Stage.MAJOR and self.visible[names[name].slot]):
                    frequency += self._credit_name(names + name, number, expansion, postings[i], field)
                elif asked & ~self.frequent:
                    frequency += self.visible[names[name].slot]
        else:
            for j in range(self.touched_count):
                name = self.touched[j]
                i = _first_posting(postings, count, name)
                while i < count and postings[i].name == name:
                    self._credit_name(names + name, number, expansion, postings[i], field)
                    i += 1
        asked &= ~self.frequent
        while asked:
            self.frequencies[lowest_one(asked)] += frequency
            asked &= asked - 1
        return 0

    def credit_completions(self, wanted: int) -> bool:
        """Credit only the best names of the first band, and say whether those are the `wanted` many."""
        if not wanted or self.query.is_cut or self.query.piece(0).words != self.query.all_words:
            return False
        if self.query.word_count > 1 and self.query.is_telling and not self.query.has_folder:
            return False  # Its words may be whole in any order, which only crediting each of them finds.
        names, expansions, total = self.index.name(0), self.expander.expansion(0), 0
        for number in range(self.expander.expansions.size):
            total += expansions[number].posting_counts[0]
        if total < wanted:
            return False
        self.completions.reset(wanted, -INFINITY)
        self.claims.room(total)
        for number in range(self.expander.expansions.size):
            expansion = expansions + number
            may_be_elsewhere = self.fit(expansion.flags, 1, False) != Fit.LOOSE
            for i in range(0 if expansion.flags > MatchFlag.PLAIN else expansion.posting_counts[0]):
                posting = expansion.postings[0] + i
                offset, is_start = (
                    posting.location >> Location.OFFSET_SHIFT,
                    posting.location & Location.IS_HEAD,
                )
                is_start = offset == 0 if self.query.has_folder else is_start
                if not (is_start or may_be_elsewhere):
                    continue
                name = names + posting.name
                fit = self.fit(expansion.flags, not is_start, offset < name.head)
                if fit == Fit.LOOSE or not self.visible[name.slot]:
                    continue
                letters = expansion.length if offset >= name.head else 0
                merit = -(expansion.cost + misfit(fit) + self.obscurity(name, letters))
                if merit >= self.completions.floor or name.letters == expansion.length:
                    is_new = self._credit_name(name, number, expansion, posting[0], Field.IN_NAME)
                    if is_new and not name.is_other:
                        self.completions.offer(merit - (0 if is_start else LEEWAY), 0, 0)
        if self.completions.size < wanted:
            self.clear()
        return self.complete >= wanted

    def credit_abbreviation(self, number: int) -> None:
        """If that is a better reading of the whole query than the name has so far."""
        name, held = self.index.name(number), self.of(number)
        is_complete = not (held.found ^ self.query.all_words or held.in_context)
        if not self.visible[name.slot] or (is_complete and held.flags <= MatchFlag.CLEAN):
            return
        found = self.abbreviation.align(self.index.codes_of(name), name.letters - name.head)
        is_no_better = found.cost >= held.cost or (
            found.flags & MatchFlag.CONTRACTED and not held.flags & MatchFlag.REAL_WORD
        )
        if found.found and not (is_complete and is_no_better and not held.flags & MatchFlag.FAR_FETCHED):
            if not held.found:
                self.touched[self.touched_count] = number
                self.touched_count += 1
            held[0] = found

    def _credit_name(
        self, name: Name, number: int, expansion: Expansion, posting: Posting, field: int
    ) -> int:
        """1 if the name gains a word. There must be room for a claim."""
        held, asked = self.of(posting.name), expansion.piece.words
        found = held.found
        if field == Field.IN_NAME:
            self._claim(name, held, number, expansion, posting)
        elif asked & ~found:
            held.in_context |= asked & ~found
            _enter(held, expansion, expansion.cost)
        if not found:
            self.touched[self.touched_count] = posting.name
            self.touched_count += 1
        if not expansion.flags:
            self.known |= asked
        if (
            found != held.found == self.query.all_words
            and held.flags <= MatchFlag.CLEAN
            and not (held.in_context or self.query.is_cut)
        ):
            self.complete += not name.is_other
            self.has_clean_match = True
        return held.found & ~found != 0

    def _claim(
        self, name: Name, held: Accumulator, number: int, expansion: Expansion, posting: Posting
    ) -> None:
        """Give the expansion the letters of the name at the posting, unless a better one has them."""
        claims, piece, before = cython.cast("Claim*", self.claims.data), expansion.piece, held[0]
        offset = (posting.location >> Location.OFFSET_SHIFT) + expansion.skipped
        due = piece.offset + (0 if self.query.has_folder else name.head)
        is_part = posting.location & (
            Location.GLUED_BEFORE | (Location.GLUED_AFTER if expansion.flags == MatchFlag.MISSPELT else 0)
        )
        cost, drift = expansion.cost + (GLUED if is_part else 0), abs(offset - due)
        fit = had = Fit.LOOSE
        if piece.words == self.query.all_words:
            fit = self.fit(expansion.flags, drift, offset < name.head)
        if before.found == self.query.all_words and not before.in_context:
            had = self.fit(before.flags, before.drift, before.folder_letters)
        if fit > had:
            before = BLANK
        elif had != Fit.LOOSE and (had != Fit.WHOLE_WORDS or fit < had):
            return
        elif before.found and before.found != piece.words and not before.found & ~piece.words:
            before = BLANK  # "work flwo" is all of Workflow, not its start
        elif before.last_claim:
            last = claims + before.last_claim
            if cython.cast("Expansion*", self.expander.expansions.data)[last.expansion].piece == piece:
                # Of two readings of one piece, take the cheaper, then the nearer to its place in the query.
                saving, nearer = before.cost - last.before.cost - cost, abs(last.offset - due) - drift
                if (
                    saving or nearer or last.offset - offset
                ) > 0 and before.in_context == last.before.in_context:
                    before = last.before
        taking = ((ONE << min(expansion.words, MAX_WORDS)) - 1) << (posting.location & Location.WORD)
        if not piece.words & ~before.found or (taking and not taking & ~before.taken):
            return

        claims[self.claims.size] = Claim(number, offset, before)
        held[0] = before
        held.last_claim = self.claims.size
        self.claims.size += 1
        _enter(held, expansion, cost)
        held.taken |= taking
        held.drift, held.shift = max(held.drift, min(drift, 255)), offset - due
        held.is_scattered |= before.last_claim != 0 and held.shift != before.shift
        letters, counted = expansion.length, piece.words & before.found
        while counted:
            letters -= self.query.word_length(lowest_one(counted))
            counted &= counted - 1
        held.letters += letters
        held.folder_letters += letters if offset < name.head else 0


def misfit(fit: int) -> float:
    return ELSEWHERE if fit == Fit.WHOLE_WORDS else UNFINISHED_WORD if fit == Fit.LONGER_WORD else 0


def _enter(held: Accumulator, expansion: Expansion, cost: int) -> None:
    held.rough |= expansion.piece.words & ~held.found if expansion.flags > MatchFlag.INFLECTED else 0
    held.found |= expansion.piece.words
    held.flags |= expansion.flags
    held.cost += cost


def _first_posting(postings: Pointer[Posting], count: int, name: int) -> int:
    """The place of the first whose name is not less."""
    first = 0
    while count > 1:
        half = count >> 1
        first += half * (postings[first + half - 1].name < name)
        count -= half
    return first + (postings[first].name < name)
