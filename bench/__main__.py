"""Runs the benchmarks one after another, and says how long each took."""

import os
import platform
import subprocess
import sys
import time
from pathlib import Path

from bench.common import ALL_CORES, print_table, quality_arguments

FOLDER = Path(os.path.relpath(Path(__file__).parent))
FILES = [*sorted(FOLDER.glob("*_quality.py")), FOLDER / "tradeoffs.py", *sorted(FOLDER.glob("test_*.py"))]

parser = quality_arguments(__doc__)
parser.set_defaults(split="test")
parser.add_argument(
    "--parts",
    nargs="+",
    default=[""],
    help="only the files with one of these in their names, such as labels or speed",
)
arguments = parser.parse_args()
chosen = [file for file in FILES if any(part in file.stem for part in arguments.parts)]
if unknown := [part for part in arguments.parts if not any(part in file.stem for file in FILES)]:
    parser.error(
        f"no benchmark is named after {unknown[0]!r}; they are {', '.join(file.stem for file in FILES)}"
    )

print(f"Python {platform.python_version()} on {ALL_CORES} {platform.machine()} cores")
rows = []
for file in chosen:
    if file.stem.startswith("test_"):
        command = ["pytest", file, "-qs", "-rs", f"--data={arguments.data}"]
    else:
        command = [f"bench.{file.stem}", arguments.data, "--split", arguments.split]
    print(f"\n## {file}", flush=True)
    start = time.perf_counter()
    status = subprocess.call([sys.executable, "-u", "-m", *command])
    rows.append((file.stem, round(time.perf_counter() - start), "failed" if status else "ran"))
print_table(["benchmark", "seconds", "outcome"], rows)
sys.exit(any(outcome == "failed" for *_, outcome in rows))
