"""Building blocks that the kernels share, and the choice of which build of a kernel to import."""

import os
import sys

from formats.errors import RiidoError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# Each build beyond the baseline, widest first, and what it needs as Linux names it. setup.py compiles them.
NEEDS = {
    "avx512": "avx512f avx512bw avx512dq avx512vl avx512_vnni avx512_vpopcntdq avx2 bmi2 popcnt",
    "avx2": "avx2 bmi2 popcnt",
}


def _usable_builds() -> list[str]:
    widest = os.environ.get("RIIDO_BASELINE_KERNELS")
    if widest == "1":
        return []
    try:
        with open("/proc/cpuinfo", "rb") as cpus:
            flags = next((line for line in cpus if line.startswith(b"flags")), b"").decode().split()
    except OSError:
        return []
    usable = [build for build, needs in NEEDS.items() if set(needs.split()) <= set(flags)]
    return usable[usable.index(widest) :] if widest in usable else usable


def select_kernels(package_path: list[str]) -> None:
    """Make a package import the widest builds of its kernels that the processor can run."""
    package_path[:0] = [os.path.join(package_path[0], build) for build in BUILDS[:1]]


class _CompiledOnly:
    """Refuses to import a kernel's source. It would be slow and, as its integers would not wrap, wrong."""

    @staticmethod
    def find_spec(name: str, path: "Sequence[str] | None", target: object = None) -> None:
        if name.endswith("_kernel") and name.startswith(("runtime.", "trainer.")):
            stems = [os.path.join(folder, name.rpartition(".")[2]) for folder in path or ()]
            is_built = any(os.path.exists(stem + end) for stem in stems for end in (".abi3.so", ".pyd"))
            if not is_built and (sources := [stem for stem in stems if os.path.exists(f"{stem}.py")]):
                raise RiidoError(
                    f"the kernel {sources[0]}.py is not compiled; run `make build` in its checkout, "
                    "or start Python in another folder to use the installed package"
                )


sys.meta_path.insert(0, _CompiledOnly)
BUILDS = _usable_builds()
select_kernels(__path__)
