"""Fuzz targets for what a search reads: any query or item, a lexicon, and a repository's caches."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

import runtime
from runtime.repo.history import CommitIndex
from runtime.repo.survey import survey
from runtime.search.places import places_in
from tests import frozen
from tests.fuzz.readers import SCRATCH

MENU = [
    {"id": "7", "label": "Profile", "aliases": ["Account"], "weight": 9, "fields": {"roles": ["admin"]}},
    {"id": "8", "label": "Disable dark mode", "context": "Switch the colour theme"},
    {"id": "9", "label": "알림 설정", "aliases": ["通知设置", "Настройки", "せってい"]},
]
QUERIES = [
    *frozen.QUERIES,
    *("profle", "dkffla", "ㅇㄹ", "tongzhi", "yfcnhjqrb", "Fenster schließen", "파일을 삭제", "not dark"),
    *("Mailer.SendWelcome", '"return open(name)"', "mail.go:1", "tests for `read_config`"),
    'Traceback (most recent call last):\n  File "config.py", line 1, in read_config\nOSError: no',
    *("who calls read_config", "GET /users/7/mail?to=a", "read_confg", "conf|open", "mial.go"),
]
TRACES = [
    b'Traceback (most recent call last):\n  File "/a b/c.py", line 1, in d\nE   OSError\ne.py:3: in f\n',
    b"Caused by: a.B: c\n\tat a.b.C.d(C.java:12)\n[ERROR] /e/F.kt:[3,4]\n   at G() in C:\\h\\I.cs:Zeile 5\n",
    b'{"stack": "Error\\n    at a (http://b:80/(c)/[id]/d%20e.js?v=1:2:3)\\n\\tat f"}\n\x1b[31mg.rb:1:in `h',
    b'#0 a (package:b/c.dart 1:2)\n[{file,"d.erl"},{line,3}]\nhttps://e/blob/f.go#L4\n',
]
COMMITS = {key: (text, (f"{key}.py",)) for key, text in frozen.DOCUMENTS.items()}
# A cache is private and has a checksum, so its records are trusted. Only a kernel's fault counts.
BAD_RECORD_ERRORS = (ValueError, TypeError, KeyError, AttributeError, OverflowError)
LABEL_OPTIONS = [
    b"auberg\naubergine,eggplant\nEggplant, raw\nau",
    "다크\n다크 모드,dark mode,夜间\nDisable dark modes\n닼".encode(),
    b"c++ no\nC++,cpp,c #\nNot C++ or cpp\nc++ notes",
]


@cache
def source_tree():
    root = Path(SCRATCH.name, "tree")
    root.mkdir()
    for name, text in zip(["config.py", "mail.go", "resume.js"], frozen.DOCUMENTS.values(), strict=True):
        (root / name).write_text(text, "utf-8")
        os.utime(root / name, (0, 0))
    return root


@cache
def indexes():
    return runtime.LabelIndex(MENU), runtime.HintIndex(frozen.DOCUMENTS)


@cache
def code_model_and_survey():
    return runtime.load("code"), survey(str(source_tree()))


def repository_in(cache_name):
    """Its files are listed beforehand, which spares a call of Git for each input."""
    model, listed = code_model_and_survey()
    with patch.dict(os.environ, XDG_CACHE_HOME=os.path.join(SCRATCH.name, cache_name)):
        return runtime.Repository(source_tree(), model, early_survey=lambda: listed)


def repository_with(model):
    _, listed = code_model_and_survey()
    return runtime.Repository(source_tree(), model, lexicon=None, cache=False, early_survey=lambda: listed)


def _check_hits(hits):
    assert len({hit.id for hit in hits}) == len(hits)
    assert all(0 <= start < end <= len(hit.label) for hit in hits for start, end in hit.spans)


def query(data):
    """The text is a query, and then also an item."""
    text = data.decode(errors="replace")
    menu, hints = indexes()
    menu.add({"id": "new", "label": f"a {text}", "context": text})
    hints.add({"new": text})
    for asked in (text, text[:3], text[-9:]):
        menu.search(asked, where={"roles": "admin"})
        hints.search(asked)
        _check_hits(menu.search(asked))
    repository = repository_in("queries")
    repository.search(text)
    repository.references(text)


def trace(data):
    for place in places_in(data.decode(errors="replace")):
        assert place.line >= 0 and "\n" not in place.before + place.after
        place.is_foreign("a")


@cache
def label_models():
    return {"model": runtime.load("labels"), "lexicon": runtime.load("lexicon")}


def label_options(data):
    """Four lines: a query, a group of synonyms, a label, and what was typed before that label was picked."""
    text, group, label, typed, *_ = [*data.decode(errors="replace").split("\n"), "", "", ""]
    items = [*MENU, {"id": "new", "label": label, "context": group}]
    menu = runtime.LabelIndex(items, synonyms=[group.split(",")], **label_models())
    hits = menu.search(text, choices={typed: "new", text[:2]: "7"})
    _check_hits(hits)
    assert menu.search(text, offset=1, choices={typed: "new", text[:2]: "7"}) == hits[1:]
    menu.explain(text, "new")


def ask_lexicon(lexicon):
    return [[lexicon.translate(text, prior=3), lexicon.gloss(text)] for text in QUERIES]


def saved_today():
    """Indexes in this release's layout. The frozen ones are indexed again, so their sections go unread."""
    path, ranker = Path(SCRATCH.name, "saved"), frozen.load("ranker.riido")
    for index in [
        runtime.LabelIndex(MENU, None, lexicon=None, synonyms=[["dark", "night"]]),
        runtime.HintIndex(frozen.DOCUMENTS, None, lexicon=None),
        runtime.HintIndex(frozen.DOCUMENTS, ranker, lexicon=None),
    ]:
        index.save(path)
        yield path.read_bytes()


@cache
def cache_file():
    """Where a repository saves its index, and what it first saved there."""
    repository_in("damaged").search("open")
    [path] = Path(SCRATCH.name, "damaged").rglob("*.index")
    return path, path.read_bytes()


def repository_cache(file):
    cache_file()[0].write_bytes(file)
    with suppress(*BAD_RECORD_ERRORS):
        repository = repository_in("damaged")
        repository.search("SendWelcome reads the config")
        repository.references("open")
        repository.map()


def history_seeds():
    path, index = Path(SCRATCH.name, "history"), CommitIndex(code_model_and_survey()[0], None)
    index.follow("head", list(COMMITS), COMMITS)
    index.save(path)
    return [path.read_bytes()]


def history_cache(file):
    """Dropping a commit copies the others out of the saved sections."""
    path = Path(SCRATCH.name, "history")
    path.write_bytes(file)
    with suppress(*BAD_RECORD_ERRORS):
        index = CommitIndex.open(path, model=code_model_and_survey()[0], lexicon=None)
        for _ in range(2):
            index.commits.engine.messages.top(frozen.QUERIES, 3, None)
            index.follow("moved", ["new", *list(index)[1:-1]], {"new": ("Open the config", ("a.py",))})
