"""Fuzz targets for what a search reads: any query or item, a lexicon, and a repository's cache."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from unittest.mock import patch

import runtime
from runtime.repo.survey import survey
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


def query(data):
    """The text is a query, and then also an item."""
    text = data.decode(errors="replace")
    menu, hints = indexes()
    menu.add({"id": "new", "label": f"a {text}", "context": text})
    hints.add({"new": text})
    for asked in (text, text[:3], text[-9:]):
        menu.search(asked, where={"roles": "admin"})
        hints.search(asked)
        for hit in menu.search(asked):
            assert all(0 <= start < end <= len(hit.alias or hit.label) for start, end in hit.spans)
    repository_in("queries").search(text)


def ask_lexicon(lexicon):
    return [[lexicon.translate(text, prior=3), lexicon.gloss(text)] for text in QUERIES]


def saved_today():
    """Indexes in this release's layout. The frozen ones are indexed again, so their sections go unread."""
    path, ranker = Path(SCRATCH.name, "saved"), frozen.load("ranker.riido")
    for index in [
        runtime.LabelIndex(MENU, None, lexicon=None),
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
    """A cache is private and has a checksum, so its records are trusted. Only a kernel's fault counts."""
    cache_file()[0].write_bytes(file)
    with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError):
        repository_in("damaged").search("SendWelcome reads the config")
