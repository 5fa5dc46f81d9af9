"""The training text of the bundled label models, from permissively licensed packages."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from formats.errors import InputError
from runtime.text import normalise
from trainer.data.beir import BeirFolder
from trainer.recipes.code_sources import licences, packages, read_pairs
from trainer.recipes.label_sources.readers import MANUALS, READERS, Entry, jargon

PINS = Path(__file__).with_name("pins.toml")
MAX_FILE_BYTES = 30_000_000
MAX_WORDS = 24


def gather(evaluation_sets: Path, cache: Path) -> list[Entry]:
    """Every source's distinct entries, normalised, less what the BEIR folders in `evaluation_sets` judge."""
    judged = _judged_pairs(evaluation_sets)
    phrases = {query for query, _ in judged if query.count(" ") > 1}
    entries: dict[Entry, None] = {}
    for package, archive in packages.fetch(packages.pinned(PINS), cache).items():
        for entry in _read(package, archive):
            label, context = _plain(entry.label), _plain(entry.context)
            keywords = tuple(
                keyword
                for keyword in dict.fromkeys(map(_plain, entry.keywords))
                if keyword not in ("", label) and keyword not in phrases and (keyword, label) not in judged
            )
            if label and label not in phrases and max(label.count(" "), context.count(" ")) < MAX_WORDS:
                entries[Entry(entry.topic, label, context, keywords)] = None
    return list(entries)


def code_jargon(code_pairs: Path) -> list[Entry]:
    """The words in each package's doc comments, from the folder that the code model's sources fill."""
    comments = defaultdict(list)
    for pair in read_pairs(code_pairs):
        comments[pair.package].append(pair.doc)
    return [entry for texts in comments.values() for entry in jargon(" ".join(texts))]


def _read(package: packages.Package, archive: Path) -> Iterator[Entry]:
    pattern, reader = READERS.get(package.name, MANUALS)
    licence = ""
    wanted = re.compile(pattern + "$").search
    files = packages.read_files(
        archive, lambda path: wanted(path) or licences.is_metadata(path), MAX_FILE_BYTES
    )
    for path, content in files:
        if licences.is_metadata(path):
            licence = licences.declared(path, content)
        else:
            yield from reader(content)
    if not licences.is_permissive(licence):
        raise InputError(f"{package} declares {licence!r}, not a permissive licence; remove its pin")


def _judged_pairs(evaluation_sets: Path) -> set[tuple[str, str]]:
    """Each query beside its answer, and a no-match query beside nothing."""
    folders = [BeirFolder(corpus.parent) for corpus in sorted(evaluation_sets.glob("*/corpus.jsonl"))]
    if not folders:
        raise InputError(f"found no */corpus.jsonl in {evaluation_sets}; name the folder of evaluation sets")
    return {
        (_plain(query.text), _plain(label))
        for folder in folders
        for split in ("dev", "test")
        for query in folder.queries(split)
        for label in [folder.documents[answer].title for answer in query.relevant] or [""]
    }


def _plain(text: str) -> str:
    return normalise(text).decode()
