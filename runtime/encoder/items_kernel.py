# build: wide
"""The vectors of a catalog's items, and the search for those nearest to a query."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.kernels.bits import count_ones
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
TOP_BITS, GATHERER = 0x8080808080808080, 0x0002040810204081


class ItemVectors:
    """A row of int8 codes for each slot, and its sign bits, in blocks of 256, for a quick first pass.

    `resize` (with the GIL), then `put` each new slot. Searches may run at once, but not beside those two.
    """

    def __init__(self, width: int) -> None:
        self.width, self.size, self.sign_words = width, 0, (width + 255) // 256 * 4
        self.codes, self.steps, self.signs = zeros("b"), zeros("f"), zeros("Q")

    def sections(self) -> dict[str, object]:
        return {
            "vectors.codes": memoryview(self.codes)[: self.size * self.width],
            "vectors.steps": memoryview(self.steps)[: self.size],
            "vectors.signs": memoryview(self.signs)[: self.size * self.sign_words],
        }

    def restore(self, saved: Sections, size: int) -> None:
        """Adopt the saved vectors of `size` slots, without copying them."""
        self.codes = saved.take("vectors.codes", "b", size * self.width)
        self.signs = saved.take("vectors.signs", "Q", size * self.sign_words)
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
        self.signs, self.size = reserved(self.signs, size * self.sign_words), size
        return 0

    def put(self, slot: int, vector: TextVector) -> None:
        memcpy(cython.address(self.codes[slot * self.width]), vector.codes, self.width)
        self.steps[slot] = vector.step
        _pack_signs(vector.codes, self.width, cython.address(self.signs[slot * self.sign_words]))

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
        if limit <= 0 or query.step == 0:
            return 0
        found = self._scan(query, allowed, places, limit, slots, cosines)
        for index in range(found):
            cosines[index] = self.cosine(slots[index], query)
        return found

    def _scan(
        self, query: TextVector, allowed: Ints, places: Ints, limit: int, slots: Ints, distances: Floats
    ) -> int:
        wanted, strong, histogram, batch = [0] * 16, [0] * 16, [0] * 1025, [0] * 256
        _query_bits(query, wanted, strong)
        # Fewer than `limit` of the slots seen so far are closer than `bound`; `closer` counts them.
        bound, room, closer, found = self.width + 1, limit + limit // 2, 0, 0
        for first in range(0, self.size, 256):
            count = min(256, self.size - first)
            signs = cython.address(self.signs[first * self.sign_words])
            _measure(signs, self.sign_words, count, wanted, strong, batch)
            for offset in range(count):
                distance = batch[offset]
                if distance > bound or (allowed and not allowed[first + offset]):
                    continue
                if found == 2 * limit:
                    found = _keep(slots, distances, found, bound, room, places)
                slots[found], distances[found] = first + offset, distance
                found += 1
                histogram[distance] += 1
                closer += distance < bound
                while closer >= limit:
                    bound -= 1
                    closer -= histogram[bound]
        return _keep(slots, distances, found, bound, room, places)


def _query_bits(query: TextVector, wanted: Ints, strong: Ints) -> None:
    """The query's signs, and which of its columns are large enough for their signs to matter."""
    margins = [0] * 1024
    weak = cython.cast(cython.int, WEAK_COLUMN / (query.step * sqrtf(query.width)))
    for column in range(query.width):
        margins[column] = weak - max(query.codes[column], -query.codes[column])
    _pack_signs(query.codes, query.width, wanted)
    _pack_signs(margins, query.width, strong)


def _pack_signs(codes: Ints, width: int, bits: Ints) -> None:
    """One bit for each negative code. The product gathers the top bits of eight bytes in its last byte."""
    eight = 0
    for index in range(width // 8):
        memcpy(cython.address(eight), cython.address(codes[8 * index]), 8)
        cython.cast(cython.p_uchar, bits)[index] = (eight & TOP_BITS) * GATHERER >> 56


def _measure(signs: Ints, stride: int, count: int, wanted: Ints, strong: Ints, distances: Ints) -> None:
    """Count the strong columns where each row's sign differs: a block at a time, which fits the registers."""
    memset(distances, 0, count * cython.sizeof(cython.int))
    for block in range(0, stride, 4):
        for row in range(count):
            differing = 0
            for word in range(block, block + 4):
                differing += count_ones((signs[row * stride + word] ^ wanted[word]) & strong[word])
            distances[row] += differing


def _keep(slots: Ints, distances: Floats, found: int, bound: int, room: int, places: Ints) -> int:
    """Keep the entries closer than `bound`, and as many at it as there is room for, earliest places first."""
    first, last, kept = 0, 0x7FFFFFFF, 0
    if _count(slots, distances, found, bound, last, places) > room:
        while first < last:
            middle = first + (last - first) // 2
            if _count(slots, distances, found, bound, middle, places) >= room:
                last = middle
            else:
                first = middle + 1
    for index in range(found):
        slots[kept], distances[kept] = slots[index], distances[index]
        kept += _count(slots + index, distances + index, 1, bound, last, places)
    return min(kept, room)


def _count(slots: Ints, distances: Floats, found: int, bound: int, last: int, places: Ints) -> int:
    """The entries that are closer than `bound`, or at it with a place up to `last`."""
    count = 0
    for index in range(found):
        place = places[slots[index]] if places else slots[index]
        count += distances[index] < bound + (place <= last)
    return count
