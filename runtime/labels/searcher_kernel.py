# mypy: no-warn-return-any
"""One search from query to hits, with the scratch that it needs. Each thread uses its own searcher."""

from __future__ import annotations

from binascii import crc32

import cython
from cython.cimports.cpython.list import PyList_GetItem
from cython.cimports.libc.math import INFINITY, exp
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.labels.accumulator_kernel import Accumulators
from cython.cimports.runtime.labels.embeddings_kernel import Embeddings
from cython.cimports.runtime.labels.features_kernel import FeatureReader
from cython.cimports.runtime.labels.inverted_kernel import InvertedIndex
from cython.cimports.runtime.labels.meaning_kernel import Meaning
from cython.cimports.runtime.labels.query_kernel import LabelQuery
from cython.cimports.runtime.labels.ranking_kernel import LabelRanking
from cython.cimports.runtime.labels.reader_kernel import QueryReader
from cython.cimports.runtime.labels.scorer_kernel import Scorer
from cython.cimports.runtime.labels.similarity_kernel import Comparer
from cython.cimports.runtime.labels.spans_kernel import Highlighter
from cython.cimports.runtime.labels.structs import MAX_TYPOS, Code, Kind

from runtime.kernels.buffers import zeros
from runtime.labels.characters import FROM_MARKS
from runtime.labels.coefficients import coefficients_of
from runtime.labels.entries_kernel import LabelEntry
from runtime.labels.hit import MATCHES, Hit, LabelExplanation
from runtime.labels.wording import without_verb

# A byte a slot, how many of those are set, and by slot what to add to popularity.
SlotView = tuple[bytearray, int, dict[int, float]]

TYPO_LIMIT: int = MAX_TYPOS  # as Python sees it
FRAGMENT = 2  # letters

# Quicker than a named tuple's own constructor, and than imported names.
new_tuple, HIT, MATCH_NAMES = tuple.__new__, Hit, MATCHES


class Searchers:
    """An engine's searchers, of which each search takes one that no other thread is using."""

    def __init__(self, index: InvertedIndex, embeddings: Embeddings, widened: dict[int, LabelEntry]) -> None:
        self.parts = index, embeddings, widened
        self.idle = []  # type: list[LabelSearcher]

    def take(self, view: SlotView, limit: int) -> LabelSearcher:
        """One that has been started. Return it to `idle`."""
        searcher = self.idle.pop() if self.idle else LabelSearcher(*self.parts)
        visible, count, boosts = view
        searcher.start(count + 1 if limit > count else limit, visible, count, boosts)
        return searcher

    def search(
        self,
        view: SlotView,
        text: str,
        offset: int,
        stop: int,
        cutoff: float | None,
        typos: int,
        chosen: list[tuple[int, int]] | None,
        ids: list[str],
        entries: list[LabelEntry],
    ) -> list[Hit]:
        """The steps of a plain search in one call, since a call from Python costs a twentieth of it."""
        searcher = self.take(view, stop)
        searcher.run(text, cutoff, typos, chosen)
        hits = searcher.hits(ids, entries, offset)
        self.idle.append(searcher)
        return hits


