"""A loaded n-gram model. One model may serve many threads."""

from __future__ import annotations

import math
from array import array
from copy import copy
from functools import cached_property, partial

from formats.errors import InputError, brief
from formats.fields import Fields
from formats.ngram import FACTOR_VALUES, ORDER, NgramBody, Trie
from formats.tensor import Tensor
from runtime.kernels.buffers import zeros
from runtime.model import Model
from runtime.ngram import stream
from runtime.ngram.completion import Completion, Queries
from runtime.ngram.reader_kernel import PIECE_BYTES, Reader
from runtime.ngram.table_kernel import Table, table_memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    import numpy as np
    from numpy.typing import NDArray

    from runtime.ngram.neural import Network

Text = str | bytes | bytearray | memoryview
MAX_COMPLETIONS = 1000


class NgramModel(Model):
    """Probabilities of bytes. Text is scored as UTF-8, and as if it followed a newline.

    With `adapt`, a method also learns from the bytes that it has read in that call, and then forgets them.
    """

    kind = "ngram"
    feature_version = 1

    def __init__(self, body: Fields) -> None:
        self._parts = parts = NgramBody.from_fields(body)
        # The order keeps the peak of memory low: the table comes last, and never whole beside the trie.
        self._queries = Queries(parts.log) if parts.log else None
        self._factors = {False: factor_values(parts.fixed), True: factor_values(parts.adaptive)}
        memory = table_memory(parts.trie)
        parts.trie = Trie(b"", b"")
        self._table = Table(memory)
        for adapt in self._factors:
            self._reader(adapt)  # checks the number of factors

    @cached_property
    def body(self) -> NgramBody:
        """What the file holds, for exporting it."""
        return self.with_trie(self._table.trie())

    @cached_property
    def network(self) -> Network | None:
        """The neural base, if there is one. It needs the `onnx` extra."""
        if not self._parts.neural:
            return None
        from runtime.ngram.neural import Network

        return Network(self._parts.neural)

    @property
    def completes(self) -> bool:
        """Whether it was trained on a query log, as `complete` and `log_probability` need."""
        return self._queries is not None

    def bits_per_byte(self, data: Text, adapt: bool = False) -> float:
        """The mean cost of a byte; 0 for no bytes."""
        text = _as_bytes(data)
        return self._read(text, adapt, None) / max(len(text), 1)

    def scores(self, data: Text, adapt: bool = False) -> array[float]:
        """Each byte's cost in bits, which depends on the bytes before it alone."""
        text = _as_bytes(data)
        bits: array[float] = zeros("f", len(text))
        self._read(text, adapt, bits)
        return bits

    def next_probabilities(self, context: Text, adapt: bool = False) -> NDArray[np.float64]:
        """The probability of each of the 256 bytes after `context`."""
        import numpy as np

        text = _as_bytes(context)
        reader = self._reader(adapt, len(text))
        reader.score(text if adapt else text[-ORDER:])
        base = self.network.next_probabilities(text) if self.network else 1 / 256
        base_share = reader.predict(0)
        return np.frombuffer(reader.probabilities) + base_share * base

    def rescore(self, data: Text) -> array[float]:
        """How odd each byte is, in bits, given the counts of all the rest of the text, later bytes included.

        High values point at typos and other one-offs. Their sum is not the length of any code.
        """
        text = _as_bytes(data)
        oddness: array[float] = zeros("f", len(text))
        reader, bases, done = self._reader(True, len(text)), self._bases(text), 0
        while done < len(text):
            done += reader.rescore(_rest(text, done), _rest(oddness, done), _rest(bases, done))
        return oddness

    def compress(self, data: Text) -> bytes:
        """An arithmetic code of the adapting probabilities, which this model decodes on any machine."""
        return stream.compress(self._exact_readers(), self.digest, _as_bytes(data))

    def decompress(
        self, compressed: bytes | bytearray | memoryview, *, max_bytes: int = stream.MAX_TEXT_BYTES
    ) -> bytes:
        """:param max_bytes: refuse a longer text before decoding any of it."""
        return stream.decompress(self._exact_readers(), self.digest, _as_bytes(compressed), max_bytes)

    def complete(self, prefix: str, limit: int = 10) -> list[Completion]:
        """The likeliest whole queries that start with `prefix`, whatever its case and spacing. Best first."""
        queries = self._queries_for(prefix)
        _as_bytes(prefix)
        if type(limit) is not int or not 0 <= limit <= MAX_COMPLETIONS:
            raise InputError(f"limit is {brief(limit)}; expected a whole number from 0 to {MAX_COMPLETIONS}")
        return queries.complete(self._reader(False), prefix, limit) if limit else []

    def log_probability(self, query: str) -> float:
        """The natural logarithm of the chance that a search is this query, whatever its case and spacing."""
        return self._queries_for(query).log_probability(self._reader(False), query)

    def with_trie(self, trie: Trie) -> NgramBody:
        """This model's body, with other counts."""
        body = copy(self._parts)
        body.trie = trie
        return body

    def to_map(self) -> dict[str, object]:
        return self.body.to_map()

    def describe(self) -> dict[str, object]:
        facts: dict[str, object] = {"order": ORDER, "n-grams": self._table.size - 1}
        if self._parts.log:
            facts["queries"] = self._parts.log.counts.shape[0]
        if self._parts.neural:
            facts["base"] = "transformer"
        return facts

    def _reader(self, adapt: bool, length: int = 0) -> Reader:
        return Reader(self._table, self._factors[bool(adapt)], bool(adapt), length)

    def _read(self, text: bytes, adapt: bool, bits: array[float] | None) -> float:
        reader, bases = self._reader(adapt, len(text)), self._bases(text)
        return math.fsum(
            reader.score(text[start : start + PIECE_BYTES], _rest(bits, start), _rest(bases, start))
            for start in range(0, len(text), PIECE_BYTES)
        )

    def _bases(self, text: bytes) -> NDArray[np.float32] | None:
        return self.network.probabilities_of(text) if self.network else None

    def _exact_readers(self) -> Callable[[int], Reader]:
        if self._parts.neural:
            raise InputError(
                "this model has a neural base, whose arithmetic differs between machines, so a stream "
                "might not decode; to compress, train one without --neural"
            )
        return partial(self._reader, True)

    def _queries_for(self, query: object) -> Queries:
        if self._queries is None:
            raise InputError(
                f"{self.source or 'this model'} was trained on plain text; whole queries need a model "
                "from a query log. Train one with `riido-train ngram --log`"
            )
        if not isinstance(query, str):
            raise InputError(f"a query is {brief(query)}; expected a str")
        return self._queries


def factor_values(codes: Tensor) -> array[float]:
    return array("f", [FACTOR_VALUES[code] for code in codes.data])


def _rest(buffer: Any, start: int) -> memoryview | None:
    return None if buffer is None else memoryview(buffer)[start:]


def _as_bytes(data: object) -> bytes:
    if isinstance(data, bytes | bytearray | memoryview):
        return bytes(data)
    if not isinstance(data, str):
        raise InputError(f"the text is {brief(data)}; expected str or bytes")
    try:
        return data.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"the text has a lone surrogate at {error.start}; expected valid Unicode") from None
