"""How a language undoes a verb: English has `unblock`, where Japanese has ブロック and then 解除."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from formats.lexicon import COST_STEPS, MAX_UNIT_BYTES, LexiconTable, Reversals
from runtime.lexicon.language import LITERAL_SHARE, OWN_MEANING, LexiconLanguage
from runtime.lexicon.units_kernel import MIN_STEM_LETTERS, UNKNOWN
from trainer.lexicon import evidence
from trainer.lexicon.corpus import SentencePair
from trainer.lexicon.packing import Entries, UnitEntry, pack, unpack, updated

# A verb has a participle, and follows `to` this often, and in this share of its uses.
MIN_INFINITIVES, MIN_INFINITIVE_SHARE = 2, 0.01
MAX_ENGLISH_WORDS, REACH = 8, 3  # of a sentence that is counted; in pieces, from a verb to its reverser
# A reverser is seen to reverse this many verbs, and does so this often when it stands near one.
MIN_VERBS, MIN_SHARE = 3, 0.4
MAX_PREFIX_LETTERS, PREFIX_COST, MAX_PREFIXED_COST = 3, 2.0, 10.0
PREFIXED_WEIGHT = 0.6
MAX_COST = 12.5  # a rarer unit's meaning is too doubtful to build on
_PREFIXES = (b"un", b"de", b"dis")
# English that reverses the next word. "Don't" is read as "don t".
_NEGATIONS = frozenset([b"stop", b"longer", b"t"])
# A unit that means one of these stems reverses too, even if the texts never put it beside a verb.
_UNDOING = frozenset([b"stop", b"cancel", b"undo", b"revok", b"don", b"never"])
_NOT = frozenset([b"not", b"cannot", b"don", b"never", b"no"])

stem_of = cache(evidence.stem_of)


class EnglishVerbs(NamedTuple):
    """:ivar reverses: by each verb's stem, its `un-` form. `usual` are the stems whose form is in use."""

    reverses: dict[bytes, bytes]
    usual: set[bytes]

    @classmethod
    def of(cls, sentences: Iterable[bytes], dictionary: Iterable[bytes] = ()) -> "EnglishVerbs":
        words = b" ".join(sentences).split()
        counts, known = Counter(words), {*words, *dictionary}
        infinitives = Counter(word for before, word in pairwise(words) if before == b"to" and len(word) > 2)
        inflected = {stem_of(word) for word in counts if word.endswith((b"ed", b"ing"))}
        verbs = [
            word
            for word, count in reversed(infinitives.most_common())
            if count >= max(MIN_INFINITIVES, MIN_INFINITIVE_SHARE * counts[word])
            if stem_of(word) in inflected and not word.startswith(b"un")
        ]
        usual = {stem_of(verb) for verb in verbs if b"un" + verb in known}
        return cls({stem_of(verb): b"un" + verb for verb in verbs}, usual)

    def undone_by(self, word: bytes) -> bytes | None:
        """The stem of the verb that a word looks like the reverse of."""
        stems = (stem_of(word.removeprefix(prefix)) for prefix in _PREFIXES if word.startswith(prefix))
        return next((stem for stem in stems if stem in self.reverses), None)


class Neighbour(NamedTuple):
    """One unit near a verb, or two in a row."""

    words: bytes
    follows: bool


class VerbUse(NamedTuple):
    verb: bytes
    is_reversed: bool
    neighbours: set[Neighbour]


def with_reversals(table: LexiconTable, pairs: Sequence[SentencePair], verbs: EnglishVerbs) -> LexiconTable:
    language = LexiconLanguage(table)
    entries = unpack(language)
    # Without the phrases that are reverses already, such as ロック解除, whose parts have the most to teach.
    plain = {unit: entry for unit, entry in entries.items() if not verbs.undone_by(_best(entry))}
    reader = LexiconLanguage(pack(plain, unspaced=table.unspaced))
    short = (pair for pair in pairs if pair.english.count(b" ") < MAX_ENGLISH_WORDS)
    uses = [use for pair in short for use in _verb_uses(pair, reader, verbs)]
    reversers = [found for found in _reversers(uses) if not _is_needless(found, language)]
    if not reversers:
        return table
    phrases = (words for words, _ in reversers if words not in entries)
    added = {words: UnitEntry(language.units.split(words)[0] / COST_STEPS - 1) for words in phrases}
    if not table.unspaced:
        added |= _prefixed(entries, plain, verbs)
    undoing = (
        Neighbour(unit, reversers[0].follows) for unit, entry in plain.items() if _means_undoing(entry)
    )
    sides = dict(found for found in undoing if not _is_needless(found, language))
    sides |= dict(reversed(reversers))
    reverses = {word: verbs.reverses.get(stem_of(word), b"") for word in sorted(table.english.split())}
    reversals = Reversals(
        before=frozenset(unit for unit, follows in sides.items() if not follows),
        after=frozenset(unit for unit, follows in sides.items() if follows),
        # `invalid` shares a stem with `invalidate`, and is no form of it.
        reverses={
            word: reverse for word, reverse in reverses.items() if 0 < len(reverse) <= len(b"un" + word)
        },
        usual=frozenset(verbs.reverses[stem] for stem in verbs.usual),
    )
    return updated(table, added, reversals)


