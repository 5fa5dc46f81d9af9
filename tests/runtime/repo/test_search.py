import json
import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import runtime
from runtime import Repository
from runtime.repo import entries, survey, tracking
from runtime.repo.passages import split
from runtime.repo.snippets import snippet
from runtime.search.query import ParsedQuery

RETRY = '''import time


class Client:
    def retry_request(self, send):
        """Send again after a failure."""
        for attempt in range(3):
            time.sleep(attempt)
            send()
'''
FILES = {
    "net/client.py": RETRY,
    "net/dial.go": "package net\n\n// Dial opens a socket.\nfunc Dial(address string) {\n}\n",
    "notes.md": "".join(f"line {number}\n" for number in range(1, 70)) + "about giraffes\n",
}


pytestmark = pytest.mark.usefixtures("settled")


@pytest.fixture
def parsed(monkeypatch):
    paths, read = [], entries.read_entries
    monkeypatch.setattr(
        entries, "read_entries", lambda root, some, known: paths.extend(some) or read(root, some, known)
    )
    return paths


def cache_files():
    return list(Path(os.environ["XDG_CACHE_HOME"]).rglob("*.index"))


def test_functions_come_with_their_comments_and_other_text_in_windows(tree, model):
    repository = Repository(tree(FILES), model)
    assert repository.search("where are requests retried")[0][:3] == ("net/client.py", 5, 9)
    assert repository.search("open a socket")[0][:3] == ("net/dial.go", 3, 5)
    assert repository.search("giraffes")[0][:3] == ("notes.md", 31, 70)


@given(st.lists(st.sampled_from(["def f():", "    word", "word", "", "  ", "# note", "word\n" * 50, "é"])))
def test_every_word_of_a_file_is_in_a_passage(lines):
    source = "\n".join(lines).encode()
    covered = bytearray(source)
    for start, end, _ in split("a.py", source).passages:
        covered[start:end] = b" " * (end - start)
    assert not covered.split()


def test_lines_without_words_make_no_passages():
    assert split("a.txt", b". \n" * 100_000 + b"word").passages == [(300_000, 300_004, -1)]


def test_tests_and_generated_files_come_last_unless_tests_are_asked_for(tree, model):
    generated = "# @generated\n" + RETRY
    repository = Repository(tree({"a.py": generated, "tests/b.py": RETRY, "z.py": RETRY}), model)
    assert [match.path for match in repository.search("retry request")] == ["z.py", "tests/b.py", "a.py"]
    assert repository.search("tests of retry request")[0].path == "tests/b.py"


def test_paths_count(tree, model):
    repository = Repository(tree({"billing/a.py": RETRY, "shipping/a.py": RETRY}), model)
    assert repository.search("retry shipping request")[0].path == "shipping/a.py"


@pytest.mark.parametrize("unsaved_share", [0, 0.3, 100])
def test_results_equal_a_fresh_indexs_after_any_changes(tree, model, monkeypatch, tmp_path, unsaved_share):
    monkeypatch.setattr(tracking, "UNSAVED_SHARE", unsaved_share)
    root, draw = tree(FILES), random.Random(2)
    running = Repository(root, model)
    for step in range(12):
        name = f"m{draw.randrange(5)}.py"
        tree(
            {
                name: RETRY + "\n" * step + f"def retry_{step}(): pass",
                ".gitignore": f"m{draw.randrange(9)}.py",
            }
        )
        if draw.random() < 0.2:
            (root / name).unlink()
        found = [running.search("retry"), Repository(root, model).search("retry")]
        with monkeypatch.context() as patch:
            patch.setenv("XDG_CACHE_HOME", str(tmp_path / f"fresh{step}"))
            assert found == [Repository(root, model).search("retry")] * 2


def test_only_changed_files_are_parsed_again(tree, model, parsed):
    root = tree(FILES)
    Repository(root, model).search("retry")
    parsed.clear()
    tree({"net/client.py": RETRY, "net/dial.go": "package net\nfunc Listen() {}"})
    assert Repository(root, model).search("listen")[0].path == "net/dial.go"
    assert parsed == ["net/dial.go"]


def test_an_edit_within_the_clocks_tick_is_seen(tree, model, monkeypatch):
    monkeypatch.setattr(survey, "SETTLING_NANOSECONDS", 10**12)
    root = tree({"a.py": "def apple(): pass"})
    status = (root / "a.py").stat()
    monkeypatch.setattr(tracking.walking, "walk", lambda *_: [("a.py", status)])
    Repository(root, model).search("apple")
    tree({"a.py": "def lemon(): pass"})
    assert Repository(root, model).search("lemon")[0].text == "def lemon(): pass"


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + b"x" * 9]
)
def test_a_damaged_cache_is_rebuilt(tree, model, damage):
    root = tree(FILES)
    expected = Repository(root, model).search("retry")
    [file] = cache_files()
    whole = file.read_bytes()
    file.write_bytes(damage(whole))
    assert Repository(root, model).search("retry") == expected
    assert file.read_bytes() == whole
    assert file.stat().st_mode & 0o077 == 0


