# mypy: no-warn-return-any
"""Keeps a repository's engines small, and copies slots between them without reading or embedding again."""

from __future__ import annotations

import cython
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.encoder.signs_kernel import put_signs, sign_words
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.hints.documents_kernel import Documents
from cython.cimports.runtime.hints.keywords_kernel import KeywordEngine
from cython.cimports.runtime.hints.ranking_kernel import RankerEngine
from cython.cimports.runtime.kernels.corpus_kernel import Corpus
from cython.cimports.runtime.kernels.growth_kernel import reserved

from runtime.kernels.buffers import Pointer, aligned, untouched, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, MutableSequence, Sequence


def pack_passages(engine: RankerEngine) -> None:
    """Save and restore its words and postings packed. Only one thread at a time may then search it."""
    engine.documents.texts.is_packed = engine.documents.postings.is_packed = True


def pack_tokens(engine: KeywordEngine) -> None:
    engine.texts.is_packed = engine.postings.is_packed = True


def append_sets(engine: KeywordEngine, texts: Iterable[bytes], places: MutableSequence[int]) -> None:
    """As `append_tokens`, but each text keeps only the first mention of a token."""
    corpus, first = engine.texts, engine.texts.count
    corpus.append(texts)
    last_holder = untouched("i", corpus.vocabulary.size + 1, is_sparse=True)
    start = size = corpus.starts[first]
    for slot in range(first, corpus.count):
        for i in range(start, corpus.starts[slot + 1]):
            word = corpus.words[size] = corpus.words[i]
            size += last_holder[word] != slot + 1
            last_holder[word] = slot + 1
        start, corpus.starts[slot + 1] = corpus.starts[slot + 1], size
    engine.append_tokens((), places)


def copy_tokens(
    engine: KeywordEngine, source: KeywordEngine, slots: Sequence[int], places: MutableSequence[int]
) -> None:
    """Fill an empty engine with these slots of another. No word of the other slots comes along."""
    _copy_words(engine.texts, source.texts, slots, zeros("i", source.texts.vocabulary.size))
    engine.append_tokens((), places)


def copy_passages(
    engine: RankerEngine, source: RankerEngine, slots: Sequence[int], places: MutableSequence[int]
) -> None:
    """As `copy_tokens`. Both engines have the same model."""
    target, old, new_ids = engine.documents, source.documents, zeros("i", source.documents.words.size)
    _copy_words(target.texts, old.texts, slots, new_ids)
    _copy_words(target.names, old.names, slots, new_ids)
    _copy_words(target.declared, old.declared, slots, zeros("i", old.identifiers.size))
    target._link_declarers(0)
    target.fingerprints.push(target.words.size)
    for word in range(old.words.size):
        if new_ids[word]:
            target.fingerprint(new_ids[word] - 1)[0] = old.fingerprint(word)[0]
    target.starts_upper = reserved(target.starts_upper, len(slots))
    for slot in range(len(slots)):
        target.starts_upper[slot] = old.starts_upper[slots[slot]]
    if target.table is not None:
        _copy_vectors(target, old, slots)
    target.index_words(0, places)
    engine._admit(0)


def signs_of(codes: Sequence[int], count: int) -> memoryview:
    """The section of signs that goes with the codes of `count` vectors."""
    width = len(codes) // count
    signs = aligned("Q", sign_words(count, width))
    for slot in range(count if width else 0):
        put_signs(cython.address(signs[0]), slot, cython.address(codes[slot * width]), width)
    return memoryview(signs.base).cast("B")


def _copy_words(target: Corpus, old: Corpus, slots: Sequence[int], new_ids: Pointer[int]) -> int:
    """:param new_ids: for each old word that has been met, its new id plus one."""
    target.words = reserved(target.words, cython.cast(cython.Py_ssize_t, old.starts[old.count]))
    target.starts, size = reserved(target.starts, len(slots) + 1), 0
    for slot in range(len(slots)):
        words = old.at(slots[slot])
        for i in range(old.length(slots[slot])):
            if not new_ids[words[i]]:
                letters, length = old.vocabulary.letters_of(words[i]), old.vocabulary.length_of(words[i])
                new_ids[words[i]] = target.vocabulary.intern(letters, length) + 1
            target.words[size] = new_ids[words[i]] - 1
            size += 1
        target.starts[slot + 1] = size
    target.count = len(slots)
    return 0


def _copy_vectors(target: Documents, old: Documents, slots: Sequence[int]) -> int:
    vector, width = TextVector(target.table), old.vectors.width
    target.vectors.resize(len(slots))
    for slot in range(len(slots)):
        memcpy(
            vector.codes,
            cython.address(old.vectors.codes[cython.cast(cython.Py_ssize_t, slots[slot]) * width]),
            width,
        )
        vector.step = old.vectors.steps[slots[slot]]
        target.vectors.put(slot, vector)
    return 0
