"""`synonyms`, `offset` and `choices`."""

import pickle

import pytest

import runtime
from runtime import LabelIndex
from tests import frozen

SYNONYMS = [["aubergine", "eggplant"], ["courgette", "zucchini"], ["soda", "soft drink"], ["茄子", "なす"]]
FOODS = [
    "Eggplants, raw",
    "Eggplant and zucchini stew",
    "Soft drink, cola",
    "Eggnog",
    "焼き茄子",
    {"label": "Moussaka", "context": "Baked with eggplant"},
]
APPS = ["Notes", "Notion", "Notepad", "No", "Calculator"]


def ids(hits):
    return [hit.id for hit in hits]


@pytest.fixture(scope="module", params=["labels", None])
def model(request):
    return request.param and runtime.load(request.param)


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("aubergine", "Eggplants, raw"),
        ("auberg", "Eggplants, raw"),
        ("aubergines", "Eggplants, raw"),
        ("aubregine", "Eggplants, raw"),
        ("courgette aubergine", "Eggplant and zucchini stew"),
        ("sodas", "Soft drink, cola"),
        ("なす", "焼き茄子"),
        ("moussaka aubergine", "Moussaka"),
    ],
)
def test_a_synonym_is_found_as_any_word_is(model, query, label):
    assert LabelIndex(FOODS, model, synonyms=SYNONYMS).search(query)[0].label == label


def test_synonyms_work_both_ways_and_for_later_items_and_the_label_as_written_leads(model):
    index = LabelIndex(["Eggplant"], model, synonyms=SYNONYMS)
    index.add("Aubergine")
    assert [(hit.id, hit.alias) for hit in index.search("eggplant")] == [
        ("Eggplant", None),
        ("Aubergine", "eggplant"),
    ]
    assert index.explain("auberg", "Eggplant").text == "aubergine"


def test_saving_and_pickling_keep_synonyms(model, tmp_path):
    index = LabelIndex(FOODS, model, synonyms=SYNONYMS)
    index.save(tmp_path / "foods.index")
    for copy in LabelIndex.open(tmp_path / "foods.index"), pickle.loads(pickle.dumps(index)):
        assert copy.search("auberg") == index.search("auberg") != []
        copy.add("Zucchini")
        assert copy.search("courgette")[0].id == "Zucchini"
    other = LabelIndex.open(tmp_path / "foods.index", synonyms=[["eggnog", "advocaat"]])
    assert other.search("advoc")[0].id == "Eggnog"


def test_the_frozen_index_keeps_its_synonyms():
    index = LabelIndex.open(frozen.FOLDER / "labels-synonyms.index")
    assert index.search("auberg")[0][::5] == ("Eggplant, raw", "aubergine, raw")


@pytest.mark.parametrize(
    "synonyms", ["ab", ["a", "b"], {"a": ["b"]}, [["a", 1]], [["a", ""]], [["a"] * 101], 5]
)
def test_bad_synonyms_are_refused(synonyms):
    with pytest.raises(runtime.InputError, match=r"expected|limit"):
        LabelIndex([], None, synonyms=synonyms)


def test_pages_add_up_to_the_list(model):
    index = LabelIndex([f"Egg {number}" for number in range(25)] + FOODS, model)
    pages = [hit for offset in range(0, 40, 7) for hit in index.search("egg", 7, offset=offset)]
    assert pages == index.search("egg", 42)
    assert index.top(3, offset=2) == index.top(5)[2:]
    assert index.search("egg", offset=10**30) == []


@pytest.mark.parametrize(
    ("query", "choices", "order"),
    [
        ("no", {"no": "Notepad"}, ["Notepad", "No", "Notes"]),
        ("NO ", {"no": "Notepad"}, ["Notepad", "No"]),
        ("n", {"no": "Notepad"}, ["Notepad", "No"]),
        ("note", {"no": "Notepad"}, ["Notepad", "Notes"]),
        ("notes", {"no": "Notepad"}, ["Notes"]),
        ("noti", {"no": "Calculator"}, ["Notion"]),
        ("no", {"note": "Notepad"}, ["No", "Notes"]),
        ("not", {"not": "Notion", "note": "Notepad"}, ["Notion", "Notepad", "Notes"]),
        ("sums", {"sums": "Calculator"}, ["Calculator"]),
        ("not", {"not": "gone", "calc": "Notepad"}, ["Notes"]),
    ],
)
def test_what_a_user_picked_comes_first(model, query, choices, order):
    index = LabelIndex(APPS, model)
    hits = index.search(query, choices=choices)
    assert ids(hits)[: len(order)] == order and len(set(ids(hits))) == len(hits)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert [*index.search(query, 1, choices=choices), *index.search(query, offset=1, choices=choices)] == hits


def test_a_choice_shows_nothing_that_is_hidden(model):
    assert ids(LabelIndex(APPS, model).search("no", choices={"no": "Notepad"}, allow=["Notes"])) == ["Notes"]


@pytest.mark.parametrize(
    "options",
    [{"offset": -1}, {"offset": 1.0}, {"offset": None}, {"choices": ["no"]}, {"choices": {"no": 1}}],
    ids=str,
)
def test_bad_options_are_refused(options):
    with pytest.raises(runtime.InputError, match="expected"):
        LabelIndex(APPS, None).search("no", **options)
