"""An index's synonyms. A label that has one gains an alias with each of the others in its place."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, product

from formats.errors import InputError, brief
from runtime.labels.characters import spell
from runtime.labels.entries_kernel import LabelEntry
from runtime.labels.spellings import other_numbers
from runtime.text.folding import UNSPACED

Groups = tuple[tuple[str, ...], ...]

MAX_VARIANTS = 64  # of one text, beyond those that swap a single word
MAX_GROUP, MAX_CHARACTERS = 100, 200
MAX_SWAPPED = 8  # places in one text
_RANGES = "".join(f"{chr(first)}-{chr(last)}" for first, last in UNSPACED)
_WORD = re.compile(rf"[{_RANGES}]|(?:[^\W_{_RANGES}]|[\u0300-\u036f\u0900-\u0dff])+[+#]*|[^\0-\u2100\w]")


def checked_groups(synonyms: Iterable[Iterable[str]]) -> Groups:
    def listed(given: Iterable[object]) -> tuple[object, ...]:
        if isinstance(given, str | bytes | dict) or not isinstance(given, Iterable):
            raise InputError(
                f'synonyms has {brief(given)}; expected lists, as in [["aubergine", "eggplant"]]'
            )
        return tuple(given)

    groups = [listed(group) for group in listed(synonyms)]  # type: ignore[arg-type]
    for group in groups:
        if len(group) > MAX_GROUP:
            raise InputError(f"a group of synonyms has {len(group):,}; the limit is {MAX_GROUP}")
        for word in group:
            if not isinstance(word, str) or len(word) > MAX_CHARACTERS or not _WORD.search(word):
                raise InputError(
                    f"a synonym is {brief(word)}; expected words of up to {MAX_CHARACTERS} characters"
                )
    return tuple(tuple(str(word).strip() for word in group) for group in groups)


class Synonyms:
    def __init__(self, groups: Groups) -> None:
        self._others: dict[tuple[bytes, ...], dict[str, None]] = {}  # by the folded words of a synonym
        for group in groups:
            for synonym in group:
                *first, last = _WORD.findall(synonym)
                for form in last, *other_numbers(last.lower()):
                    others = self._others.setdefault(tuple(map(_folded, [*first, form])), {})
                    others.update(dict.fromkeys(other for other in group if other != synonym))
        self._longest = {words[0]: len(words) for words in sorted(self._others, key=len)}

    def widened(self, entry: LabelEntry) -> LabelEntry:
        label, aliases, context, weight, fields = entry
        variants = [variant for name in (label, *aliases) for variant in self._variants(name)]
        also = dict.fromkeys(other for _, _, others in self._places(context) for other in others)
        if not (variants or also):
            return entry
        return label, (*aliases, *dict.fromkeys(variants)), ", ".join([context, *also]), weight, fields

    def _variants(self, text: str) -> Iterator[str]:
        places = list(islice(self._places(text), MAX_SWAPPED))
        for start, stop, others in places:
            yield from (text[:start] + other + text[stop:] for other in others)
        if len(places) > 1:
            parts, end = [], 0
            for start, stop, others in places:
                parts += [[text[end:start]], [text[start:stop], *others]]
                end = stop
            yield from map("".join, islice(product(*parts, [text[end:]]), 1, MAX_VARIANTS))

    def _places(self, text: str) -> Iterator[tuple[int, int, Iterable[str]]]:
        """The range of each synonym in a text, the longest where they overlap, and what may stand there."""
        folded, first = tuple(map(_folded, _WORD.findall(text))), 0
        if self._longest.keys().isdisjoint(folded):
            return
        words = list(_WORD.finditer(text))
        while first < len(words):
            stop = min(first + self._longest.get(folded[first], 0), len(words))
            while stop > first and folded[first:stop] not in self._others:
                stop -= 1
            if stop > first:
                yield words[first].start(), words[stop - 1].end(), self._others[folded[first:stop]]
            first = max(stop, first + 1)


@lru_cache(1 << 15)
def _folded(word: str) -> bytes:
    """Without the notes of accents."""
    return spell(word.lower()).translate(None, bytes(range(32)))
