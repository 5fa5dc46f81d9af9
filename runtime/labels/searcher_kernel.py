# mypy: no-warn-return-any
"""One search from query to hits, with the scratch that it needs. Each thread uses its own searcher."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.runtime.kernels.growth_kernel import Records, reserved
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.embeddings_kernel import Embeddings
from cython.cimports.runtime.labels.features_kernel import FeatureReader
from cython.cimports.runtime.labels.inverted_kernel import InvertedIndex
from cython.cimports.runtime.labels.matcher_kernel import Matcher
from cython.cimports.runtime.labels.meaning_kernel import Meaning
from cython.cimports.runtime.labels.query_kernel import LabelQuery
from cython.cimports.runtime.labels.scorer_kernel import Scorer, bounded
from cython.cimports.runtime.labels.similarity_kernel import Comparer
from cython.cimports.runtime.labels.spans_kernel import Highlighter
from cython.cimports.runtime.labels.structs import MAX_TYPOS, Code, Kind, LetterScore, Outcome

from runtime.kernels.buffers import zeros
from runtime.labels.coefficients import coefficients_of
from runtime.labels.entries_kernel import LabelEntry
from runtime.labels.hit import MATCHES, Hit, LabelExplanation
from runtime.labels.spellings import MAY_BE_RESPELT, retypings

SHORTLIST = 32  # letters and meaning each nominate this many labels, or thrice the limit, for a full score
MAX_ROWS_EACH = 8  # aliases lengthen the shortlist up to this many times
CUTOFF_WITHOUT_MODEL = 0.5
SMALL_MENU = 10  # the calibrated cutoff falls with the number of labels, but not below the one for this many
TYPO_LIMIT: int = MAX_TYPOS  # as Python sees it
FRAGMENT = 2  # letters
SURE_RETYPING = 5  # fewer keys of a real foreign word may spell something by chance
FOREIGN_QUERY = 3.0  # the log odds that a query is not English, if it is no English word and finds no label

RARE_SHARE = 0.4  # of a query's letters that a rare word must be to show a label, without a model
SHARED = 0.42  # with one, the share of the query's meaning that the label must have word for word
TRANSLATED_MARGIN = 0.03  # on the cutoff of a translated query, whose several readings meet more by chance

new_tuple = tuple.__new__  # quicker than a named tuple's own constructor


class LabelSearcher:
    """`start`, then either `top`, or `run` and `hits` or `explain`.

    `is_calibrated`: the cutoff is the default one. `is_answered`: by letters, so nothing is suggested.
    `cuts_cosines`: the model's cutoff was calibrated on cosines, which must then reach it too.
    """

    def __init__(self, index: InvertedIndex, embeddings: Embeddings) -> None:
        # Without a model, `embeddings` and `meaning` are None.
        self.index, self.embeddings, self.query = index, embeddings, LabelQuery()
        self.meaning: Meaning = None
        self.comparer: Comparer = None
        self.found = Accumulators(index, self.query)
        self.matcher, self.highlighter = Matcher(self.found), Highlighter(self.found)
        self.by_letters, self.best, self.nominees = TopK(), TopK(), Records(4)
        self.near_rows, self.near_cosines, self.visible_rows = Records(4), Records(4), Records(1)
        self.is_nominated, self.aliases, self.boosts = zeros("B", 1), zeros("i", 1), zeros("d", 1)  # by slot
        self.boosted: dict[int, float] = {}
        model = None if embeddings is None else self.embeddings.model
        if model is not None:
            self.meaning = Meaning(model, self.embeddings.translate)
            self.comparer, self.cuts_cosines = (
                Comparer(embeddings, self.meaning),
                not model.schema.short_cutoffs,
            )
            self.fits_menu, self.overrule_margin = model.schema.fits_menu, model.schema.overrule_margin
        self.features = FeatureReader(self.found, self.comparer)
        self.scorer = Scorer(self.features, coefficients_of(model))

    def start(self, limit: int, visible: bytearray, visible_count: int, boosts: dict[int, float]) -> int:
        """`visible` has a byte a slot. `boosts` adds to popularity, by slot."""
        self.mask = visible  # so that it outlives the pointer to it
        self.limit, self.visible_count, size = limit, visible_count, self.index.labels.size
        self.is_nominated, self.aliases = reserved(self.is_nominated, size), reserved(self.aliases, size)
        for slot in self.boosted:
            self.boosts[slot] = 0
        self.boosts, self.boosted = reserved(self.boosts, size if boosts else 1), boosts
        for slot in boosts:
            self.boosts[slot] = boosts[slot]
        self.found.prepare(visible, cython.address(self.boosts[0]) if boosts else cython.NULL, limit)
        return self.best.reserve(limit)

    def run(self, text: str, cutoff: float | None, typos: int) -> int:
        shortlist = min(max(SHORTLIST, 3 * self.limit), self.visible_count)
        self.by_letters.reserve(shortlist)
        self._match_exactly(text)
        self.text, self.is_analysed, is_well_spelt = text, False, False
        if self.meaning is not None and (self.found.complete < self.limit or self.overrule_margin):
            is_well_spelt = self.query.find_real_words(self.embeddings.words.table)
            if self.overrule_margin or not text.isascii():
                self._analyse(is_well_spelt)
                is_well_spelt = self.meaning.is_well_spelt()
        if not self.found.has_clean_match and self._retype(text):
            is_well_spelt, cutoff = False, None
        is_full, may_overrule = self.found.complete >= self.limit, is_well_spelt and self.overrule_margin > 0
        self.is_calibrated, self.favourite = cutoff is None, -1
        with cython.nogil:
            if not is_full:
                self.matcher.match_fuzzy(typos, typos == MAX_TYPOS)
            self.features.prepare(self.visible_count)
            # An unfinished or misspelt query that has found its label means nothing else.
            self.is_answered = is_full or (self.is_calibrated and not is_well_spelt)
            if self.is_answered:
                self.is_answered = self._nominate_by_letters(
                    self.limit if is_full else shortlist, self.query.all_words
                )
            if not self.is_answered:
                self._nominate_by_letters(shortlist, 0)
        uses_meaning = self.meaning is not None and (may_overrule or not self.is_answered)
        if uses_meaning:
            self._analyse(is_well_spelt)
        self.cutoff = (
            cutoff if cutoff is not None else self._default_cutoff() if uses_meaning else CUTOFF_WITHOUT_MODEL
        )
        with cython.nogil:
            self.nominees.size = 0
            for i in range(self.by_letters.size):
                self._nominate(self.by_letters.slot(i))
            if uses_meaning:
                self.meaning.embed_query()
                self._nominate_by_meaning(shortlist)
            self._choose()
            if may_overrule:
                self._overrule()
            elif uses_meaning and self.meaning.polarity is not None:
                self._prefer_undoing()
        return 0

    def top(self, ids: list[str], entries: list[LabelEntry]) -> list[Hit]:
        labels = self.index.label(0)
        with cython.nogil:
            self.best.reset(self.limit, -INFINITY)
            for slot in range(self.index.labels.size):
                merit = labels[slot].popularity + (self.found.boosts[slot] if self.found.boosts else 0)
                merit -= 1e-9 * max(0, labels[slot].rarity)
                if merit >= self.best.floor and self.found.visible[slot]:
                    self.best.offer(merit, self.index.places[slot], slot)
            self.best.sort()
        hits = []
        for i in range(self.best.size):
            slot = self.best.slot(i)
            hits.append(Hit(ids[slot], entries[slot][0], 1 / (1 + exp(-self.best.scores[i])), "top", ()))
        return hits

    def hits(self, ids: list[str], entries: list[LabelEntry]) -> list[Hit]:
        hits = []
        for i in range(self.best.size):
            slot, score = self.best.slot(i), min(self.best.scores[i], 1.0)
            letters, entry, alias = self.scorer.by_letters(slot), entries[slot], self.aliases[slot]
            spans = () if alias else self.highlighter.spans(letters.name, entry[0])
            kind = Kind.MEANING if slot == self.favourite else letters.kind
            hits.append(
                new_tuple(
                    Hit,
                    (
                        ids[slot],
                        entry[0],
                        score,
                        MATCHES[kind],
                        spans,
                        entry[1][alias - 1] if alias else None,
                    ),
                )
            )
        return hits

    def explain(self, slot: int, entry: LabelEntry) -> LabelExplanation:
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
            self._analyse(False)
            self.meaning.embed_query()
            cosine = self._cosine(slot)
        has_meaning = cosine is not None and self.meaning.vector.step > 0 and not self.is_answered
        is_match = slot == self.favourite or (not letters.is_forbidden and (held.found != 0 or has_meaning))
        outcome = self._outcome(slot, letters)
        if slot == self.favourite:
            outcome.score, outcome.is_shown, letters.kind = self.best.scores[0], True, Kind.MEANING
        text = (entry[0], *entry[1])[outcome.alias]
        return LabelExplanation(
            score=min(outcome.score, 1.0) if is_match else 0.0,
            match=MATCHES[letters.kind] if is_match else None,
            text=text,
            spans=self.highlighter.spans(letters.name, text),
            words=tuple(words),
            cosine=cosine,
            cutoff=self._default_cutoff() if self.is_calibrated and self.meaning is not None else self.cutoff,
            shown=bool(is_match and outcome.is_shown),
            features=self.measure(slot),
        )

    def measure(self, slot: int) -> dict[str, float]:
        """The features that a suggestion was scored by. A direct match has none."""
        letters = self.scorer.by_letters(slot)
        if letters.is_direct or letters.is_forbidden:
            return {}
        self._outcome(slot, letters)
        features: dict[str, float] = cython.cast(object, self.letter_features)
        if self.meaning is not None and not self.is_answered:
            features |= cython.cast(object, self.meaning_features)
        return features

    def scored(self) -> list[int]:
        return [cython.cast("int*", self.nominees.data)[i] for i in range(self.nominees.size)]

    def matches(self) -> list[dict[str, int]]:
        """Each name's accumulator, which the tests hold to a naive reading of the name."""
        return [self.found.of(name)[0] for name in range(self.index.names.size)]

    def _match_exactly(self, text: str) -> int:
        self.query.read(text)
        with cython.nogil:
            self.matcher.match_exact(self.limit, self.visible_count)
        return 0

    def _analyse(self, is_well_spelt: bool) -> int:
        if not self.is_analysed:
            self.meaning.analyse(self.text, 0 if is_well_spelt else FOREIGN_QUERY)
            self.is_analysed = True
        return 0

    def _retype(self, text: str) -> bool:
        """Match what the query may stand for instead, such as the same keys under another layout."""
        real_words, is_foreign_word = self.query.real_words, self.is_analysed and self.meaning.is_understood
        with_layouts = not text.isascii() or (
            self.index.has_other_layout and real_words != self.query.all_words
        )
        others = retypings(text, with_layouts) if with_layouts or MAY_BE_RESPELT(text) else None
        if not others:
            return False
        for other in others:
            if not (is_foreign_word and other.isascii() and len(other) < SURE_RETYPING):
                self._match_exactly(other)
                if self.found.has_clean_match:
                    return True
        self._match_exactly(text)
        self.query.real_words = real_words
        return False

    def _default_cutoff(self) -> float:
        cutoff = self.embeddings.model.cutoff(max(self.visible_count, SMALL_MENU), self.meaning.length())
        return cutoff + (TRANSLATED_MARGIN if self.meaning.is_translated else 0)

    def _nominate_by_letters(self, count: int, needed: int) -> bool:
        """Choose among the labels that have the `needed` words, and say whether any surely matches."""
        names, held, has_direct = self.index.name(0), self.found.of(0), False
        self.by_letters.reset(count, 0)
        for i in range(self.found.touched_count):
            name = self.found.touched[i]
            if needed & ~held[name].found:
                continue
            # Of a label's names that qualify, the first speaks for all.
            while names[name].is_other and (needed & ~held[name - 1].found or not held[name - 1].found):
                name -= 1
            if not names[name].is_other:
                slot = names[name].slot
                letters = self.scorer.by_letters(slot)
                has_direct |= letters.is_direct or (letters.is_certain and letters.kind == Kind.INFIX)
                if letters.score >= self.by_letters.floor:
                    self.by_letters.offer(letters.score, letters.order, slot)
        return has_direct

    def _nominate_by_meaning(self, count: int) -> int:
        visible, size = self.found.visible, self.embeddings.rows.size
        if size > self.embeddings.size and count:
            rows, mask, seen = (
                self.embeddings.row(0),
                cython.cast("unsigned char*", self.visible_rows.room(size)),
                0,
            )
            for row in range(size):
                mask[row] = visible[rows[row].slot]
                seen += mask[row]
            each = (seen + self.visible_count - 1) // self.visible_count
            visible, count = (
                mask,
                seen if count == self.visible_count else min(seen, count * min(each, MAX_ROWS_EACH)),
            )
        near, cosines = (
            cython.cast("int*", self.near_rows.room(2 * count)),
            cython.cast("float*", self.near_cosines.room(2 * count)),
        )
        places = cython.address(self.embeddings.places[0])
        for i in range(
            self.embeddings.vectors.nearest(self.meaning.vector, visible, places, count, near, cosines)
        ):
            self._nominate(self.embeddings.row(near[i]).slot)
        return 0

    def _nominate(self, slot: int) -> int:
        if not self.is_nominated[slot]:
            cython.cast("int*", self.nominees.push(1))[0], self.is_nominated[slot] = slot, True
        return 0

    def _choose(self) -> None:
        self.best.reset(self.limit, 0)
        for i in range(self.nominees.size):
            slot = cython.cast("int*", self.nominees.data)[i]
            letters = self.scorer.by_letters(slot)
            outcome = self._outcome(slot, letters)
            self.is_nominated[slot], self.aliases[slot] = False, outcome.alias
            if slot == self.favourite:
                self.best.offer(self.favourite_score, -1, slot)
            elif outcome.is_shown:
                self.best.offer(outcome.score, letters.order, slot)
        self.best.sort()

    def _overrule(self) -> None:
        """A model of this menu knows its users, so its clear favourite leads, unless a match is exact."""
        if not self.best.size:
            return
        first = self.scorer.by_letters(self.best.slot(0))
        last = self.query.word_count - 1
        # "me" and "zoom to" are on their way to a label, although the model knows those words.
        is_typing = last >= 0 and self.query.is_open and self.query.word_length(last) <= FRAGMENT
        is_typing = is_typing and not self.query.codes[self.query.starts[last]] & Code.UNSPACED
        if first.kind >= Kind.ALIAS or (is_typing and first.kind >= Kind.PREFIX):
            return
        needed = max(
            -1.0 if first.is_direct else self.cutoff, self._cosine(self.best.slot(0)) + self.overrule_margin
        )
        for i in range(self.nominees.size):
            slot = cython.cast("int*", self.nominees.data)[i]
            if self._cosine(slot) > needed:
                self.favourite, self.favourite_score, needed = slot, self.best.scores[0], self._cosine(slot)
        if self.favourite >= 0:
            self._choose()

    def _prefer_undoing(self) -> None:
        """`mute off` is on the side of Mute, as both its words are. If the menu has Unmute, it means that."""
        if not self.best.size or self.scorer.by_letters(self.best.slot(0)).is_direct:
            return
        leader = self.embeddings.first_rows[self.best.slot(0)]
        for i in range(self.nominees.size if self.comparer.is_negated(leader) else 0):
            slot = cython.cast("int*", self.nominees.data)[i]
            if self.comparer.undoes(self.embeddings.first_rows[slot], leader):
                self.favourite, self.favourite_score = slot, self.best.scores[0]
                self._choose()
                return

    def _cosine(self, slot: int) -> float:
        """That of the label's nearest name."""
        best = -1.0
        for row in range(self.embeddings.first_rows[slot], self.embeddings.first_rows[slot + 1]):
            best = max(best, self.embeddings.vectors.cosine(row, self.meaning.vector))
        return best

    def _outcome(self, slot: int, letters: LetterScore) -> Outcome:
        outcome = Outcome(letters.score, self.index.name(letters.name).alias, letters.is_direct)
        if letters.is_direct or letters.is_forbidden:
            return outcome
        held = self.found.of(letters.name)
        self.letter_features = self.features.of_letters(cython.address(letters))
        rare, features = (
            held.found & self.features.rare_words & ~held.in_context,
            cython.address(self.letter_features),
        )
        is_evident, is_near = (
            self.meaning is None and self.features.share(rare & ~held.rough) >= RARE_SHARE,
            True,
        )
        if self.meaning is not None and not self.is_answered:
            first, best = self.embeddings.first_rows[slot], -INFINITY
            for row in range(first, self.embeddings.first_rows[slot + 1]):
                meaning = self.features.of_meaning(row, features)
                total = meaning.cosine
                # A model that was fitted to the menu knows better than a word that happens to be shared.
                if letters.kind > Kind.PARTIAL or not self.fits_menu:
                    total = self.scorer.by_meaning(features, cython.address(meaning))
                if total > best:
                    best, self.meaning_features = total, meaning
                    outcome.alias = row - first if letters.kind == Kind.MEANING else outcome.alias
            outcome.score, meaning = bounded(best), self.meaning_features
            is_evident = rare != 0 and meaning.shared >= SHARED and not self.fits_menu
            is_near = meaning.cosine >= self.cutoff or letters.kind > Kind.PARTIAL or not self.cuts_cosines
            if meaning.is_reverse:
                letters.is_certain = is_evident = is_near = False
        if letters.is_certain or self.is_answered:
            outcome.is_shown = letters.is_certain
        elif not self.is_calibrated:
            outcome.is_shown = outcome.score >= self.cutoff
        else:
            outcome.is_shown = (
                (outcome.score >= self.cutoff and is_near) or is_evident
            ) and not features.other_number
        return outcome
