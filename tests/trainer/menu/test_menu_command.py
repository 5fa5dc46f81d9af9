import csv
import json
import random
from itertools import product
from pathlib import Path

import pytest

import runtime
from trainer.cli import main
from trainer.data.reading import NOTHING

CASES = Path(__file__).parents[2] / "cases" / "menus"
EXAMPLE = Path(__file__).parents[3] / "examples" / "menu"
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
ONE_BALANCE = "budget = 32768\nbalances = [2]\n"
ADAPTING = "l2_penalties = [0.3]\n"


@pytest.fixture
def train(tmp_path, monkeypatch):
    """Run the command on rows of examples. Gives its exit status, the model if any, and the report."""
    assert main(["keygen"]) == 0
    # Fewer synthetic queries, for speed.
    monkeypatch.setattr("trainer.menu.task.MADE_UP_QUERIES", 300)
    monkeypatch.setattr("trainer.menu.compact_task.MADE_UP_QUERIES", 300)
    monkeypatch.setattr("trainer.menu.compact_task.TRAINED_VARIANTS", 1000)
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


@pytest.mark.parametrize("balances", [[4, 0.5], [0.5, 4]])
def test_of_balances_that_tie_on_a_log_the_best_speller_is_chosen(train, tmp_path, balances):
    labels = (CASES / "labels-en.txt").read_text("utf-8-sig").splitlines()
    (tmp_path / "labels.txt").write_text("\n".join(labels), "utf-8")
    rows = [(label[:3] + label[4:], label) for label in labels if len(label) > 12]
    status, _, report = train(rows, plan=f"budget = 32768\nbalances = {balances}")
    figures = {trial["name"]: trial["figures"] for trial in report["candidates"]}
    spelling = {name: each["synthetic spelling top-1"] for name, each in figures.items()}
    assert status == 0 and {each["top-1 at cutoff"] for each in figures.values()} == {1}
    assert spelling[report["chosen"]] == max(spelling.values()) > min(spelling.values())


def first(index, query):
    return next((hit.label for hit in index.search(query, 1)), None)


@pytest.mark.parametrize(
    ("language", "plan"), list(product(["en", "ko"], ["budget = 32768\nbalances = [4]", ADAPTING]))
)
def test_an_index_finds_a_menus_own_searches(train, tmp_path, capsys, language, plan):
    rows = list(csv.reader((CASES / f"searches-{language}.csv").read_text("utf-8-sig").splitlines()))[1:]
    labels = (CASES / f"labels-{language}.txt").read_text("utf-8-sig").splitlines()
    (tmp_path / "labels.txt").write_text("\n".join(labels), "utf-8")
    status, model, report = train(rows, plan=plan)
    assert status == 0
    index = runtime.LabelIndex([*labels, *(label for _, label in rows if label != NOTHING)], model)
    found = sum(first(index, query) == label for query, label in rows)
    summary = capsys.readouterr().out
    assert found >= 76 and f"{found} of your 80 searches" in summary
    assert ("misses most synonyms" in summary) == ("budget" in plan)
    assert not any(index.search(query) for query, label in rows if label == NOTHING)
    assert all(first(index, label) == label for label in labels)
    figures = report["results"]["validation"]
    assert figures["model"]["meaning top-1"] >= figures["bundled model"]["meaning top-1"] + 0.15


def test_the_default_keeps_all_that_the_bundled_model_knows(train):
    status, model, _ = train(ROWS, plan=ADAPTING)
    bundled = runtime.load("labels")
    ours, theirs = model.to_map(), bundled.to_map()
    changed = {name for name in ours | theirs if ours.get(name) != theirs.get(name)}
    tables = {"hashes", "words", "word_scales", "document_weights", "query_weights", "polarity"}
    assert status == 0 and changed <= tables | {"overrule_margin", "taught"}
    others = ["Enable camera", "Disable camera", "Printers", "Delete photo", "Volume"]
    assert (model.encode(others) == bundled.encode(others)).all()

    index = runtime.LabelIndex(LABELS + others, model)
    assert [first(index, query) for query, _ in ROWS] == [label for _, label in ROWS]
    later = {"turn off webcam": "Disable camera", "erase picture": "Delete photo", "hippopotamus": None}
    assert {query: first(index, query) for query in later} == later
    begun = [label[:length] for label in LABELS + others for length in range(1, len(label))]
    plain = runtime.LabelIndex(LABELS + others)
    assert [first(index, query) for query in begun] == [first(plain, query) for query in begun]


