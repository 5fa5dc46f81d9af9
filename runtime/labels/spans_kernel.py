"""From a name's claims back to the characters of its original text."""

import cython
from cython.cimports.runtime.labels.layout import INITIALS, Account, Claim, Letter, Match, Name
from cython.cimports.runtime.labels.names_kernel import is_initial
from cython.cimports.runtime.labels.pile_kernel import Pile
from cython.cimports.runtime.labels.tally_kernel import Tally


def matched_spans(tally: Tally, name: cython.int, marks: Pile) -> tuple[tuple[int, int], ...]:
    """Ordered (start, stop) ranges that do not touch. `marks` is scratch."""
    record: cython.pointer[Name] = cython.cast(cython.pointer[Name], tally.names.records.data) + name
    letters: cython.pointer[Letter] = cython.cast(cython.pointer[Letter], tally.names.letters.data)
    letters += record.first_letter
    marks.size = 0
    is_matched: cython.p_char = cython.cast(cython.p_char, marks.push(record.letters))
    number: cython.int = cython.cast(cython.pointer[Account], tally.accounts.data)[name].last_claim
    i: cython.int
    while number:
        claim: cython.pointer[Claim] = cython.cast(cython.pointer[Claim], tally.claims.data) + number
        match: cython.pointer[Match] = (
            cython.cast(cython.pointer[Match], tally.matcher.matches.data) + claim.match
        )
        left: cython.int = match.length
        for i in range(claim.offset, record.letters):
            if not match.flaws & INITIALS or is_initial(letters, i):
                is_matched[i], left = True, left - 1
                if not left:
                    break
        number = claim.before.last_claim

    spans = []
    start: cython.int = 0
    stop: cython.int = 0
    for i in range(record.letters):
        if is_matched[i]:
            if letters[i].start > stop:
                if stop:
                    spans.append((start, stop))
                start = letters[i].start
            stop = letters[i].stop
    if stop:
        spans.append((start, stop))
    return tuple(spans)
