"""Writes what was mined as a BEIR folder."""

import json
import os
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from runtime.repo.ignoring import RULE_FILES
from trainer.data.mining.history import Commit
from trainer.data.mining.pairs import Pair

HELD_OUT_SHARE = 0.1

# Each file's name, and its lines.
Files = dict[str, list[str]]


def from_pairs(pairs: list[Pair]) -> Files:
    """Splits are cuts of a shuffled order of files, since neighbouring functions resemble each other."""
    pairs = sorted(pairs, key=lambda pair: zlib.crc32(os.fsencode(pair.place.rpartition(":")[0])))
    return _beir([(pair.query, {pair.place: pair.code}) for pair in pairs])


def from_commits(commits: list[Commit], root: str) -> Files:
    """The newest commits are held out, as a model will be asked about changes still to come."""
    rows = [
        {
            "query": commit.subject,
            "body": commit.body,
            "relevant": commit.paths,
            "revision": commit.revision,
            "edits": commit.edits,
            "split": split,
        }
        for commit, split in zip(commits, _splits(len(commits)), strict=True)
    ]
    files = {"history.jsonl": [*map(json.dumps, rows)], "source.json": [json.dumps({"root": root})]}
    return files | _beir([(commit.subject, commit.passages) for commit in commits])


def _splits(count: int) -> list[str]:
    size = round(count * HELD_OUT_SHARE)
    return ["test"] * size + ["dev"] * size + ["train"] * (count - 2 * size)


def _beir(answered: list[tuple[str, dict[str, str]]]) -> Files:
    """The files for some queries, each given with its documents by place."""
    corpus: dict[str, str] = {}
    files: Files = {"queries.jsonl": []}
    for number, ((query, documents), split) in enumerate(zip(answered, _splits(len(answered)), strict=True)):
        if documents:
            files["queries.jsonl"].append(json.dumps({"_id": f"q{number}", "text": query}))
        for place, text in documents.items():
            # Percent-encoding keeps any file name whole in a cell of the tab-separated judgements.
            key = quote(os.fsencode(place), safe="/:")
            corpus[key] = json.dumps({"_id": key, "title": "", "text": text})
            judgements = files.setdefault(f"qrels/{split}.tsv", ["query-id\tcorpus-id\tscore"])
            judgements.append(f"q{number}\t{key}\t1")
    return files | {"corpus.jsonl": list(corpus.values())}


def describe_splits(count: int) -> str:
    splits = _splits(count)
    return ", ".join(f"{splits.count(name):,} {name}" for name in ("train", "dev", "test") if name in splits)


def write(files: Files, output: Path) -> None:
    """Write the whole folder by rename. It copies source that others may have no right to read."""
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        folder = Path(scratch) / "pairs"
        folder.mkdir(mode=0o700)
        for name in RULE_FILES:  # first, so that neither Git nor a search ever takes in the copies
            _write_lines(folder / name, ["*"])
        (folder / "qrels").mkdir(mode=0o700)
        for name, lines in files.items():
            _write_lines(folder / name, lines)
        if output.is_dir():
            output.rmdir()  # Windows does not rename onto an empty folder.
        folder.rename(output)


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    private = os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
    with open(private, "wb") as file:
        file.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)
