"""The term filter, the edit distance and whole matches, through the index, against plain scans."""

import random
import re

import pytest

import runtime
from runtime import LabelIndex
from runtime.labels.coefficients import coefficients_of
from runtime.labels.index import EVERYTHING
from tests.runtime.labels import reference


def edit_distance(typed, meant):
    rows = [list(range(len(meant) + 1))]
    for i, letter in enumerate(typed, 1):
        row = [i]
        for j, other in enumerate(meant, 1):
            row.append(min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != other)))
            if i > 1 and j > 1 and (typed[i - 2], letter) == (other, meant[j - 2]):
                row[j] = min(row[j], rows[-2][j - 2] + 1)
        rows.append(row)
    return rows[-1][-1]


def random_words(chance, count, letters="abcdeя"):
    return sorted({"".join(chance.choices(letters, k=chance.randint(1, 26))) for _ in range(count)})


def test_prefixes_and_infixes_are_those_of_a_scan():
    chance = random.Random(0)
    words = random_words(chance, 6000)  # more than one word of the coarse grid covers
    index = LabelIndex(words, None)
    for word in chance.sample(words, 100):
        query = word[: chance.randint(1, len(word))]
        hits = index.search(query, len(words), cutoff=0)
        assert {hit.id for hit in hits if hit.match in ("exact", "prefix")} == {
            other for other in words if other.startswith(query)
        }
        if len(query) >= 3:
            assert {hit.id for hit in hits} >= {other for other in words if 0 <= other.find(query) <= 17}


def test_every_single_typo_is_forgiven_and_no_more_than_asked():
    chance = random.Random(1)
    words = [word for word in random_words(chance, 1200, "abcdefghklmnoprя") if len(word) >= 5]
    index = LabelIndex(words, None)
    for word in chance.sample(words, 300):
        i = chance.randrange(len(word) - 1)
        typo = chance.choice([word[i + 1], "z" + word[i + 1], "z" + word[i : i + 2], word[i + 1] + word[i]])
        query = word[:i] + typo + word[i + 2 :]
        assert word in [hit.id for hit in index.search(query, 100, typos=1)]
        for typos in (1, 2):
            for hit in index.search(query, 100, typos=typos):
                ((start, stop),) = hit.spans
                assert edit_distance(query, hit.label[start:stop]) <= typos


MENU_WORDS = (  # noqa: SIM905
    "open save file files form from print printer mail main dark mode to on notifications PayPal 12 124"
).split()


def random_menu(chance, count):
    def text(most):
        return " ".join(chance.sample(MENU_WORDS, chance.randint(1, most)))

    return [
        {
            "id": str(number),
            "label": text(3),
            "aliases": [text(2)] if number % 3 == 0 else [],
            "context": text(4) if number % 2 else "",
            "weight": chance.choice([1, 1, 1, 0.5, 30]),
        }
        for number in range(count)
    ]


def mistyped(chance, label):
    """Some of a label's words and perhaps another, each whole, cut, misspelt or joined to the next."""
    words = label.lower().split()
    words = chance.choice([words, words[::-1], words[-1:], [*words, chance.choice(MENU_WORDS).lower()]])
    typed = ""
    for word in words:
        i = chance.randrange(len(word))
        misspelt = word[:i] + chance.choice(["", "e", "k", 2 * word[i]]) + word[i + 1 :]
        typed += chance.choice(
            [
                word,
                word,
                word,
                word[: i + 1],
                word[i:],
                word[0],
                misspelt or word,
                word[0] + re.sub("[aeiou]", "", word[1:]),
            ]
        )
        typed += " " * (chance.random() < 0.8)
    return typed if chance.random() < 0.2 else typed.strip()


# `MatchFlag`, from its lowest bit.
FLAGS = [
    "inflected",
    "unfinished",
    "number begun",
    "typo",
    "far-fetched",
    "real word",
    "infix",
    "abbreviated",
    "initials",
    "contracted",
]


def matches_in(index, query):
    def members(mask, names=range(32)):
        return {name for bit, name in enumerate(names) if mask >> bit & 1}

    with index._searcher(EVERYTHING, 100) as (_, searcher):
        searcher.run(query, 0, 3, None)
        matches = searcher.matches()
    return [
        reference.Found(
            *(members(held[mask]) for mask in ("found", "rough", "in_context")),
            members(held["flags"], FLAGS),
            *(held[number] for number in ("cost", "letters", "drift", "is_scattered")),
        )
        for held in matches
    ]


@pytest.fixture(params=[None, "labels"])
def searches(request):
    chance, model = random.Random(2), request.param and runtime.load(request.param)
    menus = [random_menu(chance, 12) for _ in range(8)]
    return model, [(items, [mistyped(chance, item["label"]) for item in items]) for items in menus]


def test_every_name_is_matched_as_the_reference_does(searches):
    model, menus = searches
    for items, queries in menus:
        index = LabelIndex(items, model)
        for query in queries:
            assert matches_in(index, query) == reference.matches(items, query, model), query


def test_suggestions_are_in_the_order_of_their_features_times_the_coefficients(searches):
    model, menus = searches
    coefficients = coefficients_of(model)[bool(model)]
    for items, queries in menus:
        index = LabelIndex(items, model)
        for query in queries:
            explained = [index.explain(query, hit.id, cutoff=0) for hit in index.search(query, 100, cutoff=0)]
            sums = [
                sum(value * coefficients.get(name, 0) for name, value in one.features.items())
                for one in explained
                if one.features
            ]
            assert sums == pytest.approx(sorted(sums, reverse=True), abs=1e-5), query
