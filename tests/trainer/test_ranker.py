"""`riido-train ranker`, from a table of pairs to a signed model."""

import csv
import json
import random

import numpy as np
import pytest
from scipy.optimize import check_grad

import runtime
from runtime.hints.ranker import FEATURES
from runtime.repo.features import SETS
from trainer.cli import main
from trainer.data.dataset import Dataset, Document, JudgedQuery
from trainer.ranker.judging import affordable, judge, model_system
from trainer.ranker.listwise import Listing, Loss, Stack

VERBS = ["read", "write", "send", "parse", "close", "merge", "sort", "count"]
NOUNS = ["config", "invoice", "socket", "header", "image", "token", "report", "queue"]


def pairs():
    """Plain BM25 cannot see inside these camel-case names, and is misled by the bodies."""
    draw = random.Random(0)
    return [
        (
            f"{verb} the {noun}",
            f"def {verb}{noun.title()}(x):\n    return {draw.choice(VERBS)}({draw.choice(NOUNS)})",
        )
        for verb in VERBS
        for noun in NOUNS
    ]


def write_table(name, rows, header=("query", "document")):
    with open(name, "w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def train(*flags, data="pairs.csv"):
    return main(["ranker", data, "-o", "team.riido", *flags])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table("pairs.csv", pairs())
    main(["keygen"])
    return tmp_path


@pytest.mark.parametrize("mode", ["fp32", "int8", "ternary_ptq", "ternary_ste"])
def test_each_mode_learns_and_repeats_exactly(folder, capsys, mode):
    assert train("--from", "none", "--mode", mode, "--no-length") == 0
    assert {"BM25", "overlap"} <= set(capsys.readouterr().out.split())
    model, first = runtime.load("team.riido"), (folder / "team.riido").read_bytes()
    assert model.describe()["precision"] == mode.partition("_")[0] and "length" not in model.coefficients
    index = runtime.HintIndex({document: document for _, document in pairs()}, model)
    assert all(index.search(query)[0].id == document for query, document in pairs())
    train("--from", "none", "--mode", mode, "--no-length")
    assert (folder / "team.riido").read_bytes() == first


def test_by_default_the_bundled_model_is_the_start_and_a_bar():
    assert train("--mode", "fp32") == 0
    model = runtime.load("team.riido")
    figures = model.evaluation["validation"]
    assert model.provenance["start_sha256"] == runtime.load("code").digest
    assert figures["model"]["mrr"] >= figures["starting model"]["mrr"]


def test_labelled_pairs_alone_can_teach(folder):
    wrong = [(query, f"def unrelated{number}(): pass", "no") for number, (query, _) in enumerate(pairs())]
    write_table("pairs.csv", [(*pair, "yes") for pair in pairs()] + wrong, ("query", "document", "relevant"))
    (folder / "plan.toml").write_text('objective = "pairs"\nmodes = "fp32"')
    assert train("--from", "none", "--plan", "plan.toml") == 0
    assert runtime.load("team.riido").evaluation["validation"]["model"]["auc"] == 1


def test_a_model_that_fails_is_kept_unsigned_beside_the_earlier_one(folder):
    train("--from", "none", "--mode", "fp32")
    earlier = (folder / "team.riido").read_bytes()
    # Training rewards the long document that barely matches; validation wants the plain match.
    (folder / "beir" / "qrels").mkdir(parents=True)
    files = {
        "corpus.jsonl": [{"_id": "short", "text": "alpha"}, {"_id": "long", "text": "x y z " * 20 + "alpha"}],
        "queries.jsonl": [{"_id": "1", "text": "alpha"}, {"_id": "2", "text": "alpha!"}],
    }
    for name, rows in files.items():
        (folder / "beir" / name).write_text("\n".join(map(json.dumps, rows)))
    for split, row in (("train", "1\tlong\t1"), ("dev", "2\tshort\t1")):
        (folder / "beir" / "qrels" / f"{split}.tsv").write_text(f"query-id\tcorpus-id\tscore\n{row}")
    assert train("--from", "none", "--mode", "fp32", data="beir") == 3
    assert (folder / "team.riido").read_bytes() == earlier
    assert (folder / "team.rejected.riido").exists() and (folder / "team.rejected.report.json").exists()
    assert not (folder / "team.rejected.riido.minisig").exists()


def test_answers_that_cannot_be_found_do_not_turn_the_model_upside_down(folder):
    hopeless = [
        (f"{verb} {noun} {n}", f"x{verb}{noun}{n}()") for verb in VERBS for noun in NOUNS for n in range(12)
    ]
    write_table("pairs.csv", pairs() + hopeless)
    (folder / "plan.toml").write_text('modes = "fp32"\ndepth = 10\nchecks.max_bytes = 100_000')
    assert train("--from", "none", "--plan", "plan.toml", "--no-length") == 0
    index = runtime.HintIndex({document: document for _, document in pairs()}, "team.riido")
    assert all(index.rank(query)[0] == document for query, document in pairs())


def test_without_a_key_nothing_is_fitted(folder, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "empty"))
    assert train() == 1
    assert "keygen" in capsys.readouterr().err and not list(folder.glob("team*"))


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("mode = 1", "unknown field 'mode'"),
        ('modes = ["fp64"]', "should be 'fp32', "),
        ("depth = 0", "plan.depth is 0; it should be greater than or equal to 2"),
        ("=", "TOML"),
    ],
)
def test_a_bad_plan_names_its_fault(folder, capsys, plan, message):
    (folder / "plan.toml").write_text(plan)
    assert train("--plan", "plan.toml") == 1
    assert message in capsys.readouterr().err


