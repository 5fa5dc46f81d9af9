"""A menu as pairs to train on: each query, clean or misspelt, must pick its label, or pick none."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from trainer.encoder.bags import Bags
from trainer.encoder.fitting import NO_ANSWER, Pairs, Schedule, fit
from trainer.encoder.student import Student
from trainer.menu.examples import Example, Menu, plain
from trainer.menu.plan import MenuPlan
from trainer.menu.typos import misspell

SCHEDULE = Schedule(passes=10, temperature=0.06, dropout=0.15)
RATE = 0.15
STRAIGHT_THROUGH = 0.7
MIN_STEPS = 100
# A pass of the plan counts no more examples than this, so time does not grow with the data.
MAX_PASS = 20_000
NOISY_EXAMPLES = 5000
# Of a batch: examples, misspelt examples, misspelt labels, labels and their words, and no-match queries.
SHARES = (0.84, 0.02, 0.04, 0.06, 0.04)
# A word of more labels than this says little about any of them.
MAX_NAMED = 20


def menu_pairs(
    menu: Menu,
    examples: Sequence[Example],
    misspelt: Sequence[Example],
    no_match: Sequence[Example],
    plan: MenuPlan,
) -> Pairs:
    rng, size = random.Random(plan.seed), len(menu.labels)
    # An example that is just its label is left clean: some labels' variants are kept for judging.
    worded = [
        example for example in examples if plain(example.text) != plain(menu.labels[example.answers[0]])
    ]
    drawn = rng.choices(worded, k=NOISY_EXAMPLES) if worded else []
    noisy = [Example(misspell(example.text, rng), example.answers) for example in drawn]
    names = _names(menu, examples)
    texts, rows, shares = list(menu.texts), [], []
    for part, share in zip((examples, noisy, misspelt, names, no_match), SHARES, strict=True):
        weights = 1 + np.log([example.searches for example in part])
        for (text, answers, *_), weight in zip(part, weights / weights.sum(), strict=True):
            for answer in answers or [NO_ANSWER]:
                rows.append((len(texts), answer))
                shares.append(share * weight / max(len(answers), 1))
            texts.append(text)
    queries, documents = np.array(rows).T
    draws = max(MIN_STEPS * SCHEDULE.batch, plan.passes * min(len(examples) + size, MAX_PASS))
    return Pairs(
        bags=Bags.of(texts),
        queries=queries,
        documents=documents,
        groups=queries,
        topics=np.zeros_like(queries),
        repeats=np.array(shares) * (draws / SCHEDULE.passes / sum(shares)),
        menu_size=size,
    )


def _names(menu: Menu, examples: Sequence[Example]) -> list[Example]:
    """Each label, and each of its words, finds it. So the model overrules letters only where examples do."""
    named = defaultdict(list)
    for number, label in enumerate(menu.labels):
        for name in dict.fromkeys([label.lower(), *label.lower().split()]):
            named[name].append(number)
    taken = {plain(example.text) for example in examples}
    return [
        Example(name, tuple(numbers))
        for name, numbers in named.items()
        if plain(name) not in taken and len(numbers) <= MAX_NAMED
    ]


def fit_menu(start: Student, pairs: Pairs, balance: float, seed: int) -> tuple[Student, list[float]]:
    """A word's meaning is held to `balance` times its spelling's length."""
    start, rate = start.scaled(balance), RATE * balance
    return fit(start, pairs, SCHEDULE, seed, rate=rate, straight_through=STRAIGHT_THROUGH, max_norm=balance)
