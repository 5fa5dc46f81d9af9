"""Benchmarks beside the peers. See docs/benchmarks.md."""

import os

POOL_SIZES = [
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "RAYON_NUM_THREADS",
]
THREADS = int(os.environ.get("RIIDO_BENCH_THREADS", "1"))


def allow_threads(count: int) -> None:
    os.environ.update(dict.fromkeys([*POOL_SIZES, "RIIDO_BENCH_THREADS"], str(count)))


# Libraries read these as they are imported.
allow_threads(THREADS)
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
