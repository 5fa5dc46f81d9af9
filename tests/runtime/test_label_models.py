"""What the bundled label models promise."""

from pathlib import Path

import pytest

import runtime
from runtime.text import normalise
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
    assert runtime.load("labels").nbytes <= 6_500_000 and runtime.load("labels").size <= 4_140_000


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
    unrelated = ["walrus", "my aunt bakes bread", "xqzjw", "who won the race", "tie a knot", "saddle"]
    index = runtime.LabelIndex(MENU, name)
    assert sum(map(bool, index.search_many(unrelated))) <= 2


def test_a_short_query_needs_less_than_a_sentence():
    model = runtime.load("labels")
    assert max(model.cutoff(150, 1), model.cutoff(150, 2)) < model.cutoff(150, 3) < model.cutoff(150, 9)


def test_a_command_is_told_from_its_reverse():
    """Each line is a command, its reverse, and searches for either. They are model-labelled."""
    polarity, right = runtime.load("labels").polarity, []
    for line in (Path(__file__).parents[1] / "cases" / "opposites.txt").read_text().splitlines():
        one, other, *searches = line.split("|")
        for label, reverse, queries in zip((one, other), (other, one), searches, strict=True):
            for query in map(normalise, queries.split(",")):
                sides = [polarity.agreement_of(query, normalise(name)) for name in (label, reverse)]
                right.append(sides[0] > sides[1])
    assert sum(right) >= 0.86 * len(right)


@pytest.mark.parametrize("verb", ["hide", "mute", "star", "bookmark", "suspend", "lock"])
def test_un_turns_a_verb_round(verb):
    assert runtime.load("labels").polarity.agreement_of(b"un" + verb.encode(), verb.encode()) < -0.1


def test_a_particle_at_the_end_counts_after_a_word_that_leans_its_way():
    agreement = runtime.load("labels").polarity.agreement_of
    query = b"turn on dark mode"
    assert agreement(query, b"dark mode on") > agreement(query, b"dark mode off") + 0.3
