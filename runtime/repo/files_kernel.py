# mypy: no-warn-return-any
"""The likeliest files for a query, and their features, in the order of `ranker.FILE_FEATURES`."""

from __future__ import annotations

from collections.abc import MutableSequence

import cython
from cython.cimports.libc.math import INFINITY, log, sqrt
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.hints.keywords_kernel import KeywordEngine
from cython.cimports.runtime.hints.ranking_kernel import RankerEngine
from cython.cimports.runtime.hints.retrieval_kernel import Retrieval
from cython.cimports.runtime.hints.structs import FEATURE_COUNT
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.top_kernel import TopK

from runtime.hints.ranker import FILE_FEATURES
from runtime.kernels.buffers import Pointer, zeros

CARDS = 2  # A file's first slots: one for its name and folders, and one for the names that it declares.
CANDIDATES = 50
MAX_POSITION = 64
SCRAP_WORDS = 8
OTHER_LINES = 1 / 3  # the weight of a word that is not in the query's subject
MAX_ASIDE_PASSAGES = 10_000  # In more passages, such a word costs much and says little.
K1, B = 2.0, 0.75
# A file with none of the best passages needs this share of the best file's BM25.
WEAK_SHARE = 0.1

WIDTH = len(FILE_FEATURES)
# The features before this one are signals, which are computed for every file.
SIGNALS = BEST_COSINE = FILE_FEATURES.index("best_cosine")
BM25, HITS = map(FILE_FEATURES.index, ["bm25", "hits"])
NAME_EARLY, NAME_WHOLE = map(FILE_FEATURES.index, ["name_early", "name_whole"])
SIZE, MENTIONED, KIND, PASSAGE = map(FILE_FEATURES.index, ["size", "mentioned", "source", "passage.bm25"])


