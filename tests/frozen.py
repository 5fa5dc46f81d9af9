"""One small file of each stored format, and what each is asked. The files must never be made again."""

import json
from pathlib import Path

import runtime

FOLDER = Path(__file__).parent / "cases" / "frozen"
DOCUMENTS = {
    "config": "def read_config(path): return parse(open(path))",
    "mail": "func (m *Mailer) SendWelcome(to string) error { return m.smtp.Send(to) }",
    "resume": "function ouvrirRésumé(name) { return open(name) } // 登录",
}
QUERIES = ["read the config", "SendWelcome sends mail", "open resume", "登录"]
TEXT = b"the licence is granted to you, caf\xc3\xa9 \xff"


def load(name):
    return runtime.load(FOLDER / name, public_key=FOLDER / "signer.pub")


def ask_hints(index):
    return [[index.search(query), index.rank(query)] for query in QUERIES]


def ask_model(model):
    """Answers that use every part of a model."""
    if model.kind == "ranker":
        return ask_hints(runtime.HintIndex(DOCUMENTS, model))
    if model.kind == "encoder":
        return model.encode(QUERIES).tolist()
    if model.kind == "gate":
        index = runtime.HintIndex(DOCUMENTS, None, gate=model)
        return [index.calls_helper(query) for query in [*QUERIES, "will send every welcome"]]
    completions = model.complete("how to r", 3) if model.completes else []
    return [model.bits_per_byte(TEXT), model.bits_per_byte(TEXT, adapt=True), completions]


def ask_labels(index):
    return [[hit.id for hit in index.search(query, 1)] for query in ("profle", "people", "creme")]


def ask_repository_ranker(tree):
    """With all four sets of coefficients for a repository."""
    ranker = runtime.load(FOLDER / "rankers/functions.riido", unverified=True)
    for key, text in DOCUMENTS.items():
        (tree / f"{key}.txt").write_text(text)
    repository = runtime.Repository(tree, ranker, lexicon=None)
    found = [[match.path, match.score] for match in repository.search("open the config, or a name to send")]
    return [found, ranker.repository_coefficients]


def ask_second_ranker(tree):
    """Of feature version 2, with coefficients for files and for the graph, and an index with a lexicon."""
    ranker, lexicon = (
        runtime.load(FOLDER / name, unverified=True)
        for name in ("rankers/version-2.riido", "lexicon/lexicon.riido")
    )
    index = runtime.HintIndex.open(FOLDER / "rankers/version-2.index", model=ranker, lexicon=lexicon)
    for key, text in DOCUMENTS.items():
        (tree / f"{key}.txt").write_text(text)
    files = [match.path for match in runtime.Repository(tree, ranker, lexicon=None).search(QUERIES[0])]
    found = [
        ask_hints(index),
        index.search("품의서를 열기"),
        files,
        ranker.schema.repository["files"],
        ranker.schema.graph,
    ]
    return json.loads(json.dumps(found))


def answers():
    models = {path.name: ask_model(load(path.name)) for path in sorted(FOLDER.glob("*.riido"))}
    found = {
        **models,
        "hints.index": ask_hints(runtime.HintIndex.open(FOLDER / "hints.index", model=load("ranker.riido"))),
        "bm25.index": ask_hints(runtime.HintIndex.open(FOLDER / "bm25.index")),
        "labels.index": ask_labels(runtime.LabelIndex.open(FOLDER / "labels.index")),
        "text.compressed": load("text.riido").decompress((FOLDER / "text.compressed").read_bytes()).hex(),
    }
    return json.loads(json.dumps(found))