def test_search_works_without_a_usable_cache_folder(tree, model, monkeypatch):
    root = tree(FILES)
    monkeypatch.setenv("XDG_CACHE_HOME", str(root / "notes.md"))
    assert Repository(root, model).search("retry")[0].path == "net/client.py"


def test_empty_and_oversized_trees(tree, model, monkeypatch):
    assert Repository(tree({}), model).search("retry") == []
    monkeypatch.setattr(survey, "MAX_FILES", 2)
    with pytest.raises(runtime.InputError, match="over 2 files"):
        Repository(tree(FILES), model).search("retry")


def test_a_snippet_has_the_declaration_and_marks_the_querys_words(tree, model):
    source = "def go():\n" + "    pass\n" * 9 + "    " + "x = 1; " * 99 + "sendRetries()\n"
    [match] = Repository(tree({"a.py": source}), model).search("the retry")
    first, *_, last = snippet(match, ParsedQuery("the retry", None))
    assert (first.text, last.number) == ("def go():", 11)
    assert [last.text[start:end] for start, end in last.spans] == ["Retries"]
    assert len(last.text) < 170


def test_processes_share_the_cache_and_print_json(tree, run):
    root = tree(FILES)
    with ThreadPoolExecutor() as threads:
        outputs = list(
            threads.map(lambda _: run("riido", "code", "open a socket", root, "--json").stdout, range(3))
        )
    assert len(set(outputs)) == len(cache_files()) == 1
    best = json.loads(outputs[0])[0]
    assert (best["path"], best["start_line"], best["text"][:7]) == ("net/dial.go", 3, "// Dial")


def test_the_command_prints_files_as_inert_text(tree, run):
    root = tree({"a\x1b\udcff.py": b"def retry():  # \x1b[2J \xff\r\n    pass\r\n", ".env": "retry=secret"})
    assert run("riido", "code", "retry", cwd=root).stdout == (
        "a\\x1b\\udcff.py:1-2\n     1  def retry():  # \\x1b[2J \ufffd\n     2      pass\n"
    )


def test_the_command_sees_an_edit(tree, run):
    run("riido", "code", "retry", tree(FILES))
    edited = tree({"net/dial.go": "package net\nfunc Listen() {}"})
    assert run("riido", "code", "listen", cwd=edited).stdout.startswith("net/dial.go:2-2")


def test_the_command_highlights_the_querys_words(tree, run):
    output = run("riido", "code", "retries", tree(FILES), "--color", "always").stdout
    assert "def \x1b[1;4mretry\x1b[0m_request" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([" "], "blank"), (["x", "absent"], "not a folder"), (["x", "-n", "-1"], "limit is -1")],
)
def test_the_command_refuses_bad_arguments(run, tmp_path, arguments, message):
    result = run("riido", "code", *arguments, cwd=tmp_path)
    assert result.returncode == 1
    assert message in result.stderr


def test_a_folder_may_start_at_home(tree, monkeypatch):
    root = tree(FILES)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(root))
    assert Repository("~/net").search("Dial")[0].path == "dial.go"


@pytest.mark.parametrize("folder", [None, 0, b".", "", "a\0b"])
def test_a_folder_that_is_no_path_is_refused(folder):
    with pytest.raises(runtime.InputError, match="path of a folder"):
        Repository(folder)


def test_a_script_needs_no_main_guard_and_runs_nothing_from_the_searched_folder(tree, tmp_path, monkeypatch):
    shadow = "open('ran', 'w')\n"
    root = tree(
        {f"m{number}.py": RETRY for number in range(200)} | {"signal.py": shadow, "socket.py": shadow}
    )
    script = tmp_path / "script.py"
    script.write_text("from runtime import Repository\nprint(Repository('.').search('retry'))")
    result = subprocess.run([sys.executable, script], cwd=root, capture_output=True, text=True)
    assert not (root / "ran").exists()
    assert "def retry_request" in result.stdout


def test_the_cache_does_not_survive_a_change_of_stemmer(tree, model, parsed, monkeypatch):
    root = tree(FILES)
    Repository(root, model).search("retry")
    parsed.clear()
    monkeypatch.setitem(vars(model.analyser), "key", "another stemmer")
    Repository(root, model).search("retry")
    assert sorted(parsed) == sorted(FILES)
