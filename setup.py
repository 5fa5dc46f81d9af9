"""Compiles the kernels: every `*_kernel.py`. The rest of the build is in pyproject.toml."""

import inspect
import os
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SHARED_UTILITY = "runtime.kernels._cython"
WIDE_MARK = "# build: wide"
MODE = os.environ.get("RIIDO_KERNELS", "fast")  # or "checked", or "none"; see the Makefile
# Its runtime is preloaded, not linked, since the fuzzer brings its own.
SANITISER = ["-fsanitize=address", "-O1", "-g1"] if MODE == "checked" else []
BUILDS_WIDE = sysconfig.get_platform() == "linux-x86_64"

# Fused multiply-adds would make scores differ between machines.
UNIX_FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-Wno-unused-function"]
MSVC_NAMES = {"popcountll": "__popcnt64", "ctzll": "_tzcnt_u64", "prefetch": "__noop"}
MSVC_FLAGS = ["/O2", "/FIintrin.h", *(f"/D__builtin_{ours}={theirs}" for ours, theirs in MSVC_NAMES.items())]
MSVC_FLAGS.append("/D__BIGGEST_ALIGNMENT__=16")
FLAGS = MSVC_FLAGS if sys.platform == "win32" else UNIX_FLAGS
AVX2_FLAGS = ["-mavx2", "-mbmi2", "-mpopcnt"]
AVX512_FLAGS = [f"-mavx512{part}" for part in ("f", "bw", "dq", "vl", "vnni", "vpopcntdq")]
WIDE_FLAGS = {"avx2": AVX2_FLAGS, "avx512": [*AVX2_FLAGS, *AVX512_FLAGS, "-mprefer-vector-width=512"]}
CODE_FLAGS = [(name, str(value)) for name, value in vars(inspect).items() if name.startswith("CO_")]
AMENDMENTS = {
    # An abi3 module imports `inspect` (6 ms) only for CODE_FLAGS, which we pass as macros.
    b'ImportModule("inspect")': b'ImportModule("sys")',
    # When memory runs out in a list comprehension, Cython 3.3 releases the item here and again in the caller.
    b"PyList_Append(list, x);\n    Py_DECREF(x);": b"PyList_Append(list, x);\n    if (!result) Py_DECREF(x);",
}


def extension(name: str, sources: list[Path], flags: list[str]) -> Extension:
    return Extension(
        name,
        [source.as_posix() for source in sources],
        define_macros=[("Py_LIMITED_API", "0x030B0000"), *CODE_FLAGS],
        extra_compile_args=flags + SANITISER,
        py_limited_api=True,
    )


def write_if_changed(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        path.write_bytes(content)


def amend(source: Path) -> None:
    content = source.read_bytes()
    for generated, amended in AMENDMENTS.items():
        content = content.replace(generated, amended)
    write_if_changed(source, content)


def wide_twin(kernel: Extension, build: str) -> Extension:
    """The same C again for wider vectors, in a folder that `select_kernels` searches first."""
    source = Path(kernel.sources[0])
    twin = source.with_suffix(f".{build}.c")
    write_if_changed(twin, source.read_bytes())
    package, _, name = kernel.name.rpartition(".")
    return extension(f"{package}.{build}.{name}", [twin], FLAGS + WIDE_FLAGS[build])


def kernel_sources() -> dict[str, Path]:
    return {
        ".".join(path.with_suffix("").parts): path
        for package in ("runtime", "trainer")
        for path in sorted(Path(package).rglob("*_kernel.py"))
    }


def wide_kernels() -> set[str]:
    return {name for name, path in kernel_sources().items() if WIDE_MARK in path.read_text("utf-8")}


def translated_kernels() -> list[Extension]:
    """Each kernel as C, which `web/build.py` compiles too."""
    sources = kernel_sources()
    compiled: list[Extension] = cythonize(
        [extension(SHARED_UTILITY, [], FLAGS)] + [extension(n, [p], FLAGS) for n, p in sources.items()],
        build_dir="build/c",
        nthreads=os.cpu_count(),
        shared_utility_qualified_name=SHARED_UTILITY,
        compiler_directives={
            "language_level": 3,
            "annotation_typing": False,  # C types come from the .pxd files
            "infer_types": True,
            "boundscheck": MODE == "checked",
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
            "binding": False,
            "show_performance_hints": MODE != "checked",
        },
    )
    for kernel in compiled:
        amend(Path(kernel.sources[0]))
    return compiled


def kernels() -> list[Extension]:
    compiled, wide = translated_kernels(), wide_kernels() if BUILDS_WIDE else set()
    return compiled + [
        wide_twin(kernel, build) for kernel in compiled if kernel.name in wide for build in WIDE_FLAGS
    ]


class BuildKernels(build_ext):  # type: ignore[misc]  # setuptools has no types
    def copy_extensions_to_source(self) -> None:
        for kernel in self.extensions:
            Path(*kernel.name.split(".")).parent.mkdir(exist_ok=True)
        # The build of a kernel that has gone, or is no longer wide, would shadow today's code.
        current = {kernel.name for kernel in self.extensions}
        for built in [*Path("runtime").rglob("*.abi3.so"), *Path("trainer").rglob("*.abi3.so")]:
            if ".".join(built.parts).removesuffix(".abi3.so") not in current:
                built.unlink()
        super().copy_extensions_to_source()


if __name__ == "__main__":  # Cython's worker processes import this file again
    setup(
        ext_modules=[] if MODE == "none" else kernels(),
        cmdclass={"build_ext": BuildKernels},
        options={"bdist_wheel": {"py_limited_api": "cp311"}, "build_ext": {"parallel": os.cpu_count()}},
    )
