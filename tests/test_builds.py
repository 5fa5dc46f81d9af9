"""Every build of a kernel gives the same answers, to the bit."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import runtime.kernels

ROOT = Path(__file__).parent.parent


def run_on(*builds):
    line = [sys.executable, "-m", "tests.workload", *builds]
    return json.loads(subprocess.check_output(line, cwd=ROOT, env=os.environ | {"PYTHONPATH": str(ROOT)}))


@pytest.fixture(scope="module")
def baseline():
    return run_on()[0]


@pytest.mark.parametrize("build", runtime.kernels.BUILDS)
def test_every_wide_kernel_answers_as_its_baseline_does(baseline, build):
    answers, files = run_on(build)
    assert answers == baseline
    marked = [path for path in ROOT.glob("runtime/*/*_kernel.py") if b"# build: wide" in path.read_bytes()]
    assert {str(path.parent / build / f"{path.stem}.abi3.so") for path in marked} <= set(files)


@pytest.mark.parametrize("unbuilt", ["*.so", "spans_kernel*.so"])
def test_a_kernel_that_is_not_built_says_how_to_build_it(tmp_path, unbuilt):
    for package in ("formats", "runtime"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns(unbuilt, "*.riido"))
    line = [sys.executable, "-c", "import runtime; runtime.LabelIndex"]
    result = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert "_kernel.py is not compiled; run `make build`" in result.stderr.splitlines()[-1]
