# build: wide
"""The vectors of a catalog's items, and the search for those nearest to a query."""

from __future__ import annotations

import cython
from cython.cimports.libc.math import sqrtf
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.runtime.encoder.text_kernel import TextVector
from cython.cimports.runtime.encoder.words_kernel import dot
from cython.cimports.runtime.kernels.bits import count_ones

from formats.errors import FormatError
from runtime.kernels.buffers import grown, zeros

TYPE_CHECKING = False
if TYPE_CHECKING:
    from formats.saved_index import Sections

# A query column smaller than this share of the root mean square has no say in the scan.
WEAK_COLUMN = cython.declare(cython.float, 0.6)


@cython.final
@cython.cclass
class ItemVectors:
    """A row of int8 codes for each slot, and its sign bits, in blocks of 256, for a quick first pass.

    `resize` (with the GIL), then `put` each new slot. Searches may run at once, but not beside those two.
    """

    def __init__(self, width: int) -> None:
        self.width = width
        self.size = 0
        self.sign_words = (width + 255) // 256 * 4
        self.codes = zeros("b", width)
        self.steps = zeros("f", 1)
        self.signs = zeros("Q", self.sign_words)

    def __len__(self) -> int:
        return self.size

    def append(self, vector: TextVector) -> None:
        self._check(vector)
        self.resize(self.size + 1)
        self.put(self.size - 1, vector)

    def score(self, slot: int, query: TextVector) -> float:
        self._check(query)
        if not 0 <= slot < self.size:
            raise IndexError("no such slot")
        return self.cosine(slot, query)

    def search(
        self,
        query: TextVector,
        limit: int,
        allowed: cython.const[cython.uchar][::1] = None,
        places: cython.const[cython.int][::1] = None,
    ) -> list[tuple[int, float]]:
        """`nearest`, as slots with their cosines."""
        self._check(query)
        short_mask = allowed is not None and len(allowed) < self.size
        if limit < 0 or short_mask or (places is not None and len(places) < self.size):
            raise IndexError("a negative limit, or a mask or places that do not cover every slot")
        slots: cython.int[::1] = zeros("i", 2 * limit + 1)
        cosines: cython.float[::1] = zeros("f", 2 * limit + 1)
        mask: cython.p_const_uchar = cython.NULL
        if allowed is not None and self.size:
            mask = cython.address(allowed[0])
        order: cython.p_const_int = cython.NULL
        if places is not None and self.size:
            order = cython.address(places[0])
        found = self.nearest(query, mask, order, limit, cython.address(slots[0]), cython.address(cosines[0]))
        return [(slots[index], cosines[index]) for index in range(found)]

    def sections(self) -> dict[str, object]:
        return {
            "vectors.codes": memoryview(self.codes)[: self.size * self.width],
            "vectors.steps": memoryview(self.steps)[: self.size],
            "vectors.signs": memoryview(self.signs)[: self.size * self.sign_words],
        }

    def restore(self, saved: Sections, size: cython.Py_ssize_t) -> None:
        """Adopt the saved vectors of `size` slots, without copying them."""
        codes = saved.take("vectors.codes", "b", size * self.width)
        signs = saved.take("vectors.signs", "Q", size * self.sign_words)
        steps: cython.float[::1] = saved.take("vectors.steps", "f", size)
        slot: cython.Py_ssize_t
        for slot in range(size):
            if not 0 <= steps[slot] <= 1:
                raise FormatError("section 'vectors.steps' holds a step outside 0 to 1")
        if size:
            self.codes, self.signs, self.steps, self.size = codes, signs, steps, size

    def _check(self, vector: TextVector) -> None:
        if vector.width != self.width:
            raise IndexError("the vector comes from an encoder of another width")

    @cython.ccall
    @cython.exceptval(-1, check=False)
    def resize(self, size: cython.Py_ssize_t) -> cython.int:
        if size > len(self.steps):
            room: cython.Py_ssize_t = max(size, len(self.steps) * 3 // 2)
            self.codes = grown(self.codes, room * self.width)
            self.signs = grown(self.signs, room * self.sign_words)
            self.steps = grown(self.steps, room)
        self.size = size
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def put(self, slot: cython.Py_ssize_t, vector: TextVector) -> cython.void:
        memcpy(cython.address(self.codes[slot * self.width]), vector.codes, self.width)
        self._index(slot)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def cosine(self, slot: cython.Py_ssize_t, query: TextVector) -> cython.float:
        codes: cython.p_schar = cython.address(self.codes[slot * self.width])
        product: cython.int = 0
        column: cython.Py_ssize_t
        for column in range(self.width):
            product += codes[column] * query.wide_codes[column]
        return product * self.steps[slot] * query.step

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def nearest(
        self,
        query: TextVector,
        allowed: cython.p_const_uchar,
        places: cython.p_const_int,
        limit: cython.Py_ssize_t,
        slots: cython.p_int,
        cosines: cython.p_float,
    ) -> cython.Py_ssize_t:
        """Write the `limit` slots whose signs best agree with the query's, in slot order, with their cosines.

        Slots that tie with the last come too, up to half as many again, by their `places` (NULL: their
        numbers). Both outputs need room for twice `limit`. `allowed` has a byte a slot, or is NULL for all.
        """
        if limit <= 0 or query.step == 0:
            return 0
        found: cython.Py_ssize_t = self._scan(query, allowed, places, limit, slots, cosines)
        index: cython.Py_ssize_t
        for index in range(found):
            cosines[index] = self.cosine(slots[index], query)
        return found

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _scan(
        self,
        query: TextVector,
        allowed: cython.p_const_uchar,
        places: cython.p_const_int,
        limit: cython.Py_ssize_t,
        slots: cython.p_int,
        distances: cython.p_float,
    ) -> cython.Py_ssize_t:
        wanted = cython.declare(cython.ulonglong[16])
        strong = cython.declare(cython.ulonglong[16])
        _query_bits(query, wanted, strong)
        tally = cython.declare(cython.int[1025])
        memset(tally, 0, (self.width + 1) * cython.sizeof(cython.int))

        # Fewer than `limit` of the slots seen so far are closer than `bound`; `closer` counts them.
        bound: cython.int = self.width + 1
        room: cython.Py_ssize_t = limit + limit // 2
        closer: cython.Py_ssize_t = 0
        found: cython.Py_ssize_t = 0
        batch = cython.declare(cython.int[256])
        first: cython.Py_ssize_t
        offset: cython.Py_ssize_t
        for first in range(0, self.size, 256):
            count: cython.Py_ssize_t = min(256, self.size - first)
            signs: cython.p_ulonglong = cython.address(self.signs[first * self.sign_words])
            _measure(signs, self.sign_words, count, wanted, strong, batch)
            for offset in range(count):
                distance: cython.int = batch[offset]
                if distance > bound or (allowed and not allowed[first + offset]):
                    continue
                if found == 2 * limit:
                    found = _keep(slots, distances, found, bound, room, places)
                slots[found], distances[found] = first + offset, distance
                found += 1
                tally[distance] += 1
                closer += distance < bound
                while closer >= limit:
                    bound -= 1
                    closer -= tally[bound]
        return _keep(slots, distances, found, bound, room, places)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _index(self, slot: cython.Py_ssize_t) -> cython.void:
        codes: cython.p_schar = cython.address(self.codes[slot * self.width])
        squares: cython.int = dot(codes, codes, self.width)
        self.steps[slot] = 1 / sqrtf(squares) if squares else 0
        _pack_signs(codes, self.width, cython.address(self.signs[slot * self.sign_words]))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _query_bits(query: TextVector, wanted: cython.p_ulonglong, strong: cython.p_ulonglong) -> cython.void:
    """The query's signs, and which of its columns are large enough for their signs to matter."""
    margins = cython.declare(cython.schar[1024])
    weak: cython.int = cython.cast(cython.int, WEAK_COLUMN / (query.step * sqrtf(query.width)))
    column: cython.int
    for column in range(query.width):
        margins[column] = weak - max(query.codes[column], -query.codes[column])
    memset(wanted, 0, 16 * cython.sizeof(cython.ulonglong))
    memset(strong, 0, 16 * cython.sizeof(cython.ulonglong))
    _pack_signs(query.codes, query.width, wanted)
    _pack_signs(margins, query.width, strong)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _pack_signs(codes: cython.p_const_schar, width: cython.int, bits: cython.p_ulonglong) -> cython.void:
    """One bit for each negative code. The product gathers the top bits of eight bytes in its last byte."""
    tops: cython.ulonglong = 0x8080808080808080
    gatherer: cython.ulonglong = 0x0002040810204081
    eight: cython.ulonglong = 0
    index: cython.int
    for index in range(width // 8):
        memcpy(cython.address(eight), codes + 8 * index, 8)
        cython.cast(cython.p_uchar, bits)[index] = (eight & tops) * gatherer >> 56


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _measure(
    signs: cython.p_ulonglong,
    stride: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    wanted: cython.p_ulonglong,
    strong: cython.p_ulonglong,
    distances: cython.p_int,
) -> cython.void:
    """Count the strong columns where each row's sign differs: a block at a time, which fits the registers."""
    memset(distances, 0, count * cython.sizeof(cython.int))
    block: cython.Py_ssize_t
    row: cython.Py_ssize_t
    word: cython.Py_ssize_t
    for block in range(0, stride, 4):
        for row in range(count):
            differing: cython.int = 0
            for word in range(4):
                differing += count_ones(
                    (signs[row * stride + block + word] ^ wanted[block + word]) & strong[block + word]
                )
            distances[row] += differing


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _keep(
    slots: cython.p_int,
    distances: cython.p_float,
    found: cython.Py_ssize_t,
    bound: cython.int,
    room: cython.Py_ssize_t,
    places: cython.p_const_int,
) -> cython.Py_ssize_t:
    """Keep the entries closer than `bound`, and as many at it as there is room for, earliest places first."""
    last: cython.int = 0x7FFFFFFF
    if _count(slots, distances, found, bound, last, places) > room:
        first: cython.int = 0
        while first < last:
            middle: cython.int = first + (last - first) // 2
            if _count(slots, distances, found, bound, middle, places) >= room:
                last = middle
            else:
                first = middle + 1
    kept: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(found):
        slots[kept], distances[kept] = slots[index], distances[index]
        kept += _count(slots + index, distances + index, 1, bound, last, places)
    return min(kept, room)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count(
    slots: cython.p_int,
    distances: cython.p_float,
    found: cython.Py_ssize_t,
    bound: cython.int,
    last: cython.int,
    places: cython.p_const_int,
) -> cython.Py_ssize_t:
    """The entries that are closer than `bound`, or at it with a place up to `last`."""
    count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    for index in range(found):
        place: cython.int = places[slots[index]] if places else slots[index]
        count += distances[index] < bound + (place <= last)
    return count
