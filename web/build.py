"""Builds the npm package in dist/. `make web` runs it as `python -m web.build`, after `toolchain.sh`."""

import argparse
import base64
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension

import runtime
import setup
from web.imports import Compiled, ImportGraph, Unavailable

WEB, BUILD = Path("web"), Path("build/web")
CPYTHON, LIBRARIES, PACKAGE = BUILD / "cpython", BUILD / "libraries", BUILD / "package"
MODELS = Path("runtime/models")
JOBS = int(os.environ.get("JOBS") or os.cpu_count() or 1)

# What is imported by a computed name or from C, where reading the sources does not show it.
ROOTS = [
    "bridge",
    *("runtime.encoder.model", "runtime.lexicon.model"),
    *(f"encodings.{name}" for name in ("ascii", "latin_1", "utf_8", "utf_16_le", "utf_32_le")),
    *("_blake2", "_md5", "_sha1", "_sha256", "_sha3", "_sha512"),  # hashlib complains if one is missing
    "heapq",
    "warnings",
]
# Libraries name these, but have another way that they take here.
LEFT_OUT = {"_datetime", "_hashlib", "_heapq", "_py_abc", "logging", "zstandard.backend_cffi"}
MAX_EMBEDDED_BYTES = 16_384  # a larger bundled file is fetched when it is first opened
PYC_HEADER_BYTES = 16

C_FLAGS = ["-Oz", "-DNDEBUG", "-fwrapv", "-w", f"-I{CPYTHON}", f"-I{CPYTHON}/Include"]
KERNEL_FLAGS = ["-ffp-contract=off", "-fno-math-errno", "-DCYTHON_COMPRESS_STRINGS=0"]
WIDE_FLAGS = ["-O2", "-msimd128"]
ZSTD_COMPRESSORS = ("BTLAZY2", "BTOPT", "BTULTRA", "DFAST", "GREEDY", "LAZY2", "LAZY")
SODIUM_SOURCES = (
    "crypto_core/ed25519/ref10/ed25519_ref10.c",
    "crypto_hash/sha512/cp/hash_sha512_cp.c",
    "crypto_sign/ed25519/ref10/open.c",
    "crypto_sign/ed25519/ref10/sign.c",
    "crypto_verify/verify.c",
    "sodium/utils.c",
)
LINK_FLAGS = [
    *("-Oz", "-Wno-version-check", "-sMODULARIZE", "-sEXPORT_ES6", "-sENVIRONMENT=web,worker", "--no-entry"),
    *("-sALLOW_MEMORY_GROWTH", "-sSTACK_SIZE=2MB", "-sDYNAMIC_EXECUTION=0", "-sEXPORTED_FUNCTIONS=_free"),
    "-sEXPORTED_RUNTIME_METHODS=FS,UTF8ToString,stringToNewUTF8",
    "-sINCOMING_MODULE_JS_API=wasmBinary,locateFile",
    "-sBINARYEN_EXTRA_PASSES=--skip-pass=memory-packing",  # it makes 30,000 segments, which are slow to load
]


def run(*command: str | Path) -> str:
    """A tool of the tool chain, whose Python writes the bytecode that the browser's reads."""
    environment = os.environ | {
        "PATH": f"{BUILD.resolve()}/tools/bin{os.pathsep}{os.environ['PATH']}",
        "EM_BINARYEN_ROOT": str(BUILD.resolve() / "binaryen"),
        "BINARYEN_CORES": str(JOBS),
        "EMCC_CORES": str(JOBS),
    }
    return subprocess.check_output(command, env=environment, text=True)


def library(name: str) -> Path:
    (folder,) = LIBRARIES.glob(f"{name}-*/")
    return folder


def standard_modules() -> dict[str, Compiled]:
    lines = re.findall(r"^@MODULE_\w+@(\w+) (.*)", (CPYTHON / "Modules/Setup.stdlib.in").read_text(), re.M)
    flags = ["-DPy_BUILD_CORE_BUILTIN", f"-I{CPYTHON}/Include/internal"]
    return {
        name: Compiled([CPYTHON / "Modules" / source for source in sources.split()], flags)
        for name, sources in lines
    }


