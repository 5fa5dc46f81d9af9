"""`riido-train gate`, and its fitting."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

import runtime
from formats.fields import Fields
from runtime.gate.model import FEATURES, Gate, identify
from trainer.cli import main
from trainer.data.reading import read_unsplit
from trainer.gate.api import train_gate
from trainer.gate.fitting import DecisionTree, GateProblem, fit
from trainer.gate.observing import Observer
from trainer.gate.plan import GatePlan
from trainer.job.checkpoints import Checkpoints

SMALL = GatePlan(depths=(2,), leaf_sizes=(16,))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["keygen"])


def train(*arguments):
    return main(["gate", *map(str, arguments), "-o", "gate.riido", "--jobs", "1"])


def test_a_gate_serves_an_unseen_repository_and_accounts_for_every_page(beir, repository, capsys):
    assert train(beir(1), beir(2), "--final") == 0
    documents, queries = repository(3)
    index = runtime.HintIndex(documents, None, gate="gate.riido")
    assert [index.calls_helper(query) for query in queries] == [number % 4 == 0 for number in range(160)]
    for systems in json.loads(Path("gate.report.json").read_text())["results"].values():
        assert set(systems) == {"model", "never", "always", "gap rule", "linear model", "oracle"}
        assert systems["model"]["calls"] == systems["gap rule"]["calls"] == 0.25
        assert systems["model"]["pages"] == systems["always"]["pages"] < systems["never"]["pages"]
        for row in systems.values():
            assert row["total pages"] == row["oracle pages"] + row["savings missed"] + row["harm done"]
    capsys.readouterr()
    assert main(["evaluate", "gate.riido", str(beir(3)), "--json"]) == 0
    (figures,) = json.loads(capsys.readouterr().out).values()
    assert figures["model"]["savings missed"] == 0 < figures["never"]["savings missed"]


def test_the_curves_pass_through_the_figures_of_the_table(beir):
    assert train(beir(1), beir(2), "--call-budget", "0.17") == 0
    report = json.loads(Path("gate.report.json").read_text())
    [curves], figures = report["curves"].values(), report["results"]["validation"]
    at = curves["share of queries that call"].index(figures["model"]["calls"])
    for name in ("model", "gap rule"):
        assert curves[name][at] == pytest.approx(figures[name]["gain"], abs=1e-5)


def test_one_repository_is_enough_and_the_file_records_a_model_helper(beir):
    assert train(beir(1), "--helper", "code", "--interleave", "--call-budget", "50%") == 0
    assert runtime.load("gate.riido").helper[:2] == ("interleaved-model", runtime.load("code").digest)


def test_a_callable_is_paid_once_a_query_even_if_the_job_dies(beir, monkeypatch):
    monkeypatch.setattr("trainer.job.checkpoints.COSTLY_SECONDS", 0)
    monkeypatch.setattr("trainer.job.checkpoints.BYTES_PER_SECOND", 1e30)
    asked, outages = [], [ConnectionError()]

    def judge(query, texts):
        if len(asked) == 50 and outages:
            raise outages.pop()
        asked.append(query)
        return [sum(word in text.lower() for word in query.split()) for text in texts]

    data = [beir(1)]
    with pytest.raises(ConnectionError):
        train_gate(data, "gate.riido", helper=judge, plan=SMALL)
    outcome = train_gate(data, "gate.riido", helper=judge, plan=SMALL)
    assert outcome.passed and len(asked) == len(set(asked)) == 120
    assert runtime.load("gate.riido").helper == ("callable", "judge", 100)


def test_a_useless_helper_is_never_called(beir):
    train_gate([beir(1)], "gate.riido", helper=lambda query, texts: [0] * len(texts), plan=SMALL)
    assert runtime.load("gate.riido").evaluation["validation"]["model"]["calls"] == 0
    assert "It never calls the helper" in Path("gate.report.json").read_text()


@pytest.mark.parametrize("name", [None, "code"])
def test_observed_ranks_are_those_of_the_index(beir, name):
    data, model = read_unsplit(beir(1), "test"), name and runtime.load(name)
    observed = Observer(identify(model), model, Checkpoints()).observe([data], ["dev"])
    everywhere = GateProblem(observed.features, np.ones(40), np.arange(40) % 2, 1.0, identify(model))
    gate = Gate(Fields(fit(everywhere, FEATURES, 1, 16).body, "gate"))
    documents = {key: document.whole for key, document in data.documents.items()}
    indexes = runtime.HintIndex(documents, None), runtime.HintIndex(documents, model, gate=gate)
    ranks = [[index.rank(query.text).index(query.relevant[0]) + 1 for index in indexes] for query in data.dev]
    assert observed.ranks.tolist() == ranks


@pytest.mark.parametrize("depth", [1, 2, 4])
@pytest.mark.parametrize("share", [0.05, 0.3, 0.5])
def test_the_exported_tree_fills_its_budget_and_decides_as_the_fitted_one(depth, share):
    rng = np.random.default_rng(depth)
    columns = rng.random((400, len(FEATURES))).astype(np.float32)
    tree = DecisionTree(columns, 4 * columns[:, 0] ** 3 + rng.random(400) / 10, depth, 16)
    policy = tree.policy(share)
    body = {"helper": identify(None)._asdict(), "features": list(FEATURES), **tree.to_map(policy)}
    gate = Gate(Fields(body, "gate"))
    calls = [gate.calls(row) for row in columns.tolist()]
    assert calls == tree.calls(columns, policy).tolist() and share - 0.01 <= np.mean(calls) <= share


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--call-budget", "30"], "such as 0.3"), (["--interleave"], "--helper"), (["repository-1"], "twice")],
)
def test_refusals(beir, capsys, flags, message):
    assert train(beir(1), *flags) == 1
    assert message in capsys.readouterr().err


def test_the_example_skips_most_paid_calls(beir, capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["example", str(beir(1)), str(beir(2))])
    runpy.run_path(
        str(Path(__file__).parents[2] / "examples" / "gate_a_costly_helper.py"), run_name="__main__"
    )
    assert "30 paid calls for 120 queries" in capsys.readouterr().out
