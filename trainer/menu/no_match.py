"""Made-up queries that a menu should not answer."""

import random
import string
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from runtime.encoder.model import Encoder
from trainer.menu.examples import Example, Menu

EVERYDAY_WORDS = Path(__file__).with_name("everyday_words.txt")
# To a general model, a word this near a label may well be a search for it.
RELATED = 0.3
# A word in the examples of this many labels, and this share of them, is how people ask, not what for.
FRAME_LABELS = 4
FRAME_SHARE = 0.125
GIBBERISH_SHARE = 0.1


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

    def reword(example: Example) -> Example:
        words = example.text.split()
        reworded = [word if spread[word] >= least else subject() for word in words]
        return Example(" ".join(reworded) if reworded != words else subject())

    return [reword(example) for example in rng.choices(examples, k=count)]


def _other_subjects(menu: Menu, examples: Sequence[Example], general: Encoder | None) -> list[str]:
    texts = (*menu.texts, *(example.text for example in examples))
    used = {word for text in texts for word in text.split()}
    words = [word for word in EVERYDAY_WORDS.read_text().split() if word not in used]
    if general is None:
        return words
    nearest = (general.encode(words, query=True) @ general.encode(menu.texts).T).max(axis=1)
    return [word for word, cosine in zip(words, nearest, strict=True) if cosine < RELATED]
