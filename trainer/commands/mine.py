"""`riido-train mine`: training pairs from a source tree's doc comments."""

import argparse
import time
from pathlib import Path

from formats.errors import InputError
from runtime.cli.exits import printable
from runtime.repo.walking import resolve_root
from trainer.data.mining.folder import write_beir
from trainer.data.mining.pairs import minable_paths, mine_paths
from trainer.job.executors import add_executor_flags, open_executor

EXAMPLE = "riido-train mine ~/src/shop -o pairs\nriido-train ranker pairs -o shop.riido"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the top of a source tree")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help="a new BEIR folder (default: DIR's name plus -pairs)",
    )
    add_executor_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    started = time.perf_counter()
    root = resolve_root(arguments.folder)
    output = arguments.output or Path(f"{Path(root).name}-pairs")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists; remove it, or name a new folder with -o")
    paths = minable_paths(root)
    with open_executor(arguments.scheduler, arguments.jobs) as executor:
        pairs = mine_paths(root, paths, executor)
    if not pairs:
        raise InputError(
            f"found no documented function in the {len(paths):,} source files of {root}; expected doc "
            "comments in Python, Go, JavaScript, TypeScript, Rust, Java, C or C++, outside tests"
        )
    splits = ", ".join(f"{size:,} {name}" for name, size in write_beir(pairs, output.resolve()).items())
    seconds = time.perf_counter() - started
    print(
        printable(f"{output}: {len(pairs):,} pairs ({splits}) from {len(paths):,} files in {seconds:.1f} s")
    )
    return 0
