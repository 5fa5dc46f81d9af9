# mypy: no-warn-return-any
"""From a query's matches and meaning to a list of labels: nominate, score, apply the cutoff, sort.

The list is made in rounds of fixed sizes, each from more nominees than the last. A limit only says when to
stop, so a shorter list is always the start of a longer one.
"""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.string import memmove
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.labels.destructive_kernel import means_only_verb, shares_only_verb
from cython.cimports.runtime.labels.embeddings_kernel import Embeddings
from cython.cimports.runtime.labels.reader_kernel import QueryReader
from cython.cimports.runtime.labels.scorer_kernel import bounded
from cython.cimports.runtime.labels.structs import Kind, LetterScore, Outcome

from runtime.kernels.buffers import zeros

PAGE, GROWTH = 10, 4  # the list's length after the first round, and how many times longer each makes it
NOMINEES = 3  # letters and meaning each nominate this many labels for each place
SIFTED = 4  # a quick pass over the vectors keeps this many for each nominee
MAX_ROWS_EACH = 8  # aliases lengthen that pass up to this many times

CUTOFF_WITHOUT_MODEL = 0.5
SMALL_MENU = 10  # the calibrated cutoff falls with the number of labels, but not below the one for this many
SHORT_LIST = 5  # a shorter list is filled up, unless it is empty,
FOLLOWING = 0.5  # with suggestions that reach this share of the cutoff
USUAL_MENU = 50  # for this many labels at least: in a smaller menu, that share would admit any label
AFTER_DIRECT = 0.3  # beside a label that was typed, a suggestion below this is noise
RARE_SHARE = 0.4  # of a query's letters that a rare word must be to show a label, without a model
SHARED = 0.42  # with one that cuts cosines, the share of the query's meaning that the label must have

LISTED, NOMINATED = 1, 2


