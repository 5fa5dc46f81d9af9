import random
import tracemalloc

import pytest

from runtime.repo import git as plumbing
from trainer.data.mining.history import HistoryMiner

SUBJECT = "Round refunds to whole cents"


def numbered(count):
    return [f"value_{number} = {number}\n" for number in range(count)]


def mined(root):
    return HistoryMiner(str(root)).commits()


@pytest.mark.parametrize(
    "address",
    [
        "jane@my-company.example",
        "jane.roe+shop@mail.acme-corp.co.uk",
        "<jane@buildbox>",
        "jäne@bücher.example",
        "jane@10.0.0.7",
        "Jane Roe <jane@acme.example>",
        '"Roe, Jane" <jane@acme.example>',
        "(jane@acme.example)",
        "mailto:jane@acme.example",
    ],
)
def test_no_address_is_kept_wherever_it_stands(commit, address):
    messages = [
        f"{SUBJECT} for {address} today",
        f"{SUBJECT} again\nReported by {address}",
        f"{SUBJECT} once more\n\nFloats drift.\r\n\r\n  Acked-by: Jane Roe\r\nCc: Jane Roe\r\n* {address}",
        f"{SUBJECT} at length\n\n{'x' * 1985} {address}",
    ]
    for number, message in enumerate(messages):
        root = commit(message, {"a.py": f"cents = {number}"})
    assert [(one.subject, one.body) for one in reversed(mined(root))] == [
        (f"{SUBJECT} for today", ""),
        (f"{SUBJECT} again", ""),
        (f"{SUBJECT} once more", "Floats drift."),
        (f"{SUBJECT} at length", ""),
    ]


def test_versions_and_decorators_are_no_addresses(commit):
    subject, body = "Work around left-pad@1.3.0 in @app.route", "Use actions/checkout@v4.\nAnd a @ b.T too."
    [found] = mined(commit(f"{subject}\n\n{body}", {"a.py": "total = 1"}))
    assert (found.subject, found.body) == (subject, body)


def test_edits_are_numbered_as_in_the_parent(commit):
    generator, lines, expected = random.Random(1), numbered(60), []
    root = commit("Start", {"app/a b.py": "".join(lines)})
    for number in range(9):
        start, removed = generator.randrange(1, 30), number % 3
        lines[start : start + removed] = [f"new_{number} = 0\n"] * (number % 2 or not removed)
        parent = plumbing.read(str(root), "rev-parse", "HEAD").decode().strip()
        expected.append((parent, {"a b.py": list(range(start + 1, start + removed + 1)) or [start]}))
        commit(f"{SUBJECT}, part {number}", {"app/a b.py": "".join(lines)})
    assert [(one.revision, one.edits) for one in reversed(mined(root / "app"))] == expected


def test_edits_name_a_file_as_the_parent_did_and_a_new_file_has_none(commit):
    lines = numbered(20)
    root = commit("Write down some values", {"old.py": "".join(lines)})
    (root / "old.py").unlink()
    commit(SUBJECT, {"new.py": "".join(["import os\n", *lines[:-1]]), "more.py": "total = 1"})
    moved, first = mined(root)
    assert (moved.paths, moved.edits) == (["more.py", "new.py"], {"old.py": [1, 20]})
    assert (first.paths, first.revision, first.edits) == (["new.py"], None, {})


def test_other_text_files_are_answers_unless_they_accompany_source(commit):
    commit("Start", {"a.py": "total = 1", "gone.py": "total = 1", "nginx.conf": "size 1m;", "NEWS.md": "One"})
    commit("Allow larger uploads of images", {"nginx.conf": "size 25m;", "logo.png": b"\x89PNG\0"})
    commit(SUBJECT, {"a.py": "total = 2", "test_a.py": "total = 2", "NEWS.md": "Two"})
    root = commit("Repair what was later deleted", {"gone.py": "total = 2", "NEWS.md": "Three"})
    (root / "gone.py").unlink()
    commit("Keep the new password here", {".env": "KEY=1"})
    assert [one.edits for one in mined(root)] == [{"a.py": [1]}, {"nginx.conf": [1]}]


@pytest.mark.parametrize("later", [None, "id,name\n"])
def test_a_long_files_patch_is_never_read(commit, later):
    root = commit("Start", {"a.py": "total = 1"})
    commit(SUBJECT, {"a.py": "total = 2", "orders.csv": "1,widget\n" * 400_000})
    commit("Refresh the dump of orders", {"orders.csv": "2,gadget\n" * 400_000})
    (root / "orders.csv").unlink()
    commit("Empty the dump of orders", {"orders.csv": later} if later else {})
    history = HistoryMiner(str(root))
    tracemalloc.start()
    commits = history.commits()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert commits[-1].edits == {"a.py": [1]}
    assert peak < 2_000_000
