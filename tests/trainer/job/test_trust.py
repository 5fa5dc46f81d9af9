"""What every job promises: checks, receipts, manifests and reports."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pytest

import runtime
from trainer.cli import main
from trainer.job.charts import plot
from trainer.job.task import Scores
from trainer.job.uncertainty import differences

PLANS = {
    "ranker": "modes = ['int8']\npulls = [1.0]\nsteps = 20\n",
    "encoder": "budget = 32768\n",
    "gate": "depths = [1]\nleaf_sizes = [16]\n",
    "ngram": "",
}


@pytest.fixture
def data(beir):
    return beir(1)


@pytest.fixture
def train(tmp_path, monkeypatch, data, prose):
    monkeypatch.chdir(tmp_path)
    main(["keygen"])
    Path("text.txt").write_bytes(prose(8000))
    Path("test.txt").write_bytes(prose(2000, 1))
    sources = {"ngram": ["text.txt", "--test", "test.txt"], "gate": [str(data)]}

    def run(*flags, plan="", kind="ranker", output="team.riido"):
        Path("plan.toml").write_text(plan if "modes" in plan else PLANS[kind] + plan)
        source = sources.get(kind, [str(data), "--from", "none"])
        return main([kind, *source, "-o", output, "--plan", "plan.toml", "--jobs", "1", *flags])

    return run


def read(name):
    return json.loads(Path(name).read_text())


@pytest.mark.parametrize("kind", PLANS)
def test_the_test_set_cannot_change_the_model_and_is_scored_once(train, data, capsys, kind):
    assert train("--final", kind=kind) == 0
    first, report = Path("team.riido").read_bytes(), read("team.report.json")
    receipt = read("team.receipt.json")
    assert receipt.items() >= {"look": 1, "plan_sha256": report["provenance"]["plan_sha256"]}.items()
    assert train("--final", kind=kind, plan="split_seed = 5", output="other.riido") == 1
    assert "scored already" in capsys.readouterr().err and not list(Path().glob("other*"))

    queries = data / "queries.jsonl"
    queries.write_text(re.sub(r'("1[2-5]\d", "text": )"[^"]*"', r'\1"return ctx"', queries.read_text()))
    Path("test.txt").write_text("Quite another text.")
    assert train("--final", kind=kind) == 0
    assert Path("team.riido").read_bytes() == first
    assert read("team.report.json")["results"]["test"] != report["results"]["test"]


def test_a_second_look_is_marked_whichever_command_takes_it(train, data, capsys):
    assert train() == 0 and "test" not in read("team.report.json")["results"]
    assert main(["evaluate", "team.riido", str(data), "--split", "test"]) == 1
    assert main(["evaluate", "team.riido", str(data), "--final"]) == 0
    assert train("--final", kind="gate") == 1
    assert train("--final", "--reused") == 0
    assert "test (reused)" in capsys.readouterr().out and "look 2" in Path("team.report.html").read_text()


@pytest.mark.parametrize(
    ("checks", "failed"),
    [
        ("floors = {mrr = 1.1}", "mrr floor"),
        ("ceilings = {pages = 0.5}", "pages ceiling"),
        ("margins = {mrr = 0.9}", "mrr against BM25"),
        ("control = 'Token overlap'\nmargins = {pages = 50}", "pages against token overlap"),
        ("previous = 'team.riido'\ntolerances = {mrr = -0.1}", "mrr against previous model"),
        ("max_bytes = 100", "file bytes"),
    ],
)
def test_a_failed_check_leaves_the_earlier_model_and_the_test_set_alone(train, capsys, checks, failed):
    train()
    earlier = {path: path.read_bytes() for path in Path().glob("team.*")}
    capsys.readouterr()
    assert train("--final", plan=f"[checks]\n{checks}") == 3
    assert capsys.readouterr().out.startswith(f'Not signed: the model failed the check "{failed}"')
    assert failed in Path("team.rejected.report.html").read_text().partition("<h2>")[0]
    assert {path: path.read_bytes() for path in earlier} == earlier
    assert [each["name"] for each in read("team.rejected.report.json")["checks"] if not each["passed"]] == [
        failed
    ]
    with pytest.raises(runtime.TrustError, match="no signature"):
        runtime.load("team.rejected.riido")
    assert train("--final") == 0


@pytest.mark.parametrize("kind", ["ranker", "gate", "ngram"])
def test_the_same_job_is_no_regression_though_its_model_saw_the_validation_rows(train, kind):
    assert train(kind=kind) == 0
    assert train(kind=kind, plan="[gates]\nprevious = 'team.riido'\ntolerances = {}") == 0


def test_the_primary_candidate_ships_and_seeds_are_summarised(train):
    plan = "modes = ['fp32', 'ternary_ste']\nsteps = 10\nseeds = [1, 2]\nprimary = 'ternary_ste, pull 1'\n"
    assert train(plan=plan + "primary_seed = 2") == 0
    report = read("team.report.json")
    chosen = [(each["name"], each["seed"]) for each in report["candidates"] if each["chosen"]]
    assert chosen == [("ternary_ste, pull 1, rate 0.2", 2)] and len(report["candidates"]) == 6
    assert report["seed_spread"][chosen[0][0]]["seeds"] == 2


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("primary = 'oracle'", "expected one of the candidates"),
        ("[checks]\nfloors = {mmr = 1}", "expected any of mrr"),
        ("[gates]\ncontrol = 'grep'", "BM25"),
        ("[checks]\nfloors = 3", "expected a table"),
        ("[checks]\nfloor = {}", "unknown field"),
        ("[gates]\nprevious = 'gone.riido'", "no model file"),
    ],
)
def test_a_mistaken_plan_is_refused(train, capsys, plan, message):
    assert train(plan=plan) == 1
    assert message in capsys.readouterr().err and not list(Path().glob("team*"))


def test_the_manifest_lists_every_output_and_none_holds_a_row(train, repository):
    name = "<b>team"
    assert train(output=f"{name}.riido") == 0
    outputs = {path.name: path.read_bytes() for path in Path().glob(f"{name}.*")}
    manifest = json.loads(outputs.pop(f"{name}.manifest.json"))
    assert manifest["outputs"] == {key: hashlib.sha256(file).hexdigest() for key, file in outputs.items()}
    assert manifest.items() >= runtime.load(f"{name}.riido").provenance.items()
    page = outputs[f"{name}.report.html"].decode()
    assert page.count("<figure") == 3 and not re.search(r"<b>|<script|src=|href=|url\(", page)
    words = [query.split()[-1].encode() for query in repository(1)[1]]
    assert not any(word in file for word in words for file in outputs.values())


def test_intervals_are_paired_and_widen_with_groups():
    rng = np.random.default_rng(0)
    base, gaps = rng.normal(0, 100, 400), np.repeat(rng.normal(1, 1, 25), 16)

    def interval(groups):
        model, control = (Scores({"m": rows}, groups) for rows in (base + gaps, base))
        return differences(model, {"control": control})["control"]["m"]

    by_row, by_group = interval(range(400)), interval(np.arange(400) // 16)
    assert by_row["difference"] == by_group["difference"] == pytest.approx(gaps.mean(), abs=1e-6)
    assert by_row["high"] - by_row["low"] == pytest.approx(2 * 1.96 * gaps.std() / 20, rel=0.15)
    assert by_group["high"] - by_group["low"] == pytest.approx(2 * 1.96 * gaps.std() / 5, rel=0.15)
    assert interval([0] * 400)["low"] is None


@pytest.mark.parametrize("values", [[0], [5, 5], [-3, 1e-9], [0.1, 0.100001], [1e7, 1.6e7, float("inf")]])
def test_a_plot_holds_its_finite_points(values):
    drawn = plot("", "", "", {"line": list(enumerate(values))})
    assert all(0 <= drawn.y.percent(y) <= 100 for _, y in drawn.series["line"])
    assert 2 <= len(drawn.y.ticks) <= 7


def test_only_a_model_is_ever_replaced(train, capsys):
    text = Path("text.txt").read_bytes()
    assert train(kind="ngram", output="text.txt") == 1
    assert "is not a model" in capsys.readouterr().err and Path("text.txt").read_bytes() == text
    assert [train(kind="ngram", output="team.v1") for _ in range(2)] == [0, 0]


def test_a_folder_is_no_name_for_a_key(capsys):
    assert main(["keygen", "-o", "."]) == 1
    assert "is a folder" in capsys.readouterr().err


@pytest.mark.parametrize("number", ["1e308", "nan", "9" * 400, "9" * 5000], ids=lambda number: len(number))
def test_a_number_that_would_overflow_is_refused(train, number):
    assert train(plan=f"pair_weight = {number}") == 1


def test_evaluate_ranks_labels_that_have_no_example_too(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("query,label\nbilling,Invoices\n")
    (tmp_path / "more.txt").write_text("Billing\n")
    command = ["evaluate", "labels", str(tmp_path / "a.csv"), "--json"]
    for flags, expected in ([], 1), (["--labels", str(tmp_path / "more.txt")], 0):
        assert main(command + flags) == 0
        [systems] = json.loads(capsys.readouterr().out).values()
        assert systems["model"]["meaning top-1"] == expected
    assert main(["evaluate", "lexicon", str(tmp_path / "a.csv")]) == 1


def test_evaluate_compares_models_of_any_kind(train, prose, capsys):
    assert train(kind="ngram", output="good.riido") == 0
    Path("text.txt").write_bytes(prose(8000).swapcase())
    assert train(kind="ngram", output="bad.riido") == 0
    Path("test.txt").write_bytes(prose(40_000, 1))
    for model, other, status in ("bad.riido", "good.riido", 1), ("good.riido", "bad.riido", 0):
        assert main(["evaluate", model, "test.txt", "--against", other]) == status
    assert train("--encoder", "none", plan="checks.max_bytes = 100_000") == 0
    Path("a.csv").write_text("query,document,count\nerase a folder,rmdir(directory),50\nadd,add(a),1\n")
    capsys.readouterr()
    assert main(["evaluate", "team.riido", "a.csv", "--against", "code"]) == 1
    assert re.search(r"Got worse .*\n +50 +erase a folder .* was rank 1\n", capsys.readouterr().out)
