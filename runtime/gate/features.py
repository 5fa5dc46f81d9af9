"""What a gate knows of a query: its words, and where BM25 put the declarations that it seems to name."""

from __future__ import annotations

import math
import re
from array import array

from runtime.gate.names_kernel import Declarations, count_words
from runtime.gate.ranks_kernel import Ranks
from runtime.search.names import declared_name
from runtime.text.tokens import plain_tokens, split_tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

PAGE_SIZE = 20
MAX_WORDS = 64
MAX_CHARACTERS = 4096
# The log odds that a declaration is the one meant rise with its BM25 score, with the query's words that it
# holds inside identifiers, and with those in its signature. They fall if its name only starts like the word.
ODDS_PER_SCORE, ODDS_PER_MISSED_WORD, ODDS_PER_OPENING_WORD = 0.2, 0.7, 1.6
ODDS_IF_INEXACT, ODDS_IF_INEXACT_AND_DOUBTFUL = -5, -3
# A query that names nothing may want a document at any depth, so it counts as naming one this deep.
UNNAMED_RANK = 200

_IDENTIFIER = re.compile(r"[\w$]+")


class GateFeatures:
    """Follows a catalog's slots as an engine does. It indexes declared names, and nothing of any helper's."""

    def __init__(self) -> None:
        self._names = Declarations()

    def start_append(self, texts: list[str], places: Sequence[int]) -> None:
        self._names.append(map(declared_name, texts))
        self._places = places

    def discard(self, slot: int) -> None:
        """Its place says that it has gone."""

    def of(
        self, query: str, scores: Sequence[float], texts: list[str], mask: bytearray | None
    ) -> array[float]:
        """The values of `model.FEATURES`, given BM25's `scores`. Slots outside `mask` have no say."""
        order = Ranks(scores, self._places, mask)
        subject, *others = _IDENTIFIER.findall(query)[:MAX_WORDS] or [""]
        named = self._named(subject, order)
        identifiers = [word for word in others if "_" in word or word[1:] != word[1:].lower()]
        mentioned = {
            slot for word in identifiers for slot, exact in self._named(word, order).items() if exact
        }
        ranks = order.ranks(mentioned.union(named))

        tokens, parts = plain_tokens(query).split(), split_tokens(query).split()
        whole, words = set(tokens[:MAX_WORDS]), set(parts[:MAX_WORDS])
        doubtful = _may_be_prose(subject, others)
        inexact_odds = ODDS_IF_INEXACT_AND_DOUBTFUL if doubtful else ODDS_IF_INEXACT
        candidates = []
        for slot, rank in ranks.items():
            if slot in named:
                text = texts[slot][:MAX_CHARACTERS]
                missed, in_opening = count_words(split_tokens(text), plain_tokens(text), words, whole)
                odds = ODDS_PER_SCORE * scores[slot] + ODDS_PER_MISSED_WORD * missed
                odds += ODDS_PER_OPENING_WORD * in_opening + inexact_odds * (not named[slot])
                candidates.append((odds, rank, missed > 0 or doubtful))

        page = order.top(PAGE_SIZE)
        first, second, *_, last = [scores[slot] for slot in page] + [0.0] * (PAGE_SIZE - len(page))
        covered = whole.intersection(plain_tokens(texts[page[0]][:MAX_CHARACTERS] if page else "").split())
        return array(
            "f",
            [
                *_expectations(candidates or [(0.0, UNNAMED_RANK, True)]),
                math.log(min((ranks[slot] for slot in mentioned), default=UNNAMED_RANK)),
                len(tokens),
                1 - len(tokens) / len(parts) if parts else 0,
                first,
                (first - second) / (1 + first),
                last / first if first else 0,
                len(covered) / max(len(whole), 1),
            ],
        )

    def _named(self, word: str, order: Ranks) -> dict[int, bool]:
        """The visible declarations that `word` may stand for. There are none unless one matches exactly."""
        found = {slot: exact for slot, exact in self._names.starting_like(word).items() if order.shows(slot)}
        return found if any(found.values()) else {}


def _may_be_prose(subject: str, others: list[str]) -> bool:
    """`Get returns the key` and `getKey or nil` name a function. `Get the key` may match one by chance."""
    has_verb = bool(others) and others[0].endswith("s")
    return b" " not in split_tokens(subject) and not has_verb


def _expectations(candidates: list[tuple[float, int, bool]]) -> tuple[float, float, float]:
    """Over the likely declarations: the stakes where a helper may help and where not, and the log rank.

    A stake is about what bringing a document to the top would gain. Where BM25 missed no word, a keyword
    helper has nothing to lift it with, and its own picks push it down.
    """
    total = saving = harm = log_rank = 0.0
    best_odds = max(candidates)[0]
    for odds, rank, may_help in candidates:
        weight = math.exp(odds - best_odds)
        stake = 1 + rank / PAGE_SIZE if rank > 10 else 0
        total += weight
        saving += weight * stake * may_help
        harm += weight * stake * (not may_help)
        log_rank += weight * math.log(rank)
    return saving / total, harm / total, log_rank / total
