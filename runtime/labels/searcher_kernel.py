"""One search from query to hits, with the scratch that it needs. Each thread uses its own searcher."""

from __future__ import annotations

import cython
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.embeddings_kernel import Embeddings
from cython.cimports.runtime.labels.inverted_kernel import InvertedIndex
from cython.cimports.runtime.labels.query_kernel import Query
from cython.cimports.runtime.labels.scorer_kernel import Scorer
from cython.cimports.runtime.labels.structs import Code, Kind, LetterScore
from cython.cimports.runtime.text.hashing_kernel import hash_word

from runtime.kernels.buffers import zeros
from runtime.labels.entries_kernel import Entry
from runtime.labels.hit import MATCHES, Hit, LabelExplanation

SHORTLIST = 32  # letters and meaning each nominate this many labels, or thrice the limit, for a full score

new_tuple = tuple.__new__  # quicker than a named tuple's own constructor


class Searcher:
    """`is_calibrated`: the cutoff is the default one. `is_answered`: by letters, so nothing is suggested."""

    def __init__(self, index: InvertedIndex, embeddings: Embeddings) -> None:
        # Without a model, `embeddings` and `meaning` are None.
        self.index, self.embeddings, self.query = index, embeddings, Query()
        self.meaning: TextVector = None if embeddings is None else TextVector(self.embeddings.words.table)
        self.found = Accumulators(index, self.query)
        self.scorer, self.by_letters, self.best = Scorer(self.found), TopK(), TopK()
        self.near_slots, self.near_cosines, self.nominated = zeros("i", 1), zeros("f", 1), zeros("B", 1)
        self.nearest_asked = zeros("f", 48)

    def run(
        self,
        text: str,
        limit: int,
        visible: bytearray,
        visible_count: int,
        cutoff: float,
        is_calibrated: bool,
        typos: int,
    ) -> int:
        """Rank the slots whose byte in `visible` is set. `hits` and `explain` then read the outcome."""
        self.cutoff, self.is_calibrated = cutoff, is_calibrated
        shortlist = min(max(SHORTLIST, 3 * limit), visible_count)
        self.by_letters.reserve(shortlist)
        self.best.reserve(limit)
        self.found.prepare(visible, limit)
        self.near_slots = reserved(self.near_slots, 2 * shortlist)
        self.near_cosines = reserved(self.near_cosines, 2 * shortlist)
        self.nominated = reserved(self.nominated, self.index.labels.size)
        self.query.read(text)
        self.words = b"" if self.meaning is None else self.embeddings.normalise(text)
        is_well_spelt = self._knows_every_word()
        letters, size = cython.cast("unsigned char*", self.words), len(self.words)
        with cython.nogil:
            self.found.gather(limit, typos)
            self.scorer.prepare(visible_count, is_well_spelt)
            is_full = self.found.complete >= limit
            # An unfinished or misspelt query that has found its label means nothing else.
            self.is_answered = is_full or (is_calibrated and not is_well_spelt)
            if self.is_answered:
                self.is_answered = self._nominate_by_letters(
                    limit if is_full else shortlist, self.query.all_words
                )
            if not self.is_answered:
                self._nominate_by_letters(shortlist, 0)
                if self.meaning is not None:
                    self.meaning.embed(letters, size, True)
            self._choose(limit, shortlist)
        return 0

    def hits(self, ids: list[str], entries: list[Entry]) -> list[Hit]:
        hits = []
        for i in range(self.best.size):
            slot = self.best.slot(i)
            letters = self.scorer.by_letters(slot)
            spans = () if self.index.name(letters.name).is_alias else self.found.spans(letters.name)
            hits.append(
                new_tuple(
                    Hit, (ids[slot], entries[slot][0], self.best.scores[i], MATCHES[letters.kind], spans)
                )
            )
        return hits

    def explain(self, slot: int, entry: Entry) -> LabelExplanation:
        """After a run with room for every label."""
        letters, query = self.scorer.by_letters(slot), self.query
        held, words, cosine = self.found.of(letters.name), [], None
        for word in range(query.word_count):
            codes = query.codes[query.starts[word] : query.starts[word + 1]]
            place = (
                "context"
                if held.in_context >> word & 1
                else "label, roughly"
                if held.rough >> word & 1
                else "label"
            )
            words.append(
                (
                    "".join([chr(code & Code.CHARACTER) for code in codes]),
                    place if held.found >> word & 1 else "nowhere",
                )
            )
        if self.meaning is not None:
            self.meaning.embed(self.words, len(self.words), True)
            cosine = self.embeddings.vectors.cosine(slot, self.meaning)
        has_meaning = cosine is not None and self.meaning.step > 0 and not self.is_answered
        is_match = not letters.is_forbidden and (held.found != 0 or has_meaning)
        score = self._score(slot, letters) if is_match else 0.0
        return LabelExplanation(
            score=score,
            match=MATCHES[letters.kind] if is_match else None,
            text=(entry[0], *entry[1])[letters.name - self.index.label(slot).name],
            spans=self.found.spans(letters.name),
            words=tuple(words),
            cosine=cosine,
            cutoff=self.cutoff,
            shown=bool(
                is_match and self._may_show(slot, letters) and (letters.is_certain or score >= self.cutoff)
            ),
        )

    def _nominate_by_letters(self, count: int, needed: int) -> bool:
        """Choose among the labels that have the `needed` words, and say whether any is a direct match."""
        names, held, has_direct = self.index.name(0), self.found.of(0), False
        self.by_letters.reset(count, 0)
        for i in range(self.found.touched_count):
            name = self.found.touched[i]
            if needed & ~held[name].found:
                continue
            # Of a label's names that qualify, the first speaks for all.
            while names[name].is_alias and (needed & ~held[name - 1].found or not held[name - 1].found):
                name -= 1
            if not names[name].is_alias:
                letters = self.scorer.by_letters(names[name].slot)
                has_direct |= letters.is_direct
                if letters.score >= self.by_letters.floor:
                    self.by_letters.offer(letters.score, letters.order, names[name].slot)
        return has_direct

    def _choose(self, limit: int, shortlist: int) -> None:
        self.best.reset(limit, 0)
        direct = 0
        for i in range(self.by_letters.size):
            self.nominated[self.by_letters.slot(i)] = True
            direct += self._consider(self.by_letters.slot(i))
        if direct < limit and self.meaning is not None and not self.is_answered:
            slots, cosines = cython.address(self.near_slots[0]), cython.address(self.near_cosines[0])
            visible, places = self.found.visible, cython.address(self.index.places[0])
            for i in range(
                self.embeddings.vectors.nearest(self.meaning, visible, places, shortlist, slots, cosines)
            ):
                if not self.nominated[slots[i]]:
                    self._consider(slots[i])
        for i in range(self.by_letters.size):
            self.nominated[self.by_letters.slot(i)] = False
        self.best.sort()

    def _consider(self, slot: int) -> bool:
        """Offer a label to the results, and say whether it is a direct match."""
        letters = self.scorer.by_letters(slot)
        if self._may_show(slot, letters):
            score = self._score(slot, letters)
            if letters.is_certain or score >= self.cutoff:
                self.best.offer(score, letters.order, slot)
        return letters.is_direct

    def _may_show(self, slot: int, letters: LetterScore) -> bool:
        """Whether it is shown if its score allows."""
        if letters.is_certain or letters.is_forbidden or self.is_answered:
            return letters.is_certain
        if not self.is_calibrated:
            return True
        if self.scorer.has_other_number(letters.name):
            return False
        if letters.kind > Kind.PARTIAL or self.meaning is None:
            return True
        # A model calibrates its cutoff on cosines, so a shared word must not lift a label over it. A word
        # of like meaning may, since a long context thins the cosine.
        share = 1.0 if letters.kind == Kind.PARTIAL else 0.5
        return self.embeddings.vectors.cosine(slot, self.meaning) >= share * self.cutoff

    def _score(self, slot: int, letters: LetterScore) -> float:
        if letters.is_direct:
            return letters.score
        strength = letters.score
        if self.meaning is not None and not self.is_answered:
            strength = self.embeddings.vectors.cosine(slot, self.meaning)
            # A model that was fitted to the menu knows better than a word that happens to be shared.
            if letters.kind > Kind.PARTIAL or not self.embeddings.fits_menu:
                closeness = self.embeddings.closeness(
                    slot, self.meaning, cython.address(self.nearest_asked[0])
                )
                strength = self.scorer.blend(letters.score, strength, closeness)
        return self.scorer.suggestion_score(letters.name, strength)

    def _knows_every_word(self) -> bool:
        for word in self.words.split():
            if self.meaning.words.table.find(hash_word(word, len(word))) < 0:
                return False
        return len(self.words) > 0
