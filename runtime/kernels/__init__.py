"""Building blocks that the kernels share, and the choice of which build of a kernel to import."""

import os
import sys

from formats.errors import RiidoError

# Each build beyond the baseline, widest first, and what it needs as Linux names it. setup.py compiles them.
NEEDS = {
    "avx512": "avx512f avx512bw avx512dq avx512vl avx512_vnni avx512_vpopcntdq avx2 bmi2 popcnt",
    "avx2": "avx2 bmi2 popcnt",
}


def _usable_builds() -> list[str]:
    if os.environ.get("RIIDO_BASELINE_KERNELS") == "1":
        return []
    try:
        with open("/proc/cpuinfo", "rb") as cpus:
            flags = next((line for line in cpus if line.startswith(b"flags")), b"").decode().split()
    except OSError:
        return []
    return [build for build, needs in NEEDS.items() if set(needs.split()) <= set(flags)]


def select_kernels(package_path: list[str]) -> None:
    """Make a package import the widest builds of its kernels that the processor can run."""
    package_path[:0] = [os.path.join(package_path[0], build) for build in BUILDS[:1]]


def _are_compiled() -> bool:
    """They are files beside this one or, in a browser, linked into the interpreter."""
    if f"{__name__}._cython" in sys.builtin_module_names:
        return True
    return any(name.endswith((".so", ".pyd")) for name in os.listdir(os.path.dirname(__file__)))


# Interpreted kernels would be slow and, as their integers do not wrap, wrong.
if not _are_compiled():
    raise RiidoError(
        f"the kernels in {os.path.dirname(os.path.dirname(__file__))} are not compiled; run `make build` "
        "in this checkout, or start Python in another folder to use the installed package"
    )

BUILDS = _usable_builds()
select_kernels(__path__)
