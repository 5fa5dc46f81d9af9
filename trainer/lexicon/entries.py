"""A language's entries from its evidence: units, then the words and phrases that mean something else."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations

from formats.lexicon import COST_STEPS, MAX_TARGETS, MAX_UNIT_BYTES, LexiconTable
from runtime.lexicon.language import LexiconLanguage
from runtime.lexicon.units_kernel import Units
from trainer.lexicon.corpus import SentencePair
from trainer.lexicon.evidence import AlignedText, UnitCounts, stem_of, whole_texts
from trainer.lexicon.packing import Entries, UnitEntry, pack, unpack
from trainer.lexicon.units import first_units

# English that no search needs.
FILLERS = frozenset(
    b"a an and are as at be been being by can could did do does for from had has have in into is it its "
    b"of or s t that the their them there these they this those to was were which will with would you "
    b"your".split()
)
MIN_WEIGHT, CLEAR_WEIGHT = 0.1, 0.4
DOUBT = 0.25  # added to every count, so that one occurrence is not certain
# A particle is seen this often, and stands for other words than fillers less often than this.
MIN_PARTICLE_COUNT, MAX_PARTICLE_SHARE = 15, 0.2
PARTICLE_COST = 5.5  # a rarer unit without English may just have too many meanings
MIN_GAP, MIN_TERM_GAP = 0.3, 0.5  # in a weight, for which a word or phrase gets an entry beside its parts
MIN_WORD_COUNT = 3
START_TOKENS = 2000  # a starting lexicon counts for as much as a text of this length
NEW_WORD_COST = 8
MAX_TERM_WORDS = 3
# A number, or a fragment: no Japanese word starts with a long or a small kana.
_NO_UNIT = re.compile(rb"\d+$|" + "|".join("ーァィゥェォャュョッぁぃぅぇぉゃゅょ").encode())

Weights = dict[bytes, float]


def learn_language(pairs: Sequence[SentencePair], script: bytes) -> LexiconTable:
    units, unspaced = first_units((pair.words for pair in pairs), script)
    if unspaced:  # The first pieces were a guess. Aligning has joined some, and shown which are particles.
        entries = _learn(pairs, units, {}, script, unspaced, terms=[])
        entries |= _missed_words(pairs, entries)
        units = {unit: entry for unit, entry in entries.items() if not _has_particle(unit, entries)}
    terms = [pair for pair in pairs if _is_term(pair) and any(b" " not in text for text in pair)]
    return pack(_learn(pairs, units, {}, script, unspaced, terms), unspaced=unspaced)


def extend_language(pairs: Sequence[SentencePair], table: LexiconTable, script: bytes) -> LexiconTable:
    language, terms = LexiconLanguage(table), list(filter(_is_term, pairs))
    start = unpack(language)
    # A word that its pieces do not explain is aligned whole, so that they keep their own meanings.
    new = {
        words: UnitEntry(NEW_WORD_COST) for words, english in terms if _is_new_word(words, english, language)
    }
    entries = _learn(pairs, new | start, start, script, table.unspaced, terms)
    return pack(entries, unspaced=table.unspaced, reversals=table.reversals)


def _is_new_word(words: bytes, english: bytes, language: LexiconLanguage) -> bool:
    found = {stem_of(word) for word, _ in _by_parts(words, language)}
    return (
        b" " not in words and len(words) <= MAX_UNIT_BYTES and found.isdisjoint(map(stem_of, english.split()))
    )


def learn_jargon(pairs: Sequence[SentencePair]) -> Entries:
    """Each text stands for its English, and a single word still for itself too."""
    return {
        term: UnitEntry(
            1, dict(list(_weights(seen).items())[: MAX_TARGETS - 1]) | ({} if b" " in term else {term: 0.5})
        )
        for term, seen in whole_texts(pairs).items()
        if len(term) <= MAX_UNIT_BYTES
    }


def _learn(
    pairs: Sequence[SentencePair],
    units: Entries,
    start: Entries,
    script: bytes,
    unspaced: bool,
    terms: Sequence[SentencePair],
) -> Entries:
    """Align the text as `units` split it. It adds to `start`, and each of `terms` may be an entry whole."""

    def is_own(unit: bytes) -> bool:
        return len(unit) <= MAX_UNIT_BYTES and not _NO_UNIT.match(unit) and not (script and unit.isascii())

    known = {
        unit: UnitCounts(0, {}).with_prior(entry.english, 1 + START_TOKENS * math.exp(-entry.cost))
        for unit, entry in start.items()
    }
    text = AlignedText(pairs, Units(pack(units, unspaced=unspaced)), known)
    seen, forms = text.units(), {} if unspaced else text.forms()
    total = sum(evidence.total for evidence in seen.values())

    whole = whole_texts(terms)
    # A unit that was only ever seen as a whole text needs no links.
    seen |= {unit: whole[unit] for unit in seen if unit in whole and whole[unit].total >= seen[unit].total}

    entries = dict(start)
    for unit, evidence in seen.items():
        if unit in forms and forms[unit].total >= MIN_WORD_COUNT:  # a stem that is a word means that
            evidence = forms[unit].with_prior(_weights(evidence), 1)
        if unit in start:
            merged = evidence.with_prior(start[unit].english, known[unit].total)
            entries[unit] = UnitEntry(start[unit].cost, _weights(merged))
        elif is_own(unit) and (english := _meaning(evidence)) is not None:
            entries[unit] = UnitEntry(math.log(total / evidence.total), english)

    reader = LexiconLanguage(pack(entries, unspaced=unspaced))
    aligned = forms | text.phrases()
    for unit, evidence in (whole | aligned).items():
        if is_own(unit) and unit not in seen:
            by_parts = _by_parts(unit, reader)
            english = _weights(evidence.with_prior(dict(by_parts), 0.5))
            gaps = _gaps(english, by_parts)
            # A team's terms are meant. Any other whole text must have a word that its parts all but lack.
            is_term = unit not in aligned and not start
            if english and (max(gaps) > MIN_TERM_GAP if is_term else max(map(abs, gaps)) > MIN_GAP):
                entries[unit] = UnitEntry(
                    min(math.log(total / evidence.total), reader.units.split(unit)[0] / COST_STEPS - 1),
                    english,
                )
    return entries


def _is_term(pair: SentencePair) -> bool:
    return all(text.count(b" ") < MAX_TERM_WORDS for text in pair)


def _meaning(evidence: UnitCounts) -> Weights | None:
    """Empty for a particle, and None where the evidence shows nothing."""
    meant = sum(count for word, count in evidence.english.items() if word not in FILLERS)
    is_common = evidence.total >= MIN_PARTICLE_COUNT
    english = {} if is_common and meant < MAX_PARTICLE_SHARE * evidence.total else _weights(evidence)
    return english if english or is_common else None


def _weights(evidence: UnitCounts) -> Weights:
    """The likeliest English words. A stem's forms count together, as the commonest of them."""
    forms: defaultdict[bytes, Weights] = defaultdict(dict)
    for word, count in evidence.english.items():
        if word not in FILLERS and not word.isdigit():
            forms[stem_of(word)][word] = count
    weights = [
        (max(counts, key=counts.__getitem__), min(sum(counts.values()) / (evidence.total + DOUBT), 1))
        for counts in forms.values()
    ]
    weights.sort(key=lambda target: -target[1])
    return {word: weight for word, weight in weights[:MAX_TARGETS] if weight >= MIN_WEIGHT}


