# mypy: no-warn-return-any
# build: wide
"""The vectors of a catalog's items, and the search for those nearest to a query."""

from __future__ import annotations

import cython
from cython.cimports.libc.limits import INT_MAX
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy
from cython.cimports.runtime.encoder.structs import GROUP
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.kernels.bits import count_ones, prefetch
from cython.cimports.runtime.kernels.growth_kernel import reserved
from cython.cimports.runtime.kernels.shortlist_kernel import kth_largest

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
    """A row of int8 codes for each slot, and its sign bits for a quick first pass.

    The signs of GROUP slots lie side by side, 64 columns at a time, as vector instructions want them.

    `resize` (with the GIL), then `put` each new slot. Searches may run at once, but not beside those two.
    """

    def __init__(self, width: int) -> None:
        self.width, self.size, self.sign_words = width, 0, (width + 63) // 64
        self.codes, self.steps, self.signs = zeros("b"), zeros("f"), zeros("Q")

    def sections(self) -> dict[str, object]:
        return {
            "vectors.codes": memoryview(self.codes)[: self.size * self.width],
            "vectors.steps": memoryview(self.steps)[: self.size],
            "vectors.signs": memoryview(self.signs)[: self._sign_room(self.size)],
        }

    def restore(self, saved: Sections, size: int) -> None:
        """Adopt the saved vectors of `size` slots, without copying them."""
        self.codes = saved.take("vectors.codes", "b", size * self.width)
        self.signs = saved.take("vectors.signs", "Q", self._sign_room(size))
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
        self.signs, self.size = reserved(self.signs, self._sign_room(size)), size
        return 0

    def put(self, slot: int, vector: TextVector) -> None:
        memcpy(cython.address(self.codes[slot * self.width]), vector.codes, self.width)
        self.steps[slot] = vector.step
        bits = [0] * 16
        _pack_signs(vector.codes, self.width, bits)
        for word in range(self.sign_words):
            self.signs[(slot // GROUP * self.sign_words + word) * GROUP + slot % GROUP] = bits[word]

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
        query.shortlist.begin(self.size)
        self._scan(query, query.shortlist.keys)
        query.shortlist.select(limit, allowed)
        listed, keys = query.shortlist.slots, query.shortlist.keys
        for index in range(query.shortlist.size):
            keys[index] = keys[listed[index]]
        found = _cut(listed, keys, query.shortlist.size, limit, places)
        for index in range(found):
            slots[index] = listed[index]
            self.expect(listed[index])
        for index in range(found):
            cosines[index] = self.cosine(slots[index], query)
        return found

    def _scan(self, query: TextVector, keys: Ints) -> None:
        """Give each slot a key that falls with the number of strong columns where its sign differs."""
        wanted, strong = [0] * 16, [0] * 16
        _query_bits(query, wanted, strong)
        signs, words, best = cython.address(self.signs[0]), self.sign_words, self.width + 1
        for group in range((self.size + GROUP - 1) // GROUP):
            differing = [0] * 32
            for word in range(words):
                for lane in range(GROUP):
                    differing[lane] += count_ones((signs[lane] ^ wanted[word]) & strong[word])
                signs += GROUP
            for lane in range(GROUP):
                (keys + group * GROUP)[lane] = best - differing[lane]

    def _sign_room(self, size: int) -> int:
        return (size + GROUP - 1) // GROUP * GROUP * self.sign_words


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


def _cut(slots: Ints, keys: Ints, count: int, limit: int, places: Ints) -> int:
    """Keep the `limit` largest keys, and as many ties as there is room for, earliest places first."""
    bound, room, kept = kth_largest(keys, count, limit, 0), limit + limit // 2, 0
    if count <= limit:
        return count
    for index in range(count):
        place = places[slots[index]] if places else slots[index]
        slots[kept], is_kept = slots[index], keys[index] >= bound
        keys[kept] = INT_MAX if keys[index] > bound else INT_MAX - 1 - place
        kept += is_kept
    bound, count, kept = kth_largest(keys, kept, room, 0), kept, 0
    for index in range(count):
        slots[kept] = slots[index]
        kept += keys[index] >= bound
    return min(kept, room)
