# mypy: no-warn-return-any
"""Which reading of a query to search for: as typed, respelt, under another layout, or without its extras."""

from __future__ import annotations

from typing import Any

import cython
from cython.cimports.runtime.labels.matcher_kernel import Matcher
from cython.cimports.runtime.labels.meaning_kernel import Meaning
from cython.cimports.runtime.labels.query_kernel import LabelQuery
from cython.cimports.runtime.labels.scorer_kernel import Scorer
from cython.cimports.runtime.labels.structs import MAX_TYPOS, MatchFlag
from cython.cimports.runtime.text.normaliser_kernel import ascii_letters

from runtime.labels.completion import finished
from runtime.labels.spellings import RESPELT_WORDS, respelt, retypings, with_marks
from runtime.labels.wording import FIRST_WORDS, LAST_WORDS, around_core, shorter_forms
from runtime.text.hashing_kernel import word_hash
from runtime.text.layouts import as_latin, likely_words

SURE_RETYPING = 5  # fewer keys may spell something by chance
FOREIGN_QUERY = 3.0  # the log odds that a query is not English, if it is no English word and finds no label
MAX_EXTRAS = 4  # openings and endings that are taken off one query
MAX_FRAGMENT, UNLIKELY_TYPOS = 8, 16  # in letters, and on the scale of `edits_kernel`
MAX_RESPELT = 8  # words of a query; a longer one is hardly a whole label
ONE = 1

# What a word may set off, by the top bits of its hash. Most queries have no such word, and skip the patterns.
RESPELLING, OPENING, ENDING, HASH_SHIFT = 1, 2, 4, 18


def _triggers() -> bytearray:
    table = bytearray(1 << 32 - HASH_SHIFT)
    for words, trigger in (RESPELT_WORDS, RESPELLING), (FIRST_WORDS, OPENING), (LAST_WORDS, ENDING):
        for word in words:
            table[word_hash(word.encode()) >> HASH_SHIFT] |= trigger
    return table


TRIGGERS = _triggers()


