# mypy: disable-error-code="attr-defined"
"""One search from query to hits, with the scratch that it needs. Each thread uses its own searcher."""

import cython
from cython.cimports.runtime.encoder.features_kernel import hash_word
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.labels.judge_kernel import Judge
from cython.cimports.runtime.labels.layout import BY_SOME_WORDS, CHARACTER, Account, Label, Name, Verdict
from cython.cimports.runtime.labels.meanings_kernel import Meanings
from cython.cimports.runtime.labels.names_kernel import Names
from cython.cimports.runtime.labels.pile_kernel import Pile
from cython.cimports.runtime.labels.query_kernel import Query
from cython.cimports.runtime.labels.spans_kernel import matched_spans
from cython.cimports.runtime.labels.tally_kernel import Tally

from runtime import text as model_text
from runtime.labels import hit
from runtime.labels.entries_kernel import Entry

# Words and signs each nominate this many labels, or thrice the limit, for a full score.
SHORTLIST = cython.declare(cython.int, 32)

MATCHES = cython.declare(tuple, hit.MATCHES)
Hit = cython.declare(object, hit.Hit)
new_tuple = cython.declare(object, tuple.__new__)  # quicker than a named tuple's own constructor
normalise = cython.declare(object, model_text.normalise)


@cython.final
@cython.cclass
class Searcher:
    names: Names
    query: Query
    tally: Tally
    judge: Judge
    meanings: Meanings  # None without a model, like the next
    meaning: TextVector
    by_letters: TopK
    best: TopK
    near_slots: Pile
    near_cosines: Pile
    marks: Pile
    nominated: Pile  # a byte for each slot
    visible: cython.p_uchar
    cutoff: cython.double
    is_calibrated: cython.bint  # the cutoff is the default one, not the caller's
    words: bytes  # the query, as the model reads it
    is_answered: cython.bint  # by its letters, so that nothing is suggested

    def __init__(self, names: Names, meanings: Meanings | None) -> None:
        self.names, self.meanings, self.query = names, meanings, Query()
        self.tally = Tally(names, self.query)
        self.judge = Judge(names, self.query, self.tally)
        self.meaning = None if meanings is None else TextVector(self.meanings.words.table)
        self.by_letters, self.best = TopK(), TopK()
        self.near_slots, self.near_cosines = Pile(4), Pile(4)
        self.marks, self.nominated = Pile(1), Pile(1)

    def run(
        self,
        text: str,
        limit: cython.int,
        visible: bytearray,
        visible_count: cython.int,
        cutoff: cython.double,
        is_calibrated: cython.bint,
        typos: cython.int,
    ) -> None:
        """Rank the slots whose byte in `visible` is set. `hits` and `explain` then read the outcome."""
        self.visible, self.cutoff, self.is_calibrated = visible, cutoff, is_calibrated
        shortlist: cython.int = min(max(SHORTLIST, 3 * limit), visible_count)
        self.by_letters.reserve(shortlist)
        self.best.reserve(limit)
        self.tally.leaders.reserve(limit)
        self.nominated.push(self.names.labels.size - self.nominated.size)
        self.query.read(text)
        self.words = b"" if self.meaning is None else normalise(text)
        is_well_spelt: cython.bint = self._knows_every_word()
        letters: cython.p_uchar = self.words
        size: cython.Py_ssize_t = len(self.words)
        with cython.nogil:
            self.tally.count(self.visible, limit, typos)
            self.judge.prepare(visible_count, is_well_spelt)
            is_full: cython.bint = self.tally.complete >= limit
            # An unfinished or misspelt query that has found its label means nothing else.
            self.is_answered = (
                is_full or (is_calibrated and not is_well_spelt)
            ) and self._nominate_by_letters(limit if is_full else shortlist, self.query.all_words)
            if not self.is_answered:
                self._nominate_by_letters(shortlist, 0)
                if self.meaning is not None:
                    self.meaning.embed(letters, size, True)
            self._choose(limit, shortlist)

    def hits(self, ids: list[str], entries: list[Entry]) -> list[hit.Hit]:
        hits = []
        i: cython.Py_ssize_t
        for i in range(self.best.size):
            slot: cython.int = self.best.slot(i)
            verdict: Verdict = self.judge.verdict(slot)
            spans = (
                ()
                if self._alias_number(slot, verdict.name)
                else matched_spans(self.tally, verdict.name, self.marks)
            )
            fields = ids[slot], entries[slot][0], self.best.scores[i], MATCHES[verdict.kind], spans
            hits.append(new_tuple(Hit, fields))
        return hits

    def explain(self, slot: cython.int, entry: Entry) -> hit.Explanation:
        """After a run with room for every label."""
        verdict: Verdict = self.judge.verdict(slot)
        account: Account = cython.cast(cython.pointer[Account], self.tally.accounts.data)[verdict.name]
        codes: cython.p_uint = cython.cast(cython.p_uint, self.query.codes.data)
        words = []
        word: cython.int
        for word in range(self.query.word_count):
            letters = [
                chr(codes[i] & CHARACTER) for i in range(self.query.starts[word], self.query.starts[word + 1])
            ]
            place = "label, roughly" if account.rough >> word & 1 else "label"
            place = "context" if account.in_context >> word & 1 else place
            words.append(("".join(letters), place if account.found >> word & 1 else "nowhere"))
        cosine = None
        if self.meaning is not None:
            self.meaning.read(self.words, True)
            cosine = self.meanings.vectors.cosine(slot, self.meaning)
        has_meaning = cosine is not None and self.meaning.step > 0 and not self.is_answered
        is_match = not verdict.is_forbidden and (account.found != 0 or has_meaning)
        score = self._score(slot, cython.address(verdict)) if is_match else 0.0
        return hit.Explanation(
            score=score,
            match=MATCHES[verdict.kind] if is_match else None,
            text=(entry[0], *entry[1])[self._alias_number(slot, verdict.name)],
            spans=matched_spans(self.tally, verdict.name, self.marks),
            words=tuple(words),
            cosine=cosine,
            cutoff=self.cutoff,
            shown=bool(
                is_match
                and self._may_show(slot, cython.address(verdict))
                and (verdict.is_certain or score >= self.cutoff)
            ),
        )

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _nominate_by_letters(self, count: cython.int, needed: cython.uint) -> cython.bint:
        """Choose among the labels that have the `needed` words, and say whether any is a direct match."""
        has_direct: cython.bint = False
        records: cython.pointer[Name] = cython.cast(cython.pointer[Name], self.names.records.data)
        accounts: cython.pointer[Account] = cython.cast(cython.pointer[Account], self.tally.accounts.data)
        self.by_letters.reset(count, 0)
        i: cython.Py_ssize_t
        for i in range(self.tally.touched.size):
            name: cython.int = cython.cast(cython.p_int, self.tally.touched.data)[i]
            if needed & ~accounts[name].found:
                continue
            slot: cython.int = records[name].slot
            # Of a label's names that qualify, the first speaks for all.
            while records[name].is_alias and (
                needed & ~accounts[name - 1].found or not accounts[name - 1].found
            ):
                name -= 1
            if not records[name].is_alias:
                verdict: Verdict = self.judge.verdict(slot)
                has_direct |= verdict.is_direct
                if verdict.score >= self.by_letters.floor:
                    self.by_letters.offer(verdict.score, verdict.order, slot)
        return has_direct

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _choose(self, limit: cython.int, shortlist: cython.int) -> cython.int:
        nominated: cython.p_char = self.nominated.data
        self.best.reset(limit, 0)
        direct: cython.int = 0
        i: cython.Py_ssize_t
        for i in range(self.by_letters.size):
            nominated[self.by_letters.slot(i)] = True
            direct += self._consider(self.by_letters.slot(i))
        if direct < limit and self.meaning is not None and not self.is_answered:
            slots: cython.p_int = cython.cast(cython.p_int, self.near_slots.room(2 * shortlist))
            cosines: cython.p_float = cython.cast(cython.p_float, self.near_cosines.room(2 * shortlist))
            places: cython.p_int = cython.cast(cython.p_int, self.names.places.data)
            for i in range(
                self.meanings.vectors.nearest(self.meaning, self.visible, places, shortlist, slots, cosines)
            ):
                if not nominated[slots[i]]:
                    self._consider(slots[i])
        for i in range(self.by_letters.size):
            nominated[self.by_letters.slot(i)] = False
        self.best.sort()
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _consider(self, slot: cython.int) -> cython.bint:
        """Offer a label to the results, and say whether it is a direct match."""
        verdict: Verdict = self.judge.verdict(slot)
        if self._may_show(slot, cython.address(verdict)):
            score: cython.double = self._score(slot, cython.address(verdict))
            if verdict.is_certain or score >= self.cutoff:
                self.best.offer(score, verdict.order, slot)
        return verdict.is_direct

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _may_show(self, slot: cython.int, verdict: cython.pointer[Verdict]) -> cython.bint:
        """Whether it is shown if its score allows."""
        if verdict.is_certain or verdict.is_forbidden or self.is_answered:
            return verdict.is_certain
        if not self.is_calibrated:
            return True
        if self.judge.has_other_number(verdict.name):
            return False
        if verdict.kind > BY_SOME_WORDS or self.meaning is None:
            return True
        # A model calibrates its cutoff on cosines, so a shared word must not lift a label over it. A word
        # of like meaning may, since a long context thins the cosine.
        share: cython.double = 1 if verdict.kind == BY_SOME_WORDS else 0.5
        return self.meanings.vectors.cosine(slot, self.meaning) >= share * self.cutoff

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _score(self, slot: cython.int, verdict: cython.pointer[Verdict]) -> cython.double:
        if verdict.is_direct:
            return verdict.score
        strength: cython.double = verdict.score
        if self.meaning is not None and not self.is_answered:
            strength = self.meanings.vectors.cosine(slot, self.meaning)
            # A model that was fitted to the menu knows better than a word that happens to be shared.
            if verdict.kind > BY_SOME_WORDS or not self.meanings.fits_menu:
                strength = self.judge.blend(verdict, strength, self.meanings.closeness(slot, self.meaning))
        return self.judge.suggestion_score(verdict.name, strength)

    @cython.cfunc
    @cython.exceptval(-1, check=False)
    def _knows_every_word(self) -> cython.int:
        word: bytes
        for word in self.words.split():
            if self.meaning.words.table.find(hash_word(word, len(word))) < 0:
                return False
        return len(self.words) > 0

    @cython.cfunc
    @cython.exceptval(check=False)
    def _alias_number(self, slot: cython.int, name: cython.int) -> cython.int:
        """0 for the label itself."""
        return name - cython.cast(cython.pointer[Label], self.names.labels.data)[slot].name
