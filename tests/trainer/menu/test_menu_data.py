import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from trainer.data.dataset import Document
from trainer.encoder.cutoff import EVERYDAY_WORDS, best_scores, calibrate
from trainer.encoder.packing import as_encoder
from trainer.menu.cutoffs import NoMatch, cutoff_fields, headroom, with_gaps_scaled
from trainer.menu.examples import Example, Menu
from trainer.menu.no_match import make_up, other_subjects
from trainer.menu.typos import misspell, variants

CASES = Path(__file__).parents[2] / "cases" / "menus"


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
    for text, answers, *_ in found:
        assert text not in labels
        assert [number for number, label in enumerate(labels) if is_one_typo(text, label)] == list(answers)


def test_labels_that_read_alike_both_answer_a_variant():
    assert {example.answers for example in variants(["open", "open"], [0], 20, 0)} == {(0, 1)}


def test_made_up_queries_keep_the_wording_and_avoid_what_the_menu_offers():
    menu = Menu.of({label: Document(label) for label in ("Fruit", "Coffee")})
    examples = [Example("where is my banana", (0,)), Example("espresso", (1,))]
    subjects = other_subjects(EVERYDAY_WORDS, ["my banana", *menu.texts], menu, runtime.load("labels"))
    texts = [example.text for example in make_up(menu, examples, subjects, 2000, 0)]
    assert sum(text.startswith("where is my ") for text in texts) > 500
    assert {word for text in texts for word in text.split()}.isdisjoint(
        {"banana", "espresso", "coffee", "mango", "peach"}
    )


def cutoff_of(cosines):
    return calibrate(best_scores(lambda among: cosines[:, among].max(axis=1), cosines.shape[1]), 0.05)


def test_the_cutoff_holds_for_every_size_of_menu():
    generator = np.random.default_rng(0)
    cutoff = cutoff_of(generator.normal(0, 0.1, (2000, 1000)))
    for size in (10, 50, 1000):
        answered = np.mean(generator.normal(0, 0.1, (2000, size)).max(axis=1) >= cutoff.at(size))
        assert (0.025 if size == 1000 else 0.001) < answered < 0.065


def test_one_label_and_one_query_calibrate():
    cutoff, growth = cutoff_of(np.array([[0.3]]))
    assert 0.3 < cutoff < 0.31 and growth == 0


def test_each_length_of_query_gets_the_share_of_suggestions_asked_for():
    menu = Menu.of({label: Document(label) for label in (CASES / "labels-en.txt").read_text().splitlines()})
    rng, bundled, shares = random.Random(0), runtime.load("labels"), (0.4, 0.2, 0.1, 0.05, 0.05, 0.05, 0.05)

    def unrelated(words):
        return [" ".join(rng.sample(EVERYDAY_WORDS, words)) for _ in range(400)]

    queries = [Example(text) for words in (1, 2, 3, 9) for text in unrelated(words)]
    model = as_encoder(bundled.to_map() | cutoff_fields(bundled, menu, [NoMatch(queries, shares)]))
    for words, share in zip((1, 2, 3, 9), shares, strict=False):
        found = menu.index(model).search_many(unrelated(words), 1)
        assert np.mean([bool(hits) and hits[0].match == "meaning" for hits in found]) == pytest.approx(
            share, abs=0.08
        )


def test_headroom_tells_at_which_cutoffs_a_search_gets_a_suggestion():
    model, menu = (
        runtime.load("labels"),
        Menu.of({each: Document(each) for each in ("Fruit", "Car", "Music")}),
    )
    queries = [Example(word) for word in EVERYDAY_WORDS[::5]]
    needed = headroom(model, menu, queries)
    for factor in (0.7, 1.1):
        index = menu.index(as_encoder(with_gaps_scaled(model.to_map(), factor)))
        answered = np.array([bool(index.search(query.text)) for query in queries])
        assert (answered == (needed <= factor))[np.isfinite(needed)].all() and 0 < answered.mean() < 1
