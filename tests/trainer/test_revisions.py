from pathlib import Path

import pytest

import runtime
from runtime.repo import git
from trainer.ranker.questions import Question, Target
from trainer.ranker.revisions import at_revisions


@pytest.mark.parametrize(("here", "folder"), [("app", "."), (".", "app"), ("..", "tree/app")])
def test_a_question_is_asked_of_the_tree_as_it_was(commit, monkeypatch, here, folder):
    root = commit("Start", {"app/a.py": "rate = 2\n\n\ndef refund():\n    return total\n"})
    parent = git.read(str(root), "rev-parse", "HEAD").decode().strip()
    commit("Round refunds", {"app/a.py": "def round_refund():\n    return round(total)\n"})
    asked = Question("round refunds", (), revision=parent, edits={"a.py": [1, 5]})
    monkeypatch.chdir(root / here)
    searches = at_revisions(Path(folder), [asked, asked._replace(revision="0" * 40)], runtime.load("code"))
    found = [(repository.outline("a.py")[-1].name, question.targets) for repository, question in searches]
    assert found == [("refund", (Target("a.py", 4, 5, (5,), True), Target("a.py", 1, 1, (1,))))]
