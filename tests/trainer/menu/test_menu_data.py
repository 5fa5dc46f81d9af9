import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from trainer.data.dataset import Document
from trainer.encoder.cutoff import calibrate
from trainer.menu.examples import Example, Menu
from trainer.menu.no_match import make_up
from trainer.menu.typos import misspell, variants


def is_one_typo(typed, meant):
    while typed and meant and typed[0] == meant[0]:
        typed, meant = typed[1:], meant[1:]
    swapped = typed[1::-1] + typed[2:]
    return typed != meant and (meant in (typed[1:], swapped) or meant[1:] in (typed, typed[1:]))


@given(st.lists(st.text("abeqzé", min_size=4, max_size=9), min_size=1, max_size=3), st.integers())
def test_a_misspelling_is_one_typo_away(words, seed):
    text = " ".join(words)
    assert is_one_typo(misspell(text, random.Random(seed)), text)


@pytest.mark.parametrize("text", ["", "go to tab", "2024", "mp3s", "設 定"])
def test_short_words_and_numbers_are_never_misspelt(text):
    assert misspell(text, random.Random(0)) == text


def test_variants_that_equal_a_label_or_come_from_two_are_dropped():
    labels = ["form", "from", "forms", "farm", "profile", "go"]
    found = variants(labels, range(len(labels)), 200, 0)
    assert {example.answers for example in found} >= {(0,), (4,)}
    for text, answers, _ in found:
        assert text not in labels
        assert [number for number, label in enumerate(labels) if is_one_typo(text, label)] == list(answers)


def test_labels_that_read_alike_both_answer_a_variant():
    assert {example.answers for example in variants(["open", "open"], [0], 20, 0)} == {(0, 1)}


def test_made_up_queries_keep_the_wording_and_avoid_what_the_menu_offers():
    menu = Menu.of({label: Document(label) for label in ("Fruit", "Coffee")})
    examples = [Example("where is my banana", (0,)), Example("espresso", (1,))]
    texts = [example.text for example in make_up(menu, examples, runtime.load("labels"), 2000, 0)]
    assert sum(text.startswith("where is my ") for text in texts) > 500
    assert {word for text in texts for word in text.split()}.isdisjoint(
        {"banana", "espresso", "coffee", "mango", "peach"}
    )


def test_the_cutoff_holds_for_every_size_of_menu():
    generator = np.random.default_rng(0)
    line = calibrate(generator.normal(0, 0.1, (2000, 1000)).astype(np.float32), 0.05)
    for size in (5, 50, 1000):
        best = generator.normal(0, 0.1, (2000, size)).max(axis=1)
        answered = np.mean(best >= 1 - (1 - line["cutoff"]) / size ** line["cutoff_growth"])
        assert (0.025 if size == 1000 else 0.001) < answered < 0.065


def test_one_label_and_one_query_calibrate():
    line = calibrate(np.array([[0.3]], np.float32), 0.05)
    assert 0.3 < line["cutoff"] < 0.31 and line["cutoff_growth"] == 0
