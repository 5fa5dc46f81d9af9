"""Runs the benchmarks. Those of quality share the cores, and timed ones run alone."""

import os
import platform
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.common import ALL_CORES, print_table, quality_arguments

FOLDER = Path(os.path.relpath(Path(__file__).parent))
UNTIMED = sorted(FOLDER.glob("*_quality.py"))
TIMED = [FOLDER / "tradeoffs.py", *sorted(FOLDER.glob("test_*.py"))]


def run(file):
    if file.stem.startswith("test_"):
        command = ["pytest", file, "-qs", "-rsfE", f"--data={arguments.data}"]
    else:
        command = [f"bench.{file.stem}", arguments.data, "--split", arguments.split]
    start = time.perf_counter()
    result = subprocess.run([sys.executable, "-m", *command], capture_output=True, text=True)
    print(f"\n## {file}\n{result.stdout}{result.stderr if result.returncode else ''}", flush=True)
    return file.stem, round(time.perf_counter() - start), "failed" if result.returncode else "ran"


def chosen(files):
    return [file for file in files if any(part in file.stem for part in arguments.parts)]


parser = quality_arguments(__doc__)
parser.set_defaults(split="test")
parser.add_argument(
    "--parts", nargs="+", default=[""], help="words of the files' names, such as labels or speed"
)
arguments = parser.parse_args()
names = ", ".join(file.stem for file in UNTIMED + TIMED)
for part in arguments.parts:
    if part not in names:
        parser.error(f"no benchmark is named after {part!r}; they are {names}")

print(f"Python {platform.python_version()} on {ALL_CORES} {platform.machine()} cores", flush=True)
with ThreadPoolExecutor(ALL_CORES) as pool:
    rows = list(pool.map(run, chosen(UNTIMED)))
rows += map(run, chosen(TIMED))
print_table(["benchmark", "seconds", "outcome"], rows)
sys.exit(any(outcome == "failed" for *_, outcome in rows))
