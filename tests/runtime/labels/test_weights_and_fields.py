"""`weight`, `boost`, `fields`, `where`, `top` and `alias`."""

import pickle
import random

import numpy as np
import pytest

import runtime
from runtime import LabelIndex

CITIES = [
    {"id": "on", "label": "London", "weight": 420_000, "fields": {"country": "CA", "roles": ["staff"]}},
    {
        "id": "uk",
        "label": "London",
        "weight": 8_900_000,
        "fields": {"country": "GB", "roles": ["admin", "staff"]},
    },
    {
        "id": "derry",
        "label": "Londonderry",
        "aliases": ["Derry"],
        "weight": 85_000,
        "fields": {"country": "GB"},
    },
    {"id": "lone", "label": "Lone", "weight": 0},
    {"id": "new", "label": "New London", "weight": 99_000_000, "fields": {"country": "US", "capital": False}},
    {"id": "nj", "label": "Bogota", "weight": 8_000},
    {"id": "co", "label": "Bogotá", "weight": 7_000_000},
]


@pytest.fixture(scope="module", params=["labels", None])
def cities(request):
    return LabelIndex(CITIES, request.param)


def ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize(
    ("query", "order"),
    [
        ("lon", ["uk", "on", "derry", "lone", "new"]),
        ("london", ["uk", "on", "new", "derry"]),
        ("London", ["uk", "on"]),
        ("bogota", ["co", "nj"]),
        ("bogoat", ["co", "nj"]),
        ("ogota", ["co", "nj"]),
    ],
)
def test_weight_orders_matches_of_like_quality(cities, query, order):
    for limit in range(1, len(order) + 1):
        hits = cities.search(query, limit)
        assert ids(hits) == order[:limit]
        assert 1 >= hits[0].score >= hits[-1].score > 0


def test_a_boost_multiplies_a_weight_for_one_call(cities):
    assert ids(cities.search("lon", 2, boost={"on": 20, "gone": 5})) == ["uk", "on"]
    assert ids(cities.search("lon", 2, boost={"on": 22})) == ["on", "uk"]
    assert ids(cities.search("lon", 2, boost={"uk": 0, "new": 1e9})) == ["on", "derry"]
    assert ids(cities.search("lon", 2)) == ["uk", "on"]
    plain = LabelIndex(["Pro", "Profile", "Project settings"], None)
    assert ids(plain.search("pro", boost={"Project settings": 2})) == ["Pro", "Project settings", "Profile"]


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ({"country": "GB"}, ["uk", "derry"]),
        ({"country": ["GB", "CA"]}, ["uk", "on", "derry"]),
        ({"country": {"GB", "CA"}, "roles": ("admin", "guest")}, ["uk"]),
        ({"roles": np.array(["staff"])}, ["uk", "on"]),
        ({"capital": False}, ["new"]),
        ({"country": []}, []),
        ({"planet": "Earth"}, []),
    ],
)
def test_where_needs_every_field_and_any_value(cities, where, kept):
    assert ids(cities.top(where=where)) == kept
    for query in "lon", "lodnon", "city":
        assert cities.search(query, where=where, cutoff=0) == cities.search(query, allow=kept, cutoff=0)


def test_where_and_allow_hide_together_and_follow_updates():
    index, where, allow = LabelIndex(CITIES, None), {"country": "GB"}, frozenset(["derry", "on", "late"])
    assert ids(index.top(where=where)) == ["uk", "derry"]
    assert ids(index.top(where=where, allow=allow)) == ["derry"]
    assert ids(index.top(where=where, allow=["uk"])) == ["uk"]
    index.add([{"id": "late", "label": "Leeds", "fields": where}, {"id": "derry", "label": "Derry"}])
    index.remove("uk")
    assert ids(index.top(where=where)) == ids(index.top(where=where, allow=allow)) == ["late"]


def test_top_is_by_weight_then_by_place(cities):
    assert cities.search("") == []
    assert ids(cities.top(3)) == ["new", "uk", "co"]
    assert ids(cities.top(2, boost={"nj": 10_000}, allow=["nj", "uk", "on"])) == ["nj", "uk"]
    assert ids(LabelIndex(["B", "C", "A"], None).top(boost={"A": 2})) == ["A", "B", "C"]
    assert cities.top(0) == LabelIndex([], None).top() == []


def test_a_hit_names_the_alias_that_matched(cities):
    assert [cities.search(query)[0].alias for query in ("derry", "der", "londond")] == [
        "Derry",
        "Derry",
        None,
    ]


def test_a_limit_only_cuts_weighted_results():
    chance = random.Random(0)
    labels = ["".join(chance.choices("abá ", k=5)) for _ in range(300)]
    items = [
        {"id": str(i), "label": label, "weight": chance.choice([1, 2, 500])} for i, label in enumerate(labels)
    ]
    index, boost = LabelIndex(items, None), {str(i): 3 for i in range(0, 300, 7)}
    for query in "a", "ab", "a b", "ba ":
        everything = index.search(query, 300, boost=boost)
        assert all(index.search(query, limit, boost=boost) == everything[:limit] for limit in (1, 5, 20))


def test_saving_and_pickling_keep_weights_and_fields(cities, tmp_path):
    cities.save(tmp_path / "cities.index")
    for copy in LabelIndex.open(tmp_path / "cities.index"), pickle.loads(pickle.dumps(cities)):
        assert copy.top() == cities.top()
        assert copy.search("lon", where={"roles": "staff"}) == cities.search("lon", allow=["uk", "on"])


@pytest.mark.parametrize(
    "extra",
    [
        {"weight": -1},
        {"weight": "9"},
        {"weight": float("nan")},
        {"weight": True},
        {"weight": 10**400},
        {"fields": ["GB"]},
        {"fields": {1: "a"}},
        {"fields": {"a": [["b"]]}},
    ],
)
def test_a_bad_item_is_named_by_its_position(extra):
    with pytest.raises(runtime.InputError, match=r"item 2 .*expected"):
        LabelIndex(["A", "B", {"label": "C", **extra}], None)


@pytest.mark.parametrize(
    "options",
    [
        {"where": "GB"},
        {"where": {"country": None}},
        {"where": {"roles": {"admin": False}}},
        {"boost": ["uk"]},
        {"boost": {"uk": -1}},
        {"boost": {7: 2}},
    ],
    ids=str,
)
def test_a_bad_filter_or_boost_is_refused(cities, options):
    with pytest.raises(runtime.InputError, match="expected"):
        cities.top(**options)
