"""`riido-train encoder` on pairs whose queries share no word with their documents."""

import csv
import json
import random

import numpy as np
import pytest

import runtime
from formats import container
from runtime.loading import from_bytes
from runtime.text.hashing_kernel import word_hash
from trainer.cli import main
from trainer.encoder.bags import Bags
from trainer.encoder.fitting import Schedule
from trainer.encoder.packing import pack
from trainer.encoder.start import extended
from trainer.encoder.student import Student
from trainer.encoder.teacher import Teacher
from trainer.job.run import run_job
from trainer.recipes.code_encoder import CodeEncoderTask, CodePlan
from trainer.recipes.code_queries import as_search
from trainer.recipes.code_sources import SourcedPair

ASKED = [
    "load",
    "store",
    "erase",
    "count",
    "settings",
    "picture",
    "person",
    "invoice",
    "quickly",
    "safely",
    "twice",
    "remotely",
]
WRITTEN = [
    "read",
    "write",
    "delete",
    "len",
    "config",
    "image",
    "user",
    "bill",
    "fast",
    "checked",
    "again",
    "rpc",
]
FILLER = [
    "def",
    "return",
    "self",
    "result",
    "value",
    "for",
    "in",
    "if",
    "not",
    "none",
    "import",
    "try",
    "except",
    "raise",
    "with",
    "as",
]


def write_pairs(path, asked=ASKED, extra=()):
    generator = random.Random(0)
    rows = {}
    while len(rows) < 200:
        topics = sorted(generator.sample(range(len(asked)), 3))
        code = [WRITTEN[topic] for topic in topics] + generator.sample(FILLER, 9)
        rows["how to " + " ".join(asked[topic] for topic in topics)] = " ".join(code)
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([("query", "document"), *rows.items(), *extra])
    return path


@pytest.fixture
def train(tmp_path):
    assert main(["keygen"]) == 0

    def train_encoder(data, *flags, plan="", name="model", status=0):
        (tmp_path / "plan.toml").write_text(f"rates = [0.5]\n{plan}\n[schedule]\npasses = 12\nbatch = 64")
        output = tmp_path / f"{name}.riido"
        arguments = ["encoder", data, "-o", output, "--plan", tmp_path / "plan.toml", *flags]
        assert main(list(map(str, arguments))) == status
        return None if status else runtime.load(output)

    return train_encoder


@pytest.fixture
def teacher(tmp_path):
    """A folder with a toy sentence encoder, for which each asked word means its written one."""
    onnx, tokenizers = pytest.importorskip("onnx"), pytest.importorskip("tokenizers")
    words = ["?", *ASKED, *WRITTEN]
    meanings = np.random.default_rng(0).normal(size=(len(ASKED), 32)).astype(np.float32)
    table = np.concatenate([np.full((1, 32), 0.01, np.float32), meanings, meanings])
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "teacher",
        [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [None, None])],
        [onnx.helper.make_tensor_value_info("states", onnx.TensorProto.FLOAT, [None, None, 32])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    folder = tmp_path / "teacher"
    folder.mkdir()
    onnx.save(
        onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 18)]),
        folder / "model.onnx",
    )
    model = {"type": "WordLevel", "vocab": {word: row for row, word in enumerate(words)}, "unk_token": "?"}
    (folder / "tokenizer.json").write_text(
        json.dumps({"model": model, "pre_tokenizer": {"type": "Whitespace"}})
    )
    assert tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    return folder


def mrr(model, system="model"):
    return model.evaluation["validation"][system]["mrr"]


def knows(model, word):
    return word_hash(word.encode()) in model.schema.hashes.view()


@pytest.mark.parametrize(
    ("budget", "plan", "precision"),
    [(32768, "", "int8"), (100_000, "", "ternary"), (100_000, "roundings = ['straight_through']", "ternary")],
)
def test_it_learns_meaning_within_the_budget(train, tmp_path, budget, plan, precision):
    model = train(write_pairs(tmp_path / "pairs.csv"), "--from", "none", "--budget", budget, plan=plan)
    assert model.nbytes <= budget
    assert model.describe()["precision"] == precision
    assert mrr(model) > 0.7 > 0.2 > mrr(model, "BM25")


def test_its_cutoff_keeps_answers_and_drops_unrelated_queries(train, tmp_path):
    data = write_pairs(tmp_path / "pairs.csv")
    model = train(data, "--from", "none", "--budget", 100_000)
    queries, documents = zip(*list(csv.reader(data.read_text().splitlines()))[1:], strict=True)

    def answered(texts):
        best = (model.encode(texts, query=True) @ model.encode(documents).T).max(axis=1)
        return np.mean(best >= model.cutoff(len(documents)))

    assert answered(queries) > 0.9
    assert answered([f"parrot{n} marmalade{n}" for n in range(100)]) < 0.3


