# mypy: no-warn-return-any
"""Rows of `features.FUNCTION_FEATURES` for the passages of a file."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import log
from cython.cimports.runtime.hints.retrieval_kernel import Retrieval
from cython.cimports.runtime.repo.files_kernel import FileMeasurer
from cython.cimports.runtime.repo.structs import FUNCTION, SUMMARIES, TYPE

from runtime.hints.ranker import FEATURES
from runtime.kernels.buffers import Pointer, zeros
from runtime.repo.features import FUNCTION_CLUES, FUNCTION_FEATURES, MATCH_FEATURES

WIDTH, CLUES, _column = len(FUNCTION_FEATURES), len(FUNCTION_CLUES), FUNCTION_FEATURES.index
FILE, FILE_PASSAGES, IS_BEST, OPENS_FILE = map(_column, ["file", "file_passages", "is_best", "opens_file"])
OWNER_IN_SUBJECT, OWNER_IN_TEXT = map(_column, ["owner_in_subject", "owner_in_text"])
IS_FUNCTION, IS_TYPE, IS_LATER_PART = map(_column, ["is_function", "is_type", "is_later_part"])
LINES, SHARE_OF_LONGEST = map(_column, ["lines", "share_of_longest"])
RELATIVE_BM25, RELATIVE_WHOLE_BM25 = map(_column, ["relative_bm25", "relative_whole_bm25"])
SUBJECT, WHOLE = map(_column, ["subject.bm25", "whole.bm25"])
MATCHED = bytes(map(FEATURES.index, MATCH_FEATURES))


def measure_functions(
    files: FileMeasurer,
    file: int,
    file_score: float,
    best: int,
    clues: dict[int, list[float]],
    owners: dict[int, bool],
) -> tuple[list[int], memoryview[float]]:
    """The slots of the passages that show evidence for the query, and their rows.

    :param best: a slot that counts whatever it shows.
    :param clues: the values of FUNCTION_CLUES, by slot.
    :param owners: the hashes of the query's names, and whether each is in its subject.
    """
    layout, whole, subject = files.layout, files.whole, files.subject
    first, stop = layout.starts[file] + SUMMARIES, layout.starts[file + 1]
    slots, longest, best_subject, best_whole = [], 1, 1e-9, 1e-9
    for slot in range(first, stop):
        longest = max(longest, layout.span(slot).lines * (layout.span(slot).role == FUNCTION))
        best_subject = max(best_subject, subject.query.bm25.scores[slot])
        best_whole = max(best_whole, whole.query.bm25.scores[slot])
        if slot == best or _shows_evidence(whole, slot) or slot in clues:
            slots.append(slot)
    rows = zeros("f", len(slots) * WIDTH)
    for number in range(len(slots)):
        slot, row = slots[number], cython.address(rows[number * WIDTH])
        span, found = layout.span(slot), clues.get(slot)
        for column in range(0 if found is None else CLUES):
            row[column] = found[column]  # type: ignore[index]
        row[FILE], row[FILE_PASSAGES] = file_score, log(stop - first)
        row[IS_BEST], row[OPENS_FILE] = slot == best, slot == first
        if span.owner in owners:
            row[OWNER_IN_SUBJECT], row[OWNER_IN_TEXT] = owners[span.owner], 1
        row[IS_FUNCTION], row[IS_TYPE], row[IS_LATER_PART] = (
            span.role == FUNCTION,
            span.role == TYPE,
            span.offset > 0,
        )
        row[LINES] = log(span.lines) / 4
        row[SHARE_OF_LONGEST] = (span.role == FUNCTION) * span.lines * 1.0 / longest
        row[RELATIVE_BM25] = subject.query.bm25.scores[slot] / best_subject
        row[RELATIVE_WHOLE_BM25] = whole.query.bm25.scores[slot] / best_whole
        _match(subject, slot, row + SUBJECT)
        if whole is not subject:
            _match(whole, slot, row + WHOLE)
    return slots, memoryview(rows.base)


def _match(retrieval: Retrieval, slot: int, row: Pointer[float]) -> None:
    retrieval.features.match(slot)
    for column in range(len(MATCHED)):
        row[column] = retrieval.features.values[MATCHED[column]]


def _shows_evidence(whole: Retrieval, slot: int) -> bool:
    if whole.query.bm25.scores[slot]:
        return True
    return (
        whole.query.vector is not None
        and whole.documents.vectors.cosine(slot, whole.query.vector) >= whole.floor
    )
