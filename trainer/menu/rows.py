"""Some words of a model in floats, and the same model with their rows replaced."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from formats.encoder import UNIT_WEIGHT
from formats.tensor import Tensor
from runtime.encoder.model import Encoder
from runtime.text.hashing_kernel import word_sketch
from trainer.encoder.bags import Ints, hashes_of
from trainer.encoder.learner import spelling_matrix
from trainer.encoder.packing import MAX_BYTE, quantise
from trainer.encoder.student import Floats, Precision, row_norms, unit_rows
from trainer.job.task import Body

# A row that moves less than this share of its length keeps its bytes.
LEAST_MOVE = 0.05


class WordRows:
    """:ivar meanings: each word's row or, for an unknown word, what its letters make it mean.
    :ivar length: that of a usual row, which is the unit of a move.
    :ivar is_stored: whether a word has a row, or is to get one.
    """

    def __init__(self, encoder: Encoder, words: Sequence[bytes], room: int) -> None:
        self._schema = schema = encoder.schema
        self._known, self._hashes = schema.hashes.to_array(), hashes_of(words)
        self.is_stored = np.isin(self._hashes, self._known)
        self._is_new = ~self.is_stored
        self._rows = np.searchsorted(self._known, self._hashes[self.is_stored])
        self.precision: Precision = "ternary" if schema.words.dtype == "ternary" else "int8"

        grams = schema.grams.to_array() * schema.gram_scales.to_array()[:, None].astype(np.float32)
        self.meanings = unit_rows(spelling_matrix(list(words), len(grams)) @ grams) * schema.gram_norm
        codes = _bytes_by_row(schema.words)[self._rows]
        stored = Tensor(self.precision, (len(codes), schema.meaning_width), codes.tobytes()).to_array()
        scales = schema.word_scales.to_array()[self._rows, None] * np.float32(schema.word_step)
        self.meanings[self.is_stored] = stored * scales
        self._forms, self._bases = self._other_forms()
        self.length = max(float(np.median(row_norms(self.meanings))), 1.0)
        sketches = np.frombuffer(b"".join(word_sketch(word, schema.sketch_width) for word in words), np.int8)
        sketches = sketches.reshape(len(words), schema.sketch_width)
        self.sketches = unit_rows(sketches.astype(np.float32)) / np.float32(schema.meaning_gain)

        tables = [schema.hashes, *(table for table, _ in self._tables().values())]
        self._room = room // sum(_bytes_by_row(table).shape[1] for table in tables)

    def mixing(self, bags: Any, documents: int) -> Any:
        """The weight of each word in each text, of which the first are documents and the rest queries."""
        schema, weights = self._schema, np.ones((2, len(self._hashes)), np.float32)
        weights[:, self._is_new] = [[schema.unknown_document_weight], [schema.unknown_query_weight]]
        for side, stored in zip(weights, (schema.document_weights, schema.query_weights), strict=True):
            if stored.data:
                side[~self._is_new] = stored.to_array()[self._rows] / UNIT_WEIGHT
        is_query = np.arange(bags.nnz) >= bags.indptr[documents]
        shares = bags.data * weights[is_query.astype(int), bags.indices]
        return csr_array((shares, bags.indices, bags.indptr), bags.shape)

    def admit(self, needs: Floats) -> None:
        """Give rows to the unknown words that need one most, as far as the budget allows."""
        order = np.argsort(-needs, kind="stable")
        wanted = order[(needs[order] > 0) & ~self.is_stored[order]][: self._room]
        self.is_stored[wanted] = True
        self._room -= len(wanted)

    def moved(self, moves: Floats) -> Floats:
        return self.meanings + moves * np.float32(self.length)

    def body(self, moves: Floats) -> Body:
        """All of the model, with the moved and the admitted rows in their places."""
        changed = self.is_stored & (self._is_new | (row_norms(moves)[:, 0] > LEAST_MOVE))
        follows = changed[self._bases]
        moving = np.append(self._hashes[changed], self._forms[follows])
        hashes = np.union1d(self._known, moving)
        old, new = (np.searchsorted(hashes, each) for each in (self._known, moving))
        sources = np.append(np.flatnonzero(changed), self._bases[follows])
        codes, scales = quantise(self.moved(moves)[sources], self.precision)
        steps = scales / self._schema.word_step
        # A row that is longer than a scale can say gets the rest as weight, which comes to nearly the same.
        excess = np.maximum(steps / MAX_BYTE, 1)
        body: Body = self._schema.to_map() | {"hashes": Tensor.from_array("uint32", hashes).to_map()}
        for path, (table, filler) in self._tables().items():
            content = _spread(table, old, len(hashes), filler)
            if path == ("words",):
                content[new] = _bytes_by_row(Tensor.from_array(self.precision, codes), content.shape[1])
            elif path == ("word_scales",):
                content[new] = np.rint(steps).clip(1, MAX_BYTE)
            elif path[0].endswith("_weights"):
                content[new] = np.rint(content[new] * excess).clip(max=MAX_BYTE)
            grown = Tensor(table.dtype, (len(hashes), *table.shape[1:]), content.tobytes())
            (body[path[0]] if len(path) > 1 else body)[path[-1]] = grown.to_map()
        return body

    def _other_forms(self) -> tuple[Ints, Ints]:
        """The other words that repeat the row of one of these, as `seats` does `seat`'s, and which one."""
        rows = _bytes_by_row(self._schema.words)
        ours = zip(self._rows, np.flatnonzero(self.is_stored), strict=True)
        bases = {rows[row].tobytes(): word for row, word in ours if rows[row].any()}
        near = np.flatnonzero(np.isin(_first_bytes(rows), _first_bytes(rows[self._rows])))
        forms = [row for row in np.setdiff1d(near, self._rows) if rows[row].tobytes() in bases]
        return self._known[forms], np.array([bases[rows[row].tobytes()] for row in forms], int)

    def _tables(self) -> dict[tuple[str, ...], tuple[Tensor, float]]:
        """Those with a row for each word, by their place in a body, and the byte that a new word gets."""
        schema = self._schema
        tables: dict[tuple[str, ...], tuple[Tensor, float]] = {
            ("words",): (schema.words, 0),
            ("word_scales",): (schema.word_scales, 0),
        }
        for side in ("document", "query"):
            if (weights := getattr(schema, f"{side}_weights")).data:
                tables[f"{side}_weights",] = weights, getattr(schema, f"unknown_{side}_weight") * UNIT_WEIGHT
        if schema.polarity:
            tables["polarity", "rows"] = schema.polarity.rows, 0
            tables["polarity", "scales"] = schema.polarity.scales, 0
        return tables


def _bytes_by_row(table: Tensor, width: int = 0) -> Ints:
    return np.frombuffer(table.data, np.uint8).reshape(-1, width or len(table.data) // table.shape[0])


def _first_bytes(rows: Ints) -> Ints:
    return np.asarray(rows[:, :4] @ 256 ** np.arange(4)[: rows.shape[1]])


def _spread(table: Tensor, places: Ints, size: int, filler: float) -> Ints:
    rows = _bytes_by_row(table)
    content = np.full((size, rows.shape[1]), min(round(filler), MAX_BYTE), np.uint8)
    content[places] = rows
    return content
