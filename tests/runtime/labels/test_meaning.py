"""Suggestions from the bundled model, and the order that a prior gives."""

import pytest

import runtime
from formats.fields import Fields
from runtime.encoder.model import Encoder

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


def test_the_cutoff_follows_the_number_of_visible_labels(model):
    index = runtime.LabelIndex([*MENU, *map(str, range(5000))], model)
    assert index.explain("bills", "Invoices").cutoff == model.cutoff(len(index)) > model.cutoff(len(MENU))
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


def test_a_model_fitted_to_a_menu_is_trusted_alone(model):
    fitted = Encoder(Fields(model.to_map() | {"fits_menu": True}, "encoder"))
    cosines = fitted.encode(MENU) @ fitted.encode(["my account bills"], query=True)[0]
    for hit in runtime.LabelIndex(MENU, fitted).search("my account bills", 3, cutoff=0):
        assert hit.score == pytest.approx(cosines[MENU.index(hit.id)], abs=0.01)
