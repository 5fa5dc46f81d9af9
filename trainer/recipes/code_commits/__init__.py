"""Commit messages and the functions that they changed, from permissively licensed repositories."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from functools import partial
from pathlib import Path

from formats.errors import InputError
from formats.files import write_atomically
from trainer.data.mining.commits import CommitLog
from trainer.recipes.code_commits.mining import Fix, Function, licences_at, mine_clone
from trainer.recipes.code_sources.licences import require_permissive
from trainer.recipes.files import json_lines

PINS = Path(__file__).with_name("pins.toml")
# The same for each, so that no large project teaches its own vocabulary in place of everyone's.
COMMITS_OF_A_REPOSITORY = 600


def pinned() -> dict[str, str]:
    """Each repository's `owner/name`, and its revision."""
    return tomllib.loads(PINS.read_text())


def gather(pins: Mapping[str, str], clones: Path, output: Path, executor: Executor) -> None:
    """Mine each of `clones/owner/name` into a file of `output`. A second run skips those that are done."""
    if absent := [name for name in pins if not (clones / name / ".git").exists()]:
        raise InputError(f"found no clone of {', '.join(absent)}; clone each into {clones}/OWNER/NAME")
    output.mkdir(parents=True, exist_ok=True)
    sources = list(executor.map(partial(_mine, clones, output), pins, pins.values()))
    write_atomically(output / "sources.json", json.dumps(sources, indent=1).encode())


def read_fixes(folder: Path) -> dict[str, list[Fix]]:
    """What `gather` wrote, by repository."""
    sources = json.loads((folder / "sources.json").read_bytes())
    return {source["name"]: list(_read(folder / source["file"])) for source in sources}


def _mine(clones: Path, output: Path, name: str, revision: str) -> dict[str, str]:
    [licence] = licences_at(CommitLog(str(clones / name)), [revision])
    require_permissive(f"{name} at {revision}", licence)
    file = output / f"{name.replace('/', '+')}@{revision[:12]}.jsonl"
    if not file.exists():
        fixes = mine_clone(clones / name, revision, COMMITS_OF_A_REPOSITORY)
        write_atomically(file, [json.dumps(fix).encode() + b"\n" for fix in fixes])
    return {"name": name, "revision": revision, "licence": licence, "file": file.name}


def _read(file: Path) -> Iterator[Fix]:
    for fix in map(Fix._make, json_lines(file)):
        edited, neighbours = (list(map(Function._make, rows)) for rows in (fix.edited, fix.neighbours))
        yield fix._replace(edited=edited, neighbours=neighbours)
