"""Made-up queries that a menu should not answer."""

import random
import string
from collections import Counter
from collections.abc import Sequence

from runtime.encoder.model import Encoder
from trainer.encoder.cutoff import EVERYDAY_WORDS
from trainer.menu.examples import Example, Menu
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
    menu: Menu, examples: Sequence[Example], general: Encoder | None, count: int, seed: int
) -> list[Example]:
    """Queries that are worded like the examples, but about everyday things that the menu does not offer."""
    rng = random.Random(seed)
    subjects = _other_subjects(menu, examples, general)
    uses = {(word, example.answers) for example in examples for word in example.text.split()}
    spread = Counter(word for word, _ in uses)
    least = max(FRAME_LABELS, FRAME_SHARE * len({example.answers for example in examples}))

    def subject() -> str:
        if subjects and rng.random() >= GIBBERISH_SHARE:
            return rng.choice(subjects)
        return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9)))

    def made_up() -> str:
        if rng.random() < REQUEST_SHARE:
            return as_request(subject(), rng)
        words = rng.choice(examples).text.split()
        content = [word for word in words if word not in FRAME_WORDS and spread[word] < least]
        # An unrelated question often shares one word with the menu by chance.
        if len(content) > 2 and rng.random() < OVERLAP_SHARE:
            content.remove(rng.choice(content))
        return " ".join(subject() if word in content else word for word in words) if content else subject()

    return [Example(made_up()) for _ in range(count)]


def _other_subjects(menu: Menu, examples: Sequence[Example], general: Encoder | None) -> list[str]:
    texts = (*menu.texts, *(example.text for example in examples))
    used = {word for text in texts for word in text.split()}
    words = [word for word in EVERYDAY_WORDS if word not in used]
    if general is None:
        return words
    nearest = (general.encode(words, query=True) @ general.encode(menu.texts).T).max(axis=1)
    return [word for word, cosine in zip(words, nearest, strict=True) if cosine < RELATED]
