"""Made-up queries that a menu should not answer."""

import random
from collections import Counter
from collections.abc import Sequence

from runtime.encoder.model import Encoder
from trainer.menu.examples import Example, Menu, plain
from trainer.menu.requests import FRAME_WORDS, as_request

# To a general model, a word this near a label may well be a search for it.
RELATED = 0.3
# A word in the examples of this many labels, and this share of them, is how people ask, not what for.
FRAME_LABELS = 4
FRAME_SHARE = 0.125
GIBBERISH_SHARE = 0.1
REQUEST_SHARE = 0.25
OVERLAP_SHARE = 0.2


def make_up(
    menu: Menu, examples: Sequence[Example], subjects: Sequence[str], count: int, seed: int
) -> list[Example]:
    """Queries that are worded like the examples, but about `subjects`, or gibberish in their letters."""
    if not examples:
        return []
    rng = random.Random(seed)
    uses = {(word, example.answers) for example in examples for word in example.text.lower().split()}
    spread = Counter(word for word, _ in uses)
    least = max(FRAME_LABELS, FRAME_SHARE * len({example.answers for example in examples}))
    words = [word for word, _ in sorted(uses) if word.isalpha()] or ["abcdefgh"]
    letters = "".join(words)

    def subject() -> str:
        if subjects and rng.random() >= GIBBERISH_SHARE:
            return rng.choice(subjects)
        return "".join(rng.choices(letters, k=rng.randint(4, 9)))

    def made_up() -> str:
        if rng.random() < REQUEST_SHARE and rng.choice(words).isascii():
            return as_request(subject(), rng)
        asked = rng.choice(examples).text.lower().split()
        content = [word for word in asked if plain(word) not in FRAME_WORDS and spread[word] < least]
        # An unrelated question often shares one word with the menu by chance.
        if len(content) > 2 and rng.random() < OVERLAP_SHARE:
            content.remove(rng.choice(content))
        return " ".join(subject() if word in content else word for word in asked) if content else subject()

    # What matches a label's letters is no fair test of a model.
    by_letters, queries = menu.index(None), (made_up() for _ in range(count))
    return [Example(query) for query in queries if not by_letters.search(query, 1, cutoff=1)]


def other_subjects(
    everyday: Sequence[str], texts: Sequence[str], menu: Menu, general: Encoder | None
) -> list[str]:
    """The everyday things that the menu does not offer, and that none of the texts names."""
    used = {word for text in texts for word in plain(text).split()}
    words = [word for word in everyday if not used.issuperset(plain(word).split())]
    if general is None:
        return words
    nearest = (general.encode(words, query=True) @ general.encode(menu.texts).T).max(axis=1)
    return [word for word, cosine in zip(words, nearest, strict=True) if cosine < RELATED]