class LabelRanking:
    """After `rank`, the list is `hit(i)` for each of `listed`, from the last round's `nominee(i)`.

    `is_calibrated`: the cutoff is the default one. `is_answered`: by letters, so nothing is suggested.
    `cuts_cosines`: the model's cutoff was calibrated on cosines, which must then reach it too.
    """

    def __init__(self, reader: QueryReader, embeddings: Embeddings) -> None:
        self.reader, self.embeddings = reader, embeddings
        self.scorer, self.meaning, self.found = self.reader.scorer, self.reader.meaning, self.reader.found
        self.features, self.best, self.states = self.scorer.features, TopK(), zeros("B", 1)  # by slot
        self.listed, self.outcomes = Records(cython.sizeof(Outcome)), Records(cython.sizeof(Outcome))
        self.nominees, self.near_rows, self.near_cosines = Records(4), Records(4), Records(4)
        self.visible_rows = Records(1)
        self.cuts_cosines = embeddings is not None and not self.embeddings.model.schema.short_cutoffs

    def rank(self, limit: int, cutoff: float | None, needs_meaning: bool) -> int:
        reader, visible = self.reader, self.reader.visible_count
        self.is_calibrated = cutoff is None or reader.is_retyped
        # An unfinished or misspelt query that has found its label means nothing else.
        self.is_answered = reader.is_full or (
            self.is_calibrated and reader.has_direct and not reader.is_well_spelt
        )
        self.uses_meaning = self.meaning is not None and (needs_meaning or not self.is_answered)
        if self.uses_meaning:
            reader.embed()
        self.cutoff = self.default_cutoff() if cutoff is None or self.is_calibrated else cutoff
        may_follow = (
            self.is_calibrated and self.uses_meaning and not (self.cuts_cosines or self.meaning.fits_menu)
        )
        self.following = INFINITY
        if may_follow:
            is_small = visible < USUAL_MENU
            usual = (
                self.embeddings.model.cutoff(USUAL_MENU, self.meaning.length()) if is_small else self.cutoff
            )
            least = AFTER_DIRECT * reader.has_direct
            self.cutoff, self.following = max(self.cutoff, least), max(FOLLOWING * usual, least)
        if len(self.states) < self.found.index.labels.size:
            self.states = reserved(self.states, self.found.index.labels.size)
        self.listed.size, quota = 0, limit if reader.is_full else PAGE
        while True:
            count = min(quota if reader.is_full else NOMINEES * quota + 2, visible)
            self.best.reserve(MAX_ROWS_EACH * count)
            with cython.nogil:
                self.nominees.size = 0
                self._nominate_by_letters(count, self.found.query.all_words if self.is_answered else 0)
                if self.uses_meaning:
                    self._nominate_by_meaning(count)
                self._list_best(min(quota, visible) - self.listed.size)
            if not quota == self.listed.size < min(limit, visible):
                break
            quota *= GROWTH
        for place in range(self.listed.size):
            self.states[self.hit(place).slot] = 0
        return 0

    def hit(self, place: int) -> Outcome:
        return cython.cast("Outcome*", self.listed.data) + place

    def nominee(self, number: int) -> int:
        return cython.cast("int*", self.nominees.data)[number]

    def promote(self, slot: int) -> int:
        """Put a label first, with the score of the one that it passes."""
        outcome, place = self.outcome(slot, self.scorer.by_letters(slot)), 0
        while place < self.listed.size and self.hit(place).slot != slot:
            place += 1
        outcome.score = self.hit(0).score if self.listed.size else max(outcome.score, self.cutoff)
        if place == self.listed.size:
            self.listed.push(1)
        memmove(self.hit(1), self.hit(0), place * cython.sizeof(Outcome))
        self.hit(0)[0] = outcome
        return 0

    def default_cutoff(self) -> float:
        if not self.uses_meaning:
            return CUTOFF_WITHOUT_MODEL
        return self.embeddings.model.cutoff(max(self.reader.visible_count, SMALL_MENU), self.meaning.length())

    def cosine(self, slot: int) -> float:
        """That of the label's nearest name."""
        best = -1.0
        for row in range(self.embeddings.first_rows[slot], self.embeddings.first_rows[slot + 1]):
            best = max(best, self.embeddings.vectors.cosine(row, self.meaning.vector))
        return best

    def outcome(self, slot: int, letters: LetterScore) -> Outcome:
        """For a suggestion, it also leaves the features that it was scored by."""
        outcome = Outcome(
            letters.score, slot, self.found.index.name(letters.name).alias, letters.is_direct, False
        )
        if letters.is_direct or letters.is_forbidden:
            return outcome
        self.letter_features = self.features.of_letters(cython.address(letters))
        features = cython.address(self.letter_features)
        self.features.add_resemblances(letters.name, features)
        if not self.uses_meaning or self.is_answered:
            outcome.score, is_evident = self.scorer.letters_score(features), features.rare_words >= RARE_SHARE
            is_near = not shares_only_verb(self.found, letters.name)
        else:
            first, best, is_near = self.embeddings.first_rows[slot], -INFINITY, True
            for row in range(first, self.embeddings.first_rows[slot + 1]):
                meaning = self.features.of_meaning(row, features)
                total = meaning.cosine
                # A model that was fitted to the menu knows better than a word that happens to be shared.
                if letters.kind > Kind.PARTIAL or not self.meaning.fits_menu:
                    total = self.scorer.by_meaning(features, cython.address(meaning))
                if total > best:
                    best, self.meaning_features = total, meaning
                    is_near = self.meaning.fits_menu or not means_only_verb(self.features.comparer)
                    outcome.alias = row - first if letters.kind == Kind.MEANING else outcome.alias
            outcome.score, meaning = bounded(best), self.meaning_features
            is_evident = False
            if self.cuts_cosines and letters.kind <= Kind.PARTIAL:
                is_evident = (
                    features.rare_words > 0 and meaning.shared >= SHARED and not self.meaning.fits_menu
                )
                is_near &= is_evident or meaning.cosine >= self.cutoff
        if letters.is_certain or self.is_answered:
            outcome.is_shown = letters.is_certain
        elif not self.is_calibrated:
            outcome.is_shown = outcome.score >= self.cutoff
        elif is_near and not features.other_number:
            outcome.is_shown = outcome.score >= self.cutoff or is_evident
            outcome.may_follow = outcome.score >= self.following
        return outcome

    def _nominate_by_letters(self, count: int, needed: int) -> int:
        """The best of the labels that have the `needed` words."""
        names, held = self.found.index.name(0), self.found.of(0)
        self.best.reset(count, 0)
        for i in range(self.found.touched_count):
            name = self.found.touched[i]
            if needed & ~held[name].found:
                continue
            # Of a label's names that qualify, the first speaks for all.
            while names[name].is_other and (needed & ~held[name - 1].found or not held[name - 1].found):
                name -= 1
            if not names[name].is_other:
                letters = self.scorer.by_letters(names[name].slot)
                if letters.score >= self.best.floor:
                    self.best.offer(letters.score, letters.order, names[name].slot)
        return self._nominate_best()

    def _nominate_by_meaning(self, count: int) -> int:
        visible, size, labels = self.found.visible, self.embeddings.rows.size, self.reader.visible_count
        seen = labels
        if size > self.embeddings.size and count:
            rows, mask = self.embeddings.row(0), cython.cast("unsigned char*", self.visible_rows.room(size))
            seen = 0
            for row in range(size):
                mask[row] = visible[rows[row].slot]
                seen += mask[row]
            visible = mask
            if count < labels:
                count *= min((seen + labels - 1) // labels, MAX_ROWS_EACH)
        sifted = seen if count >= labels else min(seen, SIFTED * count)
        near = cython.cast("int*", self.near_rows.room(2 * sifted))
        cosines = cython.cast("float*", self.near_cosines.room(2 * sifted))
        places = cython.address(self.embeddings.places[0])
        self.best.reset(count, -INFINITY)
        for i in range(
            self.embeddings.vectors.nearest(self.meaning.vector, visible, places, sifted, near, cosines)
        ):
            if count >= labels:
                self._nominate(self.embeddings.row(near[i]).slot)
            elif cosines[i] >= self.best.floor:
                self.best.offer(cosines[i], places[near[i]], self.embeddings.row(near[i]).slot)
        return self._nominate_best()

    def _nominate_best(self) -> int:
        for i in range(self.best.size):
            self._nominate(self.best.slot(i))
        return 0

    def _nominate(self, slot: int) -> int:
        if not self.states[slot]:
            cython.cast("int*", self.nominees.push(1))[0], self.states[slot] = slot, NOMINATED
        return 0

    def _list_best(self, count: int) -> int:
        """Add the best nominees to the list. One that an earlier round missed takes no higher a score."""
        outcomes, has_hit = (
            cython.cast("Outcome*", self.outcomes.room(self.nominees.size)),
            self.listed.size > 0,
        )
        self.best.reset(count, 0)
        for i in range(self.nominees.size):
            letters, self.states[self.nominee(i)] = self.scorer.by_letters(self.nominee(i)), 0
            outcomes[i] = self.outcome(self.nominee(i), letters)
            has_hit |= outcomes[i].is_shown
            if outcomes[i].is_shown or outcomes[i].may_follow:
                self.best.offer(outcomes[i].score, letters.order, i)
        self.best.sort()
        for i in range(self.best.size if has_hit else 0):
            outcome = outcomes[self.best.slot(i)]
            if outcome.is_shown or self.listed.size < SHORT_LIST:
                if self.listed.size:
                    outcome.score = min(outcome.score, self.hit(self.listed.size - 1).score)
                cython.cast("Outcome*", self.listed.push(1))[0], self.states[outcome.slot] = outcome, LISTED
        return 0
