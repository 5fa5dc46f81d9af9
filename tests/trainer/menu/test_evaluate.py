"""`riido-train evaluate` on a log."""

import json
from pathlib import Path

import pytest

import runtime
from formats import container
from trainer.cli import main
from trainer.menu.cutoffs import without_suggestions

LOG = """query,label,count
biling,Billing,7
xqzjw,Members,3
vvkkq,Members,40
profile,Members,9
qqzzk,,25
billing,,2
volcano,(nothing),1
memb,Members,1
prof,Profile,1
"""
SYNONYMS = {"automobile": "Car", "physician": "Doctor", "puppy": "Dog", "sofa": "Couch", "attorney": "Lawyer"}


@pytest.fixture
def evaluate(tmp_path, capsys):
    def run(model, log, *flags):
        (tmp_path / "log.csv").write_text(log)
        return main(["evaluate", model, str(tmp_path / "log.csv"), *flags]), capsys.readouterr().out

    return run


def test_figures_are_of_searches_that_have_an_answer(evaluate):
    [systems] = json.loads(evaluate("labels", LOG, "--json")[1]).values()
    assert systems["model"]["top-1 at cutoff"] == 0.5 and systems["model"]["no-match answered"] == 0


def test_what_fails_is_listed_with_the_commonest_first(evaluate):
    status, text = evaluate("labels", LOG, "--show", "2")
    assert status == 0
    assert [" ".join(line.split()) for line in text[text.index("Find nothing") :].splitlines() if line] == [
        "Find nothing (3):",
        "40 vvkkq gives nothing wanted Members",
        "25 qqzzk gives nothing",
        "and 1 more, which --show 3 lists",
        "Find the wrong label (1):",
        "9 profile gives Profile wanted Members",
        "Find a label that nobody clicked (1):",
        "2 billing gives Billing",
    ]


@pytest.mark.parametrize(("searches", "count", "status"), [(1, 1, 0), (1, 300, 1), (5, 1, 1)])
def test_a_loss_beyond_chance_fails(evaluate, tmp_path, searches, count, status):
    worse, model = str(tmp_path / "worse.riido"), without_suggestions(runtime.load("labels-32k"))
    Path(worse).write_bytes(container.pack("encoder", model.feature_version, model.to_map()))
    lost = list(SYNONYMS)[:searches]
    rows = [f"{query},{SYNONYMS[query]},{count}" for query in lost]
    log = "\n".join(["query,label,count", *rows, *(f"{label},{label},1" for label in SYNONYMS.values())])
    code, text = evaluate(worse, log, "--against", "labels", "--json", "--unverified")
    [found] = json.loads(text).values()
    assert code == status and found["loss"] == bool(status)
    assert [(each["query"], each["before"]) for each in found["searches"]["Got worse"]] == [
        (query, SYNONYMS[query]) for query in lost
    ]
    code, text = evaluate("labels", log, "--against", worse, "--unverified")
    assert code == 0 and "Got worse" not in text and "no loss beyond chance" in text


def test_only_a_model_of_the_same_job_can_be_compared(evaluate):
    assert evaluate("labels", LOG, "--against", "lexicon") == (1, "")
