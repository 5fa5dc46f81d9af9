"""One language of a lexicon: its words in, terms out."""

from __future__ import annotations

from formats.lexicon import FULL_WEIGHT, MAX_TARGETS, Reversals
from runtime.lexicon.units_kernel import UNKNOWN, Units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.lexicon import LexiconTable

    English = tuple[tuple[bytes, float], ...]
    Term = tuple[bytes, English]
    Pieces = list[tuple[int, int, int]]

REACH = 3  # the terms that a reverser looks through for its verb
# A reverser that has no translation this likely means nothing else, so it reverses any verb.
# Any other, such as the word for "cancel", reverses only those that have a usual reverse.
OWN_MEANING = 0.4
MIN_VERB_WEIGHT = 0.25
LITERAL_SHARE = 0.45  # what a reversed verb and its reverser keep of their own weights


class LexiconLanguage:
    def __init__(self, table: LexiconTable) -> None:
        self.table, self.units = table, Units(table)
        self._targets, self._english = table.targets.view(), table.english.split(b"\n")
        self._translations: dict[int, English] = {}
        self._reversals = table.reversals or Reversals(frozenset(), frozenset(), {}, frozenset())
        # For each reverser's unit, the way to its verb.
        self._steps = {
            pieces[0][2]: step
            for step, reversers in ((1, self._reversals.before), (-1, self._reversals.after))
            for _, pieces in map(self.units.split, reversers)
            if len(pieces) == 1
        }

    def english_of(self, unit: int) -> English:
        """A unit's English words and their weights, best first. A particle or an article has none."""
        if unit not in self._translations:
            rows = range(self.units.first_targets[unit], self.units.first_targets[unit + 1])
            weights = self.table.weights.data
            self._translations[unit] = tuple(
                (self._english[self._targets[row]], weights[row] / FULL_WEIGHT) for row in rows
            )
        return self._translations[unit]

    def terms(self, words: bytes, pieces: Pieces) -> list[Term]:
        terms: list[Term] = []
        reversers: dict[int, int] = {}
        unknown_stop = -1
        for start, stop, unit in pieces:
            source = words[start:stop]
            if unit != UNKNOWN:
                english = self._translations.get(unit) or self.english_of(unit)
                if unit in self._steps:
                    reversers[len(terms)] = self._steps[unit]
                if english or unit in self._steps:
                    terms.append((source, english))
            elif source.isascii():
                terms.append((source, ((source, 1.0),)))
            else:  # unknown characters that touch are one unknown word
                terms.append((terms.pop()[0] + source if start == unknown_stop else source, ()))
                unknown_stop = stop
        return self._with_reverses(terms, reversers) if reversers else terms

    def _with_reverses(self, terms: list[Term], reversers: dict[int, int]) -> list[Term]:
        """Each reverser joins its verb: ブロック and 解除 become the one term ブロック, for `unblock`."""
        reverses = {at: self._reverse_of(term[1]) for at, term in enumerate(terms) if at not in reversers}
        usual, joined = self._reversals.usual, set()
        for place, step in reversers.items():
            source, own = terms[place]
            is_vague = not own or own[0][1] < OWN_MEANING
            near = [at for at in range(place + step, place + step * (REACH + 1), step) if reverses.get(at)]
            if verbs := [at for at in near if reverses[at] in usual] or (near if is_vague else []):
                verb_source, english = terms[verbs[0]]
                literal = ((word, LITERAL_SHARE * weight) for word, weight in english[:2] + own[:1])
                terms[verbs[0]] = verb_source, ((reverses.pop(verbs[0]), english[0][1]), *literal)
                joined.add(place)
            elif is_vague:
                others = (target for target in own[: MAX_TARGETS - 1] if target[0] != b"not")
                terms[place] = source, ((b"not", OWN_MEANING), *others)
        return [term for place, term in enumerate(terms) if place not in joined]

    def _reverse_of(self, english: English) -> bytes:
        """Of its likeliest word that is a verb; empty if there is none."""
        likely = (word for word, weight in english if weight >= MIN_VERB_WEIGHT)
        return next(filter(None, map(self._reversals.reverses.get, likely)), b"")