def _verb_uses(pair: SentencePair, reader: LexiconLanguage, verbs: EnglishVerbs) -> Iterator[VerbUse]:
    """Of the verbs with a usual reverse that both sides have."""
    english, pieces = pair.english.split(), reader.units.split(pair.words)[1]
    undone = set(map(verbs.undone_by, english))
    undone |= {stem_of(word) for before, word in pairwise(english) if before in _NEGATIONS}
    counted = verbs.usual & undone.union(map(stem_of, english))
    for place, (_, _, unit) in enumerate(pieces):
        meaning = () if unit == UNKNOWN else reader.english_of(unit)
        if meaning and (verb := stem_of(meaning[0][0])) in counted:
            neighbours = {
                Neighbour(pair.words[pieces[first][0] : pieces[last][1]], first > place)
                for first in range(max(place - REACH, 0), min(place + REACH + 1, len(pieces)))
                for last in range(first, min(first + 2, len(pieces)))
                if not first <= place <= last
            }
            yield VerbUse(
                verb, verb in undone, {near for near in neighbours if len(near.words) <= MAX_UNIT_BYTES}
            )


def _reversers(uses: list[VerbUse]) -> list[Neighbour]:
    """The best first. Each explains its uses away, so that `nicht mehr` leaves nothing to `mehr`."""
    counts = Counter(neighbour for use in uses for neighbour in use.neighbours)
    unexplained = [use for use in uses if use.is_reversed]
    found: list[Neighbour] = []
    while True:
        verbs = defaultdict(list)
        for use in unexplained:
            for neighbour in use.neighbours:
                verbs[neighbour].append(use.verb)
        merits = {
            neighbour: len(set(seen)) * len(seen) / counts[neighbour]
            for neighbour, seen in verbs.items()
            if len(set(seen)) >= MIN_VERBS and len(seen) >= MIN_SHARE * counts[neighbour]
        }
        if not merits:
            return found
        found.append(max(sorted(merits), key=merits.__getitem__))
        unexplained = [use for use in unexplained if found[-1] not in use.neighbours]


def _prefixed(entries: Entries, plain: Entries, verbs: EnglishVerbs) -> Entries:
    """Each common verb with each prefix that reverses several, as `ent` does `sperren`."""
    stems = {
        unit: stem_of(_best(entry))
        for unit, entry in plain.items()
        if b" " not in unit and len(unit.decode()) >= MIN_STEM_LETTERS and _is_clear(entry)
    }
    prefixes = defaultdict(set)
    for unit in entries.keys() - plain:
        text, verb = unit.decode(), verbs.undone_by(_best(entries[unit]))
        for length in range(2, MAX_PREFIX_LETTERS + 1):
            if text.isalpha() and stems.get(text[length:].encode()) == verb:
                prefixes[text[:length].encode()].add(verb)
    return {
        prefix + unit: UnitEntry(
            plain[unit].cost + PREFIX_COST,
            {verbs.reverses[stem]: PREFIXED_WEIGHT, _best(plain[unit]): PREFIXED_WEIGHT * LITERAL_SHARE},
        )
        for prefix, seen in prefixes.items()
        if len(seen) >= MIN_VERBS
        for unit, stem in stems.items()
        if stem in verbs.reverses and plain[unit].cost < MAX_PREFIXED_COST and prefix + unit not in entries
    }


def _means_undoing(entry: UnitEntry) -> bool:
    undoing = sum(weight for word, weight in entry.english.items() if stem_of(word) in _UNDOING)
    others = [weight for word, weight in entry.english.items() if stem_of(word) not in _UNDOING]
    return entry.cost <= MAX_COST and max(others, default=0) < OWN_MEANING <= undoing


def _is_needless(reverser: Neighbour, language: LexiconLanguage) -> bool:
    """Before a verb, "not" reads as English does. In `ne pas`, reversing the verb would negate twice."""
    terms = language.terms(reverser.words, language.units.split(reverser.words)[1])
    weights = [sum(weight for word, weight in english if word in _NOT) for _, english in terms]
    return not reverser.follows and min(weights, default=0) >= OWN_MEANING


def _is_clear(entry: UnitEntry) -> bool:
    return entry.cost <= MAX_COST and max(entry.english.values(), default=0) >= OWN_MEANING


def _best(entry: UnitEntry) -> bytes:
    return next(iter(entry.english), b"")
