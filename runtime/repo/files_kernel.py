# mypy: no-warn-return-any
"""The likeliest files for a query, and their rows of `features.FILE_FEATURES`."""

from __future__ import annotations

from collections.abc import Sequence

import cython
from cython.cimports.libc.math import INFINITY, log, sqrt
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.hints import structs
from cython.cimports.runtime.hints.keywords_kernel import KeywordEngine
from cython.cimports.runtime.hints.ranking_kernel import RankerEngine
from cython.cimports.runtime.hints.retrieval_kernel import Retrieval
from cython.cimports.runtime.hints.structs import FEATURE_COUNT
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.repo.layout_kernel import Layout
from cython.cimports.runtime.repo.structs import SUMMARIES

from runtime.kernels.buffers import Pointer, zeros
from runtime.repo.features import FILE_FEATURES, FILE_KINDS, FILE_SIGNALS, KIND_FEATURES

CANDIDATES = 50
COMPARED = 2  # of a file's passages, besides its best hit, get the costly features
MAX_POSITION = 64
STUB_WORDS = 8
OTHER_LINES = 1 / 3  # In `bm25`, a word that is not in the query's subject counts this much.
MAX_ASIDE_PASSAGES = 10_000  # In more passages, such a word costs much and says little.
K1, B = 2.0, 0.75
# A file with no other evidence needs this share of the best file's BM25, unless its kind is asked for.
WEAK_SHARE = 0.1

WIDTH, SIGNALS, KIND_WIDTH, KINDS = map(len, [FILE_FEATURES, FILE_SIGNALS, KIND_FEATURES, FILE_KINDS])
_column = FILE_FEATURES.index
BM25, SUBJECT_BM25, NAME_BM25 = map(_column, ["bm25", "subject_bm25", "name_bm25"])
BEST_COSINE, BEST_BM25 = map(_column, ["best_cosine", "best_bm25"])
NAME_EARLY, NAME_WHOLE, SIZE, MENTIONED = map(_column, ["name_early", "name_whole", "size", "mentioned"])
OTHER, PASSAGE = map(_column, ["other.bm25", "passage.bm25"])


