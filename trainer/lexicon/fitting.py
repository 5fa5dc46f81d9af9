"""A team's lexicon: the one that it starts from, with what its own translations add."""

from collections.abc import Iterable, Mapping, Sequence

from formats.lexicon import JARGON, NEUTRAL_CUE, LexiconTable, body_of
from runtime.lexicon.model import Lexicon
from runtime.lexicon.units_kernel import UNKNOWN
from trainer.job.task import Fitted
from trainer.lexicon import cues
from trainer.lexicon.corpus import SentencePair
from trainer.lexicon.entries import FILLERS, extend_language, learn_jargon, learn_language
from trainer.lexicon.packing import pack, updated
from trainer.lexicon.reversals import EnglishVerbs, with_reversals
from trainer.lexicon.units import script_of

UNNAMED = "team"
MIN_KNOWN_SHARE = 0.75
MAX_GLOSSARY_WORDS = 4
SAMPLE_PAIRS = 500


def fit(corpora: Mapping[str, Sequence[SentencePair]], start: Lexicon | None) -> Fitted:
    scripts = dict(start.schema.scripts) if start else {}
    tables = {name: start.table(name) for name in scripts} if start else {}
    found_cues = cues.unpack_cues(start.schema.cues) if start else {}
    for name, pairs in corpora.items():
        if name == JARGON:
            scripts[name] = b""
            tables.setdefault(name, pack({}, unspaced=False))
            continue
        if name in tables:
            tables[name] = extend_language(pairs, tables[name], scripts[name])
        else:
            scripts[name] = script_of(pair.words for pair in pairs)
            verbs = EnglishVerbs.of(pair.english for pair in pairs)
            tables[name] = with_reversals(learn_language(pairs, scripts[name]), pairs, verbs)
        if not scripts[name]:
            found_cues = _with_cues_of(pairs, found_cues, tables.values())
    if jargon := learn_jargon(corpora.get(JARGON, [])):  # which turns up in any language
        tables = {name: updated(table, jargon) for name, table in tables.items()}
    return Fitted(body_of(cues.pack_cues(found_cues), scripts, tables))


def languages_of(pairs: Sequence[SentencePair], start: Lexicon | None) -> list[str]:
    """For each pair of a file that names no language. A glossary may mix two scripts."""
    if any(pair.words.count(b" ") >= MAX_GLOSSARY_WORDS for pair in pairs):
        return [_known_language(pairs, start, MIN_KNOWN_SHARE) or UNNAMED] * len(pairs)
    latin = (
        _known_language([pair for pair in pairs if pair.words.isascii()], start, MIN_KNOWN_SHARE) or JARGON
    )
    other = _known_language([pair for pair in pairs if not pair.words.isascii()], start, 0) or UNNAMED
    return [latin if pair.words.isascii() else other for pair in pairs]


def _known_language(pairs: Sequence[SentencePair], start: Lexicon | None, min_share: float) -> str | None:
    """The starting lexicon's language in their script whose units cover this share of these texts."""
    sample = b" ".join(pair.words for pair in pairs[:: len(pairs) // SAMPLE_PAIRS + 1])
    if not start or not (reading := start.read(sample.decode())):
        return None
    name, _, pieces = reading
    known = sum(stop - first for first, stop, unit in pieces if unit != UNKNOWN)
    is_covered = known >= min_share * sum(stop - first for first, stop, _ in pieces)
    is_alike = name != JARGON and bool(script_of([sample])) == bool(start.schema.scripts[name])
    return name if is_covered and is_alike else None


def _with_cues_of(
    pairs: Sequence[SentencePair], known: dict[int, int], tables: Iterable[LexiconTable]
) -> dict[int, int]:
    """A word that already has a low cue is English or near it, so that cue hardly rises."""
    # A table lists its English words by their use, so Zipf's law gives their frequencies.
    lists = [sorted(FILLERS), *(table.english.split() for table in tables)]
    listed = ({word: 0.1 / (rank + 10) for rank, word in enumerate(words)} for words in lists)
    english = cues.commonest([*listed, cues.frequencies(pair.english for pair in pairs)])
    learned = cues.learn_cues(cues.frequencies(pair.words for pair in pairs), english)
    return learned | {key: max(cue, min(learned.get(key, 0), NEUTRAL_CUE + 1)) for key, cue in known.items()}
