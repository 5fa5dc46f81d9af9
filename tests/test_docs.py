"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import COMMANDS
from trainer.signing import default_key_path, generate_keys

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")), *(ROOT / "examples").glob("*.md")]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")
SHELL_SET_UP = f'python() {{ "{sys.executable}" "$@"; }}\n' + "".join(
    f'{command}() {{ python -m {module} "$@"; }}\n' for command, module in COMMANDS.items()
)


def page_name(page):
    return os.path.relpath(page, ROOT)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=page_name
)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("node_modules"))
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    if "riido-train keygen\n" not in "".join(code for _, code in EXAMPLE.findall(text)):
        generate_keys(default_key_path())
    names = {"__name__": "example"}
    for language, code in EXAMPLE.findall(text):
        if language == "python":
            exec(code, names)
        else:
            result = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", SHELL_SET_UP + code],
                capture_output=True,
                stdin=subprocess.DEVNULL,
                timeout=300,
            )
            assert result.returncode == 0, code + result.stderr.decode()


def test_the_readme_shows_what_its_search_of_this_project_finds_first():
    readme = (ROOT / "README.md").read_text("utf-8")
    [(command, shown)] = re.findall(r'(?ms)^\$ (riido code [^"]*"[^"]*")\n(.*?)^```', readme)
    found = subprocess.check_output(["bash", "-c", SHELL_SET_UP + command], cwd=ROOT, text=True, timeout=300)
    headings = re.compile(r"(?m)^(\S+):\d+-\d+.*\n +\d+ +(def \w+)")  # Lines move with every edit.
    assert headings.findall(found)[0] == headings.findall(shown)[0]


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    for path, anchor in LINK.findall(
        re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