def _by_parts(words: bytes, language: LexiconLanguage) -> list[tuple[bytes, float]]:
    terms = language.terms(words, language.units.split(words)[1])
    return [(word, weight) for _, english in terms for word, weight in english if word != words]


def _gaps(whole: Weights, parts: list[tuple[bytes, float]]) -> list[float]:
    gaps: defaultdict[bytes, float] = defaultdict(float)
    for word, weight in parts:
        gaps[stem_of(word)] -= weight
    for word, weight in whole.items():
        gaps[stem_of(word)] += weight
    return list(gaps.values())


def _missed_words(pairs: Sequence[SentencePair], entries: Entries) -> Entries:
    """Two characters that often start a word, and are read apart although neither means much alone."""
    reader = LexiconLanguage(pack(entries, unspaced=True))
    words = Counter(word for pair in pairs for word in pair.words.decode().split())
    starts: Counter[bytes] = Counter()
    for word, count in words.items():
        start, first_stop = word[:2].encode(), reader.units.split(word.encode())[1][0][1]
        if first_stop < len(start) and all(weight < CLEAR_WEIGHT for _, weight in _by_parts(start, reader)):
            starts[start] += count
    total = words.total()
    return {
        start: UnitEntry(math.log(total / count))
        for start, count in starts.items()
        if count >= MIN_WORD_COUNT
    }


def _has_particle(unit: bytes, entries: Entries) -> bool:
    """Whether it is a word and a particle, and means that word or is a rare form of a longer one."""
    text, entry = unit.decode(), entries[unit]
    for place in range(1, len(text)):
        for first, second in permutations((text[:place].strip(), text[place:].strip())):
            word, particle = entries.get(first.encode()), entries.get(second.encode())
            if word and word.english and particle and not particle.english and particle.cost < PARTICLE_COST:
                is_same = set(map(stem_of, list(entry.english)[:1])) <= set(map(stem_of, word.english))
                if is_same or (len(first) > 1 and entry.cost > word.cost):
                    return True
    return False
