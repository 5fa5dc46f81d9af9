import csv
import json
from pathlib import Path

import pytest

import runtime
from trainer.cli import main

CASES = Path(__file__).parents[2] / "cases" / "menus"
EXAMPLES = {
    "Profile": ["my details", "change my name", "edit avatar", "personal information", "zorbit"],
    "Billing": ["credit card", "change payment method", "subscription price", "pay my invoice"],
    "Members": ["invite a colleague", "remove a teammate", "who is in my team", "staff list"],
    "Notifications": ["mute alerts", "stop the reminders", "email alerts", "push messages"],
    "Security": ["reset my password", "two factor login", "password rules", "locked account"],
    "Appearance": ["dark theme", "change colors", "bigger font", "light theme"],
}
ROWS = [(query, label) for label, queries in EXAMPLES.items() for query in queries]
LABELS = [*EXAMPLES, "Keyboard shortcuts"]
ONE_BALANCE = "balances = [2]\n"


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Run the command on rows of examples. Gives its exit status, the model if any, and the report."""
    assert main(["keygen"]) == 0
    # Fewer synthetic queries, for speed.
    monkeypatch.setattr("trainer.menu.task.MADE_UP_QUERIES", 300)
    monkeypatch.setattr("trainer.menu.task.TRAINED_VARIANTS", 1000)
    monkeypatch.setattr("trainer.menu.fitting.NOISY_EXAMPLES", 500)
    (tmp_path / "labels.txt").write_text("\n".join(LABELS))

    def run(rows, *flags, plan=ONE_BALANCE, header="query,label"):
        (tmp_path / "examples.csv").write_text("\n".join([header, *map(",".join, rows)]), "utf-8")
        (tmp_path / "plan.toml").write_text(plan)
        files = {"-o": "menu.riido", "--plan": "plan.toml", "--labels": "labels.txt"}
        options = [part for flag, name in files.items() for part in (flag, str(tmp_path / name))]
        status = main(["encoder", str(tmp_path / "examples.csv"), *options, "--jobs", "1", *flags])
        reports = sorted(tmp_path.glob("*.report.json"))
        model = runtime.load(tmp_path / "menu.riido") if status == 0 else None
        return status, model, json.loads(reports[0].read_text()) if reports else None

    return run


def nearest(model, queries, labels=LABELS):
    return [labels[number] for number in (model.encode(queries) @ model.encode(labels).T).argmax(axis=1)]


def test_a_few_examples_make_a_model_that_understands_spells_and_abstains(train, tmp_path):
    status, model, report = train(ROWS, "--budget", "32768", plan="")
    assert status == 0 and 32_000 < model.nbytes <= 32_768
    assert [trial["name"] for trial in report["candidates"]] == [
        "starting model",
        "balance 4",
        "balance 1.5",
        "balance 0.5",
    ]
    assert {"synthetic spelling top-1", "synthetic no-match answered"} < set(
        report["results"]["validation"]["model"]
    )

    assert nearest(model, [query for query, _ in ROWS]) == [label for _, label in ROWS]
    assert nearest(model, ["payments", "employees", "hotkey"]) == ["Billing", "Members", "Keyboard shortcuts"]
    assert nearest(model, ["biling", "secruity", "keybaord shortcuts"]) == [
        "Billing",
        "Security",
        "Keyboard shortcuts",
    ]
    index = runtime.LabelIndex(LABELS, model)
    assert index.search("zorbit")[0].label == "Profile"
    assert index.search_many(["who won the race", "hippopotamus", "xqzjw"]) == [[], [], []]
    assert "zorbit" not in "".join(
        file.read_text() for file in tmp_path.glob("menu.*.*") if file.suffix != ".minisig"
    )


@pytest.mark.parametrize("language", ["en", "ko"])
def test_an_index_finds_a_menus_own_searches(train, tmp_path, capsys, language):
    rows = list(csv.reader((CASES / f"searches-{language}.csv").read_text("utf-8-sig").splitlines()))[1:]
    labels = (CASES / f"labels-{language}.txt").read_text("utf-8-sig").splitlines()
    (tmp_path / "labels.txt").write_text("\n".join(labels), "utf-8")
    capsys.readouterr()
    status, model, report = train(rows, plan="balances = [4]")
    assert status == 0 and report["chosen"] == "balance 4" and model.nbytes <= 32_768
    index = runtime.LabelIndex([*labels, *(label for _, label in rows if label)], model)
    found = sum([hit.label for hit in index.search(query, 1)] == [label] for query, label in rows)
    assert found >= 78 and f"{found} of your 80 searches" in capsys.readouterr().out.splitlines()[0]
    assert not any(index.search(query) for query, label in rows if not label)
    assert all(index.search(label)[0].label == label for label in labels)
    figures = report["results"]["validation"]
    assert figures["model"]["meaning top-1"] >= max(0.6, figures["bundled model"]["meaning top-1"])


def test_a_start_that_training_cannot_beat_is_said_first(train, capsys):
    rows = [(label[:length], label) for label in LABELS for length in (4, 5, 6)]
    capsys.readouterr()
    status, _, report = train(rows, plan="balances = [100]")
    assert status == 0 and report["chosen"] == "starting model"
    assert capsys.readouterr().out.startswith("Training gained nothing")


def test_the_same_examples_give_the_same_bytes(train):
    assert train(ROWS)[1].digest == train(ROWS)[1].digest


def test_a_query_with_a_blank_label_gets_no_answer(train):
    strays = ["credit score", "team sports", "theme park"]
    _, model, report = train(ROWS + [(stray, "") for stray in strays], plan=ONE_BALANCE + "min_coverage = 0")
    assert "no-match answered" in report["results"]["validation"]["model"]
    assert (model.encode(strays, query=True) @ model.encode(LABELS).T).max() < model.cutoff(len(LABELS))


def test_a_model_under_its_coverage_floor_is_not_signed(train, tmp_path):
    unrelated = [(f"qx{number}z", LABELS[number % 6]) for number in range(60)]
    status, _, report = train(unrelated, plan=ONE_BALANCE + "min_coverage = 0.8")
    assert status == 3 and not (tmp_path / "menu.riido").exists()
    assert "coverage" in [gate["name"] for gate in report["gates"] if not gate["passed"]]


@pytest.mark.parametrize(
    ("flags", "plan", "budget"),
    [
        (["--from", "none"], "", 32_768),
        (["--from", "labels-32k"], 'precision = "int8"', 32_768),
        (["--budget", "4096"], "", 4096),
        (["--budget", "2000000"], "", 2_000_000),
    ],
)
def test_other_starts_and_sizes_learn_their_examples(train, flags, plan, budget):
    _, model, _ = train(ROWS, *flags, plan=f"{ONE_BALANCE}min_coverage = 0\n{plan}")
    assert model.nbytes <= budget
    assert nearest(model, ["zorbit", "staff list", "profle"]) == ["Profile", "Members", "Profile"]


def test_one_example_for_each_label_is_enough(train):
    rows = [(queries[-1], label) for label, queries in EXAMPLES.items()]
    assert nearest(train(rows)[1], ["zorbit"]) == ["Profile"]


def test_labels_in_any_script_or_without_letters_train(train):
    rows = [
        ("偏好", "設定"),
        ("選項", "設定"),
        ("음량", "소리"),
        ("볼륨", "소리"),
        ("more", "..."),
        ("?!", "소리"),
    ]
    model = train(rows, plan=ONE_BALANCE + "min_coverage = 0")[1]
    assert nearest(model, ["偏好", "볼륨"], ["設定", "소리", "..."]) == ["設定", "소리"]


def test_named_columns_are_read_and_two_spellings_of_a_label_are_one(train):
    rows = [(query, label.upper() if number % 2 else label) for number, (query, label) in enumerate(ROWS)]
    flags = ("--column", "query=검색어", "--column", "label=메뉴")
    status, _, report = train(rows, *flags, header="검색어,메뉴")
    assert status == 0 and report["results"]["validation"]["model"]["training top-1"] == 1


@pytest.mark.parametrize(
    ("flags", "plan", "message"),
    [
        (["--budget", "100"], "", "plan.budget is 100"),
        ([], "balances = []", "plan.balances"),
        ([], "max_no_match = 5", "plan.max_no_match is 5"),
        (["--menu", "--teacher", "any"], "", "takes no --teacher"),
    ],
)
def test_bad_settings_are_refused(train, capsys, flags, plan, message):
    assert train(ROWS, *flags, plan=plan)[0] not in (0, 3)
    assert message in capsys.readouterr().err


def test_evaluate_measures_an_encoder_on_a_menu(tmp_path, capsys):
    rows = [f"{label[:-2] + label[-1]},{label}" for label in LABELS]
    (tmp_path / "examples.csv").write_text("\n".join(["query,label", *rows, "payments,Billing", "volcano,"]))
    assert main(["evaluate", "labels", str(tmp_path / "examples.csv"), "--json"]) == 0
    [systems] = json.loads(capsys.readouterr().out).values()
    assert systems["model"]["meaning top-1"] == 1 and systems["model"]["no-match answered"] == 0


def test_a_tie_of_meanings_is_not_counted_as_found(train, tmp_path, capsys):
    (tmp_path / "labels.txt").write_text("\n".join([*LABELS, "Ratio 16:9", "Ratio 9:16"]))
    rows = [*ROWS, ("widescreen", "Ratio 16:9"), ("upright video", "Ratio 9:16")]
    capsys.readouterr()
    assert train(rows)[0] == 0
    assert f"{len(ROWS)} of your {len(rows)} searches" in capsys.readouterr().out.splitlines()[0]
