"""Keeps the functions and queries that the model is measured on out of its training pairs."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from formats.errors import InputError
from runtime.repo.passages import split
from trainer.data.mining import comments
from trainer.data.mining.pairs import Pair, fingerprint

_DECORATORS = re.compile(r"\A@.*?(?=\b(?:async )?def )", re.DOTALL)


class HeldOut:
    """Every document and query of the BEIR folders inside one folder."""

    def __init__(self, folder: Path) -> None:
        catalogs = sorted(folder.glob("*/corpus.jsonl"))
        if not catalogs:
            raise InputError(
                f"found no */corpus.jsonl in {folder}; name the folder that holds the evaluation sets"
            )
        texts = [form for catalog in catalogs for document in _texts(catalog) for form in _forms(document)]
        texts += [query for file in folder.glob("*/queries*.jsonl") for query in _texts(file)]
        self._keys = {_key(text) for text in texts}

    def __contains__(self, pair: Pair) -> bool:
        return _key(pair.code) in self._keys or _key(pair.query) in self._keys


def _texts(file: Path) -> list[str]:
    return [json.loads(line)["text"] for line in file.read_bytes().splitlines()]


def _forms(document: str) -> Iterator[str]:
    """A document, and its parts as mining would give them: a later release often keeps just one."""
    yield document
    if "def " in document:
        source = document.encode()
        for function in split("document.py", source).declarations:
            yield function.code(source).decode()
            yield comments.sentences(comments.without_markers(function.doc(source).decode()))[0]


def _key(text: str) -> str:
    return fingerprint(_DECORATORS.sub("", text)).rstrip(".?")
