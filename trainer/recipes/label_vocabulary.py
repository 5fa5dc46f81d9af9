"""Which words the label models know."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from trainer.menu.typos import deletions
from trainer.recipes.label_sources.dictionary import Dictionary
from trainer.recipes.label_sources.readers import SourceText

MAX_WORDS = 73_000
# A word's rank goes by its uses, which count for less in some topics.
_USE = {"word": 0.5, "jargon": 1.0}
_TEACHER_TOKEN_USE = 3.0
# Character n-grams can say nothing of a word as short as `ogg`.
SHORT_LETTERS, _SHORT_USE = 4, 0.6
# The sources seldom use an everyday word such as `strudel`. It counts by the smallest dictionary that has it,
# and by its likeliest sense, which favours things.
_USE_BY_SIZE = {10: 8, 20: 6, 35: 4, 40: 4, 50: 3, 55: 3, 60: 2, 70: 0.5}
# A form that is used this often, as `downloads` is, has a meaning of its own.
OWN_ROW_USES = 40
MIN_COMMANDS = 3
# A word that no dictionary has is a typo if it is one letter from a word that is this much commoner.
TYPO_RATIO = 10


class WordList(NamedTuple):
    """A model's vocabulary.

    :ivar words: those that have a row of their own, the commonest first.
    :ivar bases: for an inflected form, the word whose row it repeats. A repeat compresses to a few bytes.
    """

    words: list[str]
    bases: dict[str, str]

    def uninflected(self, text: str) -> str:
        return " ".join(self.bases.get(word, word) for word in text.split())


def choose_words(entries: Sequence[SourceText], dictionary: Dictionary, tokens: Iterable[str]) -> WordList:
    """:param tokens: the words that the teacher knows whole."""
    uses = _uses(entries, dictionary, tokens)
    bases = {
        word: base
        for word, count in sorted(uses.items())
        if count < OWN_ROW_USES and (base := _base_of(word, dictionary, uses))
    }
    bases = {word: bases.get(base, base) for word, base in bases.items()}  # a form of a form
    for word, base in bases.items():  # uses in texts count for the base; being in a dictionary does not
        uses[base] += max(uses[word] - _USE_BY_SIZE.get(dictionary.sizes.get(word, 0), 0), 0)
    words = sorted(uses.keys() - bases, key=lambda word: (-uses[word], len(word), word))[:MAX_WORDS]
    kept, least = set(words), uses[words[-1]]
    return WordList(
        words, {word: base for word, base in bases.items() if base in kept and uses[word] >= least}
    )


def _base_of(word: str, dictionary: Dictionary, words: Container[str]) -> str | None:
    return next((base for base in dictionary.bases_of(word) if len(base) > 2 and base in words), None)


def _uses(entries: Sequence[SourceText], dictionary: Dictionary, tokens: Iterable[str]) -> dict[str, float]:
    uses = defaultdict(float, dict.fromkeys(tokens, _TEACHER_TOKEN_USE))
    for word, size in dictionary.sizes.items():
        uses[word] += _USE_BY_SIZE[size] + max(dictionary.senses.get(word, {}).values(), default=0)
    english = {*uses, *dictionary.senses}
    for entry in entries:
        words = {word for text in (entry.label, entry.context, *entry.keywords) for word in text.split()}
        for word in words:
            uses[word] += _USE.get(entry.topic, 1)
        if entry.topic in ("word", "sentence"):
            english |= words
    for word in uses:
        uses[word] += _SHORT_USE * (len(word) <= SHORT_LETTERS)
    # Any command may have a reverse, such as `unhide`, that few texts use.
    verbs = Counter(
        entry.label.split()[0] for entry in entries if entry.topic == "interface" and " " in entry.label
    )
    for verb in english.intersection(verbs):
        if verbs[verb] >= MIN_COMMANDS and len(verb) > 2 and not verb.startswith("un"):
            uses[f"un{verb}"] += _TEACHER_TOKEN_USE
    return _without_typos(uses, english)


def _without_typos(uses: dict[str, float], english: set[str]) -> dict[str, float]:
    """An index takes a word that has a row as well spelt, so the sources' own typos must stay out."""
    commonest: dict[str, float] = {}
    for word in english:
        if len(word) > 5 and uses.get(word, 0) > TYPO_RATIO / 2:
            commonest |= {short: max(uses[word], commonest.get(short, 0)) for short in deletions(word)}
    return {
        word: count
        for word, count in uses.items()
        if not english.isdisjoint([word, word.removesuffix("s"), word.removeprefix("un")])
        or max(commonest.get(short, 0) for short in deletions(word)) < TYPO_RATIO * count
    }