class QueryReader:
    """`read` leaves the names credited with the best reading, and `embed` gives that reading its meaning.

    `is_full`: the `wanted` many labels have the very words, so no other can pass them.
    `has_direct`: some label surely matches. `is_well_spelt`: the model knows every word.
    """

    def __init__(self, scorer: Scorer, meaning: Meaning, lexicon: Any) -> None:
        self.scorer, self.meaning, self.lexicon = scorer, meaning, lexicon
        self.found, self.query = self.scorer.found, self.scorer.query
        self.matcher, self.extra = Matcher(self.found), LabelQuery()

    def read(self, text: str, wanted: int, visible_count: int, typos: int) -> int:
        """:param wanted: 0 if every label must be matched."""
        self.wanted, self.visible_count, self.typos = wanted, visible_count, typos
        # A model of one menu has learned its users' own wording.
        extras = 0 if self.meaning is not None and self.meaning.fits_menu else MAX_EXTRAS
        while text := self._read_unless_wrapped(text, extras > 0):
            extras -= 1
        if self.has_direct:
            return self._finish_word() if self._may_be_unfinished() else 0
        if (self.query.numbers or self.query.has_folder) and (forms := shorter_forms(self.text)):
            self._try_each(forms)
            self._match_loosely()
        elif len(self.text) >= SURE_RETYPING and not self.is_well_spelt:
            if not (self.text.isascii() or (self.meaning is not None and self.meaning.is_understood)):
                self._romanise()
            if self.lexicon is not None and not self.has_direct:
                self._change_layout()
        return 0

    def embed(self) -> int:
        self._analyse()
        if self.query.is_open and not self.meaning.fits_menu:
            if not self.meaning.is_translated:
                self.meaning.finish_last_word()
            elif not self.text.isascii() and (text := finished(self.lexicon, self.text)) is not self.text:
                self.meaning.analyse(text, FOREIGN_QUERY)
        with cython.nogil:
            self.meaning.embed_query()
            self.scorer.features.comparer.read_query()
        return 0

    def _read_unless_wrapped(self, text: str, may_unwrap: bool) -> str:
        """Give what to read instead, if the text has an opening or an ending that no label explains."""
        self.text, self.text_hash = text, hash(text)
        self.is_analysed = self.is_well_spelt = self.is_retyped = False
        is_plain = _is_plain(text)
        if is_plain or not ((marked := with_marks(text)) and self._try_each([marked])):
            self._match_exactly(text)
        triggers = 0 if self.found.has_clean_match else self._triggers() if is_plain else -1
        may_unwrap &= triggers & (OPENING | ENDING) != 0 and self.query.word_count > 1
        parts = around_core(text) if may_unwrap else None
        extra = self._mask_of(parts[0], parts[2]) if parts else 0
        if parts and not self._is_in_a_name(extra, False):
            return parts[1]
        if self.meaning is not None and not (self.is_retyped or 0 < self.wanted <= self.found.complete):
            self.is_well_spelt = self.query.find_real_words(self.meaning.vector.words.table)
            if self.meaning.fits_menu or not ascii_letters(text):
                self._analyse()
                self.is_well_spelt = self.meaning.is_well_spelt()
        if (triggers & RESPELLING or self.found.index.scripts) and not self.found.has_clean_match:
            self._retype()
        self._match_loosely()
        return parts[1] if parts and not (self.has_direct or self._is_in_a_name(extra, True)) else ""

    def _triggers(self) -> int:
        triggers, last = 0, self.query.word_count - 1
        for word in range(self.query.word_count):
            possible = RESPELLING | (OPENING if word == 0 else ENDING if word == last else 0)
            triggers |= TRIGGERS[self.query.hashes[word] >> HASH_SHIFT] & possible
        return triggers

    def _match_exactly(self, text: str) -> int:
        self.query.read(text)
        self.query.text_hash = self.text_hash
        for word in range(self.query.word_count if self.meaning is not None else 0):
            self.meaning.vector.words.table.expect_find(self.query.hashes[word])
        with cython.nogil:
            self.matcher.match_exact(self.wanted, self.visible_count)
        return 0

    def _match_loosely(self) -> int:
        self.is_full = 0 < self.wanted <= self.found.complete
        with cython.nogil:
            if not self.is_full:
                self.matcher.match_fuzzy(self.typos, self.typos == MAX_TYPOS, self.visible_count)
            self.scorer.features.prepare(self.visible_count)
            self.has_direct = self.found.has_clean_match or self.scorer.has_direct()
        return 0

    def _analyse(self) -> int:
        if not self.is_analysed:
            self.meaning.analyse(self.text, 0 if self.is_well_spelt else FOREIGN_QUERY)
            self.is_analysed = True
        return 0

    def _try_each(self, texts: list[str]) -> bool:
        """Keep the first that some name has as it is, or else go back to the query."""
        real_words = self.query.real_words
        for text in texts:
            self._match_exactly(text)
            if self.found.has_clean_match:
                self.is_retyped, self.is_well_spelt = True, False
                return True
        self._match_exactly(self.text)
        self.query.real_words = real_words
        return False

    def _retype(self) -> bool:
        scripts = self.found.index.scripts if self.query.real_words != self.query.all_words else 0
        is_long = self.query.word_count > MAX_RESPELT and self.text.isascii()
        others = [] if is_long or not self.text else retypings(self.text, scripts)
        if others and self.is_analysed and self.meaning.is_understood:
            others = [other for other in others if not other.isascii() or len(other) >= SURE_RETYPING]
        return bool(others) and self._try_each(others)

    def _may_be_unfinished(self) -> bool:
        """Whether the query is one short word that only unlikely typos explain: "billi" for Bell."""
        if self.meaning is None or self.found.has_clean_match or self.is_well_spelt or not self.query.is_open:
            return False
        if self.query.word_count != 1 or self.query.word_length(0) > MAX_FRAGMENT:
            return False
        for i in range(self.found.touched_count):
            held = self.found.of(self.found.touched[i])
            if held.cost < UNLIKELY_TYPOS or held.flags & MatchFlag.INSIDE:
                return False
        return True

    def _finish_word(self) -> int:
        """The start of a real word is as good as one, so its corrections compete with its meaning."""
        self._analyse()
        if self.meaning.finish_last_word():
            self._match_exactly(self.text)
            self.query.real_words, self.is_well_spelt = self.query.all_words, True
            self._match_loosely()
        return 0

    def _romanise(self) -> int:
        """A name that is spelt by its sound in another script is rarely spelt exactly so."""
        text = self.text
        if (other := respelt(text)) and other.isascii():
            self._read_unless_wrapped(other, False)
            if not self.has_direct:
                self._read_unless_wrapped(text, False)
        return 0

    def _change_layout(self) -> int:
        """No label has the query under any layout, but under one it may be words that mean something."""
        text = self.text
        if not text.isascii() and self.meaning.is_understood:
            return 0
        for other in likely_words(text) if text.isascii() and not self.query.real_words else as_latin(text):
            self.meaning.analyse(other, 0)
            self.is_analysed = False
            if self.meaning.is_understood or self.meaning.is_well_spelt():
                self._read_unless_wrapped(other, False)
                break
        return 0

    def _mask_of(self, opening: str, ending: str) -> int:
        self.extra.read(opening or ending)
        return self.extra.all_words << (
            max(0, self.query.word_count - self.extra.word_count) if ending else 0
        )

    def _is_in_a_name(self, words: int, with_another: bool) -> bool:
        """As "go to" is in Go to line."""
        for i in range(self.found.touched_count):
            held = self.found.of(self.found.touched[i])
            own = held.found & ~held.in_context
            if not words & ~(own & ~held.rough) and (own != words or not with_another):
                return True
        return False


def _is_plain(text: str) -> bool:
    """Whether only its words can set off a pattern: it is ASCII letters, and punctuation right after one."""
    characters, follows_letter = ascii_letters(text), False
    for i in range(len(text) if characters else 0):
        code = characters[i]
        is_letter = ord("a") <= code | 32 <= ord("z")
        if not (is_letter or code == ord(" ") or (follows_letter and code in b"!'),-./:;?_")):
            return False
        follows_letter = is_letter
    return characters != cython.NULL
