"""Suggestions from the bundled model, and the order that a prior gives."""

import pytest

import runtime
from formats.fields import Fields
from runtime.encoder.model import Encoder
from tests import frozen

MENU = ["Profile", "Members", "Invoices", "Notifications", "Bluetooth", "Printers", "Delete account"]


@pytest.fixture(scope="module")
def model():
    return runtime.load("labels")


@pytest.mark.parametrize(("query", "label"), [("wireless", "Bluetooth"), ("alerts", "Notifications")])
def test_meaning_finds_what_letters_cannot(model, query, label):
    assert runtime.LabelIndex(MENU, model).search(query)[0][::3] == (label, "meaning")
    assert runtime.LabelIndex(MENU, None).search(query, cutoff=0) == []


@pytest.mark.parametrize(
    "extra", [{"context": "Paint and draw pictures"}, {"aliases": ["Painting", "Drawing"]}]
)
def test_aliases_and_context_carry_meaning(model, extra):
    assert runtime.LabelIndex([*MENU, {"label": "Krita", **extra}], model).search("sketch")[0].id == "Krita"


@pytest.mark.parametrize(
    ("query", "label", "rivals"),
    [
        ("log out", "Sign out", ["Sign in"]),
        ("deactivate account", "Disable account", ["Activate account"]),
        ("turn off bluetooth", "Disable Bluetooth", ["Enable Bluetooth"]),
        ("uninstall plugin", "Remove plugin", ["Install plugin"]),
        ("turn on dark mode", "다크 모드 켜기", ["다크 모드 끄기"]),
        ("prefs", "Preferences", MENU),
        ("remove row", "Delete row", ["Move row", "Insert row"]),
        ("republic of slovakia", "Slovakia", ["Republic of Slovenia"]),
        ("how do I configure kerberos on this machine", "Kerberos tickets", MENU),
    ],
)
def test_the_meant_label_passes_one_that_looks_more_like_the_query(model, query, label, rivals):
    assert runtime.LabelIndex([*rivals, label], model).search(query)[0].id == label


def test_aliases_do_not_dilute_their_label(model):
    aliases = ["Giraffe", "Quarterly report", "Paint"]
    plain = runtime.LabelIndex(["Notifications"], model).search("alerts")
    assert (
        runtime.LabelIndex([{"label": "Notifications", "aliases": aliases}], model).search("alerts") == plain
    )
    (hit,) = runtime.LabelIndex([{"label": "Zed", "aliases": [*aliases, "Notifications"]}], model).search(
        "alerts"
    )
    assert (hit.score, hit.alias) == (plain[0].score, "Notifications")


@pytest.mark.parametrize(
    ("query", "label"),
    [("계정 삭제", "Delete account"), ("удалить файл", "파일 삭제"), ("password", "비밀번호 변경")],
)
def test_the_lexicon_carries_queries_and_labels(model, query, label):
    labels = [*MENU, "파일 삭제", "비밀번호 변경"]
    assert runtime.LabelIndex(labels, model).search(query)[0].id == label
    assert label not in [hit.id for hit in runtime.LabelIndex(labels, model, lexicon=None).search(query, 1)]


def test_a_cutoff_is_a_threshold_on_suggestions_alone(model):
    index = runtime.LabelIndex(MENU, model)
    everything = index.search("printr", cutoff=0)
    assert len(everything) == len(MENU) and all(0 <= hit.score <= 1 for hit in everything)
    assert index.search("printr", cutoff=everything[2].score) == everything[:3]
    assert index.search("printr", cutoff=1) == index.search("printr") == everything[:1]


def test_unrelated_queries_get_nothing(model):
    queries = [
        "giraffe",
        "pizza near me",
        "how tall is everest",
        "volcano",
        "delete the moon from the night sky",
    ]
    assert runtime.LabelIndex(MENU[:-1], model).search_many(queries) == [[]] * len(queries)


@pytest.mark.parametrize(("query", "label"), [("ladders", "Step ladder"), ("paintbrush", "Paintbrush")])
def test_a_label_that_was_typed_is_not_followed_by_noise(query, label):
    shop = runtime.LabelIndex(["Step ladder", "Wood screws", "Safety goggles", "Paintbrush", "Garden hose"])
    assert [hit.label for hit in shop.search(query)] == [label]


def test_the_cutoff_follows_the_number_of_visible_labels(model):
    index = runtime.LabelIndex([*MENU, *map(str, range(5000))], model)
    assert (
        index.explain("bills", "Invoices").cutoff == model.cutoff(len(index), 1) > model.cutoff(len(MENU), 1)
    )
    assert index.search("bills", allow=MENU) == runtime.LabelIndex(MENU, model).search("bills")


