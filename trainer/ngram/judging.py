"""An n-gram model, and its control, measured on texts."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from formats.errors import InputError
from formats.ngram import Trie
from runtime.ngram.model import NgramModel, factor_values
from runtime.ngram.reader_kernel import Reader
from runtime.ngram.table_kernel import Table, table_memory
from trainer.job.task import Scores
from trainer.ngram.fitting import constant_factors

CONTROL_CONCENTRATION = 5.0
ROW_BYTES = 1000
ROWS_PER_GROUP = 8


def digests(paths: Sequence[Path], texts: Sequence[bytes]) -> dict[str, str]:
    return {str(path): hashlib.sha256(text).hexdigest() for path, text in zip(paths, texts, strict=True)}


def judge(model: NgramModel, texts: Sequence[bytes]) -> Scores:
    text = b"".join(texts)
    return _scores(texts, bits_per_byte=model.scores(text), adapting=model.scores(text, adapt=True))


def controls(trie: Trie, texts: Sequence[bytes]) -> dict[str, Scores]:
    """The same counts, mixed with one concentration at every order."""
    text = b"".join(texts)
    bits = np.zeros(len(text), np.float32)
    Reader(
        Table(table_memory(trie)), factor_values(constant_factors(False, CONTROL_CONCENTRATION)), False
    ).score(text, bits)
    return {f"concentration {CONTROL_CONCENTRATION:g}": _scores(texts, bits_per_byte=bits)}


def _scores(texts: Sequence[bytes], **costs: Iterable[float]) -> Scores:
    """A row is an equal stretch of the joined texts, and neighbours within a text are grouped."""
    ends = np.cumsum([len(text) for text in texts])
    if not ends[-1]:
        raise InputError("the test text is empty; expected some bytes to score")
    starts = np.linspace(0, ends[-1], max(ends[-1] // ROW_BYTES, 1), endpoint=False).astype(int)
    rows = {
        metric: np.add.reduceat(np.asarray(bits, float), starts) * len(starts) / ends[-1]
        for metric, bits in costs.items()
    }
    owners = np.searchsorted(ends, starts, side="right").tolist()
    return Scores(rows, [(owner, row // ROWS_PER_GROUP) for row, owner in enumerate(owners)])
