"""A model is scored with the analyser that its file names, whatever is newest."""

import pickle

import pytest

import runtime
from formats import container
from runtime.loading import from_bytes
from runtime.model import Model
from runtime.text import analysers, roles
from runtime.text.normaliser_kernel import Normaliser
from tests import frozen


@pytest.fixture
def later(monkeypatch):
    """As in a later release, whose newest analyser takes every character for the same word."""
    analyser = analysers.Analyser.__new__(analysers.Analyser)
    analyser.version = analysers.NEWEST.version + 1
    analyser.normalise = Normaliser(lambda character: (roles.ALONE, "x"))
    monkeypatch.setitem(analysers.ANALYSERS, analyser.version, analyser)
    monkeypatch.setattr(Model, "feature_version", analyser.version)
    return analyser


def renamed(model, version):
    return from_bytes(container.pack(model.kind, version, model.to_map()))


def test_a_later_analyser_changes_its_own_models_and_no_others(request):
    old = frozen.load("encoder.riido")
    before = frozen.answers()
    new = renamed(old, request.getfixturevalue("later").version)
    assert frozen.answers() == before
    assert frozen.ask_model(new) != before["encoder.riido"]
    assert frozen.ask_hints(runtime.HintIndex(frozen.DOCUMENTS, new)) != frozen.ask_hints(
        runtime.HintIndex(frozen.DOCUMENTS, old)
    )
    assert new.analyser.key != old.analyser.key


def test_a_pickled_ranker_and_its_encoder_keep_their_version(later):
    ranker = pickle.loads(pickle.dumps(frozen.load("ranker.riido")))
    assert ranker.feature_version == ranker.encoder.feature_version == 1


def test_a_version_past_the_newest_is_refused():
    with pytest.raises(runtime.FormatError, match="Upgrade riido-hints"):
        renamed(frozen.load("encoder.riido"), analysers.NEWEST.version + 1)
