import subprocess

import pytest


@pytest.fixture
def commit(tree):
    """Write files into `tree` and commit all that changed: `commit("Fix it", {"a.py": "x = 1"})`."""

    def write(message, files):
        root = tree(files)
        for arguments in (["init"], ["add", "."], ["commit", "--cleanup=verbatim", "-m", message]):
            line = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments]
            subprocess.run(line, cwd=root, check=True, capture_output=True)
        return root

    return write
