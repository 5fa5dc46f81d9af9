# build: wide
# mypy: disable-error-code="attr-defined"
"""A label's kind of match and its score.

A direct match has every word of the query in the label or one alias. Each kind of direct match has its own
band of scores, from DIRECT up. Any other label is a suggestion, and scores below DIRECT by a blend of
its meaning and of the words that it does have.
"""

import cython
from cython.cimports.libc.math import logf
from cython.cimports.runtime.labels.layout import (
    BY_ACRONYM,
    BY_ALIAS,
    BY_CONTEXT,
    BY_INFIX,
    BY_LABEL,
    BY_MEANING,
    BY_PREFIX,
    BY_SOME_WORDS,
    BY_TYPO,
    BY_WORDS,
    DOUBTFUL,
    FORBIDDEN,
    INFIX,
    INITIALS,
    TYPO,
    UNFINISHED,
    Account,
    Label,
    Name,
    Verdict,
    trailing_zeros,
)
from cython.cimports.runtime.labels.names_kernel import Names
from cython.cimports.runtime.labels.query_kernel import Query
from cython.cimports.runtime.labels.tally_kernel import Tally

DIRECT = cython.declare(cython.double, 0.9)
BAND = cython.declare(cython.double, (1 - DIRECT) / (BY_LABEL - BY_TYPO + 1))
PLACE_BITS = cython.declare(cython.int, 29)
KNEE = cython.declare(cython.double, 0.8)  # suggestions above it are squeezed to stay under DIRECT
SQUEEZE = cython.declare(cython.double, 0.45)
OTHER_NUMBER = cython.declare(cython.double, 0.2)  # what "Error 405" keeps of its score for "error 404"
LIKELY_SLIP = cython.declare(cython.int, 7)  # the cost of a missing letter
THREE_SLIPS = cython.declare(cython.int, 30)
TELLING = cython.declare(cython.int, 4)  # fewer letters than this often match by chance
UNTYPED = cython.declare(cython.double, 3)  # the penalty, beside the cost of slips, of a label hardly begun

# Word evidence, fitted on the dev splits of the label sets.
LONG_WORD = cython.declare(cython.double, 5)  # a shorter word weighs less
IN_CONTEXT = cython.declare(cython.double, 0.8)  # what a word counts for there
ROUGH = cython.declare(cython.double, 0.6)  # and when it is unfinished or misspelt
LABEL_SHARE = cython.declare(cython.double, 0.2)  # the part of the evidence that needs the whole label typed
LABEL_IN_QUERY = cython.declare(cython.double, 0.4)  # the evidence of a whole label inside a long query
WORD_EVIDENCE = cython.declare(cython.double, 0.3)  # how far full evidence lifts a closeness toward 1
WORD_BY_WORD = cython.declare(cython.double, 0.7)  # the share of that in a score; the rest is the cosine


