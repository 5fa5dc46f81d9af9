# mypy: no-warn-return-any
"""Texts to rows of unit vectors, in batches that release the GIL."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import cython
import numpy as np
from cython.cimports.cpython.list import PyList_GetItem
from cython.cimports.runtime.encoder.structs import MAX_WORDS, Text
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import WordTable, WordVectors
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.kernels.corpus_kernel import Corpus
from cython.cimports.runtime.kernels.growth_kernel import Records
from cython.cimports.runtime.kernels.vocabulary_kernel import Vocabulary
from cython.cimports.runtime.text.normaliser_kernel import Normaliser, ascii_letters, ascii_room

from formats.errors import InputError, brief
from runtime.kernels.buffers import Pointer
from runtime.kernels.threads import in_chunks

KEPT_WORDS = 20_000  # unpacked, for each thread: 8 MB with the `code` model
CHUNK = 800  # texts
READ_AHEAD = 2048  # words, before any is added up
FETCHED_BYTES = 512  # of the next text, while one is encoded
SHORT_TEXTS = 2000  # characters that take less time than handing the GIL over


class Scratch:
    """One thread's. It keeps the vectors of the words that it has met, and starts afresh when it has many."""

    def __init__(self, table: WordTable, normaliser: Normaliser) -> None:
        self.normaliser, self.vector = normaliser, TextVector(table)
        self.texts, self.letters = Records(cython.sizeof(Text)), Records(1)
        self._forget()

    def encode(self, texts: list[Any], start: int, stop: int, is_query: bool, rows: Any) -> int:
        self.texts.size, total, kept = 0, 0, []
        for number in range(start, stop):
            prefetch(PyList_GetItem(texts, min(number + 8, stop - 1)))
            string = texts[number]
            if not isinstance(string, str):
                raise InputError(f"text {number} is {brief(string)}; expected a string")
            text = cython.cast(cython.pointer[Text], self.texts.push(1))
            letters = ascii_letters(string) if type(string) is str else cython.NULL
            if letters:
                text.letters, text.length = letters, len(string)
            else:
                normalised = self.normaliser(string)
                text.letters, text.length, text.is_normalised = normalised, len(normalised), True
                kept.append(normalised)
            total += text.length
        first = cython.address(rows[start, 0])
        if total < SHORT_TEXTS:
            return self._write_all(is_query, first)
        with cython.nogil:
            return self._write_all(is_query, first)

    def _write_all(self, is_query: bool, rows: Pointer[float]) -> int:
        texts, self.corpus.count = cython.cast(cython.pointer[Text], self.texts.data), 0
        for number in range(self.texts.size):
            is_last = number + 1 == self.texts.size
            for line in range(0, 0 if is_last else min(texts[number + 1].length, FETCHED_BYTES), 64):
                prefetch(texts[number + 1].letters + line)
            self._read(texts + number)
            if is_last or self.corpus.starts[self.corpus.count] > READ_AHEAD:
                self._write_read(is_query, rows + (number + 1 - self.corpus.count) * self.vector.width)
        return 0

    def _read(self, text: Text) -> int:
        if text.is_normalised:
            return self.corpus.read(text.letters, text.length, MAX_WORDS)
        letters = cython.cast(cython.p_uchar, self.letters.room(ascii_room(text.length)))
        return self.corpus.read(
            letters, self.normaliser.write_ascii(text.letters, text.length, letters), MAX_WORDS
        )

    def _write_read(self, is_query: bool, rows: Pointer[float]) -> int:
        """Empty the corpus into rows. The words of the next text are fetched while one is added up."""
        self.words.catch_up(self.corpus.vocabulary)
        for slot in range(self.corpus.count):
            if slot + 1 < self.corpus.count:
                self.words.expect(self.corpus.at(slot + 1), self.corpus.length(slot + 1))
            self.vector.add_up(
                self.words, self.corpus.at(slot), self.corpus.length(slot), is_query, cython.NULL
            )
            self.vector.write_unit(rows + slot * self.vector.width)
        self.corpus.count = 0
        if self.words.size > KEPT_WORDS:
            with cython.gil:
                self._forget()
        return 0

    def _forget(self) -> int:
        self.words, self.corpus = WordVectors(self.vector.words.table), Corpus(Vocabulary())
        return 0


class Encoding:
    def __init__(self, table: WordTable, normaliser: Normaliser) -> None:
        self.table, self.normaliser, self.empty, self.dtype = table, normaliser, np.empty, np.dtype("f4")
        self.idle = []  # type: list[Scratch]

    def __call__(self, texts: Iterable[str], is_query: bool) -> Any:
        if type(texts) is not list and (isinstance(texts, (str, bytes)) or not hasattr(texts, "__iter__")):
            raise InputError(f"encode takes a list of texts; found {brief(texts)}. For one text, pass [text]")
        own = list(texts)  # which no other thread can empty while we read it
        rows = self.empty((len(own), self.table.width), self.dtype)
        if 0 < len(own) <= CHUNK:
            self.fill(own, is_query, rows, 0, len(own))
        else:
            in_chunks(partial(self.fill, own, is_query, rows), len(own), CHUNK)
        return rows

    def fill(self, texts: list[str], is_query: bool, rows: Any, start: int, stop: int) -> int:
        scratch = self.idle.pop() if self.idle else Scratch(self.table, self.normaliser)
        scratch.encode(texts, start, stop, is_query, rows)
        self.idle.append(scratch)
        return 0
