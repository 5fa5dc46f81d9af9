"""The recipe that fits label search's coefficients and cutoffs, on a toy catalog."""

import runtime
from trainer.encoder.packing import as_encoder
from trainer.recipes.label_coefficients import fit_meaning, listings_of, with_fit
from trainer.recipes.label_properties import generated_sets, is_right
from trainer.recipes.label_searches import Search, SearchSet

LABELS = ["Show ruler", "Mute track", "Unmute track", "Notifications", "Printer settings"]
ITEMS = [{"id": label, "label": label, "context": ""} for label in LABELS]


def index_fitted_to(search):
    model = runtime.load("labels")
    listings = [one for _, one in listings_of([SearchSet("toy", "keywords", ITEMS, [search])], model)]
    return runtime.LabelIndex(ITEMS, as_encoder(with_fit(model, fit_meaning(listings, penalty=0.01))))


def test_the_fit_learns_both_what_to_suggest_and_when_to_suggest_nothing():
    for search in Search("notices", frozenset(["Notifications"])), Search("notices"):
        assert is_right(index_fitted_to(search), search)


def test_searches_are_generated_from_a_catalogs_own_labels():
    sets = generated_sets(SearchSet("toy", "keywords", ITEMS, []), runtime.LabelIndex(ITEMS))
    searches = {one.kind: one.searches for one in sets}
    assert Search("hide ruler", frozenset(["Show ruler"])) in searches["switch off"]
    assert Search("mute track off", frozenset(["Unmute track"])) in searches["reverse"]
    assert Search("setting", frozenset(["Printer settings"])) in searches["whole word"]
