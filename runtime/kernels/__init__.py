"""Building blocks that the kernels share, and the choice of which build of a kernel to import."""

import os

from formats.errors import RiidoError


def _has_wide_instructions() -> bool:
    if os.environ.get("RIIDO_BASELINE_KERNELS") == "1":
        return False
    try:
        with open("/proc/cpuinfo", "rb") as cpus:
            flags = next((line for line in cpus if line.startswith(b"flags")), b"")
    except OSError:
        return False
    return {b"avx2", b"bmi2", b"popcnt"} <= set(flags.split())


def select_kernels(package_path: list[str]) -> None:
    """Make a package import its kernels' AVX2 builds, where the processor can run them."""
    if _WIDE:
        package_path.insert(0, os.path.join(package_path[0], "wide"))


# Interpreted kernels would be slow and, as their integers do not wrap, wrong.
if not any(name.endswith((".so", ".pyd")) for name in os.listdir(os.path.dirname(__file__))):
    raise RiidoError(
        f"the kernels in {os.path.dirname(os.path.dirname(__file__))} are not compiled; run `make build` "
        "in this checkout, or start Python in another folder to use the installed package"
    )

_WIDE = _has_wide_instructions()