def test_the_same_plan_and_data_give_the_same_bytes(train, tmp_path):
    data = write_pairs(tmp_path / "pairs.csv")
    first, second = (train(data, "--from", "none", "--budget", 100_000, name=name) for name in "ab")
    assert first.digest == second.digest


def test_adapting_adds_common_words_but_no_rare_private_ones(train, tmp_path):
    base = train(write_pairs(tmp_path / "pairs.csv"), "--from", "none", "--budget", 100_000, name="base")
    jargon = [f"zorp{letter * 3}" for letter in "abcdefghijkl"]
    one_document = [(f"the login {n}", "password hunter2 " * 9) for n in range(30)]
    one_query = [("about acmecorp", f"def client {n} " + " ".join(FILLER)) for n in range(30)]
    data = write_pairs(tmp_path / "own.csv", jargon, one_document + one_query)
    adapted = train(data, "--from", base.source)
    assert mrr(adapted) > mrr(adapted, "starting model") + 0.3
    assert mrr(adapted) > mrr(adapted, "bundled model")
    assert all(knows(adapted, word) for word in ASKED + jargon)
    assert not any(knows(adapted, word) for word in ("hunter2", "password", "acmecorp"))

    bags = Bags.of(jargon)
    grown = from_bytes(
        container.pack("encoder", 1, pack(extended(Student.unpack(base), bags, np.arange(12))))
    )
    texts = [f"load {word} config" for word in jargon]
    assert ((grown.encode(texts) * base.encode(texts)).sum(axis=1) > 0.9).all()


def test_a_start_that_exceeds_the_budget_is_refused(train, tmp_path, capsys):
    data = write_pairs(tmp_path / "pairs.csv")
    base = train(data, "--from", "none", "--budget", 100_000, name="base")
    train(data, "--from", base.source, "--budget", 5000, status=1)
    assert "--from none" in capsys.readouterr().err


@pytest.mark.parametrize(
    "plan", ["budget = 10", "width = 7", "roundings = []", "min_word_spread = 0", "seeds = [-1]"]
)
def test_a_bad_plan_is_refused(train, tmp_path, capsys, plan):
    train(write_pairs(tmp_path / "pairs.csv"), plan=plan, status=1)
    assert f"plan.{plan.split()[0]}" in capsys.readouterr().err


def test_a_teacher_brings_meaning_and_its_cache_changes_nothing(train, tmp_path, teacher, monkeypatch):
    flags = (write_pairs(tmp_path / "pairs.csv"), "--from", "none", "--budget", 100_000, "--teacher", teacher)
    cold = train(*flags, name="cold")
    asked, written = cold.encode(ASKED), cold.encode(WRITTEN)
    assert (asked * written).sum(axis=1).min() > 0.7
    runs = []
    run = Teacher._run
    monkeypatch.setattr(Teacher, "_run", lambda self, text: runs.append(text) or run(self, text))
    assert train(*flags, name="warm").digest == cold.digest
    assert len(runs) == 1  # the trial run that finds its width


def test_the_code_recipe_learns_that_question_words_are_light(tmp_path, teacher):
    generator = random.Random(0)
    pairs = []
    for number in range(1500):
        topics = generator.sample(range(len(ASKED)), 3)
        name = "_".join(WRITTEN[topic] for topic in topics[:2])
        sentence = " ".join(ASKED[topic] for topic in topics)
        code = f"def {name}():\n    {WRITTEN[topics[2]]} " + " ".join(generator.sample(FILLER, 5))
        kind = "usage" if number % 10 == 0 else "function"
        pairs.append(
            SourcedPair(f"pypi:p{number % 7}", kind, f"{number}.py:1", "python", sentence, sentence, code)
        )
    plan = CodePlan(
        teacher=str(teacher), width=64, grams=64, taught=100, snippets=50, schedule=Schedule(batch=64)
    )
    outcome = run_job(CodeEncoderTask(plan, pairs), tmp_path / "code.riido", None)
    assert outcome.passed
    model = runtime.load(outcome.path, unverified=True)
    texts = ["load", "how to load in python"]
    as_queries, as_documents = (np.dot(*model.encode(texts, query=query)) for query in (True, False))
    assert as_queries > as_documents + 0.03


def test_a_doc_sentence_is_reworded_as_a_search():
    pair = SourcedPair("debian:python-pandas-doc", "example", "", "python", "", "", "")
    searches = {as_search("Copies the given frame", pair, random.Random(seed)) for seed in range(3000)}
    assert {"how to copy a frame in pandas", "python copy the frame", "copy my frame"} <= searches
    assert not any("given" in search or "copies" in search for search in searches)
