"""`riido-train mine`: training pairs from a source tree's doc comments, or from its commits."""

import argparse
import sys
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

from formats.errors import InputError
from runtime.cli.exits import printable
from runtime.repo.walking import resolve_root
from trainer.data.mining import folder
from trainer.data.mining.history import MAX_ANSWER_FILES, HistoryMiner
from trainer.data.mining.pairs import minable_paths, mine_paths
from trainer.job.executors import add_executor_flags, open_executor

EXAMPLE = "riido-train mine ~/src/shop --history -o pairs\nriido-train ranker pairs -o shop.riido"
SHOWN_FAILURES = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="the top of a source tree")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="FOLDER",
        help="a new BEIR folder (default: DIR's name plus -pairs)",
    )
    parser.add_argument(
        "--history", action="store_true", help="pair commit messages, not doc comments, with their code"
    )
    add_executor_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    started = time.perf_counter()
    root = resolve_root(arguments.folder)
    output = arguments.output or Path(f"{Path(root).name}-pairs")
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise InputError(f"{output} already exists; remove it, or name a new folder with -o")
    files, summary = _from_history(root) if arguments.history else _from_comments(root, arguments)
    folder.write(files, output.resolve())
    print(printable(f"{output}: {summary} in {time.perf_counter() - started:.1f} s"))
    return 0


def _from_comments(root: str, arguments: argparse.Namespace) -> tuple[folder.Files, str]:
    paths = minable_paths(root)
    with open_executor(arguments.scheduler, arguments.jobs) as executor:
        pairs, failures = mine_paths(root, paths, executor)
    report = _report(failures)
    if not pairs:
        raise InputError(
            f"found no documented function in the {len(paths):,} source files of {root}; expected doc "
            "comments outside tests. --history mines commit messages instead"
        )
    summary = f"{len(pairs):,} pairs ({folder.describe_splits(len(pairs))}) from {len(paths):,} files"
    return folder.from_pairs(pairs) | report, summary


def _from_history(root: str) -> tuple[folder.Files, str]:
    history = HistoryMiner(root)
    commits = history.commits()
    report = _report(history.failures)
    if not commits:
        raise InputError(
            f"found no commit that describes a change to at most {MAX_ANSWER_FILES} of the files in "
            f"{root}; if this is a shallow clone, run `git fetch --unshallow`"
        )
    summary = f"{len(commits):,} pairs ({folder.describe_splits(len(commits))}) from commit messages"
    return folder.from_commits(commits, root) | report, summary


def _report(failures: dict[str, str]) -> folder.Files:
    """Print the first reasons for not parsing a file, and return the file that lists them all."""
    by_reason = defaultdict(list)
    for path, reason in failures.items():
        by_reason[reason].append(path)
    for reason, (path, *others) in islice(by_reason.items(), SHOWN_FAILURES):
        more = f" and {len(others):,} more" if others else ""
        print(printable(f"could not parse {path}{more}: {reason}"), file=sys.stderr)
    if len(by_reason) > SHOWN_FAILURES:
        print(f"unparsed.txt lists all {len(failures):,}", file=sys.stderr)
    lines = [printable(f"{path}: {reason}") for path, reason in failures.items()]
    return {"unparsed.txt": lines} if lines else {}
