"""A catalog that is small on disk, and that sheds removed records without indexing the others again."""

from array import array
from collections.abc import Iterable, Mapping, MutableSequence
from typing import Any, Self, TypeVar

import zstandard

from formats.errors import FormatError
from formats.saved_index import Sections
from runtime.catalog import Catalog
from runtime.repo.compaction_kernel import signs_of
from runtime.slots import Record, Slots

# A smaller section has little to give. A larger one opens sooner if it is mapped.
COMPRESSED_BYTES = range(1 << 16, 1 << 22)
MAX_COMPRESSED_SHARE = 0.85
# Beyond this, the sections that are small enough are too little of the whole to repay the time.
MAX_TOTAL_BYTES = 1 << 28
_SUFFIX, _CODES, _SIGNS = ".zstd", "vectors.codes", "vectors.signs"


class CompactEngine:
    """:ivar origin: another engine and its slots that hold the records of the first `append`."""

    origin: "tuple[Self, array[int]] | None" = None

    def append(self, records: list[Any], places: MutableSequence[int]) -> None:
        origin, self.origin = self.origin, None
        if origin:
            self.copy(*origin, records, places)
        else:
            self.index(records, places)

    def index(self, records: list[Any], places: MutableSequence[int]) -> None:
        raise NotImplementedError

    def copy(
        self, source: Self, slots: "array[int]", records: list[Any], places: MutableSequence[int]
    ) -> None:
        raise NotImplementedError

    def discard(self, slot: int) -> None:
        raise NotImplementedError

    def sections(self) -> dict[str, Any]:
        raise NotImplementedError

    def restore(self, saved: Sections, records: list[Any], places: MutableSequence[int]) -> None:
        raise NotImplementedError


EngineType = TypeVar("EngineType", bound=CompactEngine)


class CompactCatalog(Catalog[Record, EngineType]):
    """Its owner lets one thread in at a time. Its sections may be `compressed`."""

    _layout = ""  # another layout has another file in the cache

    def arrange(self, ids: Iterable[str]) -> None:
        """Keep just these records, in this order, which breaks ties as if they had been added so."""
        slots, ids = self._current(), list(ids)
        if slots.waste or ids != slots.ids:
            self._index({one: slots.records[slots.slot_of[one]] for one in ids})

    def _restore(self, saved: Sections, with_engine: bool) -> None:
        super()._restore(decompressed(saved), with_engine)

    def _index(
        self, contents: Mapping[str, Record], saved: Sections | None = None
    ) -> Slots[Record, EngineType]:
        engine = self._new_engine()
        if contents and saved is None and (old := self._state).intact:
            held = old.contents()
            if all(held.get(one) is record for one, record in contents.items()):
                engine.origin = old.engine, array("i", map(old.slot_of.__getitem__, contents))
        slots = self._state = Slots(contents, engine, saved)
        return slots


def compressed(sections: dict[str, Any]) -> dict[str, Any]:
    """The sections, compressed where that pays. Signs are left out instead: the codes hold them too."""
    sizes = {name: memoryview(section).nbytes for name, section in sections.items()}
    result = dict(sections)
    for name, size in sizes.items() if sum(sizes.values()) <= MAX_TOTAL_BYTES else ():
        if size not in COMPRESSED_BYTES:
            continue
        if name == _SIGNS:
            del result[name]
        elif len(smaller := zstandard.compress(sections[name], 1)) < MAX_COMPRESSED_SHARE * size:
            del result[name]
            result[name + _SUFFIX] = smaller
    return result


def decompressed(saved: Sections) -> Sections:
    sections = {
        name.removesuffix(_SUFFIX): _decompressed(name, section) if name.endswith(_SUFFIX) else section
        for name, section in saved._sections.items()
    }
    count = len(sections.get("vectors.steps", b"")) // array("f").itemsize
    if count and _CODES in sections and _SIGNS not in sections:
        sections[_SIGNS] = signs_of(sections[_CODES].cast("b"), count)
    return Sections(sections)


def _decompressed(name: str, section: memoryview) -> memoryview:
    try:
        if zstandard.frame_content_size(section) in COMPRESSED_BYTES:
            return memoryview(bytearray(zstandard.decompress(section)))
    except zstandard.ZstdError:
        pass
    raise FormatError(f"section {name!r} is damaged")