def test_evaluate_sets_a_model_beside_the_controls(capsys):
    capsys.readouterr()
    assert main(["evaluate", "code", "pairs.csv", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["pairs.csv"]
    assert figures["model"]["mrr"] > 0.9 > figures["BM25"]["mrr"]


def test_the_gradient_is_the_losss():
    draw = np.random.default_rng(0)
    rows, relevant = draw.normal(size=(12, len(FEATURES))), np.arange(12) % 3 == 0
    stack = Stack([Listing(rows[:5], relevant[:5]), Listing(rows[5:], relevant[5:], 2)], len(FEATURES))
    loss = Loss(stack, draw.normal(size=len(FEATURES)), 1, pairs=stack, pair_weight=0.25)
    point = draw.normal(size=len(FEATURES) + 2)
    assert check_grad(lambda x: loss(x)[0], lambda x: loss(x)[1], point) < 1e-4


def test_a_team_adapts_the_bundled_encoder_and_then_its_ranker():
    assert main(["encoder", "pairs.csv", "--no-menu", "-o", "encoder.riido"]) == 0
    assert runtime.load("encoder.riido").provenance["start_sha256"] == runtime.load("code").digest
    assert train("--encoder", "encoder.riido", "--mode", "fp32") == 0
    assert runtime.HintIndex({"it": "def sortQueue(x): pass"}, "team.riido").search("sort the queue")


def test_a_large_catalog_is_judged_on_a_bounded_share_of_its_queries():
    documents = {str(number): Document("text") for number in range(10_000)}
    dataset = Dataset("large", documents, [], [JudgedQuery(f"q{key}", (key,)) for key in documents])
    assert len(affordable([dataset])[0].dev) == 500


def test_an_answer_that_search_withholds_is_a_miss_and_a_querys_own_document_is_no_result():
    documents = {"own": Document("sort queue"), "answer": Document("sort it"), "hidden": Document("zebra")}
    queries = [
        JudgedQuery("sort queue", ("answer",), own_id="own"),
        JudgedQuery("sort", ("hidden",)),
        JudgedQuery("queue", unanswerable=True),
    ]
    scores = judge(model_system(None), [Dataset("set", documents, [], queries)], "dev")
    assert list(scores.rows["mrr"]) == [1, 0, 0]


@pytest.fixture
def history(folder, tree):
    """A team whose commits change the worker that does a thing, never the file that is named for it."""
    topics = [(verb, noun) for verb in VERBS[:5] for noun in NOUNS]
    named = {f"{verb}_{noun}.py": f"def {verb}(x):\n    return x.{noun}" for verb, noun in topics}
    workers = {f"w{n}.py": f"# {verb} {noun}\n" + "x = 1\n" * 30 for n, (verb, noun) in enumerate(topics)}
    rows = [
        {
            "query": f"fix {verb} of {noun}",
            "relevant": [f"w{n}.py"],
            "split": ["dev", "test", *["train"] * 3][n % 5],
        }
        for n, (verb, noun) in enumerate(topics)
    ]
    (folder / "mined").mkdir()
    (folder / "mined/history.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "mined/source.json").write_text(json.dumps({"root": str(tree(named | workers))}))
    return folder / "mined"


def test_a_history_changes_only_the_order_of_files_and_is_shown_beside_the_bundled_model(history, capsys):
    (history / "plan.toml").write_text("pulls = 0.1")
    assert train("--plan", "mined/plan.toml", "--final", data="mined") == 0
    assert "bundled model" in capsys.readouterr().out
    model, bundled = runtime.load("team.riido"), runtime.load("code")
    assert model.to_map() | dict.fromkeys(SETS) == bundled.to_map() | dict.fromkeys(SETS)
    firsts = [
        runtime.Repository(history.parent / "tree", one).search("fix read of config")[0]
        for one in (model, bundled)
    ]
    assert [match.path for match in firsts] == ["w0.py", "read_config.py"]
    assert main(["evaluate", "team.riido", "mined", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["mined"]
    assert figures["model"]["ndcg@10"] > figures["bundled model"]["ndcg@10"]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("source.json", '{"root": "absent"}', "is gone"),
        ("source.json", '{"root": null}', "mine it again"),
        ("history.jsonl", "[1]", "mine it again"),
        ("history.jsonl", '{"query": "fix it", "relevant": [], "split": "dev"}', "has no files"),
        ("history.jsonl", "", "too few commits"),
    ],
)
def test_a_damaged_history_names_its_fault(history, capsys, file, text, message):
    (history / file).write_text(text)
    assert train(data="mined") == 1
    assert message in capsys.readouterr().err


def test_a_history_without_a_test_split_cannot_be_judged_on_one(history, capsys):
    file = history / "history.jsonl"
    file.write_text(file.read_text().replace('"test"', '"train"'))
    assert train("--final", data="mined") == 1
    assert "no commit is in the test split" in capsys.readouterr().err
