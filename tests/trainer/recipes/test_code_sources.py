import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from runtime import InputError
from trainer.recipes import code_sources
from trainer.recipes.code_sources import examples, licences, packages

MODULE = '''
def unique(items):
    """Drop repeated items of a list.

    Keep the first of each letter:

    >>> import tools
    >>> tools.unique("aab")
    ['a', 'b']
    """
    # remember the order of arrival
    return list(dict.fromkeys(items))

@cached
def measured(path):
    """Reworded in a later release."""
    return open(path).read()

def borrowed():
    """Taken from an answer on Stack Overflow."""
'''
MANUAL = """.. module:: os

.. function:: getcwd()

   Return the current working directory. Never fails.

How do I copy a file?
---------------------

Some background. Use the shutil module for this::

   source = "a"

   shutil.copy(source, "b")

The end.
"""


@pytest.fixture
def gather(tree, tmp_path, monkeypatch):
    measured = {"text": 'def measured(path):\n        """Read it all."""\n        return open(path).read()'}
    sets = tree({"web/corpus.jsonl": json.dumps(measured)})
    monkeypatch.setattr(packages, "pinned", lambda: [packages.Package("pypi", "my-tools", "1.0")])

    def gather_under(licence):
        (tmp_path / "pypi").mkdir()
        with zipfile.ZipFile(tmp_path / "pypi/my_tools-1.0-py3-none-any.whl", "w") as wheel:
            wheel.writestr("tools.py", MODULE)
            wheel.writestr("bundled.py", '# GPL-3.0\ndef f():\n    """Under terms of its own."""')
            wheel.writestr("my_tools-1.0.dist-info/METADATA", f"License-Expression: {licence}\n")
        code_sources.gather(tmp_path / "out", sets, tmp_path, ThreadPoolExecutor(1))
        return tmp_path / "out"

    return gather_under


def test_pairs_are_gathered_without_measured_or_borrowed_code(gather):
    output = gather("MIT")
    assert {pair.kind: pair.query for pair in code_sources.read_pairs(output)} == {
        "function": "Drop repeated items of a list",
        "usage": "Drop repeated items of a list",
        "example": "Keep the first of each letter",
        "step": "remember the order of arrival",
    }
    [source] = json.loads((output / "sources.json").read_text())
    assert (source["licence"], source["pairs"]["function"]) == ("MIT", 1)


def test_a_restrictive_licence_stops_the_recipe(gather):
    with pytest.raises(InputError, match="not a permissive licence"):
        gather("MIT AND GPL-2.0-only")


def test_the_error_names_just_the_pins_that_are_not_served(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "served-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("served-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: served\nVersion: 1.0\n")
        wheel.writestr("served-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    pins = [packages.Package("pypi", name, "1.0") for name in ("served", "withdrawn", "renamed")]
    with pytest.raises(InputError, match=r"fetch pypi:withdrawn 1\.0, pypi:renamed 1\.0;"):
        packages.fetch(pins, tmp_path / "cache")


def test_debian_copyright_gives_the_licence_of_the_upstream_files():
    text = b"Files: debian/*\nLicense: GPL-2\n\nFiles: *\nCopyright: someone\nLicense: Expat\n"
    assert licences.declared("usr/share/doc/a/copyright", text) == "Expat"


def test_manuals_give_signatures_headings_and_examples():
    copying = 'source = "a"\nshutil.copy(source, "b")'
    assert [(kind, pair.query, pair.code) for kind, pair in examples.from_manual("a.rst", MANUAL)] == [
        ("signature", "Return the current working directory", "os.getcwd()"),
        ("heading", "How do I copy a file?", copying),
        ("example", "Use the shutil module for this", copying),
    ]