class FileMeasurer:
    """For one search at a time: `begin`, credit the clues, `shortlist`, `measure`."""

    def __init__(self, passages: RankerEngine, tokens: KeywordEngine, layout: Layout) -> None:
        self.documents, self.tokens, self.layout = (
            cython.cast(RankerEngine, passages).documents,
            tokens,
            layout,
        )
        self.holding, self.counts, self.signals = zeros("i"), zeros("i"), zeros("f", 1)
        self.top, self.finalists = TopK(), TopK()
        self.top.reserve(CANDIDATES)

    def files_with(self, token: bytes) -> list[int]:
        term, postings = self.tokens.find(token, len(token)), self.tokens.postings
        if term < 0:
            return []
        start = postings.terms[term].start
        return list(postings.slots[start : start + postings.terms[term].size])

    def begin(self, whole: Retrieval, subject: Retrieval) -> int:
        self.whole, self.subject, count = whole, subject, self.layout.count
        self.signals = reserved(self.signals, count * SIGNALS)
        self.holding, self.counts = reserved(self.holding, count), reserved(self.counts, count)
        memset(cython.address(self.signals[0]), 0, count * SIGNALS * cython.sizeof(cython.float))
        self._score_words()
        return 0

    def credit(self, file: int, signal: int, value: float) -> None:
        self.signals[file * SIGNALS + signal] += value

    def credit_token(self, token: bytes, signal: int, weight: float) -> None:
        """The files that hold a token share the weight."""
        term, postings = self.tokens.find(token, len(token)), self.tokens.postings
        if term >= 0 and postings.terms[term].documents:
            share, start = weight / sqrt(postings.terms[term].documents), postings.terms[term].start
            for i in range(start, start + postings.terms[term].size):
                self.signals[postings.slots[i] * SIGNALS + signal] += share

    def shortlist(self, allowed: bytes, kinds: Sequence[float], coefficients: Pointer[float]) -> list[int]:
        """Scale the signals, and give the files that are best by those and their kinds.

        :param kinds: a row of KIND_FEATURES for each kind.
        """
        layout, best = self.layout, [1e-9, 1e-9, 1e-9]
        kind_scores, asked = zeros("d", KINDS), zeros("d", KINDS)
        for i in range(len(kinds)):
            kind_scores[i // KIND_WIDTH] += coefficients[SIGNALS + i % KIND_WIDTH] * kinds[i]
            asked[i // KIND_WIDTH] = max(asked[i // KIND_WIDTH], kinds[i] * (i % KIND_WIDTH >= KINDS))
        for file in range(layout.count):
            if allowed[file]:
                self.signals[file * SIGNALS + NAME_BM25] = self.subject.query.bm25.scores[layout.starts[file]]
                for signal in range(NAME_BM25 + 1):
                    best[signal] = max(best[signal], self.signals[file * SIGNALS + signal])
        self.top.reset(CANDIDATES, -INFINITY)
        for file in range(layout.count):
            if not allowed[file] or layout.starts[file + 1] - layout.starts[file] == SUMMARIES:
                continue
            signals, evidence, score = cython.address(self.signals[file * SIGNALS]), 0.0, 0.0
            for signal in range(NAME_BM25 + 1):
                signals[signal] /= best[signal]
                score += coefficients[signal] * signals[signal]
            for signal in range(NAME_BM25 + 1, SIGNALS):
                if signals[signal]:
                    signals[signal] = evidence = sqrt(signals[signal])
                    score += coefficients[signal] * signals[signal]
            if evidence or signals[BM25] > WEAK_SHARE * (1 - asked[allowed[file] - 1]):
                self.top.offer(score + kind_scores[allowed[file] - 1], file, file)
        return [self.top.slot(i) for i in range(self.top.size)]

    def measure(
        self, files: list[int], kinds: Sequence[float], best_hits: dict[int, int]
    ) -> tuple[memoryview[float], list[int]]:
        """Their rows, and the slot of each one's best passage."""
        rows, chosen, most = zeros("f", len(files) * WIDTH), [], 1e-9
        for number, file in enumerate(files):
            row, kind = cython.address(rows[number * WIDTH]), self.layout.kinds[file]
            memcpy(row, cython.address(self.signals[file * SIGNALS]), SIGNALS * 4)
            memcpy(row + SIGNALS, cython.address(kinds[(kind - 1) * KIND_WIDTH]), KIND_WIDTH * 4)
            row[SIZE] = log(1 + self._words(file)) / 5
            chosen.append(self._choose_passage(file, best_hits.get(file, -1), row))
            most = max(most, row[BEST_BM25])
            self._describe_name(file, row)
            for summary in range(SUMMARIES):
                self.subject.score(self.layout.starts[file] + summary)
                memcpy(
                    row + PASSAGE + (1 + summary) * FEATURE_COUNT,
                    self.subject.features.values,
                    FEATURE_COUNT * 4,
                )
            if not (row[SIGNALS] or row[SIGNALS + 1]):  # neither source nor header
                row[OTHER], row[OTHER + 1], row[OTHER + 3] = row[BM25], row[NAME_WHOLE], row[SIZE]
                row[OTHER + 2] = row[PASSAGE + FEATURE_COUNT + structs.COVERAGE]
        for number in range(len(files)):
            rows[number * WIDTH + BEST_BM25] /= most
        return memoryview(rows.base), chosen

    def _score_words(self) -> None:
        """BM25 of whole files, from their passages' postings."""
        live, total = self.tokens.postings.live, self.documents.postings.total_length
        average, asked = max(total / max(live, 1), 1), self.whole.query.bm25
        for i in range(asked.size):
            is_aside = self.whole is not self.subject and not self._position(asked.terms[i])
            if is_aside and self.documents.postings.terms[asked.terms[i]].documents > MAX_ASIDE_PASSAGES:
                continue
            size = self._gather(asked.terms[i])
            weight = asked.weights[i] * log(1 + (live - size + 0.5) / (size + 0.5))
            for place in range(size):
                file, count = self.holding[place], self.counts[place]
                score = weight * count / (count + K1 * (1 - B + B * self._words(file) / average))
                self.signals[file * SIGNALS + BM25] += score * OTHER_LINES if is_aside else score
                self.signals[file * SIGNALS + SUBJECT_BM25] += 0 if is_aside else score

    def _gather(self, term: int) -> int:
        """Fill `holding` with the files that hold a term, and `counts` with how often they do."""
        postings, size, previous = self.documents.postings, 0, -1
        for i in range(postings.terms[term].start, postings.terms[term].start + postings.terms[term].size):
            file = self.layout.file_of[postings.slots[i]]
            if not self.layout.kinds[file]:
                continue
            if file != previous and size < self.layout.count:
                self.holding[size], self.counts[size], previous = file, 0, file
                size += 1
            self.counts[size - 1] += postings.counts[i]
        return size

    def _choose_passage(self, file: int, best_hit: int, row: Pointer[float]) -> int:
        """The slot of a file's best passage, a stub only if all are. Its features go into the row."""
        subject, whole, first = self.subject.query, self.whole.query, self.layout.starts[file] + SUMMARIES
        has_substance = False
        for slot in range(first, self.layout.starts[file + 1]):
            has_substance |= not self._is_stub(file, slot)
        self.finalists.reset(COMPARED, -INFINITY)
        for slot in range(first, self.layout.starts[file + 1]):
            cosine = 0 if subject.vector is None else self.documents.vectors.cosine(slot, subject.vector)
            row[BEST_COSINE] = max(row[BEST_COSINE], cosine)
            row[BEST_BM25] = max(row[BEST_BM25], whole.bm25.scores[slot])
            if not (has_substance and self._is_stub(file, slot)):
                words = subject.bm25.scores[slot] / (subject.total_weight or 1)
                weights = self.subject.coefficients
                self.finalists.offer(
                    weights[structs.COSINE] * cosine + weights[structs.BM25] * words, slot, slot
                )
        best, chosen = -INFINITY, 0
        for i in range(self.finalists.size + (best_hit >= 0 and not self._is_stub(file, best_hit))):
            slot = self.finalists.slot(i) if i < self.finalists.size else best_hit
            score = self.subject.score(slot)
            if score > best or not i:
                best, chosen = score, slot
                memcpy(row + PASSAGE, self.subject.features.values, FEATURE_COUNT * 4)
        return chosen

    def _is_stub(self, file: int, slot: int) -> bool:
        """A few words that declare nothing, as `module.exports = App`. Its path alone makes it score well."""
        words = self.documents.texts.length(slot) - self.documents.texts.length(self.layout.starts[file])
        return words < STUB_WORDS and not self.documents.names.length(slot)

    def _describe_name(self, file: int, row: Pointer[float]) -> None:
        """A query tends to open with its topic, and other files mention the name of one that matters."""
        summary, documents = self.layout.starts[file], self.documents
        words, length = documents.names.at(summary), documents.names.length(summary)
        if not length or not documents.declared.length(summary):
            return
        early, first = 0.0, MAX_POSITION
        for i in range(length):
            place = self._position(documents.stem_of[words[i]])
            early += 2.0 / (1 + place) if place else 0.0
            first = min(first, place)
        row[NAME_EARLY], row[NAME_WHOLE] = early / length, 2.0 / (1 + first) if first else 0.0
        key, postings = documents.declared.at(summary)[0], self.tokens.postings
        term = self.tokens.texts.vocabulary.find(
            documents.identifiers.letters_of(key), documents.identifiers.length_of(key)
        )
        if term >= 0:
            row[MENTIONED] = log(1 + postings.terms[term].documents) / log(2 + postings.live)

    def _position(self, term: int) -> int:
        """Where a term first stands in the subject, from 1, or 0 if it does not."""
        for i in range(min(self.subject.query.bm25.size, MAX_POSITION)):
            if self.subject.query.bm25.terms[i] == term:
                return i + 1
        return 0

    def _words(self, file: int) -> float:
        starts = self.documents.texts.starts
        return starts[self.layout.starts[file + 1]] - starts[self.layout.starts[file]]