class LabelSearcher:
    """`start`, then either `top`, or `run` and `hits` or `explain`."""

    def __init__(self, index: InvertedIndex, embeddings: Embeddings, widened: dict[int, LabelEntry]) -> None:
        # Without a model, `embeddings` is None.
        self.index, self.query, self.widened = index, LabelQuery(), widened
        self.found = Accumulators(index, self.query)
        model, lexicon = (embeddings.model, embeddings.lexicon) if embeddings else (None, None)
        meaning = Meaning(model, lexicon) if model else None
        features = FeatureReader(self.found, Comparer(embeddings, meaning) if model else None)
        self.scorer, self.highlighter = Scorer(features, coefficients_of(model)), Highlighter(self.found)
        self.reader = QueryReader(self.scorer, meaning, lexicon)
        self.ranking = LabelRanking(self.reader, embeddings)
        self.overrule_margin = model.schema.overrule_margin if model else 0
        self.taught = model.taught if model else None
        self.boosts = zeros("d", 1)  # by slot
        self.boosted: dict[int, float] = {}

    def start(self, limit: int, visible: bytearray, visible_count: int, boosts: dict[int, float]) -> int:
        self.mask = visible  # so that it outlives the pointer to it
        self.limit, self.visible_count = limit, visible_count
        if boosts or self.boosted:
            for slot in self.boosted:
                self.boosts[slot] = 0
            self.boosts, self.boosted = reserved(self.boosts, self.index.labels.size), boosts
            for slot in boosts:
                self.boosts[slot] = boosts[slot]
        return self.found.prepare(visible, cython.address(self.boosts[0]) if boosts else cython.NULL, limit)

    def run(self, text: str, cutoff: float | None, typos: int, chosen: list[tuple[int, int]] | None) -> int:
        """:param chosen: from `choices_kernel.chosen_after`, with slots for ids."""
        may_overrule = self.overrule_margin > 0
        if may_overrule and self.taught is not None:
            may_overrule = crc32(self.reader.meaning.normalise(text)) in self.taught
        # A label that is put first needs its own match, however many others are better.
        self.reader.read(text, 0 if chosen or may_overrule else self.limit, self.visible_count, typos)
        may_overrule &= self.taught is not None or self.reader.is_well_spelt
        self.favourite = -1
        self.ranking.rank(min(self.limit, 1) if may_overrule else self.limit, cutoff, may_overrule)
        if may_overrule:
            self._overrule()
            self.ranking.rank(self.limit, cutoff, True)
        if not self.ranking.listed.size and self.limit and (rest := without_verb(self.reader.text)):
            self.reader.read(rest, 0 if chosen else self.limit, self.visible_count, typos)
            self.ranking.rank(self.limit, cutoff, False)
        if self.favourite >= 0:
            self.ranking.promote(self.favourite)
        is_exact = (
            self.ranking.listed.size and self.scorer.by_letters(self.ranking.hit(0).slot).kind >= Kind.ALIAS
        )
        for slot, beyond in chosen or ():
            is_meant = not beyond or (
                not is_exact and (beyond > 0 or self.scorer.by_letters(slot).is_certain)
            )
            if is_meant and self.found.visible[slot]:
                self.ranking.promote(slot)
        return 0

    def top(self, ids: list[str], entries: list[LabelEntry], offset: int) -> list[Hit]:
        labels, best = self.index.label(0), self.ranking.best
        best.reserve(self.limit)
        with cython.nogil:
            best.reset(self.limit, -INFINITY)
            for slot in range(self.index.labels.size):
                merit = labels[slot].popularity + (self.found.boosts[slot] if self.found.boosts else 0)
                merit -= 1e-9 * max(0, labels[slot].rarity)
                if merit >= best.floor and self.found.visible[slot]:
                    best.offer(merit, self.index.places[slot], slot)
            best.sort()
        hits = []
        for i in range(offset, best.size):
            hits.append(
                Hit(ids[best.slot(i)], entries[best.slot(i)][0], 1 / (1 + exp(-best.scores[i])), "top", ())
            )
        return hits

    def hits(self, ids: list[str], entries: list[LabelEntry], offset: int) -> list[Hit]:
        hits, stop = [], min(self.ranking.listed.size, self.limit)
        for place in range(offset, stop):
            prefetch(PyList_GetItem(ids, self.ranking.hit(place).slot))
            prefetch(PyList_GetItem(entries, self.ranking.hit(place).slot))
        for place in range(offset, stop):
            hit = self.ranking.hit(place)
            letters, entry = self.scorer.by_letters(hit.slot), entries[hit.slot]
            spans = () if hit.alias else self.highlighter.spans(letters.name, entry[0])
            alias = self.widened.get(hit.slot, entry)[1][hit.alias - 1] if hit.alias else None
            match = MATCH_NAMES[Kind.MEANING if hit.slot == self.favourite else letters.kind]
            hits.append(new_tuple(HIT, (ids[hit.slot], entry[0], min(hit.score, 1.0), match, spans, alias)))
        return hits

    def explain(self, slot: int, entry: LabelEntry) -> LabelExplanation:
        """After a run with room for every label."""
        letters, query, ranking = self.scorer.by_letters(slot), self.query, self.ranking
        held, words, entry = self.found.of(letters.name), [], self.widened.get(slot, entry)
        for word in range(query.word_count):
            codes = query.codes[query.starts[word] : query.starts[word + 1]]
            place = (
                "context"
                if held.in_context >> word & 1
                else "label, roughly"
                if held.rough >> word & 1
                else "label"
            )
            folded = "".join([chr(code & Code.CHARACTER) for code in codes]).translate(FROM_MARKS)
            words.append((folded, place if held.found >> word & 1 else "nowhere"))
        if ranking.meaning is not None and not ranking.uses_meaning:
            ranking.uses_meaning = True
            self.reader.embed()
        has_meaning = ranking.uses_meaning and ranking.meaning.vector.step > 0 and not ranking.is_answered
        is_match = slot == self.favourite or (not letters.is_forbidden and (held.found != 0 or has_meaning))
        outcome, is_shown = ranking.outcome(slot, letters), False
        for i in range(ranking.listed.size):
            if ranking.hit(i).slot == slot:
                outcome.score, is_shown = ranking.hit(i).score, True
        text = (entry[0], *entry[1])[outcome.alias]
        return LabelExplanation(
            score=min(outcome.score, 1.0) if is_match else 0.0,
            match=MATCHES[Kind.MEANING if slot == self.favourite else letters.kind] if is_match else None,
            text=text,
            spans=self.highlighter.spans(letters.name, text),
            words=tuple(words),
            cosine=ranking.cosine(slot) if ranking.uses_meaning else None,
            cutoff=ranking.default_cutoff() if ranking.is_calibrated else ranking.cutoff,
            shown=is_shown,
            features=self._features(slot),
        )

    def measure(self) -> tuple[int, dict[int, dict[str, float]]]:
        """The query's length, as its cutoff counts it, and the features of each nominee, by slot."""
        slots = [self.ranking.nominee(i) for i in range(self.ranking.nominees.size)]
        words = self.ranking.meaning.length() if self.ranking.uses_meaning else self.query.word_count
        return words, {slot: self._features(slot) for slot in slots}

    def matches(self) -> list[dict[str, int]]:
        """Each name's accumulator, which the tests hold to a naive reading of the name."""
        return [self.found.of(name)[0] for name in range(self.index.names.size)]

    def _features(self, slot: int) -> dict[str, float]:
        letters = self.scorer.by_letters(slot)
        if letters.is_direct or letters.is_forbidden:
            return {}
        self.ranking.outcome(slot, letters)
        features: dict[str, float] = cython.cast(object, self.ranking.letter_features)
        if self.ranking.uses_meaning and not self.ranking.is_answered:
            features |= cython.cast(object, self.ranking.meaning_features)
        return features

    def _overrule(self) -> int:
        """A model of this menu knows its users, so its clear favourite leads, unless a match is exact."""
        ranking, last = self.ranking, self.query.word_count - 1
        if not ranking.listed.size:
            return 0
        first = self.scorer.by_letters(ranking.hit(0).slot)
        # "me" and "zoom to" are on their way to a label, although the model knows those words.
        is_typing = last >= 0 and self.query.is_open and self.query.word_length(last) <= FRAGMENT
        is_typing = is_typing and not self.query.codes[self.query.starts[last]] & Code.UNSPACED
        if first.kind >= Kind.ALIAS or (is_typing and first.kind >= Kind.PREFIX):
            return 0
        needed = max(
            -1.0 if first.is_direct else ranking.cutoff,
            ranking.cosine(ranking.hit(0).slot) + self.overrule_margin,
        )
        for i in range(ranking.nominees.size):
            if ranking.cosine(ranking.nominee(i)) > needed:
                self.favourite, needed = ranking.nominee(i), ranking.cosine(ranking.nominee(i))
        return 0
