# mypy: no-warn-return-any
# build: wide
"""The vectors of a catalog's items, and the search for those nearest to a query."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.encoder.signs_kernel import put_signs, sign_words
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.kernels.growth_kernel import reserved

from formats.errors import FormatError
from runtime.kernels.buffers import Pointer, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from formats.saved_index import Sections

    Ints = Pointer[int]
    Floats = Pointer[float]

# A query column smaller than this share of the root mean square has no say in the scan.
WEAK_COLUMN = 0.6


class ItemVectors:
    """A row of int8 codes for each slot, and its sign bits for a quick first pass.

    `resize` (with the GIL), then `put` each new slot. Searches may run at once, but not beside those two.
    """

    def __init__(self, width: int) -> None:
        self.width, self.size = width, 0
        self.codes, self.steps, self.signs = zeros("b"), zeros("f"), zeros("Q")

    def sections(self) -> dict[str, object]:
        return {
            "vectors.codes": memoryview(self.codes)[: self.size * self.width],
            "vectors.steps": memoryview(self.steps)[: self.size],
            "vectors.signs": memoryview(self.signs)[: sign_words(self.size, self.width)],
        }

    def restore(self, saved: Sections, size: int) -> None:
        """Adopt the saved vectors of `size` slots, without copying them."""
        self.codes = saved.take("vectors.codes", "b", size * self.width)
        self.signs = saved.take("vectors.signs", "Q", sign_words(size, self.width))
        self.steps, self.size = saved.take("vectors.steps", "f", size), size
        for slot in range(self.size):
            if not 0 <= self.steps[slot] <= 1:
                raise FormatError("section 'vectors.steps' holds a step outside 0 to 1")

    def search(
        self, query: TextVector, limit: int, allowed: Sequence[int], places: Sequence[int]
    ) -> list[tuple[int, float]]:
        """`nearest`, as slots with their cosines."""
        slots, cosines = zeros("i", 2 * limit + 1), zeros("f", 2 * limit + 1)
        mask, order = cython.address(allowed[0]), cython.address(places[0])
        found = self.nearest(query, mask, order, limit, cython.address(slots[0]), cython.address(cosines[0]))
        return [(slots[index], cosines[index]) for index in range(found)]

    def resize(self, size: int) -> int:
        self.codes, self.steps = reserved(self.codes, size * self.width), reserved(self.steps, size)
        self.signs, self.size = reserved(self.signs, sign_words(size, self.width)), size
        return 0

    def put(self, slot: int, vector: TextVector) -> None:
        memcpy(cython.address(self.codes[slot * self.width]), vector.codes, self.width)
        self.steps[slot] = vector.step
        put_signs(cython.address(self.signs[0]), slot, vector.codes, self.width)

    def expect(self, slot: int) -> None:
        """Fetch a row that `cosine` will read."""
        for line in range(0, self.width, 64):
            prefetch(cython.address(self.codes[slot * self.width + line]))

    def cosine(self, slot: int, query: TextVector) -> float:
        codes, product = cython.address(self.codes[slot * self.width]), 0
        for column in range(self.width):
            product += codes[column] * query.wide_codes[column]
        return product * self.steps[slot] * query.step

    def nearest(
        self, query: TextVector, allowed: Ints, places: Ints, limit: int, slots: Ints, cosines: Floats
    ) -> int:
        """Write the `limit` slots whose signs best agree with the query's, in slot order, with their cosines.

        Slots that tie with the last come too, up to half as many again, by their `places` (NULL: their
        numbers). Both outputs need room for twice `limit`. `allowed` has a byte a slot, or is NULL for all.
        """
        if limit <= 0 or query.step == 0 or self.size == 0:
            return 0
        weak = cython.cast(cython.int, WEAK_COLUMN / (query.step * sqrtf(query.width)))
        query.scan.aim(query.codes, self.width, weak)
        query.scan.count(cython.address(self.signs[0]), self.size)
        found = query.scan.select(allowed, places, limit, slots)
        for index in range(found):
            self.expect(slots[index])
        for index in range(found):
            cosines[index] = self.cosine(slots[index], query)
        return found
