"""Every build of a kernel gives the same answers, to the bit."""

import json
import os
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
