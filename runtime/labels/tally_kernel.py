# build: wide
# mypy: disable-error-code="attr-defined"
"""Credits each visible name with the matches that it holds, best match first.

A word of the query counts once for a name, and a word of the name serves one word of the query.
"""

import cython
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdlib import abs as distance
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.labels.layout import (
    DOUBTFUL,
    IN_CONTEXT,
    IN_NAME,
    INFIX,
    INITIALS,
    LEADERS,
    LEVELS,
    MAJOR,
    MAX_WORDS,
    MINOR,
    TYPO,
    UNFINISHED,
    Account,
    Claim,
    Match,
    Name,
    Posting,
    trailing_zeros,
)
from cython.cimports.runtime.labels.matcher_kernel import Matcher
from cython.cimports.runtime.labels.names_kernel import Names
from cython.cimports.runtime.labels.pile_kernel import Pile
from cython.cimports.runtime.labels.query_kernel import Query

GLUED = cython.declare(cython.int, 2)  # the cost of matching only one part of a camelCase word
MIN_CONTEXT_PREFIX = cython.declare(cython.int, 3)


@cython.final
@cython.cclass
class Tally:
    """After `count`, `touched` lists the names whose `accounts` are in use.

    `complete` labels have all the query's words, `known` words were found whole somewhere, and
    `holders[i]` names have word `i`. Hidden labels count for none of these.
    """

    def __init__(self, names: Names, query: Query) -> None:
        self.names, self.query, self.matcher = names, query, Matcher(names, query)
        self.accounts = Pile(cython.sizeof(Account))
        self.touched = Pile(cython.sizeof(cython.int))
        self.claims = Pile(cython.sizeof(Claim))
        self.leaders = TopK()

    def count(self, visible: cython.p_const_uchar, wanted: cython.int, typos: cython.int) -> cython.int:
        """Stops as soon as nothing more could reach the `wanted` best. `leaders` must have room for them."""
        self.visible = visible
        self._clear()
        piece: cython.int
        for piece in range(self.query.piece_count):
            self.matcher.find_as_typed(self.query.pieces + piece)
            if piece == 0 and self._has_enough_leaders(wanted):
                return self._credit_levels(0, LEVELS, IN_NAME, LEADERS)
        self._credit_levels(0, LEVELS, IN_NAME, MAJOR)
        self._credit_levels(0, LEVELS, IN_NAME, MINOR)
        if self.complete >= wanted:
            return 0
        self._credit_levels(0, LEVELS, IN_CONTEXT, MAJOR)
        self.matcher.find_with_slips(self.known, typos)
        self._credit_levels(LEVELS, 2 * LEVELS, IN_NAME, MAJOR)
        self._credit_levels(LEVELS, 2 * LEVELS, IN_CONTEXT, MAJOR)
        lost: cython.uint = self._lone_lost_word()
        if lost:
            self.matcher.find_lost(lost, typos)
            self._credit_levels(LEVELS, 2 * LEVELS, IN_NAME, MAJOR)
        self._credit_levels(0, 2 * LEVELS, IN_NAME, MINOR)
        return self._credit_levels(0, 2 * LEVELS, IN_CONTEXT, MINOR)

    def _clear(self) -> cython.int:
        blank: Account = Account(0, 0, 0, 0, 0, 0, 0, 0, 0)
        accounts: cython.pointer[Account] = cython.cast(cython.pointer[Account], self.accounts.data)
        i: cython.Py_ssize_t
        for i in range(self.touched.size):
            accounts[cython.cast(cython.p_int, self.touched.data)[i]] = blank
        self.touched.size = self.complete = self.known = 0
        self.matcher.clear()
        self.claims.size = 1  # claim 0 stands for none
        self.accounts.push(self.names.records.size - self.accounts.size)
        self.touched.room(self.names.records.size)
        for i in range(MAX_WORDS):
            self.holders[i] = 0
        return 0

    def _lone_lost_word(self) -> cython.uint:
        """The mask of the query's word that no label has, if there is just one."""
        lost: cython.uint = 0
        word: cython.int
        for word in range(self.query.word_count):
            lost |= cython.cast(cython.uint, self.holders[word] == 0) << word
        return 0 if lost & (lost - 1) else lost

    def _has_enough_leaders(self, wanted: cython.int) -> cython.bint:
        """Whether that many labels begin with the query. The least obscure of them are then the `leaders`."""
        records: cython.pointer[Name] = cython.cast(cython.pointer[Name], self.names.records.data)
        self.leaders.reset(wanted, -INFINITY)
        number: cython.Py_ssize_t
        i: cython.int
        for number in range(self.matcher.matches.size):
            match: cython.pointer[Match] = (
                cython.cast(cython.pointer[Match], self.matcher.matches.data) + number
            )
            if match.cost or match.flaws > UNFINISHED or match.asked != self.query.all_words:
                continue
            for i in range(match.posting_counts[IN_NAME]):
                posting: cython.pointer[Posting] = match.postings[IN_NAME] + i
                if posting.offset == 0 and self.visible[posting.slot]:
                    name: cython.pointer[Name] = records + posting.name
                    if -name.obscurity > self.leaders.floor and not name.is_alias:
                        self.leaders.offer(-name.obscurity, 0, 0)
        return self.leaders.size == wanted and not self.query.is_cut

    def _credit_levels(
        self, first: cython.int, stop: cython.int, field: cython.int, stage: cython.int
    ) -> cython.int:
        if stage == MINOR and not self.query.has_short_word:
            return 0
        matches: cython.pointer[Match] = cython.cast(cython.pointer[Match], self.matcher.matches.data)
        level: cython.int
        for level in range(first, stop):
            number: cython.int = self.matcher.firsts[level]
            while number >= 0:
                match: cython.pointer[Match] = matches + number
                is_minor: cython.bint = match.is_short and (match.flaws or field == IN_CONTEXT)
                is_due: cython.bint = is_minor == (stage == MINOR) and (
                    field == IN_NAME or _suits_context(match)
                )
                if is_due and match.posting_counts[field]:
                    self._credit(number, field, stage)
                number = match.following
        return 0

    def _credit(self, number: cython.int, field: cython.int, stage: cython.int) -> cython.int:
        match: cython.pointer[Match] = cython.cast(cython.pointer[Match], self.matcher.matches.data) + number
        records: cython.pointer[Name] = cython.cast(cython.pointer[Name], self.names.records.data)
        self.claims.room(match.posting_counts[field])
        holders: cython.int = 0
        i: cython.int
        for i in range(match.posting_counts[field]):
            posting: Posting = match.postings[field][i]
            if not self.visible[posting.slot]:
                continue
            name: cython.pointer[Name] = records + posting.name
            account: cython.pointer[Account] = cython.cast(cython.pointer[Account], self.accounts.data)
            account += posting.name
            if stage == MINOR and not account.found:
                holders += 1
                continue
            if stage == LEADERS and (
                posting.offset or (-name.obscurity < self.leaders.floor and name.letters > match.length)
            ):
                continue
            found: cython.uint = account.found
            if field == IN_NAME:
                self._claim(account, number, posting)
            elif match.asked & ~found:
                account.in_context |= match.asked & ~found
                _enter(account, match, match.cost)
            if not found:
                cython.cast(cython.p_int, self.touched.data)[self.touched.size] = posting.name
                self.touched.size += 1
            if not match.flaws:
                self.known |= match.asked
            holders += account.found & ~found != 0
            if found != account.found == self.query.all_words and account.flaws <= UNFINISHED:
                self.complete += not (name.is_alias or account.in_context or self.query.is_cut)

        asked: cython.uint = match.asked
        while asked:
            self.holders[trailing_zeros(asked)] += holders
            asked &= asked - 1
        return 0

    def _claim(self, account: cython.pointer[Account], number: cython.int, posting: Posting) -> cython.void:
        """Give the match the letters of the name at the posting, unless a better match has them."""
        matches: cython.pointer[Match] = cython.cast(cython.pointer[Match], self.matcher.matches.data)
        claims: cython.pointer[Claim] = cython.cast(cython.pointer[Claim], self.claims.data)
        match: cython.pointer[Match] = matches + number
        offset: cython.int = posting.offset + match.skipped
        drift: cython.int = distance(offset - match.offset)
        is_part: cython.bint = posting.glued_before or (posting.glued_after and match.flaws == TYPO)
        cost: cython.int = match.cost + (GLUED if is_part else 0)
        before: Account = account[0]
        if before.found:
            last: cython.pointer[Claim] = claims + before.last_claim
            if before.found != match.asked and not before.found & ~match.asked:
                before = Account(
                    0, 0, 0, 0, 0, 0, 0, 0, 0
                )  # "work flwo" is all of Workflow, not just its start
            elif (
                before.last_claim and matches[last.match].asked == match.asked and not match.flaws & INITIALS
            ):
                # Of two readings of one piece, take the cheaper, then the nearer to its place in the query.
                saving: cython.int = before.cost - last.before.cost - cost
                nearer: cython.int = distance(last.offset - match.offset) - drift
                if (
                    saving or nearer or last.offset - offset
                ) > 0 and before.in_context == last.before.in_context:
                    before = last.before
        new: cython.uint = match.asked & ~before.found
        taking: cython.uint = ((cython.cast(cython.ulonglong, 1) << match.words) - 1) << posting.word
        if not new or (taking and not taking & ~before.taken):
            return

        claims[self.claims.size] = Claim(number, offset, before)
        account[0] = before
        account.last_claim = self.claims.size
        self.claims.size += 1
        _enter(account, match, cost)
        account.taken |= taking
        account.drift = max(account.drift, min(drift, 255))
        account.letters += match.length
        counted: cython.uint = match.asked & ~new
        while counted:
            word: cython.int = trailing_zeros(counted)
            account.letters -= self.query.starts[word + 1] - self.query.starts[word]
            counted &= counted - 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _enter(account: cython.pointer[Account], match: cython.pointer[Match], cost: cython.int) -> cython.void:
    account.rough |= match.asked & ~account.found if match.flaws else 0
    account.found |= match.asked
    account.flaws |= match.flaws
    account.cost += cost


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _suits_context(match: cython.pointer[Match]) -> cython.bint:
    """Contexts have so many words that a loose match would be found in most."""
    if match.flaws & UNFINISHED:
        return match.flaws == UNFINISHED and match.length >= MIN_CONTEXT_PREFIX
    return not match.flaws & (DOUBTFUL | INFIX)
