"""What the bundled label models promise, raw: by cosine alone."""

import pytest

import runtime
from trainer.menu.typos import variants

MENU = [
    "account", "appearance", "audio", "backup", "battery", "bluetooth", "calendar", "contacts", "dark mode",
    "display", "downloads", "export data", "import data", "keyboard", "keyboard shortcuts", "language",
    "network", "notifications", "payment methods", "printers", "privacy", "security", "storage", "updates",
]  # fmt: skip


def nearest(name, queries):
    model = runtime.load(name)
    return [MENU[number] for number in (model.encode(queries) @ model.encode(MENU).T).argmax(axis=1)]


def test_sizes():
    small = runtime.load("labels-32k")
    assert small.nbytes <= 32_768 and small.describe()["precision"] == "int8"
    assert max(runtime.load("labels").nbytes, runtime.load("labels").size) <= 4_000_000


@pytest.mark.parametrize(("name", "floor"), [("labels-32k", 0.98), ("labels", 0.85)])
def test_the_raw_model_spells(name, floor):
    cases = variants(MENU, range(len(MENU)), 20, 0)
    found = nearest(name, [case.text for case in cases])
    assert sum(
        label == MENU[case.answers[0]] for label, case in zip(found, cases, strict=True)
    ) >= floor * len(cases)


def test_a_typo_of_a_common_word_is_not_drawn_to_its_rarer_plural():
    model = runtime.load("labels-32k")
    words = ["window", "keyboard", "message", "calendar", "password", "network", "display", "folder"]
    menu = [*words, *(f"{word}s" for word in words)]
    cases = variants(menu, range(len(words)), 100, 0)
    found = (model.encode([case.text for case in cases]) @ model.encode(menu).T).argmax(axis=1)
    assert (found == [case.answers[0] for case in cases]).mean() > 0.9


@pytest.mark.parametrize(("name", "least"), [("labels", 4), ("labels-32k", 3)])
def test_an_index_knows_common_meanings(name, least):
    meant = {
        "sound": "audio",
        "screen": "display",
        "credit card": "payment methods",
        "alert": "notifications",
    }
    index = runtime.LabelIndex(MENU, name)
    assert sum(index.search(query, cutoff=0)[0].id == label for query, label in meant.items()) >= least


@pytest.mark.parametrize("name", ["labels", "labels-32k"])
def test_unrelated_queries_seldom_pass_the_cutoff(name):
    strays = [
        "walrus",
        "my aunt bakes bread",
        "xqzjw",
        "who won the race",
        "hurricane",
        "tie a knot",
        "saddle",
    ]
    model = runtime.load(name)
    best = (model.encode(strays, query=True) @ model.encode(MENU).T).max(axis=1)
    assert (best >= model.cutoff(len(MENU))).sum() <= 1