@pytest.mark.parametrize("plan", [ADAPTING, ONE_BALANCE])
def test_a_log_counts_its_clicks_and_no_click_asks_for_nothing(train, plan):
    rows = [(*row, "5") for row in ROWS] + [("nuke", "Profile", "1"), ("NUKE", "Security", "300")]
    rows += [("zap", "Security", "40"), ("zap", "Profile", "30"), ("zap", "Profile", "30")]
    rows += [("payments", "", "900"), ("dark theme", "(not set)", "900"), ("", "", "12")]
    index = runtime.LabelIndex(LABELS, train(rows, plan=plan, header="query,label,count")[1])
    wanted = {"nuke": "Security", "zap": "Profile", "payments": "Billing", "dark theme": "Appearance"}
    assert {query: first(index, query) for query in wanted} == wanted


@pytest.mark.parametrize("plan", [ADAPTING, ONE_BALANCE])
def test_shuffled_labels_are_not_signed(train, tmp_path, capsys, plan):
    rows = list(csv.reader((EXAMPLE / "searches.csv").read_text().splitlines()))[1:]
    labels = random.Random(0).sample([label for _, label in rows], len(rows))
    capsys.readouterr()
    status, _, report = train(zip((query for query, _ in rows), labels, strict=True), plan=plan)
    assert status == 3 and report["ship"] == "no" and not (tmp_path / "menu.riido").exists()
    assert "agreement of searches and labels" in capsys.readouterr().out.partition("Chosen")[0]


def test_a_few_searches_are_learned_but_prove_nothing(train, capsys):
    capsys.readouterr()
    status, model, report = train([("zorbit", "Members"), ("blick", "Billing")], plan=ADAPTING)
    summary = capsys.readouterr().out
    assert status == 0 and report["ship"] == "unsure" and summary.startswith("There are too few searches")
    assert "n/a   top-1 at cutoff" in summary and "needs at least 0\n" not in summary
    assert first(runtime.LabelIndex(LABELS, model), "zorbit") == "Members"


def test_an_adapted_model_can_be_adapted_again_within_a_budget(train, tmp_path):
    earlier = train(ROWS, plan=ADAPTING)[1]
    flags = "--from", str(tmp_path / "menu.riido"), "--budget", str(earlier.nbytes + 80)
    rows = [("blick", "Billing"), ("blick now", "Billing"), ("frobz", "Members"), ("quux", "Members")]
    model = train(rows, *flags, plan=ADAPTING + "[checks]\nmax_bytes = 16000000")[1]
    assert model.describe()["words"] == earlier.describe()["words"] + 1
    index = runtime.LabelIndex(LABELS, model)
    assert [first(index, query) for query in ("zorbit", "blick")] == ["Profile", "Billing"]


@pytest.mark.parametrize("plan", [ADAPTING, ONE_BALANCE])
def test_the_same_examples_give_the_same_bytes(train, plan):
    assert train(ROWS[::2], plan=plan)[1].digest == train(ROWS[::2], plan=plan)[1].digest


@pytest.mark.parametrize("plan", [ADAPTING, ONE_BALANCE])
def test_a_search_that_should_find_nothing_gets_no_answer(train, plan):
    strays = ["credit score", "team sports", "theme park"]
    _, model, report = train(ROWS + [(stray, NOTHING) for stray in strays], plan=plan)
    assert "no-match answered" in report["results"]["validation"]["model"]
    assert runtime.LabelIndex(LABELS, model).search_many(strays) == [[], [], []]


def test_a_model_under_its_coverage_floor_is_not_signed(train, tmp_path):
    unrelated = [(f"qx{number}z", LABELS[number % 6]) for number in range(60)]
    status, _, report = train(unrelated, plan=ONE_BALANCE + "min_coverage = 0.8")
    assert status == 3 and not (tmp_path / "menu.riido").exists()
    assert "coverage" in [each["name"] for each in report["checks"] if not each["passed"]]


@pytest.mark.parametrize(
    ("flags", "plan", "budget"),
    [
        (["--from", "none"], "", 32_768),
        (["--from", "labels-32k"], "", 32_768),
        ([], 'precision = "int8"', 32_768),
        (["--budget", "4096"], "", 4096),
        (["--budget", "2000000"], "", 2_000_000),
    ],
)
def test_other_starts_and_sizes_learn_their_examples(train, flags, plan, budget):
    _, model, _ = train(ROWS, *flags, plan=f"{ONE_BALANCE}{plan}")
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
    model = train(rows)[1]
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


def test_a_tie_of_meanings_is_not_counted_as_found(train, tmp_path, capsys):
    (tmp_path / "labels.txt").write_text("\n".join([*LABELS, "Ratio 16:9", "Ratio 9:16"]))
    rows = [*ROWS, ("widescreen", "Ratio 16:9"), ("upright video", "Ratio 9:16")]
    capsys.readouterr()
    assert train(rows)[0] == 0
    assert f"{len(ROWS)} of your {len(rows)} searches" in capsys.readouterr().out