def test_a_prior_orders_only_equally_good_matches(train_ngram):
    prior = train_ngram(
        "project settings\n" * 50 + "open project\n" * 90 + "print\n" * 9 + "profile\n" * 20,
        log=True,
        users=False,
    )
    labels = ["Pr", "Print", "Profile", "Project settings", "Open project"]
    index = runtime.LabelIndex(labels, None, prior=prior)
    order = ["Pr", "Project settings", "Profile", "Print", "Open project"]
    for limit in range(1, 6):
        assert [hit.id for hit in index.search("pr", limit)] == order[:limit]
    assert [hit.id for hit in runtime.LabelIndex(labels, None).search("pr")] == labels


def test_a_menus_clear_favourite_passes_all_but_an_exact_match(model):
    fitted = Encoder(Fields(model.to_map() | {"fits_menu": True, "overrule_margin": 0.05}, "encoder"))
    labels = ["Carpet samples", "Automobile"]
    assert [hit[::3] for hit in runtime.LabelIndex(labels, fitted).search("car")] == [
        ("Automobile", "meaning"),
        ("Carpet samples", "prefix"),
    ]
    assert runtime.LabelIndex([*labels, "Car"], fitted).search("car")[0].id == "Car"


def test_a_model_fitted_to_a_menu_is_trusted_alone(model):
    fitted = Encoder(Fields(model.to_map() | {"fits_menu": True}, "encoder"))
    cosines = fitted.encode(MENU) @ fitted.encode(["my account bills"], query=True)[0]
    for hit in runtime.LabelIndex(MENU, fitted).search("my account bills", 3, cutoff=0):
        assert hit.score == pytest.approx(cosines[MENU.index(hit.id)], abs=0.01)


UNDOINGS = ["Mute", "Unmute", "Lock room", "Unlock room", "Archive chat", "Unarchive chat", "Lock screen"]


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("mute off", "Unmute"),
        ("turn off mute", "Unmute"),
        ("turn the mute off", "Unmute"),
        ("disable lock on room", "Unlock room"),
        ("undo archive", "Unarchive chat"),
        ("mute on", "Mute"),
        ("archive old chat", "Archive chat"),
        ("turn off lock screen", "Lock screen"),
    ],
)
def test_a_negated_verb_finds_the_label_that_undoes_it_if_there_is_one(model, query, label):
    index = runtime.LabelIndex(UNDOINGS, model)
    first = index.search(query)[0]
    assert first.label == label == index.search(query, 1)[0].label
    assert index.explain(query, label).score == first.score


def test_a_hidden_label_undoes_nothing(model):
    assert runtime.LabelIndex(UNDOINGS, model).search("mute off", allow=["Mute"])[0].label == "Mute"


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ("다음 탭", "Next tab"),
        ("前のタブ", "Previous tab"),
        ("페이드 아웃", "Fade out"),
        ("저장 안 함", "Don't save"),
        ("保存しない", "Don't save"),
        ("저장", "Save"),
    ],
)
def test_a_translation_word_for_word_beats_a_label_with_one_word_amiss(model, query, label):
    labels = ["Next tab", "Previous tab", "Fade in", "Fade out", "Save", "Don't save"]
    assert runtime.LabelIndex(labels, model).search(query)[0].label == label


def test_a_menus_model_translates_what_it_has_no_word_of(model):
    fitted = Encoder(Fields(model.to_map() | {"fits_menu": True}, "encoder"))
    assert runtime.LabelIndex(MENU, fitted).search("알림")[0].label == "Notifications"
    assert runtime.LabelIndex(MENU, fitted, lexicon=None).search("알림") == []


def test_a_menus_favourite_waits_for_a_word_of_three_letters(model):
    fitted = Encoder(Fields(model.to_map() | {"fits_menu": True, "overrule_margin": 0.01}, "encoder"))
    index = runtime.LabelIndex(["Television", "Tvorog recipes", "Automobile", "Carbonara recipes"], fitted)
    assert [index.search(query)[0].label for query in ("tv", "tv ", "car")] == [
        "Tvorog recipes",
        "Television",
        "Automobile",
    ]


def test_the_frozen_models_own_coefficients_score_its_suggestions():
    model = runtime.load(frozen.FOLDER / "encoders/suggestions.riido", unverified=True)
    why = runtime.LabelIndex(["Open config file"], model).explain("open mail", "Open config file", cutoff=0)
    assert model.schema.suggestions == {"words": 0.5, "cosine": 0.25}
    assert why.score == pytest.approx(0.5 * why.features["words"] + 0.25 * why.features["cosine"], abs=1e-6)
