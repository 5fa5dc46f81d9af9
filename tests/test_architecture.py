"""Imports run one way, and the command for programs stays light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
HEAVY = {"argparse", "dataclasses", "inspect", "nacl", "numpy", "pathlib", "scipy", "trainer"}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
            )
            yield from (name.removeprefix("cython.cimports.").partition(".")[0] for name in names)


@pytest.mark.parametrize(
    ("package", "above"), [("formats", {"runtime", "trainer"}), ("runtime", {"trainer"})]
)
def test_no_package_imports_one_above_it(package, above):
    offenders = [path for path in (ROOT / package).rglob("*.py") if above & set(imported_packages(path))]
    assert offenders == []


@pytest.mark.parametrize("flags", [[], ["--model", "code"]])
def test_riido_hints_imports_nothing_heavy(flags):
    program = (
        "import sys; before = set(sys.modules); from runtime.cli.hints import main; main(); "
        "print(*set(sys.modules) - before, file=sys.stderr)"
    )
    request = (ROOT / "examples" / "request.json").read_text()
    result = subprocess.run(
        [sys.executable, "-c", program, *flags], input=request, capture_output=True, text=True
    )
    assert "candidates" in result.stdout
    assert HEAVY & set(result.stderr.split()) == set()