class FileScorer:
    """File `i` has the slots from `starts[i]` in `passages`, and slot `i` in `tokens`."""

    def __init__(self, passages: RankerEngine, tokens: KeywordEngine) -> None:
        self.passages, self.tokens, self.count = passages, tokens, 0
        self.documents = self.passages.documents
        self.starts, self.file_of, self.kinds = zeros("i", 1), zeros("i"), zeros("B", 1)
        self.best_hit, self.holders, self.repeats = zeros("i"), zeros("i"), zeros("i")
        self.signals, self.rows = zeros("f", 1), zeros("f", 1)
        self.top, self.shortlist = TopK(), TopK()
        self.top.reserve(CANDIDATES)

    def add(self, passages: int, kind: int) -> int:
        start, slots, self.count = self.starts[self.count], CARDS + passages, self.count + 1
        self.starts, self.kinds = reserved(self.starts, self.count + 1), reserved(self.kinds, self.count)
        self.file_of = reserved(self.file_of, start + slots)
        self.starts[self.count], self.kinds[self.count - 1] = start + slots, kind
        for slot in range(start, start + slots):
            self.file_of[slot] = self.count - 1
        return 0

    def index_tokens(self, tokens: list[bytes], places: MutableSequence[int]) -> None:
        """Each new file's tokens, joined by single spaces."""
        self.tokens.texts.append(tokens)
        self.tokens.append([], places, None)

    def discard(self, file: int) -> None:
        self.kinds[file] = 0

    def slot_count(self) -> int:
        return self.starts[self.count]

    def slots(self, file: int) -> range:
        return range(self.starts[file], self.starts[file + 1])

    def locate(self, slot: int) -> tuple[int, int]:
        """A passage's file, and its number there."""
        return self.file_of[slot], slot - self.starts[self.file_of[slot]] - CARDS

    def file_kinds(self) -> bytes:
        """Each file's kind, or 0 if it is removed."""
        return bytes(memoryview(self.kinds)[: self.count])

    def passage_mask(self, allowed: bytes) -> bytearray:
        mask = bytearray(self.starts[self.count] + 1)
        for file in range(self.count):
            if allowed[file]:
                start = self.starts[file] + CARDS
                memset(cython.cast(cython.p_char, mask) + start, 1, self.starts[file + 1] - start)
        return mask

    def count_with(self, token: bytes) -> int:
        term = self.tokens.texts.vocabulary.get(token)
        return self.tokens.postings.terms[term].documents if term >= 0 else 0

    def files_with(self, token: bytes) -> list[int]:
        term, postings = self.tokens.texts.vocabulary.get(token), self.tokens.postings
        if term < 0:
            return []
        start = postings.terms[term].start
        return list(postings.slots[start : start + postings.terms[term].size])

    def rank(
        self,
        text: str,
        subject: str,
        hits: list[int],
        credits: list[tuple[bytes, int, float]],
        standing: bytes,
        coefficients: Pointer[float],
    ) -> list[tuple[float, int, int]]:
        """The score, file and best passage's number of each candidate. `features` then has their rows.

        :param hits: the slots of the best passages for `text`, best first.
        :param credits: tokens, each with the signal that it gives a file that holds it, and a weight.
        :param standing: for each file, the kind that it counts as, or 0 to leave it out.
        """
        self.signals = reserved(self.signals, self.count * SIGNALS)
        self.best_hit = reserved(self.best_hit, self.count)
        self.holders, self.repeats = reserved(self.holders, self.count), reserved(self.repeats, self.count)
        memset(cython.address(self.signals[0]), 0, self.count * SIGNALS * cython.sizeof(cython.float))
        for rank, slot in enumerate(hits):
            if not self.signals[self.file_of[slot] * SIGNALS + HITS]:
                self.best_hit[self.file_of[slot]] = slot
            self.signals[self.file_of[slot] * SIGNALS + HITS] += 1.0 / (10 + rank)
        for token, signal, weight in credits:
            self._credit(token, signal, weight)
        focus = self.passages.ask(subject)
        whole = focus if text == subject else self.passages.ask(text)
        self._score_words(whole, focus)

        self._select(focus, standing)
        self.rows, chosen = zeros("f", self.top.size * WIDTH), []
        for i in range(self.top.size):
            file, row = self.top.slot(i), cython.address(self.rows[i * WIDTH])
            memcpy(row, cython.address(self.signals[file * SIGNALS]), SIGNALS * cython.sizeof(cython.float))
            row[KIND + standing[file] - 1] = 1
            row[SIZE] = log(1 + self._words(file)) / 5
            slot = self._choose_passage(file, focus, row)
            self._describe_name(file, focus, row)
            for card in range(CARDS):
                focus.score(self.starts[file] + card)
                memcpy(row + PASSAGE + (1 + card) * FEATURE_COUNT, focus.features.values, FEATURE_COUNT * 4)
            score = 0.0
            for column in range(WIDTH):
                score += coefficients[column] * row[column]
            chosen.append((score, file, slot - self.starts[file] - CARDS))
        self.passages.idle += {focus, whole}
        return chosen

    def features(self) -> memoryview[float]:
        return memoryview(self.rows.base)

    def _score_words(self, whole: Retrieval, focus: Retrieval) -> None:
        """BM25 of whole files, from their passages' postings."""
        live, total = self.tokens.postings.live, self.documents.postings.total_length
        average, asked = max(total / max(live, 1), 1), whole.query.bm25
        for i in range(asked.size):
            is_aside = whole is not focus and not self._position(focus, asked.terms[i])
            if is_aside and self.documents.postings.terms[asked.terms[i]].documents > MAX_ASIDE_PASSAGES:
                continue
            size = self._gather(asked.terms[i])
            weight = asked.weights[i] * log(1 + (live - size + 0.5) / (size + 0.5))
            weight *= OTHER_LINES if is_aside else 1.0
            for holder in range(size):
                file, count = self.holders[holder], self.repeats[holder]
                norm = K1 * (1 - B + B * self._words(file) / average)
                self.signals[file * SIGNALS + BM25] += weight * count / (count + norm)

    def _gather(self, term: int) -> int:
        """Fill `holders` with the files that hold a term, and `repeats` with how often they do."""
        postings, size, previous = self.documents.postings, 0, -1
        for i in range(postings.terms[term].start, postings.terms[term].start + postings.terms[term].size):
            file = self.file_of[postings.slots[i]]
            if not self.kinds[file]:
                continue
            if file != previous and size < self.count:
                self.holders[size], self.repeats[size], previous = file, 0, file
                size += 1
            self.repeats[size - 1] += postings.counts[i]
        return size

    def _credit(self, token: bytes, signal: int, weight: float) -> None:
        term, postings = self.tokens.texts.vocabulary.find(token, len(token)), self.tokens.postings
        if term >= 0 and postings.terms[term].documents:
            share, start = weight / sqrt(postings.terms[term].documents), postings.terms[term].start
            for i in range(start, start + postings.terms[term].size):
                self.signals[postings.slots[i] * SIGNALS + signal] += share

    def _select(self, focus: Retrieval, standing: bytes) -> None:
        """Scale the signals, and fill `top` by a rough sum of them that needs no model."""
        best_words = best_hits = best_name = 1e-9
        names = focus.query.bm25.scores
        for file in range(self.count):
            if standing[file]:
                best_words = max(best_words, self.signals[file * SIGNALS + BM25])
                best_hits = max(best_hits, self.signals[file * SIGNALS + HITS])
                best_name = max(best_name, names[self.starts[file]])
        self.top.reset(CANDIDATES, -INFINITY)
        for file in range(self.count):
            signals = cython.address(self.signals[file * SIGNALS])
            if not standing[file] or self.starts[file + 1] - self.starts[file] == CARDS:
                continue
            signals[BM25] /= best_words
            signals[HITS] /= best_hits
            promise = 0.0
            for signal in range(HITS, SIGNALS):
                signals[signal] = sqrt(signals[signal])
                promise += signals[signal]
            if promise or signals[BM25] >= WEAK_SHARE:
                promise += (
                    2 * signals[BM25] + names[self.starts[file]] / best_name + 2 * (standing[file] <= 2)
                )
                self.top.offer(promise, file, file)

    def _choose_passage(self, file: int, focus: Retrieval, row: Pointer[float]) -> int:
        """The slot of a file's best passage. Its features go into the row."""
        self.shortlist.reset(2, -INFINITY)
        for slot in range(self.starts[file] + CARDS, self.starts[file + 1]):
            cosine = (
                0 if focus.query.vector is None else self.documents.vectors.cosine(slot, focus.query.vector)
            )
            row[BEST_COSINE] = max(row[BEST_COSINE], cosine)
            words = focus.query.bm25.scores[slot] / (focus.query.total_weight or 1)
            self.shortlist.offer(cosine + words / 4 - 10 * self._is_scrap(file, slot), slot, slot)
        best, chosen = -INFINITY, 0
        for i in range(self.shortlist.size + (row[HITS] > 0)):
            slot = self.shortlist.slot(i) if i < self.shortlist.size else self.best_hit[file]
            score = focus.score(slot) if slot != chosen else best
            score -= 1000 * self._is_scrap(file, slot) * (slot != chosen)
            if score > best or not i:
                best, chosen = score, slot
                memcpy(row + PASSAGE, focus.features.values, FEATURE_COUNT * 4)
        return chosen

    def _is_scrap(self, file: int, slot: int) -> bool:
        """A few words that declare nothing, as `module.exports = App`. Its path alone makes it score well."""
        words = self.documents.texts.length(slot) - self.documents.texts.length(self.starts[file])
        return words < SCRAP_WORDS and not self.documents.names.length(slot)

    def _describe_name(self, file: int, focus: Retrieval, row: Pointer[float]) -> None:
        """A query tends to open with its topic, and other files mention the name of one that matters."""
        card, documents = self.starts[file], self.documents
        words, length = documents.names.at(card), documents.names.length(card)
        if not length or not documents.declared.length(card):
            return
        early, first = 0.0, MAX_POSITION
        for i in range(length):
            place = self._position(focus, documents.stem_of[words[i]])
            early += 2.0 / (1 + place) if place else 0.0
            first = min(first, place)
        row[NAME_EARLY], row[NAME_WHOLE] = early / length, 2.0 / (1 + first) if first else 0.0
        key, postings = documents.declared.at(card)[0], self.tokens.postings
        term = self.tokens.texts.vocabulary.find(
            documents.identifiers.letters_of(key), documents.identifiers.length_of(key)
        )
        if term >= 0:
            row[MENTIONED] = log(1 + postings.terms[term].documents) / log(2 + postings.live)

    def _position(self, focus: Retrieval, term: int) -> int:
        """Where a term first stands in the subject, from 1, or 0 if it does not."""
        for i in range(min(focus.query.bm25.size, MAX_POSITION)):
            if focus.query.bm25.terms[i] == term:
                return i + 1
        return 0

    def _words(self, file: int) -> float:
        return (
            self.documents.texts.starts[self.starts[file + 1]]
            - self.documents.texts.starts[self.starts[file]]
        )
