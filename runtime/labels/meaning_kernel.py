# mypy: no-warn-return-any
"""One text as the model reads it, through the lexicon if it is not English."""

from __future__ import annotations

import re
from collections.abc import Sequence

import cython
from cython.cimports.libc.math import sqrt
from cython.cimports.libc.string import memchr, memcmp
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import WordVectors
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.labels.structs import MAX_TOKENS, Token
from cython.cimports.runtime.text.hashing_kernel import hash_word, letter_step, word_end

from formats.encoder import POLARITY_WIDTH
from runtime.encoder.model import Encoder
from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from runtime.lexicon.model import Lexicon

Terms = Sequence[tuple[bytes, Sequence[tuple[bytes, float]]]]

IS_VERB_FINAL = re.compile("[ぁ-ヺ가-힣]").search  # Japanese and Korean
MAX_READ_WORDS = 512
LIKELY = 0.5  # a second translation of more weight than this is no alternative, but a second word
DONT = b"don"  # A lexicon drops the "t".
UNTRANSLATED = 0.5  # the weight of a foreign word that the lexicon lacks
MIN_BEGUN, MAX_BEGUN = 4, 30  # letters of a word that may be finished
MAX_COMPLETIONS = 6
MIN_GERUND = 5  # letters, as in "using"


class Meaning:
    """`analyse` a text, then embed it to fill `vector`, `tokens` and `side`, its polarity. It is scratch.

    `is_understood`: it is foreign, and the lexicon has all its words.
    `has_readings`: some word has several, being translated or unfinished.
    `undone`: the hash of what its first word undoes, as `unmute` does `mute`, or 0.
    """

    def __init__(self, model: Encoder, lexicon: Lexicon | None) -> None:
        self.normalise, self.polarity = model.analyser.normalise, model.polarity
        self.translate = lexicon.translate if lexicon else None
        self.vector, self.tokens = TextVector(model.label_table), Records(cython.sizeof(Token))
        self.side, self.weights = zeros("b", POLARITY_WIDTH), zeros("f", MAX_READ_WORDS)
        self.verbs = zeros("I", 3)
        self.tokens.room(MAX_READ_WORDS)
        self.terms, self.fits_menu = 0, model.schema.fits_menu

    def analyse(self, text: str, odds: float) -> int:
        """:param odds: the log odds that it is not English, before it is read."""
        # A model of one menu has learned that menu's own words, in whatever language they are.
        is_learned = self.fits_menu and self._count_known(self.normalise(text)) > 0
        terms = self.translate(text, odds) if self.translate is not None and not is_learned else None
        self.is_translated = self.has_readings = bool(terms)
        self.is_understood, self.may_be_unfinished = False, not terms
        if terms:
            self._take_translations(terms, bool(IS_VERB_FINAL(text)))
        else:
            self.words = self.likeliest = self.normalise(text)
        return self._point()

    def finish_last_word(self) -> bool:
        """If the model lacks it, but has it with a letter or two more, read it as those words."""
        if not self.may_be_unfinished:
            return False
        self.may_be_unfinished = False
        before, _, last = self.words.rpartition(b" ")
        if not (MIN_BEGUN <= len(last) <= MAX_BEGUN and last.isalpha()) or self._count_known(last):
            return False
        words = self._completions(last)[:MAX_COMPLETIONS]
        if words:
            readings = [(word, len(words) ** -0.5) for word in words]
            self._take_translations(
                [*[(word, [(word, 1.0)]) for word in before.split()], (last, readings)], False
            )
            self.likeliest, self.has_readings, self.is_understood = (
                b" ".join([*before.split(), words[0]]),
                True,
                False,
            )
            self._point()
        return bool(words)

    def is_well_spelt(self) -> bool:
        """Whether it is made of the model's own words."""
        return not self.has_readings and self._count_known(self.words) == self.length()

    def embed_query(self) -> None:
        self.vector.words.size = self.gerund = count = start = 0
        while start < self.size and count < MAX_READ_WORDS:
            stop = word_end(self.letters, start, self.size)
            if not self.gerund:
                self._note_gerund(self.letters + start, stop - start)
            self.vector.ids[count] = count
            self.vector.words.append(self.letters + start, stop - start)
            count, start = count + 1, stop + 1
        self._pool(self.vector.words, count, True)

    def embed_label(self, vocabulary: Vocabulary, words: WordVectors) -> int:
        """Its words join `words`, unless `vocabulary` shows that they are there."""
        count = start = 0
        while start < self.size and count < MAX_READ_WORDS:
            stop = word_end(self.letters, start, self.size)
            self.vector.ids[count] = vocabulary.intern(self.letters + start, stop - start)
            if self.vector.ids[count] == words.size:
                words.reserve(words.size + 1)
                words.append(self.letters + start, stop - start)
            count, start = count + 1, stop + 1
        self._pool(words, count, False)
        return 0

    def is_form_of(self, word: int, verb: int) -> bool:
        """By their hashes: whether a word of this query is the verb, plain or with "-ing"."""
        return word == verb or (word == self.gerund and verb in (self.verbs[0], self.verbs[1], self.verbs[2]))

    def length(self) -> int:
        """In words of the text itself."""
        return self.terms if self.has_readings else self.words.count(b" ") + 1

    def token(self, number: int) -> Token:
        return cython.cast("Token*", self.tokens.data) + number

    def norm(self) -> float:
        """Of the sum of the words, before it became a unit vector. The largest column gives the scale."""
        codes, width = cython.address(self.vector.codes[0]), self.vector.width
        peak = memchr(codes, 127, width) or memchr(codes, -127, width)
        if not peak:
            return 0
        column = cython.cast("signed char*", peak) - codes
        return self.vector.sums[column] / (codes[column] * self.vector.step)

    def _point(self) -> int:
        self.letters, self.size = cython.cast("unsigned char*", self.words), len(self.words)
        self.likeliest_letters, self.likeliest_size = self.likeliest, len(self.likeliest)
        return 0

    def _note_gerund(self, word: Pointer[int], length: int) -> None:
        """Its verb is spelt in one of three ways: `locking`, `pinning`, `muting`."""
        stem = length - 3
        if length < MIN_GERUND or memcmp(word + stem, b"ing", 3):
            return
        self.gerund, self.verbs[0] = hash_word(word, length), hash_word(word, stem)
        self.verbs[1] = hash_word(word, stem - (word[stem - 1] == word[stem - 2]))
        self.verbs[2] = self.verbs[0] + ord("e") * letter_step(stem)

    def _completions(self, start: bytes) -> list[bytes]:
        """A model keeps only its words' hashes, so every ending is tried."""
        base, found = hash_word(start, len(start)), []
        first_step, second_step = letter_step(len(start)), letter_step(len(start) + 1)
        for first in range(ord("a"), ord("z") + 1):
            if self.vector.words.table.find(base + first * first_step) >= 0:
                found.append(start + bytes([first]))
            for second in range(ord("a"), ord("z") + 1):
                if self.vector.words.table.find(base + first * first_step + second * second_step) >= 0:
                    found.append(start + bytes([first, second]))
        return sorted(found, key=len)

    def _count_known(self, words: bytes) -> int:
        known = 0
        for word in words.split():
            known += self.vector.words.table.find(hash_word(word, len(word))) >= 0
        return known

    def _take_translations(self, terms: Terms, is_verb_final: bool) -> int:
        words: list[bytes] = []
        likeliest = []
        self.is_understood = True
        for source, english in terms:
            if not english:
                english, self.is_understood = ((source, UNTRANSLATED),), False
            if len(words) + len(english) > MAX_READ_WORDS:
                break
            likeliest.append(
                self._phrase(english[0][0], english[1][0], english[1][1])
                if len(english) > 1
                else english[0][0]
            )
            best = max(english[0][1], 1e-9)
            for word, weight in english:
                self.weights[len(words)] = weight
                self.token(len(words))[0] = Token(
                    0, int(255 * weight), int(255 * min(1.0, sqrt(weight / best))), False, 0
                )
                words.append(word)
            self.token(len(words) - 1).is_last = True
        likeliest = [b"not" if word == DONT else word for word in likeliest]
        if is_verb_final:  # A word such as "disable" turns round those after it.
            verb = len(likeliest) - 1
            if verb and likeliest[verb - 1] == b"not":
                verb -= 1
            likeliest = likeliest[verb:] + likeliest[:verb]
        self.words, self.likeliest = b" ".join(words), b" ".join(likeliest)
        self.terms = len(likeliest)
        return 0

    def _phrase(self, best: bytes, second: bytes, weight: float) -> bytes:
        """A term may be a phrasal verb (켜기 is "on" and "turn"), or two words that are both likely."""
        for phrase in best + b" " + second, second + b" " + best:
            if self.vector.words.table.find(hash_word(phrase, len(phrase))) >= 0:
                return phrase
        if second == DONT:
            return b"not " + best
        # Two forms of one word, such as "disable disabled", would cancel.
        return second + b" " + best if weight > LIKELY and second[:4] != best[:4] else best

    def _pool(self, words: WordVectors, count: int, is_query: bool) -> None:
        if self.polarity is not None:
            self.polarity.read(self.likeliest_letters, self.likeliest_size, cython.address(self.side[0]))
            self.undone = self.polarity.undone_by(self.likeliest_letters, self.likeliest_size)
        if self.has_readings:
            self.vector.pool_weighted(
                words, self.vector.ids, count, is_query, cython.address(self.weights[0])
            )
            self.tokens.size = min(count, 2 * MAX_TOKENS)
            for i in range(self.tokens.size):
                self.token(i).word = self.vector.ids[i]
                self.token(i).is_last |= i + 1 == self.tokens.size
        else:
            self.vector.pool(words, self.vector.ids, count, is_query)
            self.tokens.size = min(self.vector.distinct, MAX_TOKENS)
            for i in range(self.tokens.size):
                self.token(i)[0] = Token(self.vector.members[i], 255, 255, True, 0)
        if self.polarity is not None:
            for i in range(self.tokens.size):
                negation = self.polarity.negation_of(words.word(self.token(i).word).hash)
                self.token(i).negation = int(100 * min(max(negation, -1), 1))
