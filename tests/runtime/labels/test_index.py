"""Updates, permissions, saving, threads and refusals."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from formats import saved_index
from runtime import LabelIndex
from tests import frozen

WORDS = "open save file files form from print printer mail main dark mode é 設定 c++ v2 PayPal".split()  # noqa: SIM905
QUERIES = [
    "f",
    "fi",
    "file",
    "form",
    "pritn",
    "save fil",
    "darkmode",
    "om",
    "設定",
    "mail box",
    "ode",
    "paypl",
]


def random_items(seed, count):
    chance = random.Random(seed)

    def text(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))

    return [
        {
            "id": str(number),
            "label": text(3),
            "aliases": [text(2) for _ in range(number % 3)],
            "context": text(4),
        }
        for number in range(count)
    ]


@pytest.fixture(scope="module", params=["labels", None])
def model(request):
    return request.param and runtime.load(request.param)


def test_allow_gives_what_an_index_of_those_alone_gives(model):
    items = random_items(1, 700)
    index = LabelIndex(items, model)
    for step in (3, 50, 300):
        allowed = (item["id"] for item in items[::step])
        assert index.search_many(QUERIES, allow=allowed) == LabelIndex(items[::step], model).search_many(
            QUERIES
        )
    assert index.search("file", allow=[], cutoff=0) == index.search("file", allow=["unknown"]) == []


def test_a_hidden_label_does_not_stop_a_correction(model):
    index = LabelIndex(["Profle", "Profile"], model)
    assert index.search("profle", 1, allow=["Profile"]) == LabelIndex(["Profile"], model).search("profle")


def test_updates_give_what_a_fresh_index_gives():
    chance, index, present = random.Random(2), LabelIndex(model=None), {}
    for round_number in range(30):
        added = chance.sample(random_items(round_number, 90), 25)
        index.add(added)
        present |= {item["id"]: item for item in added}
        for item_id in chance.sample(sorted(present), 10):
            index.remove(item_id)
            del present[item_id]
        assert index.search_many(QUERIES) == LabelIndex(present.values(), None).search_many(QUERIES)
    assert len(index) == len(present) and all(item_id in index for item_id in present)


def test_a_limit_only_cuts_the_results():
    index = LabelIndex(random_items(3, 200), None)
    for query in QUERIES:
        everything = index.search(query, 10**30)
        assert len({hit.id for hit in everything}) == len(everything)
        assert all(index.search(query, limit) == everything[:limit] for limit in (0, 1, 3, 40))


def test_saving_and_pickling_keep_the_results(model, tmp_path):
    index = LabelIndex(random_items(4, 50), model)
    index.remove("7")
    index.save(tmp_path / "menu.index")
    for copy in LabelIndex.open(tmp_path / "menu.index"), pickle.loads(pickle.dumps(index)):
        assert copy.search_many(QUERIES) == index.search_many(QUERIES)


def test_an_opened_index_takes_updates(model, tmp_path):
    items = random_items(7, 120)
    LabelIndex(items[:60], model).save(tmp_path / "menu.index")
    index = LabelIndex.open(tmp_path / "menu.index")
    index.add(items[60:])
    assert index.search_many(QUERIES) == LabelIndex(items, model).search_many(QUERIES)


def test_a_damaged_section_is_refused_or_harmless(model, tmp_path, monkeypatch):
    index, chance, write = (
        LabelIndex(random_items(8, 6), model, lexicon=None),
        random.Random(8),
        saved_index.write,
    )

    def damaging(path, about, sections, **options):
        name = chance.choice(sorted(sections))
        content = bytearray(sections[name] or b"\0")
        content[chance.randrange(len(content))] = chance.choice([0, 1, 0x7F, 0xFF])
        write(path, about, sections | {name: content}, **options)

    monkeypatch.setattr(saved_index, "write", damaging)
    refusals = 0
    for _ in range(60):
        index.save(tmp_path / "menu.index")
        try:
            opened = LabelIndex.open(tmp_path / "menu.index", model=model)
        except runtime.FormatError:
            refusals += 1
            continue
        opened.add("open file")
        assert all(hit.id in opened for hits in opened.search_many(QUERIES) for hit in hits)
    assert refusals > 10


def test_the_frozen_index_keeps_its_weights_and_fields():
    index = LabelIndex.open(frozen.FOLDER / "labels-weighted.index", model=frozen.load("encoder.riido"))
    assert [hit.id for hit in index.search("lodnon", 2)] == ["uk", "on"]
    assert [hit.id for hit in index.top(where={"country": "CA", "roles": "staff"})] == ["on"]
    assert index.search("muenchen")[0][::5] == ("de", "München")


def test_frequent_words_hide_no_label_that_has_them_all():
    paths = [
        f"src/lib/{folder}/{name}{number}.py"
        for folder in WORDS[:8]
        for name in WORDS[:9]
        for number in range(20)
    ]
    index = LabelIndex(paths, None)
    for query, parts in (
        ("lib print mail", "/print/mail"),
        ("src lib prnit mail 7", "/print/mail7"),
        ("src/lib/save/file1", "/save/file1"),
    ):
        expected = {path for path in paths if parts in path}
        assert expected and {hit.id for hit in index.search(query, len(expected))} == expected
    assert index.search_many(["lib print", "src/l"], allow=paths[::2]) == LabelIndex(
        paths[::2], None
    ).search_many(["lib print", "src/l"])


def test_searches_run_beside_updates(model):
    index = LabelIndex(random_items(5, 300), model)
    stable = list(index)
    expected = index.search_many(QUERIES)

    def update():
        for number in range(300):
            index.add({"id": "new", "label": f"file form{number}"})

    with ThreadPoolExecutor(5) as pool:
        updating = pool.submit(update)
        assert all(
            found == expected
            for found in pool.map(lambda _: index.search_many(QUERIES, allow=stable), range(40))
        )
        updating.result()


def test_explain_agrees_with_search(model):
    index = LabelIndex(random_items(6, 25), model)
    for query in QUERIES:
        hits = {hit.id: hit for hit in index.search(query, 25)}
        for item_id in index:
            why = index.explain(query, item_id)
            assert why.shown == (item_id in hits)
            assert not why.shown or (why.score, why.match) == hits[item_id][2:4]


def test_explain_says_where_each_word_was_found(model):
    index = LabelIndex([{"label": "Members", "aliases": ["People"], "context": "Invite them"}], model)
    assert index.explain("invite membrs soon", "Members").words == (
        ("invite", "context"),
        ("membrs", "label, roughly"),
        ("soon", "nowhere"),
    )
    assert index.explain("peo", "Members")[1:4] == ("prefix", "People", ((0, 3),))


TEXTS = st.text(st.sampled_from("abAB1 .+-éß\u0301\u200d™½ﬃ設서ㅂｶﾞ🚀\0") | st.characters(), max_size=12)


@given(st.lists(TEXTS, max_size=5), TEXTS)
def test_any_text_gives_ordered_spans_and_finds_itself(labels, query):
    index = LabelIndex(labels, None)
    for hit in index.search(query, cutoff=0):
        edges = [edge for span in hit.spans for edge in span]
        assert edges == sorted(set(edges)) and edges[0] >= 0 and edges[-1] <= len(hit.label)
        assert 0 <= hit.score <= 1
    for label in labels:
        if any(character.isalnum() and character.isascii() for character in label):
            assert index.search(label)[0][:4] == (label, label, 1, "exact")


def test_strings_may_come_from_numpy():
    labels = np.array(["Profile", "Plan"])
    assert LabelIndex(labels, None).search(labels[1], np.int64(1), cutoff=np.float32(0.5))[0].id == "Plan"


@pytest.mark.parametrize(
    "items",
    [
        5,
        [None],
        [{"id": "a"}],
        [{"label": "A", "alias": ["B"]}],
        [{"label": "A", "aliases": "Bee"}],
        [{"label": "A", "aliases": [1]}],
        [{"label": "A", "id": 1}],
        [{"label": "A", "context": 3}],
        {"profile": "Profile"},
        ["x" * 100_001],
    ],
)
def test_bad_items_are_refused_and_change_nothing(items):
    index = LabelIndex(["Profile"], None)
    with pytest.raises(runtime.InputError, match=r"expected|limit"):
        index.add(items)
    assert list(index) == ["Profile"]


@pytest.mark.parametrize(
    "options",
    [
        {"query": None},
        {"limit": -1},
        {"cutoff": 2},
        {"cutoff": float("nan")},
        {"typos": 4},
        {"allow": "Plan"},
    ],
    ids=str,
)
def test_bad_options_are_refused(options):
    with pytest.raises(runtime.InputError, match="expected"):
        LabelIndex(["Plan"], None).search(**{"query": "plan", **options})
