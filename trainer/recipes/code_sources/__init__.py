"""The training pairs of the bundled `code` model, from permissively licensed packages."""

import json
import zlib
from collections import Counter
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

from formats.files import write_atomically
from trainer.data.mining.pairs import fingerprint
from trainer.recipes.code_sources import licences, packages
from trainer.recipes.code_sources.held_out import HeldOut
from trainer.recipes.code_sources.mining import MinedPackage, mine_archive

# Beyond this, one large package would teach its own vocabulary in place of everyone's.
MAX_PAIRS_OF_A_KIND = 12_000
# This Debian package's copyright file is a link into another package of the same source.
_LICENSED_WITH = {"libpython3.11-stdlib": "libpython3.11-minimal"}


class SourcedPair(NamedTuple):
    """A pair and its origin. `kind` is function, usage, example, heading, signature or step."""

    package: str
    kind: str
    place: str
    language: str
    query: str
    doc: str
    code: str
    name: str = ""


def gather(output: Path, evaluation_sets: Path, cache: Path, executor: Executor) -> None:
    """Fetch and mine the pinned packages into `pairs.jsonl`, with `sources.json` for their licences."""
    held_out = HeldOut(evaluation_sets)
    archives = packages.fetch(packages.pinned(), cache)
    _write(output, dict(zip(archives, executor.map(mine_archive, archives.values()), strict=True)), held_out)


def read_pairs(folder: Path) -> list[SourcedPair]:
    """The pairs that `gather` wrote."""
    with open(folder / "pairs.jsonl", "rb") as lines:
        return [SourcedPair(**json.loads(line)) for line in lines]


def _write(output: Path, mined: dict[packages.Package, MinedPackage], held_out: HeldOut) -> None:
    lines, sources = [], []
    seen: set[tuple[str, str]] = set()
    for package, (_, pairs) in mined.items():
        licence = mined[package._replace(name=_LICENSED_WITH.get(package.name, package.name))].licence
        licences.require_permissive(str(package), licence)
        counts: Counter[str] = Counter()
        # A hash order makes the capped share a sample of the whole package.
        for kind, pair in sorted(pairs, key=lambda found: zlib.crc32(found[1].query.encode())):
            keys = {(kind, fingerprint(pair.query)), (kind, fingerprint(pair.code))}
            if counts[kind] < MAX_PAIRS_OF_A_KIND and seen.isdisjoint(keys) and pair not in held_out:
                seen |= keys
                counts[kind] += 1
                lines.append(json.dumps(SourcedPair(str(package), kind, *pair)._asdict()).encode() + b"\n")
        sources.append({**package._asdict(), "licence": licence, "pairs": counts})
    output.mkdir(parents=True, exist_ok=True)
    write_atomically(output / "pairs.jsonl", lines)
    write_atomically(output / "sources.json", json.dumps(sources, indent=1).encode())
