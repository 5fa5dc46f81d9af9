"""A team's lexicon: the one that it starts from, with what its own translations add."""

from collections.abc import Mapping, Sequence

from formats.lexicon import NEUTRAL_CUE, Table, body_of
from runtime.lexicon.model import Lexicon
from runtime.lexicon.units_kernel import UNKNOWN
from trainer.job.task import Fitted
from trainer.lexicon import cues
from trainer.lexicon.corpus import Pair
from trainer.lexicon.entries import learn, learn_terms
from trainer.lexicon.packing import Entries, pack, unpack
from trainer.lexicon.units import first_units, script_of

JARGON = "en"  # the language of a team's own words for English ones
UNNAMED = "team"
MIN_KNOWN_SHARE = 0.75
MAX_TERM_WORDS = 3


def fit(corpora: Mapping[str, Sequence[Pair]], start: Lexicon | None) -> Fitted:
    scripts = dict(start.schema.scripts) if start else {}
    tables: dict[str, Table | str] = {}
    known = (
        {name: (unpack(start.language(name)), start.table(name).unspaced) for name in scripts}
        if start
        else {}
    )
    found_cues = cues.unpack_cues(start.schema.cues) if start else {}
    english = _english_frequencies(start)

    for name, pairs in corpora.items():
        if name == JARGON:
            continue
        texts = [pair.words for pair in pairs]
        if name in known:
            entries, unspaced = known[name]
            known[name] = (
                entries | learn(pairs, entries, unspaced=unspaced, latin=not scripts[name]),
                unspaced,
            )
        else:
            scripts[name] = script_of(texts)
            units, unspaced = first_units(texts, scripts[name])
            known[name] = learn(pairs, units, unspaced=unspaced, latin=not scripts[name]), unspaced
        if not scripts[name]:
            ours = cues.commonest([english, cues.frequencies(pair.english for pair in pairs)])
            for key, cue in cues.learn_cues(cues.frequencies(texts), ours).items():
                found_cues[key] = (
                    max(cue, found_cues.get(key, 0)) if cue > NEUTRAL_CUE else found_cues.get(key, cue)
                )

    jargon: Entries = {}
    if JARGON in corpora:
        jargon = learn_terms(corpora[JARGON])
        found_cues |= cues.certain_cues(jargon)
        scripts[JARGON] = b""
        known.setdefault(JARGON, ({}, False))
    for name, (entries, unspaced) in known.items():  # jargon turns up in any language
        tables[name] = pack(entries | jargon, unspaced=unspaced)
    return Fitted(body_of(cues.pack_cues(found_cues).to_map(), scripts, tables))


def language_of(pairs: Sequence[Pair], start: Lexicon | None) -> str:
    """The starting lexicon's language that these texts are in; or else jargon, or a language of their own."""
    sample = b" ".join(pair.words for pair in pairs[:: len(pairs) // 500 + 1])
    script = script_of([sample])
    is_glossary = all(pair.words.count(b" ") < MAX_TERM_WORDS + 2 for pair in pairs)
    if start and (reading := start.read(sample.decode())):
        name, _, pieces = reading
        known = sum(stop - first for first, stop, unit in pieces if unit != UNKNOWN)
        is_known = known >= MIN_KNOWN_SHARE * sum(stop - first for first, stop, _ in pieces)
        if (
            name != JARGON
            and bool(script) == bool(start.schema.scripts[name])
            and (is_known or (script and is_glossary))
        ):
            return name
    return JARGON if is_glossary and not script else UNNAMED


def _english_frequencies(start: Lexicon | None) -> dict[bytes, float]:
    """By Zipf's law, from the order in which the starting lexicon lists its English words."""
    lists = [start.table(name).english.split() for name in start.schema.tables] if start else []
    return {word: 0.1 / (rank + 10) for words in lists for rank, word in enumerate(words)}