def library_modules() -> dict[str, Compiled]:
    zstandard, sodium = library("zstandard"), library("pynacl") / "src/libsodium/src/libsodium"
    zstandard_flags = [
        f"-I{zstandard}/zstd",
        f"-I{zstandard}/c-ext",
        "-DZSTD_SINGLE_FILE",
        "-DZSTD_NO_INLINE",
    ]
    zstandard_flags += [f"-DZSTD_EXCLUDE_{name}_BLOCK_COMPRESSOR" for name in ZSTD_COMPRESSORS]
    (verifier,) = cythonize(
        Extension("formats.ed25519", [str(WEB / "python/formats/ed25519.py")]),
        build_dir=str(BUILD / "c"),
        include_path=[str(WEB / "python")],
        quiet=True,
    )
    return {
        "zstandard.backend_c": Compiled([zstandard / "c-ext/backend_c.c"], zstandard_flags),
        "formats.ed25519": Compiled(
            [Path(verifier.sources[0]), *(sodium / source for source in SODIUM_SOURCES)],
            [*KERNEL_FLAGS, f"-I{sodium}/include/sodium", "-DCONFIGURED", "-DNATIVE_LITTLE_ENDIAN"],
        ),
    }


def kernels() -> dict[str, Compiled]:
    """From the same C as the native ones. Those that have wide builds get WebAssembly's vectors."""
    wide = setup.wide_kernels()
    return {
        kernel.name: Compiled([Path(kernel.sources[0])], KERNEL_FLAGS + WIDE_FLAGS * (kernel.name in wide))
        for kernel in setup.translated_kernels()
    }


def object_of(source: Path, flags: list[str]) -> Path:
    """Kept under a digest of its source and flags. Headers are pinned, so they need none."""
    digest = hashlib.sha256(source.read_bytes() + repr(C_FLAGS + flags).encode()).hexdigest()
    target = BUILD / "objects" / f"{source.stem}-{digest[:16]}.o"
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        run("emcc", *C_FLAGS, *flags, "-c", source, "-o", target)
    return target


def c_file(name: str, declarations: list[str], table: str, rows: list[str]) -> Path:
    path = BUILD / f"{name}.c"
    path.write_text(
        "\n".join(["#include <Python.h>", *declarations, f"{table} {name}[] = {{", *rows, "{0}};"])
    )
    return path


def linked_objects(modules: dict[str, Compiled]) -> list[Path]:
    """The modules and their table. Kernels of one name get different names in C."""
    starters = {name: f"PyInit_{name.replace('.', '_')}" for name in modules}
    declarations = [f"PyObject *{starter}(void);" for starter in starters.values()]
    rows = [f'{{"{name}", {starter}}},' for name, starter in starters.items()]
    jobs: list[tuple[Path, list[str]]] = [
        (c_file("linked_modules", declarations, "struct _inittab", rows), [])
    ]
    for name, module in modules.items():
        renamed = f"-DPyInit_{name.rpartition('.')[2]}={starters[name]}"
        jobs += [(source, [*module.flags, renamed]) for source in module.sources]
    with ThreadPoolExecutor(JOBS) as pool:
        return list(pool.map(lambda job: object_of(*job), jobs))


def frozen_object(sources: dict[str, Path]) -> Path:
    """The modules' bytecode and its table, which starts sooner than files would."""
    folder = emptied(BUILD / "bytecode")
    for name, source in sources.items():
        shutil.copy(source, folder / f"{name}.py")
    run("python3", "-Xno_debug_ranges", "-m", "compileall", "-q", "-b", "-o2", "-s", folder, folder)
    declarations, rows = [], []
    for number, (name, source) in enumerate(sources.items()):
        code = (folder / f"{name}.pyc").read_bytes()[PYC_HEADER_BYTES:]
        declarations.append(f"static const unsigned char code{number}[] = {{{','.join(map(str, code))}}};")
        rows.append(f'{{"{name}", code{number}, {len(code)}, {int(source.stem == "__init__")}}},')
    return object_of(c_file("frozen_modules", declarations, "const struct _frozen", rows), [])


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def write_models(folder: Path) -> list[str]:
    """Small files go into `folder` whole. The rest are empty there, and whole in the package."""
    fetched = []
    for file in sorted(MODELS.glob("*.*")):
        if file.suffix == ".py" or file.stem == "code":  # that model searches source code
            continue
        if file.stat().st_size <= MAX_EMBEDDED_BYTES:
            shutil.copy(file, folder)
        else:
            (folder / file.name).touch()
            shutil.copy(file, PACKAGE)
            fetched.append(file.name)
    return fetched