@cython.final
@cython.cclass
class Judge:
    def __init__(self, names: Names, query: Query, tally: Tally) -> None:
        self.names, self.query, self.tally = names, query, tally

    def prepare(self, visible_count: cython.int, is_well_spelt: cython.bint) -> cython.void:
        """Share the query's weight among its words: more to long ones, and to those that few labels have."""
        self.is_well_spelt = is_well_spelt
        total: cython.float = 0
        word: cython.int
        for word in range(self.query.word_count):
            length: cython.int = self.query.starts[word + 1] - self.query.starts[word]
            rarity: cython.float = logf(2 + visible_count / (self.tally.holders[word] + 1.0))
            self.weights[word] = rarity * min(length, LONG_WORD)
            total += self.weights[word]
        for word in range(self.query.word_count):
            self.weights[word] /= total

    def verdict(self, slot: cython.int) -> Verdict:
        """That of the label's best name."""
        label: Label = cython.cast(cython.pointer[Label], self.names.labels.data)[slot]
        best: Verdict = self._judge_name(label.name, label.rarity)
        name: cython.int
        for name in range(label.name + 1, label.name + label.names):
            other: Verdict = self._judge_name(name, label.rarity)
            if other.score > best.score or (other.is_forbidden and not best.is_certain):
                best = other
        best.order = best.order << PLACE_BITS | cython.cast(cython.p_int, self.names.places.data)[slot]
        return best

    def blend(
        self, verdict: cython.pointer[Verdict], cosine: cython.double, closeness: cython.double
    ) -> cython.double:
        """The model's view of a label, whole and word by word, joined with the evidence of its letters."""
        by_words: cython.double = closeness + (1 - closeness) * WORD_EVIDENCE * verdict.score
        return cosine + WORD_BY_WORD * (by_words - cosine)

    def suggestion_score(self, name: cython.int, strength: cython.double) -> cython.double:
        score: cython.double = max(0, strength) * (OTHER_NUMBER if self.has_other_number(name) else 1)
        return min(score, KNEE + (score - KNEE) * SQUEEZE)

    def has_other_number(self, name: cython.int) -> cython.bint:
        found: cython.uint = cython.cast(cython.pointer[Account], self.tally.accounts.data)[name].found
        record: cython.pointer[Name] = cython.cast(cython.pointer[Name], self.names.records.data) + name
        return record.has_digits and self.query.numbers & ~found

    def _judge_name(self, name: cython.int, rarity: cython.float) -> Verdict:
        account: cython.pointer[Account] = (
            cython.cast(cython.pointer[Account], self.tally.accounts.data) + name
        )
        verdict: Verdict = Verdict(0, BY_MEANING, name, 2, False, False, False)
        if not account.found:
            return verdict
        record: cython.pointer[Name] = cython.cast(cython.pointer[Name], self.names.records.data) + name
        coverage: cython.double = min(
            1.0, cython.cast(cython.double, account.letters) / max(record.letters, 1)
        )
        is_copy: cython.bint = record.text_hash == self.query.text_hash
        if is_copy:
            verdict.kind = BY_ALIAS if record.is_alias else BY_LABEL
        elif account.found != self.query.all_words or self.query.is_cut:
            verdict.kind = BY_SOME_WORDS
        elif account.flaws & FORBIDDEN:
            verdict.is_forbidden = True
            return verdict
        else:
            verdict.kind = _kind(account, record, coverage)

        verdict.is_direct = is_copy or (verdict.kind >= BY_TYPO and not self._is_doubtful(account))
        if not verdict.is_direct:
            verdict.is_certain = verdict.kind > BY_SOME_WORDS and not self._needs_support(account)
            verdict.score = DIRECT * self._evidence(account, coverage)
            return verdict

        # Within a band: the fewest slips, then the most searched or, without a prior, the most typed.
        penalty: cython.double = 0
        if verdict.kind >= BY_ALIAS:
            penalty = 0 if is_copy else account.cost
            verdict.order = 0 if is_copy else 1 + (record.characters != self.query.characters)
        else:
            penalty = account.cost + record.is_alias + 0.5 * (account.drift > 2)
            penalty += UNTYPED * (rarity if rarity >= 0 else 1 - coverage)
        verdict.score = 1 - BAND * (BY_LABEL - verdict.kind + penalty / (penalty + 10))
        verdict.is_certain = True
        return verdict

    def _is_doubtful(self, account: cython.pointer[Account]) -> cython.bint:
        """Whether its typos must compete with meaning: they are far-fetched, or the words exist as typed."""
        if not (account.flaws & DOUBTFUL or (account.flaws & TYPO and self.is_well_spelt)):
            return False
        if account.rough != self.query.all_words:  # Another word bears it out: "sing out".
            return account.cost > THREE_SLIPS
        return account.cost > LIKELY_SLIP or account.letters < TELLING or account.flaws & UNFINISHED

    def _needs_support(self, account: cython.pointer[Account]) -> cython.bint:
        """Whether a match of every word may be chance: "sheep" for Sheet, or "cat" inside Notifications."""
        if self.query.word_count > 1 and account.rough != self.query.all_words:
            return False
        if account.flaws & INFIX:
            return account.letters < TELLING
        return account.flaws & TYPO and self.is_well_spelt and account.cost > LIKELY_SLIP

    def _evidence(self, account: cython.pointer[Account], coverage: cython.double) -> cython.double:
        """From 0 to 1: how much of the query the label has, and how much of the label the query has."""
        rough: cython.double = 0 if account.flaws & FORBIDDEN else ROUGH * (1 - account.cost / 100.0)
        share: cython.double = 0
        left: cython.uint = account.found
        while left:
            word: cython.int = trailing_zeros(left)
            weight: cython.double = self.weights[word] * (max(rough, 0) if account.rough >> word & 1 else 1)
            share += weight * (IN_CONTEXT if account.in_context >> word & 1 else 1)
            left &= left - 1
        return share * (1 - LABEL_SHARE + LABEL_SHARE * coverage) + (
            1 - share
        ) * LABEL_IN_QUERY * coverage * (rough if account.rough else 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _kind(
    account: cython.pointer[Account], record: cython.pointer[Name], coverage: cython.double
) -> cython.int:
    """Of a name that has every word of the query."""
    if account.in_context:
        return BY_CONTEXT
    if account.flaws & INFIX:
        return BY_INFIX
    if account.flaws & TYPO:
        return BY_TYPO
    if account.flaws & INITIALS:
        return BY_ACRONYM
    if account.drift:
        return BY_WORDS
    if coverage < 1:
        return BY_PREFIX
    return BY_ALIAS if record.is_alias else BY_LABEL
