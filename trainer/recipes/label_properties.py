"""Searches made from a catalog's own labels, for what must hold of any catalog. Each kind is a property."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from runtime.labels.index import LabelIndex
from trainer.recipes.label_searches import Search, SearchSet, some

MAX_SEARCHES = 200  # of each kind, in each catalog
SWITCH = re.compile(r"(?:show|enable|toggle) (.+)")
REVERSE = re.compile(r"(?:hide|disable) (.+)")
SIDES = (("show", "hide"), ("enable", "disable"), ("start", "stop"), ("connect", "disconnect"))
ON = ("turn on {}", "{} on", "activate {}")
OFF = ("turn off {}", "{} off", "no {}", "deactivate {}")
REFUSING = ("don't {} {}", "do not {} {}", "never {} {}")
QUITTING = ("stop {} {}", "quit {} {}")
DOING = ("{} {} on", "turn on {} {}", "enable {} {}")
UNDOING = (
    "{} {} off",
    "turn off {} {}",
    "undo {} {}",
    "cancel {} {}",
    "remove {} from {}",
    "no {} {}",
    "i would rather have {} {} switched off again",
    "turn the {} off for that {} if you can",
)
REQUESTS = (
    "{} please", "please {}", "go to {}", "show me {}", "i want {}", "where is {}", "take me to {}",
    "can you find {}", "{} thanks", "open {}", "i'm looking for the {}", "get me {} now", "let me see {}",
    "i think it was {}", "{} or something",
)  # fmt: skip
LONG_WORD = 7
NEIGHBOURS = dict(zip("qwertyuiopasdfghjklzxcvbnm", "wertyuioposdfghjklkxcvbnmn", strict=True))


def generated_sets(catalog: SearchSet, index: LabelIndex) -> Iterator[SearchSet]:
    """`index` tells which plain searches are answered rightly, and must then stay so in other words."""
    labels = [Search(text, ids) for text, ids in _ids_by(catalog, lambda label: [label]).items()]
    right_labels, right_searches = [
        [one for one in some(searches, MAX_SEARCHES) if is_right(index, one)]
        for searches in (labels, catalog.searches)
    ]
    kinds = {
        "request": _as_requests([*right_labels[: len(right_searches) or None], *right_searches]),
        "named": _among_other_words(catalog, index),
        "unfinished": _unfinished(right_searches),
        "whole word": _whole_words(catalog),
        "two typos": _two_typos(catalog),
    }
    yield from switching_sets(catalog)
    yield _with_shortened_labels(catalog)
    yield from _sets_of(catalog, kinds)


def switching_sets(catalog: SearchSet) -> Iterator[SearchSet]:
    return _sets_of(catalog, {"switch off": _switching_off(catalog), "reverse": _reversing(catalog)})


def _sets_of(catalog: SearchSet, kinds: Mapping[str, Iterable[Search]]) -> Iterator[SearchSet]:
    for kind, searches in kinds.items():
        if chosen := some(list(searches), MAX_SEARCHES):
            yield catalog._replace(kind=kind, searches=chosen)


def is_right(index: LabelIndex, search: Search, limit: int = 1) -> bool:
    found = {hit.id for hit in index.search(search.text, limit, allow=search.among)}
    return bool(found & search.relevant) if search.relevant else not found


def _switching_off(catalog: SearchSet) -> Iterator[Search]:
    reversed_things = _ids_by(catalog, REVERSE.findall)
    switched = _ids_by(catalog, lambda label: SWITCH.findall(label) if SWITCH.match(label) else [])
    for thing, ids in switched.items():
        if thing not in reversed_things:
            yield from (Search(f"{verb} {thing}", ids) for verb in ("hide", "turn off", "disable"))


def _reversing(catalog: SearchSet) -> Iterator[Search]:
    """Other words for each side of a pair, such as Mute and Unmute, or Show ruler and Hide ruler."""
    ids = _ids_by(catalog, lambda label: [label])
    for label in ids:
        verb, _, thing = label.partition(" ")
        if f"un{label}" in ids:
            yield from (
                Search(" ".join(form.format(verb, thing).split()), ids[f"un{label}"]) for form in UNDOING
            )
            yield from (Search(" ".join(form.format(verb, thing).split()), ids[label]) for form in DOING)
        if verb == "show" and f"hide {thing}" in ids:
            yield Search(f"unhide {thing}", ids[label])
        for on, off in SIDES:
            if verb == on and f"{off} {thing}" in ids:
                yield from (Search(form.format(thing), ids[label]) for form in ON)
                yield from (Search(form.format(thing), ids[f"{off} {thing}"]) for form in OFF)
                for said, meant in (on, off), (off, on):
                    texts = [form.format(said, thing) for form in REFUSING]
                    texts += [form.format(_gerund(said), thing) for form in QUITTING if on != "start"]
                    yield from (Search(text, ids[f"{meant} {thing}"]) for text in texts)


def _gerund(verb: str) -> str:
    return verb.removesuffix("e") + "ing"


def _with_shortened_labels(catalog: SearchSet) -> SearchSet:
    """Some labels have words cut to their start or their consonants, and are searched for in full."""
    chance, items, searches = random.Random(0), [], []

    def shortened(word: str) -> str:
        forms = [word[:3], word[0] + re.sub("[aeiou]", "", word[1:])[:2], word[0] + word[-1]]
        return chance.choice(forms) if len(word) > 4 and word.isalpha() else word

    for item in catalog.items:
        words = item["label"].split()
        if 1 < len(words) < 5 and chance.random() < 0.3:
            kept = chance.choice(words)
            searches.append(Search(item["label"].lower(), frozenset([item["id"]])))
            item = item | {"label": " ".join(word if word == kept else shortened(word) for word in words)}
        items.append(item)
    return SearchSet(catalog.catalog, "shortened", items, some(searches, MAX_SEARCHES))


def _as_requests(searches: list[Search]) -> Iterator[Search]:
    chance = random.Random(0)
    return (one._replace(text=chance.choice(REQUESTS).format(one.text)) for one in searches)


def _among_other_words(catalog: SearchSet, index: LabelIndex) -> Iterator[Search]:
    """A one-word label that no other has, as the last word of a label like it: `republic of slovakia`."""
    holding = _ids_by(catalog, lambda label: label.split())
    for label, ids in _ids_by(catalog, lambda label: [label]).items():
        if len(label) > 4 and holding.get(label) == ids:
            alike = [hit.label for hit in index.search(label, 5, cutoff=0) if hit.match == "meaning"]
            frames = [other.lower().rpartition(" ")[0] for other in alike if 1 <= other.count(" ") <= 3]
            yield from (Search(f"{frame} {label}", ids) for frame in frames[:1])


def _unfinished(searches: list[Search]) -> Iterator[Search]:
    long_end = re.compile(f"[a-z]{{{LONG_WORD}}}$").search
    return (one._replace(text=one.text[:-2]) for one in searches if long_end(one.text))


def _whole_words(catalog: SearchSet) -> Iterator[Search]:
    """A word of a label, as it stands or in the singular. Any label that has either form is right."""
    holding = _ids_by(catalog, lambda label: [_singular(word) for word in re.findall(r"[^\W\d_]+", label)])
    words = _ids_by(catalog, re.compile(r"\b[a-z]{3,}\b").findall).keys() - {"and", "for", "the", "not"}
    for word in sorted(words | {_singular(word) for word in words}):
        yield Search(word, holding.get(_singular(word), frozenset()) | holding.get(word, frozenset()))


def _singular(word: str) -> str:
    return (
        re.sub(r"(?<=..)ies$", "y", word)
        if word.endswith("ies")
        else re.sub(r"(?:(?<=[sc]h)e|(?<=ss)e|(?<=x)e|(?<=..[^sui]))s$", "", word)
    )


def _two_typos(catalog: SearchSet) -> Iterator[Search]:
    """The first two long words of a label. Any label that has both is right."""
    chance, long_words = random.Random(0), re.compile(r"\b[a-z]{5,}\b").findall
    holding = _ids_by(catalog, long_words)
    for pair in _ids_by(catalog, lambda label: [" ".join(long_words(label)[:2])]):
        if len(words := pair.split()) == 2:
            yield Search(
                " ".join(_misspelt(word, chance) for word in words), holding[words[0]] & holding[words[1]]
            )


def _misspelt(word: str, chance: random.Random) -> str:
    i = chance.randrange(1, len(word) - 1)
    here, following = word[i], word[i + 1]
    slips = [following, following + here, NEIGHBOURS[here] + following, here + here + following]
    return word[:i] + chance.choice(slips) + word[i + 2 :]


def _ids_by(catalog: SearchSet, keys_of: Callable[[str], list[str]]) -> dict[str, frozenset[str]]:
    """The ids of the labels, in lower case, that have each key."""
    found = defaultdict(set)
    for item in catalog.items:
        for key in keys_of(item["label"].lower()):
            found[key].add(item["id"])
    return {key: frozenset(ids) for key, ids in found.items()}