def write_file_list(names: list[str]) -> None:
    """Each address is spelt out, so that a bundler finds the file and copies it."""
    lines = []
    for name in names:
        digest = base64.b64encode(hashlib.sha256((PACKAGE / name).read_bytes()).digest()).decode()
        url = f'new URL("./{name}", import.meta.url).href'
        lines.append(f'  "{name}": {{ url: {url}, integrity: "sha256-{digest}" }},\n')
    (PACKAGE / "files.js").write_text(f"export default {{\n{''.join(lines)}}};\n")


def write_notice() -> None:
    """Ours, and then the terms of what is compiled in."""
    (emscripten,) = BUILD.glob("tools/lib/emscripten-*")
    terms = {
        "CPython": CPYTHON / "LICENSE",
        "Software within CPython": CPYTHON / "Doc/license.rst",
        "Emscripten": emscripten / "LICENSE",
        "musl": emscripten / "system/lib/libc/musl/COPYRIGHT",
        "libsodium": library("pynacl") / "src/libsodium/LICENSE",
        "msgpack": library("msgpack") / "COPYING",
        "python-zstandard": library("zstandard") / "LICENSE",
        "Zstandard": library("zstandard") / "zstd/LICENSE",
    }
    parts = [f"{name}, in python.wasm\n\n{path.read_text('utf-8')}" for name, path in terms.items()]
    (PACKAGE / "NOTICE").write_text(
        f"\n{'=' * 79}\n".join([Path("NOTICE").read_text("utf-8"), *parts]), "utf-8"
    )


def build() -> Path:
    compiled = standard_modules() | library_modules() | kernels()
    built_in = set(re.findall(r'\{"(\w+)", ', (CPYTHON / "Modules/config.c").read_text()))
    frozen = set(re.findall(r'\{"([\w.]+)", NULL, ', (CPYTHON / "Python/frozen.c").read_text()))
    folders = [WEB / "python", Path(), library("msgpack"), library("zstandard"), CPYTHON / "Lib"]
    graph = ImportGraph(folders, compiled, built_in, LEFT_OUT)
    needed = sorted(graph.needed_by(ROOTS))

    sources = {name: graph.source_of(name) for name in needed if name not in compiled and name not in frozen}
    objects = [
        object_of(WEB / "start.c", []),
        frozen_object({name: source for name, source in sources.items() if source}),
        *linked_objects({name: compiled[name] for name in needed if name in compiled}),
        *CPYTHON.glob("libpython*.a"),
    ]

    shutil.copytree(WEB / "src", emptied(PACKAGE), dirs_exist_ok=True)
    fetched = write_models(embedded := emptied(BUILD / "models"))
    run("emcc", *LINK_FLAGS, *objects, f"--embed-file={embedded}@/lib/{MODELS}", "-o", PACKAGE / "python.js")
    write_file_list(["python.wasm", *fetched])
    write_notice()
    shutil.copy("LICENSE", PACKAGE)
    manual = Path("docs/browser.md").read_text("utf-8")  # less its links to pages that stay behind
    (PACKAGE / "browser.md").write_text(re.sub(r"\[([^][]+)\]\((?!#)[^)]+\)", r"\1", manual), "utf-8")
    manifest = json.loads((PACKAGE / "package.json").read_bytes()) | {"version": runtime.__version__}
    (PACKAGE / "package.json").write_text(json.dumps(manifest, indent=2))
    Path("dist").mkdir(exist_ok=True)
    return Path("dist", run("npm", "pack", "--silent", "--pack-destination=dist", f"./{PACKAGE}").strip())


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    try:
        print(build())
    except Unavailable as chain:
        sys.exit(f"{chain}, which a browser lacks. Import it in the function that needs it")
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{failure.cmd[0]} failed")
