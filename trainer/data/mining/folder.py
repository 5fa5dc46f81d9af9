"""Writes mined pairs as a BEIR folder."""

import json
import os
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from trainer.data.mining.pairs import Pair

HELD_OUT_SHARE = 0.1


def write_beir(pairs: list[Pair], output: Path) -> dict[str, int]:
    """Write the whole folder by rename, and return the size of each split.

    It copies source that others may have no right to read, so only its owner can.
    """
    # Percent-encoding keeps any file name whole in a cell of the tab-separated judgements.
    documents = [quote(os.fsencode(pair.place), safe="/:") for pair in pairs]
    splits = _split(pairs)
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        folder = Path(scratch) / "pairs"
        folder.mkdir(mode=0o700)
        (folder / "qrels").mkdir(mode=0o700)
        corpus = (
            {"_id": key, "title": "", "text": pair.code} for key, pair in zip(documents, pairs, strict=True)
        )
        queries = ({"_id": f"q{number}", "text": pair.query} for number, pair in enumerate(pairs))
        _write_lines(folder / "corpus.jsonl", map(json.dumps, corpus))
        _write_lines(folder / "queries.jsonl", map(json.dumps, queries))
        for name, numbers in splits.items():
            rows = [f"q{number}\t{documents[number]}\t1" for number in numbers]
            _write_lines(folder / "qrels" / f"{name}.tsv", ["query-id\tcorpus-id\tscore", *rows])
        folder.rename(output)
    return {name: len(numbers) for name, numbers in splits.items()}


def _split(pairs: list[Pair]) -> dict[str, list[int]]:
    """Cut a shuffled order of files, since neighbouring functions resemble each other."""
    files = [os.fsencode(pair.place.rpartition(":")[0]) for pair in pairs]
    order = sorted(range(len(pairs)), key=lambda number: zlib.crc32(files[number]))
    size = round(len(pairs) * HELD_OUT_SHARE)
    splits = {"train": order[2 * size :], "dev": order[:size], "test": order[size : 2 * size]}
    return {name: sorted(numbers) for name, numbers in splits.items() if numbers}


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with open(path, "w", encoding="utf-8", newline="\n", opener=_open_private) as file:
        file.writelines(f"{line}\n" for line in lines)


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
