"""Files that users stored open whole in every later release."""

import json
import shutil

import pytest

import runtime
from tests import frozen
from trainer.ranker.history_task import MinedHistory


def approximately(value):
    if isinstance(value, dict):
        return {key: approximately(item) for key, item in value.items()}
    if isinstance(value, list):
        return [approximately(item) for item in value]
    return pytest.approx(value, abs=1e-4) if isinstance(value, float) else value


def test_frozen_files_give_their_recorded_answers():
    assert frozen.answers() == approximately(json.loads((frozen.FOLDER / "answers.json").read_bytes()))


def test_a_ranker_of_the_second_feature_version_gives_its_recorded_answers(tmp_path):
    recorded = json.loads((frozen.FOLDER / "rankers/version-2.json").read_bytes())
    assert frozen.ask_second_ranker(tmp_path) == approximately(recorded)


def test_a_ranker_of_functions_gives_its_recorded_answers(tmp_path):
    recorded = json.loads((frozen.FOLDER / "rankers/functions.json").read_bytes())
    assert frozen.ask_repository_ranker(tmp_path) == approximately(recorded)


def test_an_index_of_an_earlier_layout_is_rebuilt_to_the_same_answers(monkeypatch):
    before = frozen.answers()
    monkeypatch.setattr("runtime.hints.index.LAYOUT", "a later layout")
    assert frozen.answers() == before


def test_only_a_search_that_an_encoder_was_taught_overrules_letters():
    """To this model, both `pro` and `prof` mean Billing."""
    model = runtime.load(frozen.FOLDER / "encoders/taught.riido", unverified=True)
    index = runtime.LabelIndex(["Profile", "Billing"], model)
    assert [index.search(query)[0].label for query in ("Pro", "prof")] == ["Billing", "Profile"]


def test_a_lexicon_whose_reverser_follows_its_verb_gives_its_answers():
    lexicon = runtime.load(frozen.FOLDER / "lexicon/reversals-after.riido", unverified=True)
    firsts = [lexicon.translate(text, prior=5)[0][1][0][0] for text in ("fixar pasta", "fixar anular")]
    assert firsts == [b"pin", b"unpin"]


def test_a_mined_history_gives_its_revisions_and_edits(tmp_path):
    shutil.copy(frozen.FOLDER / "history/history.jsonl", tmp_path)
    (tmp_path / "source.json").write_text(json.dumps({"root": str(tmp_path)}))
    splits = MinedHistory.read(tmp_path).splits
    [newest] = splits["test"]
    assert newest.text == "Round refund 1 to cents\n\nFloats drift."
    assert (newest.revision, newest.edits) == ("1" * 40, {"a.py": [1, 9]})
    # The sixth only added a file, and the seventh has no parent.
    assert [one.revision for one in splits["train"]] == ["3" * 40, "4" * 40, "5" * 40, None]
