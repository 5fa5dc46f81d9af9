"""Asks each question of the tree as it was then, so that neither the fix nor a later commit gives it away."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from formats.errors import InputError
from runtime.model import Model
from runtime.repo import git
from runtime.repo.repository import Repository
from trainer.ranker.questions import Question

# The scratch work tree borrows only the repository's objects, so none of its settings or hooks apply.
_SETTINGS = (
    "core.autocrlf=false",
    f"core.hooksPath={os.devnull}",
    "filter.lfs.process=",
    "filter.lfs.smudge=",
    "filter.lfs.required=false",
)


def at_revisions(
    folder: Path, questions: Sequence[Question], model: Model
) -> Iterator[tuple[Repository, Question]]:
    """Oldest first, so that each costs an update. One whose revision the repository lacks is left out.

    :param folder: a Git folder, or any folder of a work tree. Nothing in it is changed.
    """
    current = [question for question in questions if not question.revision]
    if current:
        repository = Repository(folder, model, cache=False)
        yield from ((repository, question.located(repository)) for question in current)
    if past := [question for question in questions if question.revision]:
        yield from _checked_out(folder.resolve(), past, model)


def _checked_out(
    folder: Path, questions: list[Question], model: Model
) -> Iterator[tuple[Repository, Question]]:
    is_git_folder = git.is_git_folder(str(folder))
    top = folder if is_git_folder else Path(git.find_top(str(folder)) or folder)
    source = (top if is_git_folder else Path(git.folders_of(str(top))[1])).resolve()
    if not (source / "objects").is_dir():
        raise InputError(f"{folder} is not in a Git repository, so its past revisions cannot be searched")
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, top.name)  # Traces tell a project from its dependencies by this name.
        formats = ["--object-format=sha256"] * (len(questions[0].revision or "") == 64)
        _git(Path(scratch), "init", "--template=", *formats, "--", tree.name)
        (tree / ".git/objects/info/alternates").write_bytes(os.fsencode(source / "objects"))
        if (source / "shallow").exists():
            shutil.copy(source / "shallow", tree / ".git")
        dated = []
        for question in questions:
            listing = _git(tree, "rev-list", "--timestamp", "-1", "--end-of-options", str(question.revision))
            if found := listing.split():
                dated.append((int(found[0]), found[1], question))
        repository, root = None, tree / folder.relative_to(top)
        for _, revision, question in sorted(dated, key=lambda one: one[0]):
            # Git fails for a file that the clone lacks, but checks out the rest.
            _git(tree, "checkout", "--force", "--detach", revision)
            if (tree / ".git/HEAD").read_text().strip() == revision and root.is_dir():
                repository = repository or Repository(root, model, cache=False)
                yield repository, question.located(repository)


def _git(folder: Path, *arguments: str) -> str:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    return subprocess.run(
        ["git", *settings, *arguments], cwd=folder, env=environment, capture_output=True
    ).stdout.decode()
