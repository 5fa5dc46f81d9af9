"""Every quality table, the picture of quality against latency, then every speed table."""

import os
import subprocess
import sys
from pathlib import Path

from bench.common import quality_arguments

parser = quality_arguments(__doc__)
parser.set_defaults(split="test")
arguments = parser.parse_args()
folder = Path(__file__).parent
modules = [*(path.stem for path in sorted(folder.glob("*_quality.py"))), "tradeoffs"]
runs = [[f"bench.{module}", arguments.data, "--split", arguments.split] for module in modules]
runs.append(["pytest", folder, "-qs", f"--data={arguments.data}"])
# Every system gets one thread.
threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
sys.exit(max(subprocess.call([sys.executable, "-m", *run], env=os.environ | threads) for run in runs))
